// The strategy beside the headline, with a fold for each decision.

import type { Part } from "../../src/controllers.js";
import { byId, element } from "../dom.js";
import type { Listing } from "./listing.js";

const MOST_UNFOLDED = 8;

export function showPolicies({ policies, notes }: Listing = { policies: [], notes: [] }): void {
  const folds = policies.map(({ decision, parts }, i) => {
    const title = element("summary", {}, element("h2", {}, decision));
    const fold = element("details", { open: i < MOST_UNFOLDED }, title);
    // A table is made only once it is to be seen.
    fold.ontoggle = () => fold.children.length === 1 && fold.append(...parts.map(draw));
    return fold;
  });
  byId("policies").replaceChildren(...folds, ...notes.map(draw));
}

function draw(part: Part): HTMLElement {
  if (typeof part === "string") return element("p", { className: "note" }, part);
  const head = element("tr", {}, ...part.head.map((text) => element("th", { scope: "col" }, text)));
  const body = part.rows.map(([seen, outcome]) =>
    element(
      "tr",
      {},
      ...seen.map((state) => element("td", {}, state)),
      ...outcome.map((text) => element("td", { className: "action" }, text)),
    ),
  );
  return element("div", { className: "scroll" }, element("table", {}, head, ...body));
}
