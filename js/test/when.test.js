import assert from "node:assert/strict";
import { test } from "node:test";
import {
  analyze,
  createAgent,
  decide,
  evaluate,
  parse,
  rollback,
  sensitivity,
  serialize,
  solve,
  unroll,
  valueOfInformation,
} from "limid";
import { drawModel, drawStrategy, drawTree } from "limid/draw";
import { casesOf } from "../../dist/cases.js";
import { leaves, statesByNode } from "../../dist/leaves.js";
import { rolledBack, uniform } from "../bench/support/trees.js";
import { assertClose, command, oil, run } from "./support.js";

function oilWithWhen(more = {}) {
  const table = [
    [0.1, 0.3, 0.6],
    [0.3, 0.4, 0.3],
    [0.5, 0.4, 0.1],
  ];
  const result = {
    name: "Result",
    type: "chance",
    states: ["closed", "open", "diffuse"],
    parents: ["Oil"],
    when: "Test == 'yes'",
    table,
  };
  return { nodes: oil().nodes.map((node) => (node.name === "Result" ? { ...result, ...more } : node)) };
}

/** Nodes in time, where each decision sees the one before. `holds` is each condition as a function. */
function randomDiagram(random) {
  const pick = (items) => items[Math.floor(random() * items.length)];
  const [nodes, holds] = [[], {}];
  for (let k = 0; k < 10; k++) {
    const earlier = nodes.filter(({ type }) => type !== "utility");
    const [name, type] = [`N${k}`, k >= 7 ? "utility" : pick(["chance", "chance", "decision"])];
    const last = type === "decision" ? earlier.filter((node) => node.type === type).slice(-1) : [];
    const parents = earlier.filter((node) => last.includes(node) || random() < 0.3).map(({ name }) => name);
    const rows = Array.from({ length: 2 ** parents.length }, random);
    const node = { name, type, parents, ...(type !== "utility" && { states: ["a", "b"] }) };
    if (type !== "decision") node.table = rows.flatMap((x) => (type === "chance" ? [x, 1 - x] : [100 * x - 30]));
    if (earlier.length > 0 && random() < 0.5) {
      const [x, y] = [pick(earlier).name, pick(earlier).name];
      [node.when, holds[name]] = pick([
        [`${x} == 'a'`, (run) => run[x] === "a"],
        [`${x} != 'b' or ${y} == 'b'`, (run) => run[x] !== "b" || run[y] === "b"],
      ]);
      if (type !== "utility" && random() < 0.3) node.otherwise = pick(node.states);
    }
    nodes.push(node);
  }
  return { model: { recall: "full", nodes }, holds };
}

/** Goes through the nodes with a list of weighted runs, which it splits by what each decision sees. */
function bruteForce(nodes, holds, choose) {
  const from = (k, runs, seen) => {
    const { name, type, parents, states, table, when = "", otherwise = "absent" } = nodes[k] ?? {};
    if (k === nodes.length) return 0;
    const happens = (run) =>
      (holds[name]?.(run) ?? true) && (type === "decision" || parents.every((p) => run[p] !== "absent"));
    const row = (run) => parents.reduce((at, parent) => 2 * at + Number(run[parent] === "b"), 0);
    if (type === "utility")
      return runs.reduce((sum, run) => sum + (happens(run) ? run.p * table[row(run)] : 0), from(k + 1, runs, seen));
    if (type === "chance") {
      const split = (run) => states.map((state, s) => ({ ...run, [name]: state, p: run.p * table[2 * row(run) + s] }));
      return from(
        k + 1,
        runs.flatMap((run) => (happens(run) ? split(run) : { ...run, [name]: otherwise })),
        seen,
      );
    }
    const [sight, groups] = [[...seen, ...parents, ...(when.match(/N\d/g) ?? [])], {}];
    for (const run of runs) {
      const key = String(sight.map((node) => run[node]));
      groups[key] = [...(groups[key] ?? []), run];
    }
    return Object.values(groups).reduce((sum, group) => {
      const known = Object.fromEntries(
        sight.map((node) => [node, group[0][node]]).filter(([, state]) => state !== "absent"),
      );
      const allowed = happens(group[0]) ? states : [otherwise];
      const actions = choose ? [choose(name, known)] : allowed;
      assert.ok(allowed.includes(actions[0]));
      return (
        sum +
        Math.max(
          ...actions.map((action) =>
            from(
              k + 1,
              group.map((run) => ({ ...run, [name]: action })),
              [...sight, name],
            ),
          ),
        )
      );
    }, 0);
  };
  return from(0, [{ p: 1 }], []);
}

test("random diagrams with conditions agree with brute force, and with their own rollback", async () => {
  for (let seed = 1; seed <= 150; seed++) {
    const { model, holds } = randomDiagram(uniform(seed));
    const best = bruteForce(model.nodes, holds);
    const { expectedUtility, status, strategy } = await solve(model);
    assert.equal(status, "optimal");
    assertClose(expectedUtility, best, `seed ${seed}`);
    assertClose(
      bruteForce(model.nodes, holds, (decision, seen) => decide(strategy, decision, seen)),
      best,
    );
    assertClose((await evaluate(model, strategy)).expectedUtility, best);
    const { tree } = await rollback(model);
    for (const value of [tree.value, rolledBack(tree), (await solve({ tree })).expectedUtility])
      assertClose(value, best, `the tree of seed ${seed}`);
    assertClose((await rollback(model, { depth: 1 })).tree.value, best);
    assert.doesNotMatch(drawStrategy(model, strategy), /: absent</);
  }
});

test("the oil wildcatter needs no dummy state", async () => {
  const model = oilWithWhen();
  const { expectedUtility, strategy, actionValues } = await analyze(model);
  assertClose(expectedUtility, 22.5);
  assert.equal(decide(strategy, "Drill", { Test: "no" }), "yes");
  assert.equal(createAgent(strategy).decide("Drill", { Test: "yes", Result: "diffuse" }), "no");
  assert.doesNotMatch(JSON.stringify(strategy.Drill.choose.yes ?? ""), /absent/);
  assert.equal(actionValues.Drill.rows.length, 4);
  assert.doesNotMatch(drawStrategy(model, strategy) + drawTree(await rollback(model)), /absent/);
  assert.match(drawModel(model), /Result: chance, depends on Oil, Test/);
  for (const same of [
    await unroll(model),
    await parse(await serialize(model, { format: "json" })),
    await parse(await serialize(model, { format: "xdsl" })),
  ]) {
    assertClose((await solve(same)).expectedUtility, 22.5);
  }
});

test("conditions go with steps, formulas, parameters and policies by hand", async () => {
  const model = (steps) => ({
    steps,
    parameters: { risk: 0.3 },
    nodes: [
      {
        name: "Fault",
        type: "chance",
        repeats: true,
        states: ["no", "yes"],
        table: ["rest", "risk"],
        when: "previous.Mend != 'fully'",
        otherwise: "no",
      },
      { name: "Size", type: "chance", repeats: true, range: [1, 2], table: [0.5, 0.5], when: "Fault == 'yes'" },
      { name: "Mend", type: "decision", repeats: true, states: ["partly", "fully"], when: "Fault == 'yes'" },
      {
        name: "Bill",
        type: "utility",
        repeats: true,
        parents: ["Size", "Mend"],
        formula: "-Size * if(Mend == 'fully', 1.2, 1)",
      },
    ],
    recall: "limited",
  });
  const optimum = (steps) => {
    let [open, safe] = [0, 0];
    for (let t = 0; t < steps; t++) [open, safe] = [0.7 * open + 0.3 * Math.max(open - 1.5, safe - 1.8), open];
    return open;
  };
  for (const steps of [1, 4, 300]) {
    const { expectedUtility, strategy } = await solve(model(steps));
    assertClose(expectedUtility, optimum(steps));
    assertClose((await evaluate(model(steps), strategy)).expectedUtility, expectedUtility);
    assertClose((await evaluate(model(steps), { Mend: "partly" })).expectedUtility, -0.45 * steps);
  }
  assertClose((await rollback(model(300))).tree.value, optimum(300));
  assertClose((await solve({ ...model("forever"), average: true })).expectedUtility, (-0.3 * 1.8) / 1.3);
});

test("a report and a curve need no word of where a node does not happen", async () => {
  const model = oilWithWhen();
  model.nodes.push(
    { name: "Fee", type: "utility", when: "Drill == 'yes'", table: 0 },
    { name: "Brag", type: "decision", states: ["no", "yes"], when: "Drill == 'yes'" },
  );
  const { changes } = await sensitivity(model, { node: "Fee", from: -50, to: 0 });
  // Without the fee, an open pattern is worth 11.5 / 0.35 to drill, and a closed one 21 / 0.24.
  assertClose(changes.at(-1).value, -11.5 / 0.35);
  const report = run(process.execPath, [command, "analyze", "-"], { input: JSON.stringify(model) });
  assert.match(report, /Brag: the expected utility of each action\n +Drill +Reached +no +yes\n +yes +59% [^\n]*\n\n/);
});

test("a bad condition is refused by name", async () => {
  for (const [more, path, message] of [
    [{ when: "Drill == 'yes'" }, "nodes[2].when", /cycle, (Result → Drill → Result|Drill → Result → Drill)/],
    [{ when: "Tset == 'yes'" }, "nodes[2].when", /Did you mean "Test"/],
    [{ when: "Test == 'yse'" }, "nodes[2].when", /no state of Test/],
    [{ when: "Test = 'yes'" }, "nodes[2].when", /column 6/],
    [{ otherwise: "none" }, "nodes[2].otherwise", /none of the node's states/],
    [{ when: undefined, otherwise: "open" }, "nodes[2].otherwise", /always happens/],
  ]) {
    await assert.rejects(solve(oilWithWhen(more)), { code: "invalid_model", path, message });
  }
});

test("a set of nodes is worth more than each, and one that the decision affects names its causes", async () => {
  const coin = (name) => ({ name, type: "chance", states: ["0", "1"], table: [0.5, 0.5] });
  const nodes = [
    coin("A"),
    coin("B"),
    { name: "Guess", type: "decision", states: ["0", "1"] },
    { name: "Right", type: "chance", range: [0, 1], parents: ["A", "B", "Guess"], formula: "Guess == (A != B)" },
    { name: "Prize", type: "utility", parents: ["Right"], table: [0, 10] },
  ];
  const ask = (options) => valueOfInformation({ nodes }, { decision: "Guess", ...options });
  assert.equal((await ask({ node: "A" })).value, 0);
  assert.equal((await ask({ nodes: ["A", "B"] })).value, 5);
  await assert.rejects(ask({ node: "Right" }), /with nodes: \["A", "B"\]/);
  await assert.rejects(ask({ node: "A", nodes: ["B"] }), { path: "nodes" });
  await assert.rejects(ask({ nodes: [] }), { path: "nodes" });
});

test("the rows that are shown for a strategy are those that it reaches", async () => {
  for (let seed = 1; seed <= 60; seed++) {
    const { model, holds } = randomDiagram(uniform(seed));
    const { strategy } = await solve(model);
    const met = [];
    bruteForce(model.nodes, holds, (name, known) => {
      const action = decide(strategy, name, known);
      if (action !== "absent") met.push({ name, known });
      return action;
    });
    const [states, cases] = [statesByNode(model, strategy), casesOf(model, strategy)];
    for (const [name, { choose, observes }] of Object.entries(strategy)) {
      const { rows } = leaves(choose, observes, states, Infinity, cases([name]));
      const runs = met
        .filter((run) => run.name === name)
        .map(({ known }) => observes.map((node) => known[node] ?? "absent"));
      const fits = ([row], run) => row.every((state, k) => state === "*" || state === run[k]);
      assert.ok(
        runs.every((run) => rows.some((row) => fits(row, run))),
        `seed ${seed}: ${name} lacks a row`,
      );
      assert.ok(
        rows.every((row) => runs.some((run) => fits(row, run))),
        `seed ${seed}: ${name} has an impossible row`,
      );
    }
  }
});

test("a decision that a strategy does not reach gets no advice, in any list of strategies", async () => {
  const second = { name: "Core", type: "decision", states: ["no", "yes"], when: "Result == 'open'" };
  const nodes = oilWithWhen().nodes.map((node) => {
    if (node.name === "Drill") return { ...node, parents: [...node.parents, "Core"] };
    return node.type === "utility" ? { ...node, criterion: node.name === "Cost" ? "fee" : "oil" } : node;
  });
  const model = {
    recall: "full",
    parameters: { fee: { uniform: [1, 2] } },
    criteria: { fee: { weight: 10, role: "effect" }, oil: { weight: 1 } },
    nodes: [
      ...nodes,
      second,
      { name: "Bill", type: "utility", criterion: "oil", parents: ["Core"], table: [0, "-fee"] },
    ],
  };
  const output = (...args) => run(process.execPath, [command, ...args, "-"], { input: JSON.stringify(model) });
  assert.match(output("solve"), /^Test: no$.*^Core: not reached under this strategy$/ms);
  assert.match(drawStrategy(model, (await solve(model)).strategy), /Core: not reached/);
  const listed = output("uncertainty", "--draws", "30", "--cost", "oil", "--effect", "fee");
  assert.match(listed, /Test: no\. Drill: yes$/m);
  assert.doesNotMatch(listed, /Test: no.*Core/);
});

test("a slip in the formula of a node with a condition is quoted as it was written", async () => {
  const tip = { name: "Tip", type: "utility", when: "Test == 'yes'", formula: "2 * (3" };
  await assert.rejects(solve({ nodes: [...oil().nodes, tip] }), /of "2 \* \(3" \(nodes\[6\]\.formula\)/);
});

test("a table whose levels are in the wrong order is told the right one", async () => {
  const table = { closed: { dry: 0.1 } };
  await assert.rejects(solve(oilWithWhen({ table })), /in this order: 3 states of Oil × 3 states of Result/);
});

test("a formula may have a parent that is at times absent, and whose name has brackets or is a parameter's", async () => {
  for (const name of ["Size [kg]", "size"]) {
    const { expectedUtility } = await solve({
      parameters: { size: 3 },
      nodes: [
        { name: "Go", type: "decision", states: ["no", "yes"] },
        { name, type: "chance", range: [0, 2], when: "Go == 'yes'", table: [0.2, 0.3, 0.5] },
        { name: "Gain", type: "utility", parents: [name], formula: `[${name}]` },
      ],
    });
    assertClose(expectedUtility, 1.3);
  }
});

test("a long process rolls back where a chance without parents both pays and moves the state", async () => {
  const [steps, repeats] = [40, true];
  const { tree } = await rollback(
    {
      steps,
      nodes: [
        { name: "Sell", type: "decision", states: ["no", "yes"] },
        { name: "Demand", type: "chance", repeats, range: [0, 1], table: [0.5, 0.5] },
        {
          name: "Parity",
          type: "chance",
          repeats,
          range: [0, 1],
          previous: ["Parity", "Demand"],
          first: "0",
          formula: "previous.Parity != previous.Demand",
        },
        { name: "Sales", type: "utility", repeats, parents: ["Demand"], when: "Sell == 'yes'", formula: "Demand" },
        { name: "Bonus", type: "utility", parents: ["Parity"], formula: "Parity" },
      ],
    },
    { depth: 1 },
  );
  assertClose(tree.value, steps / 2 + 0.5);
});

/** @param {object} fields */
const sized = (fields) => ({
  nodes: [
    { name: "Go", type: "decision", states: ["no", "yes"] },
    { name: "Size", type: "chance", range: [0, 2], when: "Go == 'yes'", table: [0.2, 0.3, 0.5] },
    { name: "Gain", type: "utility", parents: ["Size"], formula: "Size", ...fields },
  ],
});

test("a fault that only a run meets is quoted as it was written", async () => {
  const decision = {
    type: "decision",
    range: [0, 1],
    formula: undefined,
    when: "Go == 'yes'",
    parents: ["Size", "Go"],
  };
  for (const [fields, field] of [
    [{ formula: "1 / Size" }, "formula"],
    [{ formula: "1 / Size", when: "Size < 2" }, "formula"],
    [{ type: "chance", range: [0, 2], formula: "2 / Size" }, "formula"],
    [{ ...decision, allowed: "1 / Size > Gain" }, "allowed"],
  ]) {
    const message = new RegExp(`^Gain: the formula divides by zero at column 3 of "${fields[field]}".*\\.${field}\\)`);
    await assert.rejects(solve(sized(fields)), { message });
  }
});

test("a fault in a condition that reads the step before is laid to the condition", async () => {
  const nodes = [
    { name: "Size", type: "chance", repeats: true, range: [0, 1], table: [0.5, 0.5] },
    { name: "Gain", type: "utility", repeats: true, first: false, when: "1 / previous.Size > 0", formula: "2" },
  ];
  const message = /^Gain: the condition divides by zero at column 3 of "1 \/ previous.Size > 0".*\.when\)/;
  await assert.rejects(solve({ steps: 3, nodes }), { message });
});

test("the state of a node that does not happen may have any name", async () => {
  const otherwise = `it's "off"`;
  const model = sized({ parents: ["Lamp"], formula: undefined, table: [1, 5] });
  model.nodes.push({
    name: "Lamp",
    type: "chance",
    states: ["on", otherwise],
    when: "Go == 'yes'",
    otherwise,
    formula: "'on'",
  });
  assertClose((await solve(model)).expectedUtility, 5);
});

test("an unknown name in a condition is not called a parent", async () => {
  for (const when of ["Gone == 1", "[Go on] == 1", "previous.Go == 1"]) {
    await assert.rejects(solve(sized({ when })), /Gain: the condition has .*, which is no chance node or decision/);
  }
});
