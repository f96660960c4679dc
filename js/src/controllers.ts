// Controllers in words, and which steps are alike.

import type { Cases } from "./cases.js";
import { leaves, type Occurs, PRUNED, type StatesByNode } from "./leaves.js";
import { isController, type NamedController, previousName, splitStep } from "./policy.js";
import type { Model, SharedPolicy, Strategy, Tree } from "./types.js";

/** A note, or a table whose rows have what is seen and then what follows from it. */
export type Part = string | { head: string[]; rows: [seen: string[], outcome: string[]][] };

/** Tables that are cut short may differ further down. */
export const isCut = (parts: Part[]): boolean => parts.some((part) => typeof part === "string" && part.startsWith("…"));

/** Decisions that share a table or whose controllers differ only in the names of what they read, or one decision with any other policy. */
export function foldSteps(strategy: Strategy, decisions: readonly string[]): string[][] {
  const groups = new Map<string, string[]>();
  for (const decision of decisions) {
    const policy = Object.hasOwn(strategy, decision) ? strategy[decision] : undefined;
    const key = isController(policy)
      ? JSON.stringify([
          typeof policy.after === "object" ? decision : policy.after === undefined,
          policy.reads.map((read) => read?.next),
          policy.choose,
        ])
      : JSON.stringify((policy as SharedPolicy | undefined)?.sameAs ?? decision);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(decision);
  }
  return [...groups.values()];
}

/** Gives a function that titles a policy. One under an own name says so if some steps have their own. */
export function headings({ nodes = [] }: Model, strategy: Strategy): (decision: string) => string {
  const excepted = new Set(Object.keys(strategy).map((name) => splitStep(name)?.own));
  const partial = new Set(nodes.filter(({ name, repeats }) => repeats && excepted.has(name)).map(({ name }) => name));
  return (decision) => (partial.has(decision) ? `${decision}, at the steps not listed` : decision);
}

/** Names every step of a group after its first. */
export const likewise = ([, ...others]: string[]): string => (others.length <= 5 ? others : spans(others)).join(", ");

/** Shortens names that count on evenly, to "Move_2 to Move_9" or "Move_2 to Move_8 in steps of 2". */
function spans(names: string[]): string[] {
  const parts = names.map((name) => /^(.*?)([1-9]\d*|0)(\D*)$/s.exec(name));
  const strideAfter = (i: number): number => {
    const [a, b] = [parts[i], parts[i + 1]];
    return a && b && a[1] === b[1] && a[3] === b[3] ? Number(b[2]) - Number(a[2]) : Number.NaN;
  };
  const texts: string[] = [];
  for (let start = 0; start < names.length; start++) {
    const stride = strideAfter(start);
    let end = start;
    while (stride > 0 && strideAfter(end) === stride) end++;
    if (end - start < 2) texts.push(names[start]);
    else {
      texts.push(`${names[start]} to ${names[end]}${stride > 1 ? ` in steps of ${stride}` : ""}`);
      start = end;
    }
  }
  return texts;
}

/** Says whether a controller is one graph, whose nodes each have an action and lead on by what is seen at the next step. */
export const isCycle = (decision: string, { after, reads, observes, choose }: NamedController): boolean =>
  after === previousName(decision) &&
  reads.length === 1 &&
  observes.length === 0 &&
  Array.isArray(choose) &&
  Array.isArray(reads[0].next);

/** Describes the first controller of a group of steps, with up to `most` rows in a table and about as many in its reads. */
export function controllerParts(
  steps: string[],
  policy: NamedController,
  histories: (string | undefined)[],
  states: StatesByNode,
  cases: Cases,
  most: number,
): Part[] {
  const { after, reads, observes, choose } = policy;
  let isPruned = false;
  const table = <Leaf>(
    head: string[],
    trees: Tree<Leaf>[],
    seen: string[],
    occurs: Occurs,
    about: (node: number) => string[],
  ): Part[] => {
    const rows: [string[], string[]][] = [];
    let hidden = 0;
    for (const [node, tree] of trees.entries()) {
      const own = leaves<Leaf>(tree, seen, states, most - rows.length, (path) => occurs([String(node), ...path]));
      for (const [path, leaf] of own.rows) rows.push([[...about(node), ...path], [String(leaf)]]);
      hidden += own.hidden;
      isPruned ||= own.isPruned;
    }
    return [{ head, rows }, ...(hidden > 0 ? [`… and ${hidden} more rows`] : [])];
  };
  if (isCycle(steps[0], policy)) {
    const [{ observes: read, next }] = reads;
    const parts = table(
      ["Node", "Choose", `Then ${read[0] ?? ""}`, ...read.slice(1), "Next node"].filter((head) => head !== "Then "),
      next,
      read,
      cases(steps, 0),
      (node) => [String(node), String(choose[node])],
    );
    return [
      "The first step is at node 0, unless it has a controller of its own.",
      ...parts,
      ...(isPruned ? [PRUNED] : []),
    ];
  }
  const parts: Part[] = [after === undefined ? "Start at node 0." : `Go on from the node of ${after}.`];
  let rows = 0;
  for (const [index, read] of reads.entries()) {
    if (rows >= most) {
      parts.push(`… and ${reads.length - index} more reads`);
      break;
    }
    const head = ["From node", ...read.observes, "To node"];
    parts.push(...table(head, read.next, read.observes, cases(steps, index), (node) => [String(node)]));
    rows += 2 * read.next.length;
  }
  const pasts = histories.length > 0 ? ["As after"] : [];
  const about = (node: number): string[] => [
    String(node),
    ...pasts.map(() => histories[node] ?? "only at other steps"),
  ];
  parts.push(...table(["Node", ...pasts, ...observes, "Choose"], choose, observes, cases(steps), about));
  if (isPruned) parts.push(PRUNED);
  if (steps.length > 1) parts.push(`Likewise ${likewise(steps)}, by their nodes. The histories are for ${steps[0]}.`);
  return parts;
}
