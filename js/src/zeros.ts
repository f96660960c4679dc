// Which states a chance node can take, by the zeros of its table or gate. An expression may be any number.

import type { GateNode, Noisy } from "./types.js";

type Names = readonly string[];

/** Says whether a node can be in a state, given those of its parents. States are indices. */
export type CanBe = (parents: readonly number[], state: number) => boolean;

/** `domains` has the states of each parent, and then the node's own. */
export function inTable(table: unknown, domains: readonly Names[]): CanBe {
  return (parents, state) => !isZero(table, domains, [...parents, state]);
}

/** Follows a table of any form. What cannot be read is not taken for a zero. */
function isZero(table: unknown, domains: readonly Names[], indices: readonly number[]): boolean {
  let part = table;
  for (const [depth, index] of indices.entries()) {
    if (!part || typeof part !== "object") return false;
    if (!Array.isArray(part) && !ArrayBuffer.isView(part)) {
      const state = domains[depth][index];
      // A keyed row leaves out its zeros.
      if (!Object.hasOwn(part, state)) return depth === indices.length - 1;
      part = (part as Record<string, unknown>)[state];
      continue;
    }
    const list = part as ArrayLike<unknown>;
    if (typeof list[0] !== "object") {
      return list[indices.reduce((offset, own, i) => (i < depth ? 0 : offset * domains[i].length + own), 0)] === 0;
    }
    part = list[index];
  }
  return part === 0;
}

/** `names` are the parents as the gate knows them, and `domains` is as for a table. */
export function inGate(node: GateNode, names: Names, domains: readonly Names[]): CanBe {
  const { noisyOr, noisyMax, noisyMin, atLeast } = node;
  const own = domains[names.length];
  const cause = ({ causes }: Noisy<unknown>, i: number): unknown =>
    (causes as Record<string, unknown>)?.[Array.isArray(causes) || ArrayBuffer.isView(causes) ? i : names[i]];
  if (atLeast && typeof atLeast.count === "number") {
    const { count, of } = atLeast;
    return (parents, state) => Number(parents.filter((seen, i) => domains[i][seen] === of).length >= count) === state;
  }
  if (noisyOr) {
    return (parents, state) => {
      const chances = [noisyOr.leak ?? 0, ...parents.map((seen, i) => (seen === 1 ? cause(noisyOr, i) : 0))];
      return state === 1 ? chances.some((chance) => chance !== 0) : !chances.includes(1);
    };
  }
  const gate = noisyMax ?? noisyMin;
  if (!gate) return () => true;
  const neutral = noisyMax ? 0 : own.length - 1;
  const isNeutral = (drawn: number): boolean => drawn === neutral;
  const drawsOf = (seen: number, i: number): ((drawn: number) => boolean) => {
    const rows = cause(gate, i);
    // A cause may leave out the row of its parent's first state, which then has no effect.
    const skipped = Number(rowCount(rows, own.length) < domains[i].length);
    if (seen < skipped) return isNeutral;
    return (drawn) => !isZero(rows, [domains[i].slice(skipped), own], [seen - skipped, drawn]);
  };
  const leak = gate.leak === undefined ? isNeutral : (drawn: number): boolean => !isZero(gate.leak, [own], [drawn]);
  return (parents, state) => {
    const draws = [leak, ...parents.map(drawsOf)];
    const weaker = [...own.keys()].filter((other) => (noisyMax ? other <= state : other >= state));
    return draws.some((canDraw) => canDraw(state)) && draws.every((canDraw) => weaker.some(canDraw));
  };
}

function rowCount(table: unknown, width: number): number {
  const parts = Object.values(table ?? {});
  return typeof parts[0] === "object" ? parts.length : parts.length / width;
}
