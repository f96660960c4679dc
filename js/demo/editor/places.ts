// Where the nodes stand. A node keeps its centre in `meta.position`, as the readers of files do.

import { layOut, type Spot } from "../../src/draw/layout.js";
import { type Shape, shapeOf } from "../../src/draw/shapes.js";
import { shortened } from "../../src/draw/svg.js";
import { LimidError } from "../../src/error.js";
import { conditionsOf, isRecord, type SketchNode } from "./sketch.js";

/** The room of a node and the figures below it. */
const ROOM = { width: 150, height: 110, notes: 56 };
/** With more nodes and arcs than this, a layout in columns would hold up the page. */
const MOST_LAID_OUT = 150;
const FARTHEST = 1e6;

export const labelOf = ({ name, repeats }: SketchNode): string => shortened(name) + (repeats ? " ↻" : "");
export const shapeFor = (node: SketchNode): Shape => shapeOf(node.type, labelOf(node));

function savedSpot({ meta }: SketchNode): Spot | undefined {
  const [x, y] = isRecord(meta) && Array.isArray(meta.position) ? meta.position : [];
  return [x, y].every((value) => typeof value === "number" && Math.abs(value) < FARTHEST) ? { x, y } : undefined;
}

/** A `meta` that is no object is the user's own, and has no place for a position. */
export function place(node: SketchNode, { x, y }: Spot): void {
  const meta = node.meta ?? {};
  if (isRecord(meta)) node.meta = { ...meta, position: [Math.round(x), Math.round(y)] };
}

/** Saves where the nodes are shown, so that an edit moves none of them. */
export function pin(nodes: SketchNode[], spots: Spot[]): void {
  for (const [i, node] of nodes.entries()) if (!savedSpot(node) && spots[i]) place(node, spots[i]);
}

/** The places that no node is near, row by row. They are not near each other either. */
export function* freeSpots(taken: Spot[], width: number): Generator<Spot, never> {
  const columns = Math.max(2, Math.floor(width / ROOM.width), Math.ceil(Math.sqrt(taken.length)));
  for (let k = 0; ; k++) {
    const spot = { x: ((k % columns) + 0.5) * ROOM.width, y: (Math.floor(k / columns) + 0.3) * ROOM.height };
    const isNear = ({ x, y }: Spot): boolean =>
      Math.abs(x - spot.x) < 0.8 * ROOM.width && Math.abs(y - spot.y) < 0.8 * ROOM.height;
    if (!taken.some(isNear)) yield spot;
  }
}

export function spotsOf(nodes: SketchNode[], width: number): Spot[] {
  const saved = nodes.map(savedSpot);
  const taken = saved.filter((spot) => spot !== undefined);
  const wide = Math.max(width, ROOM.width * Math.ceil(Math.sqrt(nodes.length)));
  const free = freeSpots(taken, wide);
  return (taken.length === 0 && inColumns(nodes)) || saved.map((spot) => spot ?? free.next().value);
}

/** Gives undefined for many nodes, and for arcs that are not sound yet. */
function inColumns(nodes: SketchNode[]): Spot[] | undefined {
  const names = new Set(nodes.map(({ name }) => name));
  const drawn = nodes.map((node) => {
    const parents = [...new Set([...(node.parents ?? []), ...conditionsOf(node).filter((name) => names.has(name))])];
    return { name: node.name, label: node.name, type: node.type, parents, known: [] };
  });
  if (nodes.length === 0 || nodes.length + drawn.flatMap(({ parents }) => parents).length > MOST_LAID_OUT)
    return undefined;
  const roomy = nodes.map(shapeFor).map((shape) => ({
    ...shape,
    width: Math.max(shape.width, ROOM.width / 2),
    height: shape.height + ROOM.notes,
  }));
  try {
    return layOut(drawn, roomy).spots.map(({ x, y }) => ({ x: x + 10, y: y - ROOM.notes / 2 }));
  } catch (error) {
    if (error instanceof LimidError) return undefined;
    throw error;
  }
}
