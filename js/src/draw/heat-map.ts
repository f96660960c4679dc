// A policy over two numeric observations, as a grid with a colour for each action.

import { risingStates } from "../numbers.js";
import type { Grid } from "../rules.js";
import { INK, label, type Markup, tag, widthOf } from "./svg.js";

/** A part of a drawing, with the sentences that describe it. */
export interface Drawn {
  marks: Markup[];
  sentences: string[];
  right: number;
  bottom: number;
}

const LINE = 22;
/** A grid that would pass these gets small cells without text. */
const MOST = { width: 1100, height: 1400, keys: 12, sentences: 60 };
const SMALL_GRID = 600;

/** Whole pixels leave no seams between cells. */
const smallCell = (count: number): number => Math.floor(SMALL_GRID / count) || SMALL_GRID / count;

export function drawHeatMap(
  decision: string,
  { observes, rows, columns, cells }: Grid,
  short: (name: string) => string,
  margin: number,
  top: number,
): Drawn {
  const taken = [...new Set(cells.flat())].filter((action) => action !== undefined);
  const rising = risingStates(taken);
  const actions = rising ?? taken;
  // Text stays legible on all of these. Numbers get darker, and names differ in hue.
  const colours = new Map(
    actions.map((action, i) => {
      const share = i / Math.max(actions.length - 1, 1);
      return [
        action,
        rising ? `hsl(207,75%,${(96 - 36 * share).toFixed(1)}%)` : `hsl(${(207 + 137 * i) % 360},65%,82%)`,
      ];
    }),
  );
  const widest = (texts: string[]): number =>
    Math.ceil(texts.reduce((most, text) => Math.max(most, widthOf(short(text))), 0)) + 10;
  const roomy = widest([...columns, ...actions]);
  const hasText = roomy * columns.length <= MOST.width && LINE * rows.length <= MOST.height;
  const width = hasText ? roomy : Math.min(roomy, smallCell(columns.length));
  const height = hasText ? LINE : Math.min(LINE, smallCell(rows.length));
  const [down, across] = observes.map(short);
  const [left, gridTop] = [margin + widest([...rows, `${down} ↓`]), top + 3 * LINE];
  const soft = { fill: INK.soft };
  const marks = [
    label(margin, top + LINE / 2, short(decision), "start", { "font-weight": "bold" }),
    label(left, top + 1.5 * LINE, `${across} →`, "start"),
    label(left - 6, top + 2.5 * LINE, `${down} ↓`, "end"),
  ];
  const [columnStride, rowStride] = [Math.ceil(widest(columns) / width), Math.ceil(LINE / height)];
  for (const [j, span] of columns.entries()) {
    if (j % columnStride > 0) continue;
    const x = left + (hasText ? j + 0.5 : j) * width;
    marks.push(label(x, top + 2.5 * LINE, short(span), hasText ? "middle" : "start", soft));
  }
  const sentences: string[] = [];
  for (const [i, row] of cells.entries()) {
    const y = gridTop + i * height;
    if (i % rowStride === 0) marks.push(label(left - 6, y + height / 2, short(rows[i]), "end", soft));
    // Small cells that are alike make one mark, which keeps the drawing small.
    const starts = [...row.keys()].filter((j) => hasText || j === 0 || row[j] !== row[j - 1]);
    for (const [k, j] of starts.entries()) {
      const [action, count] = [row[j], (starts[k + 1] ?? row.length) - j];
      if (action === undefined) continue;
      const spans = count > 1 ? `${columns[j]} through ${columns[j + count - 1]}` : columns[j];
      const sentence = `If ${down} is ${rows[i]} and ${across} is ${spans}, ${short(decision)}: ${short(action)}.`;
      if (sentences.length <= MOST.sentences) sentences.push(sentence);
      const box = { x: left + j * width, y, width: count * width, height, fill: colours.get(action) };
      marks.push(tag("rect", { ...box, stroke: hasText ? INK.paper : undefined }, tag("title", {}, sentence)));
      if (hasText) marks.push(label(box.x + width / 2, y + height / 2, short(action)));
    }
  }
  let [right, bottom] = [
    left + columns.length * width + (hasText ? 0 : widest(columns)),
    gridTop + rows.length * height,
  ];
  const keyStride = Math.ceil(actions.length / MOST.keys);
  const keys = hasText ? [] : actions.filter((_, i) => i % keyStride === 0 || i === actions.length - 1);
  for (const [k, action] of keys.entries()) {
    const y = gridTop + k * LINE;
    marks.push(tag("rect", { x: right, y, width: LINE, height: LINE, fill: colours.get(action), stroke: INK.paper }));
    marks.push(label(right + LINE + 6, y + LINE / 2, short(action), "start"));
    bottom = Math.max(bottom, y + LINE);
  }
  if (keys.length > 0) right += LINE + widest(keys);
  return {
    marks,
    sentences,
    right: Math.max(right, left + widest([`${across} →`]), margin + widest([decision]) * 1.1),
    bottom,
  };
}
