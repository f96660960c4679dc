// All that a person has put into the page, as one editor state: the text, its history and the settings.

import { historyField, invertedEffects, isolateHistory } from "@codemirror/commands";
import { EditorState, type Extension, StateEffect, StateField, type TransactionSpec } from "@codemirror/state";
import type { ParseOptions } from "limid/worker";
import type { Change } from "../editor/editor.js";
import type { Beside } from "../editor/sketch.js";
import type { Shelf } from "../storage.js";
import type { Choices } from "./evidence.js";
import { aimOf, type GoalFields } from "./goal.js";

/** What is left out is as the model's text has it. */
export interface Settings extends Pick<ParseOptions, "recall" | "horizon" | "rescale">, GoalFields {
  choices: Choices;
  /** For the parameters that have none in the text. */
  values?: Record<string, number>;
}

export interface Draft extends Settings {
  text: string;
}

const setSettings = StateEffect.define<Settings>();

export const settingsField = StateField.define<Settings>({
  create: () => ({ choices: {} }),
  update: (settings, { effects }) => effects.findLast((effect) => effect.is(setSettings))?.value ?? settings,
  toJSON: (settings) => settings,
  fromJSON: (settings) => settings,
});

const undoableSettings = invertedEffects.of(({ effects, startState }) =>
  effects.some((effect) => effect.is(setSettings)) ? [setSettings.of(startState.field(settingsField))] : [],
);

export const draftOf = (state: EditorState): Draft => ({ ...state.field(settingsField), text: state.doc.toString() });

export function setting(state: EditorState, changes: Partial<Settings>): TransactionSpec {
  const effects = setSettings.of({ ...state.field(settingsField), ...changes });
  return { effects, annotations: isolateHistory.of("full") };
}

/** Another model takes its own recall, evidence and goal. A POMDP has no steps of its own, so those stay unless given. */
export function opening(state: EditorState, text: string, settings: Partial<Settings> = {}): TransactionSpec {
  return {
    changes: { from: 0, to: state.doc.length, insert: text },
    effects: setSettings.of({ choices: {}, horizon: state.field(settingsField).horizon, ...settings }),
    annotations: isolateHistory.of("full"),
    selection: { anchor: 0 },
  };
}

/** The settings that name parts of the model, as a copy. */
export function besideOf(state: EditorState): Beside {
  const settings = state.field(settingsField);
  return structuredClone({
    constraints: aimOf(settings).constraints,
    choices: settings.choices,
    values: settings.values,
  });
}

/** Replaces only the part that differs, which keeps the history small. The stops of one slide are one step. */
export function rewriting(state: EditorState, text: string, change: Change, beside: Beside): TransactionSpec {
  const [before, settings] = [state.doc.toString(), state.field(settingsField)];
  const { constraints, choices = {}, values } = beside;
  const followed = { ...settings, choices, values, ...(constraints && { constraints: JSON.stringify(constraints) }) };
  const shorter = Math.min(before.length, text.length);
  let [from, kept] = [0, 0];
  while (from < shorter && before[from] === text[from]) from++;
  while (from + kept < shorter && before.at(-1 - kept) === text.at(-1 - kept)) kept++;
  return {
    changes: { from, to: before.length - kept, insert: text.slice(from, text.length - kept) },
    effects: JSON.stringify(beside) === JSON.stringify(besideOf(state)) ? [] : setSettings.of(followed),
    userEvent: { edit: "set", move: "move.node", slide: "input.type" }[change],
    annotations: change === "slide" ? [] : isolateHistory.of("full"),
  };
}

const FIELDS = { settings: settingsField, history: historyField };

/** The history holds every model that was opened, and to store more characters than these would hold up the page. */
const MOST_HISTORY = 500_000;

const textLength = (json: unknown): number =>
  typeof json === "string"
    ? json.length
    : Object.values(json ?? {}).reduce((sum: number, part) => sum + textLength(part), 0);

/** CodeMirror writes its history without the effects, so the settings of each step are stored beside it. */
function stepsOf(state: EditorState): { effects: readonly StateEffect<unknown>[] }[] {
  const { done, undone } = state.field(historyField) as Record<string, ReturnType<typeof stepsOf>>;
  return [...done, ...undone];
}

/** Gives up the history if it is long, or there is no room for it. Returns false if there is none for the text either. */
export function keepDraft(shelf: Shelf, state: EditorState, isExample: boolean): boolean {
  const { history, ...rest } = state.toJSON(FIELDS);
  const steps = stepsOf(state).map(({ effects }) => effects.findLast((effect) => effect.is(setSettings))?.value);
  const store = (draft: object): boolean => shelf.keep(JSON.stringify(draft), isExample);
  return (textLength(history) <= MOST_HISTORY && store({ ...rest, history, steps })) || store(rest);
}

/** Gives undefined for what is no stored draft. */
export function storedState(stored = "", editing: Extension = []): EditorState | undefined {
  try {
    const json = JSON.parse(stored);
    const state = EditorState.fromJSON(json, { extensions: [settingsField, undoableSettings, editing] }, FIELDS);
    for (const [i, step] of (json.steps ? stepsOf(state) : []).entries()) {
      if (json.steps[i]) step.effects = [setSettings.of(json.steps[i])];
    }
    return state;
  } catch {
    return undefined;
  }
}

export const newState = (doc: string, editing: Extension): EditorState =>
  EditorState.create({ doc, extensions: [settingsField, undoableSettings, editing] });
