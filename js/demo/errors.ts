import type { LimidError } from "../src/error.js";

/** Whether the fault lies with the page or the network rather than the model, so that another try may succeed. */
export const isTransient = (error: unknown): boolean => ((error as LimidError).code ?? "internal") === "internal";

const RESCALE_ADVICE = "read the file with the option rescale";

export const needsRescale = (error: Error): boolean => error.message.includes(RESCALE_ADVICE);

/** The library's advice, and what stands for it on a page, which has no options, functions or flags. */
const REWORDINGS: [said: string | RegExp, shown: string][] = [
  [RESCALE_ADVICE, "choose Rescale rows"],
  ["Add the action taken there to the evidence.", "Click the action taken there first."],
  [/ For what an onlooker[^.]*\./, ""],
  [" Check its states against the model", " Withdraw a finding"],
  [/, or raise memoryLimit[^.]*/, ""],
  [/ Raise memoryLimit, or (?=give|use fewer)/, " Try to "],
  [/ Raise (memory|time|work)Limit[^.]*\./, ""],
  [/ Give the factor of one step as the option discount\./, " Remove them from the file."],
  ['give "steps" a number', "say how many steps to plan for: under Steps, or for a POMDP file in POMDP steps"],
  [", and give it as the option fixed", ""],
  ["The option constraints must", "Constraints must"],
  ["The option risk must", "Risk must"],
  [/The option (\w+) must/g, '"$1" must'],
  // The page names and marks the line, so the path adds nothing.
  [/ \((nodes|evidence|recall|risk|criteria|parameters|steps|discount)([.[][^()]*)?\)(?=\.)/, ""],
];

export const reworded = (message: string): string =>
  REWORDINGS.reduce((text, [said, shown]) => text.replace(said, shown), message);

/** Puts an error in the page's words, where the library's speak of its options and modules. */
export function plainMessage(error: unknown): string {
  const { message, path } = error as LimidError;
  if (path === "horizon") return "Say how many steps to plan for: a whole number, in POMDP steps.";
  if (/did not load|^The worker failed/.test(message)) {
    return "Part of this page did not download. Check your connection, and try again.";
  }
  return reworded(message);
}
