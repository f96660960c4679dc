import type { Rollback, RollbackOptions } from "../analysis-types.js";
import { rollback } from "../entry/node.js";
import { stopped } from "../report/figures.js";
import { columns, printableJson } from "../text.js";
import { type Listed, listing } from "../tree-listing.js";
import type { Model } from "../types.js";
import { type Invocation, titleOf } from "./arguments.js";

/** Runs `limid rollback`, and returns what it prints or writes. */
export async function treeOf(model: Model, options: RollbackOptions, invocation: Invocation): Promise<string> {
  const rolled = await rollback(model, options);
  if (invocation.json) return printableJson(rolled);
  if (!invocation.html) return describeTree(rolled, options.depth, invocation.rows);
  const { treePage } = await import("../report/page.js");
  return treePage(model, rolled, titleOf(invocation), options.depth);
}

function describeTree({ tree, stoppedBy }: Rollback, depth: number | undefined, maxRows: number): string {
  const rows = [["", "Chance", "Pays", "Value"]];
  const add = ({ name, fork, note, chance, pays, value, isChosen, branches }: Listed, indent: string): void => {
    const own = [isChosen ? `${name} ✓` : name, fork && (name ? `→ ${fork}` : fork), note].filter(Boolean);
    rows.push([indent + own.join(" "), chance, pays, value]);
    for (const branch of branches) add(branch, `${indent}  `);
  };
  add(listing(tree, { depth }, maxRows), "");
  const cuts = rows.some(([text]) => text.endsWith("…"))
    ? ["… marks a branch that goes on (see --depth, --rows and --json)."]
    : [];
  return [...columns(rows), ...cuts, ...stopped(stoppedBy)].join("\n");
}
