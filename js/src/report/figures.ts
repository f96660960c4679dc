// What every table of a report is made of.

import { decimal, estimate, percent } from "../text.js";
import type { Model, StoppedBy } from "../types.js";

export interface Table {
  head: string[];
  rows: Cell[][];
  notes: string[];
}

/** Text, or the value of an action that the strategy takes. */
export type Cell = string | { chosen: string };

export const within = (text: string, error?: number | null, format = (x: number) => decimal(x, 2)): string =>
  error ? `${text} ± ${format(error)}` : text;
export type Write = (figure: number) => string;
const plain: Write = (value) => decimal(value, 7);
export const figure = (value: number, error?: number | null, write = plain): string =>
  within(error ? estimate(value, error) : write(value), error);
export const chance = (share: number, error?: number): string =>
  within(percent(share), error, (x) => `${decimal(100 * x, 1)}%`);
export const hidden = (count: number, what: string): string[] => (count > 0 ? [`… ${count} more ${what}`] : []);

/** What a model's `expectedUtility` is called. */
export const valueName = ({ average }: Pick<Model, "average">): string =>
  average ? "Mean utility of a step" : "Expected utility";

export const ENDINGS: Record<StoppedBy, string> = {
  proof: "a proof",
  converged: "convergence",
  time: "the time limit",
  work: "the work limit",
  memory: "the memory limit",
  signal: "an interrupt",
};

export const isLimit = (stoppedBy: StoppedBy): boolean => stoppedBy !== "proof" && stoppedBy !== "converged";
/** A note for a result that a limit or an interrupt has cut short. */
export const stopped = (stoppedBy: StoppedBy): string[] =>
  isLimit(stoppedBy) ? [`Stopped by ${ENDINGS[stoppedBy]}.`] : [];
