// Criteria in models, files and results, and how the command and the drawings show them.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { analyze, evaluate, frontier, parse, sensitivity, serialize, solve, uncertainty, unroll } from "limid";
import { drawAcceptability, drawFrontier } from "limid/draw";
import { assertClose, assertIncludes, command, hostileTrade, oil, readJson, uncertainOil } from "./support.js";

const care = () => ({
  steps: 3,
  discount: 0.9,
  parameters: { price: 100 },
  criteria: {
    cost: { weight: -1, discount: 0.5, title: "Money" },
    visits: { weight: 0 },
    years: { weight: "2 * price" },
  },
  nodes: [
    { name: "Treat", type: "decision", states: ["no", "yes"] },
    { name: "Fee", type: "utility", criterion: "cost", parents: ["Treat"], table: [0, 10] },
    { name: "Bill", type: "utility", criterion: "cost", repeats: true, parents: ["Treat"], table: [0, 40] },
    { name: "Life", type: "utility", criterion: "years", repeats: true, parents: ["Treat"], table: [0.5, 1] },
  ],
});
const YEARS = 1 + 0.9 + 0.81;
const TREATED = { expectedUtility: 200 * YEARS - 80, criteria: { cost: 80, visits: 0, years: YEARS } };

test("the total is the weighted sum, each criterion under its own discount", async () => {
  for (const result of [await solve(care()), await evaluate(care(), { Treat: "yes" }), await analyze(care())]) {
    assertIncludes(result, TREATED);
    assert.equal(result.standardErrors, undefined);
  }
  assertIncludes(await solve(care(), { values: { price: 10 } }), { criteria: { cost: 0, years: YEARS / 2 } });
  assert.equal((await solve(oil())).criteria, undefined);
});

test("a parameter in a weight can be varied", async () => {
  const { changes, exact } = await sensitivity(care(), { parameter: "price", from: 0, to: 100 });
  assert.ok(exact);
  assertClose(changes[0].value, 80 / YEARS);
});

test("JSON keeps the criteria, unrolling computes them, and the other formats keep the total", async () => {
  assert.deepEqual((await parse(await serialize(care(), { format: "json" }))).criteria, care().criteria);
  const unrolled = await unroll(care());
  assert.deepEqual(unrolled.criteria, {
    ...care().criteria,
    cost: { weight: -1, title: "Money" },
    years: { weight: 200 },
  });
  assertIncludes(await solve(unrolled), TREATED);
  for (const format of ["bifxml", "xdsl", "net", "uai"]) {
    const written = await parse(await serialize(care(), { format }));
    assertClose((await solve(written)).expectedUtility, TREATED.expectedUtility, format);
  }
});

test("a wrong criterion is named", async () => {
  const edited = (edit) => {
    const model = care();
    edit(model);
    return model;
  };
  const many = Object.fromEntries(Array.from({ length: 65 }, (_, i) => [`c${i}`, { weight: 1 }]));
  for (const [edit, path, message] of [
    [(m) => (m.nodes[1].criterion = "cots"), "nodes[1].criterion", /Fee: unknown criterion "cots".*"cost"/],
    [(m) => delete m.nodes[1].criterion, "nodes[1].criterion", /each utility must name its own/],
    [(m) => (m.nodes[0].criterion = "cost"), "nodes[0].criterion", /only a utility/],
    [(m) => delete m.criteria, "nodes[1].criterion", /has no "criteria"/],
    [(m) => (m.criteria = ["cost"]), "criteria", /an object of criteria/],
    [(m) => (m.criteria.cost = -1), "criteria.cost", /a criterion/],
    [(m) => (m.criteria.cost = {}), "criteria.cost.weight", /weight/],
    [(m) => (m.criteria.cost.wieght = 1), "criteria.cost.wieght", /Did you mean "weight"/],
    [(m) => (m.criteria.years.weight = "prise"), "criteria.years.weight", /unknown parameter "prise"/],
    [(m) => (m.criteria.years.weight = "t"), "criteria.years.weight", /the step t/],
    [(m) => (m.criteria.years.weight = "1 / 0"), "criteria.years.weight", /finite number/],
    [(m) => (m.criteria.years.weight = 1e299), "criteria.years.weight", /overflows/],
    [(m) => (m.criteria.cost.discount = 3), "criteria.cost.discount", /factor from 0 to 1/],
    [(m) => Object.assign(m.criteria, many), "criteria", /more than 64 criteria/],
  ]) {
    await assert.rejects(solve(edited(edit)), { path, message });
  }
  const timeless = { criteria: { cost: { weight: 1, discount: 0.5 } }, nodes: [] };
  await assert.rejects(solve(timeless), { code: "invalid_model", message: /has no steps/ });
});

function limid(model, name, ...flags) {
  const input = JSON.stringify(model);
  const { stdout, stderr } = spawnSync(process.execPath, [command, name, "-", ...flags], { encoding: "utf8", input });
  return stdout + stderr;
}
const therapies = readJson("examples/therapies.json");

test("the command prints criteria, constraints and the objective", () => {
  const goal = ["--risk", '{"cvar": 0.5}', "--constraints", '[{"criterion": "cost", "atMost": 5000}]'];
  for (const name of ["solve", "analyze"]) {
    const text = limid(therapies, name, ...goal);
    assert.match(text, /Expected cost +2780\nExpected years +10\.958\nLimit on cost \(at most 5000\) +2780\n/);
    assert.match(text, /Objective \(mean of the worst 50%\) +\d+\n/);
  }
});

test("what rounding leaves of 0 is judged by the weighted utilities", () => {
  const model = (weight, tables) => ({
    criteria: { gain: { weight }, loss: { weight: -weight } },
    nodes: tables.map(([criterion, table], i) => ({ name: `U${i}`, type: "utility", criterion, table })),
  });
  const terms = (criterion, last) => [
    ["gain", 0.1],
    ["gain", 0.2],
    [criterion, last],
  ];
  assert.match(limid(model(1e6 / 3, terms("loss", 0.3)), "solve"), /Expected utility +0\n/);
  assert.match(limid(model(1, terms("gain", -0.3)), "solve"), /Expected gain +0\n/);
  assert.match(limid(model(1e-20, terms("gain", -0.2)), "solve"), /Expected utility +1e-21\n/);
});

test("frontier and uncertainty find the cost and the effect, and print tables, JSON or a page", () => {
  assert.match(
    limid(therapies, "frontier"),
    /^ {2}2 +2780 +10\.958 +2780 +0\.358 +7765\.4 +Scan: yes\. Therapy: drug if Image = shadow, else none$/m,
  );
  assert.equal(JSON.parse(limid(therapies, "frontier", "--json")).points.length, 4);
  const drawn = limid(therapies, "uncertainty", "--draws", "200", "--prices", "0,1e4");
  assert.match(drawn, /\n {2}0 +#\d \(100%\).*\n {2}10000 .*\n\nThe value of research\n[\s\S]*From 200 draws/);
  assert.doesNotMatch(limid(uncertainOil(), "uncertainty"), /Acceptability/);
  assert.match(limid(therapies, "frontier", "--html"), /<title>Efficient frontier</);
  assert.match(limid(therapies, "analyze", "--html"), /<title>Efficient frontier<.*<title>Acceptability curves</);
  assert.match(limid(oil(), "frontier"), /needs two of the model's criteria/);
  assert.match(limid(oil(), "uncertainty"), /nothing to draw/);
  assert.match(limid(therapies, "uncertainty", "--prices", "1,x"), /--prices needs a plain number/);
});

test("roles name the cost and the effect, and only the frontier does without a price", () => {
  const [cost, years] = [
    { weight: 1, role: "cost" },
    { weight: 1, role: "effect" },
  ];
  const usual = limid(therapies, "frontier").replace(/.*price is 25000.*\n/, "");
  const unpriced = {
    ...therapies,
    parameters: { ...therapies.parameters, worth: { value: null } },
    criteria: { ...therapies.criteria, years: { weight: "worth" } },
  };
  assert.equal(limid({ ...therapies, criteria: { years, cost } }, "frontier"), usual);
  assert.equal(limid(unpriced, "frontier"), usual);
  for (const command of [
    ["solve"],
    ["bound"],
    ["uncertainty"],
    ["convert", "-", "--to", "net"],
    ["convert", "-", "--to", "json", "--unroll"],
  ]) {
    assert.match(limid(unpriced, ...command), /worth: the parameter has no value/);
  }
  const misplaced = { ...unpriced, nodes: [{ name: "U", type: "utility", criterion: "cost", table: ["worth"] }] };
  assert.match(limid(misplaced, "frontier"), /U: .*"worth", which has no value/);
});

test("the names of criteria stay text", () => {
  assert.doesNotMatch(limid(hostileTrade(), "analyze", "--html"), /<script|<img|NaN|undefined/);
  const text = limid(hostileTrade(), "analyze");
  assert.match(text, /Expected __proto__ +1\.75\n[\s\S]*The frontier[\s\S]*\n {2}constructor /);
  assert.ok(!text.includes("\x1b"));
});

test("the drawings describe their results, and refuse others", async () => {
  const trade = { cost: "cost", effect: "years" };
  const [hull, unsure] = [await frontier(therapies, trade), await uncertainty(therapies, trade)];
  assert.match(drawFrontier(hull, trade), /Strategy 2: cost 2780, years 10\.958, at a ratio of 7765\.4\./);
  assert.match(drawAcceptability(unsure), /is likeliest to be the best at a price of 0: 100%/);
  for (const wrong of [
    () => drawFrontier(hull),
    () => drawFrontier(hull, { ...trade, effect: "toString" }),
    () => drawFrontier(unsure, trade),
    () => drawAcceptability(hull),
    () => drawAcceptability({ ...unsure, acceptability: [] }),
  ]) {
    assert.throws(wrong, { code: "invalid_option" });
  }
});
