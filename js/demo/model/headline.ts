// The value, its bound, how far the work has come, and the evidence that it all assumes.

import type { Solution } from "limid/worker";
import { valueName } from "../../src/report/figures.js";
import { totalsNotation } from "../../src/report/scale.js";
import { decimal, estimate } from "../../src/text.js";
import { byId, duration, element } from "../dom.js";
import { isTransient, plainMessage } from "../errors.js";
import { type Answer, isBusy, type Stage } from "./answer.js";
import { type Finding, findingsOf } from "./evidence.js";

const STAGES: Record<Stage, string> = {
  reading: "Reading the model…",
  solving: "Solving…",
  analysing: "Analysing the strategy for the report…",
  drawing: "Drawing the report…",
  done: "",
  stopped: "Stopped before the report.",
  failed: "",
  empty: "There is no node yet. Add one, or start from an example.",
};
const CUT_SHORT = "Stopped early, so the report may lack some parts.";
const STANDINGS = { saved: " (saved in the file)", chosen: "", aside: " (not in this model, so set aside)" };
const MOST_NAMED = 3;

/** `gap` stands for the error, where that is only a node that is unfinished. */
export function showHeadline(answer: Answer, findings: Finding[], gap?: string): void {
  const { draft, saved, stage, scale, solution, details = [], progress, wasStopped, error } = answer;
  const best = solution ?? (stage === "solving" ? progress : undefined);
  const figure = (value = Number.NaN): string =>
    scale && best && Number.isFinite(value) ? totalsNotation(scale, best)(value) : "–";
  // Under risk the bound is that of the objective, and so is the value beside it.
  const hasRisk = solution ? solution.objective !== undefined : !!(draft.risk ?? saved?.risk)?.trim();
  const value = solution?.objective ?? best?.expectedUtility ?? Number.NaN;
  const doubt = hasRisk && solution ? solution.standardErrors?.objective : best?.standardError;
  byId("measure").textContent = hasRisk ? "Objective" : valueName(answer.model ?? {});
  byId("value").textContent = doubt ? estimate(value, doubt) : figure(value);
  byId("doubt").textContent = doubt ? ` ± ${decimal(doubt, 2)}` : "";
  byId("details").textContent = details.map(([name, text]) => `${name}: ${text}.`).join(" ");
  byId("bound").textContent = figure(best?.upperBound);
  byId("given").textContent = given(findings.filter(({ standing }) => standing !== "aside"));
  const status = [solution && verdict(solution), STAGES[stage], wasStopped && CUT_SHORT].filter(Boolean).join(" ");
  // A screen reader would repeat a status that is set again.
  if (byId("status").textContent !== status) byId("status").textContent = status;
  byId("answer").ariaBusy = String(isBusy(stage));
  byId("working").hidden = !isBusy(stage);
  byId("retry").hidden = stage !== "stopped" && !wasStopped && !(error && isTransient(error));

  const line = error?.line;
  byId("problem").hidden = !error;
  byId("message").textContent = gap ?? (error ? plainMessage(error) : "");
  Object.assign(byId("jump"), { hidden: !line, textContent: `Go to line ${line}` });
}

/** The model's own words. */
export function showStory({ model }: Answer): void {
  const { title = "", description = "" } = model ?? {};
  byId("story").hidden = !title && !description;
  byId("title").textContent = title;
  byId("description").textContent = description;
}

function given(findings: Finding[]): string {
  if (findings.length > MOST_NAMED) return `, given ${findings.length} findings`;
  return findings.map(({ node, state }, i) => `, ${i ? "" : "given "}${node} = ${state}`).join("");
}

function verdict({ status, gap, standardError, recall, stats }: Omit<Solution, "strategy">): string {
  return [
    status === "optimal" ? "Proven optimal" : `The best found, within ${decimal(gap, 3)} of the optimum`,
    `, under ${recall} recall, in ${duration(stats.milliseconds)}.`,
    standardError > 0 ? ` The value is simulated, with a standard error of ${decimal(standardError, 2)}.` : "",
  ].join("");
}

export function showEvidence({ model, draft }: Answer, withdraw: (node: string) => void): void {
  const findings = model ? findingsOf(model, draft.choices) : [];
  const isOverridden = Object.entries(model?.evidence ?? {}).some(
    ([node, state]) => Object.hasOwn(draft.choices, node) && draft.choices[node] !== String(state),
  );
  byId("evidence").hidden = findings.length === 0 && !isOverridden;
  byId("withdraw").hidden = findings.length === 0;
  byId("restore").hidden = !isOverridden;
  byId("findings").replaceChildren(
    ...findings.map(({ node, state, standing }) => {
      const text = `${node} = ${state}${STANDINGS[standing]}`;
      return element(
        "button",
        { type: "button", ariaLabel: `Withdraw ${text}`, onclick: () => withdraw(node) },
        `${text} ✕`,
      );
    }),
  );
}
