// Findings as HTML that needs no script and fetches nothing.

import type { Rollback } from "../analysis-types.js";
import {
  drawAcceptability,
  drawFrontier,
  drawModel,
  drawPlane,
  drawRisk,
  drawTornado,
  drawTrace,
  drawTree,
  drawValueOfInformation,
} from "../draw/index.js";
import { strategyDrawer } from "../draw/strategy.js";
import { type Content, Markup, render, tag } from "../draw/svg.js";
import { LimidError } from "../error.js";
import { own } from "../policy.js";
import { NodeFinder, type Place } from "../steps.js";
import { momentsText } from "../text.js";
import type { Model } from "../types.js";
import { contenderTable, frontierTable, researchTable, traceNotes, traceTable } from "./economics.js";
import { stopped, type Table } from "./figures.js";
import { type Economics, type Findings, MOST_PLOTTED } from "./findings.js";
import { numbersOf } from "./standings.js";
import { STYLE } from "./style.js";
import {
  actionMeasure,
  actions,
  type Belief,
  beliefs,
  believedNodes,
  observations,
  openDecisions,
  outcomes,
  priorities,
  summary,
  swings,
} from "./tables.js";

const MOST = { decisions: 100, nodes: 500, states: 200, outcomes: 12, bars: 12, traces: 4, narrowColumns: 3 };
/** What is beyond these is folded. */
const UNFOLDED = { decisions: 4, nodes: 24, states: 12 };

export const reportPage = (findings: Findings, name: string, maxRows: number): string =>
  documentOf(findings.model, name, reportSections(findings, maxRows, false));

export const economicsPage = (found: Economics, name: string, maxRows: number): string =>
  documentOf(found.model, name, render(economics(found, maxRows)));

export const treePage = (model: Model, rolled: Rollback, name: string, depth?: number): string =>
  documentOf(model, name, render([treeSection(rolled, depth), stopped(rolled.stoppedBy).map(note)]));

function treeSection(rolled: Rollback, depth?: number): Markup {
  const reading = note(
    "Each figure in bold, and at an end, is the expected total there. Heavy lines follow the strategy.",
  );
  return section("The tree", reading, figure(drawTree(rolled, { depth })));
}

function documentOf(model: Model, name: string, sections: string): string {
  const { title = name, description } = model;
  const head = `<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">`;
  const body = [
    tag("h1", {}, title),
    description && tag("p", {}, description.replace(/\s+/g, " ")),
    new Markup(sections),
  ];
  const page = tag(
    "html",
    { lang: "en" },
    tag("head", {}, new Markup(head), tag("title", {}, title), tag("style", {}, new Markup(STYLE))),
    tag("body", { class: "report" }, tag("main", {}, body)),
  );
  return `<!doctype html>\n${page.source}\n`;
}

/** What goes into an element of the class `report`. If clickable, each state is a button with the indices of its node and itself, and its step. */
export function reportSections(findings: Findings, maxRows: number, clickable: boolean, maxWidth?: number): string {
  const { analysis, information, tornado } = findings;
  const figures = summary(findings).map(([name, value]) => tag("div", {}, tag("dt", {}, name), tag("dd", {}, value)));
  return render([
    tag("section", { "aria-label": "Summary" }, tag("dl", {}, figures)),
    section("The model", diagram(findings)),
    findings.rolled && treeSection(findings.rolled),
    economics(findings, maxRows, maxWidth),
    section("What is likely", marginals(findings, clickable)),
    section(
      "Risk",
      tag(
        "div",
        { class: "beside" },
        figure(drawRisk(analysis, { maxWidth })),
        table(outcomes(analysis, MOST.outcomes)),
      ),
    ),
    priorities(findings, maxRows).map(([title, list]) => section(title, table(list))),
    decisions(findings, maxRows),
    !!information?.length && section("Worth finding out", table(observations(findings, maxRows))),
    !!tornado?.bars.length &&
      section(
        "The numbers that matter most",
        figure(drawTornado(tornado, { bars: MOST.bars, maxWidth })),
        swings(tornado, MOST.bars).notes.map(note),
      ),
  ]);
}

function economics(found: Economics, maxRows: number, maxWidth?: number): Content {
  const [{ trade, frontier, uncertainty, trace }, numbers] = [found, numbersOf(found)];
  const hasCurves = !!uncertainty?.acceptability.length;
  // The strategies are compared with the cheapest on the frontier, if they have it.
  const comparator = frontier && numbers.includes(1) ? numbers.indexOf(1) : undefined;
  return [
    frontier &&
      trade &&
      section(
        "The frontier",
        figure(drawFrontier(frontier, { ...trade, maxWidth })),
        table(frontierTable(found, frontier, trade, frontier.dominated ? Infinity : maxRows)),
      ),
    uncertainty && [
      // The drawings may name any of the strategies.
      uncertainty.strategies.length > 0 &&
        section(
          "Strategies over the draws",
          trade &&
            uncertainty.strategies.length > 1 &&
            (uncertainty.samples
              ? figure(drawPlane(uncertainty, { ...trade, comparator, numbers, maxWidth }))
              : note(`With more than ${MOST_PLOTTED} draws, the plane needs --samples.`)),
          hasCurves && figure(drawAcceptability(uncertainty, { numbers, maxWidth })),
          table(contenderTable(found, uncertainty, numbers, Infinity)),
        ),
      section(
        "The value of research",
        hasCurves && figure(drawValueOfInformation(uncertainty, { price: trade?.price, maxWidth })),
        table(researchTable(found, uncertainty, maxRows)),
      ),
    ],
    trace &&
      section(
        "Step by step",
        Object.keys(trace.nodes)
          .slice(0, MOST.traces)
          .map((node) => figure(drawTrace(trace, { node, maxWidth }))),
        more(Object.keys(trace.nodes).length - MOST.traces, "nodes"),
        traceNotes(found, trace).map(note),
        fold("trace", "The table", table(traceTable(found, trace, maxRows))),
      ),
  ];
}

const section = (title: string, ...content: Content[]): Markup => tag("section", {}, tag("h2", {}, title), content);
const note = (text: string): Markup => tag("p", { class: "note" }, text);
const more = (count: number, what: string): Content => count > 0 && note(`… ${count} more ${what}`);
/** The key names a fold from one report to the next. */
const fold = (key: string, title: Content, ...content: Content[]): Markup =>
  tag("details", { "data-fold": key }, tag("summary", {}, title), content);

/** A drawing shrinks by at most a quarter and then scrolls, so its text stays legible. It takes the focus, so that keys can scroll it. */
function figure(svg: string): Markup {
  return tag(
    "figure",
    { style: `--width:${/ width="(\d+)"/.exec(svg)?.[1]}px` },
    tag("figcaption", {}, "Scroll sideways for the rest →"),
    tag("div", { class: "drawing", tabindex: 0 }, new Markup(svg)),
  );
}

function table({ head, rows, notes }: Table): Markup {
  const heads = tag(
    "tr",
    {},
    head.map((text) => tag("th", { scope: "col" }, text)),
  );
  const body = rows.map((row) =>
    tag(
      "tr",
      {},
      row.map((cell, i) =>
        tag("td", { "data-head": head[i] }, typeof cell === "string" ? cell : tag("strong", {}, `→ ${cell.chosen}`)),
      ),
    ),
  );
  return tag(
    "div",
    { class: head.length > MOST.narrowColumns ? "table wide" : "table" },
    tag("table", {}, tag("thead", {}, heads), tag("tbody", {}, body)),
    notes.map(note),
  );
}

function diagram({ model, evidence }: Findings): Markup {
  try {
    return figure(drawModel({ ...model, evidence: undefined }, { evidence }));
  } catch (error) {
    if (error instanceof LimidError && error.code === "too_large") return note(error.message);
    throw error;
  }
}

function decisions(findings: Findings, maxRows: number): Content {
  const { model, analysis } = findings;
  const open = openDecisions(findings);
  const draw = strategyDrawer(model, analysis.strategy, analysis.evidence);
  const shown = open.slice(0, MOST.decisions).map((node, i) => {
    // The numbered nodes that one name of a tree may stand for have no policies of their own.
    const tree = (model.tree === undefined || Object.hasOwn(analysis.strategy, node)) && figure(draw([node]));
    const [title, body] = [
      tag("h3", {}, node),
      tag("div", { class: "beside" }, tree, table(actions(findings, node, maxRows))),
    ];
    return i < UNFOLDED.decisions ? [title, body] : fold(`decision ${node}`, title, body);
  });
  const reading = note(
    `Each table has ${actionMeasure(model)}, if the rest of the strategy stays. → marks the one taken.`,
  );
  return open.length > 0 && section("Decisions", reading, shown, more(open.length - shown.length, "decisions"));
}

function marginals(findings: Findings, clickable: boolean): Content {
  const { model, evidence, analysis } = findings;
  const [finder, { nodes, others: moreNodes }] = [new NodeFinder(model), believedNodes(model, analysis, MOST.nodes)];
  // A share in the long run is no event, and the page does not know the states of a node with points.
  const takesEvidence = ({ node, step }: Place): boolean =>
    clickable && !("points" in node) && (!node.repeats || step !== undefined);
  const cards = nodes.map(({ name, states }) => {
    const [place, moments] = [finder.find(name) as Place, own(analysis.moments, name)];
    const { shown, others } = beliefs(findings, name, states, MOST.states);
    const likeliest = new Set(beliefs(findings, name, states, UNFOLDED.states).shown.map(({ state }) => state));
    const line = ({ state, share, text }: Belief): Markup => {
      const isKnown = Object.hasOwn(evidence, name) && evidence[name] === state;
      const look = { class: isKnown ? "state known" : "state", style: `--share:${(100 * share).toFixed(1)}%` };
      const button = {
        type: "button",
        "aria-pressed": String(isKnown),
        "data-node": place.index,
        "data-step": place.step,
        "data-state": states.indexOf(state),
      };
      const words = [tag("span", {}, state), " ", tag("span", {}, text)];
      return takesEvidence(place) ? tag("button", { ...look, ...button }, words) : tag("div", look, words);
    };
    const rest = shown.filter(({ state }) => !likeliest.has(state));
    return tag(
      "div",
      { role: "group", "aria-label": name },
      tag("h3", {}, name),
      moments && note(momentsText(moments)),
      shown.filter(({ state }) => likeliest.has(state)).map(line),
      rest.length > 0 && fold(`states ${name}`, `${rest.length} more states`, rest.map(line), more(others, "states")),
    );
  });
  const grid = (part: Markup[]): Markup => tag("div", { class: "marginals" }, part);
  const rest = cards.slice(UNFOLDED.nodes);
  return [
    model.steps === "forever" && note("A node that repeats has its shares in the long run."),
    nodes.some(({ name }) => takesEvidence(finder.find(name) as Place)) &&
      note("Click a state to say that it has happened, and again to take that back."),
    grid(cards.slice(0, UNFOLDED.nodes)),
    rest.length > 0 && fold("nodes", `${rest.length} more nodes`, grid(rest)),
    more(moreNodes, "nodes"),
  ];
}
