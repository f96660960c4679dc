// Plays the voice in dialogue.json, with you as the guests: node examples/dialogue.js
// The solver is needed once. A program that only plays would load the strategy as JSON, and import just limid/decide.

import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { parse, solve } from "limid";
import { createAgent } from "limid/decide";

const { strategy } = await solve(await parse(await readFile(new URL("dialogue.json", import.meta.url))));

/** @type {Record<string, string>} */
const LINES = {
  ask: "Coffee or tea?",
  "check coffee": "Coffee, yes or no?",
  "check tea": "Tea, yes or no?",
  "pour coffee": "Here is your coffee. Next guest, say hello.",
  "pour tea": "Here is your tea. Next guest, say hello.",
};

const voice = createAgent(strategy);
console.log(LINES[voice.decide("Say")]);
for await (const line of createInterface({ input: process.stdin })) {
  try {
    console.log(LINES[voice.decide("Say", { Heard: line.trim().toLowerCase() })]);
  } catch {
    // A word that the model does not know leaves the agent where it was.
    console.log("Sorry? I know coffee, tea, yes, no and hello.");
  }
}
