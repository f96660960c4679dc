// The text editor's state holds what a person has put in, and `answer` what follows from it. The views draw these two.

import { redo, redoDepth, undo, undoDepth } from "@codemirror/commands";
import type { Transaction } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { type LimidError, parse, type Recall, type WritableFormat } from "limid/worker";
import { render } from "lit-html";
import guide from "../../../docs/models.md?url";
import { byId, element } from "../dom.js";
import { listEarlier } from "../earlier.js";
import { Controls } from "../editor/controls.js";
import { type Change, Editor } from "../editor/editor.js";
import { goalFields } from "../editor/goal.js";
import { type Beside, Refusal } from "../editor/sketch.js";
import { isTransient, needsRescale, plainMessage } from "../errors.js";
import { Shelf } from "../storage.js";
import { type Answer, isBusy, isSameModel, type News } from "./answer.js";
import {
  besideOf,
  draftOf,
  keepDraft,
  newState,
  opening,
  rewriting,
  type Settings,
  setting,
  settingsField,
  storedState,
} from "./draft.js";
import { apply, editing, jump, mark } from "./editor.js";
import { dependents, evidenceOf, findingsOf, without } from "./evidence.js";
import { FIRST_TEXT, isExample, showGallery } from "./examples.js";
import { onFiles, textOf } from "./files.js";
import { aimOf, fieldsOf } from "./goal.js";
import { showEvidence, showHeadline, showStory } from "./headline.js";
import { draftIn, isLink, linkTo } from "./link.js";
import { showPolicies } from "./policies.js";
import { chartWidth, showReport } from "./report.js";
import { save } from "./saving.js";
import { Solver } from "./solver.js";
import { showValues } from "./values.js";

const TYPING_MILLISECONDS = 300;

const [recall, format] = [byId<HTMLSelectElement>("recall"), byId<HTMLSelectElement>("format")];
const [horizon, picker] = [byId<HTMLInputElement>("horizon"), byId<HTMLInputElement>("files")];
const rescale = byId<HTMLInputElement>("rescale");
const economics = byId<HTMLInputElement>("economics");
const shelf = new Shelf("model");
const editor = new EditorView({
  parent: byId("editor"),
  state: storedState(shelf.first, editing) ?? newState(FIRST_TEXT, editing),
  dispatchTransactions: follow,
});
const drawing = new Editor({ beside: () => besideOf(editor.state), write, notify: showNotice });
const solver = new Solver(learn);
const showEarlier = listEarlier(shelf, titleOf, reopen);

let answer: Answer = { draft: draftOf(editor.state), stage: "reading" };
/** How many of the last steps are clicks that the solver has yet to accept. */
let clicks = 0;
let isKept = true;
let keeping: number | undefined;

function follow(transactions: readonly Transaction[], view: EditorView): void {
  const settings = view.state.field(settingsField);
  apply(view, transactions);
  const { state } = view;
  if (!transactions.some(({ docChanged }) => docChanged) && state.field(settingsField) === settings) return;
  const isTyped = transactions.some((change) => change.isUserEvent("input") || change.isUserEvent("delete"));
  const isMoved = transactions.every((change) => change.isUserEvent("move.node"));
  isKept = false;
  clicks = 0;
  showNotice();
  // Where a node stands changes no answer, but it may change the line of an error.
  if (isMoved && !answer.error && !answer.json) show({ ...answer, draft: draftOf(state) });
  else restart(isTyped ? TYPING_MILLISECONDS : 0);
  clearTimeout(keeping);
  keeping = window.setTimeout(keepNow, isTyped ? TYPING_MILLISECONDS : 0);
}

/** Ends the work under way, and answers the draft as it now stands. */
function restart(delay = 0): void {
  const draft = draftOf(editor.state);
  const { model, json, saved, unset, report } = isSameModel(draft, answer.draft) ? answer : ({} as News);
  show({ draft, stage: "reading", model, json, saved, unset, report });
  solver.start({ draft, width: chartWidth() }, delay);
}

function learn(news: News): void {
  const { stage, error } = news;
  if (news.solution) clicks = 0;
  const isRefused = error?.code === "impossible_evidence" || error?.path?.startsWith("evidence");
  if (isRefused && clicks > 0) {
    const earlier = clicks - 1;
    undo(editor);
    clicks = earlier;
    showNotice(plainMessage(error));
  } else show({ ...answer, ...news, ...((error || stage === "stopped") && { report: undefined }) });
}

/** Draws again only what differs from the answer before. */
function show(next: Answer): void {
  const changed = new Set(
    (["draft", "model", "listing", "report", "error"] as const).filter((part) => next[part] !== answer[part]),
  );
  answer = next;
  const { draft, stage, model, listing, report = "", error } = answer;
  drawing.show(answer.json ?? draft.text, answer.glance, error && { ...error, message: plainMessage(error) });
  const gap = error?.code === "invalid_model" ? drawing.gapAt(error.path) : undefined;
  showHeadline(answer, model ? findingsOf(model, draft.choices) : [], gap);
  byId("report").ariaBusy = String(isBusy(stage));
  if (changed.has("draft")) showControls();
  if (changed.has("draft") || changed.has("model")) showGoal();
  if (changed.has("draft") || changed.has("model")) showValues(answer, (values) => set({ values }));
  // The story stays while the text is being read, so that the page does not jump at every key.
  if (model || stage === "empty") showStory(answer);
  if (changed.has("draft") || changed.has("model")) showEvidence(answer, withdraw);
  if (changed.has("listing")) showPolicies(listing);
  if (changed.has("report")) showReport(report, model, toggle);
  if (changed.has("error")) mark(editor, error ? plainMessage(error) : "", error?.line);
}

function showControls(): void {
  recall.value = answer.draft.recall ?? "";
  horizon.value = String(answer.draft.horizon ?? "");
  rescale.checked = answer.draft.rescale ?? false;
  byId<HTMLButtonElement>("undo").disabled = undoDepth(editor.state) === 0;
  byId<HTMLButtonElement>("redo").disabled = redoDepth(editor.state) === 0;
}

function showGoal(): void {
  const { draft, saved, model } = answer;
  const aim = aimOf(draft, saved);
  const controls = new Controls((change) => {
    try {
      change();
      set(fieldsOf(aim));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      showNotice(error.message);
    }
  });
  render(goalFields(controls, aim, model), byId("goal"));
  economics.checked = draft.economics ?? saved?.economics ?? false;
}

/** An edit in the drawing. One to a file in another format turns it into JSON. */
function write(text: string, change: Change, beside: Beside): void {
  const wasOtherFormat = answer.json !== undefined;
  editor.dispatch(rewriting(editor.state, text, change, beside));
  if (wasOtherFormat) showNotice("The model's text is now JSON. Undo brings the file's own text back.");
}

function showNotice(text?: string, ...actions: [name: string, act: () => void][]): void {
  const buttons = [...actions, ["Close", () => showNotice()] as const].map(([name, onclick]) =>
    element("button", { type: "button", onclick }, name),
  );
  byId("notice").hidden = !text;
  byId("notice").replaceChildren(...(text ? [text, ...buttons] : []));
}

function keepNow(): boolean {
  isKept ||= keepDraft(shelf, editor.state, isExample(draftOf(editor.state)));
  showEarlier();
  const room = shelf.others().length > 0 ? ", or remove some earlier work" : "";
  if (!isKept) showNotice(`This browser cannot keep this model for you. Save it before you leave${room}.`);
  return isKept;
}

/** A model's title, or else its first names, in JSON or XML. */
function titleOf(stored: string): string {
  const text = storedState(stored)?.doc.sliceString(0, 5000) ?? "";
  const names = [...text.matchAll(/(?:"name"\s*:\s*"|<Variable name="|<NAME>| id=")([^"<]+)/g)].map(([, name]) => name);
  const title = /"title"\s*:\s*"(.+?)"/.exec(text)?.[1] ?? (names.join(", ") || text.replace(/\s+/g, " "));
  return title.slice(0, 60) || "An empty model";
}

function reopen(stored: string): void {
  const state = storedState(stored);
  if (!state) return;
  const { text, ...settings } = draftOf(state);
  load(text, settings);
}

const set = (changes: Partial<Settings>): void => editor.dispatch(setting(editor.state, changes));

/** The model before it stays on the shelf. */
function load(text: string, settings?: Partial<Settings>): void {
  keepNow();
  shelf.turnTo();
  editor.dispatch(opening(editor.state, text, settings));
  editor.scrollDOM.scrollTop = 0;
}

/** The fragment is then dropped, so that a reload does not open it again over later edits. */
async function openLink(): Promise<void> {
  const fragment = location.hash;
  if (!isLink(fragment)) return;
  history.replaceState(null, "", location.pathname + location.search);
  try {
    const { text, ...settings } = await draftIn(fragment);
    const openIt = (): void => load(text, { horizon: undefined, ...settings });
    if (keepNow()) openIt();
    else
      showNotice("This browser cannot keep your model. Save it before you open the link.", ["Open the link", openIt]);
  } catch (error) {
    showNotice(plainMessage(error));
  }
}

/** The field is there for where the clipboard is refused. */
async function share(): Promise<void> {
  const value = await linkTo(answer.draft);
  const isCopied = await navigator.clipboard?.writeText(value).then(
    () => true,
    () => false,
  );
  const field = element("input", { type: "text", readOnly: true, ariaLabel: "The link", value });
  showNotice(`${isCopied ? "The link is copied" : "Copy this link"}. It holds the whole model as it is now.`);
  byId("notice").lastElementChild?.before(field);
  field.select();
}

/** A field that is being typed in has an undo of its own. */
function undoByKeys(event: KeyboardEvent): void {
  const key = event.key.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
  if ((event.target as Element).matches('input[type="text"], input[type="number"], textarea, #editor *')) return;
  event.preventDefault();
  (key === "y" || event.shiftKey ? redo : undo)(editor);
}

function toggle(node: string, state: string): void {
  const { model, draft } = answer;
  if (model && evidenceOf(findingsOf(model, draft.choices))[node] === state) withdraw(node);
  else {
    const count = clicks + 1;
    set({ choices: { ...draft.choices, [node]: state } });
    clicks = count;
  }
}

function withdraw(...nodes: string[]): void {
  const { model, draft } = answer;
  if (!model) return;
  const later = nodes.length === 1 ? dependents(model, draft.choices, nodes[0]) : [];
  set({ choices: without(model, draft.choices, [...nodes, ...later]) });
  if (later.length > 0) showNotice(`Withdrawn too, as coming after ${nodes[0]}: ${later.join(", ")}.`);
}

/** A file takes the place of the text only once it has proved to be a model, or on request. */
async function open(files: File[]): Promise<void> {
  const refusal = (error: unknown): string =>
    `${files.map(({ name }) => name).join(", ")} was not opened. ${plainMessage(error)}`;
  try {
    const text = await textOf(files);
    const error = await parse(text).then(
      () => undefined,
      (thrown: LimidError) => thrown,
    );
    if (!error) load(text, { horizon: undefined });
    else if (isTransient(error)) load(text);
    else if (needsRescale(error)) showNotice(refusal(error), ["Rescale rows", () => load(text, { rescale: true })]);
    else showNotice(refusal(error), ["Open it anyway", () => load(text)]);
  } catch (error) {
    showNotice(refusal(error));
  }
}

recall.onchange = () => set({ recall: (recall.value as Recall) || undefined });
horizon.onchange = () => set({ horizon: horizon.value ? horizon.valueAsNumber : undefined });
rescale.onchange = () => set({ rescale: rescale.checked });
economics.onchange = () => set({ economics: economics.checked });
byId("open").onclick = () => picker.click();
byId("save").onclick = () =>
  save(answer.draft, format.value as WritableFormat).then(
    (remark) => showNotice(remark),
    (error) => showNotice(`Not saved. ${plainMessage(error)}`),
  );
byId("undo").onclick = () => undo(editor);
byId("redo").onclick = () => redo(editor);
byId("stop").onclick = () => solver.stop();
byId("retry").onclick = () => restart();
byId("jump").onclick = () => jump(editor, answer.error?.line ?? 1);
byId("withdraw").onclick = () => withdraw(...Object.keys({ ...answer.model?.evidence, ...answer.draft.choices }));
byId("restore").onclick = () => set({ choices: {} });
byId<HTMLAnchorElement>("guide").href = guide;
byId("share").onclick = () => share().catch((error) => showNotice(plainMessage(error)));
showGallery(load);
addEventListener("keydown", undoByKeys);
addEventListener("hashchange", openLink);
onFiles(picker, open);
// A phone may close a hidden page without unloading it.
document.addEventListener("visibilitychange", keepNow);
addEventListener("beforeunload", (event) => keepNow() || event.preventDefault());
restart();
openLink();
