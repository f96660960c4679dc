// Criteria, constraints, the frontier and the value of research, as tables of words.

import type { Frontier, FrontierOptions, Uncertainty } from "../analysis-types.js";
import type { Api } from "../api-types.js";
import { own } from "../policy.js";
import { decimal, findingText, notation, percent, range, zeroBelow } from "../text.js";
import type { Constraint, Evaluation, Model, Options, UncertainParameter } from "../types.js";
import { type Cell, chance, figure, hidden, stopped, type Table } from "./figures.js";
import { outlines } from "./outline.js";
import { criterionNoise, scaleOf } from "./scale.js";

/** What was asked for in place of the plain expectation. */
export type Goal = Pick<Options, "constraints" | "risk">;
export type Trade = Pick<FrontierOptions, "cost" | "effect">;

/** Whether each call must give a parameter its value. */
export const isUnset = (parameter: unknown): boolean => (parameter as UncertainParameter | undefined)?.value === null;

/** Finds the cost and the effect of a model that has just one of each, and says whether its weights price the effect. */
export async function tradeOf(
  api: Pick<Api, "unroll">,
  { criteria = {}, parameters }: Model,
  values?: Options["values"],
): Promise<(Trade & { isPriced: boolean }) | undefined> {
  if (Object.keys(criteria).length < 2) return undefined;
  const bare = Object.fromEntries(Object.entries(criteria).map(([name, { weight }]) => [name, { weight }]));
  // A price that has no value yet counts as one of 0.
  const unset = Object.entries(parameters ?? {}).filter(([, given]) => isUnset(given));
  const all = { ...Object.fromEntries(unset.map(([name]) => [name, 0])), ...values };
  const computed = (await api.unroll({ criteria: bare, parameters, nodes: [] }, { values: all })).criteria ?? {};
  const [names, sign] = [Object.keys(computed), (name: string): number => Math.sign(computed[name].weight as number)];
  const candidates = (...tests: ((name: string) => boolean)[]): string[] =>
    tests.map((test) => names.filter(test)).find((found) => found.length > 0) ?? [];
  const costs = candidates(
    (name) => criteria[name].role === "cost",
    (name) => !criteria[name].role && sign(name) < 0,
  );
  const effects = candidates(
    (name) => criteria[name].role === "effect",
    (name) => !criteria[name].role && sign(name) > 0,
    (name) => !criteria[name].role && sign(name) === 0 && typeof criteria[name].weight === "string",
  );
  if (costs.length !== 1 || effects.length !== 1) return undefined;
  return { cost: costs[0], effect: effects[0], isPriced: sign(costs[0]) < 0 && sign(effects[0]) > 0 };
}

const objectiveName = ({ risk }: Goal): string =>
  risk?.cvar ? `mean of the worst ${percent(risk.cvar)}` : "certain equivalent";

function constraintName({ criterion, anyOf = {}, atLeast, atMost }: Constraint): string {
  const events = Object.entries(anyOf).map(([node, states]) => `${node} ${findingText(states as string)}`);
  const limits = Object.entries({ "at least": atLeast, "at most": atMost })
    .filter(([, limit]) => typeof limit === "number")
    .map(([words, limit]) => `${words} ${limit}`);
  return `${criterion ? `Limit on ${criterion}` : `Chance of ${events.join(", or ")}`} (${limits.join(", ")})`;
}

/** The further values of a strategy, for a summary. */
export function details(result: Evaluation, model: Model, goal: Goal = {}): [name: string, value: string][] {
  const { criteria = {}, objective, constraints = [], standardErrors: errors } = result;
  const rows: [string, string][] = Object.keys(model.criteria ?? {})
    .filter((name) => Object.hasOwn(criteria, name))
    .map((name) => [
      `Expected ${name}`,
      figure(zeroBelow(criterionNoise(model, name), criteria[name]), own(errors?.criteria ?? {}, name)),
    ]);
  for (const [i, constraint] of (goal.constraints ?? []).entries())
    rows.push([constraintName(constraint), figure(constraints[i], errors?.constraints?.[i])]);
  if (objective !== undefined) {
    const value = figure(zeroBelow(scaleOf(model).noise, objective), errors?.objective);
    rows.push([`Objective (${objectiveName(goal)})`, value]);
  }
  return rows;
}

/** Columns for some criteria, each with the digits that tell its rows apart. */
function criterionCells(model: Model, names: string[], rows: Pick<Evaluation, "criteria" | "standardErrors">[]) {
  const columns = names.map((name) => {
    const noise = criterionNoise(model, name);
    const values = rows.map(({ criteria = {} }) => zeroBelow(noise, criteria[name]));
    const write = notation(values, 6);
    return values.map((value, i) => figure(value, rows[i].standardErrors?.criteria?.[name], write));
  });
  return (row: number): Cell[] => columns.map((column) => column[row]);
}

/** A frontier, with what the model's own weights pay for a unit of the effect. */
export type PricedFrontier = Frontier & Trade & { price?: number };

export async function priceOf(
  api: Pick<Api, "unroll">,
  { criteria, parameters }: Model,
  { cost, effect }: Trade,
  values?: Options["values"],
): Promise<number> {
  const bare = Object.fromEntries([cost, effect].map((name) => [name, { weight: criteria?.[name].weight ?? 0 }]));
  const computed = (await api.unroll({ criteria: bare, parameters, nodes: [] }, { values })).criteria ?? {};
  return -(computed[effect].weight as number) / (computed[cost].weight as number);
}

function priceNote({ points, price, cost, effect }: PricedFrontier): string[] {
  if (price === undefined) return [];
  const best = points.findLastIndex(({ ratio }) => (ratio ?? -Infinity) <= price);
  return [
    `The model's price is ${decimal(price)} ${cost} for one unit of ${effect}. At that price, #${best + 1} is the best of these.`,
  ];
}

export function frontierTable(model: Model, frontier: PricedFrontier, most: number): Table {
  const { points, exact, stoppedBy, cost, effect } = frontier;
  const shown = points.slice(0, most);
  const [cells, texts] = [criterionCells(model, [cost, effect], shown), outlines(model, shown)];
  const write = notation(
    shown.flatMap(({ ratio }) => ratio ?? []),
    5,
  );
  return {
    head: ["#", cost, effect, "Ratio", "Strategy"],
    rows: shown.map(({ ratio }, i) => [String(i + 1), ...cells(i), ratio === null ? "" : write(ratio), texts[i]]),
    notes: [
      ...hidden(points.length - shown.length, "strategies, each dearer"),
      "A strategy is the best at prices from its ratio to the next.",
      ...priceNote(frontier),
      exact ? "No strategy lies beyond these." : "It is not proven that no strategy lies beyond these.",
      ...stopped(stoppedBy),
    ],
  };
}

export function researchTable(result: Uncertainty, most: number): Table {
  const { valueOfPerfectInformation, standardError, lower, upper, parameters, draws, solved, exact } = result;
  if (valueOfPerfectInformation === null || lower === null || upper === null) {
    const notes = [...stopped(result.stoppedBy), result.withheld ?? ""];
    return { head: ["Learning", "Adds"], rows: [["all parameters", "no estimate"]], notes };
  }
  const shown = parameters.slice(0, most);
  const unproven = `Not every optimum is proven. Apart from sampling, learning all is worth ${range(lower, upper)}.`;
  return {
    head: ["Learning", "Adds"],
    rows: [
      ["all parameters", figure(valueOfPerfectInformation, standardError)],
      ...shown.map((each) => [each.parameter, figure(each.value, each.standardError)]),
    ],
    notes: [
      ...hidden(parameters.length - shown.length, "parameters"),
      `From ${draws} draws${solved < draws ? `, ${solved} of them solved` : ""}. ± marks a standard error.`,
      ...(exact ? [] : [unproven]),
      ...stopped(result.stoppedBy),
    ],
  };
}

export function contenderTable(model: Model, { strategies }: Uncertainty, numbers: number[], most: number): Table {
  const shown = strategies.slice(0, most);
  const texts = outlines(model, shown);
  return {
    head: ["#", "Expected utility", "Best with chance", "Strategy"],
    rows: shown.map((each, i) => [
      String(numbers[i]),
      figure(each.expectedUtility, each.standardError),
      chance(each.probability, each.probabilityError),
      texts[i],
    ]),
    notes: [
      ...hidden(strategies.length - shown.length, "strategies"),
      "The first did best on average over other draws.",
      ...(numbers.some((number, i) => number !== i + 1)
        ? ["A strategy on the frontier has its number from there."]
        : []),
    ],
  };
}

export function acceptabilityTable({ acceptability }: Uncertainty, numbers: number[], most: number): Table {
  const shown = acceptability.slice(0, most);
  const rows = shown.map(({ price, probabilities, best }) => {
    const likeliest = probabilities.indexOf(Math.max(...probabilities));
    return [decimal(price), ...[best, likeliest].map((k) => `#${numbers[k]} (${percent(probabilities[k])})`)];
  });
  return {
    head: ["Price", "Best on average", "Likeliest to be best"],
    rows,
    notes: hidden(acceptability.length - shown.length, "prices"),
  };
}
