import { bridges } from "../../../examples/bridges.js";
import dialogue from "../../../examples/dialogue.json?raw";
import inventory from "../../../examples/inventory.json?raw";
import machine from "../../../examples/machine.json?raw";
import oil from "../../../examples/oil.json?raw";
import oilTree from "../../../examples/oil-tree.json?raw";
import screening from "../../../examples/screening.json?raw";
import therapies from "../../../examples/therapies.json?raw";
import pigs from "../../../testdata/pigs.json?raw";
import umbrella from "../../../testdata/umbrella.json?raw";
import { byId, element } from "../dom.js";
import { type Sketch, textOf } from "../editor/sketch.js";
import type { Draft, Settings } from "./draft.js";
import tiger from "./tiger.pomdp?raw";

export const FIRST_TEXT = oil;

const told = (text: string, title: string, description: string): string =>
  text.replace("{", `{\n  "title": "${title}",\n  "description": "${description}",`);

interface Example extends Partial<Settings> {
  name: string;
  /** The kind of job that it shows. */
  job: string;
  text: string;
}

const EXAMPLES: Example[] = [
  { name: "Blank", job: "Draw a diagram", text: '{\n  "recall": "full",\n  "nodes": [\n    \n  ]\n}\n' },
  {
    name: "Blank tree",
    job: "Build a decision tree",
    text: '{\n  "tree": { "decision": "Decision", "branches": { "yes": 0, "no": 0 } }\n}\n',
  },
  {
    name: "Umbrella",
    job: "One choice, after a forecast",
    text: told(umbrella, "The umbrella", "You hear the forecast, and then take the umbrella or leave it."),
  },
  { name: "Oil", job: "Pay for a test, then act", text: oil },
  { name: "Tree", job: "The same, as a decision tree", text: oilTree },
  {
    name: "Pigs",
    job: "Decisions that forget",
    text: told(
      pigs,
      "Breeding pigs",
      "A pig is tested each month and may be treated, at a cost. It sells for more if it ends up healthy.",
    ),
  },
  { name: "Tiger", job: "A POMDP file", text: tiger, horizon: 3 },
  { name: "Long tiger", job: "A policy with a memory", text: tiger, horizon: 40 },
  { name: "No end", job: "Keep or replace, forever", text: machine },
  { name: "Dialogue", job: "Act on noisy signals, forever", text: dialogue },
  { name: "Formulas", job: "When to reorder stock", text: inventory },
  {
    name: "Crew",
    job: "Many parts, one crew",
    text: told(
      textOf(bridges({ count: 3, crew: 1 }) as Sketch),
      "Three bridges",
      "Each bridge wears out by itself, and the crew can patch or rebuild one a year. Which should it be?",
    ),
  },
  { name: "Frontier", job: "Cost against effect", text: therapies },
  {
    name: "Budget",
    job: "Screen a cohort on a budget",
    text: screening,
    constraints: '[{ "criterion": "cost", "atMost": 7500 }]',
  },
];

export function showGallery(load: (text: string, settings: Partial<Settings>) => void): void {
  const cards = EXAMPLES.map(({ name, job, text, ...settings }) =>
    element(
      "button",
      { type: "button", ariaLabel: name, title: job, onclick: () => load(text, settings) },
      element("b", {}, name),
      element("small", {}, job),
    ),
  );
  byId("examples").append(...cards);
}

/** Whether a draft is an example into which nothing has been typed. */
export const isExample = ({ text, constraints, risk }: Draft): boolean =>
  !risk && EXAMPLES.some((example) => example.text === text && example.constraints === constraints);
