// From a draft's text to its model.

import type { Model, parse } from "limid";
import { isUnset } from "../../src/report/economics.js";
import type { Draft } from "./draft.js";

/** The page and the solver's thread each have their own. */
export type Parse = typeof parse;

/** The POMDP steps count only for a text that has none. They may be left from another model. */
export async function writtenModel(read: Parse, { text, recall, rescale, horizon }: Draft): Promise<Model> {
  const model = await read(text, { recall, rescale });
  return model.steps === "forever" && horizon !== undefined ? read(text, { recall, rescale, horizon }) : model;
}

/** The parameters that the text leaves without a value, as a file may its price. */
export const unsetIn = ({ parameters = {} }: Model): string[] =>
  Object.entries(parameters).flatMap(([name, given]) => (isUnset(given) ? [name] : []));

/** Gives those parameters the values that were typed for them. */
export function withValues(model: Model, { values = {} }: Draft): Model {
  const typed = unsetIn(model).filter((name) => Object.hasOwn(values, name));
  if (typed.length === 0) return model;
  return {
    ...model,
    parameters: { ...model.parameters, ...Object.fromEntries(typed.map((name) => [name, values[name]])) },
  };
}
