import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  analyze,
  createAgent,
  decide,
  evaluate,
  marginals,
  sensitivity,
  serialize,
  solve,
  tornado,
  unroll,
} from "limid";
import * as worker from "limid/worker";
import { bridges } from "../../examples/bridges.js";
import { play } from "../bench/support/play.js";
import { command, run, scratch } from "./support.js";

const quickly = { workLimit: 1e8 };
const range = (count) => [...Array(count).keys()];
const stream = (seed) => () => {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
};
const works = (count) => range(count).map((i) => `Work${i}`);
const grades = (count, grade, suffix = "") =>
  Object.fromEntries(range(count).map((i) => [`Grade${i}${suffix}`, grade(i)]));

function assertAgrees(a, b) {
  const [x, y] = [a.expectedUtility, b.mean ?? b.expectedUtility];
  assert.ok(Math.abs(x - y) <= 4 * Math.hypot(a.standardError, b.standardError) + 1e-9, `${x} against ${y}`);
}

for (const settings of [
  { count: 3, crew: 1, steps: 6 },
  { count: 10, steps: 5, money: 12 },
  { count: 16, crew: 3, money: 20 },
  { count: 10, steps: "forever" },
]) {
  test(`a fleet of ${JSON.stringify(settings)} has its value when it is played, and keeps its limits`, async () => {
    const model = { ...bridges(settings), discount: 0.8 };
    const solution = await solve(model, quickly);
    const strategy = JSON.parse(JSON.stringify(solution.strategy));
    assertAgrees(solution, play(model, strategy, 200));
    assertAgrees(solution, await evaluate(model, strategy, quickly));
    assert.equal(solution.status, settings.count === 3 ? "optimal" : "feasible");
    assert.ok(solution.gap < 0.2 * Math.abs(solution.upperBound));
    const { price, used } = solution.resources.crew;
    assert.ok(price >= 0 && used > 0 && used <= model.resources.crew.atMost + 1e-9);
  });
}

test("with no end, controllers that break a limit together are refused", async () => {
  const model = bridges({ count: 2, crew: 1, steps: "forever" });
  const busy = (name) => ({ after: { previous: name }, reads: [], observes: [], choose: ["rebuild"] });
  const strategy = { Work0: busy("Work0"), Work1: busy("Work1") };
  await assert.rejects(evaluate({ ...model, discount: 0.8 }, strategy), { code: "invalid_strategy", message: /limit/ });
});

test("the price of a crew is about what one more gains", async () => {
  const [usual, more] = await Promise.all(
    [3, 4].map((crew) => solve(bridges({ count: 24, crew }), { workLimit: 3e8 })),
  );
  const share = usual.resources.crew.price / (more.expectedUtility - usual.expectedUtility);
  assert.ok(share > 0.7 && share < 1.3, `${share}`);
});

test("a long strategy stands under own names, and every way to play it agrees", async () => {
  const { strategy } = await solve(bridges({ count: 20, crew: 3 }), quickly);
  assert.deepEqual(Object.keys(strategy), works(20));
  const [agent, single] = [createAgent(strategy), createAgent(strategy)];
  for (const step of range(20)) {
    const grade = (i) => ["good", "fair", "poor", "closed"][(i * i + step) % 4];
    const seen = grades(20, grade);
    const actions = decide(strategy, works(20), seen, { step });
    assert.ok(actions.filter((action) => action !== "leave").length <= 3);
    const byStep = works(20).map((name) => decide(strategy, `${name}_${step}`, grades(20, grade, `_${step}`)));
    assert.deepEqual(byStep, actions);
    assert.deepEqual(agent.decide(works(20), seen), actions);
    assert.deepEqual(
      works(20).map((name, i) => single.decide(name, i === 0 ? seen : {})),
      actions,
    );
  }
  assert.throws(
    () =>
      decide(
        strategy,
        "Work0",
        grades(20, () => "poor"),
      ),
    /Give the step/,
  );
  assert.throws(() => decide(strategy, "Work0", { Grade0: "closed" }, { step: 0 }), /depends on Grade1_0/);
  assert.throws(() => decide(strategy, "Work0", {}, { step: 20 }), /no points for step 20/);
});

test("a quota takes the most points that fit, and the solver plays it as decide does", async () => {
  const random = stream(3);
  const actions = ["none", "small", "large"];
  for (const count of [2, 3, 4, 5, 6, 7, 30, 70]) {
    const names = works(count);
    const limits = { ["__proto__"]: 0.3 * count, crew: Math.ceil(count / 2) };
    const rules = names.map((_, rank) => {
      const uses = { ["__proto__"]: [0, 0.1, 0.2 + Math.floor(9 * random()) / 10], crew: [0, 1, rank % 3] };
      const points = [rank === 1 ? null : 0, 3 * random(), 6 * random() - 1];
      const quota = { group: "all", atMost: limits, uses, rank, default: "none" };
      return { observes: [], actions, scores: [{ observes: [], points }], quota };
    });
    const pointsOf = (choice) => choice.reduce((sum, k, i) => sum + (rules[i].scores[0].points[k] ?? -1e9), 0);
    const model = {
      resources: Object.fromEntries(Object.entries(limits).map(([name, atMost]) => [name, { atMost }])),
      nodes: names.flatMap((name, i) => [
        { name, type: "decision", states: actions, uses: rules[i].quota.uses },
        { name: `Gain${i}`, type: "utility", parents: [name], table: rules[i].scores[0].points.map((x) => x ?? -1e9) },
      ]),
    };
    const strategy = Object.fromEntries(names.map((name, i) => [name, rules[i]]));
    const total = pointsOf(decide(strategy, names).map((action) => actions.indexOf(action)));
    assert.ok(Math.abs((await evaluate(model, strategy)).expectedUtility - total) < 1e-6);
    const best = await solve(model, quickly);
    assert.ok(Object.hasOwn(best.resources, "__proto__"));
    // The search of a quota is short, and that of a solve goes on to a proof.
    const shortfall = best.expectedUtility - total;
    assert.ok(
      best.status === "optimal" && shortfall > -1e-6 && shortfall < (count <= 7 ? 1e-6 : 0.02 * total),
      `${count}: ${shortfall}`,
    );
  }
});

test("a fleet takes evidence, a start, criteria and workers, and is analysed", async () => {
  const model = bridges({ count: 10, steps: 4 });
  const usual = await solve(model, quickly);
  const evidence = { Grade0_0: "closed", Work0_0: "rebuild", Work1_0: "patch" };
  const given = await solve(model, { ...quickly, evidence });
  const actions = decide(
    given.strategy,
    works(10),
    grades(10, () => "closed"),
    { step: 0 },
  );
  assert.deepEqual(actions, ["rebuild", "patch", ...Array(8).fill("leave")]);
  assertAgrees(given, await evaluate(model, given.strategy, { ...quickly, evidence }));
  await assert.rejects(solve(model, { evidence: { ...evidence, Work2_0: "patch" } }), /3 of crew, and the limit is 2/);

  assertAgrees(usual, await solve(model, { workLimit: 1e7, start: usual.strategy }));
  assertAgrees(usual, await solve(await unroll(model), quickly));
  assertAgrees(usual, await worker.solve(model, { ...quickly, workers: 2 }));
  const nodes = model.nodes.map((node) => (node.type === "utility" ? { ...node, criterion: "cost" } : node));
  const doubled = await solve({ ...model, criteria: { cost: { weight: 2 } }, nodes }, quickly);
  assertAgrees(usual, { mean: doubled.criteria.cost, standardError: doubled.standardErrors.criteria.cost });

  const analysis = await analyze(model, { ...quickly, strategy: usual.strategy });
  assertAgrees(usual, analysis);
  assert.deepEqual(analysis.actionValues, {});
  const busy = works(10).reduce((sum, name) => sum + 1 - analysis.marginals[`${name}_1`].leave, 0);
  assert.ok(busy > 1 && busy <= 2 + 1e-9);
  assert.equal((await marginals(model, { nodes: ["Grade0_0"] })).marginals.Grade0_0.good.toFixed(9), "0.400000000");
  await assert.rejects(serialize(model, { format: "xdsl" }), /cannot limit what decisions use together/);
});

test("a limit can be varied, and goes with a constraint", async () => {
  for (const count of [3, 10]) {
    const plain = bridges({ count, steps: 3 });
    const model = { ...plain, parameters: { crew: 1 }, resources: { crew: { atMost: "crew" } } };
    const { points } = await sensitivity(model, { ...quickly, parameter: "crew", from: 0, to: 2, points: 3 });
    const [none, one, two] = [0, 1, 2].map((value) => points.find((point) => point.value === value).expectedUtility);
    assert.ok(none < one && one < two, `${[none, one, two]}`);
    const [{ low, high }] = (await tornado(model, quickly)).bars;
    assertAgrees(low, points[0]);
    assert.ok(low.strategyChanges && high.expectedUtility > low.expectedUtility);

    const constraints = [{ anyOf: { Grade0_2: "closed" }, atMost: 0.02 }];
    const kept = await solve(model, { workLimit: 3e8, constraints });
    assert.ok(kept.constraints[0] <= 0.02);
    play({ ...model, resources: { crew: { atMost: 1 } } }, kept.strategy, 20);
  }
});

test("the command shows the priority list, and what one more crew is worth", () => {
  const file = join(scratch(), "bridges.json");
  writeFileSync(file, JSON.stringify(bridges({ count: 10, steps: 4 })));
  for (const words of [["solve"], ["analyze"]]) {
    const printed = run(process.execPath, [command, ...words, file, "--work-limit", "1e8"]);
    assert.match(printed, /Priorities at step 0, within 2 crew/);
    assert.match(printed, /Work\d_0 +Grade\d_0 = closed +rebuild +[\d.]+/);
    assert.match(printed, /Use of crew +[\d.]+ on average. One more would gain about [\d.]+/);
  }
});
