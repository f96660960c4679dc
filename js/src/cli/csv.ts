// Results as tables for a spreadsheet, with every row and every digit.

import type { Analysis, Frontier, Ranking, Tornado, Trace, Uncertainty } from "../analysis-types.js";
import { casesOf } from "../cases.js";
import { leaves, statesByNode } from "../leaves.js";
import { isController, policyOf } from "../policy.js";
import { standingsOf, type Trade } from "../report/economics.js";
import { stopped } from "../report/figures.js";
import type { Economics, Findings } from "../report/findings.js";
import { outlines } from "../report/outline.js";
import { numbersOf } from "../report/standings.js";
import { NodeFinder } from "../steps.js";
import { measured, parameterName, printable } from "../text.js";
import type { Model, Solution, StoppedBy } from "../types.js";
import { type Invocation, UsageError } from "./arguments.js";

type Value = string | number | boolean | null | undefined;
/** Tables by name. The first row of each is its head. */
export type Sheets = Record<string, Value[][] | undefined>;

/** What a spreadsheet would take for a formula, a date, a number in another spelling, a truth value or an error. */
const MISREAD =
  /^[\s\u200b-\u200f\ufeff]*([=+\-@＝＋－＠#'\d.($€£]|(true|false)\s*$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\s/-]*\d+\s*$)/i;

function field(value: Value): string {
  if (typeof value !== "string") return String(value ?? "");
  const isNumber = Number.isFinite(Number(value)) && String(Number(value)) === value;
  const text = (MISREAD.test(value) && !isNumber ? "'" : "") + printable(value);
  // Some spreadsheets split at semicolons or spaces.
  return /[",;\s]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Writes one table, or all with an empty line between them. A table has no room to say that a limit has cut it short, so that goes to standard error. */
export function exported(sheets: Sheets, result: { stoppedBy?: StoppedBy }, { table: only }: Invocation): string {
  for (const note of stopped(result.stoppedBy ?? "proof")) console.error(`limid: ${note}`);
  const names = Object.keys(sheets).filter((name) => sheets[name]);
  if (only !== undefined && !names.includes(only))
    throw new UsageError(`This result has no table "${only}". It has: ${names.join(", ")}.`);
  const lines = (name: string): string[] => (sheets[name] ?? []).map((row) => `${row.map(field).join()}\n`);
  const text = (only ? [only] : names)
    .map((name) => lines(name).join(""))
    .join("\n")
    .slice(0, -1);
  // Without the mark, Excel does not read UTF-8.
  return /[^\n -~]/.test(text) ? `\ufeff${text}` : text;
}

const givenText = (facts: [string, string][]): string => facts.map(([node, state]) => `${node} = ${state}`).join(", ");

/** The fields of a result that are no lists, as one row. */
function summary(result: object & { criteria?: Record<string, number> }): Value[][] {
  const plain = Object.entries(result).filter(([, value]) => typeof value !== "object" || value === null);
  const all = [...plain, ...Object.entries(result.criteria ?? {})];
  return [all.map(([name]) => name), all.map(([, value]) => value as Value)];
}

export function solutionSheets(solution: Solution, model: Model): Sheets {
  const { strategy, evidence } = solution;
  const [states, cases] = [statesByNode(model, strategy), casesOf(model, strategy, evidence)];
  const rows = new NodeFinder(model).inOrder(Object.keys(strategy)).flatMap((decision) => {
    const policy = policyOf(strategy, decision);
    if (!policy || isController(policy) || "scores" in policy)
      throw new UsageError(`The policy of ${decision} is no table, so it has no CSV. Use --json.`);
    return leaves(policy.choose, policy.observes, states, Infinity, cases([decision])).rows.map(([seen, action]) => [
      decision,
      givenText(policy.observes.flatMap((node, i): [string, string][] => (seen[i] === "*" ? [] : [[node, seen[i]]]))),
      action,
    ]);
  });
  return { policies: [["decision", "given", "action"], ...rows], summary: summary(solution) };
}

export function beliefSheets({ marginals, marginalErrors }: Pick<Analysis, "marginals" | "marginalErrors">): Sheets {
  const rows = Object.entries(marginals).flatMap(([node, shares]) =>
    Object.entries(shares).map(([state, share]) => [node, state, share, marginalErrors?.[node][state] ?? 0]),
  );
  return { marginals: [["node", "state", "probability", "standardError"], ...rows] };
}

/** Some fields of each item. */
function listed<Item>(items: readonly Item[], ...fields: (keyof Item & string)[]): Value[][] {
  return [fields, ...items.map((item) => fields.map((name) => item[name] as Value))];
}

export const rankingSheets = ({ observations }: Ranking): Sheets => ({
  observations: listed(observations, "node", "value", "lower", "upper", "standardError", "exact"),
});

export function traceSheets({ nodes, criteria, expectedUtility }: Trace): Sheets {
  const columns: [string, number[]][] = [
    ...Object.entries(nodes).flatMap(([node, states]) =>
      Object.entries(states).map(([state, shares]): [string, number[]] => [`${node} = ${state}`, shares]),
    ),
    ...Object.entries(criteria),
    ["expectedUtility", expectedUtility],
  ];
  return { trace: byIndex("step", 0, columns) };
}

const byIndex = (name: string, first: number, columns: [string, number[]][]): Value[][] => [
  [name, ...columns.map(([head]) => head)],
  ...columns[0][1].map((_, i) => [first + i, ...columns.map(([, values]) => values[i])]),
];

function frontierRows(model: Model, frontier: Frontier, { cost, effect }: Trade): Value[][] {
  const standings = standingsOf(frontier, { cost, effect });
  const texts = outlines(model, standings, Infinity);
  return [
    [
      "number",
      "strategy",
      cost,
      effect,
      `added ${cost}`,
      `added ${effect}`,
      "ratio",
      "dominated",
      `${cost} error`,
      `${effect} error`,
    ],
    ...standings.map(({ number, criteria, standardErrors, added, ratio, by }, i) => [
      ...[number, texts[i], criteria[cost], criteria[effect], added?.[0], added?.[1], ratio, by],
      ...[cost, effect].map((name) => standardErrors?.criteria[name] ?? 0),
    ]),
  ];
}

function uncertaintySheets(model: Model, result: Uncertainty, numbers: number[]): Sheets {
  const { strategies, acceptability, parameters, samples } = result;
  const [names, texts] = [Object.keys(result.criteria ?? {}), outlines(model, strategies, Infinity)];
  const spread = (name: string): string[] => [name, `${name} error`, `${name} low`, `${name} high`];
  return {
    strategies: [
      ["number", "strategy", ...[...names, "expectedUtility"].flatMap(spread), "probability", "probabilityError"],
      ...strategies.map((own, k) => [
        ...[numbers[k], texts[k]],
        ...names.flatMap((name) => [
          own.criteria?.[name],
          own.standardErrors?.criteria?.[name] ?? 0,
          ...own.intervals[name],
        ]),
        ...[own.expectedUtility, own.standardError, ...own.interval, own.probability, own.probabilityError],
      ]),
    ],
    acceptability: acceptability[0] && [
      ["price", "best", "valueOfPerfectInformation", "standardError", ...numbers.map((number) => `strategy ${number}`)],
      ...acceptability.map((at) => [
        at.price,
        numbers[at.best],
        at.valueOfPerfectInformation,
        at.standardError,
        ...at.probabilities,
      ]),
    ],
    parameters: listed(parameters, "parameter", "value", "standardError"),
    research: summary(result),
    samples:
      samples &&
      byIndex("draw", 1, [
        ...Object.entries(samples.parameters),
        ...samples.criteria.flatMap((own, k) =>
          [...Object.entries(own), ["expectedUtility", samples.expectedUtility[k]] as const].map(
            ([name, values]): [string, number[]] => [`${name} of ${numbers[k]}`, values],
          ),
        ),
      ]),
  };
}

export function economicsSheets(found: Economics): Sheets {
  const { model, trade, frontier, uncertainty, trace } = found;
  return {
    frontier: frontier && trade && frontierRows(model, frontier, trade),
    ...(uncertainty && uncertaintySheets(model, uncertainty, numbersOf(found))),
    ...(trace && traceSheets(trace)),
  };
}

const tornadoRows = ({ bars }: Tornado): Value[][] => [
  ["parameter", "value", "from", "to", "low", "high", "swing", "changes at low", "changes at high"],
  ...bars.map(({ low, high, ...bar }) => [
    ...[parameterName(bar), bar.value, bar.from, bar.to, measured(low), measured(high), bar.swing],
    ...[low.strategyChanges, high.strategyChanges],
  ]),
];

export function findingsSheets(findings: Findings): Sheets {
  const { analysis, information, tornado } = findings;
  const actions = Object.entries(analysis.actionValues).flatMap(([decision, { rows }]) =>
    rows.flatMap(({ node, given, probability, chosen, actions }) =>
      Object.entries(actions).map(([action, own]) => [
        ...[decision, node, givenText(Object.entries(given)), probability, action, action === chosen, own.allowed],
        ...[own.expectedUtility, own.standardError ?? 0, own.gain],
      ]),
    ),
  );
  const head = "decision node given probability action chosen allowed expectedUtility standardError gain".split(" ");
  return {
    summary: summary(analysis),
    outcomes: listed(analysis.distribution, "utility", "probability", "standardError"),
    actions: [head, ...actions],
    ...beliefSheets(analysis),
    observations:
      information && listed(information, "node", "decision", "value", "lower", "upper", "standardError", "exact"),
    tornado: tornado && tornadoRows(tornado),
    ...economicsSheets(findings),
  };
}
