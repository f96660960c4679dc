import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { evaluate, frontier, trace, uncertainty } from "limid";
import { drawAcceptability, drawTrace } from "limid/draw";
import * as worker from "limid/worker";
import { assertClose, readJson, root, run } from "./support.js";

const trial = {
  criteria: { years: { weight: 10 }, cost: { weight: -1 } },
  parameters: { gain: { value: 1, uniform: [0, 2] } },
  nodes: [
    { name: "Treat", type: "decision", states: ["no", "yes"] },
    { name: "Years", type: "utility", criterion: "years", parents: ["Treat"], table: [0, "gain"] },
    { name: "Cost", type: "utility", criterion: "cost", parents: ["Treat"], table: [0, 5] },
  ],
};

test("the value of information and the curves are those worked by hand", async () => {
  const result = await uncertainty(trial, { cost: "cost", effect: "years", prices: [0, 4, 10], draws: 4000 });
  // Treating loses 5 − 10 × gain where the gain is below a half: 2.5 on average, a quarter of the time.
  assert.ok(Math.abs(result.valueOfPerfectInformation - 0.625) < 4 * result.standardError);
  assertClose(result.criteria.cost, 5);
  assert.deepEqual(Object.keys(result.standardErrors.criteria), ["cost", "years"]);
  assert.deepEqual(
    result.acceptability.map(({ best }) => best),
    [1, 1, 0],
  );
  for (const [k, chance] of [0, 0.375, 0.75].entries()) {
    assert.ok(Math.abs(result.acceptability[k].probabilities[0] - chance) < 0.03);
  }
  assertClose((await evaluate(trial, result.strategies[1].strategy)).expectedUtility, 0);
});

test("progress counts the draws, and a signal leaves the answer so far", async () => {
  for (const ask of [uncertainty, worker.uncertainty]) {
    const [stop, counts] = [new AbortController(), []];
    const onProgress = ({ draws }) => counts.push(draws) === 2 && stop.abort();
    const result = await ask(
      { ...readJson("examples/programmes.json"), steps: 60 },
      { draws: 50_000, signal: stop.signal, onProgress },
    );
    assert.ok(counts[0] < counts[1] && counts[1] <= result.solved && result.solved < 50_000);
    assert.equal(result.complete, false);
  }
});

test("wrong options are named", async () => {
  for (const options of [
    { draws: 1 },
    { draws: 1e6 },
    { prices: ["1"] },
    { prices: 5 },
    { groups: [] },
    { samples: 1 },
    { cost: "price" },
  ]) {
    await assert.rejects(uncertainty(trial, options), { code: "invalid_option", path: Object.keys(options)[0] });
  }
});

test("a signal keeps the draws so far, also where each takes a search", async () => {
  const model = JSON.parse(readFileSync(join(root, "examples/screening.json"), "utf8"));
  const stop = new AbortController();
  const options = { draws: 200, workLimit: 1e9, signal: stop.signal, onProgress: () => stop.abort() };
  const { solved, complete, lower, upper } = await uncertainty(model, options);
  assert.ok(solved >= 2 && !complete && lower <= upper);
});

test("too few draws give no estimate, and the command says why", async () => {
  const result = await uncertainty(trial, { workLimit: 1000 });
  assert.deepEqual([result.valueOfPerfectInformation, result.strategy, result.stoppedBy], [null, null, "work"]);
  assert.match(result.withheld, /at least 30 draws.*Raise workLimit/);
  assert.throws(() => drawAcceptability(result), /no curves.*at least 30 draws/);
  for (const page of [[], ["--html"]]) {
    const flags = ["uncertainty", "examples/oil-uncertain.json", "--work-limit", "1000", ...page];
    assert.match(
      run("node", ["dist/cli/main.js", ...flags]),
      /no estimate[\s\S]*Stopped by the work limit[\s\S]*30 draws/,
    );
  }
});

test("the frontier reports its points, and the command shows a limit and a lead", async () => {
  const counts = [];
  await frontier(trial, { cost: "cost", effect: "years", onProgress: ({ points }) => counts.push(points) });
  assert.deepEqual([counts[0], counts.at(-1)], [1, 2]);
  const limid = (...flags) => run("node", ["dist/cli/main.js", ...flags]);
  assert.match(limid("frontier", "examples/screening.json", "--work-limit", "1e6"), /Stopped by the work limit/);
  assert.match(limid("analyze", "examples/oil.json", "--vary", "Cost", "--rank-by", "lead"), /Lead[\s\S]*0\.5 to 4\.5/);
});

test("workers share the draws, and give what one thread does", async () => {
  const [model, counts] = [readJson("examples/programmes.json"), []];
  const options = {
    cost: "cost",
    effect: "qaly",
    draws: 700,
    samples: true,
    groups: { test: ["sensitivity", "specificity"] },
  };
  const shared = await worker.uncertainty(model, {
    ...options,
    workers: 3,
    onProgress: ({ draws }) => counts.push(draws),
  });
  assert.deepEqual(shared, await uncertainty(model, options));
  assert.equal(counts.at(-1), 700);
  await assert.rejects(worker.uncertainty(model, { draws: 1, workers: 2 }), { path: "draws" });
  await assert.rejects(uncertainty(model, { workers: 2 }), { path: "workers" });

  const [stop, calendars] = [new AbortController(), readJson("examples/screening.json")];
  const onProgress = ({ draws }) => draws > 3 && stop.abort();
  const stopped = await worker.uncertainty(calendars, {
    draws: 200,
    workLimit: 1e9,
    workers: 2,
    signal: stop.signal,
    onProgress,
  });
  assert.deepEqual([stopped.stoppedBy, stopped.solved > 3, Boolean(stopped.strategy)], ["signal", true, true]);
});

test("a CSV keeps every digit, and users' text as text", async () => {
  const names = ["=1+1", "-x", "@a", "1-2", "007", "TRUE", "Mar1", 'a "b", c', "é\n", "-3", "plain"];
  const model = {
    steps: 2,
    criteria: JSON.parse('{ "__proto__": { "weight": 1 }, "+cost": { "weight": -1 } }'),
    nodes: [
      { name: "=X", type: "chance", repeats: true, states: names, table: names.map(() => 1 / names.length) },
      { name: "U", type: "utility", repeats: true, criterion: "__proto__", table: [1 / 3] },
    ],
  };
  const limid = (...flags) =>
    run("node", ["dist/cli/main.js", ...flags, "-", "--csv"], { input: JSON.stringify(model) });
  const rows = limid("marginals", "--nodes", "=X_0").trimEnd().split("\n");
  assert.equal(rows[0], "\ufeffnode,state,probability,standardError");
  assert.deepEqual(
    rows.slice(1).map((row) => /^'=X_0,(.*),0\.0909090909090\d+,0$/.exec(row)?.[1]),
    ["'=1+1", "'-x", "'@a", "'1-2", "'007", "'TRUE", "'Mar1", '"a ""b"", c"', "é\\u000a", "-3", "plain"],
  );
  assert.match(
    limid("trace"),
    /,'\+cost,__proto__,expectedUtility\n0,.*,0,0\.3333333333333333,0\.3333333333333333\n1,/,
  );
  const drawing = drawTrace(await trace(model));
  assert.ok(drawing.includes("4 other states") && !drawing.includes('"b"'));
});

test("the report has each table and drawing once, under one numbering and the price", () => {
  const limid = (...flags) =>
    run("node", ["dist/cli/main.js", "analyze", "examples/programmes.json", "--economics", ...flags]);
  const titles = [
    "Efficient frontier",
    "Cost-effectiveness plane",
    "Acceptability curves",
    "Value of perfect information",
    "Trace of Health",
  ];
  const page = limid("--html");
  assert.deepEqual(
    titles.filter((title) => page.split(`<title>${title}</title>`).length !== 2),
    [],
  );
  assert.match(page, /price is 30000 cost for one unit of qaly/);
  const numbered = (table, ...flags) =>
    limid("--csv", "--table", table, ...flags)
      .match(/^\d+,"[^"]+"/gm)
      .sort();
  assert.deepEqual(numbered("strategies"), numbered("frontier"));
  const within = numbered("strategies", "--constraints", '[{ "criterion": "cost", "atMost": 7500 }]');
  assert.ok(within.length > 0 && !within.some((row) => row.includes(": yearly")));
});
