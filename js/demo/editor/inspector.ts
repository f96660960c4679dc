// The fields of the node that is selected.

import { html, nothing } from "lit-html";
import { statesOf } from "../../src/expand/nodes.js";
import { own } from "../../src/policy.js";
import type { Bench } from "./bench.js";
import { fold, named, note, row, shown, type View } from "./controls.js";
import { blankArguments, distributionFields, nodeKinds } from "./distribution.js";
import { type Arcs, amountsOf, connect, disconnect, removeNode, setRepeats, setStates } from "./edits.js";
import { entriesOf } from "./entries.js";
import { grid } from "./grid.js";
import { renameNode } from "./names.js";
import { GATES, isRecord, type SketchNode, withEntry } from "./sketch.js";
import {
  cellsOf,
  combinations,
  frameOf,
  isTable,
  keepingNumbers,
  MOST_CELLS,
  sizeOf,
  type TableField,
  tableOf,
} from "./tables.js";

const MOST_COLUMNS = 200;
const PARENTS = { chance: "Depends on", decision: "Knows when deciding", utility: "Depends on" };

export function inspector(bench: Bench, node: SketchNode, fault?: string): View {
  const { sketch, controls } = bench;
  return html`
    ${fault ? html`<p class="fault">${fault}</p>` : nothing}
    ${row(
      controls.text("Name", node.name, (name) => renameNode(sketch, node, name), { size: "wide" }),
      sketch.steps === undefined
        ? nothing
        : controls.tick("Repeats at each step", !!node.repeats, (isOn) => setRepeats(sketch, node, isOn)),
      controls.button("Delete the node", () => removeNode(sketch, node)),
    )}
    ${node.type === "utility" ? criterionField(bench, node) : stateFields(bench, node)}
    ${parentFields(bench, node, "parents", PARENTS[node.type])}
    ${node.repeats ? parentFields(bench, node, "previous", "In the step before") : nothing}
    ${node.type === "decision" ? usesFields(bench, node) : ruleFields(bench, node)}
    ${node.type !== "decision" && (node.previous || node.first !== undefined) ? firstFields(bench, node) : nothing}
    ${moreFields(bench, node)}`;
}

function criterionField({ sketch: { criteria }, controls }: Bench, node: SketchNode): View {
  if (!criteria) return nothing;
  const set = (criterion: string): unknown => Object.assign(node, { criterion });
  return controls.choice("Counts towards", node.criterion ?? "", named(Object.keys(criteria)), set);
}

function stateFields({ sketch, controls }: Bench, node: SketchNode): View {
  const { type, states = [], range, points } = node;
  const set = (given: Parameters<typeof setStates>[2]): void => setStates(sketch, node, given);
  const word = type === "decision" ? "Actions" : "States";
  const forms = { names: { states: statesOf(node) }, numbers: { range: [0, 10] }, points: { points: 9 } };
  const form = range ? "numbers" : points ? "points" : "names";
  const options = named(Object.keys(forms).filter((name) => name !== "points" || points || node.distribution));
  const choose = (name: string): void =>
    set(name === "names" && points ? { states: ["yes", "no"] } : forms[name as keyof typeof forms]);
  const linesOf = (text: string): string[] => text.split(/\s*[\n\t]\s*/).filter(Boolean);
  const end = (caption: string, k: number): View =>
    controls.number(caption, range?.[k], (value) => set({ range: withEnd(range ?? [], k, value) }), {
      hint: k === 2 ? "1" : undefined,
    });
  const fields = {
    names: () =>
      controls.lines(`${word}, one on each line`, states.join("\n"), (text) => set({ states: linesOf(text) }), {
        label: word,
        size: "wide",
      }),
    numbers: () => ["From", "To", "Stride"].map(end),
    points: () => controls.number("How many", points, (count) => set({ points: count })),
  };
  return row(controls.choice(`${word} are`, form, options, choose), fields[form]());
}

/** An end that passes the other takes it along, so that either may be typed first. */
function withEnd([from = 0, to = 0, stride]: number[], k: number, value?: number): number[] {
  if (k === 2) return value === undefined ? [from, to] : [from, to, value];
  const end = value ?? 0;
  return [...(k === 0 ? [end, Math.max(end, to)] : [Math.min(from, end), end]), ...(stride ? [stride] : [])];
}

function parentFields({ sketch, controls }: Bench, node: SketchNode, arcs: Arcs, caption: string): View {
  const { nodes = [] } = sketch;
  const current = node[arcs] ?? [];
  const offered = nodes.filter(
    (other) => other.type !== "utility" && (arcs === "parents" ? other !== node : other.repeats),
  );
  const others = current.filter((name) => !offered.some((other) => other.name === name));
  const ticks = [
    ...offered.map((other) =>
      controls.tick(other.name, current.includes(other.name), (isOn) =>
        isOn ? connect(sketch, other, node, arcs) : disconnect(sketch, other.name, node, arcs),
      ),
    ),
    ...others.map((name) => controls.tick(name, true, () => disconnect(sketch, name, node, arcs))),
  ];
  return ticks.length > 0 ? html`<fieldset class="ticks"><legend>${caption}</legend>${ticks}</fieldset>` : nothing;
}

function ruleFields(bench: Bench, node: SketchNode): View {
  const { controls } = bench;
  const rule = ([...GATES, "formula", "distribution"] as const).find((field) => node[field] !== undefined) ?? "table";
  const blanks = { table: undefined, formula: "", distribution: { poisson: blankArguments("poisson") } };
  const options = named(Object.keys(blanks).filter((name) => name !== "distribution" || node.type === "chance"));
  const choose = (name: string): unknown =>
    Object.assign(node, { [rule]: undefined, [name]: blanks[name as keyof typeof blanks] });
  const choice = controls.choice(node.type === "chance" ? "Probabilities by" : "Values by", rule, options, choose);
  if (rule === "table") return html`${row(choice)}${tableFields(bench, node, "table", "Table")}`;
  if (rule === "formula") {
    const set = (formula: string): unknown => Object.assign(node, { formula });
    return row(choice, controls.text("Formula", node.formula, set, { size: "wide", hint: hintFor(node) }));
  }
  if (rule !== "distribution" || !isRecord(node.distribution)) return row(choice, note("Edit it in the model's text."));
  return row(choice, distributionFields(controls, node.distribution, nodeKinds));
}

function hintFor({ parents = [], previous = [] }: SketchNode): string {
  const names = [...previous.map((name) => `previous.${name}`), ...parents];
  return names.length > 0 ? `of ${names.join(", ")}` : "a number";
}

function tableFields({ sketch, controls, notify }: Bench, node: SketchNode, field: TableField, caption: string): View {
  const frame = frameOf(sketch, node, field);
  const columns = frame.own?.states ?? ["value"];
  if (sizeOf(frame) === 0) return note("The table appears once the node and its parents have their states.");
  if (sizeOf(frame) > MOST_CELLS || columns.length > MOST_COLUMNS)
    return note("This table is too large for the grid. Use a formula, or edit it in the model's text.");
  return html`<div role="group" aria-label=${caption}>${grid({
    parents: frame.parents.map(({ name, isPrevious }) => (isPrevious ? `${name} before` : name)),
    rows: combinations(frame.parents.map(({ states }) => states)),
    columns,
    cells: cellsOf(node[field], frame),
    isTicks: node.type === "decision",
    set: (cells) => Object.assign(node, { [field]: tableOf(cells, frame) }),
    edit: controls.edit,
    notify,
  })}</div>`;
}

function firstFields(bench: Bench, node: SketchNode): View {
  const { sketch, controls } = bench;
  const { first } = node;
  const set = (value: unknown): void => keepingNumbers(sketch, () => Object.assign(node, { first: value }));
  const usual = node.formula === undefined ? "table" : "formula";
  const form = first === false ? "none" : isTable(first) ? "table" : first === undefined ? usual : "formula";
  const blanks = { table: [null], formula: "", none: false };
  const options: [keyof typeof blanks, string][] = [
    ["table", "a table"],
    ["formula", "a formula"],
    ["none", "nothing: it begins later"],
  ];
  const formula = (): View => controls.text("First value", first, (text) => set(text || undefined), { size: "wide" });
  return html`
    ${row(
      controls.choice("The first step has", form, options, (name) => set(blanks[name])),
      form === "formula" ? formula() : nothing,
    )}
    ${form === "table" ? tableFields(bench, node, "first", "First step") : nothing}`;
}

/** One amount for each action, with semicolons between, or one expression for them all. */
function usesFields({ sketch: { resources = {} }, controls }: Bench, node: SketchNode): View {
  const actions = statesOf(node);
  const fields = Object.keys(resources).map((resource) => {
    const given = own(node.uses ?? {}, resource);
    const set = (text: string): void => {
      const amounts = text.includes(";") ? entriesOf(text.split(";")).map((entry) => entry ?? 0) : text || undefined;
      node.uses = withEntry(node.uses, resource, amounts);
    };
    const text = isTable(given) ? amountsOf(given, actions).map(shown).join("; ") : given;
    return controls.text(`Uses of ${resource}`, text, set, { size: "wide", hint: actions.slice(0, 5).join("; ") });
  });
  return fields.length > 0 ? row(fields) : nothing;
}

function moreFields(bench: Bench, node: SketchNode): View {
  const field = (caption: string, key: keyof SketchNode, hint?: string): View =>
    bench.controls.text(caption, node[key], (text) => Object.assign(node, { [key]: text || undefined }), {
      size: "wide",
      hint,
    });
  const allowed = (): View =>
    isTable(node.allowed)
      ? tableFields(bench, node, "allowed", "Allowed")
      : field("Allowed where", "allowed", "always");
  return fold(
    "More",
    [node.when, node.allowed, node.agent, node.policy, node.description].some((part) => part !== undefined),
    node.type === "decision" ? allowed() : nothing,
    row(
      field("Happens only when", "when", "always"),
      node.when && node.type !== "utility" ? field("Otherwise its state is", "otherwise", "absent") : nothing,
    ),
    node.type === "decision" ? row(field("Who decides", "agent"), field("Shares the policy named", "policy")) : nothing,
    row(field("Notes", "description")),
  );
}
