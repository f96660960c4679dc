// Labelled fields. Each hands what was entered to the editor, which makes it one step of the history.

import type { Entry } from "limid";
import { html, nothing, type TemplateResult } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { entriesOf } from "./entries.js";
import { Refusal } from "./sketch.js";

export type View = TemplateResult | typeof nothing;
export type Action = [name: string, act: () => void];

/** Runs a change. It shows a `Refusal`, and then keeps nothing of the change. */
export type Edit = (change: () => void, isSliding?: boolean) => void;

export interface Look {
  /** For screen readers, where the caption alone would not say which field this is. */
  label?: string;
  hint?: string;
  size?: "short" | "wide";
}

export const shown = (value: unknown): string =>
  typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? "");

const captioned = (caption: string, { size }: Look, field: TemplateResult): TemplateResult =>
  html`<label class=${size ?? "usual"}><span class="caption">${caption}</span>${field}</label>`;

export class Controls {
  constructor(readonly edit: Edit) {}

  /** The field goes back to what it showed, and the change, if it is accepted, draws it again. */
  private entering(text: string, set: (text: string) => void): (event: Event) => void {
    return ({ target }) => {
      const field = target as HTMLInputElement;
      const typed = field.value;
      field.value = text;
      if (typed !== text) this.edit(() => set(typed.trim()));
    };
  }

  text(caption: string, value: unknown, set: (text: string) => void, look: Look = {}): View {
    const field = html`<input type="text" spellcheck="false" autocomplete="off" aria-label=${look.label ?? caption}
      placeholder=${look.hint ?? nothing} .value=${shown(value)} @change=${this.entering(shown(value), set)} />`;
    return captioned(caption, look, field);
  }

  lines(caption: string, value: unknown, set: (text: string) => void, look: Look = {}): View {
    const rows = Math.min(8, shown(value).split("\n").length + 1);
    const field = html`<textarea rows=${rows} aria-label=${look.label ?? caption} .value=${shown(value)}
      @change=${this.entering(shown(value), set)}></textarea>`;
    return captioned(caption, look, field);
  }

  /** A number or an expression. */
  entry(caption: string, value: unknown, set: (entry?: Entry) => void, look: Look = {}): View {
    return this.text(caption, value, (text) => set(entriesOf([text])[0]), { size: "short", ...look });
  }

  number(caption: string, value: unknown, set: (value?: number) => void, look: Look = {}): View {
    const checked = (entry?: Entry): void => {
      if (typeof entry === "string") throw new Refusal(`"${caption}" must be a number, and ${entry} is none.`);
      set(entry);
    };
    return this.entry(caption, value, checked, look);
  }

  choice<Key extends string>(
    caption: string,
    value: string,
    options: [Key, string][],
    set: (key: Key) => void,
    look: Look = {},
  ): View {
    const all = options.some(([key]) => key === value) ? options : [[value, value], ...options];
    const choose = ({ target }: Event): void => this.edit(() => set((target as HTMLSelectElement).value as Key));
    const field = html`<select aria-label=${look.label ?? caption} @change=${choose}>
      ${all.map(([key, text]) => html`<option value=${key} .selected=${live(key === value)}>${text}</option>`)}
    </select>`;
    return captioned(caption, look, field);
  }

  tick(caption: string, isOn: boolean, set: (isOn: boolean) => void): View {
    const toggle = (): void => this.edit(() => set(!isOn));
    return html`<label class="tick"><input type="checkbox" .checked=${live(isOn)} @change=${toggle} />${caption}</label>`;
  }

  button(caption: string, act: () => void, label?: string): View {
    return html`<button type="button" aria-label=${label ?? nothing} @click=${() => this.edit(act)}>${caption}</button>`;
  }

  /** One of a list of named things: its name, some fields, and a way to remove it. */
  item(name: string, rename: (to: string) => void, remove: () => void, ...fields: View[]): View {
    return row(
      this.text("Name", name, rename, { label: `Name of ${name}`, size: "short" }),
      fields,
      this.remover(name, remove),
    );
  }

  remover(what: string, act: () => void): View {
    return this.button("✕", act, `Remove ${what}`);
  }
}

export const row = (...parts: unknown[]): View => html`<div class="row">${parts}</div>`;

export const note = (text: string): View => html`<p class="note">${text}</p>`;

/** It opens once it has something in it, and otherwise stays as the reader left it. */
export const fold = (title: string, isUsed: boolean, ...parts: unknown[]): View =>
  html`<details ?open=${isUsed}><summary>${title}</summary><div class="stack">${parts}</div></details>`;

/** A fold with a line on what its items are for, and a button that adds one. */
export const listFold = (title: string, about: string, items: View[], adder: View): View =>
  fold(title, items.length > 0, note(about), items, row(adder));

export const named = (names: readonly string[]): [string, string][] => names.map((name) => [name, name]);
