// Results as text for people.

import type { Beliefs, Ranking } from "../analysis-types.js";
import { casesOf } from "../cases.js";
import { controllerParts, foldSteps, headings, isCut, likewise, type Part } from "../controllers.js";
import { nodeHistories } from "../histories.js";
import {
  isReached,
  type Leaves,
  leaves,
  type Occurs,
  PRUNED,
  type StatesByNode,
  statesByNode,
  UNREACHED,
} from "../leaves.js";
import { isController, type NamedRule, type NamedTable, type OwnPolicy, policyOf } from "../policy.js";
import { priorityLists, usageRows } from "../priorities.js";
import { details, type Goal } from "../report/economics.js";
import { ENDINGS, stopped, valueName } from "../report/figures.js";
import { atSteps } from "../report/outline.js";
import { cleanSolution, scaleOf, totalsNotation } from "../report/scale.js";
import { believedNodes } from "../report/tables.js";
import { beliefRows } from "../report/terminal.js";
import { numericParts } from "../rules.js";
import { NodeFinder, type Place } from "../steps.js";
import { columns, decimal, estimate, findingText, notation, percent, printable, range, zeroBelow } from "../text.js";
import type { AppliedEvidence, Bound, Model, Solution, StoppedBy, Strategy } from "../types.js";

const ADVICE: Partial<Record<StoppedBy, string>> = {
  work: " (--time-limit lifts the default one)",
  memory: " (raise it with --memory-limit)",
};

export function describeSolution(solution: Solution, model: Model, maxRows: number, goal?: Goal): string {
  const scale = scaleOf(model);
  const cleaned = cleanSolution(solution, scale.noise);
  const { status, expectedUtility, standardError, upperBound, gap, strategy } = cleaned;
  const write = totalsNotation(scale, cleaned);
  const value =
    standardError > 0
      ? `${estimate(expectedUtility, standardError)} (simulated, standard error ${decimal(standardError, 2)})`
      : write(expectedUtility);
  const summary = columns([
    [valueName(model), value],
    ...details(solution, model, goal),
    ...usageRows(solution),
    [solution.objective === undefined ? "Upper bound" : "Its upper bound", write(upperBound)],
    ["Status", status === "optimal" ? "optimal" : `feasible, with a gap of ${decimal(gap, 3)}`],
    ...circumstances(solution),
  ]);
  // The summary comes last, where a long list of policies cannot push it off the screen.
  const sections = [...describePolicies(model, strategy, solution.evidence, maxRows), summary];
  return sections.map((lines) => lines.join("\n")).join("\n\n");
}

function describePolicies(model: Model, strategy: Strategy, evidence: AppliedEvidence, maxRows: number): string[][] {
  const [states, finder, headingOf] = [statesByNode(model, strategy), new NodeFinder(model), headings(model, strategy)];
  const cases = casesOf(model, strategy, evidence);
  const historiesOf = nodeHistories(strategy, states, cases);
  const lists = priorityLists(model, strategy, maxRows);
  const isListed = new Set(lists.flatMap(({ decisions }) => decisions));
  const sections = lists.map(({ title, table, notes }) => [
    `${printable(title)}:`,
    ...[table, ...notes].flatMap(linesOf),
  ]);
  /** The steps of a repeating decision that follow the same rule over numbers are one section, in own names. */
  const rules = new Map<string, { own: string; steps: number[]; lines: string[] }>();
  const addRule = (names: string[], policy: NamedTable): boolean => {
    const places = names.map((name) => finder.find(name) as Place);
    const [{ node, step }] = places;
    if (step === undefined || places.some((place) => place.node !== node)) return false;
    if (!isReached(policy, states, cases(names))) return false;
    const observes = policy.observes.map((name) => finder.seenFrom(name, step));
    const parts = numericParts(node.name, policy, states, cases(names), maxRows, observes);
    if (!parts || isCut(parts)) return false;
    const key = JSON.stringify([node.name, parts]);
    const rule = rules.get(key) ?? { own: node.name, steps: [], lines: parts.flatMap(linesOf) };
    if (!rules.has(key)) sections.push(rule.lines);
    rules.set(key, rule);
    for (const place of places) rule.steps.push(place.step as number);
    return true;
  };
  for (const steps of foldSteps(
    strategy,
    finder.inOrder(Object.keys(strategy).filter((name) => !isListed.has(name))),
  )) {
    const [name, policy] = [steps[0], policyOf(strategy, steps[0]) as OwnPolicy];
    if (isController(policy)) {
      const parts = controllerParts(steps, policy, historiesOf(name), states, cases, maxRows);
      sections.push([`${printable(name)}:`, ...parts.flatMap(linesOf)]);
    } else if (!("choose" in policy && addRule(steps, policy))) {
      const others = steps.length > 1 ? linesOf(`Likewise ${likewise(steps)}.`) : [];
      sections.push([...describePolicy(name, headingOf(name), policy, states, cases(steps), maxRows), ...others]);
    }
  }
  for (const { own, steps, lines } of rules.values()) lines.unshift(`${printable(atSteps(own, steps))}:`);
  return sections;
}

export function describeBound(bound: Bound, model: Model): string {
  const scale = scaleOf(model);
  const upperBound = zeroBelow(scale.noise, bound.upperBound);
  const reached = bound.exact ? " (exact: some strategy reaches it)" : "";
  return columns([
    ["Upper bound", totalsNotation(scale, { upperBound })(upperBound) + reached],
    ...circumstances(bound),
  ]).join("\n");
}

export function describeBeliefs(beliefs: Beliefs, model: Model): string {
  const { marginals, moments, evidence, probabilityOfEvidence } = beliefs;
  const rows = believedNodes(model, beliefs, Infinity).nodes.flatMap(({ name, states }) => {
    const shares = states.map((state) => `${state} ${percent(marginals[name][state])}`);
    return beliefRows(name, shares, moments);
  });
  const given = evidenceRows(evidence).flatMap((row) => [row, ["Its probability", decimal(probabilityOfEvidence, 4)]]);
  const sections = [rows.length > 0 ? rows : [["Every node depends on an open decision. Give --strategy."]], given];
  return sections
    .filter((section) => section.length > 0)
    .map((section) => columns(section).join("\n"))
    .join("\n\n");
}

export function describeRanking({ observations, complete, stoppedBy }: Ranking, maxRows: number): string {
  if (observations.length === 0) return "The decision has nothing more to observe.";
  const shown = observations.slice(0, maxRows);
  const write = notation(
    shown.map(({ value }) => value),
    4,
  );
  const rows = shown.map(({ node, value, exact, lower, upper }) => [
    node,
    write(value),
    exact ? "" : `(${range(lower, upper)})`,
  ]);
  const hidden = observations.length - shown.length;
  return [
    ...columns([["Observation", "Value"], ...rows]),
    ...(hidden > 0 ? [`… ${hidden} more rows (see --rows and --json)`] : []),
    ...(complete ? [] : ["A limit or an interrupt left some nodes untried."]),
    ...stopped(stoppedBy),
  ].join("\n");
}

function evidenceRows(evidence: AppliedEvidence): string[][] {
  const findings = Object.entries(evidence).map(([node, finding]) => `${node} ${findingText(finding)}`);
  return findings.length > 0 ? [["Evidence", findings.join(", ")]] : [];
}

function circumstances(result: Solution | Bound): string[][] {
  const { method, width, milliseconds } = result.stats;
  return [
    ...evidenceRows(result.evidence),
    ["Stopped by", ENDINGS[result.stoppedBy] + (ADVICE[result.stoppedBy] ?? "")],
    ["Method", `${method}, ${result.recall} recall, width ${width}, ${decimal(milliseconds, 3)} ms`],
  ];
}

function linesOf(part: Part): string[] {
  if (typeof part === "string") return [`  ${printable(part)}`];
  return columns(
    [part.head, ...part.rows.map(([seen, outcome]) => [...seen, ...(outcome.length > 1 ? outcome : [`→ ${outcome}`])])],
    "  ",
  );
}

function describePolicy(
  decision: string,
  heading: string,
  policy: NamedTable | NamedRule,
  states: StatesByNode,
  occurs: Occurs,
  maxRows: number,
): string[] {
  const name = printable(heading);
  if ("scores" in policy) return describeRule(name, policy, states, maxRows);
  if (!isReached(policy, states, occurs)) return [`${name}: ${UNREACHED}`];
  if (typeof policy.choose === "string") return [`${name}: ${printable(policy.choose)}`];
  const parts = numericParts(decision, policy, states, occurs, maxRows);
  if (parts) return [`${name}:`, ...parts.flatMap(linesOf)];
  const rows = leaves(policy.choose, policy.observes, states, maxRows, occurs);
  const header = [...policy.observes, `→ ${decision}`];
  return [`${name}:`, ...table(header, rows, (action) => [`→ ${action}`])];
}

function describeRule(
  name: string,
  { actions, scores, quota }: NamedRule,
  states: StatesByNode,
  maxRows: number,
): string[] {
  const lines = [`${name}: the action with the most points, summed over ${scores.length} tables`];
  if (quota) {
    const limit = `at most ${JSON.stringify(quota.atMost)} of the group ${quota.group} leave ${quota.default}, those that gain most`;
    lines.push(`  ${printable(limit)}`);
  }
  const cells = (points: (number | null)[]): string[] => points.map((x) => (x === null ? "never" : decimal(x, 4)));
  for (const [shown, { observes, points }] of scores.entries()) {
    if (lines.length > maxRows) return [...lines, `  … ${scores.length - shown} more tables (see --rows and --json)`];
    lines.push(...table([...observes, ...actions], leaves(points, observes, states, maxRows), cells));
  }
  return lines;
}

function table<Leaf>(
  header: string[],
  { rows, hidden, isPruned }: Leaves<Leaf>,
  cells: (leaf: Leaf) => string[],
): string[] {
  const lines = columns([header, ...rows.map(([path, leaf]) => [...path, ...cells(leaf)])], "  ");
  if (hidden > 0) lines.push(`  … ${hidden} more rows (see --rows and --json)`);
  return isPruned ? [...lines, `  ${PRUNED}`] : lines;
}
