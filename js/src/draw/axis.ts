import { decimal } from "../text.js";
import { type Content, INK, label, line, type Markup, tag, widthOf } from "./svg.js";

/** Maps numbers to pixels, with round ticks. */
export interface Axis {
  at(value: number): number;
  ticks: { position: number; text: string }[];
}

/** Spans the values between two pixels. The ticks are at least `room` apart, or as far as their text needs. */
export function axis(values: number[], start: number, end: number, room?: number): Axis {
  let low = values.reduce((a, b) => Math.min(a, b));
  let high = values.reduce((a, b) => Math.max(a, b));
  if (!(high - low > 1e-12 * Math.abs(high)))
    [low, high] = [low - (Math.abs(low) / 10 || 1), high + (Math.abs(high) / 10 || 1)];
  const at = (value: number): number => start + ((value - low) / (high - low)) * (end - start);
  const power = 10 ** Math.floor(Math.log10((high - low) / 10));
  for (const step of [1, 2, 5, 10, 20, 50, 100].map((multiple) => multiple * power)) {
    const first = Math.ceil(low / step - 1e-9);
    const ticks = Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, i) => (first + i) * step).map(
      (value) => ({ position: at(value), text: decimal(value, 14) }),
    );
    const needed =
      room ?? Math.max(Math.min(56, Math.abs(end - start) / 6), ...ticks.map(({ text }) => widthOf(text) + 16));
    if (Math.abs(at(low + step) - start) >= needed) return { at, ticks };
  }
  return { at, ticks: [] };
}

/** Upright grid lines between two heights, with their numbers below. A number that would pass the width is left out. */
export function gridAcross({ ticks }: Axis, top: number, bottom: number, width: number): Markup[] {
  return ticks.flatMap(({ position, text }) => [
    line(position, top, position, bottom, INK.grid),
    ...(Math.min(position, width - position) > widthOf(text) / 2
      ? [label(position, bottom + 16, text, "middle", { fill: INK.soft })]
      : []),
  ]);
}

/** Level grid lines between two sides, with their numbers on the left. */
export function gridUp({ ticks }: Axis, left: number, right: number): Markup[] {
  return ticks.flatMap(({ position, text }) => [
    line(left, position, right, position, INK.grid),
    label(left - 8, position, text, "end", { fill: INK.soft }),
  ]);
}

/** The room that the numbers of `gridUp` take. */
export const gutter = ({ ticks }: Axis): number => 20 + Math.max(16, ...ticks.map(({ text }) => widthOf(text)));

export interface ChartOptions {
  /** Lays the chart out within this many pixels, from 260, as for a phone. */
  maxWidth?: number;
}

export function chartWidth({ maxWidth }: ChartOptions = {}, usual = 720): number {
  return typeof maxWidth === "number" && maxWidth < usual ? Math.max(maxWidth, 260) : usual;
}

export type Key = [mark: (x: number, y: number) => Markup, text: string];

const LEGEND_ROW = 20;

/** Rows of keys, each a small mark, drawn about the given middle, and its meaning. `extra` is the height of the later rows. */
export function legend(left: number, y: number, keys: Key[], width: number): { marks: Markup[]; extra: number } {
  let [x, extra] = [left, 0];
  const marks = keys.flatMap(([mark, text]) => {
    if (x > left && x + 20 + widthOf(text) > width) [x, extra] = [left, extra + LEGEND_ROW];
    const drawn = [mark(x + 7, y + extra), label(x + 20, y + extra, text, "start")];
    x += 36 + widthOf(text);
    return drawn;
  });
  return { marks, extra };
}

/** Makes room above for the later rows of a legend. */
export const lowered = (by: number, ...content: Content[]): Content =>
  by > 0 ? tag("g", { transform: `translate(0 ${by})` }, content) : content;
