// The action of one policy, given what has been seen.

import { LimidError } from "./error.js";
import { risingStates } from "./numbers.js";
import {
  goesRound,
  isController,
  malformed,
  type NamedController,
  type NamedRule,
  type NamedTable,
  needsStep,
  type OwnPolicy,
  own,
  policyAt,
  policyOf,
  type Repeats,
  splitStep,
  stepSpelling,
} from "./policy.js";
import { type Bid, grant, startOf } from "./quota.js";
import type { Quota, RulePolicy, Strategy, Tree } from "./types.js";

/** What has been seen so far. A number or a boolean stands for the state of that name. */
export type Observations = Readonly<Record<string, string | number | boolean | undefined>>;

/** `branches` are those of the policy that is looking. */
export type Look = (name: string, branches?: object) => Observations[string];

/** The nodes at which a controller may be. Where there are several, an observation is missing. */
interface Place {
  nodes: number[];
  missing?: LimidError;
}

/** The node at which each controller decided, where the observations settled it. */
export class Reached {
  readonly nodes = new Map<string, number>();
  /** The states that led there. */
  readonly read = new Map<string, string>();

  /** The places of the last few steps of controllers under own names, which nothing changes any more. */
  readonly played = new Map<string, Place>();
  /** That of the last controller that decided. */
  latest?: Place;

  /** Lets the step after a decision go on from its place, and forgets the steps before the one before. */
  commit(decision: string, step: number): void {
    this.clear();
    for (const name of this.played.keys()) if ((splitStep(name)?.step ?? 0) < step - 1) this.played.delete(name);
    if (this.latest) this.played.set(decision, this.latest);
  }

  /** Starts afresh if a state differs from the one that was read. */
  correct(name: string, state: Observations[string]): void {
    if (this.read.has(name) && this.read.get(name) !== String(state)) this.clear();
  }

  clear(): void {
    this.nodes.clear();
    this.read.clear();
  }
}

/** What each quota has granted on the same observations: by group, the action of each rank. */
export type Grants = Map<string, Map<number, string>>;

export function act(
  strategy: Strategy,
  decision: string,
  policy: OwnPolicy | undefined,
  look: Look,
  reached: Reached,
  grants: Grants,
): string {
  if (policy === undefined) {
    const known = Object.keys(strategy ?? {});
    const some = `${known.slice(0, 10).join(", ")}${known.length > 10 ? ", …" : ""}`;
    throw malformed(decision, `the strategy has no such decision. It has: ${some || "none"}`);
  }
  if (Array.isArray(policy?.observes)) {
    if ("reads" in policy) return runController(strategy, decision, policy, look, reached);
    if ("choose" in policy) return lookUp(decision, policy.observes, policy.choose, orAbsent(policy, look));
    if (Array.isArray(policy.scores)) return applyRule(strategy, decision, policy, look, grants);
  }
  throw malformed(decision, "this is no policy. Pass the strategy that solve returns");
}

/** A strategy does not say which nodes repeat, so the observations do. */
export const repeatsIn =
  (look: Look): Repeats =>
  (node, step) =>
    look(`${node}_${step}`) != null || look(node) == null;

/** Takes an observation that is left out for one that did not happen, where the policy has a branch for that. */
const orAbsent =
  ({ otherwise }: NamedTable, look: Look): Look =>
  (name, branches) => {
    const absent = otherwise && own(otherwise, name);
    if (absent === undefined || !Object.hasOwn(branches ?? {}, absent)) return look(name);
    return Object.keys(branches ?? {}).length === 1 ? absent : (look(name) ?? absent);
  };

/** Follows every node that a missing observation leaves possible, so that it is an error only where the actions differ. */
function runController(
  strategy: Strategy,
  decision: string,
  policy: NamedController,
  look: Look,
  reached: Reached,
): string {
  const chain = new Map<string, NamedController>();
  let from: string | undefined = decision;
  while (from !== undefined && !reached.nodes.has(from) && (from === decision || !reached.played.has(from))) {
    const link: OwnPolicy | undefined = from === decision ? policy : policyAt(strategy, from, repeatsIn(look));
    if (!isController(link) && goesRound(strategy, decision)) {
      const message = `${decision}: its controller remembers the steps before. Play them in turn with createAgent.`;
      throw new LimidError("invalid_option", message, { path: decision });
    }
    if (!isController(link)) throw malformed(decision, `its chain needs a controller for ${from}`);
    if (chain.has(from)) throw malformed(decision, `the controller of ${from} goes on from itself`);
    chain.set(from, link);
    from = link.after;
  }
  const start = from === undefined ? undefined : reached.played.get(from);
  let nodes = start?.nodes ?? [from === undefined ? 0 : (reached.nodes.get(from) as number)];
  let missing = start?.missing;
  const advance = <Leaf>(observes: string[], trees: Tree<Leaf>[], kind: "number" | "string"): Leaf[] => {
    const found = new Set<Leaf>();
    const descend = (tree: Tree<Leaf> | undefined, depth: number): void => {
      if (typeof tree === kind) return void found.add(tree as Leaf);
      if (!tree || typeof tree !== "object" || !(depth < observes?.length)) throw mismatch(decision);
      const branches = tree as Record<string, Tree<Leaf>>;
      const taken = branchTaken(decision, observes[depth], branches, look);
      if (taken !== undefined) {
        reached.read.set(observes[depth], taken);
        return void descend(branches[taken], depth + 1);
      }
      missing ??= unobserved(decision, observes[depth], branches);
      for (const branch of Object.values(branches)) descend(branch, depth + 1);
    };
    for (const node of nodes) descend(trees?.[node], 0);
    if (found.size === 0) throw mismatch(decision);
    if (found.size === 1) missing = undefined;
    return [...found];
  };
  for (const [name, { reads }] of [...chain].reverse()) {
    for (const read of reads) nodes = advance<number>(read?.observes, read?.next, "number");
    if (nodes.length === 1) reached.nodes.set(name, nodes[0]);
  }
  reached.latest = { nodes, missing };
  const [action] = advance<string>(policy.observes, policy.choose, "string");
  if (missing) throw missing;
  return action;
}

/** The state that was observed, which must have a branch, or undefined if there is none. */
function branchTaken(decision: string, name: string, branches: object, look: Look): string | undefined {
  const state = look(name, branches);
  if (state === undefined || state === null) return undefined;
  if (Object.hasOwn(branches, String(state))) return String(state);
  throw refusal(decision, name, branches, `${name} has no state "${state}"`);
}

function unobserved(decision: string, name: string, branches: object): LimidError {
  return refusal(decision, name, branches, `the choice depends on ${name}, which is not among the observations`);
}

const MOST_LISTED = 20;

function refusal(decision: string, name: string, branches: object, problem: string): LimidError {
  const states = risingStates(Object.keys(branches)) ?? Object.keys(branches);
  const listed = states.length > MOST_LISTED ? [...states.slice(0, MOST_LISTED - 1), "…", states.at(-1)] : states;
  const message = `${decision}: ${problem}. Give one of: ${listed.join(", ")}.`;
  return new LimidError("invalid_option", message, { path: name });
}

function mismatch(decision: string): LimidError {
  return malformed(decision, "the policy does not match what it observes");
}

function lookUp<Leaf extends string | unknown[]>(
  decision: string,
  observes: string[],
  root: Tree<Leaf>,
  look: Look,
): Leaf {
  const descend = (tree: Tree<Leaf>, depth: number): Leaf => {
    if (typeof tree === "string" || Array.isArray(tree)) return tree as Leaf;
    if (!tree || depth === observes.length) throw mismatch(decision);
    const branches = tree as Record<string, Tree<Leaf>>;
    const taken = branchTaken(decision, observes[depth], branches, look);
    if (taken !== undefined) return descend(branches[taken], depth + 1);
    const [first, ...others] = Object.values(branches).map((branch) => descend(branch, depth + 1));
    if (others.every((other) => String(other) === String(first))) return first;
    throw unobserved(decision, observes[depth], branches);
  };
  return descend(root, 0);
}

function pointsOf(decision: string, rule: NamedRule, look: Look): number[] {
  const totals = rule.actions.map(() => 0);
  for (const { observes, points, later } of rule.scores) {
    if (later) throw needsStep(decision);
    lookUp(decision, observes, points, look).forEach((point, action) => {
      totals[action] += point ?? -Infinity;
    });
  }
  return totals;
}

function applyRule(strategy: Strategy, decision: string, rule: NamedRule, look: Look, grants: Grants): string {
  const { quota, actions } = rule;
  const points = pointsOf(decision, rule, look);
  if (!quota) return actions[points.reduce((best, total, action) => (total > points[best] ? action : best), 0)];
  const start = startOf({ quota, actions, points });
  if (!points.some((total) => total > points[start])) return actions[start] ?? quota.default;
  if (!grants.has(quota.group)) grants.set(quota.group, grant(bidsOf(strategy, decision, rule, look)));
  return grants.get(quota.group)?.get(quota.rank) ?? actions[start];
}

/** Those of a rule's group. Each stands under the name of a step, or under an own name where that step has no policy. */
function bidsOf(strategy: Strategy, decision: string, rule: NamedRule, look: Look): Bid[] {
  const step = rule.spell?.step ?? splitStep(decision)?.step;
  const spell = step === undefined ? undefined : (rule.spell ?? stepSpelling(step, repeatsIn(look)));
  const bids: Bid[] = [];
  for (const name of Object.keys(strategy)) {
    const group = (strategy[name] as RulePolicy)?.quota?.group;
    const isDirect = group === rule.quota?.group;
    if (group === undefined || !(isDirect || (spell && `${group}_${step}` === rule.quota?.group))) continue;
    if (!isDirect && Object.hasOwn(strategy, `${name}_${step}`)) continue;
    const rival = policyOf(strategy, name, isDirect ? undefined : spell) as NamedRule;
    bids.push({ quota: rival.quota as Quota, actions: rival.actions, points: pointsOf(name, rival, look) });
  }
  return bids;
}
