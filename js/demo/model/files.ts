// From files to the editor's text.

import { parse, serialize } from "limid/worker";

/** The three files of UAI become one JSON text, so that the model can be edited and kept like any other. */
export async function textOf(files: File[]): Promise<string> {
  const [uai, id, pvo] = await Promise.all(
    [".uai", ".id", ".pvo"].map((end) => files.find(({ name }) => name.toLowerCase().endsWith(end))?.arrayBuffer()),
  );
  if (uai && id && pvo) return serialize(await parse({ uai, id, pvo }), { format: "json" });
  if (files.length !== 1 || uai || id || pvo)
    throw new Error("Open one model file, or the .uai, .id and .pvo files together.");
  const text = decode(new Uint8Array(await files[0].arrayBuffer()));
  if (text.includes("\0")) throw new Error("It is not text, so it holds no model.");
  return text;
}

const MARKS = { "utf-8": "\xef\xbb\xbf", "utf-16le": "\xff\xfe", "utf-16be": "\xfe\xff" };
const DECLARATION = /^\s*<\?xml[^>]*encoding\s*=\s*["'](?!utf)([\w.:-]+)/i;

/** Follows a byte order mark or an XML declaration, as `parse` does. What is then not UTF-8 is taken for Windows' Latin. */
function decode(bytes: Uint8Array): string {
  const start = String.fromCharCode(...bytes.subarray(0, 256));
  const named = Object.entries(MARKS).find(([, mark]) => start.startsWith(mark))?.[0] ?? DECLARATION.exec(start)?.[1];
  try {
    return new TextDecoder(named, { fatal: true }).decode(bytes);
  } catch {
    if (named) throw new Error(`It cannot be read as ${named}. Save it as UTF-8.`);
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

/** Hears the files that are picked, or dropped anywhere on the page. */
export function onFiles(picker: HTMLInputElement, open: (files: File[]) => void): void {
  picker.onchange = () => {
    const files = [...(picker.files ?? [])];
    picker.value = "";
    if (files.length > 0) open(files);
  };
  const drag = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    // The editor would paste a dropped file into the text.
    event.stopPropagation();
    document.body.classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") open([...event.dataTransfer.files]);
  };
  for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, drag, { capture: true });
}
