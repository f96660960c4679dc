import * as api from "../entry/node.js";
import { investigate, type Questions } from "../report/findings.js";
import { describeFindings } from "../report/terminal.js";
import { printableJson } from "../text.js";
import type { Model } from "../types.js";
import { type Invocation, titleOf } from "./arguments.js";
import { exported, findingsSheets } from "./csv.js";

/** Runs `limid analyze`, and returns what it prints or writes. */
export async function analysisOf(model: Model, questions: Questions, invocation: Invocation): Promise<string> {
  const { json, csv, html, rows } = invocation;
  if (json) return printableJson(await api.analyze(model, questions));
  const findings = await investigate(api, model, { ...questions, plots: !!html });
  if (csv) return exported(findingsSheets(findings), findings.analysis, invocation);
  if (!html) return describeFindings(findings, rows);
  // The other commands start sooner without the layout library.
  const { reportPage } = await import("../report/page.js");
  return reportPage(findings, titleOf(invocation), rows);
}
