// The search for a plan. A plan with less memory is one with more too, so each memory is solved after all the smaller.

import { type Maze, maze } from "limid/maze";
import { type Model, type Policy, type Progress, type Solution, type Strategy, solve, type Tree } from "limid/worker";
import { type Method, methodsFor } from "./methods.js";
import { toMaze, type World } from "./world.js";

export type Memory = NonNullable<Maze["memory"]>;

export interface Found {
  memory: Memory;
  method: Method;
  model: Model;
  solution: Solution;
}

export interface Listener {
  /** Hears each plan, also those with less memory than was asked for. */
  found(found: Found): void;
  /** Hears the full search with the memory that was asked for. */
  progress(progress: Progress): void;
}

const NOTES = [1, 2, 4];

/** What was found for the last maze, by memory and method. A search gives the same every time. */
let known = { maze: "", plans: new Map<string, Found>() };

export async function findPlans(world: World, signal: AbortSignal, listener: Listener): Promise<void> {
  const { memory: wanted = 1, ...rest } = toMaze(world);
  if (known.maze !== JSON.stringify(rest)) known = { maze: JSON.stringify(rest), plans: new Map() };
  const { plans } = known;
  let isProven = false;

  const search = async (memory: Memory, lesser?: Found): Promise<Found> => {
    const model = maze({ ...rest, memory });
    const results: Found[] = [];
    for (const method of methodsFor(memory)) {
      const key = `${memory} ${method}`;
      const onProgress = memory === wanted ? listener.progress : undefined;
      const start = lesser && widened(lesser.solution.strategy, model);
      const options = method === "auto" ? { signal, start, onProgress } : { method, signal };
      const found = plans.get(key) ?? { memory, method, model, solution: await solve(model, options) };
      signal.throwIfAborted();
      plans.set(key, found);
      results.push(found);
      listener.found(found);
      isProven ||= memory === wanted && found.solution.status === "optimal";
    }
    return results.reduce((a, b) => (b.solution.expectedUtility > a.solution.expectedUtility ? b : a));
  };
  const searchNotes = async (): Promise<void> => {
    let lesser: Found | undefined;
    for (const memory of NOTES.filter((notes) => wanted === "full" || notes <= wanted)) {
      if (!lesser || !isProven) lesser = await search(memory, lesser);
    }
  };
  // The search with a whole history has no use for a plan with notes, so it need not wait for one.
  await Promise.all([searchNotes(), wanted === "full" && search("full")]);
}

/** The same plan for an agent with more notes, which it never writes. */
function widened(strategy: Strategy, { nodes }: Model): Record<string, Policy | string> {
  const notes = nodes.flatMap((node) => (node.type === "decision" && node.name.startsWith("m") ? [node] : []));
  const widen = (tree: Tree<string>, [name, ...later]: string[]): Tree<string> => {
    if (typeof tree === "string") return tree;
    const states = name.startsWith("m") ? (notes[0].states ?? []) : Object.keys(tree);
    return Object.fromEntries(states.map((state) => [state, widen(tree[state] ?? tree[0], later)]));
  };
  const policies = Object.entries(strategy).map(([name, policy]) => {
    const isTable = "choose" in policy && !("reads" in policy);
    return [name, isTable ? { ...policy, choose: widen(policy.choose, policy.observes as string[]) } : policy];
  });
  return Object.fromEntries([...notes.map(({ name }) => [name, "0"]), ...policies]);
}
