// The start of a strategy, as tables of words.

import type { Evidence, Model, Strategy, Tree } from "limid";
import { casesOf } from "../../src/cases.js";
import { controllerParts, foldSteps, headings, isCut, likewise, type Part } from "../../src/controllers.js";
import { nodeHistories } from "../../src/histories.js";
import {
  isReached,
  leaves,
  type Occurs,
  PRUNED,
  type StatesByNode,
  statesByNode,
  UNREACHED,
} from "../../src/leaves.js";
import { isController, type NamedRule, type NamedTable, type OwnPolicy, policyOf } from "../../src/policy.js";
import { priorityLists } from "../../src/priorities.js";
import { atSteps } from "../../src/report/outline.js";
import { numericParts } from "../../src/rules.js";
import { NodeFinder } from "../../src/steps.js";
import { notation } from "../../src/text.js";

const MOST = { policies: 100, rows: 64, scores: 8 };

export interface Listing {
  /** `node` is the model's own name of the decision, where the policy is that of one. */
  policies: { decision: string; node?: string; parts: Part[] }[];
  notes: string[];
}

/** Steps that are listed once. `own` is the repeating decision, where they are in its own names. */
interface Group {
  own?: string;
  steps: string[];
  parts: Part[];
}

const more = (count: number, what: string): string[] => (count > 0 ? [`… and ${count} more ${what}`] : []);

export function listingOf(model: Model, strategy: Strategy, evidence: Evidence): Listing {
  const [states, cases] = [statesByNode(model, strategy), casesOf(model, strategy, evidence)];
  const finder = new NodeFinder(model);
  const lists = priorityLists(model, strategy, MOST.rows);
  const isListed = new Set(lists.flatMap((list) => list.decisions));
  const decisions = finder.inOrder(Object.keys(strategy).filter((name) => !isListed.has(name)));
  const headingOf = headings(model, strategy);
  const ownName = (name: string): string => finder.find(name)?.node.name ?? name;
  const stepOf = (name: string): number => finder.find(name)?.step ?? 0;
  const historiesOf = nodeHistories(strategy, states, cases);
  const listed = new Map<string, Group>();
  let others = 0;
  for (const steps of foldSteps(strategy, decisions)) {
    const [name, policy] = [steps[0], policyOf(strategy, steps[0]) as OwnPolicy];
    if (listed.size >= MOST.policies) others += steps.length;
    else if (isController(policy)) {
      listed.set(name, { steps, parts: controllerParts(steps, policy, historiesOf(name), states, cases, MOST.rows) });
    } else if ("choose" in policy && steps.every((step) => ownName(step) === ownName(name))) {
      // The steps of a repeating decision that read alike are listed together, in the model's own names.
      const [own, step] = [ownName(name), stepOf(name)];
      const observes = policy.observes.map((seen) => (own === name ? seen : finder.seenFrom(seen, step)));
      const parts = describe(own, policy, states, cases(steps), observes);
      const key = JSON.stringify([own, own === name, parts.filter((part) => part !== PRUNED), isCut(parts) && name]);
      if (!listed.has(key)) listed.set(key, { own: own === name ? undefined : own, steps: [], parts });
      for (const each of steps) listed.get(key)?.steps.push(each);
    } else {
      const alike = steps.length > 1 ? [`Likewise ${likewise(steps)}.`] : [];
      listed.set(name, { steps, parts: [...describe(name, policy, states, cases(steps)), ...alike] });
    }
  }
  // A repeating decision's groups stand together.
  const order = [...listed.values()].map(({ own, steps }) => own ?? steps[0]);
  const place = ({ own, steps }: Group): number => order.indexOf(own ?? steps[0]);
  const policies = [...listed.values()]
    .sort((a, b) => place(a) - place(b))
    .map(({ own, steps, parts }) => {
      const usual = steps.length > 1 ? `${steps[0]} and ${steps.length - 1} more` : headingOf(steps[0]);
      return { decision: own ? atSteps(own, steps.map(stepOf)) : usual, node: ownName(steps[0]), parts };
    });
  const priorities = lists.map(({ title, table, notes }) => ({ decision: title, parts: [table, ...notes] }));
  return { policies: [...priorities, ...policies], notes: more(others, "decisions") };
}

function describe(
  decision: string,
  policy: NamedTable | NamedRule,
  states: StatesByNode,
  occurs: Occurs,
  names?: string[],
): Part[] {
  if ("choose" in policy && !isReached(policy, states, occurs)) return [UNREACHED];
  const merged = "choose" in policy && numericParts(decision, policy, states, occurs, MOST.rows, names);
  if (merged) return merged;
  const table = <Leaf>(
    tree: Tree<Leaf>,
    observes: string[],
    heads: string[],
    cells: (leaf: Leaf) => string[],
  ): Part[] => {
    const { rows, hidden, isPruned } = leaves<Leaf>(tree, observes, states, MOST.rows, occurs);
    return [
      { head: [...(names ?? observes), ...heads], rows: rows.map(([seen, leaf]) => [seen, cells(leaf)]) },
      ...more(hidden, "rows"),
      ...(isPruned ? [PRUNED] : []),
    ];
  };
  if ("choose" in policy) return table(policy.choose, policy.observes, ["Choose"], (action: string) => [action]);
  const { actions, scores, quota } = policy;
  const limit = quota
    ? ` Only the ${JSON.stringify(quota.atMost)} of its group that gain most leave ${quota.default}.`
    : "";
  return [
    `Add up the points in these tables, and take the action with the most.${limit}`,
    ...scores.slice(0, MOST.scores).flatMap(({ observes, points }) => table(points, observes, actions, written)),
    ...more(scores.length - MOST.scores, "tables"),
  ];
}

function written(points: (number | null)[]): string[] {
  const write = notation(
    points.filter((x) => x !== null),
    4,
  );
  return points.map((x) => (x === null ? "never" : write(x)));
}
