// The fields of the model as a whole: its story, steps, criteria and resources.

import { html, nothing } from "lit-html";
import type { Bench } from "./bench.js";
import { fold, listFold, named, row, type View } from "./controls.js";
import { setSteps } from "./edits.js";
import { renameCriterion, renameResource, twigsOf } from "./names.js";
import { parameterFields } from "./parameters.js";
import { type Fields, freshName, isRecord, type Sketch, withEntry } from "./sketch.js";
import { payTowards } from "./tree-edits.js";

const USUAL_STEPS = 10;

export function wholeFields(bench: Bench): View {
  const isDiagram = bench.sketch.nodes !== undefined;
  return html`${storyFields(bench)}${isDiagram ? stepFields(bench) : nothing}${parameterFields(bench)}
    ${criteriaFields(bench)}${isDiagram ? resourceFields(bench) : nothing}`;
}

function storyFields({ sketch, controls }: Bench): View {
  const set = (key: keyof Sketch) => (text: string) => Object.assign(sketch, { [key]: text || undefined });
  return fold(
    "Title and story",
    false,
    row(controls.text("Title", sketch.title, set("title"), { size: "wide", hint: "names it among your models" })),
    row(controls.lines("Story", sketch.description, set("description"), { size: "wide" })),
  );
}

function stepFields({ sketch, controls }: Bench): View {
  const { steps, discount, average, correction } = sketch;
  const set = (fields: Sketch): unknown => Object.assign(sketch, fields);
  const forms = { once: undefined, "for some steps": USUAL_STEPS, forever: "forever" } as const;
  const form = steps === undefined ? "once" : steps === "forever" ? steps : "for some steps";
  const choose = (name: string): void => setSteps(sketch, forms[name as keyof typeof forms]);
  const averaging = (isOn: boolean): unknown =>
    set(isOn ? { average: true, discount: undefined } : { average: undefined });
  return fold(
    "Steps",
    steps !== undefined,
    row(
      controls.choice("The model runs", form, named(Object.keys(forms)), choose),
      form === "for some steps"
        ? controls.number("How many steps", steps, (count) => setSteps(sketch, count ?? 1))
        : nothing,
      form === "once" || average
        ? nothing
        : controls.number("Discount factor", discount, (factor) => set({ discount: factor }), { hint: "1" }),
      form === "forever" ? controls.tick("Average per step", !!average, averaging) : nothing,
      form === "for some steps"
        ? controls.tick("Half-cycle correction", !!correction, (isOn) => set({ correction: isOn ? "half" : undefined }))
        : nothing,
    ),
  );
}

function criteriaFields({ sketch, controls }: Bench): View {
  const names = Object.keys(sketch.criteria ?? {});
  const add = (): void => {
    const name = freshName("criterion", names);
    if (names.length === 0) countTowards(sketch, name);
    sketch.criteria = withEntry(sketch.criteria, name, { weight: 1 });
  };
  const remove = (name: string): void => {
    sketch.criteria = withEntry(sketch.criteria, name, undefined);
    for (const node of sketch.nodes ?? []) if (node.criterion === name) node.criterion = undefined;
    for (const twig of twigsOf(sketch.tree)) {
      if (isRecord(twig.pays)) twig.pays = sketch.criteria ? withEntry(twig.pays, name, undefined) : twig.pays[name];
    }
  };
  const criterion = ([name, fields]: [string, Fields]): View => {
    const set = (key: string) => (value: unknown) => Object.assign(fields, { [key]: value === "" ? undefined : value });
    const roles: [string, string][] = [["", "none"], ...named(["cost", "effect"])];
    return controls.item(
      name,
      (to) => renameCriterion(sketch, name, to),
      () => remove(name),
      controls.entry("Weight", fields.weight, set("weight"), { label: `Weight of ${name}` }),
      sketch.steps === undefined
        ? nothing
        : controls.number("Own discount", fields.discount, set("discount"), { label: `Discount of ${name}` }),
      controls.choice("Role", String(fields.role ?? ""), roles, set("role"), { label: `Role of ${name}` }),
    );
  };
  return listFold(
    "Criteria",
    "Criteria keep money and health apart. The total is their weighted sum, so a cost has a negative weight.",
    Object.entries(sketch.criteria ?? {}).map(criterion),
    controls.button("Add a criterion", add),
  );
}

/** The first criterion takes all the utilities that there are, so the answer stays. */
function countTowards({ nodes = [], tree }: Sketch, criterion: string): void {
  for (const node of nodes) if (node.type === "utility") node.criterion = criterion;
  if (tree) payTowards(tree, criterion);
}

function resourceFields({ sketch, controls }: Bench): View {
  const names = Object.keys(sketch.resources ?? {});
  const add = (): void => {
    sketch.resources = withEntry(sketch.resources, freshName("crew", names), { atMost: 1 });
  };
  const remove = (name: string): void => {
    sketch.resources = withEntry(sketch.resources, name, undefined);
    for (const node of sketch.nodes ?? []) node.uses = withEntry(node.uses, name, undefined);
  };
  const resource = ([name, fields]: [string, Fields]): View =>
    controls.item(
      name,
      (to) => renameResource(sketch, name, to),
      () => remove(name),
      controls.entry("At most", fields.atMost, (atMost) => Object.assign(fields, { atMost }), {
        label: `Most of ${name}`,
      }),
    );
  return listFold(
    "Resources",
    "The decisions of one step share a resource, such as a crew. Select a decision to say what its actions use.",
    Object.entries(sketch.resources ?? {}).map(resource),
    controls.button("Add a resource", add),
  );
}
