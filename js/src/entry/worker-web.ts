import { leftBehind } from "../host/web.js";
import { createWorkerApi } from "../worker/api.js";
import type { Spawn } from "../worker/threads.js";

const spawn: Spawn = (hear, fail) => {
  const moved = leftBehind("worker/thread-web.js");
  // Bundlers find the script by this literal form.
  const worker = moved
    ? new Worker(moved, { type: "module" })
    : new Worker(new URL("../worker/thread-web.js", import.meta.url), { type: "module" });
  worker.onmessage = ({ data }) => hear(data);
  worker.onerror = (event) => fail(event.message ?? "its script did not load");
  return {
    post: (order, transfer) => worker.postMessage(order, transfer),
    hold: () => {},
    terminate: () => worker.terminate(),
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
} = createWorkerApi(spawn, globalThis.navigator?.hardwareConcurrency ?? 2);
