// The public functions on worker threads, with a search that spreads over several.

import { createApi } from "../api.js";
import type { Api } from "../api-types.js";
import { LimidError } from "../error.js";
import { ask, hasGoal, keeping, type Subject } from "../questions.js";
import { snapshot } from "../snapshot.js";
import type { Options, Progress, Solution, SolveOptions } from "../types.js";
import { spreadDraws } from "./draws.js";
import { type Spawn, Threads } from "./threads.js";

const MAX_WORKERS = 64;
/** The time to value the winner of a call that has been aborted, and still owes a result. */
const ABORTED_MILLISECONDS = 20;

export interface WorkerSolveOptions extends SolveOptions {
  /** Searches on this many threads, each with its own seed and its own limits, and returns the best. In `uncertainty` they share the draws. */
  workers?: number;
}

export function createWorkerApi(spawn: Spawn, cores: number): Api<Pick<WorkerSolveOptions, "workers">> {
  const threads = new Threads(spawn, Math.max(2, cores));
  return createApi(threads, async (subject, op, fields) => {
    const given = fields.options as WorkerSolveOptions | undefined;
    if ((op !== "solve" && op !== "uncertainty") || given?.workers === undefined) return ask(subject, op, fields);
    const { workers, signal, ...rest } = given;
    if (!Number.isInteger(workers) || workers < 1 || workers > MAX_WORKERS) {
      const message = `The option workers must be a whole number from 1 to ${MAX_WORKERS}.`;
      throw new LimidError("invalid_option", message, { path: "workers" });
    }
    threads.widen(workers);
    const options = { ...snapshot(rest), signal };
    if (workers === 1 || (op === "solve" && hasGoal(options))) return ask(subject, op, { options });
    return keeping<unknown>(subject, options, (kept) =>
      (op === "solve" ? spread : spreadDraws)(kept, options, workers),
    );
  });
}

const solve = (subject: Subject, options: SolveOptions): Promise<Solution> => ask(subject, "solve", { options });

async function spread(subject: Subject, options: SolveOptions, workers: number): Promise<Solution> {
  const began = performance.now();
  const solutions = await searchAll(subject, options, workers);
  const { best, ...merged } = await merge(subject, solutions, { ...options, seed: shift(options.seed, workers) });
  const { slice: _, ...winner } = solutions[best];
  return { ...winner, ...merged, stats: { ...merged.stats, milliseconds: performance.now() - began } };
}

/** A solution with a bound on its share of the search, which only Go reads. */
type Sliced = Solution & { slice?: object };

type Merged = Omit<Solution, "strategy" | "evidence"> & { best: number };

/** Go values a simulated winner again, so it gets those strategies, a seed that no search has used, and a little time. */
function merge(subject: Subject, found: Solution[], options: SolveOptions): Promise<Merged> {
  const { evidence, values, memoryLimit, workLimit, timeLimit, seed, signal } = options;
  const solutions = found.map((solution) => (solution.standardError > 0 ? solution : { ...solution, strategy: null }));
  const within = (limits: Options): Promise<Merged> =>
    ask(subject, "merge", { solutions, options: { evidence, values, memoryLimit, workLimit, seed, ...limits } });
  return within({ signal, timeLimit: timeLimit && timeLimit / 10 }).catch((error) => {
    if (!signal?.aborted) throw error;
    return within({ timeLimit: ABORTED_MILLISECONDS });
  });
}

/**
 * Runs one search for each seed. A proof ends only the searches after it, and
 * their results are left out, so the outcome does not depend on who is fastest.
 */
async function searchAll(subject: Subject, options: SolveOptions, workers: number): Promise<Sliced[]> {
  const { signal, seed } = options;
  const stops = Array.from({ length: workers }, () => new AbortController());
  const stopFrom = (first: number): void => {
    for (const stop of stops.slice(first)) stop.abort();
  };
  // Wrong hooks go through untouched, to be refused like any other option.
  if (signal != null && !(signal instanceof AbortSignal)) return [await solve(subject, options)];
  const onProgress = typeof options.onProgress === "function" ? merged(options.onProgress) : options.onProgress;

  signal?.throwIfAborted();
  const stopAll = (): void => stopFrom(0);
  signal?.addEventListener("abort", stopAll);
  const searches = stops.map(async (stop, i) => {
    try {
      const own = { ...options, seed: shift(seed, i), signal: stop.signal, onProgress };
      const solution: Sliced = await ask(subject, "slice", { options: own, index: i, count: workers });
      if (solution.status === "optimal") stopFrom(i + 1);
      return solution;
    } catch (error) {
      if (stop.signal.aborted && error === stop.signal.reason) return undefined;
      stopAll();
      throw error;
    }
  });
  const all = await Promise.all(searches).finally(() => signal?.removeEventListener("abort", stopAll));
  const solutions = all.filter((solution) => solution !== undefined);
  if (solutions.length === 0) throw signal?.reason;
  const proof = solutions.findIndex(({ status }) => status === "optimal");
  return proof < 0 ? solutions : solutions.slice(0, proof + 1);
}

/** The first search keeps the caller's seed as given, so it finds what one worker would. */
function shift(seed: number | undefined, by: number): number | undefined {
  return by === 0 ? seed : (Number(seed ?? 0) + by * 2 ** 32) % 2 ** 53;
}

/** Passes on only what improves on every search's best. */
function merged(onProgress: (progress: Progress) => void): (progress: Progress) => void {
  let [value, bound] = [Number.NaN, Infinity];
  let doubt: number | undefined;
  return ({ expectedUtility, standardError, upperBound, milliseconds }) => {
    const isBetter = Number.isNaN(value) ? !Number.isNaN(expectedUtility) : expectedUtility > value;
    if (!isBetter && !(upperBound < bound)) return;
    [value, bound] = [isBetter ? expectedUtility : value, Math.min(bound, upperBound)];
    if (isBetter) doubt = standardError;
    onProgress({ expectedUtility: value, ...(doubt && { standardError: doubt }), upperBound: bound, milliseconds });
  };
}
