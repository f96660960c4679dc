// The methods that the page compares.

import type { Maze } from "limid/maze";

export const METHODS = {
  temporal: "Temporal",
  greedy: "Greedy",
  annealing: "Annealing",
  auto: "Full search",
} as const;

export type Method = keyof typeof METHODS;

/** The paper's methods need a table for each policy, which a whole history outgrows. */
export const methodsFor = (memory: Maze["memory"]): Method[] =>
  memory === "full" ? ["auto"] : (Object.keys(METHODS) as Method[]);
