// What ten times the size costs each pass, in time and in bytes allocated.
// `--match PATTERN` picks rows, and `--scale FACTOR` multiplies the sizes.
//
// Parsing and solving are timed through the API, and a solve includes the two passes between. Those are timed,
// and all memory is counted, in core/internal/passes, a WebAssembly program that can run one pass alone.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { parse, serialize, solve } from "limid";
import { maze } from "limid/maze";
import { paperMaze } from "../../examples/paper-mazes.js";
import { pigs } from "../../examples/pigs.js";
import { median, printTable, root, rounded } from "./support/measure.js";
import { observedPigs, row, star, teams, tree } from "./support/shapes.js";

/** @typedef {import("limid").WritableFormat} Format */

/**
 * @typedef {object} Shape
 * @property {(size: number) => import("limid").Model} build
 * @property {number} size the smaller of the two
 * @property {"temporal"} [method] for a shape whose search has no end. It is measured by the cycle.
 * @property {Format[]} formats to parse
 */

/** @type {Record<string, Shape>} */
const SHAPES = {
  "Maze 1": { build: (steps) => maze(paperMaze(1, { steps })), size: 100, formats: ["json"], method: "temporal" },
  "observed pigs": { build: observedPigs, size: 1000, formats: ["json", "xdsl"] },
  "forgetful pigs": { build: (months) => pigs(months, "limited"), size: 300, formats: ["json"] },
  star: { build: star, size: 1000, formats: ["json", "bifxml", "net", "uai"] },
  tree: { build: tree, size: 1000, formats: ["json"] },
  row: { build: row, size: 300, formats: ["json"] },
  teams: { build: teams, size: 300, formats: ["json"] },
};

/** @typedef {(name: string, method: string, ...files: string[]) => { run(): number, release(): void }} LoadPass */

/** @returns {Promise<LoadPass>} */
async function startPasses() {
  const program = `${root}.cache/passes.wasm`;
  const env = { ...process.env, GOTOOLCHAIN: "go1.27.3" };
  const target = { ...env, GOOS: "js", GOARCH: "wasm" };
  execFileSync("go", ["build", "-o", program, "./core/internal/passes"], { cwd: root, env: target });
  execFileSync("go", ["run", "./wasm/optimize", program, program], { cwd: root, env });
  const { createGo } = await import(new URL("../../dist/go.js", import.meta.url).href);
  const scope = Object.create(globalThis, { setTimeout: { value: () => 0 }, crypto: { value: crypto } });
  const go = createGo(scope);
  go.run((await WebAssembly.instantiate(readFileSync(program), go.importObject)).instance);
  return scope.loadPass;
}

/**
 * The machine's speed drifts, so ten small runs and one large take turns, and each turn gives a ratio.
 * The result is the medians of the two times and of that ratio, after a turn to warm up.
 *
 * @param {(() => unknown)[]} tasks the small one and the large one
 */
async function timeInTurns([small, large]) {
  /** @type {(task: () => unknown, runs: number) => Promise<number>} */
  const mean = async (task, runs) => {
    const start = performance.now();
    for (let i = 0; i < runs; i++) await task();
    return (performance.now() - start) / runs;
  };
  const turn = async () => {
    const [before, long, after] = [await mean(small, 5), await mean(large, 1), await mean(small, 5)];
    return [(before + after) / 2, long, (2 * long) / (before + after)];
  };
  await turn();
  /** @type {number[][]} */
  const turns = [];
  for (const began = performance.now(); turns.length < 5 || performance.now() - began < 3000; ) {
    turns.push(await turn());
  }
  return [0, 1, 2].map((column) => median(turns.map((figures) => figures[column])));
}

/**
 * Gets a pass ready to be timed by `task`, and to have its bytes counted by `run`.
 *
 * @param {LoadPass} loadPass
 * @param {Shape} shape
 * @param {number} size
 * @param {string} name
 * @param {Format} format
 */
async function load(loadPass, { build, method }, size, name, format) {
  const model = build(size);
  const source = await serialize(model, { format });
  const files = typeof source === "string" ? [source] : [source.uai, source.id, source.pvo];
  const pass = loadPass(name, method ?? "auto", ...files);
  if (name !== "solving") return { ...pass, task: name === "parsing" ? () => parse(source) : pass.run, cycles: 1 };
  const task = () => solve(model, { method, workLimit: Infinity });
  return { ...pass, task, cycles: method ? (await task()).stats.updates / size : 1 };
}

/** @param {string[]} args */
export default async function scaling(args) {
  const { values } = parseArgs({ args, options: { match: { type: "string" }, scale: { type: "string" } } });
  const loadPass = await startPasses();
  const rows = [];
  for (const [title, shape] of Object.entries(SHAPES)) {
    const size = Math.round(shape.size * Number(values.scale ?? 1));
    for (const name of ["parsing", "reduction", "planning", "solving"]) {
      for (const format of shape.formats.slice(0, name === "parsing" ? undefined : 1)) {
        const label = `${title}, ${size}: ${name}${name === "parsing" ? ` ${format}` : ""}`;
        if (!new RegExp(values.match ?? "").test(label)) continue;
        const small = await load(loadPass, shape, size, name, format);
        const large = await load(loadPass, shape, 10 * size, name, format);
        const [short, long, ratio] = await timeInTurns([small.task, large.task]);
        const times = [short / small.cycles, long / large.cycles, (ratio * small.cycles) / large.cycles];
        const [few, many] = [small.run() / 1e6, large.run() / 1e6];
        rows.push([label, ...[...times, few, many, many / few].map((figure) => rounded(figure))]);
        small.release();
        large.release();
      }
    }
  }
  printTable(["shape, size: pass", "ms", "at 10 times", "ratio", "MB", "at 10 times", "ratio"], rows);
}
