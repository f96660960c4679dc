// How the strategies in a report's lists stand: which are the same, and which break a constraint.

import type { Api } from "../api-types.js";
import { casesOf } from "../cases.js";
import { isController } from "../controllers.js";
import { statesByNode } from "../leaves.js";
import { policyOf } from "../policy.js";
import { NodeFinder } from "../steps.js";
import { findingText } from "../text.js";
import type { Constraint, Model, Options, Strategy, Tree } from "../types.js";
import type { Table } from "./figures.js";

type Listed = readonly { strategy: Strategy }[];

/** The constraints that each strategy breaks, in words. */
export type Breaches = Map<Strategy, string[]>;

/** A limit may be passed by this share of itself through rounding. */
const ROUNDING = 1e-9;
/** The standard errors by which a simulated value may be off. */
const DOUBT = 3;

/** Numbers some strategies as they are in an earlier list, which counts from 1. The others count on from its end. */
export function numbersAfter(model: Model, earlier: Listed, listed: Listed): number[] {
  const known = earlier.map(({ strategy }) => conduct(model, strategy));
  let last = earlier.length;
  return listed.map(({ strategy }) => {
    const index = earlier.length > 0 ? known.indexOf(conduct(model, strategy)) : -1;
    if (index < 0) return ++last;
    known[index] = "";
    return index + 1;
  });
}

/** The same for strategies that differ only in rows that cannot occur. */
function conduct(model: Model, strategy: Strategy): string {
  const [states, cases] = [statesByNode(model, strategy), casesOf(model, strategy)];
  const policies = new NodeFinder(model).inOrder(Object.keys(strategy)).map((decision) => {
    const policy = policyOf(strategy, decision);
    if (!policy || isController(policy) || "scores" in policy) return JSON.stringify(policy);
    const occurs = cases([decision]);
    const write = (tree: Tree<string>, path: string[]): string => {
      if (typeof tree === "string") return JSON.stringify(tree);
      const name = policy.observes[path.length];
      const seen = (states.get(name) ?? []).filter((state) => occurs([...path, state]));
      const branches = seen.map((state) => write(tree[state], [...path, state]));
      return new Set(branches).size === 1 ? branches[0] : `${JSON.stringify([name, seen])}(${branches})`;
    };
    return JSON.stringify(decision) + write(policy.choose, []);
  });
  return policies.join();
}

export async function breachesOf(
  api: Pick<Api, "evaluate">,
  model: Model,
  listed: Listed,
  { constraints = [], evidence, values }: Options,
): Promise<Breaches> {
  const breaches: Breaches = new Map();
  for (const { strategy } of listed) {
    const { constraints: totals = [], standardErrors } = await api.evaluate(model, strategy, {
      constraints,
      evidence,
      values,
    });
    breaches.set(
      strategy,
      constraints.flatMap((constraint, i) => breach(constraint, totals[i], standardErrors?.constraints?.[i])),
    );
  }
  return breaches;
}

function breach({ criterion, anyOf = {}, atMost, atLeast }: Constraint, total: number, error = 0): string[] {
  const events = Object.entries(anyOf).map(([node, states]) => `${node} ${findingText(states as string)}`);
  const name = criterion ?? `the chance of ${events.join(", or ")}`;
  const isNear = (limit?: number): boolean => typeof limit === "number" && Math.abs(total - limit) < DOUBT * error;
  if (isNear(atMost) || isNear(atLeast)) return [`too near the limit on ${name} to tell`];
  if (typeof atMost === "number" && total > atMost + ROUNDING * Math.abs(atMost)) return [`over the limit on ${name}`];
  const isUnder = typeof atLeast === "number" && total < atLeast - ROUNDING * Math.abs(atLeast);
  return isUnder ? [`under the limit on ${name}`] : [];
}

/** Adds a column to a table with a row for each strategy, where there are constraints. */
export function marked(table: Table, listed: Listed, breaches?: Breaches): Table {
  if (!breaches) return table;
  const mark = (row: number): string => breaches.get(listed[row].strategy)?.join(", ") || "met";
  return {
    head: [table.head[0], "Constraints", ...table.head.slice(1)],
    rows: table.rows.map(([number, ...cells], row) => [number, mark(row), ...cells]),
    notes: [
      ...table.notes,
      "This list and its order ignore the constraints, which are checked at the parameters' values.",
    ],
  };
}
