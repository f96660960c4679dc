// From a draft to files, with all that its figures rest on, or word of what is left out.

import { type Model, parse, serialize, type WritableFormat } from "limid/worker";
import { element } from "../dom.js";
import type { Draft } from "./draft.js";
import { evidenceOf, findingsOf } from "./evidence.js";
import { goalOf, savedGoal, withGoal } from "./goal.js";
import { withValues, writtenModel } from "./reading.js";

/** Returns what the person should know of the file, if anything. */
export async function save(draft: Draft, format: WritableFormat): Promise<string | undefined> {
  const read = withValues(await writtenModel(parse, draft), draft);
  const evidence = evidenceOf(findingsOf(read, draft.choices));
  const hasEvidence = Object.keys(evidence).length > 0;
  const goal = goalOf(draft, savedGoal(read));
  const goalParts = [goal.constraints?.length ? "the constraints" : "", goal.risk ? "the attitude to risk" : ""];
  if (format !== "json") {
    await download({ ...read, evidence: undefined }, format);
    const lost = listed([
      hasEvidence ? "the evidence" : "",
      ...goalParts,
      read.criteria ? "the separate criteria" : "",
      read.parameters ? "the parameters" : "",
    ]);
    return lost && `Saved without ${lost}, which ${format.toUpperCase()} cannot hold. JSON keeps everything.`;
  }
  const model = { ...read, evidence: hasEvidence ? evidence : undefined };
  const whole = withGoal(model, goal);
  await download(whole ?? model, format);
  const parts = listed(goalParts);
  if (!whole) return parts && `Saved without ${parts}. To keep them, make the model's "meta" an object.`;
  return parts && `Saved with ${parts}, under "meta". Only this page reads that: elsewhere the figures will differ.`;
}

const listed = (parts: string[]): string => new Intl.ListFormat("en").format(parts.filter(Boolean));

async function download(model: Model, format: WritableFormat): Promise<void> {
  const content = await serialize(model, { format });
  for (const [ending, text] of typeof content === "string" ? [[format, content]] : Object.entries(content)) {
    const href = URL.createObjectURL(new Blob([text]));
    element("a", { href, download: `model.${ending}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}
