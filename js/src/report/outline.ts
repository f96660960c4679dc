// Strategies in one line each, by the policies in which they differ.

import { type Cases, casesOf } from "../cases.js";
import { isReached, leaves, type StatesByNode, statesByNode } from "../leaves.js";
import { isController, policyOf, splitStep } from "../policy.js";
import { ruleLine, ruleOf } from "../rules.js";
import { NodeFinder } from "../steps.js";
import type { Model, ModelNode, Strategy } from "../types.js";

const MOST = { rows: 8, characters: 120 };

export function outlines(model: Model, listed: readonly { strategy: Strategy }[], most = MOST.characters): string[] {
  const states = listed.map(({ strategy }) => statesByNode(model, strategy));
  const cases = listed.map(({ strategy }) => casesOf(model, strategy));
  const columns = new NodeFinder(model).nodes
    .filter((node) => node.type === "decision")
    .map((node) => listed.map(({ strategy }, i) => decisionText(node, strategy, states[i], cases[i])));
  const differing = columns.filter((texts) => texts.some((text) => text !== texts[0]));
  return listed.map((_, i) => {
    const line = [...(differing.length > 0 ? differing : columns).flatMap((texts) => texts[i] || []).join(". ")];
    return line.length > most ? `${line.slice(0, most - 1).join("")}…` : line.join("");
  });
}

/** A repeating decision lists the steps of each policy, and leaves out those that just take its first action. */
function decisionText(node: ModelNode, strategy: Strategy, states: StatesByNode, cases: Cases): string {
  if (!node.repeats) {
    const text = policyText(strategy, node.name, states, cases, (name) => name);
    return text && `${node.name}: ${text}`;
  }
  const stepsOf = new Map<string, number[]>();
  const steps = Object.keys(strategy).flatMap((name) =>
    splitStep(name)?.own === node.name ? (splitStep(name)?.step ?? []) : [],
  );
  for (const step of steps.sort((a, b) => a - b)) {
    const inStep = (name: string): string => (name.endsWith(`_${step}`) ? name.slice(0, name.lastIndexOf("_")) : name);
    const text = policyText(strategy, `${node.name}_${step}`, states, cases, inStep);
    if (text && !stepsOf.get(text)?.push(step)) stepsOf.set(text, [step]);
  }
  const usual = Object.hasOwn(strategy, node.name)
    ? policyText(strategy, node.name, states, cases, (name) => name)
    : undefined;
  if (usual === undefined && stepsOf.size === 1) return `${node.name}: ${[...stepsOf.keys()][0]}`;
  stepsOf.delete(usual ?? states.get(node.name)?.[0] ?? "");
  const exceptions = [...stepsOf].map(([text, own]) => `${node.name} at ${runs(own)}: ${text}`);
  return [...(usual === undefined ? [] : [`${node.name}: ${usual}`]), ...exceptions].join(". ");
}

/** Is empty for a decision that is not reached. */
function policyText(
  strategy: Strategy,
  name: string,
  states: StatesByNode,
  cases: Cases,
  spell: (node: string) => string,
): string {
  const policy = policyOf(strategy, name);
  if (!policy || isController(policy)) return "a controller";
  if ("scores" in policy) return "a rule";
  if (!isReached(policy, states, cases([name]))) return "";
  if (typeof policy.choose === "string") return policy.choose;
  const rule = ruleOf(policy, states, cases([name]));
  if (rule) return ruleLine(rule, spell(policy.observes[0]));
  const { rows, hidden } = leaves(policy.choose, policy.observes, states, MOST.rows, cases([name]));
  const varies = (i: number): boolean => new Set(rows.map(([seen]) => seen[i]).filter((own) => own !== "*")).size > 1;
  if (hidden > 0) return `a table of ${rows.length + hidden} rows`;
  const count = (action: string): number => rows.filter(([, own]) => own === action).length;
  const usual = rows.map(([, action]) => action).reduce((a, b) => (count(b) > count(a) ? b : a));
  const exceptions = rows
    .filter(([, action]) => action !== usual)
    .map(([seen, action]) => {
      const facts = policy.observes.flatMap((node, i) =>
        seen[i] === "*" || !varies(i) ? [] : [`${spell(node)} = ${seen[i]}`],
      );
      return `${action} if ${facts.join(" and ")}`;
    });
  return exceptions.length > 0 ? `${exceptions.join(", ")}, else ${usual}` : usual;
}

/** Gives "Order at steps 0–3, 5". */
export const atSteps = (decision: string, steps: number[]): string =>
  `${decision} at ${steps.length > 1 ? "steps" : "step"} ${runs([...steps].sort((a, b) => a - b))}`;

/** Gives "0–3, 5". */
function runs(steps: number[]): string {
  const starts = steps.filter((step, i) => steps[i - 1] !== step - 1);
  const ends = steps.filter((step, i) => steps[i + 1] !== step + 1);
  return starts.map((start, i) => (start === ends[i] ? `${start}` : `${start}–${ends[i]}`)).join(", ");
}
