// Reads printed policies as a person would, and holds them to `decide` in the runs of random models.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { analyze, decide, marginals, parse, solve, unroll } from "limid";
import { drawStrategy } from "limid/draw";
import { describeSolution } from "../../dist/cli/report.js";
import { likewise } from "../../dist/controllers.js";
import { dice, oil, root } from "./support.js";

const range = (n) => Array.from({ length: n }, (_, i) => i);
const names = (prefix, count) => range(count).map((i) => prefix + i);

/** Probabilities, of which about a third are 0. */
function row(roll, size) {
  const weights = range(size).map(() => (roll(3) === 0 ? 0 : 1 + roll(9)));
  weights[roll(size)] ||= 1;
  return weights.map((weight) => weight / weights.reduce((a, b) => a + b));
}

/** A table in any of its forms, which change from level to level. */
function tableOf(roll, [states, ...later], leaf) {
  if (!states) return leaf();
  const parts = states.map(() => tableOf(roll, later, leaf));
  const form = roll(3);
  if (form === 0) return Object.fromEntries(states.map((state, i) => [state, parts[i]]));
  const isFlat = (part) => typeof part !== "object" || (Array.isArray(part) && typeof part[0] !== "object");
  return form === 1 && parts.every(isFlat) ? parts.flat() : parts;
}

function gateOf(roll, states, domains) {
  const isBinary = [states, ...domains].every(({ length }) => length === 2);
  const rows = (count) => range(count).map(() => row(roll, states.length));
  if (isBinary && roll(2)) return { atLeast: { count: 1 + roll(domains.length), of: "s1" } };
  if (isBinary) return { noisyOr: { leak: roll(2) / 4, causes: domains.map(() => roll(3) / 2) } };
  const causes = domains.map(({ length }) => rows(length - roll(2)));
  return { [roll(2) ? "noisyMax" : "noisyMin"]: { causes, ...(roll(2) && { leak: rows(1)[0] }) } };
}

function randomDiagram(roll) {
  const nodes = [];
  const someOf = () => nodes.filter(({ states }) => states && roll(5) < 3).slice(-3);
  for (const i of range(6)) {
    const [parents, states] = [someOf(), names("s", 2 + roll(2))];
    const [node, domains] = [{ states, parents: parents.map(({ name }) => name) }, parents.map((own) => own.states)];
    const keyed = () => Object.fromEntries(row(roll, states.length).flatMap((p, k) => (p ? [[states[k], p]] : [])));
    const leaf = () => (roll(2) ? row(roll, states.length) : keyed());
    if (i === 5 || roll(3) === 0) nodes.push({ ...node, name: `D${i}`, type: "decision" });
    else {
      const isGate = domains.length > 0 && roll(3) === 0;
      const numbers = isGate ? gateOf(roll, states, domains) : { table: tableOf(roll, domains, leaf) };
      nodes.push({ ...node, name: `C${i}`, type: "chance", ...numbers });
    }
  }
  for (const decision of nodes.filter(({ type }) => type === "decision")) {
    const parents = [...new Set([decision, ...someOf()])];
    const domains = parents.map(({ states }) => states);
    const table = tableOf(roll, domains, () => roll(100));
    nodes.push({ name: `U${decision.name}`, type: "utility", parents: parents.map(({ name }) => name), table });
  }
  return { recall: roll(2) ? "full" : "limited", nodes };
}

function randomProcess(roll) {
  const [hidden, signs, acts] = [names("h", 3), names("o", 2 + roll(2)), names("a", 2 + roll(2))];
  const rows = (count, size) => range(count).map(() => row(roll, size));
  const repeats = true;
  const moves = { first: row(roll, 3), previous: ["State", "Act"], table: rows(3 * acts.length, 3).flat() };
  return {
    steps: 16,
    recall: "full",
    nodes: [
      { name: "State", type: "chance", repeats, states: hidden, ...moves },
      { name: "Sign", type: "chance", repeats, states: signs, parents: ["State"], table: rows(3, signs.length) },
      { name: "Act", type: "decision", repeats, states: acts, parents: ["Sign"] },
      { name: "Gain", type: "utility", repeats, parents: ["State", "Act"], table: rows(3, acts.length) },
    ],
  };
}

/** Gives each decision's printed lines, as cells, and the step for which they were printed. */
function printed(solution, model) {
  const blocks = new Map();
  for (const block of describeSolution(solution, model, Infinity).split("\n\n").slice(0, -1)) {
    const [title, ...lines] = block.split("\n");
    const [name, action] = title.split(/: ?/);
    const tables = [];
    for (const cells of lines.map((line) => line.trim().split(/ {2,}/))) {
      if (cells.length === 1) continue;
      const isHead = tables.length === 0 || !cells.at(-1).startsWith("→");
      if (isHead) tables.push({ head: cells, rows: [] });
      else tables.at(-1).rows.push(cells);
    }
    const others = /Likewise (.*?)(?:, by their nodes|\.$)/m.exec(block)?.[1].split(", ") ?? [];
    for (const step of [name, ...others.flatMap(spanned)]) blocks.set(step, { name, action, tables });
  }
  return blocks;
}

function spanned(text) {
  const [, prefix, from, to, stride = 1] = /^(\D*)(\d+) to \D*(\d+)(?: in steps of (\d+))?$/.exec(text) ?? [];
  return from ? range((to - from) / stride + 1).map((i) => prefix + (Number(from) + i * stride)) : [text];
}

const stepOf = (name) => Number(/\d+$/.exec(name)[0]);
const shifted = (name, by) => name.replace(/\d+$/, (step) => Number(step) + by);

/** The one row that fits what is known. */
function rowFor({ head, rows }, known) {
  const fits = (cell, i) => cell === "*" || head[i] === "As after" || cell === known(head[i]);
  const fitting = rows.filter((cells) => cells.slice(0, -1).every(fits));
  assert.equal(fitting.length, 1, `${head}: ${JSON.stringify(rows)}`);
  return fitting[0];
}

const outcome = (cells) => cells.at(-1).slice("→ ".length);

/** Whether a run has the events of a label, such as "node 2 of Act_3, Sign_4 = o1 ×2, o0". */
function hasHappened(label, run, nodes) {
  assert.doesNotMatch(label, /…|too many/);
  if (label === "any history") return true;
  let next;
  return label.split(", ").every((event) => {
    const [, node, decision] = /^node (\d+) of (.*)$/.exec(event) ?? [];
    if (decision) return nodes[decision] === node;
    const [, name = next, state, count = 1] = /^(?:(.*) = )?(.*?)(?: ×(\d+))?$/.exec(event);
    next = shifted(name, Number(count));
    return range(Number(count)).every((i) => run[shifted(name, i)] === state);
  });
}

/** Draws runs from the written-out tables, each possible state as often as another, so that rare ones come up. */
async function runsOf(model, strategy, count, roll) {
  const { nodes } = await unroll(model);
  const statesOf = new Map(nodes.map(({ name, states }) => [name, states]));
  const play = () => {
    const run = {};
    for (const { name, type, states, parents = [], table } of nodes) {
      if (type === "decision") run[name] = decide(strategy, name, run);
      if (type !== "chance") continue;
      const at = parents.reduce((sum, own) => sum * statesOf.get(own).length + statesOf.get(own).indexOf(run[own]), 0);
      const cells = [...table].flat(Infinity);
      const possible = states.filter((_, k) => cells[at * states.length + k] > 0);
      run[name] = possible[roll(possible.length)];
    }
    return run;
  };
  return range(count).map(play);
}

/** Follows the controllers in some runs, by their tables and by their labels. Returns how often a label applied. */
async function followControllers(model, roll, options) {
  const solution = await solve(model, options);
  if (!Object.values(solution.strategy).some(({ reads }) => reads)) return 0;
  const blocks = printed(solution, model);
  let applied = 0;
  for (const run of await runsOf(model, solution.strategy, 60, roll)) {
    const nodes = {};
    for (const decision of Object.keys(run).filter((name) => blocks.has(name))) {
      const { name, action, tables } = blocks.get(decision);
      if (action) {
        assert.equal(action, run[decision]);
        continue;
      }
      let node = nodes[solution.strategy[decision].after] ?? "0";
      const known = (head) => (/node$/i.test(head) ? node : run[shifted(head, stepOf(decision) - stepOf(name))]);
      for (const read of tables.slice(0, -1)) node = outcome(rowFor(read, known));
      assert.equal(outcome(rowFor(tables.at(-1), known)), run[decision]);
      nodes[decision] = node;
      for (const [labelled, label] of decision === name && tables.at(-1).head[0] === "Node" ? tables.at(-1).rows : []) {
        if (label === "only at other steps" || !hasHappened(label, run, nodes)) continue;
        assert.equal(labelled, node, `${decision} as after ${label}`);
        applied++;
      }
    }
  }
  return applied;
}

test("a printed table has just the rows that can occur, each with the action of decide", async () => {
  let pruned = 0;
  for (const seed of range(150)) {
    const model = randomDiagram(dice(seed));
    const solution = await solve(model);
    const { actionValues } = await analyze(model, { strategy: solution.strategy });
    pruned += describeSolution(solution, model, Infinity).includes("cannot occur");
    for (const [decision, { action, tables }] of printed(solution, model)) {
      const used = new Set();
      for (const { given } of actionValues[decision].rows.filter(({ probability }) => probability > 0)) {
        const cells = action ? undefined : rowFor(tables[0], (head) => given[head]);
        assert.equal(action || outcome(cells), decide(solution.strategy, decision, given), `seed ${seed}`);
        used.add(cells);
      }
      if (!action) assert.equal(tables[0].rows.length, used.size, `seed ${seed}, ${decision}`);
    }
  }
  assert.ok(pruned > 40, `${pruned}`);
});

test("a controller's tables and labels give the action of decide in every run", async () => {
  let models = 0;
  for (const seed of range(40))
    models += (await followControllers(randomProcess(dice(seed)), dice(seed), { workLimit: 1e7 })) > 0;
  assert.ok(models >= 8, `${models}`);
  const tiger = await parse(readFileSync(join(root, "js/demo/model/tiger.pomdp")), { horizon: 40 });
  assert.ok((await followControllers(tiger, dice(1))) > 100);
});

test("findings rule rows out, in a table and in a tree", async () => {
  const [model, evidence] = [oil(), { Test: "yes", Result: ["open", "diffuse"] }];
  const solution = await solve(model, { evidence });
  const { marginals: shares } = await marginals(model, { evidence });
  const possible = Object.keys(shares.Result).filter((state) => shares.Result[state] > 0);
  const [{ head, rows }] = printed(solution, model).get("Drill").tables;
  const listed = rows.map((cells) => cells[head.indexOf("Result")]);
  assert.deepEqual(listed.sort(), possible.sort());

  const { strategy } = await solve(model);
  assert.match(drawStrategy(model, strategy), /closed, open</);
  assert.doesNotMatch(drawStrategy(model, strategy), /none</);
  assert.doesNotMatch(drawStrategy(model, strategy, { evidence }), /closed/);
});

test("where the observations are too many to follow together, no row that can occur is left out", async () => {
  const [states, sides] = [["s0", "s1", "s2"], names("Side", 15)];
  const nodes = sides.map((name) => ({ name, type: "chance", states, table: [0.5, 0.5, 0] }));
  const model = { nodes: [...nodes, { name: "Pick", type: "decision", states, parents: sides }] };
  const strategy = { Pick: { observes: sides, choose: { s0: "s1", s1: "s0", s2: "s2" } } };
  const [{ rows }] = printed({ ...(await solve(model)), strategy }, model).get("Pick").tables;
  assert.deepEqual(rows.map(outcome), ["s1", "s0"]);
});

test("steps that are alike are all named", () => {
  const steps = [0, 1, 2, 3, 4, 7, 10, 13, 14, 20].map((step) => `Act_${step}`);
  assert.equal(likewise(steps), "Act_1 to Act_4, Act_7 to Act_13 in steps of 3, Act_14, Act_20");
});
