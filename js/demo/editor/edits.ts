// Changes to the nodes and arcs of a sketch.

import type { Kind } from "../../src/draw/shapes.js";
import { statesOf } from "../../src/expand/nodes.js";
import { own } from "../../src/policy.js";
import { renameStates } from "./names.js";
import {
  conditionsOf,
  type Fields,
  freshName,
  GATES,
  isRecord,
  nodeNamed,
  Refusal,
  type Sketch,
  type SketchNode,
  withEntry,
} from "./sketch.js";
import { keepingNumbers, origins } from "./tables.js";

/** Arcs within a step, or from the step before. */
export type Arcs = "parents" | "previous";

const STEMS: Record<Kind, string> = { chance: "Chance", decision: "Decision", utility: "Utility" };

/** It has no numbers yet, so that no answer rests on any that nobody gave. */
export function addNode(sketch: Sketch, type: Kind): SketchNode {
  const { nodes = [] } = sketch;
  const name = freshName(
    STEMS[type],
    nodes.map((node) => node.name),
  );
  const node = {
    name,
    type,
    repeats: sketch.steps === undefined ? undefined : true,
    states: type === "utility" ? undefined : ["yes", "no"],
    criterion: type === "utility" ? Object.keys(sketch.criteria ?? {})[0] : undefined,
  };
  sketch.nodes = [...nodes, node];
  return node;
}

export function removeNode(sketch: Sketch, node: SketchNode): void {
  keepingNumbers(sketch, () => {
    sketch.nodes = sketch.nodes?.filter((other) => other !== node);
    for (const child of sketch.nodes ?? []) {
      for (const arcs of ["parents", "previous"] as const) dropArc(child, arcs, node.name);
    }
  });
  sketch.evidence = withEntry(sketch.evidence, node.name, undefined);
}

/** Why there can be no arc between two nodes within a step, if there cannot. */
export function arcProblem(sketch: Sketch, from: SketchNode, to: SketchNode): string | undefined {
  if (from.type === "utility") return `No arc can leave ${from.name}, which is a utility.`;
  const ancestors = new Set([from.name]);
  for (const name of ancestors) {
    const node = nodeNamed(sketch, name);
    for (const earlier of node ? [...(node.parents ?? []), ...conditionsOf(node)] : []) ancestors.add(earlier);
  }
  if (!ancestors.has(to.name)) return undefined;
  const hint = from.repeats && to.repeats ? ` Tick ${from.name} under "In the step before" of ${to.name}.` : "";
  return `An arc from ${from.name} to ${to.name} would make a cycle.${hint}`;
}

export function connect(sketch: Sketch, from: SketchNode, to: SketchNode, arcs: Arcs = "parents"): void {
  if (to[arcs]?.includes(from.name)) return;
  const problem = arcs === "parents" && arcProblem(sketch, from, to);
  if (problem) throw new Refusal(problem);
  keepingNumbers(sketch, () => {
    // Until now the first step was like any other, so its numbers are those of the table.
    const isFirstApart = arcs === "previous" && to.type !== "decision" && to.first === undefined;
    if (isFirstApart && !to.previous?.length) to.first = to.table ?? to.formula;
    to[arcs] = [...(to[arcs] ?? []), from.name];
    for (const gate of gatesOf(to)) {
      if (Array.isArray(gate.causes)) gate.causes.splice(placeOf(to, arcs, from.name), 0, null);
    }
  });
}

export function disconnect(sketch: Sketch, from: string, to: SketchNode, arcs: Arcs = "parents"): void {
  keepingNumbers(sketch, () => dropArc(to, arcs, from));
}

const gatesOf = (node: SketchNode): Fields[] => GATES.map((kind) => node[kind]).filter(isRecord);

/** Among all of a node's parents, where those of the step before come first. */
const placeOf = (node: SketchNode, arcs: Arcs, parent: string): number =>
  (node[arcs] ?? []).indexOf(parent) + (arcs === "parents" ? (node.previous?.length ?? 0) : 0);

function dropArc(node: SketchNode, arcs: Arcs, parent: string): void {
  if (!node[arcs]?.includes(parent)) return;
  for (const gate of gatesOf(node)) {
    if (Array.isArray(gate.causes)) gate.causes.splice(placeOf(node, arcs, parent), 1);
    else if (isRecord(gate.causes)) gate.causes = withEntry(gate.causes, parent, undefined);
  }
  const rest = node[arcs].filter((name) => name !== parent);
  node[arcs] = rest.length > 0 ? rest : undefined;
}

/** Gives a node named states, a range or points, in place of what it had. */
export function setStates(
  sketch: Sketch,
  node: SketchNode,
  given: Pick<SketchNode, "states" | "range" | "points">,
): void {
  const { states, range, points } = given;
  const twice = states?.find((state, k) => states.indexOf(state) !== k);
  if (twice !== undefined) throw new Refusal(`The state ${twice} is there twice.`);
  const [before, after] = [statesOf(node), statesOf({ ...node, states, range })];
  if (after.length === 0 && !points)
    throw new Refusal(
      range ? "A range runs upwards, in at most a million strides." : "A node needs at least one state.",
    );
  const found = origins(before, after, !!states && !!node.states);
  keepingNumbers(sketch, () => Object.assign(node, { states, range, points }));
  if (states) renameStates(sketch, node, new Map(found.flatMap((k, at) => (k < 0 ? [] : [[before[k], after[at]]]))));
  for (const [resource, amounts] of Object.entries(node.uses ?? {})) {
    if (typeof amounts === "string") continue;
    const kept = amountsOf(amounts, before);
    node.uses = withEntry(
      node.uses,
      resource,
      found.map((k) => kept[k] ?? 0),
    );
  }
}

/** What each action uses of a resource, from a list or a record. */
export const amountsOf = (amounts: unknown, actions: string[]): unknown[] =>
  actions.map((action, k) => (Array.isArray(amounts) ? amounts[k] : own(amounts as Fields, action)) ?? 0);

export function setRepeats(sketch: Sketch, node: SketchNode, repeats: boolean): void {
  keepingNumbers(sketch, () => {
    node.repeats = repeats || undefined;
    if (repeats) return;
    node.first = undefined;
    for (const parent of node.previous ?? []) dropArc(node, "previous", parent);
    for (const child of sketch.nodes ?? []) dropArc(child, "previous", node.name);
  });
}

/** Drops what the new kind of steps cannot have. */
export function setSteps(sketch: Sketch, steps: Sketch["steps"]): void {
  sketch.steps = steps;
  if (steps !== "forever") sketch.average = undefined;
  if (typeof steps !== "number") sketch.correction = undefined;
  if (steps !== undefined) return;
  sketch.discount = undefined;
  for (const criterion of Object.values(sketch.criteria ?? {})) criterion.discount = undefined;
  for (const node of sketch.nodes ?? []) if (node.repeats) setRepeats(sketch, node, false);
}
