// The digits of a total that mean something. Gains and losses that cancel leave a trace such as 1.1e-16, shown as 0.

import type { Analysis, Tornado } from "../analysis-types.js";
import { own } from "../policy.js";
import { notation, zeroBelow } from "../text.js";
import type { Model, Solution } from "../types.js";

/** The share of a sum's terms that rounding can leave behind. */
const ROUNDING = 1e-14;
/** Huge utilities that are never reached must not hide a value of the size of the others. */
const SHARE_OF_SMALLEST = 1e-6;

/** What a model's utilities say about the digits of its totals. */
export interface Scale {
  /** No total lies outside these. */
  extremes: [least: number, greatest: number];
  /** A total below this cannot be told from 0. Only opposite signs cancel. */
  noise: number;
}

/** An expression counts as 0, also as a weight. That can show more digits, and never fewer. */
export function scaleOf({ nodes = [], criteria = {}, steps = 1, average, discount: usual = 1 }: Model): Scale {
  const count = steps === "forever" ? Infinity : steps;
  let [least, greatest, gains, losses, smallest] = [0, 0, 0, 0, Infinity];
  for (const node of nodes) {
    if (node.type !== "utility") continue;
    const { weight = 1, discount = usual } = own(criteria, node.criterion ?? "") ?? {};
    const sum = discount === 1 ? count : (1 - discount ** count) / (1 - discount);
    // A total with no end has no known extremes, so one step stands for its size.
    const allSteps = average || sum === Infinity ? 1 : sum;
    let [low, high] = [Infinity, -Infinity];
    for (const number of numbersIn(node.table ?? 0)) {
      const utility = typeof weight === "number" ? weight * number : 0;
      [low, high] = [Math.min(low, utility), Math.max(high, utility)];
      if (utility !== 0) smallest = Math.min(smallest, Math.abs(utility));
    }
    if (node.repeats) [low, high] = [allSteps * low, allSteps * high];
    least += low;
    greatest += high;
    gains += Math.max(high, 0);
    losses += Math.max(-low, 0);
  }
  return {
    extremes: [least, greatest],
    noise: Math.min(ROUNDING * Math.min(gains, losses), SHARE_OF_SMALLEST * smallest),
  };
}

/** The noise of one criterion's own, unweighted total. */
export function criterionNoise(model: Model, name: string): number {
  const nodes = model.nodes.filter((node) => node.type === "utility" && node.criterion === name);
  return scaleOf({ ...model, nodes, criteria: { [name]: { ...model.criteria?.[name], weight: 1 } } }).noise;
}

/** Rounds an expected utility so that it can be told from the extremes, and from a bound that it does not reach. */
export function totalsNotation(
  { extremes }: Scale,
  { expectedUtility, objective, upperBound, status }: Partial<Solution>,
): (total: number) => string {
  const totals = [objective ?? expectedUtility, status === "optimal" ? undefined : upperBound, ...extremes];
  return notation(
    totals.filter((total) => total !== undefined),
    7,
  );
}

function numbersIn(table: unknown): number[] {
  if (typeof table === "number") return [table];
  if (typeof table === "string") return [0];
  return typeof table === "object" && table ? Object.values(table).flatMap(numbersIn) : [];
}

/** A copy in which the named figures are 0 where they are noise. */
function zeroed<Result>(result: Result, noise: number, ...figures: (keyof Result)[]): Result {
  const copy = { ...result };
  for (const figure of figures) {
    const value = result[figure];
    if (typeof value === "number") copy[figure] = zeroBelow(noise, value) as typeof value;
  }
  return copy;
}

export function cleanSolution<Result extends Pick<Solution, "expectedUtility" | "upperBound">>(
  solution: Result,
  noise: number,
): Result {
  return zeroed(solution, noise, "expectedUtility", "upperBound");
}

export function cleanAnalysis(analysis: Analysis, noise: number): Analysis {
  const mapValues = <Value>(record: Record<string, Value>, change: (value: Value) => Value): Record<string, Value> =>
    Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]));
  return {
    ...zeroed(analysis, noise, "expectedUtility", "upperBound", "conditionalValueAtRisk"),
    variance: analysis.variance && zeroBelow(noise ** 2, analysis.variance),
    distribution: analysis.distribution.map((outcome) => zeroed(outcome, noise, "utility")),
    actionValues: mapValues(analysis.actionValues, (values) => ({
      ...values,
      rows: values.rows.map((row) => ({
        ...row,
        actions: mapValues(row.actions, (action) => zeroed(action, noise, "expectedUtility", "gain")),
      })),
    })),
  };
}

export function cleanTornado(tornado: Tornado, noise: number): Tornado {
  const clean = <Point extends { expectedUtility: number }>(point: Point): Point =>
    zeroed(point, noise, "expectedUtility");
  return {
    ...clean(tornado),
    bars: tornado.bars.map((bar) => ({ ...bar, low: clean(bar.low), high: clean(bar.high) })),
  };
}
