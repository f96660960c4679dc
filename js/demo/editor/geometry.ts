// Where arcs run and end, from the nodes' sizes alone. To measure the page instead would lay it out anew for each arc.

import { g } from "@joint/core";
import type { Spot } from "../../src/draw/layout.js";
import type { Shape } from "../../src/draw/shapes.js";

/** A shape with its centre. */
export type Placed = Shape & Spot;

/** How far the tips of a utility stand out. */
const TIP = 12;
/** How far the middle of an arc may stand off the straight line, in the order that is tried. */
const BENDS = [0, -32, 32, -60, 60];

export function outlineOf({ kind, width: w, height: h }: Shape): string {
  return {
    chance: `M 0 ${h / 2} a ${w / 2} ${h / 2} 0 1 0 ${w} 0 a ${w / 2} ${h / 2} 0 1 0 ${-w} 0 Z`,
    decision: `M 0 0 H ${w} V ${h} H 0 Z`,
    utility: `M 0 ${h / 2} L ${TIP} 0 H ${w - TIP} L ${w} ${h / 2} L ${w - TIP} ${h} H ${TIP} Z`,
  }[kind];
}

/** Where the way from a shape's centre to a spot crosses its outline. */
export function edgeTowards({ kind, width, height, x, y }: Placed, spot: Spot): g.Point {
  const [dx, dy] = [spot.x - x, spot.y - y];
  const [across, down] = [Math.abs(2 * dx) / width, Math.abs(2 * dy) / height];
  const slope = kind === "utility" ? (2 * TIP) / width : 0;
  const reach = kind === "chance" ? Math.hypot(across, down) : Math.max(across + slope * down, down);
  return new g.Point(x + dx / (reach || 1), y + dy / (reach || 1));
}

/** A line misses a box just where it passes it on one side, or lies wholly beside, above or below it. */
function crosses(start: Spot, end: Spot, box: Placed): boolean {
  const [dx, dy] = [end.x - start.x, end.y - start.y];
  const [x, y] = [start.x + dx / 2 - box.x, start.y + dy / 2 - box.y];
  return (
    2 * Math.abs(x) <= box.width + Math.abs(dx) &&
    2 * Math.abs(y) <= box.height + Math.abs(dy) &&
    2 * Math.abs(x * dy - y * dx) <= box.width * Math.abs(dy) + box.height * Math.abs(dx)
  );
}

/** An arc bends around a node in its way, or it would seem to start there. */
export function bendsOf(boxes: Placed[], from: number, to: number, mustBend: boolean): Spot[] {
  const [start, end] = [boxes[from], boxes[to]];
  const [dx, dy] = [end.x - start.x, end.y - start.y];
  const length = Math.hypot(dx, dy);
  if (length === 0) return [-14, 14].map((side) => ({ x: start.x + side, y: start.y - 32 }));
  const bendBy = (offset: number): Spot => ({
    x: start.x + dx / 2 - (offset * dy) / length,
    y: start.y + dy / 2 + (offset * dx) / length,
  });
  const isClear = (bend: Spot): boolean =>
    boxes.every((box) => box === start || box === end || !(crosses(start, bend, box) || crosses(end, bend, box)));
  const offsets = mustBend ? BENDS.slice(1) : BENDS;
  const offset = offsets.find((offset) => isClear(bendBy(offset))) ?? offsets[0];
  return offset === 0 ? [] : [bendBy(offset)];
}
