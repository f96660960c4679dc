import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { evaluate, frontier, uncertainty } from "limid";
import { drawAcceptability } from "limid/draw";
import * as worker from "limid/worker";
import { assertClose, root, run, uncertainOil } from "./support.js";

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
    const result = await ask(uncertainOil(), { draws: 50_000, signal: stop.signal, onProgress });
    assert.ok(counts[0] < counts[1] && counts[1] <= result.solved && result.solved < 50_000);
    assert.equal(result.complete, false);
  }
});

test("wrong options are named", async () => {
  for (const options of [{ draws: 1 }, { draws: 1e6 }, { prices: ["1"] }, { prices: 5 }, { cost: "price" }]) {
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
