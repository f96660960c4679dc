// The editor's rules that need no page: numbers as people write them, and edits that keep a model's meaning.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { solve } from "limid";
import { runnerImport } from "vite";
import { root } from "./support.js";

const source = async (name) => (await runnerImport(join(root, `js/demo/editor/${name}.ts`))).module;
const [{ entriesOf }, edits, names, treeEdits] = await Promise.all(
  ["entries", "edits", "names", "tree-edits"].map(source),
);
const example = (name) => JSON.parse(readFileSync(join(root, `examples/${name}.json`), "utf8"));
const worth = async (model) => (await solve(JSON.parse(JSON.stringify(model)))).expectedUtility.toPrecision(9);

test("numbers are read in a spreadsheet's own marks", () => {
  for (const [texts, entries] of [
    ["0,125|0,875", [0.125, 0.875]],
    ["1.250|0,5|1.000.000,25", [1250, 0.5, 1000000.25]],
    ["1,250|0.5|12,34,567", [1250, 0.5, 1234567]],
    ["1 250,5 €|\u22123|1\u202f000|1,5E-03", [1250.5, -3, 1000, 0.0015]],
    ["($1,200.00)|-$5|1'000|7.1%| 3 ", [-1200, -5, 1000, 0.071, 3]],
    ["rest|min(1, x)||1 - 0.5|1 2", ["rest", "min(1, x)", undefined, "1 - 0.5", "1 2"]],
  ]) {
    assert.deepEqual(entriesOf(texts.split("|")), entries, texts);
  }
  assert.throws(() => entriesOf(["1,250", "3"]), /1,250 could mean 1250 or 1.25/);
  assert.throws(() => entriesOf(["0,5", "0.5"]), /a decimal point, and some a decimal comma/);
  assert.throws(() => entriesOf(["1e999"]), /too large/);
});

test("renaming everything, and reversing all states, changes no value", async () => {
  for (const name of ["oil", "machine", "inventory", "therapies", "oil-tree"]) {
    const model = example(name);
    const value = await worth(model);
    for (const key of Object.keys(model.parameters ?? {})) names.renameParameter(model, key, `${key}_2`);
    for (const key of Object.keys(model.criteria ?? {})) names.renameCriterion(model, key, `the ${key}`);
    for (const [k, node] of (model.nodes ?? []).entries()) {
      names.renameNode(model, node, k === 0 ? "__proto__" : `The ${node.name}`);
      if (!node.states) continue;
      edits.setStates(model, node, { states: node.states.toReversed() });
      edits.setStates(model, node, { states: node.states.map((state) => `is ${state}`) });
    }
    assert.equal(await worth(model), value, name);
  }
});

test("saved constraints and findings follow a new name, also at a single step", async () => {
  const model = example("screening");
  const constraints = [
    { criterion: "cost", atMost: 1e6 },
    { anyOf: { Health: "late", Health_1: ["early", "dead"] }, atMost: 1 },
  ];
  Object.assign(model, {
    steps: 3,
    evidence: { Health_0: "early" },
    meta: { limid: { constraints } },
  });
  const amounts = async () => (await solve(JSON.parse(JSON.stringify(model)), { constraints })).constraints;
  const [before, [health]] = [await amounts(), model.nodes];
  names.renameCriterion(model, "cost", "money");
  names.renameNode(model, health, "Health_9");
  edits.setStates(model, health, { states: health.states.map((state) => `is ${state}`) });
  assert.deepEqual(model.evidence, { Health_9_0: "is early" });
  const values = (list) => list.map((amount) => amount.toPrecision(9));
  assert.deepEqual(values(await amounts()), values(before));
});

test("a tree's findings follow a name once no fork has the old one", () => {
  const [left, right] = [0, 1].map(() => ({ chance: "Sky", branches: { sun: { p: 0.5 }, rain: { p: 0.5 } } }));
  const model = { tree: { decision: "Way", branches: { left, right } }, evidence: { Sky: "sun" } };
  treeEdits.renameBranch(model, left, "sun", "dry");
  assert.deepEqual(model.evidence, { Sky: "sun" });
  treeEdits.renameBranch(model, right, "sun", "dry");
  for (const fork of [left, right]) treeEdits.renameFork(model, fork, "Weather");
  assert.deepEqual(model.evidence, { Weather: "dry" });
});

test("a name is renamed only where it means that node or parameter", () => {
  const stock = { name: "max", type: "chance", range: [0, 3] };
  const formula = "max(max, previous.max) + fee[max] * [fee] + (not [max] and (x == 'max'))";
  const pay = { name: "U", type: "utility", formula };
  const model = { parameters: { fee: [1, 2, 3, 4], x: 1 }, nodes: [stock, pay] };
  for (const name of ["Size [kg]", "x"]) names.renameNode(model, stock, name);
  names.renameParameter(model, "fee", "toll");
  assert.equal(pay.formula, "max([x], previous.[x]) + toll[[x]] * [fee] + (not [x] and (x == 'max'))");
});

test("a new parent repeats the rows, and a new state leaves its own blank", async () => {
  const model = example("oil");
  const [value, find] = [await worth(model), (name) => model.nodes.find((node) => node.name === name)];
  const coin = edits.addNode(model, "chance");
  coin.table = { yes: 1 };
  for (const name of ["Result", "Profit"]) edits.connect(model, coin, find(name));
  assert.equal(await worth(model), value);
  edits.setStates(model, coin, { states: ["no", "yes", "edge"] });
  assert.deepEqual(coin.table, [0, 1, 0]);
  assert.deepEqual(find("Result").table[0][0], [
    [0.1, 0.3, 0.6, 0],
    [0.1, 0.3, 0.6, 0],
    [null, null, null, null],
  ]);
  edits.removeNode(model, coin);
  assert.equal(await worth(model), value);
});

test("a state is renamed in formulas, and only where it is that node's", () => {
  const [a, b] = ["A", "B"].map((name) => ({ name, type: "decision", states: ["x", "y"] }));
  const pay = { name: "U", type: "utility", parents: ["A", "B"], formula: "(A == 'x') + (B != 'x') + ('x' == A)" };
  edits.setStates({ nodes: [a, b, pay] }, a, { states: ["z", "y"] });
  assert.equal(pay.formula, "(A == 'z') + (B != 'x') + ('z' == A)");
});

test("an arc back to a node from one whose condition names it is a cycle", () => {
  const go = { name: "Go on", type: "decision", states: ["yes", "no"] };
  const luck = { name: "Luck", type: "chance", states: ["good", "bad"], when: "[Go on] == 'yes'" };
  assert.match(edits.arcProblem({ nodes: [go, luck] }, luck, go), /cycle/);
  luck.when = "previous.[Go on] == 'yes'";
  assert.equal(edits.arcProblem({ nodes: [go, luck] }, luck, go), undefined);
});
