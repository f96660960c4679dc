// From a draft to its answer, stage by stage, off the page's thread.

import {
  analyze,
  frontier,
  LimidError,
  type Model,
  type Progress,
  parse,
  solve,
  tornado,
  uncertainty,
  unroll,
  valueOfInformation,
} from "limid";
import { messageOf } from "../../src/error.js";
import { details } from "../../src/report/economics.js";
import { inquire } from "../../src/report/findings.js";
import { reportSections } from "../../src/report/page.js";
import { cleanSolution, scaleOf } from "../../src/report/scale.js";
import { unrolledNodes } from "../../src/steps.js";
import type { News } from "./answer.js";
import type { Draft } from "./draft.js";
import { evidenceOf, findingsOf } from "./evidence.js";
import { listingOf } from "./listing.js";

const MOST_ROWS = 32;

const tell = (news: News): void => postMessage(news);

let stop = new AbortController();

addEventListener("message", ({ data }: MessageEvent<Draft | "stop">) => {
  if (data === "stop") return stop.abort();
  stop = new AbortController();
  const { signal } = stop;
  answer(data, signal).catch((error: LimidError) => {
    const { code = "internal", path, line } = error;
    tell(
      signal.aborted
        ? { stage: "stopped" }
        : { stage: "failed", error: { code, message: messageOf(error), path, line } },
    );
  });
});

async function answer(draft: Draft, signal: AbortSignal): Promise<void> {
  const { text, choices, constraints, risk, economics, ...reading } = draft;
  const parsed = text.trim() ? await parse(text, reading) : { nodes: [] };
  if (parsed.nodes.length === 0) return tell({ stage: "empty" });
  const scale = scaleOf(parsed);
  tell({ stage: "solving", model: outline(parsed), scale });

  const model = { ...parsed, evidence: undefined };
  const evidence = evidenceOf(findingsOf(parsed, choices));
  const onProgress = (progress: Progress): void => tell({ progress: cleanSolution(progress, scale.noise) });
  const options = { evidence, constraints: optionOf("Constraints", constraints), risk: optionOf("Risk", risk) };
  const solved = await solve(model, { ...options, signal, onProgress });
  const { strategy, ...solution } = cleanSolution(solved, scale.noise);
  const [listing, stage] = [listingOf(model, strategy, evidence), signal.aborted ? "stopped" : "analysing"] as const;
  tell({ stage, solution, details: details(solution, model, options), listing });
  if (signal.aborted) return;

  // A simulated value would come out differently here, so the report takes the headline's.
  const analysis = { ...(await analyze(model, { evidence, strategy })), ...solution };
  const api = { tornado, valueOfInformation, frontier, uncertainty, unroll };
  const findings = await inquire(api, { model, evidence, analysis }, options, { economics });
  tell({ stage: "drawing" });
  tell({ stage: "done", report: reportSections(findings, MOST_ROWS, true) });
}

function optionOf(field: string, text = "") {
  try {
    return text.trim() ? JSON.parse(text) : undefined;
  } catch {
    throw new LimidError("invalid_option", `${field} must be JSON, as in the note below it, or empty.`);
  }
}

/** The nodes that results speak of, without their numbers. */
const outline = (model: Model): Model => ({
  evidence: model.evidence,
  nodes: unrolledNodes(model).map((node) => {
    const { name, parents } = node;
    if (node.type === "utility") return { name, parents, type: node.type, table: [] };
    return node.type === "decision"
      ? { name, parents, type: node.type, states: node.states }
      : { name, parents, type: node.type, states: node.states, table: [] };
  }),
});
