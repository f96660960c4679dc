// Asks the questions that a report answers, for the command and the demo alike.

import type { Analysis, AnalyzeOptions, Information, Tornado, TornadoOptions, Uncertainty } from "../analysis-types.js";
import type { Api } from "../api-types.js";
import type { LimidError } from "../error.js";
import { unrolledNodes } from "../steps.js";
import type { AppliedEvidence, Model, SolveOptions } from "../types.js";
import { type Goal, type PricedFrontier, priceOf, tradeOf } from "./economics.js";
import { cleanAnalysis, cleanTornado, scaleOf } from "./scale.js";
import { type Breaches, breachesOf } from "./standings.js";

export interface Economics {
  model: Model;
  frontier?: PricedFrontier;
  uncertainty?: Uncertainty;
  /** For the strategies of those two, where there are constraints. */
  breaches?: Breaches;
}

export interface Findings extends Economics {
  goal?: Goal;
  evidence: AppliedEvidence;
  analysis: Analysis;
  /** These two, like the economics, take many solves, and are left out where those would be slow. */
  tornado?: Tornado;
  information?: (Information & { node: string; decision: string })[];
}

export interface Questions extends AnalyzeOptions {
  /** The parameters, and the nodes whose numbers, the tornado varies, however long that takes. */
  vary?: string[];
  /** What the tornado ranks by. */
  rankBy?: TornadoOptions["rankBy"];
  /** Asks for the frontier and the value of research, however long they take. */
  economics?: boolean;
}

/** A proof within this work, a few milliseconds, can be repeated hundreds of times. */
const QUICK_WORK = 5e6;
const MOST_OBSERVATIONS = 40;

/** Analyses a model, and then inquires further with what is left of the limits. */
export async function investigate(api: Api, model: Model, questions: Questions): Promise<Findings> {
  const { vary, rankBy, economics, strategy, alpha, maxRows, onProgress, ...common } = questions;
  const within = sharing(common);
  const analysis = await api.analyze(model, {
    ...within(vary || rankBy || economics ? 0.5 : 1),
    strategy,
    alpha,
    maxRows,
    onProgress,
  });
  return inquire(api, { model, evidence: analysis.evidence, analysis }, within(1), { vary, rankBy, economics });
}

/** Adds the findings that take many solves, if those are quick or asked for. A signal leaves out the rest. */
export async function inquire(
  api: Pick<Api, "tornado" | "valueOfInformation" | "frontier" | "uncertainty" | "unroll" | "evaluate">,
  known: Findings,
  options: SolveOptions,
  { vary, rankBy, economics }: Pick<Questions, "vary" | "rankBy" | "economics">,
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
    const parameters = vary?.map((name) => (Object.hasOwn(model.parameters ?? {}, name) ? name : { node: name }));
    if (vary || rankBy) findings.tornado = await api.tornado(model, { ...within(0.5), parameters, rankBy });
    else if (isQuick && isPlain && (!isEndless || Object.keys(model.parameters ?? {}).length > 0)) {
      findings.tornado = await api.tornado(model, within(0.5)).catch(skipping("too_large", ...refusals));
    }
    findings.tornado &&= cleanTornado(findings.tornado, noise);
    if (economics || (isQuick && isPlain)) {
      // These speak of the model as it is, and unasked they get little work.
      const usual = economics ? {} : { workLimit: 100 * QUICK_WORK };
      const plain = { ...usual, ...within(0.2), constraints: undefined, risk: undefined };
      // What a signal leaves of them is marked too.
      await addEconomics(api, findings, plain).finally(async () => {
        const listed = [...(findings.frontier?.points ?? []), ...(findings.uncertainty?.strategies ?? [])];
        if (constraints?.length) findings.breaches = await breachesOf(api, model, listed, options);
      });
    }
    const pairs = isQuick && !isEndless ? unobserved(known) : [];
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

/** Adds the frontier of a model with a cost and an effect, and the value of research on its uncertain parameters. */
async function addEconomics(
  api: Pick<Api, "frontier" | "uncertainty" | "unroll">,
  findings: Economics,
  options: SolveOptions,
): Promise<void> {
  const { model } = findings;
  const found = await tradeOf(api, model, options.values);
  const trade = found && { cost: found.cost, effect: found.effect };
  const hull = trade && (await api.frontier(model, { ...options, ...trade }).catch(skipping("too_large")));
  const price = found?.isPriced ? await priceOf(api, model, found, options.values) : undefined;
  findings.frontier = hull && trade && { ...hull, ...trade, price };
  const isCertain = (parameter: unknown): boolean => typeof parameter !== "object" || Array.isArray(parameter);
  if (Object.values(model.parameters ?? {}).every(isCertain)) return;
  // A parameter may have no distribution after all, or one under which the model is not valid.
  findings.uncertainty = await api
    .uncertainty(model, { ...options, ...(found?.isPriced && trade) })
    .catch(skipping("invalid_model", "too_large"));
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
