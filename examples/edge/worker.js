// A Cloudflare Worker: POST a model as JSON, and get its solution.

import { LimidError, solve } from "limid";

const MAX_BODY_BYTES = 2 ** 20;
const MAX_CELLS = 2 ** 20;
/** What a node takes beside its table, where a few bytes can stand for a million steps. */
const CELLS_PER_NODE = 64;
// The clock stands still while a Worker computes, so the limit is on work. An isolate has 128 MB in all.
const LIMITS = { workLimit: 5e8, memoryLimit: 48 * 2 ** 20 };

export default {
  /** @param {Request} request */
  async fetch(request) {
    if (request.method !== "POST") {
      return new Response("POST a model as JSON.\n", { status: 405, headers: { allow: "POST" } });
    }
    try {
      const model = await readModel(request);
      if (countCells(model) > MAX_CELLS)
        throw new LimidError("too_large", `The tables may have at most ${MAX_CELLS} cells.`);
      return Response.json(await solve(model, LIMITS));
    } catch (error) {
      if (!(error instanceof LimidError) || error.code === "internal") throw error;
      return Response.json({ error }, { status: 400 });
    }
  },
};

/**
 * Counts the bytes as they come, since a body need not declare its length.
 *
 * @param {Request} request
 */
async function readModel(request) {
  const chunks = [];
  let size = 0;
  for await (const chunk of request.body ?? []) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw new LimidError("too_large", `The body may have at most ${MAX_BODY_BYTES} bytes.`);
    chunks.push(chunk);
  }
  return new Response(new Blob(chunks)).json().catch((cause) => {
    throw new LimidError("parse_error", `The body is not JSON: ${cause.message}`);
  });
}

/**
 * A row may leave out its zeros, so a small body can stand for tables that would fill the isolate.
 *
 * @param {import("limid").Model} model which solve has yet to check
 */
function countCells(model) {
  /** @param {unknown} list @returns {any[]} */
  const items = (list) => (Array.isArray(list) ? list : []);
  const nodes = items(model?.nodes);
  /** @param {any} node */
  const sizeOf = (node) => {
    const [from = 0, to = 0, stride = 1] = items(node?.range);
    return Math.max(items(node?.states).length, Number(node?.points) || 1, (to - from) / stride + 1 || 1);
  };
  const sizes = new Map(nodes.map((node) => [node?.name, sizeOf(node)]));
  /** @param {any[]} names */
  const product = (names) => names.reduce((cells, name) => cells * (sizes.get(name) ?? 1), 1);
  /** @param {any} node */
  const cellsOf = (node) => {
    const parents = [...items(node?.previous), ...items(node?.parents)];
    if (node?.table) return product([node.name, ...parents]);
    // A gate takes a small table for each parent.
    const width = node?.atLeast ? parents.length : product([node?.name]);
    const links = node?.type === "chance" ? parents.map((parent) => width ** 2 * product([parent])) : [];
    return links.reduce((total, cells) => total + cells, 0);
  };
  /** @param {any} node */
  const withSteps = (node) =>
    node?.repeats
      ? Math.max(Number(model.steps) || 1, 1) * (CELLS_PER_NODE + cellsOf(node)) +
        (node.first ? product([node.name, ...items(node.parents)]) : 0)
      : cellsOf(node);
  return nodes.map(withSteps).reduce((total, cells) => total + cells, 0);
}
