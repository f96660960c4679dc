// Constraints and risk. They are options and no part of a model, so a saved model holds them in its `meta`.

import type { Model } from "limid";
import type { Aim } from "../editor/goal.js";
import { isRecord } from "../editor/sketch.js";

export interface GoalFields {
  /** The options of those names, as JSON. An empty text sets aside what the model has saved. */
  constraints?: string;
  risk?: string;
  /** Asks for the frontier and the value of research where they are slow too. */
  economics?: boolean;
}

export interface Goal extends Aim {
  economics?: boolean;
}

export function savedGoal({ meta }: Model): GoalFields {
  const { constraints, risk, economics } = isRecord(meta) && isRecord(meta.limid) ? meta.limid : ({} as Goal);
  return { constraints: JSON.stringify(constraints), risk: JSON.stringify(risk), economics: economics === true };
}

/** Gives undefined where the model's own `meta` has no place for the goal. */
export function withGoal(model: Model, goal: Goal): Model | undefined {
  const isPlain = Object.values(goal).every((part) => part === undefined);
  const meta = model.meta ?? {};
  if (!isRecord(meta)) return isPlain ? model : undefined;
  const entries = Object.entries({ ...meta, limid: isPlain ? undefined : goal }).filter(([, own]) => own !== undefined);
  return { ...model, meta: entries.length > 0 ? JSON.parse(JSON.stringify(Object.fromEntries(entries))) : undefined };
}

/** The fields of the page, over those saved in the model. */
export const aimOf = (fields: GoalFields, saved: GoalFields = {}): Aim => ({
  constraints: optionOf(fields.constraints ?? saved.constraints),
  risk: optionOf(fields.risk ?? saved.risk),
});

export const goalOf = (fields: GoalFields, saved: GoalFields): Goal => ({
  ...aimOf(fields, saved),
  economics: (fields.economics ?? saved.economics) || undefined,
});

export const fieldsOf = ({ constraints, risk }: Aim): GoalFields => ({
  constraints: JSON.stringify(constraints) ?? "",
  risk: JSON.stringify(risk) ?? "",
});

/** What is no JSON counts as nothing, and the controls show as much. */
function optionOf<Option>(text = ""): Option | undefined {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}
