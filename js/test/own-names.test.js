// Strategies under a repeating decision's own name: played, given as functions, and shown.

import assert from "node:assert/strict";
import { test } from "node:test";
import { analyze, compile, createAgent, decide, evaluate, marginals, parse, solve } from "limid";
import { drawModel, drawStrategy } from "limid/draw";
import * as worker from "limid/worker";
import { describeSolution } from "../../dist/cli/report.js";
import { outlines } from "../../dist/report/outline.js";
import { assertClose, command, dice, readJson, root, run, runModule } from "./support.js";

const machine = (fields) => ({ ...readJson("examples/machine.json"), ...fields });

/** Pays 1 for repeating the coin of the step before. */
const echo = (steps) => ({
  steps,
  discount: 0.5,
  recall: "limited",
  nodes: [
    { name: "Coin", type: "chance", repeats: true, states: ["h", "t"], table: [0.5, 0.5] },
    { name: "Say", type: "decision", repeats: true, states: ["h", "t"], previous: ["Coin"] },
    {
      name: "Pay",
      type: "utility",
      repeats: true,
      previous: ["Coin"],
      parents: ["Say"],
      first: [1, 0],
      table: [1, 0, 0, 1],
    },
  ],
});

test("a folded strategy acts as the one that has a policy for each step, by any name", async () => {
  const [long, short] = [
    (await solve(machine({ steps: 1e6 }))).strategy,
    (await solve(machine({ steps: 200 }))).strategy,
  ];
  assert.ok(long.Action && !long.Action_17 && !short.Action);
  for (const Wear of [0, 1, 2, 3, 4]) {
    const usual = decide(short, "Action_17", { Wear_17: Wear });
    assert.equal(decide(long, "Action_17", { Wear_17: Wear }), usual);
    assert.equal(decide(long, "Action", { Wear }), usual);
    for (let left = 1; left < 20; left++) {
      const step = 200 - left;
      assert.equal(
        decide(long, "Action", { Wear }, { step: 1e6 - left }),
        decide(short, `Action_${step}`, { [`Wear_${step}`]: Wear }),
      );
    }
  }
  assert.throws(() => decide(long, "Action_17", { Wear_16: 0 }), /Action_17: the choice depends on Wear_17/);
  assert.throws(() => decide(short, "Action", { Wear: 0 }), {
    code: "invalid_option",
    message: /^Action: its steps do not all/,
  });
  assert.throws(() => decide(long, "Action", { Wear: 0 }, { step: -1 }), { path: "step" });
});

test("an own name works where all steps share a table", async () => {
  const model = machine({ steps: 40 });
  model.nodes[1].policy = "rule";
  const { strategy } = await solve(model);
  for (const Wear of [0, 3]) assert.equal(decide(strategy, "Action", { Wear }), Wear ? "replace" : "keep");
});

test("a policy may look at the step before, also as a function", async () => {
  const { strategy, expectedUtility } = await solve(echo("forever"));
  assertClose(expectedUtility, 2);
  assert.deepEqual(strategy.Say.observes, [{ previous: "Coin" }]);
  assert.equal(decide(strategy, "Say", {}, { previous: { Coin: "t" } }), "t");
  assert.equal(decide(strategy, "Say_5", { Coin_4: "t", Coin_5: "h" }), "t");
  assert.throws(() => decide(strategy, "Say", { Coin: "t" }), /depends on previous Coin/);
  assert.match(drawStrategy(echo("forever"), strategy), /If previous Coin is t, Say: t\./);

  const contrary = { Say_0: "h", Say: (_, { previous }) => (previous.Coin === "h" ? "t" : "h") };
  for (const model of [echo("forever"), echo(5), echo(1e6)]) {
    assertClose((await evaluate(model, contrary)).expectedUtility, 1);
    assertClose((await (await compile(model)).solve({ fixed: contrary })).expectedUtility, 1);
  }
  assertClose((await worker.evaluate(echo("forever"), contrary)).expectedUtility, 1);
  await assert.rejects(evaluate(echo(5), { Say: ({ Coin }) => Coin }), /Say: .*reads "Coin"/);
  await assert.rejects(evaluate(echo(5), { Say: (_, { previous }) => previous.Say }), /reads "previous.Say"/);
});

test("an agent takes the next step, and remembers the one before", async () => {
  for (const steps of ["forever", 30]) {
    const { strategy } = await solve(echo(steps));
    const [early, late, roll] = [createAgent(strategy), createAgent(strategy), dice(1)];
    let last;
    for (let step = 0; step < 30; step++) {
      const Coin = "ht"[roll(2)];
      if (step === 9) assert.throws(() => late.decide("Say"), /depends on Coin_8/);
      assert.equal(early.decide("Say", { Coin }), last ?? "h");
      assert.equal(late.decide("Say", {}, { previous: { Coin: last } }), last ?? "h");
      last = Coin;
    }
    if (steps === 30) assert.throws(() => early.decide("Say"), /Say_30: the strategy has no such decision/);
  }
});

test("by own names it plays controllers as it does by those of the steps", async () => {
  const source = run("cat", ["js/demo/model/tiger.pomdp"]);
  const model = await parse(source, { horizon: 40 });
  const { strategy } = await solve(model);
  const action = model.nodes.find(({ type }) => type === "decision").name;
  const sound = model.nodes.find(({ name }) => name.startsWith("obs"));
  assert.ok(strategy[`${action}_39`].reads);
  const [own, named, roll, taken] = [createAgent(strategy), createAgent(strategy), dice(3), new Set()];
  for (let step = 0; step < 40; step++) {
    const heard = step > 0 ? sound.states[roll(2)] : undefined;
    const expected = named.decide(`${action}_${step}`, { [`${sound.name}_${step}`]: heard });
    assert.equal(own.decide(action, { [sound.name]: heard }), expected);
    taken.add(expected);
  }
  assert.ok(taken.size > 1);
});

test("an agent with no end keeps no more than it needs", () => {
  runModule(
    `import { createAgent } from "limid/decide";
    const agent = createAgent({ Say_0: { observes: [], choose: "h" }, Say: { observes: [{ previous: "Say" }], choose: { h: "t", t: "h" } } });
    const used = (steps) => {
      for (let i = 0; i < steps; i++) if (agent.decide("Say", { Coin: i }) !== "ht"[i % 2]) throw new Error("out of step");
      gc();
      return process.memoryUsage().heapUsed;
    };
    const before = used(1000);
    if (used(50000) - before > 1e6) throw new Error("it grows");`,
    "--expose-gc",
  );
});

test("the command, the report and the drawings show a process with no end", async () => {
  const limid = (...args) => run(process.execPath, [command, ...args, `${root}examples/machine.json`]);
  assert.match(limid("solve"), /^Action:\n {2}Wear ≤ \d: keep\.\n {2}Otherwise replace\.\n\n/);
  const text = limid("analyze");
  assert.match(text, /^Action: the expected utility of each action, from then on$/m);
  assert.match(text, /^Marginals, in the long run\n {2}Wear +mean [\d.]+, standard deviation [\d.]+$/m);
  assert.match(text, /^ {2}price +160 to 240/m);
  assert.match(drawModel(machine()), /a process with no end/);
  const { marginals: shares, moments } = await analyze(machine(), { workLimit: 1e6 });
  const mean = (f) => Object.entries(shares.Wear).reduce((sum, [state, p]) => sum + p * f(Number(state)), 0);
  assert.deepEqual(Object.keys(moments), ["Wear"]);
  assertClose(
    moments.Wear.mean,
    mean((x) => x),
  );
  assertClose(moments.Wear.standardDeviation ** 2, mean((x) => x * x) - mean((x) => x) ** 2);
});

test("a million steps are shown as the usual policy and its exceptions", async () => {
  const model = machine({ steps: 1e6 });
  const solution = await solve(model);
  const text = describeSolution(solution, model, 20);
  assert.match(text, /^Action, at the steps not listed:\n {2}Wear ≤/);
  assert.match(text, /^Action_999997: keep$|Likewise Action_999997/m);
  const short = machine({ steps: 30 });
  assert.match(describeSolution(await solve(short), short, 20), /^Action at steps \d–25:\n {2}Wear ≤ 2: keep\.$/m);
  assert.ok(text.length < 2000);
  assert.match(drawStrategy(model, solution.strategy), /every step without a policy of its own/);
  assert.match(drawStrategy(model, solution.strategy, { decisions: ["Action_500000"] }), /If Wear_500000 is ≤/);
  assert.match(outlines(model, [solution])[0], /^Action: Wear ≤ \d: keep\. Otherwise replace\. Action at .*9999/);
});

test("an analysis with no room for every step's marginals has the first, and others can be asked for", async () => {
  const [model, options] = [machine({ steps: 50_000 }), { memoryLimit: 2 ** 24, workLimit: 1e8 }];
  const { strategy, marginals: first } = await analyze(model, options);
  assert.deepEqual([first.Wear_0[0], "Wear_999" in first, "Wear_1000" in first], [1, true, false]);
  const late = await marginals(model, { ...options, strategy, nodes: ["Action_40000"] });
  assertClose(late.marginals.Action_40000.replace, 1 / 8.5);
});
