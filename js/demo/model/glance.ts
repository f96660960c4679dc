// The few lines that stand below each node of the drawing: its chances, or its policy.

import type { Analysis, Model, ModelNode } from "limid";
import { own } from "../../src/policy.js";
import { decimal, percent } from "../../src/text.js";
import type { Glance } from "../editor/editor.js";
import type { Listing } from "./listing.js";

const MOST_LINES = 4;

const cut = (lines: string[]): string[] =>
  lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES - 1), "…"] : lines;

export function glanceAt(
  { nodes, steps }: Model,
  { marginals, moments }: Analysis,
  { policies }: Listing,
): Glance["lines"] {
  const chances = ({ name, repeats }: ModelNode): string[] => {
    const last = repeats && typeof steps === "number" ? steps - 1 : undefined;
    const key = last === undefined ? name : `${name}_${last}`;
    const [shares, spread] = [Object.entries(own(marginals, key) ?? {}), own(moments, key)];
    const when = last === undefined || shares.length === 0 ? [] : [`at step ${last}:`];
    if (spread && shares.length > MOST_LINES - when.length) return [...when, `mean ${decimal(spread.mean, 4)}`];
    if (shares.length > MOST_LINES - when.length) shares.sort(([, a], [, b]) => b - a);
    return [...when, ...shares.map(([state, share]) => `${state} ${percent(share)}`)];
  };
  // A policy that changes with the steps, or has a memory, takes more room than there is.
  const policy = ({ name }: ModelNode): string[] | undefined => {
    const [first, ...others] = policies.filter(({ node }) => node === name);
    const [table, ...more] = first?.parts.filter((part) => typeof part !== "string") ?? [];
    if (!first || others.length > 0 || more.length > 0) return undefined;
    if (!table) return first.parts as string[];
    return table.rows.map(([seen, outcome]) =>
      `${seen.filter((state) => state !== "*").join(", ")} → ${outcome.join(", ")}`.trim(),
    );
  };
  return nodes.map((node) => [node.name, cut((node.type === "decision" && policy(node)) || chances(node))]);
}
