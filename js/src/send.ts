// One request to a module, and its result.

import { LimidError } from "./error.js";
import type { KeptModel } from "./instance.js";
import type { Transport } from "./pool.js";
import type { ModuleName } from "./sources.js";
import { pack } from "./tape.js";
import { growTrees } from "./trees.js";
import type * as T from "./types.js";

export interface Request {
  module: ModuleName;
  op: string;
  kept?: KeptModel;
  /** The arguments, as plain data. */
  fields: object;
  hooks: Hooks;
  /** When the caller asked, by `performance.now()`. */
  began: number;
}

export async function send<Result>(transport: Transport, request: Request): Promise<Result> {
  const {
    module,
    op,
    kept,
    fields,
    hooks: { signal, onProgress },
    began,
  } = request;
  const tape = pack(fields, { returnsNotes: module === "formats" });
  const spent = performance.now() - began;
  const run = (hooks: Hooks): Promise<string> => transport.run(module, { op, kept, tape, spent, ...hooks });
  const result = JSON.parse(await (onProgress ? guardListener(signal, onProgress, run) : run({ signal })));
  const { error } = result;
  if (!error) return growTrees(result) as Result;
  if (error.code === "aborted") throw signal?.reason;
  throw new LimidError(error.code, error.message, error);
}

type Hooks = Pick<T.Options, "signal" | "onProgress">;

/** Parts the options that stay in JavaScript from the data that Go checks. */
export function splitOptions(options: unknown): { data: unknown; hooks: Hooks } {
  if (typeof options !== "object" || !options || Array.isArray(options) || Symbol.toStringTag in options) {
    return { data: options, hooks: {} };
  }
  const { signal, onProgress, ...data } = options as T.Options & { workers?: unknown };
  const refuse = (name: string, problem: string): LimidError =>
    new LimidError("invalid_option", `The option ${name} ${problem}.`, { path: name });
  if (signal != null && typeof signal.throwIfAborted !== "function") {
    throw refuse("signal", "must be an AbortSignal, such as the signal of an AbortController");
  }
  if (onProgress != null && typeof onProgress !== "function") throw refuse("onProgress", "must be a function");
  if (data.workers !== undefined) throw refuse("workers", 'belongs to the solve and the uncertainty of "limid/worker"');
  signal?.throwIfAborted();
  return { data, hooks: { signal: signal ?? undefined, onProgress: onProgress ?? undefined } };
}

/** If the listener throws, the call stops and rejects with what it threw. */
async function guardListener(
  signal: Hooks["signal"],
  listener: (progress: T.Progress) => void,
  run: (hooks: Hooks) => Promise<string>,
): Promise<string> {
  const stop = new AbortController();
  const forward = (): void => stop.abort(signal?.reason);
  let failure: { thrown: unknown } | undefined;
  const onProgress = (progress: T.Progress): void => {
    try {
      if (!failure) listener(progress);
    } catch (thrown) {
      failure = { thrown };
      stop.abort(thrown);
    }
  };
  signal?.addEventListener("abort", forward);
  try {
    const reply = await run({ signal: stop.signal, onProgress });
    if (failure) throw failure.thrown;
    return reply;
  } finally {
    signal?.removeEventListener("abort", forward);
  }
}
