// Findings as text for a terminal.

import type { Moments } from "../analysis-types.js";
import { own } from "../policy.js";
import { columns, momentsText, printable } from "../text.js";
import { acceptabilityTable, contenderTable, frontierTable, researchTable, traceTable } from "./economics.js";
import { hidden, type Table } from "./figures.js";
import type { Economics, Findings } from "./findings.js";
import { numbersOf } from "./standings.js";
import {
  actionMeasure,
  actions,
  beliefs,
  believedNodes,
  observations,
  openDecisions,
  outcomes,
  priorities,
  summary,
  swings,
} from "./tables.js";

const MOST = { states: 8, nodes: 500, decisions: 100 };

/** A node's shares, after its mean and spread if it has those. */
export function beliefRows(node: string, shares: string[], moments: Moments): string[][] {
  const numeric = own(moments, node);
  return [...(numeric ? [momentsText(numeric)] : []), shares.join(", ")].map((text, i) => [i ? "" : node, text]);
}

export function describeFindings(findings: Findings, maxRows: number): string {
  const { model, analysis, information, tornado } = findings;
  const { nodes, others: moreNodes } = believedNodes(model, analysis, Math.max(MOST.nodes, maxRows));
  const marginals = nodes.flatMap(({ name, states }) => {
    const { shown, others } = beliefs(findings, name, states, MOST.states);
    const shares = [...shown.map(({ state, text }) => `${state} ${text}`), ...(others ? [`… ${others} more`] : [])];
    return beliefRows(name, shares, analysis.moments);
  });
  const open = openDecisions(findings);
  const decisions = open.slice(0, Math.max(MOST.decisions, maxRows));
  const sections = [
    columns(summary(findings)),
    section("Outcomes", outcomes(analysis, maxRows)),
    ...priorities(findings, maxRows).map(([title, list]) => section(title, list)),
    ...decisions.map((node) => section(`${node}: ${actionMeasure(model)}`, actions(findings, node, maxRows))),
    hidden(open.length - decisions.length, "decisions"),
    [
      model.steps === "forever" ? "Marginals, in the long run" : "Marginals",
      ...columns(marginals, "  "),
      ...hidden(moreNodes, "nodes").map((note) => `  ${note}`),
    ],
    information?.length ? section("Worth finding out", observations(findings, maxRows)) : [],
    tornado?.bars.length ? section("The numbers that matter most", swings(tornado, Math.min(maxRows, 12))) : [],
    ...economics(findings, maxRows),
  ];
  return joined(sections);
}

export const describeEconomics = (found: Economics, maxRows: number): string => joined(economics(found, maxRows));

function economics(found: Economics, maxRows: number): string[][] {
  const [{ trade, frontier, uncertainty, trace }, numbers] = [found, numbersOf(found)];
  return [
    frontier && trade && section("The frontier", frontierTable(found, frontier, trade, maxRows)),
    uncertainty?.strategies.length &&
      section("Strategies over the draws", contenderTable(found, uncertainty, numbers, maxRows)),
    uncertainty?.acceptability.length && section("Acceptability", acceptabilityTable(uncertainty, numbers, maxRows)),
    uncertainty && section("The value of research", researchTable(found, uncertainty, maxRows)),
    trace && section("Step by step", traceTable(found, trace, maxRows)),
  ].map((lines) => lines || []);
}

const joined = (sections: string[][]): string =>
  sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");

function section(title: string, { head, rows, notes }: Table): string[] {
  const cells = rows.map((row) => row.map((cell) => (typeof cell === "string" ? cell : `→ ${cell.chosen}`)));
  return [printable(title), ...columns([head, ...cells], "  "), ...notes.map((note) => `  ${printable(note)}`)];
}
