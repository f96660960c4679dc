// The classic picture of a decision tree: boxes for decisions, circles for chances and triangles for ends.

import { LimidError } from "../error.js";

import { type Listed, listing, type TreeOptions } from "../tree-listing.js";
import type { Branch, BranchInput } from "../types.js";
import { PAINT } from "./shapes.js";
import { HUE, INK, label, type Markup, picture, px, shortened, some, tag, widthOf } from "./svg.js";

export type DrawTreeOptions = TreeOptions;

const [MARGIN, ROW, BEND, GAP, RADIUS, RISE] = [12, 42, 22, 8, 7, 10];

/** What stands at the two ends of a branch, above and below its line. */
interface Texts {
  name: string;
  numbers: string;
  fork: string;
  value: string;
}

/**
 * Draws the result of `rollback`, or a model that is a tree, from left to right.
 * Each branch has its name above its chance and payoff. Each fork has its name above its value.
 */
export function drawTree(source: { tree?: BranchInput; title?: string }, options: DrawTreeOptions = {}): string {
  if (!["object", "number", "string"].includes(typeof (source?.tree ?? undefined))) {
    throw new LimidError(
      "invalid_option",
      "This drawing needs a model with a tree, or the result of rollback. Await that, and pass it whole.",
    );
  }
  const root = listing(source.tree as Branch, options);
  const lefts = columnsOf(root);
  const [marks, sentences]: [Markup[], string[]] = [[], []];
  let [right, bottom] = [0, MARGIN];
  const place = (branch: Listed, depth: number): number => {
    const at = sentences.push("") - 1;
    const heights = branch.branches.map((next) => place(next, depth + 1));
    if (heights.length === 0) bottom += ROW;
    const y = heights.length > 0 ? (heights[0] + heights[heights.length - 1]) / 2 : bottom - ROW / 2;
    const [texts, left, x] = [textsOf(branch), lefts[depth], lefts[depth + 1] - BEND - RADIUS];
    for (const [k, next] of branch.branches.entries()) {
      marks.push(
        stroke(
          next,
          `M${px(x)} ${px(y)}L${px(lefts[depth + 1])} ${px(heights[k])}h${px(lefts[depth + 2] - lefts[depth + 1] - BEND - RADIUS)}`,
        ),
      );
    }
    if (depth === 0) marks.push(stroke(branch, `M${MARGIN} ${px(y)}H${px(x)}`));
    const strong = branch.isChosen ? { "font-weight": "bold" } : {};
    const write = (x: number, y: number, text: string, anchor: string, more = {}): void => {
      if (text) marks.push(label(x, y, text, anchor, more));
    };
    write(left + GAP / 2, y - RISE, texts.name, "start", strong);
    write(left + GAP / 2, y + RISE, texts.numbers, "start", { fill: INK.soft });
    if (heights.length > 0) {
      write(x - RADIUS - GAP / 2, y - RISE, texts.fork, "end", { fill: PAINT[branch.kind ?? "chance"].stroke });
      write(x - RADIUS - GAP / 2, y + RISE, texts.value, "end", { "font-weight": "bold" });
    } else {
      const text = [texts.value, texts.fork].filter(Boolean).join("  ");
      write(x + RADIUS + GAP, y, text, "start");
      right = Math.max(right, x + RADIUS + GAP + widthOf(text));
    }
    symbols.push(symbolOf(branch, x, y));
    sentences[at] =
      `${[texts.name, texts.numbers, texts.fork, texts.value && `worth ${texts.value}`].filter(Boolean).join(", ")}${branch.isChosen ? ", chosen" : ""}.`;
    return y;
  };
  const symbols: Markup[] = [];
  place(root, 0);
  return picture(right + MARGIN, bottom + MARGIN, source.title ?? "Decision tree", some(sentences), marks, symbols);
}

function textsOf({ name, chance, pays, value, fork, note }: Listed): Texts {
  const numbers = [chance && `p ${shortened(chance)}`, pays && `pays ${shortened(pays, 40)}`]
    .filter(Boolean)
    .join(", ");
  return { name: shortened(name), numbers, fork: [shortened(fork), note].filter(Boolean).join(" "), value };
}

/** The left edge of the branches at each depth, and one more. Bold text is a tenth wider. */
function columnsOf(root: Listed): number[] {
  const lefts = [MARGIN];
  for (let level = [root]; level.length > 0; level = level.flatMap(({ branches }) => branches)) {
    const widths = level.map((branch) => {
      const { name, numbers, fork, value } = textsOf(branch);
      const [above, below] = branch.branches.length > 0 ? [widthOf(fork), widthOf(value)] : [0, 0];
      return Math.max(1.1 * widthOf(name) + above, widthOf(numbers) + 1.1 * below);
    });
    lefts.push(lefts[lefts.length - 1] + widths.reduce((a, b) => Math.max(a, b)) + 3 * GAP + 2 * RADIUS + BEND);
  }
  return lefts;
}

/** The branches that the strategy can come to are heavy. An action that it rejects is dashed. */
function stroke({ isReached, isRejected }: Listed, d: string): Markup {
  const pen = isReached ? { stroke: HUE.good, "stroke-width": 2.4 } : { stroke: INK.line, "stroke-width": 1.2 };
  return tag("path", { d, fill: "none", ...pen, "stroke-dasharray": isRejected ? "4 3" : undefined });
}

function symbolOf({ kind }: Listed, x: number, y: number): Markup {
  const paint = { ...PAINT[kind ?? "utility"], "stroke-width": 1.3 };
  if (kind === "chance") return tag("circle", { cx: x, cy: y, r: RADIUS, ...paint });
  if (kind === "decision")
    return tag("rect", { x: x - RADIUS, y: y - RADIUS, width: 2 * RADIUS, height: 2 * RADIUS, ...paint });
  return tag("path", { d: `M${px(x - RADIUS)} ${px(y)}l${2 * RADIUS} ${-RADIUS}v${2 * RADIUS}z`, ...paint });
}
