// The models of the ablation, in two halves with the same families at other sizes and seeds.

import { parse } from "limid";
import { maze } from "limid/maze";
import { paperMaze } from "../../../examples/paper-mazes.js";
import { pigs } from "../../../examples/pigs.js";
import { readBenchmark, readInstance } from "./measure.js";
import { lattice, row, teams } from "./shapes.js";

/** @typedef {import("limid").Model} Model */
/** @typedef {[title: string, build: () => Model | Promise<Model | undefined>, options?: object]} Case */

/**
 * The decisions whose names match follow one policy.
 *
 * @param {Model} model
 * @param {RegExp} names
 * @returns {Model}
 */
const sharing = (model, names) => ({
  ...model,
  nodes: model.nodes.map((node) =>
    node.type === "decision" && names.test(node.name) ? { ...node, policy: "rule" } : node,
  ),
});

/**
 * @param {Record<string, (...settings: any[]) => Model>} builders
 * @param {boolean} heldOut
 * @returns {Case[]}
 */
export function suite({ alarms, assignment, colouring, grid, maintenance, screening, sites, tiger, triage }, heldOut) {
  /** @type {<T>(tuning: T, other: T) => T} */
  const pick = (tuning, other) => (heldOut ? other : tuning);
  /** @type {(file: string, horizon: number) => Case} */
  const process = (file, horizon) => [
    `${file}, ${horizon} steps`,
    () => parse(readBenchmark(`pomdp/${file}`) ?? "", { horizon, discount: 1 }),
  ];
  /** @type {(name: string, options?: object) => Case} */
  const instance = (name, options) => [name.replace(/.*\//, ""), () => readInstance(name), options];
  const paper = (/** @type {object} */ changes) => maze(paperMaze(pick(2, 3), changes));
  const exact = { method: "exact", workLimit: 1.5e9 };
  return [
    ["tiger", () => tiger(pick(60, 300), pick(0.8, 0.7))],
    ["alarms", () => alarms({ count: pick(200, 120), right: pick(0.6, 0.65) })],
    ["triage", () => triage({ tests: pick(11, 12), seed: pick(2, 19) })],
    ["sites", () => sites(pick(25, 32))],
    ["screening", () => screening({ years: pick(26, 33), price: pick(20_000, 45_000) })],
    ["screening, full recall", () => screening({ years: pick(16, 24), recall: "full", onset: 0.02 })],
    ["grid", () => grid({ size: pick(9, 10), steps: pick(24, 28) })],
    ["grid with notes", () => grid({ size: pick(8, 7), steps: pick(20, 18), memory: pick(2, 3) })],
    ["maze", () => paper({ steps: pick(14, 12) })],
    ["maze, perfect sensors", () => paper({ steps: pick(8, 12), sensors: "perfect" })],
    ["maze with notes", () => paper({ steps: pick(12, 15), memory: pick(3, 2) })],
    ["maze, one policy", () => sharing(paper({ steps: pick(16, 22) }), /^d/)],
    ["maintenance, narrow", () => maintenance({ parts: pick(3, 4), years: pick(10, 7) })],
    ["maintenance", () => maintenance({ parts: pick(7, 12), years: pick(12, 9) })],
    ["maintenance, one policy", () => sharing(maintenance({ parts: pick(9, 11), years: pick(10, 8) }), /^A/)],
    ["assignment", () => assignment({ size: pick(14, 18), seed: pick(8, 23) })],
    ["colouring", () => colouring({ size: pick(300, 450), edges: pick(900, 1400), seed: pick(9, 31) })],
    ["pigs", () => pigs(pick(200, 450), "limited")],
    ["a row", () => row(pick(150, 400))],
    ["teams", () => teams(pick(7000, 9000))],
    ["a lattice", () => lattice(pick(20, 45))],
    ["a lattice, little work", () => lattice(pick(60, 70)), { workLimit: 2e8 }],
    pick(process("4x3.95.POMDP", 20), process("shuttle.95.POMDP", 45)),
    pick(process("Hallway.pomdp", 12), process("aloha-10max.POMDP", 18)),
    process("dectiger.dpomdp", pick(8, 30)),
    pick(process("GridSmall.dpomdp", 5), process("recycling.dpomdp", 25)),
    instance(pick("synthetic/mdp7-28_3_6_5", "synthetic/mdp8-28_3_6_4")),
    instance(pick("synthetic/pomdp7-20_10_2_10_3", "synthetic/pomdp9-14_8_3_10_4")),
    instance(pick("synthetic/rand-c70d14o1-01", "synthetic/rand-c50d15o1-03")),
    instance(pick("synthetic/ID_from_BN_0_w32d11", "synthetic/ID_from_BN_14w42d6")),
    instance(`synthetic_limid/${pick("pomdp5-6_4_3_5_3", "pomdp6-12_6_2_6_3")}_limid`),
    instance(`synthetic_limid/${pick("rand-c70d21o1-01", "rand-c70d14o1-01")}_limid`),
    instance(`synthetic_limid/${pick("ID_from_BN_78_w23d6", "ID_from_BN_78_w24d6")}_limid`),
    instance(`synthetic_limid/${pick("rand-c50d10o1-01", "rand-c50d15o1-03")}_limid`, exact),
    instance(`synthetic_limid/${pick("pomdp4-4_4_2_2_5", "pomdp3-4_4_2_2_3")}_limid`, exact),
    instance(`sysadmin_mdp/sysadmin_inst_mdp_${pick("3_s=20_t=6", "6_s=30_t=5")}`),
    instance(`sysadmin_pomdp/sysadmin_inst_pomdp_${pick("1_s=10_t=7", "4_s=20_t=4")}`),
  ];
}
