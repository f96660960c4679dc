// One number for each strategy, throughout a report's lists.

import { casesOf } from "../cases.js";
import { isReached, statesByNode } from "../leaves.js";
import { isController, policyOf } from "../policy.js";
import { NodeFinder } from "../steps.js";
import type { Model, Strategy, Tree } from "../types.js";
import type { Economics } from "./findings.js";

type Listed = readonly { strategy: Strategy }[];

/** The numbers of the strategies over the draws. Those on the frontier and behind it have theirs from there. */
export const numbersOf = ({ model, frontier, uncertainty }: Economics): number[] =>
  numbersAfter(model, [...(frontier?.points ?? []), ...(frontier?.dominated ?? [])], uncertainty?.strategies ?? []);

/** The number of the strategy that is traced, if a list has it. */
export function tracedNumber(found: Economics): number | undefined {
  const { model, frontier, uncertainty, trace } = found;
  const earlier = [...(frontier?.points ?? []), ...(frontier?.dominated ?? [])];
  const listed = [...earlier, ...(uncertainty?.strategies ?? [])];
  const [place] = numbersAfter(model, listed, trace ? [trace] : []);
  return [...earlier.map((_, i) => i + 1), ...numbersOf(found)][place - 1];
}

/** Numbers some strategies as they are in an earlier list, which counts from 1. The others count on from its end. */
function numbersAfter(model: Model, earlier: Listed, listed: Listed): number[] {
  const known = earlier.map(({ strategy }) => conductOf(model, strategy));
  let last = earlier.length;
  return listed.map(({ strategy }) => {
    const index = earlier.length > 0 ? known.indexOf(conductOf(model, strategy)) : -1;
    if (index < 0) return ++last;
    known[index] = "";
    return index + 1;
  });
}

/** A report numbers its strategies several times, and changes none of them. */
const conducts = new WeakMap<Strategy, string>();

function conductOf(model: Model, strategy: Strategy): string {
  if (!conducts.has(strategy)) conducts.set(strategy, conduct(model, strategy));
  return conducts.get(strategy) as string;
}

/** The same for strategies that differ only in rows that cannot occur. */
function conduct(model: Model, strategy: Strategy): string {
  const [states, cases] = [statesByNode(model, strategy), casesOf(model, strategy)];
  const policies = new NodeFinder(model).inOrder(Object.keys(strategy)).map((decision) => {
    const policy = policyOf(strategy, decision);
    if (!policy || isController(policy) || "scores" in policy) return JSON.stringify(policy);
    const occurs = cases([decision]);
    if (!isReached(policy, states, occurs)) return "";
    const write = (tree: Tree<string>, path: string[]): string => {
      if (typeof tree === "string") return JSON.stringify(tree);
      const name = policy.observes[path.length];
      const seen = (states.get(name) ?? []).filter((state) => Object.hasOwn(tree, state) && occurs([...path, state]));
      const branches = seen.map((state) => write(tree[state], [...path, state]));
      return new Set(branches).size === 1 ? branches[0] : `${JSON.stringify([name, seen])}(${branches})`;
    };
    return JSON.stringify(decision) + write(policy.choose, []);
  });
  return policies.join();
}
