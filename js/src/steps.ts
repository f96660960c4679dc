// The names and arcs that a model's steps stand for, for code that cannot wait for WebAssembly. It leaves faults to Go.

import { type Outlined, outlinedNodes } from "./asymmetry.js";
import { previousName, splitStep } from "./policy.js";
import type { Model, ModelNode } from "./types.js";

/** Where a name of a result lies in the model as it was written. */
export interface Place {
  node: Outlined;
  index: number;
  /** Left out for a node that comes once, and for the own name of one that repeats. */
  step?: number;
}

/** Finds nodes by their own names and by those of their steps, in a time that does not depend on `steps`. */
export class NodeFinder {
  readonly nodes: readonly Outlined[];
  private readonly places: Map<string, Place>;
  private readonly steps: number;
  private readonly isTree: boolean;

  constructor(model: Model) {
    this.nodes = outlinedNodes(model);
    this.isTree = model?.tree !== undefined;
    this.places = new Map(this.nodes.map((node, index) => [node?.name, { node, index }]));
    this.steps = model?.steps === "forever" ? Infinity : (model?.steps ?? 0);
  }

  find(name: string): Place | undefined {
    if (this.places.has(name)) return this.places.get(name);
    // Where the paths of a tree disagree on their order, a name stands for several nodes, which are numbered.
    if (this.isTree) return this.places.get(name.replace(/ \(\d+\)'*$/, ""));
    const at = splitStep(name);
    const place = at && this.places.get(at.own);
    return at && place?.node.repeats && this.exists(at.own, at.step) ? { ...place, step: at.step } : undefined;
  }

  readonly repeats = (name: string): boolean => !!this.places.get(name)?.node.repeats;

  private exists(name: string, step: number): boolean {
    return step >= Number(this.places.get(name)?.node.first === false) && step < this.steps;
  }

  /** The names that some nodes have at a step, without those that do not exist there. */
  namesAt(names: unknown, step: number): string[] {
    return (Array.isArray(names) ? names : []).flatMap((name) => {
      if (!this.repeats(name)) return [name];
      return this.exists(name, step) ? [`${name}_${step}`] : [];
    });
  }

  /** An own name has just the parents of its own step, by their own names. */
  parentsOf({ node, step }: Omit<Place, "index">): string[] {
    if (step !== undefined) return [...this.namesAt(node.previous, step - 1), ...this.namesAt(node.parents, step)];
    return node.repeats && Array.isArray(node.parents) ? node.parents : this.namesAt(node.parents, this.steps - 1);
  }

  /** Names an observation as seen from a step: "Stock", "previous Stock" or "Stock, 2 steps before". */
  seenFrom(name: string, step: number): string {
    const place = this.find(name);
    if (place?.step === undefined) return name;
    const [own, age] = [place.node.name, step - place.step];
    if (age === 0) return own;
    return age === 1 ? previousName(own) : `${own}, ${age} steps before`;
  }

  /** The names that the model has, in the order of `unroll`. Own names come before the steps. */
  inOrder(names: readonly string[]): string[] {
    const firstRepeating = this.nodes.findIndex((node) => node.repeats);
    const ranked = names.flatMap((name) => {
      const { node, index = 0, step = -1 } = this.find(name) ?? {};
      return node ? [{ name, block: node.repeats ? firstRepeating : index, step, index }] : [];
    });
    return ranked.sort((a, b) => a.block - b.block || a.step - b.step || a.index - b.index).map(({ name }) => name);
  }
}

/** Writing out more would keep a page waiting. */
const MOST_NODES = 20_000;

/**
 * The nodes that results speak of, in their order. Tables stay as they were written.
 * A long model has only its first steps here, so a parent in its last step may be missing.
 */
export function unrolledNodes(model: Model): readonly ModelNode[] {
  const [nodes, { steps = 0 }] = [outlinedNodes(model), model];
  const repeating = nodes.filter((node) => node?.repeats);
  const length = steps === "forever" ? 2 : Math.min(steps, Math.ceil(MOST_NODES / repeating.length));
  if (!(length >= 1 && repeating.length > 0)) return nodes;
  const finder = new NodeFinder(model);
  const atStep = (step: number): ModelNode[] =>
    repeating.flatMap((node) => {
      const { repeats, previous, first, ...rest } = node;
      const parents = finder.parentsOf({ node, step });
      return finder.namesAt([node.name], step).map((name) => ({ ...rest, name, parents }) as ModelNode);
    });
  return nodes.flatMap((node) => {
    if (node === repeating[0]) return Array.from({ length }, (_, step) => atStep(step)).flat();
    return node?.repeats ? [] : [{ ...node, parents: node ? finder.parentsOf({ node }) : [] }];
  });
}
