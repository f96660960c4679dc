// Findings as text for a terminal.

import { statesByNode } from "../leaves.js";
import { columns, printable } from "../text.js";
import { acceptabilityTable, contenderTable, frontierTable, researchTable } from "./economics.js";
import type { Table } from "./figures.js";
import type { Economics, Findings } from "./findings.js";
import { marked, numbersAfter } from "./standings.js";
import { actions, beliefs, observations, openDecisions, outcomes, summary, swings } from "./tables.js";

const MOST_STATES = 8;

export function describeFindings(findings: Findings, maxRows: number): string {
  const { model, analysis, information, tornado } = findings;
  const marginals = [...statesByNode(model)]
    .filter(([, states]) => states.length > 0)
    .map(([node, states]) => {
      const { shown, others } = beliefs(findings, node, states, MOST_STATES);
      return [
        node,
        [...shown.map(({ state, text }) => `${state} ${text}`), ...(others ? [`… ${others} more`] : [])].join(", "),
      ];
    });
  const sections = [
    columns(summary(findings)),
    section("Outcomes", outcomes(analysis, maxRows)),
    ...openDecisions(findings).map((node) =>
      section(`${node.name}: the expected utility of each action`, actions(findings, node, maxRows)),
    ),
    ["Marginals", ...columns(marginals, "  ")],
    information?.length ? section("Worth finding out", observations(findings, maxRows)) : [],
    tornado?.bars.length ? section("The numbers that matter most", swings(tornado, Math.min(maxRows, 12))) : [],
    ...economics(findings, maxRows),
  ];
  return joined(sections);
}

export const describeEconomics = (found: Economics, maxRows: number): string => joined(economics(found, maxRows));

function economics({ model, frontier, uncertainty, breaches }: Economics, maxRows: number): string[][] {
  const numbers = numbersAfter(model, frontier?.points ?? [], uncertainty?.strategies ?? []);
  return [
    frontier && section("The frontier", marked(frontierTable(model, frontier, maxRows), frontier.points, breaches)),
    uncertainty?.strategies.length &&
      section(
        "Strategies over the draws",
        marked(contenderTable(model, uncertainty, numbers, maxRows), uncertainty.strategies, breaches),
      ),
    uncertainty?.acceptability.length && section("Acceptability", acceptabilityTable(uncertainty, numbers, maxRows)),
    uncertainty && section("The value of research", researchTable(uncertainty, maxRows)),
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
