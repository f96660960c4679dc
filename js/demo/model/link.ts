// A draft in the fragment of an address, which a browser never sends to a server.

import { isRecord, Refusal } from "../editor/sketch.js";
import type { Draft } from "./draft.js";

const PREFIX = "#model=";
/** Browsers take more, but mail and chat programs cut a longer link. */
const MOST_IN_LINK = 60_000;
const MOST_BYTES = 4_000_000;
const KINDS: Record<Exclude<keyof Draft, "choices" | "values">, string> = {
  text: "string",
  recall: "string",
  horizon: "number",
  rescale: "boolean",
  constraints: "string",
  risk: "string",
  economics: "boolean",
};

export async function linkTo(draft: Draft): Promise<string> {
  const json = new Blob([JSON.stringify(draft)]);
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  if (json.size > MOST_BYTES || (packed.byteLength * 4) / 3 > MOST_IN_LINK)
    throw new Refusal("This model is too large for a link. Save it, and send the file.");
  const code = btoa(String.fromCharCode(...new Uint8Array(packed)));
  return new URL(PREFIX + code.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""), location.href).href;
}

export const isLink = (fragment: string): boolean => fragment.startsWith(PREFIX);

export async function draftIn(fragment: string): Promise<Draft> {
  const tooLarge = new Refusal("This link holds more than a link may, so it was not opened. Ask for the file.");
  if (fragment.length > PREFIX.length + MOST_IN_LINK) throw tooLarge;
  let size = 0;
  const limited = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      size += chunk.length;
      if (size > MOST_BYTES) throw tooLarge;
      stream.enqueue(chunk);
    },
  });
  try {
    const code = atob(fragment.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/"));
    const packed = new Blob([Uint8Array.from(code, (character) => character.charCodeAt(0))]).stream();
    const draft = await new Response(
      packed.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limited),
    ).json();
    if (isDraft(draft)) return draft;
  } catch {
    if (size > MOST_BYTES) throw tooLarge;
  }
  throw new Refusal("This link is damaged, perhaps cut short, so it was not opened. Ask for it again.");
}

function isDraft(draft: unknown): draft is Draft {
  if (!isRecord(draft) || draft.text === undefined || !isRecord(draft.choices) || !isRecord(draft.values ?? {}))
    return false;
  return Object.entries(KINDS).every(([key, kind]) => ["undefined", kind].includes(typeof draft[key]));
}
