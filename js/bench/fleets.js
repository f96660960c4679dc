// Many parts that share a crew or a budget. Each value is checked by playing its strategy through `decide`.

import { execFileSync } from "node:child_process";
import { bound, solve } from "limid";
import { benchmarkPath, importBuilders, printTable, root, rounded } from "./support/measure.js";
import { play } from "./support/play.js";

/** @type {Record<string, any>[]} */
const FLEETS = [
  {},
  { parts: 50, crew: 7 },
  { parts: 50, crew: 7, budget: 60 },
  { parts: 500, crew: 70 },
  { steps: "forever", discount: 0.9 },
  { form: "penalty" },
  { parts: 50, crew: 7, form: "penalty" },
  { parts: 4, crew: 1 },
];
/** About this many decisions are played for each fleet. */
const PLAYED = 400_000;

export default async function fleets() {
  const [processes, builders] = [await importBuilders("processes.mjs"), await importBuilders()];
  if (!processes || !builders) return;
  const rows = [];
  for (const settings of FLEETS) {
    const { expectedUtility, standardError, upperBound, strategy, stats } = await solve(processes.fleet(settings));
    // The form with resources has the same decisions, and says what they use.
    const runs = PLAYED / (settings.parts ?? 20) / (settings.steps ? 90 : 30);
    const played = play(processes.fleet({ ...settings, form: "resources" }), strategy, Math.ceil(runs));
    rows.push([
      JSON.stringify(settings),
      `${expectedUtility.toFixed(1)} ± ${standardError.toFixed(1)}`,
      upperBound.toFixed(1),
      `${played.mean.toFixed(0)} ± ${played.standardError.toFixed(0)}`,
      rounded(stats.milliseconds / 1000, 2),
      rounded(JSON.stringify(strategy).length / 1000),
    ]);
  }
  printTable(["fleet", "value", "bound", "played", "seconds", "strategy, KB"], rows);

  const { upperBound } = await bound(builders.maintenance({ parts: 10 }), { timeLimit: 10_000 });
  console.log(`\nMaintenance of 10 parts has the bound ${upperBound.toFixed(1)} after 10 s.\n`);
  printTable(["parts", "solve, ms", "solve, MB", "bound, ms", "bound, MB"], [50, 500].map(scaled));
}

/**
 * The time and the growth in memory of a first call, each in a program of its own.
 *
 * @param {number} parts
 */
function scaled(parts) {
  const measure = (/** @type {string} */ question) => {
    const program = `
      import { ${question} } from "limid";
      const { fleet } = await import(${JSON.stringify(benchmarkPath("processes.mjs"))});
      await ${question}(fleet(), { workLimit: 1e8 });
      const [model, began, held] = [fleet({ parts: ${parts}, crew: ${0.14 * parts} }), performance.now(), process.memoryUsage().rss];
      await ${question}(model);
      console.log(JSON.stringify([performance.now() - began, (process.memoryUsage().rss - held) / 1e6]));`;
    const printed = execFileSync(process.execPath, ["--input-type=module", "-e", program], { cwd: root });
    return JSON.parse(String(printed)).map(Math.round);
  };
  return [parts, ...measure("solve"), ...measure("bound")];
}
