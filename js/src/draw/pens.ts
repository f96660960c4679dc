// The strategies that the drawings of uncertainty show, each with the same pen in all of them.

import type { Uncertainty } from "../analysis-types.js";
import { LimidError } from "../error.js";
import { own } from "../policy.js";
import { requireResult } from "./arguments.js";
import type { ChartOptions } from "./axis.js";
import { PAINT } from "./shapes.js";
import { HUE, INK, type Markup, px, tag } from "./svg.js";

export interface NumberedOptions extends ChartOptions {
  /** The number that names each of the strategies; by default its place, from 1. */
  numbers?: readonly number[];
}

/** Dashes tell the curves apart without their colours. */
export const PENS = [
  [HUE.good, undefined],
  [HUE.bad, "7 3"],
  [PAINT.utility.stroke, "2 2"],
  [PAINT.chance.stroke, "7 2 2 2"],
  [INK.text, "4 4"],
] as const;

export const dot = (x: number, y: number, fill: string): Markup => tag("circle", { cx: x, cy: y, r: 3.5, fill });
export const pointsOf = (spots: number[][]): string => spots.map((spot) => spot.map(px).join()).join(" ");
export const numberOf = (k: number, options?: NumberedOptions): number => options?.numbers?.[k] ?? k + 1;

export function requireEstimates(uncertainty: Uncertainty, what: string): void {
  if (uncertainty?.withheld)
    throw new LimidError("invalid_option", `There are no ${what} to draw. ${uncertainty.withheld}`);
}

export function curvesOf(uncertainty: Uncertainty): Uncertainty["acceptability"] {
  requireEstimates(uncertainty, "curves");
  requireResult("uncertainty, with cost and effect", uncertainty?.acceptability?.length ? [] : undefined);
  return uncertainty.acceptability;
}

/** The places of the first strategy and of those that are most often the best, in order. Each takes the pen of its place in this list. */
export function featured({ strategies, acceptability = [] }: Uncertainty): number[] {
  const count = acceptability[0]?.probabilities.length ?? strategies.length;
  const areas = Array.from({ length: count }, (_, k) =>
    k ? acceptability.reduce((sum, at) => sum + at.probabilities[k], 0) : Infinity,
  );
  return [...areas.keys()]
    .sort((a, b) => areas[b] - areas[a])
    .slice(0, PENS.length)
    .sort((a, b) => a - b);
}

/** Checks that the options name a cost and an effect among some criteria. */
export function requireTrade(
  criteria: Record<string, unknown>,
  options: { cost: string; effect: string },
  source: string,
): void {
  for (const path of ["cost", "effect"] as const) {
    if (own(criteria, options?.[path]) === undefined)
      throw new LimidError("invalid_option", `The option ${path} must name a criterion, as for ${source}.`, { path });
  }
}
