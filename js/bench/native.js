// WebAssembly beside our own native build, on calls that do the same work in both.

import { execFileSync } from "node:child_process";
import { bound, serialize, solve } from "limid";
import { pigs } from "../../examples/pigs.js";
import { printTable, readInstance, readModel, root, rounded, time } from "./support/measure.js";

const TURNS = 3;

export default async function native() {
  const program = `${root}.cache/native`;
  const env = { ...process.env, GOTOOLCHAIN: "go1.27.3" };
  execFileSync("go", ["build", "-o", program, "./wasm/native"], { cwd: root, env });
  const limited = { workLimit: 5e8 };
  /** @type {[string, "solve" | "bound", import("limid").Model | undefined, object][]} */
  const cases = [
    ["oil", "solve", readModel("oil"), {}],
    ["maze-1, temporal", "solve", readModel("maze-1"), { method: "temporal" }],
    ["maze-1", "solve", readModel("maze-1"), limited],
    ["ring-14", "solve", readModel("ring-14"), {}],
    ["pigs, 9 decisions, full recall", "solve", pigs(9, "full"), {}],
    ["pigs, 30 decisions, limited recall", "solve", pigs(30, "limited"), {}],
    ["dec-tiger-4", "solve", readModel("dec-tiger-4"), {}],
    ["rand-c70d7o1-01", "solve", await readInstance("synthetic/rand-c70d7o1-01"), {}],
    ["mdp9, bound", "bound", await readInstance("synthetic/mdp9-32_3_8_3"), limited],
    ["pomdp8", "solve", await readInstance("synthetic/pomdp8-14_9_3_12_4"), limited],
    ["SysAdmin mdp 10, 3 steps", "solve", await readInstance("sysadmin_mdp/sysadmin_inst_mdp_10_s=50_t=3"), limited],
  ];
  const rows = [];
  let logs = 0;
  for (const [name, op, model, options] of cases) {
    if (!model) continue;
    const input = JSON.stringify({ op, options, model: JSON.parse(await serialize(model, { format: "json" })) });
    // A machine's speed drifts, so the two take turns, and each keeps its best median.
    let [ours, theirs] = [Infinity, Infinity];
    for (let turn = 0; turn < TURNS; turn++) {
      ours = Math.min(ours, await time(() => ({ solve, bound })[op](model, options)));
      theirs = Math.min(theirs, Number(execFileSync(program, { input, encoding: "utf8" })));
    }
    rows.push([name, rounded(ours), rounded(theirs), rounded(ours / theirs)]);
    logs += Math.log(ours / theirs);
  }
  printTable(["model", "WebAssembly, ms", "native, ms", "ratio"], rows);
  console.log(`\nThe geometric mean of the ratios is ${rounded(Math.exp(logs / rows.length))}.`);
}
