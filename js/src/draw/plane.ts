import type { FrontierOptions, Uncertainty } from "../analysis-types.js";
import { LimidError } from "../error.js";
import { decimal } from "../text.js";
import { requireResult } from "./arguments.js";
import { axis, chartWidth, gridAcross, gridUp, gutter, type Key, legend, lowered } from "./axis.js";
import { dot, featured, type NumberedOptions, numberOf, PENS, requireEstimates, requireTrade } from "./pens.js";
import { type Content, INK, label, line, picture, px, shortened, some, tag } from "./svg.js";

export interface DrawPlaneOptions extends Pick<FrontierOptions, "cost" | "effect">, NumberedOptions {
  /** The index among `strategies` of the one that the others are compared with; by default the cheapest on average. */
  comparator?: number;
  /** Draws the line on which the further cost is this much for each further unit of the effect. */
  price?: number;
}

const MOST_DRAWS = 1000;
const mean = (values: number[]): number => values.reduce((sum, x) => sum + x / values.length, 0);

/** Draws the cost-effectiveness plane: at each draw, how much more each strategy costs and achieves than the comparator. */
export function drawPlane(uncertainty: Uncertainty, options: DrawPlaneOptions): string {
  requireEstimates(uncertainty, "samples");
  const samples = uncertainty?.samples?.criteria as Record<string, number[]>[];
  requireResult("uncertainty, with samples", samples);
  requireTrade(samples[0], options, "uncertainty");
  const { cost, effect, price } = options;
  const bills = samples.map((own) => mean(own[cost]));
  const { comparator = bills.indexOf(Math.min(...bills)) } = options;
  const refuse = (path: string, what: string): LimidError =>
    new LimidError("invalid_option", `The option ${path} must be ${what}.`, { path });
  if (!Number.isInteger(comparator) || !samples[comparator])
    throw refuse("comparator", `the index of one of the strategies, from 0 to ${samples.length - 1}`);
  if (price !== undefined && !(Number.isFinite(price) && price >= 0)) throw refuse("price", "a number, 0 or more");

  const clouds = featured(uncertainty).flatMap((k, pen) => {
    const [costs, effects] = [cost, effect].map((name) =>
      samples[k][name].map((x, i) => x - samples[comparator][name][i]),
    );
    const cloud = { costs: costs.slice(0, MOST_DRAWS), effects: effects.slice(0, MOST_DRAWS) };
    return k === comparator
      ? []
      : { ...cloud, number: numberOf(k, options), ink: PENS[pen][0], middle: [mean(effects), mean(costs)] };
  });
  const width = chartWidth(options);
  const [top, bottom, right] = [62, 382, width - 24];
  const [allCosts, allEffects] = [
    [0, ...clouds.flatMap(({ costs }) => costs)],
    [0, ...clouds.flatMap(({ effects }) => effects)],
  ];
  const y = axis(allCosts, bottom - 10, top + 10, 30);
  const left = gutter(y);
  const x = axis(allEffects, left + 10, right - 10);
  const base = `strategy ${numberOf(comparator, options)}`;
  const sentences = clouds.map(
    ({ number, middle }) =>
      `Strategy ${number} has on average ${decimal(middle[1], 4)} more ${cost} and ${decimal(middle[0], 4)} more ${effect} than ${base}.`,
  );
  const dashed = { "stroke-width": 1.5, "stroke-dasharray": "6 4" };
  const keys = clouds.map(({ number, ink }): Key => [(at, up) => dot(at, up, ink), `Strategy ${number}`]);
  if (price !== undefined)
    keys.push([(at, up) => line(at - 9, up, at + 9, up, INK.text, dashed), `Price ${decimal(price, 6)}`]);
  const { marks, extra } = legend(Math.min(left, width / 20), 18, keys, width);
  // The line of the price ends where it leaves the draws, across or up.
  const ends = [Math.min, Math.max].map((furthest, side) => {
    const [across, up] = [furthest(...allEffects), furthest(...allCosts)];
    const reach = price ? (side ? Math.min : Math.max)(across, up / price) : across;
    return [x.at(reach), y.at(reach * (price ?? 0))];
  });
  // Where the means crowd, only the first is marked.
  const marked: number[][] = [];
  const marker = (cx: number, cy: number, number: number, stroke: string): Content => {
    if (marked.some(([across, up]) => Math.max(Math.abs(across - cx), Math.abs(up - cy)) < 18)) return false;
    marked.push([cx, cy]);
    return [
      tag("circle", { cx, cy, r: 10, fill: INK.paper, stroke, "stroke-width": 2 }),
      label(cx, cy, String(number)),
    ];
  };
  return picture(
    width,
    bottom + 52 + extra,
    "Cost-effectiveness plane",
    some(sentences),
    marks,
    lowered(
      extra,
      label(Math.min(left, width / 20), 44, `${shortened(cost, width < 400 ? 12 : 40)}, beyond ${base}`, "start", {
        fill: INK.soft,
      }),
      [gridAcross(x, top, bottom, width), gridUp(y, left, right)],
      [line(left, y.at(0), right, y.at(0), INK.line), line(x.at(0), top, x.at(0), bottom, INK.line)],
      // One path of strokes with no length is a fifth of the text of as many circles.
      clouds.map(({ costs, effects, ink }, i) => {
        const d = costs.map((own, draw) => `M${px(x.at(effects[draw]))} ${px(y.at(own))}h0`).join("");
        return tag(
          "path",
          { d, stroke: ink, "stroke-width": 3, "stroke-linecap": "round", opacity: "0.55" },
          tag("title", {}, sentences[i]),
        );
      }),
      price !== undefined && line(ends[0][0], ends[0][1], ends[1][0], ends[1][1], INK.text, dashed),
      clouds.map(({ middle, number, ink }) => marker(x.at(middle[0]), y.at(middle[1]), number, ink)),
      label((left + right) / 2, bottom + 37, `${shortened(effect, width < 400 ? 12 : 40)}, beyond ${base}`),
    ),
  );
}
