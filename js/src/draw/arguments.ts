// Refuses what cannot be drawn. Drawings load no WebAssembly, so Go's checks are out of reach.

import { outlinedNodes } from "../asymmetry.js";
import { LimidError } from "../error.js";
import type { Model, ModelNode } from "../types.js";

export function nodesOf(model: Model): readonly ModelNode[] {
  if (model?.tree !== undefined) return outlinedNodes(model);
  const refuse = (path: string, problem: string): LimidError =>
    new LimidError("invalid_model", `${problem} (${path}).`, { path });
  if (!Array.isArray(model?.nodes)) throw refuse("nodes", "A model needs a list of nodes");
  for (const [i, node] of model.nodes.entries()) {
    const isNode = typeof node?.name === "string" && ["chance", "decision", "utility"].includes(node.type);
    if (!isNode || !Array.isArray(node.parents ?? []) || !Array.isArray(node.previous ?? [])) {
      throw refuse(
        `nodes[${i}]`,
        'A node needs a name, the type "chance", "decision" or "utility", and its parents as a list',
      );
    }
  }
  return outlinedNodes(model);
}

/** Tells the result of the call named `source` by one of its lists. */
export function requireResult(source: string, list: unknown): void {
  if (!Array.isArray(list)) {
    throw new LimidError(
      "invalid_option",
      `This drawing needs the result of ${source}. Await that, and pass it whole.`,
    );
  }
}
