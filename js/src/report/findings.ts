// Asks the questions that a report answers, for the command and the demo alike.

import type {
  Analysis,
  AnalyzeOptions,
  Frontier,
  Information,
  Rollback,
  Tornado,
  TornadoOptions,
  Trace,
  Uncertainty,
} from "../analysis-types.js";
import type { Api } from "../api-types.js";
import type { LimidError } from "../error.js";
import { unrolledNodes } from "../steps.js";
import type { AppliedEvidence, Model, SolveOptions } from "../types.js";
import { type Goal, type PricedTrade, priced, tradeOf } from "./economics.js";
import { cleanAnalysis, cleanTornado, scaleOf } from "./scale.js";

export interface Economics {
  model: Model;
  goal?: Goal;
  trade?: PricedTrade;
  frontier?: Frontier;
  uncertainty?: Uncertainty;
  trace?: Trace;
}

export interface Findings extends Economics {
  evidence: AppliedEvidence;
  analysis: Analysis;
  /** These two, like the economics, take many solves, and are left out where those would be slow. */
  tornado?: Tornado;
  rolled?: Rollback;
  information?: (Information & { node: string; decision: string })[];
}

export interface Questions extends AnalyzeOptions {
  /** The parameters, and the nodes whose numbers, the tornado varies, however long that takes. */
  vary?: string[];
  /** What the tornado ranks by. */
  rankBy?: TornadoOptions["rankBy"];
  /** Asks for the frontier and the value of research, however long they take. */
  economics?: boolean;
  /** Asks for what only the drawings need. */
  plots?: boolean;
}

/** A proof within this work, a few milliseconds, can be repeated hundreds of times. */
const QUICK_WORK = 5e6;
const MOST_OBSERVATIONS = 40;
/** The most nodes of a diagram that is also drawn as a tree, and the depth of that. */
const [MOST_ROLLED_BACK, ROLLBACK_DEPTH] = [16, 6];
/** How many steps are traced, with an end and without. */
const [MOST_STEPS, ENDLESS_STEPS] = [5000, 100];
/** The most draws whose samples are fetched just for a drawing. */
export const MOST_PLOTTED = 20_000;

/** Analyses a model, and then inquires further with what is left of the limits. */
export async function investigate(api: Api, model: Model, questions: Questions): Promise<Findings> {
  const { vary, rankBy, economics, plots, strategy, alpha, maxRows, onProgress, ...common } = questions;
  const within = sharing(common);
  const analysis = await api.analyze(model, {
    ...within(vary || rankBy || economics ? 0.5 : 1),
    strategy,
    alpha,
    maxRows,
    onProgress,
  });
  return inquire(api, { model, evidence: analysis.evidence, analysis }, within(1), { vary, rankBy, economics, plots });
}

/** Adds the findings that take many solves, if those are quick or asked for. A signal leaves out the rest. */
export async function inquire(
  api: Pick<Api, "tornado" | "valueOfInformation" | "frontier" | "uncertainty" | "trace" | "unroll" | "rollback">,
  known: Findings,
  options: SolveOptions,
  { vary, rankBy, economics, plots }: Pick<Questions, "vary" | "rankBy" | "economics" | "plots">,
): Promise<Findings> {
  const { model, analysis } = known;
  const [{ noise }, within] = [scaleOf(model), sharing(options)];
  const { constraints, risk } = options;
  const isPlain = !constraints?.length && !risk;
  const findings = { ...known, goal: { constraints, risk }, analysis: cleanAnalysis(analysis, noise) };
  const isQuick = analysis.status === "optimal" && (analysis.stats?.work ?? Infinity) <= QUICK_WORK;
  // An endless model can vary only its named parameters, and not every value of those gives it a finite total.
  const isEndless = model.steps === "forever";
  const refusals = isEndless ? ["invalid_model"] : [];
  try {
    const isTree = model.tree !== undefined;
    if (plots && (isTree || (!model.steps && model.nodes.length <= MOST_ROLLED_BACK))) {
      const limits = { workLimit: 20 * QUICK_WORK, ...within(0.2), depth: isTree ? undefined : ROLLBACK_DEPTH };
      findings.rolled = await api
        .rollback(model, { ...limits, strategy: analysis.strategy })
        .catch(skipping("too_large"));
    }
    const parameters = vary?.map((name) => (Object.hasOwn(model.parameters ?? {}, name) ? name : { node: name }));
    if (vary || rankBy) findings.tornado = await api.tornado(model, { ...within(0.5), parameters, rankBy });
    else if (isQuick && isPlain && (!isEndless || Object.keys(model.parameters ?? {}).length > 0)) {
      findings.tornado = await api.tornado(model, within(0.5)).catch(skipping("too_large", ...refusals));
    }
    findings.tornado &&= cleanTornado(findings.tornado, noise);
    if (economics || (isQuick && !risk)) {
      // These compare expectations, and unasked they get little work.
      const usual = economics ? {} : { workLimit: 100 * QUICK_WORK };
      await addEconomics(api, findings, { ...usual, ...within(0.2), risk: undefined }, plots);
    }
    const pairs = isQuick && !isEndless && !isTree ? unobserved(known) : [];
    if (pairs.length > MOST_OBSERVATIONS) return findings;
    const each = within(0.5 / Math.max(pairs.length, 1));
    const answers = [];
    for (const pair of pairs) {
      // A decision cannot see what it affects, and recall that was left open may come to matter.
      const answer = await api
        .valueOfInformation(model, { ...each, workLimit: each.workLimit ?? 20 * QUICK_WORK, ...pair })
        .catch(skipping("invalid_option", "invalid_model", "too_large", "infeasible"));
      if (answer && answer.upper > noise) answers.push({ ...pair, ...answer });
    }
    findings.information = answers.sort((a, b) => b.value - a.value);
  } catch (error) {
    if (!options.signal?.aborted) throw error;
  }
  return findings;
}

/** Adds the frontier and the trace of a model with a cost and an effect, and the value of research on its uncertain parameters. */
async function addEconomics(
  api: Pick<Api, "frontier" | "uncertainty" | "trace" | "unroll">,
  findings: Findings,
  options: SolveOptions,
  plots?: boolean,
): Promise<void> {
  const { model, analysis } = findings;
  const found = await tradeOf(api, model, options.values);
  const trade = found && { cost: found.cost, effect: found.effect };
  findings.trade = trade && (await priced(api, model, trade, options.values));
  // The report's own strategy meets the constraints, but with little work or on average none may.
  const refusals = skipping("invalid_model", "too_large", "infeasible");
  findings.frontier = trade && (await api.frontier(model, { ...options, ...trade }).catch(refusals));
  // The nodes that carry over from one step to the next are the state of the cohort.
  const nodes = model.nodes.filter((node) => node.type === "chance" && node.previous?.length).map(({ name }) => name);
  if (trade && nodes.length > 0) {
    const steps = Math.min(model.steps === "forever" ? ENDLESS_STEPS : (model.steps as number), MOST_STEPS);
    findings.trace = await api.trace(model, { ...options, nodes, steps, strategy: analysis.strategy }).catch(refusals);
  }
  const isCertain = (parameter: unknown): boolean => typeof parameter !== "object" || Array.isArray(parameter);
  if (Object.values(model.parameters ?? {}).every(isCertain)) return;
  // A parameter may have no distribution after all, or one under which the model is not valid.
  findings.uncertainty = await api
    .uncertainty(model, { ...options, ...(found?.isPriced && trade), samples: !!trade && !!plots })
    .catch(skipping("invalid_model", "invalid_option", "too_large", "infeasible"));
}

/** Gives a call a share of the work, and of the time that is left. A limit that is wrong stays, to be refused. */
function sharing(options: SolveOptions): (share: number) => SolveOptions {
  const began = performance.now();
  const { timeLimit = 0, workLimit = 0 } = options;
  return (share) => ({
    ...options,
    ...(timeLimit > 0 && { timeLimit: share * Math.max(0, timeLimit - (performance.now() - began)) }),
    ...(workLimit >= 1 && { workLimit: Math.ceil(share * workLimit) }),
  });
}

function skipping(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (!codes.includes((error as LimidError)?.code)) throw error;
  };
}

/** Pairs each open decision with each uncertain node that is not its parent, and stops once there are too many. */
function unobserved({ model, evidence, analysis }: Findings): { node: string; decision: string }[] {
  const isKnown = (node: string): boolean => Object.hasOwn(evidence, node) && typeof evidence[node] === "string";
  const nodes = unrolledNodes(model);
  const pairs = [];
  for (const { name: decision, parents = [] } of nodes) {
    if (!Object.hasOwn(analysis.actionValues, decision) || pairs.length > MOST_OBSERVATIONS) continue;
    for (const { name: node, type } of nodes) {
      if (type === "chance" && !isKnown(node) && !parents.includes(node)) pairs.push({ node, decision });
    }
  }
  return pairs;
}
