// Turns tables that are functions into data. Whatever else is wrong with a model is left for Go to report.

import { LimidError, messageOf } from "../error.js";
import type { Model, States } from "../types.js";
import { describeStates, type LooseNode, MAX_CALLS, nodesByName, pointsProblem, statesOf } from "./nodes.js";

const FIELDS = ["table", "allowed", "first"] as const;

/** Returns the model itself, or a copy in which each function has become nested lists. */
export function expandTables(model: Model): unknown {
  const nodes = model?.nodes as readonly LooseNode[];
  const isFunction = (node: LooseNode): boolean => FIELDS.some((field) => typeof node?.[field] === "function");
  if (!Array.isArray(nodes) || !nodes.some(isFunction)) return model;

  const byName = nodesByName(nodes);
  const expanded = nodes.map((node, index) => {
    if (!isFunction(node)) return node;
    const copy = { ...node };
    for (const field of FIELDS) {
      if (typeof node[field] === "function") copy[field] = tabulate(node, field, `nodes[${index}].${field}`, byName);
    }
    return copy;
  });
  return { ...model, nodes: expanded };
}

function tabulate(
  node: LooseNode,
  field: (typeof FIELDS)[number],
  path: string,
  byName: Map<string, LooseNode>,
): unknown {
  const row = node[field] as (parents: States, step: { previous: States }) => unknown;
  const [earlier, listed] = [field === "first" ? [] : (node.previous ?? []), node.parents ?? []];
  if (!Array.isArray(earlier) || !Array.isArray(listed)) return [];
  const own = field === "first" ? listed.filter((parent) => byName.get(parent)?.first !== false) : listed;
  const parents = [...earlier, ...own];
  const domains = parents.map((parent) => statesOf(byName.get(parent)));
  const unknown = parents.find((parent) => byName.get(parent)?.points !== undefined);
  if (unknown !== undefined) throw new LimidError("invalid_model", `${node.name}: ${pointsProblem(unknown)}`, { path });
  if (domains.some((states) => states.length === 0)) return [];
  const rows = domains.reduce((count, states) => count * states.length, 1);
  if (rows > MAX_CALLS) {
    const message = `${node.name}: its table has ${rows} rows, and a function may fill at most ${MAX_CALLS}. Give it fewer parents.`;
    throw new LimidError("too_large", message, { path });
  }

  const guards = [refuseOthers(own, "parents"), refuseOthers(earlier, "previous parents")];
  const chosen: [string, string][] = [];
  const states = (entries: typeof chosen, guard: object): States =>
    Object.setPrototypeOf(Object.fromEntries(entries), guard);
  const firstStep = { previous: states([], guards[1]) };
  const fill = (depth: number): unknown => {
    if (depth < parents.length) {
      return domains[depth].map((state) => {
        chosen[depth] = [parents[depth], state];
        return fill(depth + 1);
      });
    }
    try {
      if (earlier.length === 0) return snapshot(row(states(chosen, guards[0]), firstStep));
      const previous = states(chosen.slice(0, earlier.length), guards[1]);
      return snapshot(row(states(chosen.slice(earlier.length), guards[0]), { previous }));
    } catch (cause) {
      const when = describeStates(
        chosen.map(([name, state], k) => [k < earlier.length ? `previous ${name}` : name, state]),
      );
      const message = `${node.name}: its ${field} function failed${when}: ${messageOf(cause)}`;
      throw new LimidError("invalid_model", message, { path, cause });
    }
  };
  // A lone value is the table of a node with one entry.
  const table = fill(0);
  return typeof table === "number" || table === false ? [table] : table;
}

/** A prototype that turns a misspelt parent into an error, where `undefined` would give a wrong table. */
function refuseOthers(parents: string[], what: string): object {
  return new Proxy(Object.prototype, {
    get(target, key, receiver) {
      if (typeof key === "symbol" || key === "toJSON" || key in target) return Reflect.get(target, key, receiver);
      throw new Error(`it reads "${key}", which is not among its ${what} (${parents.join(", ") || "none"}).`);
    },
  });
}

/** Copies a row, since a function may fill the same array or object again for the next one. */
function snapshot(row: unknown): unknown {
  if (Array.isArray(row) || ArrayBuffer.isView(row)) return Array.from(row as unknown[]);
  return row && typeof row === "object" && !(Symbol.toStringTag in row) ? { ...row } : row;
}
