// A controller with cycles, as a graph: a box for each node with its action, and an arrow for what is seen next.

import { Graph, layout } from "@dagrejs/dagre";
import { leaves, type Occurs, type StatesByNode } from "../leaves.js";
import type { NamedController } from "../policy.js";
import type { Drawn } from "./heat-map.js";
import type { Spot } from "./layout.js";
import { drawShape, shapeOf } from "./shapes.js";
import { INK, label, type Markup, px, shortened, some, tag, widthOf } from "./svg.js";

/** Beyond these, a graph is too tangled to follow. */
const MOST = { nodes: 24, arrows: 48, caption: 32 };
const [LINE, ARROW] = [16, 8];

interface Arrow {
  from: number;
  to: number;
  /** Each is some states that are seen together. */
  cases: string[];
}

/** Draws the nodes nearest to the first. Those whose arrows are left out are hollow. */
export function drawCycle(
  decision: string,
  { reads: [{ observes, next }], choose }: NamedController,
  states: StatesByNode,
  occurs: Occurs,
  short: (name: string) => string,
  left: number,
  top: number,
): Drawn {
  const arrowsOf = (from: number): Arrow[] => {
    const byTarget = new Map<number, Arrow>();
    for (const [seen, to] of leaves<number>(next[from], observes, states, Infinity, (path) =>
      occurs([String(from), ...path]),
    ).rows) {
      if (!byTarget.has(to)) byTarget.set(to, { from, to, cases: [] });
      byTarget.get(to)?.cases.push(seen.filter((state) => state !== "*").join(" & "));
    }
    return [...byTarget.values()].map((arrow) => (byTarget.size > 1 ? arrow : { ...arrow, cases: [] }));
  };
  const [nodes, open, arrows] = [new Set([0]), new Set<number>(), [] as Arrow[]];
  for (const node of nodes) {
    const own = arrowsOf(node);
    const fits =
      new Set([...nodes, ...own.map(({ to }) => to)]).size <= MOST.nodes && arrows.length + own.length <= MOST.arrows;
    if (!fits) open.add(node);
    else arrows.push(...own);
    for (const { to } of arrows) nodes.add(to);
  }

  const shapes = new Map(
    [...nodes].map((node) => [node, shapeOf("decision", short(String(choose[node])), `node ${node}`)]),
  );
  const captions = arrows.map(({ cases }) => captionOf(cases));
  const graph = new Graph();
  graph.setGraph({ rankdir: "TB", nodesep: 24, edgesep: 14, ranksep: 44 });
  for (const [node, { width, height }] of shapes) graph.setNode(`n${node}`, { width, height });
  for (const [k, { from, to }] of arrows.entries()) {
    graph.setEdge(`n${from}`, `n${to}`, { width: widthOf(captions[k]) + 4, height: LINE, labelpos: "c" });
  }
  layout(graph);

  const heading = `${short(decision)}, from node 0 on${observes.length > 0 ? `, by ${observes.map(short).join(" & ")}` : ""}`;
  const notes = [
    heading,
    ...(open.size > 0 ? [`It has ${choose.length} nodes. The hollow ones lead on to others.`] : []),
  ];
  const origin = { x: left, y: top + LINE * (notes.length + 1) };
  const moved = ({ x, y }: Spot): Spot => ({ x: x + origin.x, y: y + origin.y });
  const marks = notes.map((note, k) => label(left, top + LINE * (k + 0.5), note, "start", { fill: INK.soft }));
  const labels: Markup[] = [];
  let [right, bottom] = [left + Math.max(...notes.map(widthOf)), origin.y + (graph.graph().height ?? 0)];
  for (const [k, { from, to }] of arrows.entries()) {
    const edge = graph.edge(`n${from}`, `n${to}`);
    const points: Spot[] = from === to ? loopAt(graph.node(`n${from}`)) : edge.points;
    const spot = moved(from === to ? { x: points[1].x + edge.width / 2, y: points[1].y + 12 } : edge);
    const paper = {
      x: spot.x - edge.width / 2,
      y: spot.y - LINE / 2,
      width: edge.width,
      height: LINE,
      fill: INK.paper,
    };
    marks.push(...drawArrow(points.map(moved)));
    if (captions[k]) labels.push(tag("rect", paper), label(spot.x, spot.y, captions[k]));
    right = Math.max(right, spot.x + edge.width / 2, ...points.map(({ x }) => x + origin.x));
    bottom = Math.max(bottom, ...points.map(({ y }) => y + origin.y));
  }
  for (const [node, shape] of shapes) {
    const { x, y } = moved(graph.node(`n${node}`));
    marks.push(tag("g", { class: "node" }, drawShape(shape, x, y, node === 0, open.has(node))));
    right = Math.max(right, x + shape.width / 2);
  }
  const sentences = [...nodes].map((node) => {
    const moves = arrows
      .filter(({ from }) => from === node)
      .map(({ to, cases }) => `node ${to}${cases.length > 0 ? ` on ${some(cases, " or ", 12)}` : ""}`);
    return `Node ${node}: ${choose[node]}${moves.length > 0 ? `, then ${moves.join("; ")}` : ""}.`;
  });
  return {
    marks: [...marks, ...labels],
    right,
    bottom,
    sentences: [`${notes.join(". ").replace(/\.$/, "")}.`, ...sentences],
  };
}

function captionOf(cases: string[]): string {
  const all = cases.join(", ");
  return all.length <= MOST.caption || cases.length === 1
    ? shortened(all, MOST.caption)
    : `${shortened(cases[0], 20)} and ${cases.length - 1} more`;
}

/** The layout leaves room for a loop on the right of its node. */
function loopAt({ x, y, width }: Spot & { width: number }): Spot[] {
  const side = x + width / 2;
  return [
    { x: side, y: y - 10 },
    { x: side + 20, y: y - 12 },
    { x: side + 20, y: y + 12 },
    { x: side, y: y + 10 },
  ];
}

/** Rounds each corner between the middles of its two sides. */
function drawArrow(points: Spot[]): Markup[] {
  const spell = ({ x, y }: Spot): string => `${px(x)} ${px(y)}`;
  const [before, tip] = points.slice(-2);
  const curves = points.slice(1, -1).map((corner, k) => {
    const after = points[k + 2];
    return `Q${spell(corner)} ${spell({ x: (corner.x + after.x) / 2, y: (corner.y + after.y) / 2 })}`;
  });
  const angle = (Math.atan2(tip.y - before.y, tip.x - before.x) * 180) / Math.PI;
  return [
    tag("path", {
      d: `M${spell(points[0])}${curves.join("")}L${spell(tip)}`,
      fill: "none",
      stroke: INK.line,
      "stroke-width": 1.2,
    }),
    tag("path", {
      d: `M0 0l${-ARROW} -3.5v7z`,
      transform: `translate(${spell(tip)}) rotate(${px(angle)})`,
      fill: INK.soft,
    }),
  ];
}
