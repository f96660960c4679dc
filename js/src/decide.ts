// limid/decide: plays a strategy. It needs no WebAssembly.

import { act, type Look, type Observations, Reached } from "./act.js";
import { LimidError } from "./error.js";
import type { NamesIn } from "./known-names.js";
import type { SpeltFindings, Unless } from "./names.js";
import { checkStep, commonPolicy, own, policyAt, previousName } from "./policy.js";
import type { Strategy } from "./types.js";

export { type Agent, createAgent } from "./agent.js";
export { LimidError, type Observations };

/** Goes with the own name of a repeating decision. */
export interface StepOptions<Previous = Observations> {
  /** What was seen and done in the step before, by own names. */
  previous?: Previous;
  /** The step, from 0, which may have a policy of its own. */
  step?: number;
}

export type ActionOf<S, D> = D extends keyof NamesIn<S>["states"] ? NamesIn<S>["states"][D] : string;

/**
 * Returns the action that `strategy` takes at `decision`. Extra observations
 * are ignored, and a missing one is an error only where it matters.
 */
export function decide<
  S extends Strategy,
  const D extends string,
  const O extends Observations = Observations,
  const P extends Observations = Observations,
>(
  strategy: S,
  decision: D & Unless<D, NamesIn<S>["decision"]>,
  observations?: O & SpeltFindings<NamesIn<S>, O>,
  options?: StepOptions<P & SpeltFindings<NamesIn<S>, P>>,
): ActionOf<S, D>;
export function decide(strategy: Strategy, decision: string, seen: Observations = {}, options?: StepOptions): string {
  const step = checkStep(decision, options?.step);
  const name = step === undefined ? decision : `${decision}_${step}`;
  const previous = Object.entries(options?.previous ?? {});
  const aliases = new Map(
    step === undefined
      ? previous.map(([node, state]) => [previousName(node), state])
      : [
          ...previous.map(([node, state]) => [`${node}_${step - 1}`, state] as const),
          ...Object.entries(seen ?? {}).map(([node, state]) => [`${node}_${step}`, state] as const),
        ],
  );
  const look: Look = (node) => own(seen, node) ?? aliases.get(node);
  // A strategy does not say which nodes repeat, so the observations do.
  const repeats = (node: string, at: number): boolean => look(`${node}_${at}`) != null || look(node) == null;
  const policy = policyAt(strategy, name, repeats) ?? commonPolicy(strategy, name);
  return act(strategy, name, policy, look, new Reached());
}
