// From a draft to its answer, stage by stage, off the page's thread.

import {
  analyze,
  frontier,
  LimidError,
  type Model,
  type Progress,
  parse,
  rollback,
  serialize,
  solve,
  tornado,
  trace,
  uncertainty,
  unroll,
  valueOfInformation,
} from "limid";
import { outlinedNodes } from "../../src/asymmetry.js";
import { messageOf } from "../../src/error.js";
import { statesOf } from "../../src/expand/nodes.js";
import { details } from "../../src/report/economics.js";
import { inquire } from "../../src/report/findings.js";
import { reportSections } from "../../src/report/page.js";
import { cleanSolution, scaleOf } from "../../src/report/scale.js";
import { MOST_CHARACTERS, MOST_NODES, sketchOf } from "../editor/sketch.js";
import { reworded } from "../errors.js";
import type { News } from "./answer.js";
import { evidenceOf, findingsOf } from "./evidence.js";
import { glanceAt } from "./glance.js";
import { goalOf, savedGoal } from "./goal.js";
import { listingOf } from "./listing.js";
import { unsetIn, withValues, writtenModel } from "./reading.js";
import type { Order } from "./solver.js";

const MOST_ROWS = 32;
/** The time for the analysis after Stop. */
const HASTY_MILLISECONDS = 1000;

const tell = (news: News): void => postMessage(news);

let stop = new AbortController();

addEventListener("message", ({ data }: MessageEvent<Order | "stop">) => {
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

async function answer({ draft, width }: Order, signal: AbortSignal): Promise<void> {
  const written = draft.text.trim() ? await writtenModel(parse, draft) : { nodes: [] };
  const parsed = withValues(written, draft);
  if (parsed.nodes.length === 0 && !("tree" in parsed)) return tell({ stage: "empty" });
  const [scale, saved] = [scaleOf(parsed), savedGoal(parsed)];
  tell({
    stage: "solving",
    model: outline({ ...parsed, nodes: outlinedNodes(parsed) }),
    saved,
    unset: unsetIn(written),
    scale,
  });
  tell({ json: await jsonOf(draft.text, written) });
  const [lacking] = unsetIn(parsed);
  if (lacking)
    throw new LimidError(
      "invalid_option",
      `The model gives no value for ${lacking}. Type one in the field of that name.`,
    );

  const model = { ...parsed, evidence: undefined };
  const evidence = evidenceOf(findingsOf(parsed, draft.choices));
  const onProgress = (progress: Progress): void => tell({ progress: cleanSolution(progress, scale.noise) });
  const { economics, ...goal } = goalOf(draft, saved);
  const options = { evidence, ...goal, signal };
  const solved = await solve(model, { ...options, onProgress });
  const { strategy, ...solution } = cleanSolution(solved, scale.noise);
  const listing = listingOf(model, strategy, evidence);
  tell({ stage: "analysing", solution, details: details(solution, model, options), listing });

  const analysed = await analyze(model, { evidence, strategy, signal }).catch((error) => {
    if (!signal.aborted) throw error;
    return analyze(model, { evidence, strategy, timeLimit: HASTY_MILLISECONDS });
  });
  // A simulated value would come out differently here, so the report takes the headline's.
  const analysis = { ...analysed, ...solution };
  tell({ glance: { lines: glanceAt(model, analysis, listing) } });
  const api = { tornado, valueOfInformation, frontier, uncertainty, trace, rollback, unroll };
  const findings = await inquire(api, { model, evidence, analysis }, options, { economics, plots: true });
  if (findings.uncertainty?.withheld) findings.uncertainty.withheld = reworded(findings.uncertainty.withheld);
  if (model.tree !== undefined) tell({ glance: { lines: [], rolled: findings.rolled?.tree } });
  tell({ stage: "drawing" });
  tell({ stage: "done", report: reportSections(findings, MOST_ROWS, true, width), wasStopped: signal.aborted });
}

/** The drawing reads JSON by itself, and has no room for a large model. */
async function jsonOf(text: string, model: Model): Promise<string | undefined> {
  if (text.length > MOST_CHARACTERS || model.nodes.length > MOST_NODES || sketchOf(text)) return undefined;
  const json = await serialize(model, { format: "json" });
  return json.length > MOST_CHARACTERS ? undefined : json;
}

/** The nodes and their steps, without their numbers. */
const outline = ({ title, description, evidence, steps, average, criteria, nodes }: Model): Model => ({
  title,
  description,
  evidence,
  steps,
  average,
  criteria,
  nodes: nodes.map((node) => {
    const { name, parents, repeats, previous } = node;
    const arcs = { name, parents, repeats, previous, ...(node.first === false && { first: false as const }) };
    if (node.type === "utility") return { ...arcs, type: node.type, table: [] };
    const states = statesOf(node);
    return node.type === "decision"
      ? { ...arcs, type: node.type, states }
      : { ...arcs, type: node.type, states, table: [] };
  }),
});
