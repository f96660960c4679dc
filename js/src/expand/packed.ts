// Fills in the large tables of a parsed model, which wasm/files/packed.go sends packed.

import type { Model } from "../types.js";

/** A list of entries, then a stride and how many entries repeat those that far back, and so on in turn. */
type Pieces = (number[] | number)[];

export interface PackedModel {
  model: Model;
  packedTables: ({ node: number; sameAs: number } | { node: number; length: number; pieces: Pieces })[];
}

export function unpackTables({ model, packedTables }: PackedModel): Model {
  // A tree has none.
  model.nodes ??= [];
  const nodes = model.nodes as readonly object[] as { table: number[] }[];
  for (const packed of packedTables) {
    nodes[packed.node].table = "sameAs" in packed ? nodes[packed.sameAs].table : join(packed.pieces, packed.length);
  }
  return model;
}

function join(pieces: Pieces, length: number): number[] {
  if (pieces.length === 1) return pieces[0] as number[];
  // An array that starts with whole numbers is copied when it meets its first fraction.
  const table = [0.5];
  table.length = length;
  for (let k = 0, at = 0; k < pieces.length; k += 3) {
    const [entries, stride = 0, count = 0] = pieces.slice(k, k + 3) as [number[], number?, number?];
    for (const entry of entries) table[at++] = entry;
    for (const end = at + count; at < end; at++) table[at] = table[at - stride];
  }
  return table;
}
