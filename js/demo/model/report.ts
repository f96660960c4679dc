// The report below the answer, where a click on a state makes it evidence.

import type { Model } from "limid/worker";
import { statesOf } from "../../src/expand/nodes.js";
import { STYLE } from "../../src/report/style.js";
import { byId, element } from "../dom.js";

const report = byId("report");
document.head.append(element("style", {}, STYLE));

/** Keeps the focus and the open folds of the report before. */
export function showReport(
  markup: string,
  model: Model | undefined,
  toggle: (node: string, state: string) => void,
): void {
  const focused = (document.activeElement as HTMLElement | null)?.dataset;
  const unfolded = new Set(
    [...report.querySelectorAll<HTMLElement>("details[open]")].map(({ dataset }) => dataset.fold),
  );
  // The report escapes all of the model's text.
  report.innerHTML = markup;
  for (const fold of report.querySelectorAll("details")) fold.open = unfolded.has(fold.dataset.fold);
  for (const button of report.querySelectorAll("button")) {
    const node = model?.nodes[Number(button.dataset.node)];
    const { step, state } = button.dataset;
    button.onclick = () => node && toggle(step ? `${node.name}_${step}` : node.name, statesOf(node)[Number(state)]);
    if (["node", "step", "state"].every((key) => button.dataset[key] === focused?.[key]))
      button.focus({ preventScroll: true });
  }
}

/** The padding and border of a section, on both sides. */
const FRAME_PIXELS = 42;

export const chartWidth = (): number => report.clientWidth - FRAME_PIXELS;
