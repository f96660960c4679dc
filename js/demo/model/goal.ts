// Constraints and risk. They are options and no part of a model, so a saved model holds them in its `meta`.

import type { Model, Options } from "limid";
import { LimidError } from "../../src/error.js";
import type { Parse } from "./reading.js";

export interface GoalFields {
  /** The options of those names, as JSON that may not be valid yet. */
  constraints?: string;
  risk?: string;
  /** Asks for the frontier and the value of research where they are slow too. */
  economics?: boolean;
}

export interface Goal extends Pick<Options, "constraints" | "risk"> {
  economics?: boolean;
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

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
export async function goalOf(read: Parse, fields: GoalFields, saved: GoalFields): Promise<Goal> {
  return {
    constraints: await optionOf(read, "Constraints", fields.constraints ?? saved.constraints),
    risk: await optionOf(read, "Risk", fields.risk ?? saved.risk),
    economics: (fields.economics ?? saved.economics) || undefined,
  };
}

async function optionOf<Option>(read: Parse, field: string, text = ""): Promise<Option | undefined> {
  try {
    return text.trim() ? JSON.parse(text) : undefined;
  } catch {
    // The reader of models knows the usual slips.
    const fault = await read(text, { format: "json" }).catch((error) => error);
    const slip = /not valid JSON\.( .*)/.exec(fault.message)?.[1].replace(/ on line \d+/, "") ?? "";
    throw new LimidError("invalid_option", `${field} must be JSON, as in the note below it, or empty.${slip}`);
  }
}
