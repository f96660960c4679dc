// The editor's look and habits, and the mark on a faulty line.

import { json, jsonLanguage } from "@codemirror/lang-json";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import type { Extension, Line } from "@codemirror/state";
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
