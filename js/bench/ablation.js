// What each row of the schedule is worth: every model is solved without each row that works on it, in the native build.
// `--tuning` takes the half of the models that the schedule is tuned on, and `--match PATTERN` picks models.
// `--rows PATTERN` picks rows, and `--verbose` prints every solve.

import { execFileSync, spawnSync } from "node:child_process";
import { parseArgs } from "node:util";
import { serialize } from "limid";
import { importBuilders, printTable, root, rounded } from "./support/measure.js";
import { suite } from "./support/suite.js";

/** A row with a smaller share of a solve's work is not taken out, unless it ran before the others. */
const LEAST_SHARE = 0.002;
/** A change of the value or the bound counts from the first share of their size, or else the second share of the gap. */
const [OF_SIZE, OF_GAP] = [1e-3, 0.02];
/** A proof counts as slower at this many times the work, beyond about 20 ms. */
const [SLOWER, LEAST_WORK] = [2, 1.5e7];

const program = `${root}.cache/ablation`;

/**
 * Solves a request without a row, and adds up the work of each row that ran.
 *
 * @param {string} input
 */
function solveWithout(input, row = "") {
  const env = { ...process.env, GOMAXPROCS: "1", LIMID_WITHOUT: row };
  const { stdout, stderr, status } = spawnSync(program, ["-reply"], { input, env, encoding: "utf8", maxBuffer: 2e9 });
  if (status !== 0) return { value: -Infinity, error: 0, bound: Infinity, proven: false, work: 0, rows: new Map() };
  const rows = new Map();
  for (const line of stderr.split("\n").filter(Boolean)) {
    const [name, work] = line.split("\t");
    rows.set(name, (rows.get(name) ?? 0) + Number(work));
  }
  const reply = JSON.parse(stdout);
  const [value, error = 0, bound] = [reply.expectedUtility, reply.standardError, reply.upperBound];
  return { value, error, bound, proven: reply.status === "optimal", work: reply.stats.work, rows };
}

/**
 * What a solve without a row has lost, where a gain is below 0.
 *
 * @param {ReturnType<typeof solveWithout>} whole
 * @param {ReturnType<typeof solveWithout>} without
 */
function lossOf(whole, without) {
  const size = Math.max(Math.abs(whole.value), Math.abs(whole.bound)) || 1;
  const noise = Math.min(OF_SIZE * size, OF_GAP * (whole.bound - whole.value) + 1e-9 * size);
  const share = (/** @type {number} */ change, doubt = 0) =>
    Math.abs(change) > Math.max(noise, doubt) ? change / size : 0;
  return {
    value: share(whole.value - without.value, 3 * Math.hypot(whole.error, without.error)),
    bound: share(without.bound - whole.bound),
    proof: whole.proven && (!without.proven || without.work > SLOWER * whole.work + LEAST_WORK),
  };
}

/** @param {ReturnType<typeof solveWithout>} result */
const described = ({ value, error, bound, work }) =>
  `${rounded(value, 7)} ± ${rounded(error, 2)} under ${rounded(bound, 7)}, work ${work.toExponential(1)}`;

/** @param {string[]} args */
export default async function ablation(args) {
  const [text, flag] = /** @type {const} */ ([{ type: "string" }, { type: "boolean" }]);
  const { values } = parseArgs({ args, options: { match: text, rows: text, tuning: flag, verbose: flag } });
  const builders = await importBuilders();
  if (!builders) return;
  const env = { ...process.env, GOTOOLCHAIN: "go1.27.3" };
  execFileSync("go", ["build", "-tags", "ablation", "-o", program, "./wasm/native"], { cwd: root, env });
  /** @type {Map<string, ReturnType<typeof lossOf>[]>} */
  const losses = new Map();
  for (const [title, build, options = {}] of suite(builders, !values.tuning)) {
    const model = new RegExp(values.match ?? "").test(title) && (await build());
    if (!model) continue;
    const input = `{"op":"solve","options":${JSON.stringify(options)},"model":${await serialize(model, { format: "json" })}}`;
    const whole = solveWithout(input);
    if (values.verbose) console.log(`${title}: ${described(whole)}`);
    for (const [row, work] of whole.rows) {
      const matters = work > (row.includes("anytime") ? LEAST_SHARE * whole.work : 0);
      if (!matters || !new RegExp(values.rows ?? "").test(row)) continue;
      const without = solveWithout(input, row);
      const loss = lossOf(whole, without);
      losses.set(row, [...(losses.get(row) ?? []), loss]);
      if (values.verbose) console.log(`  without ${row}: ${described(without)}`);
    }
  }
  const summary = (/** @type {number[]} */ shares) => {
    const count = shares.filter((share) => share > 0).length;
    const most = 100 * Math.max(...shares);
    return count > 0 ? `${count}, by ${most === Infinity ? "any amount" : `up to ${rounded(most, 2)}%`}` : "";
  };
  const rows = [...losses].sort().map(([row, all]) => {
    const gains = all.filter(({ value, bound }) => value < 0 || bound < 0).length;
    const proofs = all.filter(({ proof }) => proof).length;
    const [worse, looser] = [all.map(({ value }) => value), all.map(({ bound }) => bound)].map(summary);
    return [row, all.length, worse, looser, proofs || "", gains || ""];
  });
  printTable(["without", "models", "worse value", "looser bound", "proof lost or slower", "better"], rows);
}
