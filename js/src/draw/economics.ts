import type { Frontier, FrontierOptions, Uncertainty } from "../analysis-types.js";
import { decimal, percent, plotNotation } from "../text.js";
import { requireResult } from "./arguments.js";
import { axis, type ChartOptions, chartWidth, gridAcross, gridUp, gutter, legend, lowered } from "./axis.js";
import { curvesOf, dot, featured, type NumberedOptions, numberOf, PENS, pointsOf, requireTrade } from "./pens.js";
import { HUE, INK, label, line, picture, shortened, some, tag, widthOf } from "./svg.js";

/** The two criteria, as they were given to `frontier`. */
export type DrawFrontierOptions = Pick<FrontierOptions, "cost" | "effect"> & ChartOptions;

export type DrawAcceptabilityOptions = NumberedOptions;

export interface DrawValueOfInformationOptions extends ChartOptions {
  /** Marks this price. */
  price?: number;
}

/** Draws each strategy's cost against its effect, so that the slopes between them are the ratios. Those that are dominated are hollow. */
export function drawFrontier(frontier: Frontier, options: DrawFrontierOptions): string {
  requireResult("frontier", frontier?.points?.[0]?.criteria && frontier.points);
  const { points, dominated = [], exact } = frontier;
  requireTrade(points[0].criteria, options, "frontier");
  const { cost, effect } = options;
  const all = [...points, ...dominated.map((each) => ({ ...each, ratio: undefined }))];
  const [costs, effects] = [cost, effect].map((name) => all.map(({ criteria }) => criteria[name]));
  const width = chartWidth(options);
  const [top, bottom, right] = [34, 314, width - 24];
  const y = axis(costs, bottom - 10, top + 20, 30);
  const left = gutter(y);
  const x = axis(effects, left + 32, right - 10);
  const [writeCost, writeEffect] = [plotNotation(costs), plotNotation(effects)];
  const sentences = all.map(({ ratio }, i) => {
    const step = ratio === undefined ? ", dominated" : ratio === null ? "" : `, at a ratio of ${decimal(ratio, 5)}`;
    return `Strategy ${i + 1}: ${cost} ${writeCost(costs[i])}, ${effect} ${writeEffect(effects[i])}${step}.`;
  });
  const spots = all.map((_, i) => [x.at(effects[i]), y.at(costs[i])]);

  // Where points crowd, only some get their number.
  const numbered: number[][] = [];
  const numbers = spots.map(([across, up], i) => {
    if (numbered.some(([x, y]) => Math.abs(across - x) < widthOf(String(i + 1)) + 4 && Math.abs(up - y) < 17))
      return false;
    numbered.push([across, up]);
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
      points: pointsOf(spots.slice(0, points.length)),
      fill: "none",
      stroke: HUE.good,
      "stroke-width": 2,
    }),
    spots.map(([cx, cy], i) => {
      const mark =
        i < points.length ? dot(cx, cy, HUE.good) : tag("circle", { cx, cy, r: 3.5, fill: "none", stroke: INK.soft });
      return tag("g", {}, tag("title", {}, sentences[i]), mark);
    }),
    numbers,
    label((left + right) / 2, bottom + 37, shortened(effect, 40)),
  );
}

/** Draws the chance that each strategy is the best against the price of the effect, for the first and the four highest others. */
export function drawAcceptability(uncertainty: Uncertainty, options?: DrawAcceptabilityOptions): string {
  const curves = curvesOf(uncertainty);
  const peaks = curves[0].probabilities.map((_, k) => Math.max(...curves.map(({ probabilities }) => probabilities[k])));
  const reaching = [...peaks.keys()].filter((k) => k === 0 || peaks[k] > 0);
  const pens = featured(uncertainty);
  const shown = pens.filter((k) => reaching.includes(k));
  const inkOf = (k: number): string => PENS[pens.indexOf(k)][0];
  const width = chartWidth(options);
  const [top, bottom, right] = [84, 304, width - 24];
  const name = (k: number): string => `Strategy ${numberOf(k, options)}`;
  const y = axis([0, 1], bottom, top, 30);
  const left = gutter(y);
  const prices = curves.map(({ price }) => price);
  const x = axis(prices, left, right);
  const write = plotNotation(prices);
  const pen = (k: number) => ({ "stroke-width": 2, "stroke-dasharray": PENS[pens.indexOf(k)][1] });
  const sentences = shown.map((k) => {
    const { price } = curves.find(({ probabilities }) => probabilities[k] === peaks[k]) as (typeof curves)[0];
    return `${name(k)} is likeliest to be the best at a price of ${write(price)}: ${percent(peaks[k])}.`;
  });
  const others = reaching.length - shown.length;
  const margin = Math.min(left, width / 20);
  const keys = legend(
    margin,
    18,
    shown.map((k) => [(at, up) => line(at - 9, up, at + 9, up, inkOf(k), pen(k)), name(k)]),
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
        return tag(
          "g",
          {},
          tag("title", {}, sentences[i]),
          tag("polyline", { points: pointsOf(spots), fill: "none", stroke: inkOf(k), ...pen(k) }),
          spots.map(([across, up], at) => curves[at].best === k && dot(across, up, inkOf(k))),
        );
      }),
      label((left + right) / 2, bottom + 37, "Price of one unit of effect"),
    ),
  );
}

/** Draws what learning all the parameters would gain against the price of the effect, with a band of two standard errors. */
export function drawValueOfInformation(uncertainty: Uncertainty, options?: DrawValueOfInformationOptions): string {
  const curves = curvesOf(uncertainty);
  const edge = (errors: number): number[] =>
    curves.map((at) => Math.max(at.valueOfPerfectInformation + errors * at.standardError, 0));
  const [prices, values] = [curves.map(({ price }) => price), edge(0)];
  const width = chartWidth(options);
  const [top, bottom, right] = [40, 260, width - 24];
  const y = axis([0, Math.max(...edge(2)) || 1], bottom, top, 30);
  const left = gutter(y);
  const x = axis(prices, left, right);
  const spots = (heights: number[]): number[][] => heights.map((height, i) => [x.at(prices[i]), y.at(height)]);
  const peak = values.indexOf(Math.max(...values));
  const { price = Number.NaN } = options ?? {};
  return picture(
    width,
    bottom + 52,
    "Value of perfect information",
    `It is highest at a price of ${plotNotation(prices)(prices[peak])}: ${decimal(values[peak], 4)}.`,
    label(Math.min(left, width / 20), 18, "Value of perfect information", "start", { fill: INK.soft }),
    [gridAcross(x, top, bottom, width), gridUp(y, left, right)],
    tag("polygon", { points: pointsOf([...spots(edge(2)), ...spots(edge(-2)).reverse()]), fill: HUE.pale }),
    price >= prices[0] &&
      price <= prices[prices.length - 1] &&
      tag(
        "g",
        {},
        tag("title", {}, `Price ${decimal(price, 6)}`),
        line(x.at(price), top, x.at(price), bottom, INK.text, { "stroke-dasharray": "6 4" }),
      ),
    tag("polyline", { points: pointsOf(spots(values)), fill: "none", stroke: HUE.good, "stroke-width": 2 }),
    curves.length === 1 && dot(x.at(prices[0]), y.at(values[0]), HUE.good),
    label((left + right) / 2, bottom + 37, "Price of one unit of effect"),
  );
}
