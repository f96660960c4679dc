// Criteria, constraints, the frontier and the value of research, as tables of words.

import type {
  Contender,
  Dominated,
  Frontier,
  FrontierOptions,
  FrontierPoint,
  Trace,
  Uncertainty,
} from "../analysis-types.js";
import type { Api } from "../api-types.js";
import { own } from "../policy.js";
import { decimal, findingText, notation, percent, range, zeroBelow } from "../text.js";
import type { Constraint, Evaluation, Model, Options, UncertainParameter } from "../types.js";
import { type Cell, chance, figure, hidden, stopped, type Table } from "./figures.js";
import type { Economics } from "./findings.js";
import { outlines } from "./outline.js";
import { criterionNoise, scaleOf } from "./scale.js";
import { tracedNumber } from "./standings.js";

/** What was asked for in place of the plain expectation. */
export type Goal = Pick<Options, "constraints" | "risk">;
export type Trade = Pick<FrontierOptions, "cost" | "effect">;

/** Whether each call must give a parameter its value. */
export const isUnset = (parameter: unknown): boolean => (parameter as UncertainParameter | undefined)?.value === null;

/** Works out the criteria's weights. A price that has no value yet counts as one of 0. */
async function weightsOf(
  api: Pick<Api, "unroll">,
  { criteria = {}, parameters, steps }: Model,
  values?: Options["values"],
): Promise<Record<string, { weight: number | string }>> {
  const bare = Object.fromEntries(Object.entries(criteria).map(([name, { weight }]) => [name, { weight }]));
  const unset = Object.entries(parameters ?? {}).filter(([, given]) => isUnset(given));
  const all = { ...Object.fromEntries(unset.map(([name]) => [name, 0])), ...values };
  // A derived parameter may use the step.
  const model = { criteria: bare, parameters, steps: steps ? 1 : undefined, nodes: [] };
  return (await api.unroll(model, { values: all })).criteria ?? {};
}

/** Finds the cost and the effect of a model that has just one of each, and says whether its weights price the effect. */
export async function tradeOf(
  api: Pick<Api, "unroll">,
  model: Model,
  values?: Options["values"],
): Promise<(Trade & { isPriced: boolean }) | undefined> {
  const { criteria = {} } = model;
  if (Object.keys(criteria).length < 2) return undefined;
  const computed = await weightsOf(api, model, values);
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

/** A cost and an effect, with what the model's own weights pay for a unit of that, if they do. */
export type PricedTrade = Trade & { price?: number };

export async function priced(
  api: Pick<Api, "unroll">,
  model: Model,
  { cost, effect }: Trade,
  values?: Options["values"],
): Promise<PricedTrade> {
  const computed = await weightsOf(api, model, values);
  const price = -(computed[effect].weight as number) / (computed[cost].weight as number);
  return { cost, effect, ...(price > 0 && price < Infinity && { price }) };
}

const priceNote = (trade?: PricedTrade): string[] =>
  trade?.price ? [`The model's price is ${decimal(trade.price)} ${trade.cost} for one unit of ${trade.effect}.`] : [];

const constraintNote = (goal: Goal | undefined, how: string): string[] =>
  goal?.constraints?.length
    ? [`These meet the constraints${how}: ${goal.constraints.map(constraintName).join("; ")}.`]
    : [];

type Standing = Omit<FrontierPoint, "ratio"> & {
  number: number;
  /** The further cost and effect, beside the point before. */
  added?: number[];
  ratio?: number | null;
  by?: Dominated["by"];
};

/** The strategies on a frontier, and then those behind it. */
export function standingsOf({ points, dominated = [] }: Frontier, { cost, effect }: Trade): Standing[] {
  const added = (i: number): number[] =>
    [cost, effect].map((name) => points[i].criteria[name] - points[i - 1].criteria[name]);
  return [...points.map((point, i) => ({ ...point, added: i ? added(i) : undefined })), ...dominated].map(
    (each, i) => ({
      ...each,
      number: i + 1,
    }),
  );
}

const DOMINANCE = { strict: "dominated", extended: "dominated by a mixture" };

export function frontierTable({ model, goal }: Economics, frontier: Frontier, trade: PricedTrade, most: number): Table {
  const [{ points, exact, stoppedBy }, { cost, effect, price }] = [frontier, trade];
  const all = standingsOf(frontier, trade);
  const shown = all.slice(0, most);
  const [cells, texts] = [criterionCells(model, [cost, effect], shown), outlines(model, shown)];
  const write = notation(
    shown.flatMap(({ ratio }) => ratio ?? []),
    5,
  );
  const best = points.findLastIndex(({ ratio }) => (ratio ?? -Infinity) <= (price ?? 0));
  return {
    head: ["#", cost, effect, `Added ${cost}`, `Added ${effect}`, "Ratio", "Strategy"],
    rows: shown.map(({ number, added, ratio, by }, i) => [
      String(number),
      ...cells(i),
      ...(added?.map((amount) => decimal(amount, 4)) ?? ["", ""]),
      by ? DOMINANCE[by] : ratio == null ? "" : write(ratio),
      texts[i],
    ]),
    notes: [
      ...hidden(all.length - shown.length, "strategies, each dearer or dominated"),
      "A strategy is the best at prices from its ratio to the next.",
      ...priceNote(trade).map((note) => `${note} At that price, #${best + 1} is the best of these.`),
      ...constraintNote(goal, ""),
      exact ? "No strategy lies beyond these." : "It is not proven that no strategy lies beyond these.",
      ...stopped(stoppedBy),
    ],
  };
}

export function researchTable({ trade }: Economics, result: Uncertainty, most: number): Table {
  const { valueOfPerfectInformation, standardError, lower, upper, parameters, draws, solved, exact } = result;
  if (valueOfPerfectInformation === null || lower === null) {
    const notes = [...stopped(result.stoppedBy), result.withheld ?? ""];
    return { head: ["Learning", "Adds"], rows: [["all parameters", "no estimate"]], notes };
  }
  const shown = parameters.slice(0, most);
  const unproven = `Not every optimum is proven. ${upper === null ? "Under constraints no bound is known." : `Apart from sampling, learning all is worth ${range(lower, upper)}.`}`;
  return {
    head: ["Learning", "Adds"],
    rows: [
      ["all parameters", figure(valueOfPerfectInformation, standardError)],
      ...shown.map((each) => [each.parameter, figure(each.value, each.standardError)]),
    ],
    notes: [
      ...hidden(parameters.length - shown.length, "parameters"),
      `From ${draws} draws${solved < draws ? `, ${solved} of them solved` : ""}. ± marks a standard error.`,
      ...priceNote(trade),
      ...(exact ? [] : [unproven]),
      ...stopped(result.stoppedBy),
    ],
  };
}

export function contenderTable(found: Economics, { strategies }: Uncertainty, numbers: number[], most: number): Table {
  const shown = strategies.slice(0, most);
  const { model, goal, trade } = found;
  const texts = outlines(model, shown);
  const names = trade ? [trade.cost, trade.effect] : [];
  const spread = ({ criteria = {}, intervals }: Contender, name: string): string => {
    const write = notation(intervals[name], 4);
    const [mean, low, high] = [criteria[name], ...intervals[name]].map((x) =>
      write(zeroBelow(criterionNoise(model, name), x)),
    );
    return low === high ? mean : `${mean} (${low} to ${high})`;
  };
  return {
    head: ["#", ...names, "Expected utility", "Best with chance", "Strategy"],
    rows: shown.map((each, i) => [
      String(numbers[i]),
      ...names.map((name) => spread(each, name)),
      figure(each.expectedUtility, each.standardError),
      chance(each.probability, each.probabilityError),
      texts[i],
    ]),
    notes: [
      ...hidden(strategies.length - shown.length, "strategies"),
      "The first is the best on average. Where that is close, other draws decide.",
      ...(trade ? ["Brackets hold the middle 95% of the draws."] : []),
      ...priceNote(trade),
      ...constraintNote(goal, " on average"),
      ...(numbers.some((number, i) => number !== i + 1)
        ? ["A strategy has its number from the table of the frontier, if it is there."]
        : []),
    ],
  };
}

export function acceptabilityTable({ acceptability }: Uncertainty, numbers: number[], most: number): Table {
  const shown = acceptability.slice(0, most);
  const rows = shown.map(({ price, probabilities, best, valueOfPerfectInformation, standardError }) => {
    const likeliest = probabilities.indexOf(Math.max(...probabilities));
    const chances = [best, likeliest].map((k) => `#${numbers[k]} (${percent(probabilities[k])})`);
    return [decimal(price), ...chances, figure(valueOfPerfectInformation, standardError)];
  });
  return {
    head: ["Price", "Best on average", "Likeliest to be best", "Learning all adds"],
    rows,
    notes: hidden(acceptability.length - shown.length, "prices"),
  };
}

/** The likeliest states and what each step adds, discounted, at the first steps. */
export function traceTable(found: Economics, trace: Trace, most: number): Table {
  const mostStates = 8;
  const sum = (values: number[]): number => values.reduce((a, b) => a + b);
  const all = Object.entries(trace.nodes).flatMap(([node, states]) =>
    Object.entries(states).map(([state, shares]) => ({ head: `${node} = ${state}`, shares, area: sum(shares) })),
  );
  const likeliest = new Set([...all].sort((a, b) => b.area - a.area).slice(0, mostStates));
  const states = all.filter((column) => likeliest.has(column));
  const amounts = found.model.criteria ? Object.entries(trace.criteria) : [["Utility", trace.expectedUtility] as const];
  const steps = trace.expectedUtility.slice(0, most).map((_, step) => step);
  return {
    head: ["Step", ...states.map(({ head }) => head), ...amounts.map(([name]) => name)],
    rows: [
      ...steps.map((step) => [
        String(step),
        ...states.map(({ shares }) => percent(shares[step])),
        ...amounts.map(([, values]) => decimal(values[step], 5)),
      ]),
      ["All", ...states.map(() => ""), ...amounts.map(([, values]) => figure(sum(values)))],
    ],
    notes: [
      ...hidden(trace.expectedUtility.length - steps.length, "steps"),
      ...hidden(all.length - states.length, "states, each rarer"),
      ...traceNotes(found, trace),
    ],
  };
}

export function traceNotes(found: Economics, trace: Trace): string[] {
  const [number, [text]] = [tracedNumber(found), outlines(found.model, [trace])];
  const which = number ? `#${number}${text && ` (${text})`}` : text;
  return [...(which ? [`The strategy is ${which}.`] : []), ...stopped(trace.stoppedBy)];
}
