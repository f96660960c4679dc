// The editor's look and habits, and the mark on a faulty line.

import { json, jsonLanguage } from "@codemirror/lang-json";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import type { Extension, Line, Transaction } from "@codemirror/state";
import { EditorView, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup } from "codemirror";
import { complete } from "./completion.js";

const shade = (colour: string, share: number): string => `color-mix(in oklab, var(${colour}) ${share}%, transparent)`;

export const editing: Extension = [
  basicSetup,
  json(),
  EditorView.lineWrapping,
  jsonLanguage.data.of({ autocomplete: complete }),
  lintGutter(),
  // Undoing an edit of the drawing must not scroll the page down to the text.
  EditorView.scrollHandler.of((view) => !view.hasFocus),
  placeholder("Type a model here, or start from an example."),
  EditorView.contentAttributes.of({ "aria-label": "The model's text", tabindex: "0" }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.propertyName, color: "var(--soft)" },
      { tag: tags.string, color: "var(--value)" },
      { tag: [tags.number, tags.bool, tags.null], color: "var(--bound)" },
    ]),
  ),
  EditorView.theme({
    "&": { height: "100%" },
    ".cm-cursor": { borderColor: "var(--text)" },
    ".cm-gutters, .cm-tooltip, .cm-panels": {
      background: "var(--card)",
      color: "var(--soft)",
      borderColor: "var(--line)",
    },
    ".cm-activeLine, .cm-activeLineGutter": { background: shade("--soft", 10) },
    ".cm-selectionBackground": { background: `${shade("--value", 25)} !important` },
  }),
];

/** About a few screens of text. */
const MOST_DRAWN = 5000;

/** Out of sight, an update would draw all the lines that take the place of those it had drawn. A new state draws only a screenful. */
export function apply(view: EditorView, transactions: readonly Transaction[]): void {
  const { from, to } = view.viewport;
  const isLong = ({ changes }: Transaction): boolean =>
    changes.mapPos(to, 1) - changes.mapPos(from, -1) > to - from + MOST_DRAWN;
  if (!view.inView && transactions.length === 1 && isLong(transactions[0])) view.setState(transactions[0].state);
  else view.update(transactions);
}

const lineOf = ({ state: { doc } }: EditorView, number: number): Line => doc.line(Math.min(number, doc.lines));

export function mark(view: EditorView, message: string, line?: number): void {
  const lines = line ? [lineOf(view, line)] : [];
  view.dispatch(
    setDiagnostics(
      view.state,
      lines.map(({ from, to }) => ({ from, to, message, severity: "error" })),
    ),
  );
}

/** Selects a line and brings it into view. */
export function jump(view: EditorView, line: number): void {
  const { from, to } = lineOf(view, line);
  view.focus();
  view.dispatch({ selection: { anchor: from, head: to }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
}
