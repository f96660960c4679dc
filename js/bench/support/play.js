// Plays a strategy through `decide` on simulated runs, with nothing from the solver.

import { decide } from "limid/decide";

/**
 * It takes a model whose chance nodes follow the step before, and whose tables are nested lists.
 * It throws where the actions of a step break a limit.
 *
 * @param {any} model
 * @param {import("limid").Strategy} strategy
 * @param {number} runs
 */
export function play(model, strategy, runs) {
  let seed = 7;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  /** @type {(type: string) => any[]} */
  const ofType = (type) => model.nodes.filter((/** @type {any} */ node) => node.type === type);
  const [chances, decisions, utilities] = ["chance", "decision", "utility"].map(ofType);
  const statesOf = new Map([...chances, ...decisions].map(({ name, states }) => [name, states]));
  /** @type {(table: any, parents: string[], seen: Record<string, string>) => any} */
  const entry = (table, parents, seen) =>
    parents.reduce((branch, name) => branch[statesOf.get(name).indexOf(seen[name])], table);
  /** @type {(states: string[], row: any) => string} */
  const draw = (states, row) => {
    let left = random();
    for (const [k, state] of states.entries()) {
      left -= (Array.isArray(row) ? row[k] : row[state]) ?? 0;
      if (left < 0) return state;
    }
    return states[states.length - 1];
  };
  const isEndless = model.steps === "forever";
  const steps = isEndless ? Math.log(1e-4) / Math.log(model.discount) : model.steps;
  const names = decisions.map(({ name }) => name);
  const totals = Array.from({ length: runs }, () => {
    let [total, before] = [0, /** @type {Record<string, string>} */ ({})];
    for (let step = 0; step < steps; step++) {
      /** @type {Record<string, string>} */
      const seen = {};
      for (const { name, states, first, table, previous } of chances) {
        seen[name] = draw(states, step === 0 ? first : entry(table, previous, before));
      }
      const actions = decide(strategy, names, seen, isEndless ? {} : { step });
      for (const [k, name] of names.entries()) seen[name] = actions[k];
      for (const [resource, { atMost }] of Object.entries(model.resources ?? {})) {
        const used = decisions.reduce((sum, { name, uses }) => sum + entry(uses[resource], [name], seen), 0);
        if (used > atMost) throw new Error(`Step ${step} uses ${used} of ${resource}.`);
      }
      for (const { table, parents } of utilities) total += model.discount ** step * entry(table, parents, seen);
      before = seen;
    }
    return total;
  });
  const mean = totals.reduce((sum, total) => sum + total) / runs;
  const variance = totals.reduce((sum, total) => sum + (total - mean) ** 2, 0) / (runs - 1);
  return { mean, standardError: Math.sqrt(variance / runs) };
}
