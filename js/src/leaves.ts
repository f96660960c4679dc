import { unrolledNodes } from "./steps.js";
import type { Model, Tree } from "./types.js";

export type StatesByNode = Map<string, readonly string[]>;

/** A leaf of a policy's tree, with a state for each observation, or `*` where it makes no difference. */
export type Row<Leaf> = [states: string[], leaf: Leaf];

export function statesByNode(model: Model): StatesByNode {
  return new Map(unrolledNodes(model).map((node) => [node.name, "states" in node ? node.states : []]));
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
      for (const state of states.get(observes[path.length]) ?? []) walk(branches[state], [...path, state]);
    } else if (listing.rows.length < most) {
      listing.rows.push([observes.map((_, depth) => path[depth] ?? "*"), tree as Leaf]);
    } else listing.hidden++;
  };
  walk(root, []);
  return listing;
}

/** The note under a table that `isPruned`. */
export const PRUNED = "Rows that cannot occur under this strategy are left out.";
