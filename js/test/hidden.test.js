// Endless models with hidden state, and their controllers with cycles.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { analyze, createAgent, decide, evaluate, marginals, parse, sensitivity, solve, unroll } from "limid";
import { drawStrategy } from "limid/draw";
import { assertClose, command, dice, needsShared, readJson, root, run, shared } from "./support.js";

const dialogue = () => readJson("examples/dialogue.json");
const fixture = (name, options) => parse(readFileSync(join(root, "core/format/testdata", name)), options);
const published = (name, options) => parse(readFileSync(join(shared, "benchmarks/pomdp", name)), options);

/** Plays a strategy in a model of flat tables, through `createAgent`. Returns the mean of the runs and its standard error. */
async function simulate(model, strategy, runs) {
  const [roll, steps] = [dice(24), Math.ceil(Math.log(1e-4) / Math.log(model.discount))];
  const { nodes } = await unroll({ ...model, steps: 2, discount: undefined });
  const byName = new Map(nodes.map((node) => [node.name, node]));
  const ordered = new Set();
  const place = (node) => {
    for (const parent of node.parents ?? []) place(byName.get(parent));
    ordered.add(node);
  };
  nodes.forEach(place);
  const slices = ["_0", "_1"].map((ending) => [...ordered].filter(({ name }) => name.endsWith(ending)));
  const totals = Array.from({ length: runs }, () => {
    const [agent, states] = [createAgent(strategy), {}];
    let total = 0;
    for (let step = 0; step < steps; step++) {
      for (const { name, type, parents = [], table, states: own } of slices[Math.min(step, 1)]) {
        const row = parents.reduce((at, parent) => at * byName.get(parent).states.length + states[parent], 0);
        if (type === "utility") total += model.discount ** step * table[row];
        else if (type === "decision") {
          const now = parents.filter((parent) => parent.endsWith(name.slice(-2)));
          const seen = now.map((parent) => [parent.slice(0, -2), byName.get(parent).states[states[parent]]]);
          states[name] = own.indexOf(agent.decide(name.slice(0, -2), Object.fromEntries(seen)));
        } else {
          let left = (roll(2 ** 30) + 0.5) / 2 ** 30;
          states[name] = own.findIndex((_, k) => {
            left -= table[row * own.length + k];
            return left <= 0;
          });
        }
      }
      for (const { name } of step > 0 ? slices[1] : []) states[name.replace(/1$/, "0")] = states[name];
    }
    return total;
  });
  const mean = totals.reduce((sum, total) => sum + total) / runs;
  return [mean, Math.sqrt(totals.reduce((sum, total) => sum + (total - mean) ** 2, 0)) / runs];
}

async function assertPlayed(model, { strategy, expectedUtility }, runs = 300) {
  const [mean, error] = await simulate(model, strategy, runs);
  assert.ok(Math.abs(mean - expectedUtility) <= 4 * error + 0.005, `${mean} ± ${error}, not ${expectedUtility}`);
}

test("a value is what its controller earns when it is played", async () => {
  const team = await fixture("tiger.dpomdp", { discount: 0.8 });
  for (const model of [
    { ...dialogue(), discount: 0.8 },
    await fixture("cellar.pomdpx"),
    team,
    { ...team, recall: "limited" },
  ]) {
    await assertPlayed(model, await solve(model, { workLimit: 5e7 }), 1000);
  }
});

test("the published problems reach their values with a fraction of the default work", needsShared(), async () => {
  for (const [name, value, bound, workLimit, discount] of [
    ["tiger.95.POMDP", 19.371368, 19.371369, 1e8],
    ["cheese.95.POMDP", 3.4862, 3.4863, 1e8],
    ["shuttle.95.POMDP", 32.8897, 32.8898, 1e8],
    ["4x3.95.POMDP", 1.8895, 1.8905, 7e8],
    ["Hallway.pomdp", 0.9705, 1.2198, 7e8],
    ["TagAvoid.pomdp", -6.328, -1.33, 4e8],
    ["RockSample_7_8.pomdpx", 20.94, 27, 1e9],
    ["dectiger.dpomdp", 13.44, 60, 4e8, 0.9],
    ["recycling.dpomdp", 31.92, 34, 2e8, 0.9],
  ]) {
    const model = await published(name, { discount });
    const found = await solve(model, { workLimit });
    assert.ok(
      found.expectedUtility >= value && found.upperBound <= bound,
      `${name}: ${found.expectedUtility} under ${found.upperBound}`,
    );
    assert.ok(JSON.stringify(found.strategy).length < 1e6);
    await assertPlayed(model, found, 60);
  }
  const factored = await solve(await parse(readFileSync(join(shared, "faults/factored.pomdpx"))), { tolerance: 1e-6 });
  assert.equal(factored.expectedUtility.toFixed(4), "0.8622");
});

test("more nodes never give less, and no controller has more than it may", async () => {
  const model = { ...dialogue(), parameters: { clear: 0.7, sure: 0.8, wrong: 60 } };
  let before = -Infinity;
  for (const maxNodes of [1, 2, 3, 4, 6, 9, 30]) {
    const { expectedUtility, strategy } = await solve(model, { maxNodes, workLimit: 5e7 });
    assert.ok(expectedUtility >= before - 1e-9 && (!strategy.Say.reads || strategy.Say.choose.length <= maxNodes));
    before = expectedUtility;
  }
  assert.ok(before > (await solve(model, { maxNodes: 1, workLimit: 5e7 })).expectedUtility + 1);
  await assert.rejects(solve(model, { maxNodes: 0 }), { code: "invalid_option", path: "maxNodes" });
});

test("an agent acts as decide does on its whole history, whatever it hears and for however long", async () => {
  const { strategy } = await solve(dialogue());
  const [roll, { states }] = [dice(5), dialogue().nodes[1]];
  const [own, numbered, history] = [createAgent(strategy), createAgent(strategy), {}];
  for (let step = 0; step < 60; step++) {
    const Heard = step > 0 ? states[roll(states.length)] : undefined;
    history[`Heard_${step}`] = Heard;
    const action = decide(strategy, `Say_${step}`, history);
    // A call that throws leaves the agent where it was. Some nodes read nothing, and so take anything.
    try {
      if (step > 0) own.decide("Say", { Heard: "mumble" }, { step });
    } catch (error) {
      assert.match(error.message, /no state "mumble"/);
    }
    assert.equal(own.decide("Say", { Heard }, { step }), action);
    assert.equal(numbered.decide(`Say_${step}`, { [`Heard_${step}`]: Heard }), action);
  }
  for (let step = 0; step < 50_000; step++) own.decide("Say", { Heard: states[roll(states.length)] });
  assert.throws(() => decide(strategy, "Say", { Heard: "yes" }), /createAgent/);
});

test("an endless controller is analysed as it is over many steps", async () => {
  const model = { ...dialogue(), discount: 0.7 };
  const { strategy, expectedUtility } = await solve(model);
  const long = { ...model, steps: 90 };
  assertClose((await evaluate(long, strategy)).expectedUtility, expectedUtility);
  assertClose((await analyze(model)).expectedUtility, expectedUtility);
  assertClose((await analyze(long, { strategy })).expectedUtility, expectedUtility);
  const shares = (await marginals(model, { strategy })).marginals.Say;
  const byStep = (await marginals({ ...model, steps: 400 }, { strategy })).marginals;
  const late = Array.from({ length: 300 }, (_, k) => byStep[`Say_${100 + k}`]["pour tea"]);
  assert.ok(Math.abs(shares["pour tea"] - late.reduce((sum, p) => sum + p) / 300) < 1e-3);
  const { changes } = await sensitivity(model, { parameter: "wrong", from: 5, to: 30 });
  assert.ok(changes.length > 0);
});

test("what an endless model with hidden state lacks is named", async () => {
  for (const [change, options, path, message] of [
    [{ discount: undefined }, {}, "steps", /Say does not see Wish.*"discount" below 1/],
    [{ discount: undefined, average: true }, {}, "steps", /"discount" below 1/],
    [{ recall: undefined }, {}, "recall", /what they remember/],
    [{}, { method: "exact" }, "method", /might never end/],
  ]) {
    await assert.rejects(solve({ ...dialogue(), ...change }, options), { path, message });
  }
  const { strategy } = await solve(dialogue());
  await assert.rejects(evaluate({ ...dialogue(), recall: "limited" }, strategy), {
    code: "invalid_strategy",
    message: /does not see/,
  });
});

test("a controller is printed and drawn as a graph, without what its actions rule out", async () => {
  const { strategy } = await solve(dialogue());
  const drawing = drawStrategy(dialogue(), strategy);
  assert.equal(drawing.match(/>node \d+</g).length, strategy.Say.choose.length);
  assert.match(drawing, /Node 0: ask, then node \d on coffee; node \d on tea\./);
  assert.doesNotMatch(drawing, /NaN/);
  assert.doesNotMatch(run(process.execPath, [command, "solve", "examples/dialogue.json"]), /ask +(yes|no|hello)/);
});

test("the dialogue example goes on after a word that it does not know", () => {
  const said = run(process.execPath, ["examples/dialogue.js"], { input: "tea\ncocoa\nTea\nhello\n" }).split("\n");
  assert.deepEqual(
    said.map((line) => line.split(/[ ?]/)[0]),
    ["Coffee", "Coffee", "Sorry", "Here", "Coffee", ""],
  );
});
