import { statesOf } from "./expand/nodes.js";
import { risingStates } from "./numbers.js";
import { policyOf, previousName } from "./policy.js";
import { NodeFinder } from "./steps.js";
import type { Model, ModelNode, Strategy, Tree } from "./types.js";

/** Has the states of a node under its own name, that of a step, or that of the step before. */
export interface StatesByNode {
  get(name: string): readonly string[] | undefined;
}

/** A leaf of a policy's tree, with a state for each observation, or `*` where it makes no difference. */
export type Row<Leaf> = [states: string[], leaf: Leaf];

/** A model does not list the states of a node with `points`, so those are read from the strategy. */
export function statesByNode(model: Model, strategy: Strategy = {}): StatesByNode {
  const finder = new NodeFinder(model);
  const earlier = new Map(finder.nodes.map((node) => [previousName(node.name), node]));
  const nodeOf = (name: string): ModelNode | undefined => finder.find(name)?.node ?? earlier.get(name);
  const known = new Map<ModelNode | undefined, readonly string[]>();
  for (const [name, states] of finder.nodes.some((node) => "points" in node) ? branchings(strategy) : []) {
    const node = nodeOf(name);
    if (node && "points" in node && !known.has(node)) known.set(node, risingStates(states) ?? states);
  }
  return {
    get(name) {
      const node = nodeOf(name);
      if (node && !known.has(node)) known.set(node, statesOf(node));
      return known.get(node);
    },
  };
}

/** Each observation at which a tree of a strategy branches, with its states. */
function* branchings(strategy: Strategy): Generator<[name: string, states: string[]]> {
  function* walk(tree: unknown, observes: string[]): ReturnType<typeof branchings> {
    if (!tree || typeof tree !== "object" || Array.isArray(tree) || !(observes?.length > 0)) return;
    yield [observes[0], Object.keys(tree)];
    for (const branch of Object.values(tree)) yield* walk(branch, observes.slice(1));
  }
  for (const decision of Object.keys(strategy ?? {})) {
    const policy = policyOf(strategy, decision);
    if (!policy?.observes) continue;
    if ("scores" in policy) for (const { points, observes } of policy.scores) yield* walk(points, observes);
    else for (const tree of [policy.choose].flat()) yield* walk(tree, policy.observes);
    for (const { next, observes } of "reads" in policy ? policy.reads : [])
      for (const tree of next) yield* walk(tree, observes);
  }
}

/** The states of a node in a result, in the model's order. */
export function statesIn(states: StatesByNode, node: string, shares: object): readonly string[] {
  const listed = states.get(node);
  return listed?.length ? listed : (risingStates(Object.keys(shares)) ?? Object.keys(shares));
}

/** Says whether the first few observations of a tree can be in these states together. */
export type Occurs = (path: readonly string[]) => boolean;

export interface Leaves<Leaf> {
  rows: Row<Leaf>[];
  /** The number of further rows that can occur. */
  hidden: number;
  /** Whether any branch cannot occur. */
  isPruned: boolean;
}

/** Lists the first `most` leaves that can occur, in the model's order of states, and counts the rest. */
export function leaves<Leaf>(
  root: Tree<Leaf>,
  observes: string[],
  states: StatesByNode,
  most: number,
  occurs: Occurs = () => true,
): Leaves<Leaf> {
  const listing: Leaves<Leaf> = { rows: [], hidden: 0, isPruned: false };
  const walk = (tree: Tree<Leaf>, path: string[]): void => {
    if (!occurs(path)) listing.isPruned = true;
    else if (tree && typeof tree === "object" && !Array.isArray(tree)) {
      const branches = tree as Record<string, Tree<Leaf>>;
      for (const state of states.get(observes[path.length]) ?? []) {
        // A policy leaves out what the model's conditions rule out.
        if (Object.hasOwn(branches, state)) walk(branches[state], [...path, state]);
      }
    } else if (listing.rows.length < most) {
      listing.rows.push([observes.map((_, depth) => path[depth] ?? "*"), tree as Leaf]);
    } else listing.hidden++;
  };
  walk(root, []);
  return listing;
}

/** Says whether any row of a policy can occur. None can where the strategy steers clear of the decision. */
export function isReached(
  { choose, observes }: { choose: Tree<string>; observes: string[] },
  states: StatesByNode,
  occurs: Occurs,
): boolean {
  const walk = (tree: Tree<string>, path: string[]): boolean =>
    occurs(path) &&
    (!tree ||
      typeof tree !== "object" ||
      (states.get(observes[path.length]) ?? []).some(
        (state) => Object.hasOwn(tree, state) && walk(tree[state], [...path, state]),
      ));
  return walk(choose, []);
}

/** Stands in place of a policy that is not reached. */
export const UNREACHED = "not reached under this strategy";

/** The note under a table that `isPruned`. */
export const PRUNED = "Rows that cannot occur under this strategy are left out.";
