// What an unfinished node still needs. The solver names one fault at a time, and these show on every node at once.

import { GATES, type SketchNode } from "./sketch.js";
import { blanksIn } from "./tables.js";

export function gapOf(node: SketchNode): string | undefined {
  const { type, table, formula, distribution, first, previous = [] } = node;
  if (type !== "utility" && !node.states?.length && !node.range && !node.points) return "needs its states";
  if (type === "decision") return undefined;
  if (formula === "") return "needs its formula";
  const rules = [table, formula, distribution, ...GATES.map((kind) => node[kind])];
  if (rules.every((rule) => rule === undefined)) return `needs its ${type === "chance" ? "probabilities" : "values"}`;
  const blanks = blanksIn([...rules, first].filter((rule) => rule !== undefined));
  if (blanks > 0) return `needs ${blanks} more ${blanks === 1 ? "number" : "numbers"}`;
  return previous.length > 0 && first === undefined ? "needs its first step" : undefined;
}
