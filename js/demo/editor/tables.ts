// A node's tables as rows of cells, and how they follow a change of parents or states.

import type { Entry } from "limid";
import { statesOf } from "../../src/expand/nodes.js";
import { own } from "../../src/policy.js";
import { isRecord, nodeNamed, Refusal, type Sketch, type SketchNode } from "./sketch.js";

/** A cell that is still to be filled is null. */
export type Cell = Entry | boolean | null;
export type TableField = "table" | "first" | "allowed";

/** One level of a table: a parent, or the node's own states. */
export interface Axis {
  node?: SketchNode;
  name: string;
  isPrevious: boolean;
  states: string[];
  /** Numbers are never renamed: a range that moves has other states. */
  isRange: boolean;
}

export interface Frame {
  parents: Axis[];
  /** A utility has none, and one cell in a row. */
  own?: Axis;
  /** What a state that is new, or left out of a keyed row, gets. */
  usual: Cell;
}

export const MOST_CELLS = 100_000;
const MOST_POINTS = 64;

export const isTable = (value: unknown): boolean => typeof value === "object" && value !== null;

function axisOf(node: SketchNode | undefined, name: string, isPrevious = false): Axis {
  const points = Array.from({ length: Math.min(node?.points ?? 0, MOST_POINTS) }, (_, k) => `point ${k + 1}`);
  return { node, name, isPrevious, states: node?.points ? points : statesOf(node), isRange: !!node?.range };
}

export function frameOf(sketch: Sketch, node: SketchNode, field: TableField): Frame {
  const axes = (names: string[] = [], isPrevious = false): Axis[] =>
    names.map((name) => axisOf(nodeNamed(sketch, name), name, isPrevious));
  return {
    parents:
      field === "first"
        ? axes(node.parents).filter((parent) => parent.node?.first !== false)
        : [...axes(node.previous, true), ...axes(node.parents)],
    own: node.type === "utility" ? undefined : axisOf(node, node.name),
    usual: { chance: 0, decision: true, utility: null }[node.type],
  };
}

const levelsOf = ({ parents, own }: Frame): Axis[] => (own ? [...parents, own] : parents);
const product = (axes: Axis[]): number => axes.reduce((size, { states }) => size * states.length, 1);
const isCell = (value: unknown): value is Cell => value !== undefined && !isTable(value);

export const sizeOf = (frame: Frame): number => product(levelsOf(frame));

/** Reads a table in any of its forms. The first parent is slowest. */
export function cellsOf(table: unknown, frame: Frame, levels = levelsOf(frame)): Cell[] {
  if (Array.isArray(table) && table.length === product(levels) && table.every(isCell)) return [...table];
  if (levels.length === 0) return [isCell(table) ? table : null];
  const [axis, ...deeper] = levels;
  const partAt = (state: string, k: number): unknown => {
    if (!isRecord(table)) return Array.isArray(table) ? table[k] : undefined;
    return own(table, state) ?? (axis === frame.own ? frame.usual : undefined);
  };
  return axis.states.flatMap((state, k) => cellsOf(partAt(state, k), frame, deeper));
}

/** Writes cells as lists, nested parent by parent. */
export function tableOf(cells: Cell[], frame: Frame, levels = levelsOf(frame)): unknown {
  if (levels.length === 0) return cells[0];
  const [{ states }, ...deeper] = levels;
  const size = product(deeper);
  return states.map((_, k) => tableOf(cells.slice(k * size, (k + 1) * size), frame, deeper));
}

/** Every combination of one item from each list, the first list slowest. */
export const combinations = <T>(lists: T[][]): T[][] =>
  lists.reduce<T[][]>((rows, items) => rows.flatMap((row) => items.map((item) => [...row, item])), [[]]);

export function blanksIn(table: unknown): number {
  if (!isTable(table)) return Number(table === null);
  return Object.values(table as object).reduce((count: number, part) => count + blanksIn(part), 0);
}

/** Where each state was before, or −1. A new name in the place of one that has gone is that state, renamed. */
export function origins(before: string[], after: string[], canRename: boolean): number[] {
  const [places, kept] = [new Map(before.map((state, k) => [state, k])), new Set(after)];
  const isRenamed = (k: number): boolean => canRename && k < before.length && !kept.has(before[k]);
  return after.map((state, k) => places.get(state) ?? (isRenamed(k) ? k : -1));
}

/** A new parent repeats each row. Of a parent that has gone, the rows of the first state stay. */
function reshaped(cells: Cell[], before: Frame, after: Frame): Cell[] {
  const earlier = levelsOf(before);
  const offsetsOf = (axis: Axis): number[] => {
    const at =
      axis === after.own
        ? earlier.length - 1
        : before.parents.findIndex(({ node, isPrevious }) => node === axis.node && isPrevious === axis.isPrevious);
    if (at < 0) return axis.states.map(() => 0);
    const stride = product(earlier.slice(at + 1));
    const found = origins(earlier[at].states, axis.states, !axis.isRange && !earlier[at].isRange);
    return found.map((k) => (k < 0 ? Number.NaN : k * stride));
  };
  const columns = after.own ? offsetsOf(after.own) : [0];
  return combinations(after.parents.map(offsetsOf)).flatMap((offsets) => {
    const row = offsets.reduce((sum, offset) => sum + offset, 0);
    const isBlank = (cells[row] ?? null) === null && after.usual !== true;
    return columns.map((column) => (row + column in cells ? cells[row + column] : isBlank ? null : after.usual));
  });
}

function isSameFrame(a: Frame, b: Frame): boolean {
  const [first, second] = [levelsOf(a), levelsOf(b)];
  const isSame = (x: Axis, y: Axis): boolean =>
    x.node === y.node && x.isPrevious === y.isPrevious && JSON.stringify(x.states) === JSON.stringify(y.states);
  return first.length === second.length && first.every((axis, k) => isSame(axis, second[k]));
}

/** A utility with no parents has a table of one cell. Elsewhere a lone `first` or `allowed` is a formula. */
const holdsTable = (node: SketchNode, field: TableField): boolean =>
  isTable(node[field]) || (field === "table" && node.table !== undefined);

/** Makes a change of parents or states, and gives each table that it touches the numbers that still apply. */
export function keepingNumbers(sketch: Sketch, change: () => void): void {
  const tables = (sketch.nodes ?? []).flatMap((node) =>
    (["table", "first", "allowed"] as const)
      .filter((field) => holdsTable(node, field))
      .map((field) => ({ node, field, before: frameOf(sketch, node, field) })),
  );
  change();
  for (const { node, field, before } of tables) {
    const after = frameOf(sketch, node, field);
    if (!sketch.nodes?.includes(node) || !holdsTable(node, field) || isSameFrame(before, after)) continue;
    if (Math.max(sizeOf(before), sizeOf(after)) > MOST_CELLS)
      throw new Refusal(`The table of ${node.name} would be too large to edit here. Give it a formula instead.`);
    node[field] = tableOf(reshaped(cellsOf(node[field], before), before, after), after);
  }
}
