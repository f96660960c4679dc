// A model with steps is drawn as one step, t, with the nodes of the step before that it depends on.

import { findingText } from "../text.js";
import type { Finding, Model, ModelNode } from "../types.js";
import { nodesOf } from "./arguments.js";
import { shortened } from "./svg.js";

export interface DrawnNode {
  /** What arcs know it by. */
  name: string;
  label: string;
  type: ModelNode["type"];
  parents: string[];
  /** A line for each finding that is shown. */
  known: string[];
  when?: "now" | "before";
}

const MOST_FINDINGS = 3;
const before = (name: string): string => `${name}\0`;

function withoutArcsBack(nodes: readonly ModelNode[]): ModelNode[] {
  const [waiting, placed] = [new Map(nodes.map((node) => [node.name, node])), new Map<string, ModelNode>()];
  const place = (name: string): void => {
    const node = waiting.get(name);
    if (!node) return;
    waiting.delete(name);
    node.parents?.forEach(place);
    placed.set(name, { ...node, parents: node.parents?.filter((parent) => placed.has(parent)) });
  };
  for (const { name } of [...nodes].reverse()) place(name);
  return [...placed.values()];
}

export function drawnNodes(model: Model, findings: Map<string, Finding | null | undefined>): DrawnNode[] {
  // The paths of a tree may disagree on which name comes first, and a diagram has no cycle.
  const nodes = model?.tree === undefined ? nodesOf(model) : withoutArcsBack(nodesOf(model));
  const repeating = new Set(nodes.filter(({ repeats }) => repeats).map(({ name }) => name));
  const known = new Map<string, string[]>();
  for (const [node, finding] of findings) {
    if (finding == null) continue;
    const text = typeof finding !== "object" ? `= ${shortened(String(finding))}` : shortened(findingText(finding));
    const [, name, step] = /^(.*)_(\d+)$/s.exec(node) ?? [];
    const lines = known.get(name) ?? [];
    if (!repeating.has(name)) known.set(node, [text]);
    else if (lines.length <= MOST_FINDINGS)
      known.set(name, [...lines, lines.length < MOST_FINDINGS ? `step ${step} ${text}` : "…"]);
  }
  const needed = new Set(nodes.flatMap(({ previous }) => previous ?? []));
  const now = nodes.map(({ name, type, parents, previous, repeats }): DrawnNode => {
    const earlier = (previous ?? []).map((parent) => (repeating.has(parent) ? before(parent) : parent));
    const node = { name, type, parents: [...earlier, ...(parents ?? [])], known: known.get(name) ?? [] };
    return repeats ? { ...node, label: `${name}_t`, when: "now" } : { ...node, label: name };
  });
  const earlier = now
    .filter(({ name, when }) => when && needed.has(name))
    .map(
      ({ name, label, type }): DrawnNode => ({
        name: before(name),
        label: `${label}−1`,
        type,
        parents: [],
        known: [],
        when: "before",
      }),
    );
  return [...now, ...earlier];
}
