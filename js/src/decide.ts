// limid/decide: plays a strategy. It needs no WebAssembly.

import { act, type Grants, type Look, type Observations, Reached, repeatsIn } from "./act.js";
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
export type ActionsOf<S, D extends readonly string[]> = { -readonly [K in keyof D]: ActionOf<S, D[K]> };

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
/** Returns the action at each of some decisions. Those that share resources take the work of one. */
export function decide<
  S extends Strategy,
  const D extends readonly string[],
  const O extends Observations = Observations,
  const P extends Observations = Observations,
>(
  strategy: S,
  decisions: D & Unless<D[number], NamesIn<S>["decision"], readonly NamesIn<S>["decision"][]>,
  observations?: O & SpeltFindings<NamesIn<S>, O>,
  options?: StepOptions<P & SpeltFindings<NamesIn<S>, P>>,
): ActionsOf<S, D>;
export function decide(
  strategy: Strategy,
  decisions: string | readonly string[],
  seen: Observations = {},
  options?: StepOptions,
): string | string[] {
  const step = checkStep([decisions].flat()[0], options?.step);
  const previous = Object.entries(options?.previous ?? {});
  const aliases = new Map(
    step === undefined
      ? previous.map(([node, state]) => [previousName(node), state])
      : [
          ...previous.map(([node, state]) => [`${node}_${step - 1}`, state] as const),
          ...Object.entries(seen ?? {}).map(([node, state]) => [`${node}_${step}`, state] as const),
        ],
  );
  const nameOf = (decision: string): string => (step === undefined ? decision : `${decision}_${step}`);
  // A decision of a list may observe another, which is then taken first.
  const listed = new Map(Array.isArray(decisions) ? decisions.map((decision) => [nameOf(decision), decision]) : []);
  const taken = new Map<string, string | undefined>();
  const take = (name: string): string | undefined => {
    if (listed.has(name) && !taken.has(name)) taken.set(name, undefined).set(name, play(name));
    return taken.get(name);
  };
  const look: Look = (node) => own(seen, node) ?? aliases.get(node) ?? take(node);
  const [reached, grants] = [new Reached(), new Map() as Grants];
  const play = (name: string): string => {
    const policy = policyAt(strategy, name, repeatsIn(look)) ?? commonPolicy(strategy, name);
    return act(strategy, name, policy, look, reached, grants);
  };
  return Array.isArray(decisions)
    ? decisions.map((name) => take(nameOf(name)) as string)
    : play(nameOf(decisions as string));
}
