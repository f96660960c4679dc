import { rangeStates } from "../numbers.js";

/** The most times that one function of a table or a policy is called. */
export const MAX_CALLS = 2 ** 22;

/** A node that has not been checked yet. */
export interface LooseNode {
  name: string;
  type: unknown;
  states?: unknown;
  range?: unknown;
  points?: unknown;
  parents?: unknown;
  previous?: unknown;
  first?: unknown;
  table?: unknown;
  allowed?: unknown;
}

export function nodesByName(nodes: readonly LooseNode[]): Map<string, LooseNode> {
  return new Map(nodes.map((node) => [node?.name, node]));
}

/** Gives none for a node with `points`, whose states only Go works out. */
export function statesOf(node?: LooseNode): string[] {
  if (Array.isArray(node?.range)) return rangeStates(node.range);
  return Array.isArray(node?.states) ? node.states : [];
}

export function parentsOf(node?: LooseNode): string[] {
  return Array.isArray(node?.parents) ? node.parents : [];
}

/** Why a function cannot read a node with `points`. */
export const pointsProblem = (name: string): string =>
  `a function cannot read ${name}, whose points are not known yet. Give ${name} a range, or use a formula.`;

/** Gives " for Weather = rain", or nothing where there are no states. */
export function describeStates(states: [node: string, state: string][]): string {
  return states.length === 0 ? "" : ` for ${states.map(([node, state]) => `${node} = ${state}`).join(", ")}`;
}
