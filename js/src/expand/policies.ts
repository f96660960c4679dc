// Turns policies that are functions into trees.

import { LimidError, messageOf } from "../error.js";
import { previousName } from "../policy.js";
import { NodeFinder, type Place } from "../steps.js";
import type { Model, Observed, PolicyFunction, States, StrategyInput, TablePolicy, Tree } from "../types.js";
import { describeStates, type LooseNode, MAX_CALLS, pointsProblem, statesOf } from "./nodes.js";

/** All that some decisions observe under full recall, which only Go works out. */
export type Sights = Map<string, string[]>;

/**
 * Returns the strategy itself, or a copy in which each function has become a table policy.
 * A decision whose function cannot be expanded without its entry in `sights` is added to `lacking`.
 */
export function expandPolicies(
  strategy: unknown,
  model: Model,
  sights: Sights | undefined,
  lacking: string[],
): unknown {
  const policies = Object.entries((strategy ?? {}) as StrategyInput);
  if (!policies.some(([, policy]) => typeof policy === "function")) return strategy;
  const finder = new NodeFinder(model);
  const expanded = policies.map(([name, policy]) => {
    if (typeof policy !== "function") return [name, policy];
    // Go names what is wrong with a policy for something that is no decision.
    const place = finder.find(name);
    if (place?.node.type !== "decision") return [name, ""];
    const recalled = model.recall === "full" && !isOwnName(place) ? sights?.get(name) : [];
    const sight = new Sight(finder.parentsOf(place), recalled);
    const table = trace(name, policy, sight, finder, model.recall === "full");
    if (sight.isLacking) lacking.push(name);
    return [name, table];
  });
  return Object.fromEntries(expanded);
}

const isOwnName = ({ node, step }: Place): boolean => !!node.repeats && step === undefined;

/**
 * Grows a tree only where the function reads an observation that is still open,
 * so the cost follows what it reads and not all that the decision recalls.
 */
function trace(
  decision: string,
  policy: PolicyFunction,
  sight: Sight,
  finder: NodeFinder,
  recalls: boolean,
): TablePolicy {
  const place = finder.find(decision) as Place;
  const actions = new Set(statesOf(place.node));
  const observes: { observed: Observed; label: string; states: string[] }[] = [];
  /** The states of the first few of `observes`. */
  const fixed: string[] = [];
  let guessed = false;
  let calls = 0;

  const view = (seen: Sight, isPrevious: boolean): States => {
    const places = new Map<string, number>();
    const read = (name: string): string => {
      if (!places.has(name)) {
        const node: LooseNode | undefined = finder.find(name)?.node;
        if (node?.points !== undefined) throw new Error(pointsProblem(name));
        const [observed, label] = isPrevious ? [{ previous: name }, previousName(name)] : [name, name];
        places.set(name, observes.push({ observed, label, states: statesOf(node) }) - 1);
      }
      const at = places.get(name) as number;
      guessed ||= at >= fixed.length;
      return fixed[at] ?? observes[at].states[0];
    };
    return new Proxy({} as States, {
      has: (_, key) => seen.has(key),
      ownKeys: () => [...seen.all()],
      getOwnPropertyDescriptor: (_, key) =>
        seen.has(key) ? { enumerable: true, configurable: true, get: () => read(key) } : undefined,
      get(target, key) {
        if (typeof key === "symbol") return Reflect.get(target, key);
        if (places.has(key)) return read(key);
        const found = finder.find(key);
        const isNode = found && !(key in target) && found.node.type !== "utility";
        // Go refuses a policy that observes what its decision does not recall.
        const mayRecall = isOwnName(place) ? recalls : !seen.isComplete && !(found && isOwnName(found));
        if ((isNode && mayRecall) || (found && seen.has(key))) return read(key);
        if (key === "toJSON" || key in target) return Reflect.get(target, key);
        const [what, where] = isPrevious ? [`previous.${key}`, "in the step before "] : [key, ""];
        const all = [...seen.all()].join(", ") || "nothing";
        throw new Error(`it reads "${what}", but ${where}the decision sees only: ${all}.`);
      },
    });
  };
  const earlier = isOwnName(place) && Array.isArray(place.node.previous) ? place.node.previous : [];
  const [observations, step] = [view(sight, false), { previous: view(new Sight(earlier, []), true) }];

  const grow = (): Tree<string> => {
    if (sight.isLacking) return "";
    if (++calls > MAX_CALLS) {
      const message = `${decision}: its policy function reads too much to tabulate. Give a rule policy instead.`;
      throw new LimidError("too_large", message, { path: decision });
    }
    guessed = false;
    try {
      const action = policy(observations, step);
      const isState = typeof action === "string" || (typeof action === "number" && actions.has(String(action)));
      if (!isState) throw new Error(`it returns ${String(action)}, not the name of a state.`);
      if (!guessed) return String(action);
    } catch (cause) {
      // A failure on guessed states comes up again once they are fixed.
      if (!guessed && !sight.isLacking) {
        const when = describeStates(fixed.map((state, i) => [observes[i].label, state]));
        const message = `${decision}: its policy function failed${when}: ${messageOf(cause)}`;
        throw new LimidError("invalid_strategy", message, { path: decision, cause });
      }
    }
    if (sight.isLacking) return "";
    const depth = fixed.length;
    const branches = observes[depth].states.map((state) => {
      fixed[depth] = state;
      return [state, grow()];
    });
    fixed.length = depth;
    return Object.fromEntries(branches);
  };
  const choose = grow();
  return { observes: observes.map(({ observed }) => observed), choose };
}

/** What a decision is known to see: its parents, and what it recalls if that has been looked up. */
class Sight {
  private readonly seen: Set<string>;
  readonly isComplete: boolean;
  /** Set once a question could not be answered from the parents. */
  isLacking = false;

  constructor(parents: string[], recalled?: string[]) {
    this.seen = new Set([...parents, ...(recalled ?? [])]);
    this.isComplete = recalled !== undefined;
  }

  has(name: string | symbol): name is string {
    return typeof name === "string" && (this.seen.has(name) || this.all().has(name));
  }

  all(): Set<string> {
    this.isLacking ||= !this.isComplete;
    return this.seen;
  }
}
