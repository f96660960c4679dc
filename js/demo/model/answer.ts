// What the page knows of a draft. A model's tables and a strategy may be huge, so they stay on the solver's thread.

import type { LimidError, Model, Progress, Solution } from "limid/worker";
import type { Scale } from "../../src/report/scale.js";
import type { Glance } from "../editor/editor.js";
import type { Draft } from "./draft.js";
import type { GoalFields } from "./goal.js";
import type { Listing } from "./listing.js";

export type Stage = "reading" | "solving" | "analysing" | "drawing" | "done" | "stopped" | "failed" | "empty";

export type Problem = Pick<LimidError, "code" | "message" | "path" | "line">;

export interface Answer {
  draft: Draft;
  stage: Stage;
  /** Its tables are empty. */
  model?: Model;
  /** The model as JSON, for the drawing, where the text is in another format. */
  json?: string;
  /** The goal that is saved in the model's text. */
  saved?: GoalFields;
  /** The parameters that have no value in the text. */
  unset?: string[];
  scale?: Scale;
  progress?: Progress;
  solution?: Omit<Solution, "strategy">;
  /** Its criteria, constraints and objective, in words. */
  details?: [name: string, value: string][];
  listing?: Listing;
  glance?: Glance;
  /** Markup. Until the stage is "done", it is the report under the evidence before. */
  report?: string;
  /** Whether Stop ended some of the work. */
  wasStopped?: boolean;
  error?: Problem;
}

export type News = Partial<Omit<Answer, "draft">>;

export const isBusy = (stage: Stage): boolean => ["reading", "solving", "analysing", "drawing"].includes(stage);

export const isSameModel = (a: Draft, b: Draft): boolean =>
  a.text === b.text && a.recall === b.recall && a.horizon === b.horizon && a.rescale === b.rescale;
