import type { Trace } from "../analysis-types.js";
import { LimidError } from "../error.js";
import { own } from "../policy.js";
import { percent } from "../text.js";
import { requireResult } from "./arguments.js";
import { axis, type ChartOptions, chartWidth, gridAcross, gridUp, gutter, type Key, legend, lowered } from "./axis.js";
import { pointsOf } from "./pens.js";
import { INK, label, picture, shortened, shortener, some, tag } from "./svg.js";

export interface DrawTraceOptions extends ChartOptions {
  /** By default the first of the trace's nodes. */
  node?: string;
}

/** Dark and light in turn, so that neighbours differ without their colours. */
const FILLS = ["#0b6fbf", "#f3c677", "#c2410c", "#b9bfcc", "#2b7d44", "#a9cdee", "#6b4c9a", "#bfe3c6"];
const MOST_STEPS = 600;

/** Draws the shares of a node's states, step by step, one above the other. */
export function drawTrace(trace: Trace, options?: DrawTraceOptions): string {
  requireResult("trace", trace?.nodes && trace.expectedUtility);
  const node = options?.node ?? Object.keys(trace.nodes)[0];
  const states = own(trace.nodes, node);
  if (!states)
    throw new LimidError("invalid_option", "The option node must name a node of the trace.", { path: "node" });
  const bands = bandsOf(Object.entries(states));
  const last = trace.expectedUtility.length - 1;
  const count = Math.min(last, MOST_STEPS);
  const steps = Array.from({ length: count + 1 }, (_, k) => Math.round((k * last) / (count || 1)));

  const width = chartWidth(options);
  const [top, bottom, right] = [62, 302, width - 24];
  const y = axis([0, 1], bottom, top, 30);
  const left = gutter(y);
  const x = axis([0, last || 1], left, right);
  x.ticks = x.ticks.filter(({ text }) => Number.isInteger(Number(text)) && Number(text) <= last);
  // A single step fills the width.
  const columns = last ? steps.map((step) => [step, x.at(step)]) : [left, right].map((across) => [0, across]);
  const sentences = bands.map(
    ([state, shares]) => `${state} goes from ${percent(shares[0])} to ${percent(shares[last])}.`,
  );
  const short = shortener(bands.map(([state]) => state));
  const keys = bands.map(
    ([state], i): Key => [
      (at, up) => tag("rect", { x: at - 6, y: up - 6, width: 12, height: 12, fill: FILLS[i] }),
      short(state),
    ],
  );
  const { marks, extra } = legend(Math.min(left, width / 20), 18, keys, width);
  let below = columns.map(() => 0);
  const areas = bands.map(([, shares], i) => {
    const above = columns.map(([step], k) => below[k] + shares[step]);
    const edge = (heights: number[]): number[][] => columns.map(([, across], k) => [across, y.at(heights[k])]);
    const points = pointsOf([...edge(above), ...edge(below).reverse()]);
    below = above;
    return tag("polygon", { points, fill: FILLS[i] }, tag("title", {}, sentences[i]));
  });
  return picture(
    width,
    bottom + 52 + extra,
    `Trace of ${node}`,
    some(sentences),
    marks,
    lowered(
      extra,
      label(left, 44, `Shares of ${shortened(node, width < 400 ? 14 : 40)}`, "start", { fill: INK.soft }),
      [gridAcross(x, top, bottom, width), gridUp(y, left, right)],
      areas,
      label((left + right) / 2, bottom + 37, "Step"),
    ),
  );
}

type Band = [state: string, shares: number[]];

/** Where the states are too many, the rarest are one band, in the place of the first of them. */
function bandsOf(states: Band[]): Band[] {
  if (states.length <= FILLS.length) return states;
  const areas = states.map(([, shares]) => shares.reduce((sum, share) => sum + share));
  const rare = new Set([...areas.keys()].sort((a, b) => areas[b] - areas[a]).slice(FILLS.length - 1));
  const together = states[0][1].map((_, step) => [...rare].reduce((sum, k) => sum + states[k][1][step], 0));
  const first = states.findIndex((_, k) => rare.has(k));
  return states.flatMap((band, k): Band[] =>
    k === first ? [[`${rare.size} other states`, together]] : rare.has(k) ? [] : [band],
  );
}
