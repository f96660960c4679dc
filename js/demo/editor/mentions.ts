// Findings, constraints and typed values name parts of a model from outside its nodes. They follow a renaming.

import { splitStep } from "../../src/policy.js";
import { BESIDE, type Fields, isRecord, nodeNamed, type Sketch, withKeyRenamed } from "./sketch.js";

/** Those saved in the text, and those of the page. */
function constraintsOf({ meta, [BESIDE]: beside }: Sketch): Fields[] {
  const saved = isRecord(meta) && isRecord(meta.limid) ? meta.limid.constraints : undefined;
  return [saved, beside?.constraints].flat().filter(isRecord);
}

/** Changes each entry that has a node's name, or that of one of its steps, and some of its states. */
function changeEvents(
  sketch: Sketch,
  node: string,
  change: (step: string, states: unknown) => [string, unknown],
): void {
  const isStep = (name: string): boolean =>
    sketch.steps !== undefined && splitStep(name)?.own === node && !nodeNamed(sketch, name);
  const changeIn = (holder: object | undefined, key: string): void => {
    const fields = holder as Fields | undefined;
    if (!isRecord(fields?.[key])) return;
    const entries = Object.entries(fields[key]).map(([name, states]) =>
      name === node || isStep(name) ? change(name.slice(node.length), states) : [name, states],
    );
    fields[key] = Object.fromEntries(entries);
  };
  changeIn(sketch, "evidence");
  changeIn(sketch[BESIDE], "choices");
  for (const constraint of constraintsOf(sketch)) changeIn(constraint, "anyOf");
}

/** Call it before the node has its new name, which may look like a step of the old. */
export function followNode(sketch: Sketch, from: string, to: string): void {
  changeEvents(sketch, from, (step, states) => [to + step, states]);
}

/** A finding is a state, a list of some, or a likelihood for each. */
export function followStates(sketch: Sketch, node: string, names: Map<string, string>): void {
  const renamed = (states: unknown): unknown => {
    if (Array.isArray(states)) return states.map(renamed);
    if (isRecord(states)) return Object.fromEntries(Object.entries(states).map(([key, odds]) => [renamed(key), odds]));
    return states === null ? null : (names.get(String(states)) ?? states);
  };
  changeEvents(sketch, node, (step, states) => [node + step, renamed(states)]);
}

export function followCriterion(sketch: Sketch, from: string, to: string): void {
  for (const constraint of constraintsOf(sketch)) if (constraint.criterion === from) constraint.criterion = to;
}

export function followParameter({ [BESIDE]: beside }: Sketch, from: string, to: string): void {
  if (beside?.values) beside.values = withKeyRenamed(beside.values, from, to);
}
