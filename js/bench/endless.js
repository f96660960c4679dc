// Endless POMDPs and teams, and the POMDPs beside SARSOP, whose `pomdpsol` is named in LIMID_SARSOP.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse, solve } from "limid";
import { benchmarkPath, printTable, readBenchmark } from "./support/measure.js";

const LARGE = ["Hallway.pomdp", "TagAvoid.pomdp", "RockSample_7_8.pomdpx"];
const SMALL = ["tiger.95.POMDP", "cheese.95.POMDP", "shuttle.95.POMDP", "4x3.95.POMDP"];
const TEAMS = ["dectiger", "recycling", "broadcastChannel", "GridSmall", "boxPushingUAI07"].map(
  (name) => `${name}.dpomdp`,
);
const PEER_SECONDS = 10;

/** @typedef {[file: string, parsing: import("limid").ParseOptions, options: import("limid").SolveOptions]} Run */

/** @type {Run[]} */
const RUNS = [
  ...[...SMALL, ...LARGE].map((file) => /** @type {Run} */ ([file, {}, {}])),
  ...LARGE.map((file) => /** @type {Run} */ ([file, {}, { timeLimit: 5000 }])),
  ...[5, 10, 20, 50].map((maxNodes) => /** @type {Run} */ ([LARGE[0], {}, { maxNodes }])),
  ...LARGE.slice(0, 2).map((file) => /** @type {Run} */ ([file, { horizon: 200 }, {}])),
  ...TEAMS.map((file) => /** @type {Run} */ ([file, { discount: 0.9 }, { timeLimit: 10000 }])),
  [TEAMS[0], { horizon: 1000 }, {}],
];

export default async function endless() {
  const rows = [];
  for (const [file, parsing, options] of RUNS) {
    const text = readBenchmark(`pomdp/${file}`);
    if (!text) return;
    const { expectedUtility, upperBound, status, strategy, stats } = await solve(await parse(text, parsing), options);
    const nodes = Math.max(...Object.values(strategy).map((policy) => ("reads" in policy ? policy.choose.length : 1)));
    const figures = [expectedUtility.toFixed(6), status === "optimal" ? "proven" : upperBound.toFixed(6), nodes];
    const costs = [JSON.stringify(strategy).length, stats.milliseconds].map((amount) => (amount / 1000).toFixed(2));
    rows.push([file, JSON.stringify({ ...parsing, ...options }), ...figures, ...costs]);
  }
  printTable(["file", "options", "value", "bound", "nodes", "KB", "seconds"], rows);
  const peer = process.env.LIMID_SARSOP;
  if (peer)
    printTable(
      [`SARSOP, ${PEER_SECONDS} s`, "value", "bound"],
      LARGE.map((file) => [file, ...sarsop(peer, file)]),
    );
  else console.log("Name SARSOP's pomdpsol in LIMID_SARSOP to compare with it.");
}

/**
 * Its last line of progress has the time, two counts, and then the value and the bound.
 *
 * @param {string} program
 * @param {string} file
 */
function sarsop(program, file) {
  const cwd = mkdtempSync(join(tmpdir(), "sarsop-"));
  const printed = execFileSync(program, [benchmarkPath(`pomdp/${file}`), "--timeout", String(PEER_SECONDS)], {
    cwd,
    encoding: "utf8",
  });
  rmSync(cwd, { recursive: true });
  return [...printed.matchAll(/^ *[\d.]+ +\d+ +\d+ +(\S+) +(\S+)/gm)].at(-1)?.slice(1) ?? [];
}
