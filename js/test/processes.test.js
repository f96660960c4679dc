// Long and endless processes at their known values, in tables and in formulas.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { evaluate, frontier, marginals, parse, sensitivity, serialize, solve, tornado } from "limid";
import { assertClose, needsShared, readJson, shared } from "./support.js";

const builders = () => import(pathToFileURL(join(shared, "benchmarks/processes.mjs")));
const machine = () => readJson("examples/machine.json");

test("the published processes are proven at their known values", needsShared(), async () => {
  const { forest, inventory, lostSales } = await builders();
  const stock = (settings) => inventory({ form: "formulas", ...settings });
  for (const [model, value] of [
    [inventory({ steps: 365 }), -17952.679033],
    [stock({}), -2561.540815],
    [stock({ steps: 365 }), -17952.679033],
    [stock({ steps: 1000, discount: 0.99 }), -4947.074713],
    [stock({ steps: "forever", discount: 0.99 }), -4947.288101],
    [stock({ steps: "forever" }), -49.173036],
    [lostSales({ lead: 2 }), -4.395295],
    [lostSales({ lead: 3 }), -4.598719],
    [forest(), 26.244],
    [forest({ discount: 1 }), 3.24],
  ]) {
    const { status, expectedUtility, strategy } = await solve(model);
    assert.deepEqual([status, expectedUtility.toFixed(6)], ["optimal", value.toFixed(6)]);
    assert.ok(JSON.stringify(strategy).length < 100_000);
    assertClose((await evaluate(model, strategy)).expectedUtility, expectedUtility);
  }
});

test("a cohort with derived parameters has the values of one that repeats its expressions", needsShared(), async () => {
  const original = (await builders()).sickSicker();
  const therapies = original.nodes[0].states;
  const each = (entry) => therapies.map(entry);
  const withB = (therapy) => (therapy.includes("B") ? "OnB" : "");
  const [choice, health] = original.nodes;
  const utility = (name, criterion, formula) => ({ ...original.nodes[2], table: undefined, name, criterion, formula });
  const rewritten = {
    ...original,
    parameters: {
      ...original.parameters,
      diesWell: "1 - exp(-death)",
      diesSick: "1 - exp(-death * sickRisk)",
      diesSicker: "1 - exp(-death * sickerRisk)",
      fallsSick: "(1 - diesWell) * (1 - exp(-onset))",
      livesSick: "1 - diesSick",
      recovers: "livesSick * (1 - exp(-recovery))",
      worsens: "livesSick * (1 - exp(-worsening))",
      worsensOnB: "livesSick * (1 - exp(-worsening * slowing))",
    },
    nodes: [
      choice,
      {
        ...health,
        table: [
          each(() => ({ well: "rest", sick1: "fallsSick", dead: "diesWell" })),
          each((therapy) => ({
            well: "recovers",
            sick1: "rest",
            sicker: `worsens${withB(therapy)}`,
            dead: "diesSick",
          })),
          each(() => ({ sicker: "rest", dead: "diesSicker" })),
          each(() => ({ dead: 1 })),
        ],
      },
      ...original.nodes.slice(2, 3),
      utility(
        "Care",
        "cost",
        "(Health == 'well') * costWell + (Health == 'sick1') * costSick + (Health == 'sicker') * costSicker",
      ),
      utility(
        "Drugs",
        "cost",
        "(Health == 'sick1' or Health == 'sicker') * ((Therapy == 'A' or Therapy == 'AB') * costA + (Therapy == 'B' or Therapy == 'AB') * costB)",
      ),
    ],
  };
  for (const Therapy of therapies) {
    for (const values of [{}, { death: 0.01, slowing: 0.3 }]) {
      const [got, want] = await Promise.all([rewritten, original].map((m) => evaluate(m, { Therapy }, { values })));
      assertClose(got.criteria.cost, want.criteria.cost);
      assertClose(got.criteria.years, want.criteria.years);
    }
  }
  const swings = async (model) =>
    (await tornado(model)).bars.map(({ parameter, swing }) => [parameter, swing.toPrecision(8)]);
  assert.deepEqual(await swings(rewritten), await swings(original));
});

test("every writer turns formulas into tables", async () => {
  const model = {
    steps: 2,
    recall: "limited",
    nodes: [
      { name: "Bake", type: "decision", range: [0, 40] },
      {
        name: "Demand",
        type: "chance",
        repeats: true,
        range: [0, 40],
        distribution: { binomial: [40, "0.3 + t / 5"] },
      },
      {
        name: "Profit",
        type: "utility",
        repeats: true,
        parents: ["Bake", "Demand"],
        formula: "3 * min(Bake, Demand) - Bake",
      },
    ],
  };
  const { expectedUtility } = await solve(model);
  for (const format of ["json", "bifxml", "xdsl", "net", "uai"]) {
    assertClose((await solve(await parse(await serialize(model, { format })))).expectedUtility, expectedUtility);
  }
});

test("a sum of many parents is never written out over them all", async () => {
  const shops = [..."ABCDEFGH"];
  const { status, expectedUtility } = await solve({
    nodes: [
      ...shops.map((name) => ({ name, type: "chance", range: [0, 15], distribution: { binomial: [15, 0.4] } })),
      { name: "Stock", type: "decision", range: [0, 120] },
      {
        name: "Profit",
        type: "utility",
        parents: [...shops, "Stock"],
        formula: `5 * min(Stock, ${shops.join(" + ")}) - 2 * Stock`,
      },
    ],
  });
  const pooled = await solve({
    nodes: [
      { name: "All", type: "chance", range: [0, 120], distribution: { binomial: [120, 0.4] } },
      { name: "Stock", type: "decision", range: [0, 120] },
      { name: "Profit", type: "utility", parents: ["All", "Stock"], formula: "5 * min(Stock, All) - 2 * Stock" },
    ],
  });
  assert.equal(status, "optimal");
  assertClose(expectedUtility, pooled.expectedUtility);
});

test("an endless model answers each question as a very long one does", async () => {
  const [wear, action] = machine().nodes;
  const endless = {
    ...machine(),
    discount: 0.8,
    parameters: { ...machine().parameters, fee: 2, price: 1 },
    criteria: { output: { weight: "price" }, cost: { weight: -1 } },
    nodes: [
      wear,
      action,
      { name: "Output", type: "utility", repeats: true, criterion: "output", parents: ["Wear"], formula: "4 - Wear" },
      { name: "Bill", type: "utility", repeats: true, criterion: "cost", parents: ["Action"], table: [0, "fee"] },
    ],
  };
  const long = { ...endless, steps: 150 };
  const both = (question) => Promise.all([endless, long].map(question));
  const rule = {
    Action: { observes: ["Wear"], choose: Object.fromEntries(wear.states.map((s, k) => [s, action.states[+(k > 1)]])) },
  };
  for (const options of [{}, { fixed: rule }]) {
    const [got, want] = await both((model) => solve(model, options));
    assertClose(got.criteria.cost, want.criteria.cost);
    assertClose(got.expectedUtility, want.expectedUtility);
  }
  const { changes } = await sensitivity(endless, { parameter: "fee", from: 0.5, to: 12 });
  assert.ok(changes.length > 0);
  for (const { value, expectedUtility } of changes) {
    assertClose((await solve(long, { values: { fee: value } })).expectedUtility, expectedUtility);
  }
  const { points } = await frontier(endless, { cost: "cost", effect: "output" });
  for (const price of [0.2, 1, 5]) {
    const best = Math.max(...points.map(({ criteria }) => price * criteria.output - criteria.cost));
    assertClose(best, (await solve(long, { values: { price } })).expectedUtility);
  }
  const [shares, byStep] = await both((model) => marginals(model, { strategy: rule }));
  assertClose(shares.marginals.Action[action.states[1]], byStep.marginals.Action_149[action.states[1]]);
});

test("a count over many parents has an answer, and steps that do not fit are refused", async () => {
  const parts = Array.from({ length: 700 }, (_, k) => `Part${k}`);
  const { expectedUtility } = await solve({
    nodes: [
      ...parts.map((name) => ({ name, type: "chance", states: ["ok", "failed"], table: [0.5, 0.5] })),
      { name: "Most", type: "chance", states: ["no", "yes"], parents: parts, atLeast: { count: 350, of: "failed" } },
      { name: "Loss", type: "utility", parents: ["Most"], table: [0, 1] },
    ],
  });
  const tie = parts.slice(350).reduce((chance, _, k) => (chance * (351 + k)) / (k + 1) / 4, 1);
  assertClose(expectedUtility, (1 + tie) / 2);
  await assert.rejects(solve({ ...machine(), steps: 200_000 }, { method: "greedy" }), {
    code: "too_large",
    message: /written out.*memoryLimit/,
  });
});
