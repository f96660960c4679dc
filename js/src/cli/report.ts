// Results as text for people.

import type { Beliefs, Ranking } from "../analysis-types.js";
import { casesOf } from "../cases.js";
import { controllerParts, foldSteps, headings, isController, likewise, type Part } from "../controllers.js";
import { nodeHistories } from "../histories.js";
import { type Leaves, leaves, type Occurs, PRUNED, type StatesByNode, statesByNode } from "../leaves.js";
import { type NamedRule, type NamedTable, type OwnPolicy, policyOf } from "../policy.js";
import { details, type Goal } from "../report/economics.js";
import { ENDINGS, stopped, valueName } from "../report/figures.js";
import { cleanSolution, scaleOf, totalsNotation } from "../report/scale.js";
import { believedNodes } from "../report/tables.js";
import { beliefRows } from "../report/terminal.js";
import { numericParts } from "../rules.js";
import { NodeFinder } from "../steps.js";
import { columns, decimal, estimate, findingText, notation, percent, printable, range, zeroBelow } from "../text.js";
import type { AppliedEvidence, Bound, Model, Solution, StoppedBy } from "../types.js";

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
    [solution.objective === undefined ? "Upper bound" : "Its upper bound", write(upperBound)],
    ["Status", status === "optimal" ? "optimal" : `feasible, with a gap of ${decimal(gap, 3)}`],
    ...circumstances(solution),
  ]);
  const states = statesByNode(model, strategy);
  const decisions = new NodeFinder(model).inOrder(Object.keys(strategy));
  const headingOf = headings(model, strategy);
  const cases = casesOf(model, strategy, solution.evidence);
  const historiesOf = nodeHistories(strategy, states, cases);
  const policies = foldSteps(strategy, decisions).map((steps) => {
    const [name, policy] = [steps[0], policyOf(strategy, steps[0]) as OwnPolicy];
    const others = steps.length > 1 ? linesOf(`Likewise ${likewise(steps)}.`) : [];
    if (!isController(policy))
      return [...describePolicy(name, headingOf(name), policy, states, cases(steps), maxRows), ...others];
    return [
      `${printable(name)}:`,
      ...controllerParts(steps, policy, historiesOf(name), states, cases, maxRows).flatMap(linesOf),
    ];
  });
  // The summary comes last, where a long list of policies cannot push it off the screen.
  return [...policies, summary].map((lines) => lines.join("\n")).join("\n\n");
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
    const limit = `at most ${quota.atMost} of the group ${quota.group} leave ${quota.default}, those that gain most`;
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
