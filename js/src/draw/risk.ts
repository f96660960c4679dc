import type { Analysis, Outcome } from "../analysis-types.js";
import { decimal, estimate, percent, plotNotation } from "../text.js";
import { requireResult } from "./arguments.js";
import { axis, type ChartOptions, chartWidth, gridAcross, gridUp, gutter, legend, lowered } from "./axis.js";
import { HUE, INK, label, line, type Markup, picture, px, some, tag } from "./svg.js";

const BARS = 80;
const DASHED = { "stroke-width": 1.5, "stroke-dasharray": "5 3" };

/** Draws the probability of each total utility, and below it that of doing no better. */
export function drawRisk(analysis: Analysis, options?: ChartOptions): string {
  requireResult("analyze", analysis?.distribution);
  const width = chartWidth(options);
  const right = width - 24;
  const { distribution, expectedUtility, conditionalValueAtRisk, alpha, precision } = analysis;
  const [low, high] = [distribution[0].utility, distribution[distribution.length - 1].utility];
  // A round width gives each bin equally many whole numbers.
  const power = 10 ** Math.floor(Math.log10((high - low) / BARS));
  const step = power * ([1, 2, 5].find((multiple) => multiple * power * BARS >= high - low) ?? 10);
  const crowded = distribution.some(
    ({ utility }, i) => i > 0 && utility - distribution[i - 1].utility < (high - low) / 90,
  );
  const bars = crowded ? histogram(distribution, step) : distribution;

  const chance = axis([0, 1.08 * Math.max(...bars.map(({ probability }) => probability))], 206, 66, 26);
  const total = axis([0, 1], 376, 266, 22);
  const left = gutter(chance);
  const x = axis([low - step, high + step], left, right);
  const barWidth = crowded ? 0.9 * (x.at(low + step) - x.at(low)) : 6;

  let sum = 0;
  const stairs = distribution.map(({ utility, probability }) => {
    sum += probability;
    return `H${px(x.at(utility))}V${px(total.at(sum))}`;
  });
  const size = distribution.reduce((mean, { utility, probability }) => mean + probability * Math.abs(utility), 0);
  const write = plotNotation([expectedUtility, ...bars.map(({ utility }) => utility)], size);
  const mean = (value: number, error: number): string => (error ? estimate(value, error) : write(value));
  const tailError = precision.distribution === "sampled" ? analysis.conditionalValueAtRiskError : 0;
  const marks: [value: number, colour: string, text: string][] = [
    [expectedUtility, INK.text, `Mean ${mean(expectedUtility, analysis.standardError)}`],
    [
      conditionalValueAtRisk,
      HUE.bad,
      `Mean of the worst ${percent(alpha)}: ${mean(conditionalValueAtRisk, tailError)}`,
    ],
  ];
  const key =
    (colour: string) =>
    (middle: number, y: number): Markup =>
      line(middle - 7, y, middle + 7, y, colour, DASHED);
  const how = precision.distribution === "exact" ? "" : ` (${precision.distribution})`;
  const listed = bars.map(
    ({ utility, probability }) => `${crowded ? "About " : ""}${write(utility)}: ${percent(probability)}.`,
  );
  const keys = legend(
    Math.min(left, width / 20),
    18,
    marks.map(([, colour, text]) => [key(colour), text]),
    width,
  );
  return picture(
    width,
    428 + keys.extra,
    `Risk profile${how}`,
    some([...marks.map(([, , text]) => `${text}.`), ...listed]),
    keys.marks,
    lowered(
      keys.extra,
      label(left, 50, crowded ? `Probability, in bins of ${decimal(step, 3)}` : "Probability", "start", {
        fill: INK.soft,
      }),
      [gridAcross(x, 66, 206, width), gridUp(chance, left, right)],
      bars.map(({ utility, probability }, i) => {
        // Even the rarest outcome shows.
        const height = Math.max(206 - chance.at(probability), 1);
        return tag(
          "rect",
          { x: x.at(utility) - barWidth / 2, y: 206 - height, width: barWidth, height, fill: HUE.good },
          tag("title", {}, listed[i]),
        );
      }),
      label(left, 250, "Probability of this or less", "start", { fill: INK.soft }),
      [gridAcross(x, 266, 376, width), gridUp(total, left, right)],
      tag("path", {
        d: `M${px(left)} 376${stairs.join("")}H${right}`,
        fill: "none",
        stroke: HUE.good,
        "stroke-width": 2,
      }),
      marks.map(([value, colour]) => [
        line(x.at(value), 62, x.at(value), 206, colour, DASHED),
        line(x.at(value), 262, x.at(value), 376, colour, DASHED),
      ]),
      label((left + right) / 2, 413, `Total utility${how}`),
    ),
  );
}

function histogram(distribution: Outcome[], step: number): Outcome[] {
  const bins = new Map<number, number>();
  for (const { utility, probability } of distribution) {
    const bin = Math.round(utility / step);
    bins.set(bin, (bins.get(bin) ?? 0) + probability);
  }
  return [...bins].map(([bin, probability]) => ({ utility: bin * step, probability }));
}
