import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compile, evaluate, parse, sensitivity, serialize, solve, tornado, unroll } from "limid";
import { drawModel, drawStrategy, drawTornado } from "limid/draw";
import { maze } from "limid/maze";
import * as worker from "limid/worker";
import { unrolledNodes } from "../../dist/steps.js";
import { assertIncludes, command, root, run, scratch } from "./support.js";

const repeating = (name, type, fields) => ({ name, type, repeats: true, ...fields });
const pig = (health = {}) => ({
  steps: 4,
  recall: "limited",
  parameters: { cure: { value: 0.5, beta: [50, 50] }, price: 100 },
  nodes: [
    { name: "Sale", type: "utility", parents: ["Health"], table: [300, 1000] },
    repeating("Health", "chance", {
      states: ["ill", "well"],
      first: [0.1, 0.9],
      previous: ["Health", "Treat"],
      table: ["1 - cure", "cure", 0.9, 0.1, 0.1, 0.9, 0.2, 0.8],
      ...health,
    }),
    repeating("Test", "chance", { states: ["positive", "negative"], parents: ["Health"], table: [0.8, 0.2, 0.1, 0.9] }),
    repeating("Treat", "decision", { states: ["treat", "leave"], parents: ["Test"] }),
    repeating("Cost", "utility", { parents: ["Treat"], table: ["-price", 0] }),
  ],
});

test("a table function gets the step before, and a policy function the unrolled names", async () => {
  const ill = { ill: { treat: "1 - cure", leave: 0.9 }, well: { treat: 0.1, leave: 0.2 } };
  const table = (_, { previous: { Health, Treat } }) => [ill[Health][Treat], `1 - (${ill[Health][Treat]})`];
  const model = pig({ first: () => [0.1, 0.9], table });
  const onTest = (t) => (seen) => (seen[`Test_${t}`] === "positive" ? "treat" : "leave");
  const strategy = { Treat_0: "leave", Treat_1: onTest(1), Treat_2: onTest(2), Treat_3: "leave" };
  assertIncludes(await evaluate(model, strategy), { expectedUtility: 726.8121 });
  assertIncludes(await (await compile(model)).evaluate(strategy), { expectedUtility: 726.8121 });
  await assert.rejects(solve(pig({ table: (_, { previous }) => previous.Helth })), /not among its previous parents/);
  await assert.rejects(evaluate(model, { Treat_4: () => "leave" }), /no decision "Treat_4"/);
});

test("values give what the unrolled model does, and leave a compiled model as it was", async () => {
  const values = { cure: 0.7, price: undefined };
  const { expectedUtility } = await solve(await unroll(pig(), { values }));
  assert.ok(expectedUtility > 727);
  const compiled = await compile(pig());
  assertIncludes(await compiled.solve({ values }), { expectedUtility });
  assertIncludes(await worker.solve(pig(), { values, workers: 2 }), { expectedUtility });
  assertIncludes(await solve(await compiled.unroll()), { expectedUtility: 726.8121 });
  await assert.rejects(compiled.solve({ values: { cure: 1.5 } }), { code: "invalid_option", message: /cure = 1.5/ });
  await assert.rejects(compiled.solve({ values: { cure: "1" } }), { code: "invalid_option", path: "values" });
  assertIncludes(await compiled.solve(), { expectedUtility: 726.8121 });
});

test("JavaScript names the steps and their parents as Go does", async () => {
  const model = pig();
  model.nodes.splice(3, 0, { name: "Feed", type: "decision", states: ["cheap", "rich"] });
  model.nodes.push(
    repeating("Late", "decision", { states: ["a"], first: false, previous: ["Test"], parents: ["Feed"] }),
  );
  model.nodes.push(repeating("Seer", "decision", { states: ["a"], parents: ["Late", "Test"] }));
  const outline = (nodes) => nodes.map(({ name, parents = [] }) => [name, parents]);
  assert.deepEqual(outline(unrolledNodes(model)), outline((await unroll(model)).nodes));
});

test("a curve is exact only where the value is linear in its parameter", async () => {
  assertIncludes(await sensitivity(pig(), { parameter: "price", from: 0, to: 300 }), {
    parameter: "price",
    exact: true,
  });
  assertIncludes(await sensitivity(pig(), { parameter: "cure" }), { from: 0, to: 1, exact: false, complete: true });
  await assert.rejects(sensitivity(pig(), { parameter: "price" }), /give the range/);
  await assert.rejects(tornado(pig(), { parameters: ["prize"] }), /Did you mean "price"/);
});

test("the screening example reaches the best calendar, and its tornado ranks the named parameters", async () => {
  const text = readFileSync(join(root, "examples/screening.json"), "utf8");
  assert.ok(text.split("\n").length < 60);
  const model = await parse(text);
  const ranking = await tornado(model, { workLimit: 1e9 });
  assert.ok(Math.abs(ranking.expectedUtility - 357320.335) < 1e-3);
  assert.deepEqual(ranking.bars.map((bar) => bar.parameter).sort(), Object.keys(model.parameters).sort());
  assertIncludes(ranking.bars[0], { parameter: "price", from: 24000, to: 36000 });
  // The middle 95% of beta(93, 7).
  const { from, to } = ranking.bars.find((bar) => bar.parameter === "specificity");
  assert.deepEqual([from.toFixed(2), to.toFixed(2)], ["0.87", "0.97"]);
  assert.match(drawTornado(ranking), />price</);
});

test("a maze of 1,000 steps is a small file, and is the same model", async () => {
  const rows = ["#.....#", "..#.#..", "#.#.#.#", "..#.#..", "#.....#"];
  const { nodes } = maze({ rows, goal: [6, 3], steps: 2, actuator: "noisy", sensors: "noisy" });
  const own = (name) => nodes.find((node) => node.name === name);
  const like = (name, step, fields) => ({ ...own(name + step), name, repeats: true, ...fields });
  const sensors = ["ns", "es", "ss", "ws"];
  const written = (steps) => ({
    recall: "limited",
    steps: steps + 1,
    nodes: [
      like("x", 2, { first: own("x1").table, previous: ["x", "y", "d"], parents: [] }),
      like("y", 2, { first: own("y1").table, previous: ["x", "y", "d"], parents: ["x"] }),
      ...sensors.map((name) => like(name, 1, { parents: ["x", "y"] })),
      like("d", 1, { parents: sensors }),
      { ...own("goal"), parents: ["x", "y"] },
    ],
  });
  assert.ok((await serialize(written(1000), { format: "json" })).length < 100_000);
  const [stepped, plain] = [
    await solve(written(2), { method: "temporal" }),
    await solve({ recall: "limited", nodes }, { method: "temporal" }),
  ];
  assertIncludes(stepped, { expectedUtility: plain.expectedUtility });
});

test("nodes that share an array count it once towards the limit", async () => {
  const states = Array.from({ length: 400 }, (_, i) => String(i));
  const table = new Float64Array(400 * 400).fill(1 / 400);
  const nodes = Array.from({ length: 1000 }, (_, t) =>
    t
      ? { name: `X${t}`, type: "chance", states, parents: [`X${t - 1}`], table }
      : { name: "X0", type: "decision", states },
  );
  assertIncludes(await solve({ nodes }), { status: "optimal" });
  await assert.rejects(serialize({ nodes }, { format: "json" }), { code: "too_large" });
});

test("the drawings show the step once, and a strategy at each", async () => {
  const drawing = drawModel({ ...pig(), steps: 1000 }, { evidence: { Test_1: "positive" } });
  assert.equal(drawing.match(/class="node"/g).length, 7);
  for (const text of ["Health_t−1", "step 1 = positive", "depends on the last Health", "of 1000"])
    assert.ok(drawing.includes(text), text);
  assert.match(drawStrategy(pig(), (await solve(pig())).strategy), /Test_2/);
});

test("the command takes steps and values", () => {
  const file = join(scratch(), "pig.json");
  writeFileSync(file, JSON.stringify(pig()));
  const limid = (...args) => run(command, args);
  assert.match(limid("solve", file, "--values", "price=300"), /Treat_3: leave[\s\S]*669\.39/);
  assert.match(limid("marginals", file, "--evidence", "Test_0=positive"), /Health_0 +ill 47\.1%/);
  assert.match(limid("analyze", file, "--vary", "cure"), /Treat_2[\s\S]*cure/);
  assert.match(limid("analyze", file, "--html"), /Health_t−1[\s\S]*price/);
  assert.match(limid("convert", file, "-", "--to", "json", "--values", "price=7"), /"Cost_3".*\[-7, 0\]/);
});
