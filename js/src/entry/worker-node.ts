import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { createWorkerApi } from "../worker/api.js";
import type { Spawn } from "../worker/threads.js";

const spawn: Spawn = (hear, fail) => {
  // Flags of the main script, such as --input-type, would stop the thread from loading.
  const worker = new Worker(new URL("../worker/thread-node.js", import.meta.url), { execArgv: [] });
  worker.on("message", hear);
  worker.on("error", fail);
  worker.on("exit", (code) => fail(`exit code ${code}`));
  return {
    post: (order, transfer) => worker.postMessage(order, transfer),
    hold: (busy) => (busy ? worker.ref() : worker.unref()),
    terminate: () => void worker.terminate(),
  };
};

export * from "../common.js";
export type { WorkerSolveOptions } from "../worker/api.js";
export const {
  configure,
  compile,
  solve,
  bound,
  evaluate,
  marginals,
  analyze,
  uncertainty,
  valueOfInformation,
  rankObservations,
  sensitivity,
  tornado,
  frontier,
  trace,
  rollback,
  parse,
  serialize,
  unroll,
} = createWorkerApi(spawn, availableParallelism());
