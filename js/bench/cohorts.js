// Health-economic evaluations: published cohorts, and `uncertainty` beside a loop written for one model.
// With --nested it also holds the intervals and the partial values to a nested simulation, which takes a minute.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { decide, frontier, uncertainty } from "limid";
import { benchmarkPath, importBuilders, printTable, root, rounded, time } from "./support/measure.js";
import { cohortOf, draw, PRICE, THERAPIES } from "./support/sick-sicker.js";

const TRADE = { cost: "cost", effect: "years" };
const [DRAWS, MOST_DRAWS] = [10_000, 100_000];
const NAMES = ["none", "A", "B", "AB"];

/** The cost, the years and the ratio of each strategy in print: those on the frontier, and then those behind it. */
const PUBLISHED = {
  hiv: [
    [44663, 7.991],
    [50602, 8.937, 6276],
  ],
  "sick-sicker": [
    [151580, 20.711],
    [259100, 22.184, 72988],
    [378875, 23.137, 125764],
    [284805, 21.499],
  ],
};

/** @param {string[]} flags */
export default async function cohorts(flags) {
  await published();
  const builders = await importBuilders("processes.mjs");
  if (!builders) return;
  const rows = [];
  for (const tunnels of [1, 75]) {
    const model = builders.sickSicker({ tunnels });
    const ours = await time(() => uncertainty(model, { ...TRADE, draws: DRAWS }));
    const theirs = await time(() => simulate(tunnels, DRAWS));
    rows.push([tunnels, ...[ours, theirs, ours / theirs].map((x) => rounded(x, 2)), ...alone(tunnels)]);
    if (flags.includes("--nested")) await besideNested(model, tunnels);
  }
  console.log();
  printTable(["tunnels", "limid, ms", "the loop, ms", "ratio", "100,000 draws, s", "MB"], rows);
}

async function published() {
  const rows = [];
  for (const [name, figures] of Object.entries(PUBLISHED)) {
    const model = JSON.parse(readFileSync(`${root}js/bench/cohorts/${name}.json`, "utf8"));
    const { points, dominated = [] } = await frontier(model, TRADE);
    for (const [i, { criteria }] of [...points, ...dominated].entries()) {
      const ours = [criteria.cost.toFixed(0), criteria.years.toFixed(3), points[i]?.ratio?.toFixed(0) ?? ""];
      rows.push([name, ...ours, figures[i].join(", ")]);
    }
  }
  printTable(["model", "cost", "years", "ratio", "published"], rows);
}

/**
 * The years and the cost of each therapy at each draw, with some parameters held.
 *
 * @param {number} tunnels
 * @param {number} draws
 * @param {object} [held]
 */
function simulate(tunnels, draws, held, run = cohortOf(tunnels)) {
  const out = new Float64Array(2 * THERAPIES * draws);
  for (let i = 0; i < draws; i++) run(held ? Object.assign(draw(), held) : draw(), out, 2 * THERAPIES * i);
  return out;
}

/**
 * A first call in a program of its own, so that the memory is that of one call.
 *
 * @param {number} tunnels
 */
function alone(tunnels) {
  const program = `
    import { uncertainty } from "limid";
    const model = (await import(${JSON.stringify(benchmarkPath("processes.mjs"))})).sickSicker({ tunnels: ${tunnels} });
    const began = performance.now();
    const { complete } = await uncertainty(model, ${JSON.stringify({ ...TRADE, draws: MOST_DRAWS })});
    console.log(JSON.stringify([complete ? ((performance.now() - began) / 1000).toFixed(1) : "cut short", process.resourceUsage().maxRSS >> 10]));`;
  return JSON.parse(
    execFileSync(process.execPath, ["--input-type=module", "-e", program], { cwd: root, encoding: "utf8" }),
  );
}

/** @type {(values: number[]) => number} */
const mean = (values) => values.reduce((sum, x) => sum + x) / values.length;
/** @type {(values: number[]) => string} */
const estimate = (values) =>
  `${rounded(mean(values))} ± ${rounded(Math.sqrt((mean(values.map((x) => x * x)) - mean(values) ** 2) / values.length), 2)}`;
/** @type {(out: Float64Array, column: number) => number[]} */
const columnOf = (out, column) =>
  Array.from({ length: out.length / (2 * THERAPIES) }, (_, i) => out[2 * THERAPIES * i + column]);
/** @type {(out: Float64Array) => number[]} */
const benefits = (out) => NAMES.map((_, k) => PRICE * mean(columnOf(out, 2 * k)) - mean(columnOf(out, 2 * k + 1)));

/**
 * @param {import("limid").Model} model
 * @param {number} tunnels
 */
async function besideNested(model, tunnels) {
  const [outer, inner] = tunnels > 1 ? [500, 200] : [2000, 500];
  const groups = {
    drugs: ["costA", "costB"],
    life: ["lifeWell", "lifeSick", "lifeSicker", "lifeOnA"],
    pace: ["onset", "recovery", "worsening"],
  };
  const result = await uncertainty(model, { draws: MOST_DRAWS, groups });
  const all = simulate(tunnels, MOST_DRAWS / 2);
  const best = NAMES.indexOf(decide(result.strategy ?? {}, "Therapy", {}));
  const rows = ["years", "cost"].map((name, k) => {
    const rising = columnOf(all, 2 * best + k).sort((a, b) => a - b);
    const ends = [0.025, 0.975].map((share) => rising[Math.round(share * rising.length)]);
    return [
      `interval of ${name}`,
      ...[result.strategies[0].intervals[name], ends].map((pair) => pair.map((x) => rounded(x, 4)).join(" to ")),
    ];
  });
  for (const [name, members] of Object.entries({ lifeSick: ["lifeSick"], costA: ["costA"], ...groups })) {
    // One set of inner draws picks the therapy, and a second values it.
    const gains = Array.from({ length: outer }, () => {
      const held = Object.fromEntries(Object.entries(draw()).filter(([parameter]) => members.includes(parameter)));
      const hopes = benefits(simulate(tunnels, inner, held));
      const chosen = hopes.indexOf(Math.max(...hopes));
      const worth = chosen === best ? hopes : benefits(simulate(tunnels, inner, held));
      return worth[chosen] - worth[best];
    });
    const own = result.parameters.find(({ parameter }) => parameter === name);
    rows.push([
      `learning ${name}`,
      `${rounded(own?.value ?? 0)} ± ${rounded(own?.standardError ?? 0, 2)}`,
      estimate(gains),
    ]);
  }
  console.log();
  printTable([`${tunnels} tunnels`, "limid", "by simulation"], rows);
}
