// The fold that lists the work of other tabs and earlier visits.

import { byId, element } from "./dom.js";
import type { Entry, Shelf } from "./storage.js";

/** Returns a function that brings the list up to date. */
export function listEarlier(shelf: Shelf, titleOf: (text: string) => string, open: (text: string) => void): () => void {
  const fold = byId<HTMLDetailsElement>("earlier");
  const item = (entry: Entry): HTMLElement => {
    const time = new Date(entry.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const title = entry.time > 1 ? `${titleOf(entry.text)}, ${time}` : titleOf(entry.text);
    const reopen = (): void => {
      fold.open = false;
      open(entry.text);
      shelf.turnTo(entry);
    };
    const forget = (): void => {
      if (confirm(`Remove ${title} from this browser?`)) shelf.forget(entry);
      show();
    };
    return element(
      "li",
      {},
      element("button", { type: "button", onclick: reopen }, title),
      element("button", { type: "button", ariaLabel: `Remove ${title}`, onclick: forget }, "✕"),
    );
  };
  const show = (): void => {
    const entries = shelf.others();
    fold.hidden = entries.length === 0;
    fold.children[0].textContent = `Earlier work (${entries.length})`;
    fold.children[1].replaceChildren(...(fold.open ? entries.map(item) : []));
  };
  fold.ontoggle = show;
  addEventListener("storage", show);
  show();
  return show;
}
