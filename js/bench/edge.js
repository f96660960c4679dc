// The CPU time of a Worker's start and first solves, in workerd. Linux's own count is read, as a Worker has no clock.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { load } from "../test/hosts/tools/load.js";
import { median, printTable, root } from "./support/measure.js";

const MODELS = ["examples/oil.json", "examples/oil-tree.json", "testdata/pigs.json", "examples/machine.json"];
const RUNS = 5;

/** @param {string} wasm */
const configuration = (wasm) => `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [(name = "main", worker = (compatibilityDate = "2026-04-01",
    modules = [(name = "worker.js", esModule = embed "worker.js"), (name = "${wasm}", wasm = embed "${wasm}")]))],
  sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")]);`;

/**
 * Gives the milliseconds of the main thread: to start, and for two requests. The others optimise in the background.
 *
 * @param {string} cwd
 * @param {string} body
 */
async function timeWorker(cwd, body) {
  const { default: program } = (await load("workerd")).default;
  const workerd = spawn(program, ["serve", "config.capnp", "--control-fd=1"], { cwd, stdio: ["ignore", "pipe", 2] });
  const spent = () => Number(readFileSync(`/proc/${workerd.pid}/schedstat`, "utf8").split(" ")[0]) / 1e6;
  try {
    const { port } = JSON.parse(String(await once(/** @type {NodeJS.ReadableStream} */ (workerd.stdout), "data")));
    const marks = [0, spent()];
    for (const _ of [1, 2]) {
      const response = await fetch(`http://127.0.0.1:${port}`, { method: "POST", body });
      if (!("expectedUtility" in (await response.json()))) throw new Error(`The Worker answered ${response.status}.`);
      marks.push(spent());
    }
    return marks.slice(1).map((mark, k) => mark - marks[k]);
  } finally {
    workerd.kill();
  }
}

export default async function edge() {
  const tools = join(root, "js/test/hosts/tools");
  if (process.platform !== "linux" || !readdirSync(tools).includes("node_modules"))
    return console.log("This needs Linux, and npm ci --prefix js/test/hosts/tools.");
  const bundle = mkdtempSync(join(tmpdir(), "edge-"));
  execFileSync(join(tools, "node_modules/.bin/wrangler"), ["deploy", "--dry-run", "--outdir", bundle], {
    cwd: join(root, "examples/edge"),
    env: { ...process.env, WRANGLER_SEND_METRICS: "false" },
  });
  const [wasm] = readdirSync(bundle).filter((file) => file.endsWith(".wasm"));
  writeFileSync(join(bundle, "config.capnp"), configuration(wasm));
  const rows = [];
  for (const file of MODELS) {
    /** @type {number[][]} */
    const runs = [];
    for (let k = 0; k < RUNS; k++) runs.push(await timeWorker(bundle, readFileSync(join(root, file), "utf8")));
    const medians = [0, 1, 2].map((part) => median(runs.map((run) => run[part])));
    rows.push([file, ...medians.map((milliseconds) => milliseconds.toFixed(1))]);
  }
  rmSync(bundle, { recursive: true });
  printTable(["model", "start, with workerd's own (ms)", "first solve (ms)", "second solve (ms)"], rows);
}
