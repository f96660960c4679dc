import dialogue from "../../../examples/dialogue.json?raw";
import inventory from "../../../examples/inventory.json?raw";
import machine from "../../../examples/machine.json?raw";
import oil from "../../../examples/oil.json?raw";
import screening from "../../../examples/screening.json?raw";
import therapies from "../../../examples/therapies.json?raw";
import pigs from "../../../testdata/pigs.json?raw";
import umbrella from "../../../testdata/umbrella.json?raw";
import type { Draft, Settings } from "./draft.js";
import tiger from "./tiger.pomdp?raw";

export const FIRST_TEXT = oil;

const told = (text: string, title: string, description: string): string =>
  text.replace("{", `{\n  "title": "${title}",\n  "description": "${description}",`);

export const EXAMPLES: ({ name: string; text: string } & Partial<Settings>)[] = [
  { name: "Blank", text: '{\n  "recall": "full",\n  "nodes": [\n    \n  ]\n}\n' },
  {
    name: "Umbrella",
    text: told(umbrella, "The umbrella", "You hear the forecast, and then take the umbrella or leave it."),
  },
  { name: "Oil", text: oil },
  {
    name: "Pigs",
    text: told(
      pigs,
      "Breeding pigs",
      "A pig is tested each month and may be treated, at a cost. It sells for more if it ends up healthy.",
    ),
  },
  { name: "Tiger", text: tiger, horizon: 3 },
  { name: "Long tiger", text: tiger, horizon: 40 },
  { name: "No end", text: machine },
  { name: "Dialogue", text: dialogue },
  { name: "Formulas", text: inventory },
  { name: "Frontier", text: therapies },
  { name: "Budget", text: screening, constraints: '[{ "criterion": "cost", "atMost": 7500 }]' },
];

/** Whether a draft is an example into which nothing has been typed. */
export const isExample = ({ text, constraints, risk }: Draft): boolean =>
  !risk && EXAMPLES.some((example) => example.text === text && example.constraints === constraints);
