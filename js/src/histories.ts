// What each node of a controller stands for: a few events, after which the controller is at that node and no other.

import type { Cases } from "./cases.js";
import { leaves, type Occurs, type StatesByNode } from "./leaves.js";
import { goesRound, isController, type NamedController, type OwnPolicy, policyOf } from "./policy.js";
import type { Strategy, Tree } from "./types.js";

/** The last of some events. It is a state of a node, or else the number of the node at which a decision was taken. */
interface History {
  name: string;
  state: string | number;
  before?: History;
  length: number;
}

/** The nodes at which the controller can be after a history. With no history, they are all that it reaches. */
interface Clue {
  nodes: number[];
  history?: History;
}

/** Beyond this many events, a history begins at a node of the decision before. */
const MOST_EVENTS = 12;
const MOST_CHARACTERS = 240;

const lengthOf = ({ history }: Clue): number => history?.length ?? 0;

const then = (before: History | undefined, name: string, state: string): History => ({
  name,
  state,
  before,
  length: (before?.length ?? 0) + 1,
});

/**
 * Returns a function that describes each node of a decision's controller, or gives undefined for one that is never reached.
 * It describes none of a controller that goes round.
 * It follows sets of nodes through the chain, as in the subset construction, and keeps the shortest history of each.
 */
export function nodeHistories(
  strategy: Strategy,
  states: StatesByNode,
  cases: Cases,
  spell = (name: string): string => name,
): (decision: string) => (string | undefined)[] {
  const [known, rounds] = [new Map<string, Clue[]>(), new Map<string, boolean>()];
  return (decision) => {
    if (goesRound(strategy, decision, rounds)) return [];
    const pending = new Map<string, NamedController>();
    for (let name: string | undefined = decision; name !== undefined && !known.has(name) && !pending.has(name); ) {
      const policy: OwnPolicy | undefined = policyOf(strategy, name);
      if (!isController(policy)) break;
      pending.set(name, policy);
      name = policy.after;
    }
    for (const [name, { after, reads }] of [...pending].reverse()) {
      const earlier = after === undefined ? undefined : known.get(after);
      let clues: Clue[] = [{ nodes: [0] }];
      if (after !== undefined && earlier) clues = acted(earlier, after, strategy[after] as NamedController, states);
      for (const [index, read] of reads.entries()) clues = moved(clues, read, cases([name], index), states);
      known.set(name, clues);
    }
    const labels = Array.from((strategy[decision] as NamedController).choose, (): string | undefined => undefined);
    for (const { nodes, history } of known.get(decision) ?? []) {
      if (nodes.length === 1) labels[nodes[0]] = inWords(history, spell);
    }
    return labels;
  };
}

/** Adds what the action of a decision, or its node, tells. */
function acted(clues: Clue[], decision: string, { observes, choose }: NamedController, states: StatesByNode): Clue[] {
  const actions = Array.from(choose, (tree) => leaves(tree, observes, states, Infinity).rows.map(([, own]) => own));
  return shortest(
    clues.flatMap((clue): Clue[] => {
      const { nodes, history } = clue;
      if (nodes.length === 1)
        return [clue, { nodes, history: { name: decision, state: nodes[0], length: MOST_EVENTS } }];
      const narrowed = [...new Set(nodes.flatMap((node) => actions[node] ?? []))].map((action) => ({
        nodes: nodes.filter((node) => actions[node]?.includes(action)),
        history: then(history, decision, action),
      }));
      return [clue, ...narrowed];
    }),
  );
}

function moved(
  clues: Clue[],
  { observes, next }: NamedController["reads"][number],
  occurs: Occurs,
  states: StatesByNode,
): Clue[] {
  const found: Clue[] = [];
  const isLeaf = (tree: Tree<number>): tree is number => !tree || typeof tree !== "object";
  const rising = (nodes: number[]): number[] => [...new Set(nodes)].sort((a, b) => a - b);
  const descend = (starts: [node: string, tree: Tree<number>][], path: string[], history?: History): void => {
    const left = starts.filter(([node]) => occurs([node, ...path]));
    const trees = left.map(([, tree]) => tree);
    if (left.length === 0) return;
    if (trees.every(isLeaf)) return void found.push({ nodes: rising(trees), history });
    const name = observes[path.length];
    for (const state of states.get(name) ?? []) {
      const branches = left.map(([node, tree]): (typeof left)[0] => [node, isLeaf(tree) ? tree : tree[state]]);
      descend(branches, [...path, state], then(history, name, state));
    }
  };
  for (const { nodes, history } of clues) {
    const starts = nodes.map((node): [string, Tree<number>] => [String(node), next[node]]);
    descend(starts, [], history);
  }
  return shortest([{ nodes: rising(found.flatMap(({ nodes }) => nodes)) }, ...found]);
}

/** Keeps one history for each single node, and for as many sets as cost a few times those. */
function shortest(clues: Clue[]): Clue[] {
  const sets = new Map<string, Clue>();
  for (const clue of clues.sort((a, b) => lengthOf(a) - lengthOf(b))) {
    if (!sets.has(String(clue.nodes))) sets.set(String(clue.nodes), clue);
  }
  let room = 64 + 4 * clues[0].nodes.length;
  return [...sets.values()].filter((clue) => {
    if (clue.nodes.length === 1) return true;
    room -= clue.nodes.length;
    return room >= 0 && lengthOf(clue) < MOST_EVENTS;
  });
}

/** Leaves out each name that only counts on from the one before, as in "Sound4 = left, right ×3". */
function inWords(last: History | undefined, spell: (name: string) => string): string {
  const events: History[] = [];
  for (let event = last; event; event = event.before) events.push(event);
  const successor = (name: string): string => name.replace(/\d+(?=\D*$)/, (digits) => String(Number(digits) + 1));
  const runs: { text: string; count: number }[] = [];
  for (const { name, state, before } of events.reverse()) {
    const countsOn = typeof before?.state === "string" && name === successor(before.name);
    if (typeof state === "number") runs.push({ text: `node ${state} of ${spell(name)}`, count: 1 });
    else if (countsOn && state === before.state) runs[runs.length - 1].count++;
    else runs.push({ text: countsOn ? spell(state) : `${spell(name)} = ${spell(state)}`, count: 1 });
  }
  const words = runs.map(({ text, count }) => (count > 1 ? `${text} ×${count}` : text)).join(", ");
  return words.length > MOST_CHARACTERS ? `${events.length} events, too many to list` : words || "any history";
}
