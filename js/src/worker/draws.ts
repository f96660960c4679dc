// `uncertainty` on several threads. Each takes a slice of the draws, and one more call joins their parts.

import type { Uncertainty, UncertaintyOptions } from "../analysis-types.js";
import { ask, type Subject } from "../questions.js";
import type { Progress } from "../types.js";

/** The share of the time limit that the slices get. */
const SLICING = 0.75;
/** The time to join the parts of a call that has been aborted, and still owes a result. */
const ABORTED_MILLISECONDS = 200;

export async function spreadDraws(subject: Subject, options: UncertaintyOptions, count: number): Promise<Uncertainty> {
  const { signal, onProgress, timeLimit } = options;
  // Wrong hooks and limits go through untouched, to be refused like any other option.
  const isWrong = (value: unknown, type: string): boolean => value != null && typeof value !== type;
  if (
    (signal != null && !(signal instanceof AbortSignal)) ||
    isWrong(onProgress, "function") ||
    isWrong(timeLimit, "number")
  )
    return ask(subject, "uncertainty", { options });

  const [began, stop] = [performance.now(), new AbortController()];
  const forward = (): void => stop.abort(signal?.reason);
  signal?.throwIfAborted();
  signal?.addEventListener("abort", forward);
  const listenerOf = onProgress ? summed(onProgress) : () => undefined;
  const own = { ...options, timeLimit: timeLimit && SLICING * timeLimit, signal: stop.signal };
  const slices = Array.from({ length: count }, (_, index) =>
    ask(subject, "drawSlice", { options: { ...own, onProgress: listenerOf(index) }, index, count }).catch((error) => {
      if (signal?.aborted) return { numbers: "" };
      stop.abort(error);
      throw error;
    }),
  );
  const parts = await Promise.all(slices).finally(() => signal?.removeEventListener("abort", forward));
  const join = (limits: UncertaintyOptions): Promise<Uncertainty> =>
    ask(subject, "joinDraws", { parts, options: { ...options, ...limits } });
  const left = timeLimit && Math.max(timeLimit - (performance.now() - began), (1 - SLICING) * timeLimit);
  return join({ timeLimit: left }).catch(async (error) => {
    if (!signal?.aborted || parts.every((part) => !(part as { numbers: string }).numbers)) throw error;
    const result = await join({ signal: undefined, onProgress: undefined, timeLimit: ABORTED_MILLISECONDS });
    return result.complete ? result : { ...result, stoppedBy: "signal" };
  });
}

/** Gives each slice a listener, and passes on the means over all their draws. */
function summed(onProgress: (progress: Progress) => void): (index: number) => (progress: Progress) => void {
  const latest = new Map<number, Progress>();
  return (index) => (progress) => {
    const all = [...latest.set(index, progress).values()];
    const draws = all.reduce((sum, { draws = 0 }) => sum + draws, 0);
    const mean = (field: "expectedUtility" | "upperBound"): number =>
      all.reduce((sum, own) => sum + (own[field] * (own.draws ?? 0)) / draws, 0);
    onProgress({ ...progress, draws, expectedUtility: mean("expectedUtility"), upperBound: mean("upperBound") });
  };
}
