// What is shown of a decision tree, in a drawing or a terminal: equal subtrees once, and as deep as fits.

import { isFork, nameOf } from "./asymmetry.js";
import { LimidError } from "./error.js";
import { decimal } from "./text.js";
import type { Branch, Entry, Fork, Leaf } from "./types.js";

export interface TreeOptions {
  /** The most forks on one path. By default as many as keep the tree to 100 ends. */
  depth?: number;
}

/** A branch in words. Those that it lacks are empty. */
export interface Listed {
  name: string;
  chance: string;
  pays: string;
  value: string;
  /** Those of the fork at its end. A note marks one that recurs, or that is cut. */
  kind?: "decision" | "chance";
  fork: string;
  note: string;
  branches: Listed[];
  /** Whether the strategy takes this action, passes it over, or can come here. */
  isChosen: boolean;
  isRejected: boolean;
  isReached: boolean;
}

const MOST = { ends: 100, depth: 400, branches: 1e6 };

export function listing(root: Branch, { depth }: TreeOptions = {}, mostEnds = MOST.ends): Listed {
  if (depth !== undefined && !(Number.isInteger(depth) && depth >= 1 && depth <= MOST.depth)) {
    throw new LimidError("invalid_option", `depth must be a whole number from 1 to ${MOST.depth}.`, { path: "depth" });
  }
  const keys = subtreeKeys(root);
  let shown = listTo(root, depth ?? 1, keys);
  for (let deeper = 2; depth === undefined && shown.isCut && deeper <= MOST.depth; deeper++) {
    const next = listTo(root, deeper, keys);
    if (next.ends > mostEnds) break;
    shown = next;
  }
  return shown.root;
}

const fieldsOf = (branch: Branch): Leaf => (typeof branch === "object" ? (branch ?? {}) : { pays: branch });

function amountText(amount: Leaf["pays"], digits: number): string {
  if (typeof amount !== "object") return typeof amount === "number" ? decimal(amount, digits) : (amount ?? "");
  const parts = Object.entries(amount ?? {}) as [string, Entry][];
  return parts.map(([criterion, own]) => `${criterion} ${amountText(own, digits)}`).join(", ");
}

/** Numbers the forks, so that those with the same future have the same number. What was paid before them may differ. */
function subtreeKeys(root: Branch): Map<Fork, number> {
  const [keys, numbers] = [new Map<Fork, number>(), new Map<string, number>()];
  const keyOf = (branch: Branch, depth: number): number | undefined => {
    if (!isFork(branch) || keys.has(branch)) return keys.get(branch as Fork);
    if (depth > MOST.depth || keys.size > MOST.branches) {
      throw new LimidError(
        "too_large",
        `The tree has more than ${MOST.depth} forks on one path, or more than ${MOST.branches} in all.`,
        { path: "tree" },
      );
    }
    const parts = Object.entries(branch.branches).map(([name, next]) => {
      const { p, pays, chosen, cut } = fieldsOf(next);
      return [name, amountText(p, 12), amountText(pays, 12), chosen, cut, keyOf(next, depth + 1)];
    });
    const content = JSON.stringify([branch.decision, branch.chance, parts]);
    if (!numbers.has(content)) numbers.set(content, numbers.size);
    return keys.set(branch, numbers.get(content) as number).get(branch);
  };
  keyOf(root, 0);
  return keys;
}

/** Goes level by level, so that a subtree is shown where it has the most room, and within a level where the strategy comes. */
function listTo(root: Branch, depth: number, keys: Map<Fork, number>): { root: Listed; ends: number; isCut: boolean } {
  const list = (name: string, branch: Branch, before?: Listed): [Listed, Branch] => {
    const { p, pays, value, chosen, cut } = fieldsOf(branch);
    const isRejected = before?.kind === "decision" && value !== undefined && !chosen;
    const listed: Listed = {
      name,
      chance: amountText(p, 3),
      pays: pays ? amountText(pays, 6) : "",
      value: amountText(value, 6),
      fork: isFork(branch) ? nameOf(branch) : "",
      note: cut ? "…" : "",
      branches: [],
      isChosen: !!chosen,
      isRejected,
      isReached: value !== undefined && !isRejected && (before?.isReached ?? true),
    };
    if (isFork(branch)) listed.kind = branch.decision === undefined ? "chance" : "decision";
    return [listed, branch];
  };
  const [top, first] = [list("", root), new Map<number | undefined, Listed>()];
  let [ends, marks, isCut] = [1, 0, false];
  for (let level = [top], left = depth; level.length > 0; left--) {
    level.sort(([a], [b]) => Number(b.isReached) - Number(a.isReached));
    level = level.flatMap(([listed, branch]) => {
      if (!isFork(branch)) return [];
      const like = first.get(keys.get(branch));
      if (like) {
        like.note ||= `(${++marks})`;
        listed.note = `as at ${like.note}`;
      } else if (left === 0) [listed.note, isCut] = ["…", true];
      if (like || left === 0) return [];
      first.set(keys.get(branch), listed);
      const next = Object.entries(branch.branches).map(([name, own]) => list(name, own, listed));
      listed.branches = next.map(([own]) => own);
      ends += next.length - 1;
      return next;
    });
  }
  return { root: top[0], ends, isCut };
}
