// Puts a question about a model, given as data or kept compiled, to the module that answers it.

import { outlinedNodes } from "./asymmetry.js";
import { LimidError } from "./error.js";
import { type LooseNode, parentsOf, statesOf } from "./expand/nodes.js";
import { expandPolicies, type Sights } from "./expand/policies.js";
import { expandTables } from "./expand/tables.js";
import type { KeptModel } from "./instance.js";
import type { Transport } from "./pool.js";
import { send, splitOptions } from "./send.js";
import { snapshot } from "./snapshot.js";
import { pack, recycle } from "./tape.js";
import type { Model, Options } from "./types.js";

/** The public functions that take a model, with the module of each. */
export const QUESTIONS = {
  solve: "solver",
  bound: "solver",
  evaluate: "solver",
  marginals: "analysis",
  analyze: "analysis",
  uncertainty: "analysis",
  valueOfInformation: "analysis",
  rankObservations: "analysis",
  sensitivity: "analysis",
  tornado: "analysis",
  frontier: "analysis",
  trace: "analysis",
  rollback: "analysis",
} as const;

const MODULES = {
  ...QUESTIONS,
  compile: "solver",
  merge: "solver",
  slice: "solver",
  sight: "solver",
  drawSlice: "analysis",
  joinDraws: "analysis",
} as const;
export type Op = keyof typeof MODULES;

/** The options that hold policies. */
const STRATEGIES = ["strategy", "start", "fixed"];

/** A request's arguments besides the model. */
export interface Fields {
  options?: unknown;
  strategy?: unknown;
  [field: string]: unknown;
}

/** A model to ask about. Where it is kept, `model` has just what policy functions need. */
export interface Subject {
  transport: Transport;
  model: Model;
  kept?: KeptModel;
}

/** Constraints and risk are no part of what a plain solve downloads. */
export const hasGoal = (options?: Options): boolean => options?.constraints != null || options?.risk != null;

let lastHandle = 0;

/** Takes a copy of a model, which each instance compiles when it first needs it. The caller releases its handle. */
export function keep(transport: Transport, model: Model, options?: unknown): Required<Subject> {
  const packed = pack({ model: expandTables(model), options });
  const kept = { handle: ++lastHandle, tape: packed.slice() };
  recycle(packed);
  const nodes = outlinedNodes(model).map((node) => ({
    name: node?.name,
    type: node?.type,
    states: [...statesOf(node)],
    points: (node as LooseNode)?.points,
    parents: [...parentsOf(node)],
    ...(node?.repeats && { repeats: true, previous: snapshot(node.previous), first: node.first !== false }),
  }));
  return { transport, kept, model: { recall: model?.recall, steps: model?.steps, nodes } as Model };
}

/** Runs a task that asks several questions, on the model as it is now. */
export async function keeping<Result>(
  subject: Subject,
  options: unknown,
  task: (kept: Subject) => Promise<Result>,
): Promise<Result> {
  if (subject.kept) return task(subject);
  const copy = keep(subject.transport, subject.model, { memoryLimit: (options as Options)?.memoryLimit });
  return task(copy).finally(() => copy.transport.release(copy.kept.handle));
}

export async function ask<Result>(subject: Subject, op: Op, given: Fields, sights?: Sights): Promise<Result> {
  const began = performance.now();
  const { transport, model, kept } = subject;
  const { data, hooks } = splitOptions(given.options);
  const fields = { ...given };
  fields.options = data;
  fields.model = kept ? undefined : expandTables(model);
  const lacking: string[] = [];
  if (given.strategy) fields.strategy = expandPolicies(given.strategy, model, sights, lacking);
  const options = (typeof data === "object" ? data : undefined) as Record<string, unknown> | undefined;
  for (const name of STRATEGIES) {
    try {
      if (options?.[name]) options[name] = expandPolicies(options[name], model, sights, lacking);
    } catch (error) {
      throw name === "strategy" ? error : inOption(name, error);
    }
  }
  const module = hasGoal(options) ? "analysis" : MODULES[op];
  if (lacking.length === 0) return send(transport, { module, op, kept, fields, hooks, began });

  const copy = snapshot(given);
  return keeping({ ...subject, model: (fields.model as Model) ?? model }, data, async (same) => {
    const question = { decisions: lacking, options: { signal: hooks.signal } };
    const { sight } = await ask<{ sight: Record<string, string[]> }>(same, "sight", question);
    return ask(same, op, copy, new Map([...(sights ?? []), ...Object.entries(sight)]));
  });
}

/** An error in a policy function, as one in the option that held it. */
function inOption(name: string, error: unknown): unknown {
  if (!(error instanceof LimidError)) return error;
  const { code, message, path, cause } = error;
  const details = { path: `${name}.${path}`, cause };
  return new LimidError(
    code === "invalid_strategy" ? "invalid_option" : code,
    `In the option ${name}: ${message}`,
    details,
  );
}
