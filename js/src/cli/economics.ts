// `limid frontier`, `limid uncertainty` and `limid trace`. Each returns what it prints or writes.

import type { TraceOptions, UncertaintyOptions } from "../analysis-types.js";
import * as api from "../entry/node.js";
import { priced, tradeOf } from "../report/economics.js";
import { type Economics, MOST_PLOTTED } from "../report/findings.js";
import { describeEconomics } from "../report/terminal.js";
import { printableJson } from "../text.js";
import type { Model, StoppedBy } from "../types.js";
import { type Invocation, titleOf, UsageError } from "./arguments.js";
import { economicsSheets, exported } from "./csv.js";

export async function frontierOf(model: Model, options: UncertaintyOptions, invocation: Invocation): Promise<string> {
  const { cost, effect } = { ...(await tradeOf(api, model, options.values)), ...options };
  if (!cost || !effect) throw new UsageError("frontier needs two of the model's criteria: --cost NAME --effect NAME.");
  const frontier = await api.frontier(model, { ...options, cost, effect });
  const trade = await priced(api, model, { cost, effect }, options.values);
  return present(frontier, { model, goal: options, trade, frontier }, invocation);
}

export async function uncertaintyOf(
  model: Model,
  options: UncertaintyOptions,
  invocation: Invocation,
): Promise<string> {
  const { isPriced, ...usual } = (await tradeOf(api, model, options.values)) ?? {};
  const hasCurves = isPriced || options.prices || options.cost || options.effect;
  const asked: UncertaintyOptions = { ...(hasCurves && usual), ...options };
  const { cost, effect, draws = 0 } = asked;
  const hasPlane = invocation.html && cost && draws <= MOST_PLOTTED;
  const uncertainty = await api.uncertainty(model, { ...(hasPlane && { samples: true }), ...asked });
  const trade = cost && effect ? await priced(api, model, { cost, effect }, options.values) : undefined;
  return present(uncertainty, { model, goal: options, trade, uncertainty }, invocation);
}

export async function traceOf(model: Model, options: TraceOptions, invocation: Invocation): Promise<string> {
  const trace = await api.trace(model, options);
  return present(trace, { model, trace }, invocation);
}

async function present(result: { stoppedBy: StoppedBy }, found: Economics, invocation: Invocation): Promise<string> {
  const { json, csv, html, rows } = invocation;
  if (json) return printableJson(result);
  if (csv) return exported(economicsSheets(found), result, invocation);
  if (!html) return describeEconomics(found, rows);
  const { economicsPage } = await import("../report/page.js");
  return economicsPage(found, titleOf(invocation), rows);
}
