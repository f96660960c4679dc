// The model's parameters, each with a slider.

import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import type { Bench } from "./bench.js";
import { listFold, type View } from "./controls.js";
import { distributionFields, kindIn, parameterKinds } from "./distribution.js";
import { entriesOf } from "./entries.js";
import { renameParameter } from "./names.js";
import { type Fields, freshName, isRecord, withEntry } from "./sketch.js";

const STOPS = 100;
/** By parameter. The ends must not move with the value, or the thumb would stay in the middle. */
const spans = new Map<string, [from: number, to: number]>();

export function parameterFields(bench: Bench): View {
  const { sketch, controls } = bench;
  const entries = Object.entries(sketch.parameters ?? {});
  const add = (): void => {
    sketch.parameters = withEntry(sketch.parameters, freshName("x", Object.keys(sketch.parameters ?? {})), 1);
  };
  return listFold(
    "Parameters",
    "A named number can stand in any table or formula. A list has semicolons between its numbers.",
    entries.map(([name, given]) => parameter(bench, name, isRecord(given) ? given : { value: given })),
    controls.button("Add a parameter", add),
  );
}

function parameter({ sketch, controls }: Bench, name: string, fields: Fields): View {
  const { value } = fields;
  const put = (given: Fields | undefined): void => {
    const isPlain = given?.value != null && Object.keys(given).length === 1;
    sketch.parameters = withEntry(sketch.parameters, name, isPlain ? given.value : given);
  };
  const set = (next: unknown): void => put({ ...fields, value: next ?? (kindIn(fields) ? undefined : null) });
  const type = (text: string): void => {
    spans.delete(name);
    set(text.includes(";") ? entriesOf(text.split(";")) : entriesOf([text])[0]);
  };
  const slide = ({ target }: Event): void => controls.edit(() => set((target as HTMLInputElement).valueAsNumber), true);
  const slider = (at: number): View => {
    const [from, to] = spanOf(name, at);
    return html`<input type="range" aria-label="Slide ${name}" min=${from} max=${to} step=${(to - from) / STOPS}
      .value=${live(String(at))} @input=${slide} />`;
  };
  return html`<div class="item">
    ${controls.item(
      name,
      (to) => renameParameter(sketch, name, to),
      () => put(undefined),
      controls.text("Value", Array.isArray(value) ? value.join("; ") : value, type, {
        label: `Value of ${name}`,
        size: typeof value === "number" ? "short" : "wide",
        hint: kindIn(fields) && "the mean",
      }),
      typeof value === "number" ? slider(value) : nothing,
      distributionFields(controls, fields, parameterKinds, ` of ${name}`, put),
    )}
  </div>`;
}

/** From 0 to 1 for what may be a probability, and otherwise to a round number that is at least twice the value. */
function spanOf(name: string, value: number): [number, number] {
  const [from, to] = spans.get(name) ?? [1, 0];
  if (from <= value && value <= to) return [from, to];
  const size = Math.abs(value) || 0.5;
  const decade = 10 ** Math.floor(Math.log10(size));
  const end = size >= 0.1 && size < 1 ? 1 : decade * ([2, 5, 10].find((k) => k * decade >= 2 * size) ?? 20);
  spans.set(name, value < 0 ? [-end, 0] : [0, end]);
  return spans.get(name) as [number, number];
}
