import type { Bar, Sensitivity, Series, Tornado } from "../analysis-types.js";
import { measured, parameterName, plotNotation, range } from "../text.js";
import { requireResult } from "./arguments.js";
import { axis, type ChartOptions, chartWidth, gridAcross, gridUp, gutter, type Key, legend } from "./axis.js";
import { HUE, INK, label, line, type Markup, picture, px, shortened, shortener, some, tag, widthOf } from "./svg.js";

export interface DrawTornadoOptions extends ChartOptions {
  /** How many of the longest bars to draw; 12 by default. */
  bars?: number;
}

const [ROW, LINE] = [28, 16];
const ring = (x: number, y: number): Markup =>
  tag("circle", { cx: x, cy: y, r: 4, fill: INK.paper, stroke: INK.text, "stroke-width": 1.6 });
const swatch =
  (fill: string) =>
  (x: number, y: number): Markup =>
    tag("rect", { x: x - 6, y: y - 6, width: 12, height: 12, fill });
const caption = ({ exact, complete, lead }: Series & { lead?: number | null }): string =>
  `${typeof lead === "number" ? "Lead of the best strategy" : "Best expected utility"}${exact ? "" : " found"}${complete ? "" : " (stopped early)"}`;

/** Draws how far each parameter moves the optimum, the farthest on top. */
export function drawTornado(tornado: Tornado, { bars: most = 12, maxWidth }: DrawTornadoOptions = {}): string {
  requireResult("tornado", tornado?.bars);
  const bars = tornado.bars.slice(0, most);
  const ranges = bars.map(({ from, to }) => range(from, to));
  const shortNames = (most: number): string[] => bars.map(parameterName).map(shortener(bars.map(parameterName), most));
  const rangesAt = 28 + Math.max(0, ...shortNames(56).map(widthOf));
  const beside = rangesAt + 16 + Math.max(0, ...ranges.map(widthOf));
  const usual = Math.max(beside + 380, 640);
  const width = chartWidth({ maxWidth }, usual);
  // Where there is no room beside a bar, its name and its range take two lines above it.
  const isStacked = width < beside + 240;
  const names = shortNames(isStacked ? Math.floor((width - 20) / 7) : 56);
  const [left, row] = isStacked ? [14, ROW + 2 * LINE] : [beside, ROW];
  const keys: Key[] = [
    [swatch(HUE.pale), "At the low end"],
    [swatch(HUE.good), "At the high end"],
    [ring, "The strategy changes"],
  ];
  const { marks, extra } = legend(14, 18, keys, width);
  const [top, bottom] = [44 + extra, 44 + extra + row * bars.length];
  const ends = bars.flatMap(({ low, high }) => [measured(low), measured(high)]);
  const x = axis([measured(tornado), ...ends], left + 6, width - 24);
  const write = plotNotation([measured(tornado), ...ends]);
  const base = x.at(measured(tornado));

  const drawBar = ({ low, high }: Bar, y: number): Markup[] => {
    // Where both ends lie on one side, each gets half the height.
    const split = (x.at(measured(low)) - base) * (x.at(measured(high)) - base) > 0;
    return [low, high].flatMap((point, i) => {
      const [end, middle, height] = [x.at(measured(point)), split ? y + 9 * i - 4.5 : y, split ? 9 : 18];
      const box = { x: Math.min(end, base), y: middle - height / 2, width: Math.abs(end - base), height };
      return [
        tag("rect", { ...box, fill: i ? HUE.good : HUE.pale }),
        ...(point.strategyChanges ? [ring(end, middle)] : []),
      ];
    });
  };
  const sentences = bars.map(
    ({ low, high, ...bar }, i) =>
      `${parameterName(bar)} from ${ranges[i]} moves it from ${write(measured(low))} to ${write(measured(high))}.`,
  );
  return picture(
    width,
    bottom + 52,
    "Tornado",
    some([`${caption(tornado)}: ${write(measured(tornado))}.`, ...sentences]),
    marks,
    gridAcross(x, top, bottom, width),
    line(base, top - 4, base, bottom, INK.text),
    bars.map((bar, i) => {
      const y = top + row * (i + 1) - ROW / 2;
      const [across, up] = isStacked ? [14, LINE] : [rangesAt, 0];
      const texts = [
        label(14, y - 2.2 * up, names[i], "start"),
        label(across, y - 1.2 * up, ranges[i], "start", { fill: INK.soft }),
      ];
      return tag("g", {}, tag("title", {}, sentences[i]), texts, drawBar(bar, y));
    }),
    label((left + width - 18) / 2, bottom + 37, caption(tornado)),
  );
}

/** Draws the optimum against one parameter, with the points where the strategy changes. */
export function drawSensitivity(curve: Sensitivity): string {
  requireResult("sensitivity", curve?.points);
  const { points, changes, from, to, value } = curve;
  const [width, right, top, bottom] = [720, 696, 66, 286];
  const y = axis(
    points.map(({ expectedUtility }) => expectedUtility),
    bottom - 8,
    top + 8,
    30,
  );
  const left = gutter(y);
  const x = axis([from, to], left, right);
  const spots = points.map((point) => `${px(x.at(point.value))},${px(y.at(point.expectedUtility))}`);
  const dashed = { "stroke-dasharray": "5 3" };
  const ends = [points[0], points[points.length - 1]].map((point) => point.expectedUtility);
  const [first, last] = ends.map(plotNotation(ends));
  const write = plotNotation([from, to, value, ...changes.map((change) => change.value)]);
  return picture(
    width,
    bottom + 52,
    `Sensitivity to ${parameterName(curve)}`,
    some([
      `${caption(curve)}: from ${first} to ${last}.`,
      ...changes.map((change) => `${change.decisions.join(", ")} changes at ${write(change.value)}.`),
    ]),
    legend(
      left,
      18,
      [
        [
          (middle, height) => line(middle - 7, height, middle + 7, height, INK.text, dashed),
          `In the model: ${write(value)}`,
        ],
        [ring, "The strategy changes"],
      ],
      Infinity,
    ).marks,
    label(left, 50, caption(curve), "start", { fill: INK.soft }),
    [gridAcross(x, top, bottom, width), gridUp(y, left, right)],
    from <= value && value <= to && line(x.at(value), top, x.at(value), bottom, INK.text, dashed),
    tag("polyline", { points: spots.join(" "), fill: "none", stroke: HUE.good, "stroke-width": 2 }),
    changes.map((change) => ring(x.at(change.value), y.at(change.expectedUtility))),
    label((left + right) / 2, bottom + 37, shortened(parameterName(curve), 72)),
  );
}
