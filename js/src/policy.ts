// Finding a decision's policy in a strategy that nothing has checked.

import { LimidError } from "./error.js";
import type { ControllerPolicy, Observed, Policy, RulePolicy, Strategy, TablePolicy } from "./types.js";

export type NamedTable = TablePolicy<string>;
/** Under an own name, the other rules of its quota need the same spelling. */
export type NamedRule = RulePolicy<string> & { spell?: Spelling };
export type NamedController = ControllerPolicy<string>;
/** A policy that holds its own table, and has one name for each observation. */
export type OwnPolicy = NamedTable | NamedRule | NamedController;

export type Spelling = ((observed: Observed) => string) & { step?: number };
/** Says whether a node has a name for each step. */
export type Repeats = (node: string, step: number) => boolean;

/** What results call a node of the step before. */
export const previousName = (node: string): string => `previous ${node}`;

const ownSpelling: Spelling = (seen) => (typeof seen === "string" ? seen : previousName(seen?.previous));

/** Turns the own names that a policy observes into those of one step. */
export function stepSpelling(step: number, repeats: Repeats): Spelling {
  const spell = (seen: Observed): string => {
    if (typeof seen !== "string") return `${seen?.previous}_${step - 1}`;
    return repeats(seen, step) ? `${seen}_${step}` : seen;
  };
  return Object.assign(spell, { step });
}

/** Reads "Order_17" as step 17 of Order. */
export function splitStep(name: string): { own: string; step: number } | undefined {
  const [, own, digits] = /^(.+)_(0|[1-9]\d{0,14})$/s.exec(name) ?? [];
  return own === undefined ? undefined : { own, step: Number(digits) };
}

export function checkStep(decision: string, step?: number): number | undefined {
  if (step == null || (Number.isSafeInteger(step) && step >= 0)) return step ?? undefined;
  throw new LimidError("invalid_option", `${decision}: step must be a whole number from 0 up.`, { path: "step" });
}

/** The policy under a name, with the table that it shares, if any. */
export function policyOf(strategy: Strategy, decision: string, spell: Spelling = ownSpelling): OwnPolicy | undefined {
  const policy = own(strategy, decision);
  if (!Array.isArray(policy?.observes)) return policy as OwnPolicy;
  const observes = policy.observes.map(spell);
  if ("reads" in policy) {
    if (!Array.isArray(policy.reads)) return policy as OwnPolicy;
    const reads = policy.reads.map((read) => ({ ...read, observes: read?.observes?.map?.(spell) }));
    return { ...policy, after: policy.after == null ? undefined : ownSpelling(policy.after), reads, observes };
  }
  if ("scores" in policy && Array.isArray(policy.scores)) {
    const { step } = spell;
    const scores = policy.scores.map((score) => ({ ...score, observes: score.observes.map(spell) }));
    if (step === undefined) return { ...policy, observes, scores };
    const atStep = scores.map(({ later, ...score }) => {
      if (later && step > later.length) throw malformed(decision, `its rule has no points for step ${step}`);
      return later && step > 0 ? { ...score, points: later[step - 1] } : score;
    });
    const quota = policy.quota && { ...policy.quota, group: `${policy.quota.group}_${step}` };
    return { ...policy, observes, scores: atStep, quota, spell };
  }
  if (!("sameAs" in policy)) return { ...policy, ...observing(policy as TablePolicy, observes) } as OwnPolicy;
  const other = own(strategy, policy.sameAs);
  if (!Array.isArray(other?.observes) || "reads" in other || !("choose" in other)) {
    throw malformed(decision, `the strategy has no table for ${policy.sameAs}, which it shares`);
  }
  return { ...observing(other as TablePolicy, observes), choose: other.choose };
}

/** The observations of a table under other names. */
function observing({ observes: written, otherwise }: TablePolicy, observes: string[]): Omit<NamedTable, "choose"> {
  if (!otherwise) return { observes };
  const states = written.map((seen, k) => [
    observes[k],
    own(otherwise, typeof seen === "string" ? seen : seen?.previous),
  ]);
  return { observes, otherwise: Object.fromEntries(states.filter(([, state]) => state !== undefined)) };
}

/** The same, but a step that has no policy gets that of its decision's own name. */
export function policyAt(strategy: Strategy, decision: string, repeats: Repeats): OwnPolicy | undefined {
  const at = own(strategy, decision) === undefined ? splitStep(decision) : undefined;
  if (!at) return policyOf(strategy, decision);
  const policy = policyOf(strategy, at.own, stepSpelling(at.step, repeats));
  if (!isController(policy)) return policy;
  // It starts at node 0 where the step before does not exist, or has a policy of its own that is no controller.
  const { after } = strategy[at.own] as ControllerPolicy;
  const name = after == null ? undefined : stepSpelling(at.step, () => true)(after);
  const goesOn = name !== undefined && splitStep(name) && isController(own(strategy, name) ?? policy);
  return { ...policy, after: goesOn ? name : undefined };
}

export const isController = <P extends Policy | OwnPolicy>(policy?: P): policy is Extract<P, { reads: unknown }> =>
  Array.isArray((policy as ControllerPolicy | undefined)?.reads);

/** Says whether a decision's controller goes on from that of an earlier step, and so stands under an own name. It keeps what it finds in `known`. */
export function goesRound(strategy: Strategy, decision: string, known = new Map<string, boolean>()): boolean {
  const met = new Set<string>();
  let from: Observed | undefined = decision;
  while (typeof from === "string" && !met.has(from) && !known.has(from)) {
    met.add(from);
    const policy: Policy | undefined = own(strategy, from);
    from = isController(policy) ? policy.after : undefined;
  }
  const does = typeof from === "string" ? known.get(from) === true : from != null;
  for (const name of met) known.set(name, does);
  return does;
}

/** The table that all steps of a decision follow, in own names. It is an error if they differ, and undefined if there are none. */
export function commonPolicy(strategy: Strategy, decision: string): NamedTable | undefined {
  const steps = Object.keys(strategy ?? {}).filter((name) => splitStep(name)?.own === decision);
  const tables = steps.map((name) => {
    const policy = policyOf(strategy, name);
    if (!Array.isArray(policy?.observes) || "reads" in policy || !("choose" in policy)) return undefined;
    const { step = 0 } = splitStep(name) ?? {};
    const observes = policy.observes.map((seen) => {
      const at = splitStep(seen);
      return at?.step === step ? at.own : at?.step === step - 1 ? previousName(at.own) : seen;
    });
    return { observes, choose: policy.choose };
  });
  const first = JSON.stringify(tables[0]);
  if (tables.every((table) => table && JSON.stringify(table) === first)) return tables[0];
  throw needsStep(decision, splitStep(steps[0])?.step);
}

export function needsStep(decision: string, example = 0): LimidError {
  const advice = `Give the step, as in { step: ${example} }, or play the steps in turn with createAgent`;
  return new LimidError("invalid_option", `${decision}: its steps do not all follow one table. ${advice}.`, {
    path: decision,
  });
}

/** Reads a field that may have any name, such as `constructor`. */
export function own<T>(fields: Readonly<Record<string, T>>, name: string): T | undefined {
  return fields && Object.hasOwn(fields, name) ? fields[name] : undefined;
}

export function malformed(decision: string, problem: string): LimidError {
  return new LimidError("invalid_strategy", `${decision}: ${problem}.`, { path: decision });
}
