// Long and endless processes, and the endless ones beside QuantEcon's faster method.

import { execFileSync, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { compile, solve } from "limid";
import { benchmarkPath, importBuilders, printTable, root, rounded, time } from "./support/measure.js";
import { findPython } from "./support/python.js";

const TURNS = 3;
const DISCOUNT = 0.99;
const SMALL = { mean: 20, cut: 60, most: 100, setup: 64, short: 9, discount: DISCOUNT };
const LARGE = { ...SMALL, mean: 200, cut: 300, most: 1000, setup: 640 };

/** @type {[builder: string, settings: object][]} */
const MODELS = [
  ["inventory", {}],
  ["inventory", { steps: 365 }],
  ["inventory", { steps: 1000, discount: DISCOUNT }],
  ["inventory", { steps: "forever", discount: DISCOUNT }],
  ["inventory", { steps: "forever" }],
  ["inventory", { oneRule: true }],
  ["inventory", { steps: "forever", form: "formulas" }],
  ["inventory", { ...LARGE, steps: "forever", form: "formulas" }],
  ["lostSales", { lead: 2 }],
  ["lostSales", { lead: 3 }],
  ["lostSales", { lead: 4 }],
  ["forest", {}],
  ["forest", { discount: 1 }],
  ["forest", { steps: 1000 }],
  ["forest", { steps: 100000 }],
  ["garnet", {}],
];

/** @param {string[]} flags */
export default async function processes(flags) {
  const builders = await importBuilders("processes.mjs");
  if (!builders) return;
  if (!flags.includes("--peer")) printTable(["model", "value", "bound", "ms", "MB", "strategy, KB"], MODELS.map(alone));
  const python = findPython("quantecon");
  if (python) await besidePeer(builders, python);
}

/**
 * A first call in a program of its own, so that the memory is that of one solve.
 *
 * @param {[string, object]} model
 */
function alone([builder, settings]) {
  const program = `
    import { solve } from "limid";
    const model = (await import(${JSON.stringify(benchmarkPath("processes.mjs"))})).${builder}(${JSON.stringify(settings)});
    const began = performance.now();
    const { expectedUtility, upperBound, status, strategy } = await solve(model);
    console.log(JSON.stringify([
      expectedUtility.toFixed(6), status === "optimal" ? "proven" : upperBound.toFixed(6), Math.round(performance.now() - began),
      process.resourceUsage().maxRSS >> 10, (JSON.stringify(strategy).length / 1000).toFixed(1),
    ]));`;
  const row = execFileSync(process.execPath, ["--input-type=module", "-e", program], { cwd: root, encoding: "utf8" });
  return [`${builder} ${JSON.stringify(settings)}`, ...JSON.parse(row)];
}

/**
 * @param {Record<string, (settings: object) => any>} builders
 * @param {string} python
 */
async function besidePeer(builders, python) {
  const peer = spawn(python, [`${root}js/bench/support/mdp.py`], { stdio: ["pipe", "pipe", "inherit"] });
  const replies = createInterface({ input: peer.stdout })[Symbol.asyncIterator]();
  /** @type {(string | number)[][]} */
  const rows = [];
  /**
   * @param {string} name
   * @param {() => Promise<import("limid").Solution>} ours
   * @param {object} request
   */
  async function race(name, ours, request, withBuilding = false) {
    const { expectedUtility } = await ours();
    // limid's proof is to one part in 10^11.
    const line = JSON.stringify({ ...request, accuracy: 1e-11 * Math.abs(expectedUtility) });
    let [own, theirs, value] = [Infinity, Infinity, Number.NaN];
    for (let turn = 0; turn < TURNS; turn++) {
      own = Math.min(own, await time(ours));
      peer.stdin.write(`${line}\n`);
      const reply = JSON.parse((await replies.next()).value);
      [theirs, value] = [Math.min(theirs, reply.milliseconds + (withBuilding ? reply.building : 0)), reply.value];
    }
    rows.push([
      name,
      expectedUtility.toFixed(7),
      value.toFixed(7),
      ...[own, theirs, theirs / own].map((x) => rounded(x)),
    ]);
  }
  const both = ["policy_iteration", "modified_policy_iteration"];
  const stock = await compile(builders.inventory({ ...SMALL, steps: "forever" }));
  await race("inventory, compiled", stock.solve, {
    kind: "inventory",
    arguments: SMALL,
    start: SMALL.cut,
    methods: both,
  });
  for (const settings of [SMALL, LARGE]) {
    const model = builders.inventory({ ...settings, steps: "forever", form: "formulas" });
    // Its modified policy iteration takes thirty times as long on the large one.
    const request = {
      kind: "inventory",
      arguments: settings,
      start: settings.cut,
      methods: both.slice(0, settings === SMALL ? 2 : 1),
    };
    await race(`inventory of ${settings.most} units, from the model`, () => solve(model), request, true);
  }
  for (const size of [2000, 20000]) {
    const model = builders.garnet({ size, discount: DISCOUNT });
    const [rows, , rewards] = model.nodes.map((/** @type {{ table: unknown }} */ node) => node.table);
    const garnet = await compile(model);
    // Its policy iteration takes a thousand times as long here.
    const request = {
      kind: "listed",
      arguments: { rewards, rows, discount: DISCOUNT },
      start: 0,
      methods: both.slice(1),
    };
    await race(`garnet of ${size}, compiled`, garnet.solve, request);
    garnet.dispose();
  }
  peer.stdin.end();
  printTable(["process", "limid", "QuantEcon", "limid, ms", "QuantEcon, ms", "times as fast"], rows);
}
