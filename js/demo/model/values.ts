// A field for each parameter that the model leaves without a value.

import { own } from "../../src/policy.js";
import { byId, element } from "../dom.js";
import type { Answer } from "./answer.js";

export function showValues({ unset = [], draft }: Answer, set: (values: Record<string, number>) => void): void {
  const bar = byId("values");
  const fields = (): HTMLInputElement[] => [...bar.querySelectorAll("input")];
  const onchange = (): void =>
    set(Object.fromEntries(fields().flatMap(({ name, value }) => (value ? [[name, Number(value)]] : []))));
  const field = (name: string): HTMLElement =>
    element(
      "label",
      {},
      element("span", { className: "caption" }, name),
      element("input", { type: "number", step: "any", name, onchange }),
    );
  // Fields that stay keep the focus.
  if (String(fields().map(({ name }) => name)) !== String(unset)) bar.replaceChildren(...unset.map(field));
  for (const input of fields()) input.value = String(own(draft.values ?? {}, input.name) ?? "");
  bar.hidden = unset.length === 0;
}
