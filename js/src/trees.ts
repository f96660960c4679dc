// Builds the trees of large policies, which wasm/call/strategy.go sends flat.

import type { Observed, Strategy, Tree } from "./types.js";

interface FlatPolicy {
  decision: string;
  actions: string[];
  observes: { name: Observed; states: string[] }[];
  /** The table, with the first observation slowest, as pairs: an index into `actions`, and how many consecutive rows take it. */
  runs: number[];
}

/** Moves a reply's flat policies, if it has any, into its strategy. */
export function growTrees(reply: { strategy: Strategy; flatPolicies?: FlatPolicy[] }): unknown {
  if (!reply.flatPolicies) return reply;
  const { flatPolicies, ...result } = reply;
  for (const policy of flatPolicies) {
    result.strategy[policy.decision] = { observes: policy.observes.map(({ name }) => name), choose: grow(policy) };
  }
  return result;
}

function grow({ actions, observes, runs }: FlatPolicy): Tree<string> {
  // Once it is an own key, as in a copy of these, `__proto__` can be assigned like any other.
  const blanks = observes.map(({ states }) => Object.fromEntries(states.map((state) => [state, ""])));
  let [run, left] = [0, runs[1]];
  const branch = (depth: number, rows: number): Tree<string> => {
    if (left === 0) {
      run += 2;
      left = runs[run + 1];
    }
    if (left >= rows) {
      left -= rows;
      return actions[runs[run]];
    }
    const { states } = observes[depth];
    const tree: Record<string, Tree<string>> = { ...blanks[depth] };
    for (const state of states) tree[state] = branch(depth + 1, rows / states.length);
    return tree;
  };
  const rows = observes.reduce((product, { states }) => product * states.length, 1);
  return branch(0, rows);
}
