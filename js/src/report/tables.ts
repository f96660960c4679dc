// Findings as tables of words, which a terminal and a page each set in their own way.

import type { ActionRow, ActionValue, Analysis, Tornado } from "../analysis-types.js";
import { casesOf } from "../cases.js";
import { nodeHistories } from "../histories.js";
import { statesByNode, statesIn } from "../leaves.js";
import { isController } from "../policy.js";
import { priorityLists, usageRows } from "../priorities.js";
import { NodeFinder } from "../steps.js";
import { decimal, estimate, findingText, measured, notation, parameterName, percent, range } from "../text.js";
import type { Model } from "../types.js";
import { details } from "./economics.js";
import {
  type Cell,
  chance,
  ENDINGS,
  figure,
  hidden,
  isLimit,
  stopped,
  type Table,
  valueName,
  type Write,
  within,
} from "./figures.js";
import type { Findings } from "./findings.js";
import { scaleOf, totalsNotation } from "./scale.js";

export function summary({ model, analysis, evidence, goal }: Findings): [name: string, value: string][] {
  const {
    status,
    gap = 0,
    variance,
    conditionalValueAtRisk: tail,
    conditionalValueAtRiskError: tailError,
    precision,
  } = analysis;
  const known = Object.entries(evidence).map(([node, finding]) => `${node} ${findingText(finding)}`);
  const write = totalsNotation(scaleOf(model), analysis);
  const isBinned = precision.distribution === "binned" && tailError > 0;
  const lines: [string, string | false][] = [
    ["Evidence", known.length > 0 && known.join(", ")],
    [valueName(model), figure(analysis.expectedUtility, analysis.standardError, write)],
    ...details(analysis, model, goal),
    ...usageRows(analysis),
    [
      "Strategy",
      !status ? "as given" : status === "optimal" ? "optimal" : `feasible, with a gap of ${decimal(gap, 3)}`,
    ],
    // JSON has no number for a variance that overflows.
    ["Variance", variance !== null && figure(variance, analysis.varianceError)],
    ["Standard deviation", variance !== null && decimal(Math.sqrt(variance), 4)],
    [
      `Mean of the worst ${percent(analysis.alpha)}`,
      isBinned ? range(tail - tailError, tail) : figure(tail, tailError, write),
    ],
    ["Simulated runs", analysis.runs > 0 && `${analysis.runs}; ± marks a standard error`],
    ["Stopped by", isLimit(analysis.stoppedBy) && ENDINGS[analysis.stoppedBy]],
  ];
  return lines.filter((line): line is [string, string] => line[1] !== false);
}

/** Lists every outcome, or where they are many, some points of their distribution. */
export function outcomes({ distribution, precision }: Analysis, most: number): Table {
  const notes = precision.distribution === "exact" ? [] : [`The distribution is ${precision.distribution}.`];
  let sum = 0;
  const running = distribution.map((outcome) => {
    sum += outcome.probability;
    return { ...outcome, sum };
  });
  if (distribution.length <= most) {
    const write = notation(
      distribution.map(({ utility }) => utility),
      7,
    );
    const rows = running.map((o) => [write(o.utility), chance(o.probability, o.standardError), percent(o.sum)]);
    return { head: ["Utility", "Probability", "This or less"], rows, notes };
  }
  const shares = [0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99];
  const quantiles = shares.map((share) => running.find((o) => o.sum >= share)?.utility ?? Number.NaN);
  const write = notation(quantiles, 5);
  const rows = shares.map((share, i) => [percent(share), write(quantiles[i])]);
  return { head: ["Quantile", "Utility"], rows, notes };
}

export function openDecisions({ model, analysis }: Findings): string[] {
  return new NodeFinder(model).inOrder(Object.keys(analysis.actionValues));
}

/** Each priority list of the strategy, under its title. */
export function priorities({ model, analysis }: Findings, maxRows: number): [string, Table][] {
  return priorityLists(model, analysis.strategy, maxRows).map(({ title, table: { head, rows }, notes }) => [
    title,
    { head, rows: rows.map((row) => row.flat()), notes },
  ]);
}

/** The first nodes that have marginals, with their states, and the count of the others. */
export function believedNodes(
  model: Model,
  { marginals }: Pick<Analysis, "marginals">,
  most: number,
): { nodes: { name: string; states: readonly string[] }[]; others: number } {
  const [finder, states] = [new NodeFinder(model), statesByNode(model)];
  const names = finder.inOrder(Object.keys(marginals));
  const nodes = names.slice(0, most).map((name) => {
    const absent = finder.find(name)?.node.absent;
    const listed = model.tree === undefined ? statesIn(states, name, marginals[name]) : Object.keys(marginals[name]);
    return { name, states: listed.filter((state) => state !== absent || marginals[name][state] > 0) };
  });
  return { nodes, others: names.length - nodes.length };
}

/** What the table of a decision gives for each action. */
export function actionMeasure({ steps, average }: Model): string {
  if (average) return "the gain of each action over the one taken";
  return `the expected utility of each action${steps === "forever" ? ", from then on" : ""}`;
}

/** Past this many actions, a row shows only the one taken and the best other. */
const MOST_ACTIONS = 16;

/** Kept for each analysis, so that a chain is walked once and not for each of its decisions. */
const histories = new WeakMap<Analysis, ReturnType<typeof nodeHistories>>();

/** The rows of a decision that are reached, or the likeliest of them. */
export function actions({ model, analysis }: Findings, decision: string, most: number): Table {
  const { observes, grouped, rows } = analysis.actionValues[decision];
  const names = (statesByNode(model).get(decision) ?? []).filter((name) => Object.hasOwn(rows[0]?.actions ?? {}, name));
  const isAbridged = names.length > MOST_ACTIONS;
  const reached = rows.filter(({ probability }) => probability > 0);
  const likeliest = new Set([...reached].sort((a, b) => b.probability - a.probability).slice(0, most));
  const cells = (row: ActionRow): Cell[] => {
    // One action seldom changes the mean of a step in the long run, so its gain is shown.
    const shown = (name: string): ActionValue =>
      model.average ? { ...row.actions[name], expectedUtility: row.actions[name].gain } : row.actions[name];
    const write = notation(
      names.flatMap((name) => shown(name).expectedUtility ?? []),
      7,
    );
    const cell = (name: string, label = ""): Cell => {
      const text = label + worth(shown(name), write);
      return row.chosen === name ? { chosen: text } : text;
    };
    if (!isAbridged) return names.map((name) => cell(name));
    const lead = (name: string): number => (row.chosen === name ? Infinity : (row.actions[name].gain as number));
    const ranked = names.filter((name) => row.chosen === name || row.actions[name].gain !== null);
    ranked.sort((a, b) => lead(b) - lead(a));
    return [0, 1].map((rank) => (rank < ranked.length ? cell(ranked[rank], `${ranked[rank]}: `) : ""));
  };
  const isSampled = analysis.precision.actionValues === "sampled";
  const unreached = rows.length - reached.length;
  const hasNodes = rows[0]?.node !== undefined && isController(analysis.strategy[decision]);
  if (hasNodes && !histories.has(analysis)) {
    const { strategy, evidence } = analysis;
    histories.set(analysis, nodeHistories(strategy, statesByNode(model, strategy), casesOf(model, strategy, evidence)));
  }
  const pasts = hasNodes ? histories.get(analysis)?.(decision) : undefined;
  return {
    head: [
      ...(pasts ? ["Node", "As after"] : []),
      ...observes,
      "Reached",
      ...(isAbridged ? [grouped ? "Best" : "Taken", "Best other"] : names),
    ],
    rows: reached
      .filter((row) => likeliest.has(row))
      .map((row) => [
        ...(pasts ? [String(row.node), pasts[row.node as number] ?? ""] : []),
        ...observes.map((node) => row.given[node]),
        chance(row.probability, row.standardError),
        ...cells(row),
      ]),
    notes: [
      ...hidden(reached.length - likeliest.size, "rows, each less likely"),
      ...(unreached > 0
        ? [`${unreached} of ${rows.length} rows ${isSampled ? "came up in no run" : "cannot be reached"}.`]
        : []),
      ...(grouped ? ["The policy reads more than these rows show."] : []),
    ],
  };
}

function worth({ allowed, expectedUtility, standardError, gain, gainError, share }: ActionValue, write: Write): string {
  const taken = share === undefined ? "" : `, taken ${percent(share)}`;
  if (!allowed) return `forbidden${share ? ` in part${taken}` : ""}`;
  if (expectedUtility === null || gain === null) return `too few runs${taken}`;
  const total = standardError ? estimate(expectedUtility, standardError) : write(expectedUtility);
  // A sampled gain is known much better than the totals that it is the difference of.
  if (gainError) return `${total} (${within(`${gain > 0 ? "+" : ""}${decimal(gain, 3)}`, gainError)})${taken}`;
  return within(total, standardError) + taken;
}

export function observations({ information = [] }: Findings, most: number): Table {
  const rows = information
    .slice(0, most)
    .map(({ node, decision, value, lower, upper, exact }) => [
      node,
      decision,
      exact ? figure(value) : range(lower, upper),
    ]);
  return {
    head: ["Seeing", "At", "Adds"],
    rows,
    notes: [
      ...hidden(information.length - rows.length, "observations"),
      ...new Set(information.flatMap(({ stoppedBy }) => stopped(stoppedBy))),
    ],
  };
}

export function swings({ bars, lead, exact, complete, stoppedBy }: Tornado, most: number): Table {
  const shown = bars.slice(0, most);
  const write = notation(
    shown.flatMap(({ low, high }) => [measured(low), measured(high)]),
    6,
  );
  const rows = shown.map(({ low, high, ...bar }) => [
    parameterName(bar),
    range(bar.from, bar.to),
    `${write(measured(low))} to ${write(measured(high))}`,
    [...(low.strategyChanges ? ["low"] : []), ...(high.strategyChanges ? ["high"] : [])].join(", "),
  ]);
  const notes = [
    ...hidden(bars.length - rows.length, "numbers, each with a smaller swing"),
    ...(exact ? [] : ["Not every optimum here is proven."]),
    ...(complete ? [] : ["It stopped before the last number."]),
    ...stopped(stoppedBy),
  ];
  return { head: ["Number", "Range", lead === null ? "Expected utility" : "Lead", "Strategy changes at"], rows, notes };
}

export interface Belief {
  state: string;
  share: number;
  text: string;
}

/** The likeliest states of a node, in the model's order, and the count of the others. */
export function beliefs(
  { analysis }: Findings,
  node: string,
  states: readonly string[],
  most: number,
): { shown: Belief[]; others: number } {
  const [shares, errors] = [analysis.marginals[node], analysis.marginalErrors?.[node]];
  const likeliest = new Set([...states].sort((a, b) => shares[b] - shares[a]).slice(0, most));
  const shown = states.filter((state) => likeliest.has(state));
  return {
    shown: shown.map((state) => ({ state, share: shares[state], text: chance(shares[state], errors?.[state]) })),
    others: states.length - shown.length,
  };
}
