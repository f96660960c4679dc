// The start of a strategy, as tables of words.

import type { Evidence, Model, RulePolicy, Strategy, TablePolicy, Tree } from "limid";
import { casesOf } from "../../src/cases.js";
import { controllerParts, foldSteps, isController, type Part } from "../../src/controllers.js";
import { nodeHistories } from "../../src/histories.js";
import { leaves, type Occurs, PRUNED, type StatesByNode, statesByNode } from "../../src/leaves.js";
import { type OwnPolicy, policyOf } from "../../src/policy.js";
import { unrolledNodes } from "../../src/steps.js";
import { notation } from "../../src/text.js";

const MOST = { policies: 100, rows: 64, scores: 8 };

export interface Listing {
  policies: { decision: string; parts: Part[] }[];
  notes: string[];
}

const more = (count: number, what: string): string[] => (count > 0 ? [`… and ${count} more ${what}`] : []);

export function listingOf(model: Model, strategy: Strategy, evidence: Evidence): Listing {
  const cases = casesOf(model, strategy, evidence);
  const states = statesByNode(model);
  const decisions = unrolledNodes(model)
    .filter(({ type }) => type === "decision")
    .map(({ name }) => name);
  const [groups, historiesOf] = [foldSteps(strategy, decisions), nodeHistories(strategy, states, cases)];
  return {
    policies: groups.slice(0, MOST.policies).map((steps) => {
      const [name, policy] = [steps[0], policyOf(strategy, steps[0]) as OwnPolicy];
      return {
        decision: steps.length > 1 ? `${name} and ${steps.length - 1} more` : name,
        parts: isController(policy)
          ? controllerParts(steps, policy, historiesOf(name), states, cases, MOST.rows)
          : describe(policy, states, cases(steps)),
      };
    }),
    notes: more(groups.slice(MOST.policies).flat().length, "decisions"),
  };
}

function describe(policy: TablePolicy | RulePolicy, states: StatesByNode, occurs: Occurs): Part[] {
  const table = <Leaf>(
    tree: Tree<Leaf>,
    observes: string[],
    heads: string[],
    cells: (leaf: Leaf) => string[],
  ): Part[] => {
    const { rows, hidden, isPruned } = leaves<Leaf>(tree, observes, states, MOST.rows, occurs);
    return [
      { head: [...observes, ...heads], rows: rows.map(([seen, leaf]) => [seen, cells(leaf)]) },
      ...more(hidden, "rows"),
      ...(isPruned ? [PRUNED] : []),
    ];
  };
  if ("choose" in policy) return table(policy.choose, policy.observes, ["Choose"], (action: string) => [action]);
  const { actions, scores, quota } = policy;
  const limit = quota ? ` Only the ${quota.atMost} of its group that gain most leave ${quota.default}.` : "";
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
