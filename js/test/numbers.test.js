// What JavaScript must know of ranges, points and formulas, though Go alone computes with them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { analyze, compile, decide, evaluate, marginals, solve } from "limid";
import { drawStrategy } from "limid/draw";
import * as api from "../../dist/entry/node.js";
import { rangeStates } from "../../dist/numbers.js";
import { investigate } from "../../dist/report/findings.js";
import { reportPage } from "../../dist/report/page.js";
import { describeFindings } from "../../dist/report/terminal.js";
import { assertClose, command, readJson, run } from "./support.js";

const offer = () => ({
  parameters: { costs: [9, 10], cost: "costs[1] + 0.5" },
  nodes: [
    { name: "Price", type: "chance", points: 5, distribution: { normal: [10, 2] } },
    { name: "Sell", type: "decision", states: ["no", "yes"], parents: ["Price"] },
    { name: "Gain", type: "utility", parents: ["Price", "Sell"], formula: "if(Sell == 'yes', Price - cost, 0)" },
  ],
});

test("JavaScript names the states of a range as Go does", async () => {
  for (const range of [
    [-3, 4],
    [-0.35, 0.35, 0.05],
    [0, 3e-7, 1e-7],
    [1e6, 1e6 + 1, 0.1],
    [0, 3e21, 1e21],
  ]) {
    const found = await marginals({ nodes: [{ name: "X", type: "chance", range, formula: String(range[0]) }] });
    assert.deepEqual(Object.keys(found.marginals.X).sort(), rangeStates(range).sort());
  }
});

test("functions read ranges, and a number will do for a state", async () => {
  const model = {
    nodes: [
      { name: "X", type: "chance", range: [0, 1, 0.5], table: [0.25, 0.25, 0.5] },
      { name: "D", type: "decision", range: [0, 2], parents: ["X"] },
      { name: "U", type: "utility", parents: ["X", "D"], table: ({ X, D }) => X * D },
    ],
  };
  const twice = { D: ({ X }) => 2 * X };
  assertClose((await evaluate(model, twice)).expectedUtility, 1.125);
  assertClose((await (await compile(model)).evaluate(twice)).expectedUtility, 1.125);
  assertClose((await evaluate(model, { D: 2 }, { evidence: { X: 0.5 } })).expectedUtility, 1);
  const { strategy, moments } = await analyze(model, { evidence: { X: ["0.5", 1] } });
  assert.equal(decide(strategy, "D", { X: 0.5 }), "2");
  assertClose(moments.X.mean, 5 / 6);
  await assert.rejects(evaluate(model, { D: () => 7 }), /D: .* returns 7/);
});

test("a node with points is shown by the states that results give it, and a function is told that it cannot read one", async () => {
  const findings = await investigate(api, offer(), { values: { costs: [0, 10.5] } });
  assert.match(describeFindings(findings, 20), /Price +mean 10, standard deviation 2\n/);
  assert.match(reportPage(findings, "offer", 20), /If Price is ≤ 10, Sell: no\./);
  await assert.rejects(
    evaluate(offer(), { Sell: ({ Price }) => (Price > 1 ? "yes" : "no") }),
    /Sell: .*cannot read Price/,
  );
  const tabled = offer();
  tabled.nodes[2] = { name: "Gain", type: "utility", parents: ["Price"], table: ({ Price }) => Number(Price) };
  await assert.rejects(solve(tabled), { code: "invalid_model", message: /^Gain: a function cannot read Price/ });
});

test("a model in formulas is drawn with its rule, at any length", async () => {
  for (const length of [{}, { steps: 5, average: undefined }]) {
    const model = { ...readJson("examples/inventory.json"), ...length };
    assert.match(drawStrategy(model, (await solve(model)).strategy), /Order(_1)?: up to (\d+) \(\2 − Stock(_1)?\)/);
  }
});

test("the command takes a list in --values", () => {
  const input = JSON.stringify(offer());
  const printed = run(process.execPath, [command, "solve", "-", "--values", "costs=[0, 7.5]"], { input });
  assert.match(printed, /^Sell:\n {2}Price ≤ 7\.\d+: no\.\n {2}Otherwise yes\.$/m);
});
