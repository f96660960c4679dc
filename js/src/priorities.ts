// The rules of decisions that share resources, as the priority lists that they make.

import type { Part } from "./controllers.js";
import { leaves, type StatesByNode, statesByNode } from "./leaves.js";
import { type NamedRule, own, policyOf } from "./policy.js";
import { NodeFinder } from "./steps.js";
import { decimal } from "./text.js";
import type { Model, Policy, RulePolicy, Solution, Strategy } from "./types.js";

export interface PriorityList {
  title: string;
  /** The names in the strategy that the list stands for. */
  decisions: string[];
  table: Exclude<Part, string>;
  notes: string[];
}

/** A rule whose first score has its priorities. Any others only forbid actions. */
function isPrioritized(policy?: Policy): policy is RulePolicy {
  if (!policy || !("scores" in policy) || !policy.quota) return false;
  return policy.scores.slice(1).every(({ points }) => !/[1-9][\d.e+-]*[,\]]/.test(JSON.stringify(points)));
}

/** One list for each group. Where its steps have a list each, that is the first. */
export function priorityLists(model: Model, strategy: Strategy, most: number): PriorityList[] {
  const [finder, states] = [new NodeFinder(model), statesByNode(model, strategy)];
  const groups = new Map<string, string[]>();
  for (const name of finder.inOrder(
    Object.keys(strategy).filter((key) => own(strategy as Record<string, RulePolicy>, key)?.quota),
  )) {
    const { group = "" } = (strategy[name] as RulePolicy).quota ?? {};
    const key = finder.find(group)?.node.name ?? group;
    if (!groups.get(key)?.push(name)) groups.set(key, [name]);
  }
  return [...groups.values()]
    .filter((names) => names.every((name) => isPrioritized(strategy[name])))
    .map((decisions) => {
      const quotaOf = (name: string): RulePolicy["quota"] => (strategy[name] as RulePolicy).quota;
      const members = decisions.filter((name) => quotaOf(name)?.group === quotaOf(decisions[0])?.group);
      const rules = members.map((name) => ({ name, ...(policyOf(strategy, name) as NamedRule) }));
      const differs = members.length < decisions.length || rules.some(({ scores }) => scores[0]?.later);
      const step = differs ? (finder.find(members[0])?.step ?? 0) : undefined;
      const { rows, hidden } = entriesOf(rules, states, most);
      return {
        title: `Priorities${model.steps === "forever" || step === undefined ? "" : ` at step ${step}`}, within ${limitsOf(rules)}`,
        decisions,
        table: { head: ["Decision", "If", "Action", "Gain"], rows },
        notes: [
          ...(hidden > 0 ? [`… ${hidden} more rows`] : []),
          "Go down the list, and give each decision the first of its actions that applies and fits.",
          ...(isEven(rules) ? [] : ["Where another choice that fits gains more in all, that is taken instead."]),
          `Any other decision keeps to its default${new Set(rules.map(({ quota }) => quota?.default)).size > 1 ? "" : `, ${rules[0].quota?.default}`}.`,
          ...(differs ? ["Other steps have lists of their own."] : []),
        ],
      };
    });
}

/** Whether every action that uses anything uses the same. */
function isEven(rules: NamedRule[]): boolean {
  const amounts = rules.flatMap(({ quota }) =>
    Object.entries(quota?.uses ?? {}).flatMap(([name, own]) => own.filter(Boolean).map((x) => `${x} ${name}`)),
  );
  return new Set(amounts).size <= 1;
}

function limitsOf(rules: NamedRule[]): string {
  const limits = new Map(
    rules.flatMap(({ quota }) =>
      Object.entries(typeof quota?.atMost === "object" ? quota.atMost : { "at a time": quota?.atMost }),
    ),
  );
  return [...limits].map(([resource, limit]) => `${limit} ${resource}`).join(" and ");
}

function entriesOf(
  rules: (NamedRule & { name: string })[],
  states: StatesByNode,
  most: number,
): { rows: [string[], string[]][]; hidden: number } {
  const entries = rules.flatMap(({ name, actions, quota, scores }) =>
    scores.slice(0, 1).flatMap(({ observes, points }) =>
      leaves(points, observes, states, Infinity).rows.flatMap(([seen, own]) => {
        const facts = observes.flatMap((node, i) => (seen[i] === "*" ? [] : [`${node} = ${seen[i]}`]));
        const usual = own[actions.indexOf(quota?.default ?? "")] ?? 0;
        return actions.map((action, k) => ({
          name,
          action,
          when: facts.join(", ") || "always",
          lead: (own[k] ?? usual) - usual,
        }));
      }),
    ),
  );
  const listed = entries.filter(({ lead }) => lead > 0).sort((a, b) => b.lead - a.lead);
  return {
    rows: listed.slice(0, most).map(({ name, when, action, lead }) => [
      [name, when],
      [action, decimal(lead, 4)],
    ]),
    hidden: Math.max(listed.length - most, 0),
  };
}

/** What a solution says of each resource, as lines of a summary. */
export function usageRows({ resources = {} }: Pick<Solution, "resources">): [name: string, value: string][] {
  return Object.entries(resources).map(([name, { used, price }]) => [
    `Use of ${name}`,
    `${decimal(used, 3)} on average. One more would gain about ${decimal(price, 3)}`,
  ]);
}
