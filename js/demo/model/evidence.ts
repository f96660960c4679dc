// The evidence that applies: the findings saved in the model, under the choices made on the page.

import type { Model, States } from "limid/worker";
import { statesOf } from "../../src/expand/nodes.js";
import { statesByNode } from "../../src/leaves.js";
import { NodeFinder, unrolledNodes } from "../../src/steps.js";

/** A state for each node that was clicked, or null where a saved finding was withdrawn. */
export type Choices = Readonly<Record<string, string | null>>;

export interface Finding {
  node: string;
  state: string;
  /** A finding is set aside while the text has no such node or state, as in the middle of an edit. */
  standing: "saved" | "chosen" | "aside";
}

/** In the order of the model's nodes, after those whose node is gone. */
export function findingsOf(model: Model, choices: Choices): Finding[] {
  const states = statesByNode(model);
  const saved = new Map(Object.entries(model.evidence ?? {}));
  const entries = Object.entries({ ...model.evidence, ...choices });
  const places = new Map(new NodeFinder(model).inOrder(entries.map(([node]) => node)).map((name, i) => [name, i]));
  entries.sort(([a], [b]) => (places.get(a) ?? -1) - (places.get(b) ?? -1));
  return entries.flatMap(([node, given]): Finding[] => {
    if (given === null) return [];
    const state = String(given);
    if (!states.get(node)?.includes(state)) return [{ node, state, standing: "aside" }];
    return [{ node, state, standing: saved.has(node) && String(saved.get(node)) === state ? "saved" : "chosen" }];
  });
}

export function evidenceOf(findings: Finding[]): States {
  return Object.fromEntries(
    findings.filter(({ standing }) => standing !== "aside").map(({ node, state }) => [node, state]),
  );
}

export function without(model: Model, choices: Choices, nodes: string[]): Choices {
  const changed = new Map(Object.entries(choices));
  for (const node of nodes) {
    if (Object.hasOwn(model.evidence ?? {}, node)) changed.set(node, null);
    else changed.delete(node);
  }
  return Object.fromEntries(changed);
}

/** The findings that cannot stand once a node's is withdrawn: nothing is known after a decision that is open again. */
export function dependents(model: Model, choices: Choices, node: string): string[] {
  const nodes = unrolledNodes(model);
  if (!nodes.some((own) => own.name === node && own.type === "decision" && statesOf(own).length > 1)) return [];
  const children = new Map(nodes.map(({ name }): [string, string[]] => [name, []]));
  for (const { name, parents = [] } of nodes) for (const parent of parents) children.get(parent)?.push(name);
  const later = new Set(children.get(node));
  for (const name of later) for (const child of children.get(name) ?? []) later.add(child);
  return findingsOf(model, choices)
    .map((finding) => finding.node)
    .filter((name) => later.has(name));
}
