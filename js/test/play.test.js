// Plays returned strategies through `decide`, in a simulator that shares nothing with the engine.

import assert from "node:assert/strict";
import { test } from "node:test";
import { decide, evaluate, serialize, solve } from "limid";
import { pigs } from "../../examples/pigs.js";
import { dice } from "./support.js";

const range = (n) => Array.from({ length: n }, (_, i) => i);

/** Machines in a ring that drag each other down, and a crew that can repair only so many at a time. */
function workshop({ machines, steps, crew, hidden }) {
  const nodes = [];
  const add = (type, name, states, parents, table) => nodes.push({ name, type, states, parents, table });
  for (const t of range(steps + 1)) {
    for (const i of range(machines)) {
      const parents = t === 0 ? [] : [`m${t - 1}.${i}`, `m${t - 1}.${(i + 1) % machines}`, `fix${t - 1}.${i}`];
      add("chance", `m${t}.${i}`, ["up", "down"], parents, (seen) => {
        const [own, next, fix] = parents.map((name) => seen[name]);
        const up = t === 0 ? 0.8 : fix === "yes" ? 1 : own === "down" ? 0.05 : next === "down" ? 0.7 : 0.95;
        return [up, 1 - up];
      });
      add("utility", `output${t}.${i}`, undefined, [`m${t}.${i}`], [1 + i / machines, 0]);
      if (hidden) add("chance", `light${t}.${i}`, ["on", "off"], [`m${t}.${i}`], [0.9, 0.1, 0.1, 0.9]);
    }
    if (t === steps) break;
    const counts = range(crew + 2).map(String);
    const sees = range(machines).map((i) => `${hidden ? "light" : "m"}${t}.${i}`);
    for (const i of range(machines)) {
      const [fix, before] = [`fix${t}.${i}`, `busy${t}.${i - 1}`];
      add("decision", fix, ["no", "yes"], sees);
      add("utility", `cost${t}.${i}`, undefined, [fix], [0, -0.3]);
      add("chance", `busy${t}.${i}`, counts, i === 0 ? [fix] : [fix, before], (seen) => {
        const count = Math.min(Number(i === 0 ? 0 : seen[before]) + (seen[fix] === "yes"), crew + 1);
        return counts.map((_, k) => Number(k === count));
      });
    }
    add("utility", `overtime${t}`, undefined, [`busy${t}.${machines - 1}`], [...range(crew + 1).fill(0), -500]);
  }
  return { recall: "full", nodes };
}

function draw(states, probabilities, uniform) {
  let sum = 0;
  for (const [k, state] of states.entries()) {
    sum += probabilities[k];
    if (uniform < sum) return state;
  }
  return states.at(-1);
}

/** Needs the nodes with parents before children. */
function play({ nodes }, strategy, runs) {
  const roll = dice(7);
  const byName = new Map(nodes.map((node) => [node.name, node]));
  const totals = range(runs).map(() => {
    const world = {};
    let total = 0;
    for (const { name, type, states, parents = [], table } of nodes) {
      if (type === "decision") {
        world[name] = decide(strategy, name, world);
        continue;
      }
      let row = 0;
      for (const parent of parents) {
        row = row * byName.get(parent).states.length + byName.get(parent).states.indexOf(world[parent]);
      }
      const width = states?.length ?? 1;
      const cells = table.slice(row * width, (row + 1) * width);
      if (type === "utility") total += cells[0];
      else world[name] = draw(states, cells, roll(2 ** 30) / 2 ** 30);
    }
    return total;
  });
  const mean = totals.reduce((sum, total) => sum + total) / runs;
  return { mean, error: Math.sqrt(totals.reduce((sum, total) => sum + (total - mean) ** 2, 0)) / runs };
}

async function flattened(model) {
  const { nodes } = JSON.parse(await serialize(model, { format: "json" }));
  return { nodes: nodes.map((node) => ({ ...node, table: [node.table].flat(Infinity) })) };
}

async function check(model, options, runs) {
  const solution = await solve(model, options);
  const { mean, error } = play(await flattened(model), JSON.parse(JSON.stringify(solution.strategy)), runs);
  const allowed = 4 * Math.hypot(error, solution.standardError);
  assert.ok(
    Math.abs(mean - solution.expectedUtility) <= allowed,
    `${mean} ± ${error}, not ${solution.expectedUtility}`,
  );
  return solution;
}

test("tables of choices are worth what solve reports", async () => {
  await check(pigs(5, "limited"), {}, 20_000);
  await check(pigs(5, "full"), {}, 20_000);
});

for (const [crew, hidden] of [
  [1, false],
  [2, true],
]) {
  test(`rules for a crew of ${crew} that sees ${hidden ? "only lights" : "the machines"} are too`, async () => {
    const model = workshop({ machines: 30, steps: 3, crew, hidden });
    const reports = [];
    const options = { workLimit: 4e8, onProgress: (progress) => reports.push(progress) };
    const { strategy, status, standardError, expectedUtility } = await check(model, options, 400);
    assert.ok(reports.at(-1).standardError > 0);
    assert.equal(status, "feasible");
    assert.ok(standardError > 0);
    assert.equal(strategy["fix0.0"].quota.atMost, crew);

    const idle = Object.fromEntries(Object.keys(strategy).map((name) => [name, "no"]));
    assert.ok(expectedUtility > (await evaluate(model, idle)).expectedUtility + 5);
  });
}
