import type { Frontier, FrontierOptions, Uncertainty } from "../analysis-types.js";
import { LimidError } from "../error.js";
import { own } from "../policy.js";
import { decimal, percent, plotNotation } from "../text.js";
import { requireResult } from "./arguments.js";
import { axis, type ChartOptions, chartWidth, gridAcross, gridUp, gutter, legend, lowered } from "./axis.js";
import { PAINT } from "./shapes.js";
import { HUE, INK, label, line, type Markup, picture, px, shortened, some, tag, widthOf } from "./svg.js";

/** The two criteria, as they were given to `frontier`. */
export type DrawFrontierOptions = Pick<FrontierOptions, "cost" | "effect"> & ChartOptions;

export interface DrawAcceptabilityOptions extends ChartOptions {
  /** The number that names each of the strategies; by default its place, from 1. */
  numbers?: readonly number[];
}

const dot = (x: number, y: number, fill: string): Markup => tag("circle", { cx: x, cy: y, r: 3.5, fill });

/** Draws each strategy's cost against its effect, so that the slopes between them are the ratios. */
export function drawFrontier(frontier: Frontier, options: DrawFrontierOptions): string {
  requireResult("frontier", frontier?.points?.[0]?.criteria && frontier.points);
  const { points, exact } = frontier;
  const [costs, effects] = (["cost", "effect"] as const).map((path) => {
    if (own(points[0].criteria, options?.[path]) !== undefined)
      return points.map(({ criteria }) => criteria[options[path]]);
    throw new LimidError("invalid_option", `The option ${path} must name a criterion, as for frontier.`, { path });
  });
  const { cost, effect } = options;
  const width = chartWidth(options);
  const [top, bottom, right] = [34, 314, width - 24];
  const y = axis(costs, bottom - 10, top + 20, 30);
  const left = gutter(y);
  const x = axis(effects, left + 32, right - 10);
  const [writeCost, writeEffect] = [plotNotation(costs), plotNotation(effects)];
  const sentences = points.map(({ ratio }, i) => {
    const step = ratio === null ? "" : `, at a ratio of ${decimal(ratio, 5)}`;
    return `Strategy ${i + 1}: ${cost} ${writeCost(costs[i])}, ${effect} ${writeEffect(effects[i])}${step}.`;
  });
  const spots = points.map((_, i) => [x.at(effects[i]), y.at(costs[i])]);

  // Where points crowd, only some get their number.
  let last = [Infinity, Infinity];
  const numbers = spots.map(([across, up], i) => {
    if (Math.abs(across - last[0]) < widthOf(String(i + 1)) + 4 && Math.abs(up - last[1]) < 17) return false;
    last = [across, up];
    return label(across - 5, up - 10, String(i + 1), "end");
  });
  const title = exact ? "Efficient frontier" : "Efficient frontier, as far as it was found";
  return picture(
    width,
    bottom + 52,
    title,
    some(sentences),
    label(left, 18, shortened(cost, 40), "start", { fill: INK.soft }),
    [gridAcross(x, top, bottom, width), gridUp(y, left, right)],
    tag("polyline", {
      points: spots.map((spot) => spot.map(px).join()).join(" "),
      fill: "none",
      stroke: HUE.good,
      "stroke-width": 2,
    }),
    spots.map(([across, up], i) => tag("g", {}, tag("title", {}, sentences[i]), dot(across, up, HUE.good))),
    numbers,
    label((left + right) / 2, bottom + 37, shortened(effect, 40)),
  );
}

/** Dashes tell the curves apart without their colours. */
const PENS = [
  [HUE.good, undefined],
  [HUE.bad, "7 3"],
  [PAINT.utility.stroke, "2 2"],
  [PAINT.chance.stroke, "7 2 2 2"],
  [INK.text, "4 4"],
] as const;

/** Draws the chance that each strategy is the best against the price of the effect, for the first and the four highest others. */
export function drawAcceptability(uncertainty: Uncertainty, options?: DrawAcceptabilityOptions): string {
  if (uncertainty?.withheld)
    throw new LimidError("invalid_option", `There are no curves to draw. ${uncertainty.withheld}`);
  const curves = uncertainty?.acceptability;
  requireResult("uncertainty, with cost and effect", curves?.length ? curves : undefined);
  const peaks = curves[0].probabilities.map((_, k) => Math.max(...curves.map(({ probabilities }) => probabilities[k])));
  const areas = peaks.map((_, k) => (k ? curves.reduce((sum, at) => sum + at.probabilities[k], 0) : Infinity));
  const reaching = [...areas.keys()].filter((k) => areas[k] > 0).sort((a, b) => areas[b] - areas[a]);
  const shown = reaching.slice(0, PENS.length).sort((a, b) => a - b);
  const width = chartWidth(options);
  const [top, bottom, right] = [84, 304, width - 24];
  const name = (k: number): string => `Strategy ${options?.numbers?.[k] ?? k + 1}`;
  const y = axis([0, 1], bottom, top, 30);
  const left = gutter(y);
  const prices = curves.map(({ price }) => price);
  const x = axis(prices, left, right);
  const write = plotNotation(prices);
  const pen = (i: number) => ({ "stroke-width": 2, "stroke-dasharray": PENS[i][1] });
  const sentences = shown.map((k) => {
    const { price } = curves.find(({ probabilities }) => probabilities[k] === peaks[k]) as (typeof curves)[0];
    return `${name(k)} is likeliest to be the best at a price of ${write(price)}: ${percent(peaks[k])}.`;
  });
  const others = reaching.length - shown.length;
  const margin = Math.min(left, width / 20);
  const keys = legend(
    margin,
    18,
    shown.map((k, i) => [(at, up) => line(at - 9, up, at + 9, up, PENS[i][0], pen(i)), name(k)]),
    width,
  );
  const heading = `Chance of being the best${others ? ` (${others} lower curves are left out)` : ""}`;
  const brief = `Chance of being the best (top ${shown.length})`;
  return picture(
    width,
    bottom + 52 + keys.extra,
    "Acceptability curves",
    some(sentences),
    keys.marks,
    lowered(
      keys.extra,
      legend(margin, 40, [[(at, up) => dot(at, up, INK.soft), "The best on average at that price"]], width).marks,
      label(left, 68, others && left + widthOf(heading) > width ? brief : heading, "start", { fill: INK.soft }),
      [gridAcross(x, top, bottom, width), gridUp(y, left, right)],
      shown.map((k, i) => {
        const spots = curves.map(({ price, probabilities }) => [x.at(price), y.at(probabilities[k])]);
        const points = spots.map((spot) => spot.map(px).join()).join(" ");
        return tag(
          "g",
          {},
          tag("title", {}, sentences[i]),
          tag("polyline", { points, fill: "none", stroke: PENS[i][0], ...pen(i) }),
          spots.map(([across, up], at) => curves[at].best === k && dot(across, up, PENS[i][0])),
        );
      }),
      label((left + right) / 2, bottom + 37, "Price of one unit of effect"),
    ),
  );
}
