import type { Evidence, Model, ModelInput } from "../types.js";
import { type Arc, type Layout, layOut } from "./layout.js";
import { drawShape, reach, type Shape, shapeOf } from "./shapes.js";
import { type DrawnNode, drawnNodes } from "./step.js";
import { INK, label, type Markup, picture, px, shortener, some, tag, widthOf } from "./svg.js";

export interface DrawModelOptions {
  /** Nodes to mark as known, over the model's own findings. */
  evidence?: Evidence;
}

const ARROW = 7;
const STACK = 4;
const CAPTION = 24;

/** Draws the influence diagram, from left to right. An arc into a decision is dashed. Steps are drawn once. */
export function drawModel(input: ModelInput, { evidence }: DrawModelOptions = {}): string {
  const model = input as Model;
  const overrides = Object.entries(evidence ?? {}).filter(([, finding]) => finding !== undefined);
  const nodes = drawnNodes(model, new Map([...Object.entries(model?.evidence ?? {}), ...overrides]));
  const short = shortener(nodes.map(({ label }) => label));
  const shapes = nodes.map(({ label, type, known }) => shapeOf(type, short(label), ...known));
  const layout = layOut(nodes, shapes);
  const [starts, ends] = [ports(layout, shapes, "from"), ports(layout, shapes, "to")];
  const byName = new Map(nodes.map((node) => [node.name, node]));
  const sentences = nodes.map((node) => {
    const parents = node.parents.map((name) => {
      const parent = byName.get(name) as DrawnNode;
      return parent.when && !node.when ? `the last ${name}` : parent.label;
    });
    const links =
      parents.length > 0 ? `, ${node.type === "decision" ? "observes" : "depends on"} ${parents.join(", ")}` : "";
    return `${[node.label, ...node.known].join(" ")}: ${node.type}${links}.`;
  });
  const caption = model.steps
    ? `One step, t, of ${model.steps === "forever" ? "a process with no end" : model.steps}.`
    : "";
  return picture(
    Math.max(layout.width, caption ? widthOf(caption) + 24 : 0),
    layout.height + (caption ? CAPTION : 0),
    model.title ?? "Influence diagram",
    some(caption ? [caption, ...sentences] : sentences),
    layout.arcs.map((arc, i) => drawArc(arc, layout, shapes, starts[i], ends[i])),
    layout.spots.map(({ x, y }, i) => {
      const { when, known } = nodes[i];
      return tag(
        "g",
        { class: "node" },
        tag("title", {}, sentences[i]),
        // A node that repeats is a stack of two, and one of the step before is hollow.
        when === "now" && drawShape({ ...shapes[i], lines: [] }, x, y + STACK),
        drawShape(shapes[i], x, y, known.length > 0, when === "before"),
      );
    }),
    caption !== "" && label(12, layout.height + CAPTION / 3, caption, "start", { fill: INK.soft }),
  );
}

/** Spreads the arcs at one end over their node's side, in the order that they leave in. Gives each one's rise from the middle. */
function ports({ arcs, spots }: Layout, shapes: Shape[], end: "from" | "to"): number[] {
  const heading = ({ from, to, lanes }: Arc): number =>
    (end === "from" ? (lanes[0] ?? spots[to]) : (lanes.at(-1) ?? spots[from])).y;
  const byNode = shapes.map((): number[] => []);
  for (const [i, arc] of arcs.entries()) byNode[arc[end]].push(i);
  const rises: number[] = [];
  for (const [node, own] of byNode.entries()) {
    const step = Math.min(ARROW + 1, (0.75 * shapes[node].height) / Math.max(own.length - 1, 1));
    own.sort((a, b) => heading(arcs[a]) - heading(arcs[b]));
    for (const [k, i] of own.entries()) rises[i] = step * (k - (own.length - 1) / 2);
  }
  return rises;
}

/** An arc runs level within a column and bends only between columns, so it never passes through a node. */
function drawArc(
  { from, to, lanes }: Arc,
  { spots, columns }: Layout,
  shapes: Shape[],
  start: number,
  end: number,
): Markup {
  const first = { x: spots[from].x, y: spots[from].y + start };
  const stops = [first, ...lanes, { x: spots[to].x, y: spots[to].y + end }];
  const half = (x: number): number => columns.get(x) as number;
  let path = `M${px(first.x + reach(shapes[from], start))} ${px(first.y)}`;
  for (const [i, next] of stops.slice(1).entries()) {
    const last = stops[i];
    const [left, right] = [last.x + half(last.x), next.x - half(next.x) - ARROW];
    const middle = px((left + right) / 2);
    path += `H${px(left)}C${middle} ${px(last.y)} ${middle} ${px(next.y)} ${px(right)} ${px(next.y)}`;
  }
  const tip = spots[to].x - reach(shapes[to], end);
  const dashes = shapes[to].kind === "decision" ? "5 3" : undefined;
  return tag(
    "g",
    { class: "arc" },
    tag("path", {
      d: `${path}H${px(tip - ARROW)}`,
      fill: "none",
      stroke: INK.line,
      "stroke-width": 1.2,
      "stroke-dasharray": dashes,
    }),
    tag("path", { d: `M${px(tip)} ${px(spots[to].y + end)}l${-ARROW} -3v6z`, fill: INK.soft }),
  );
}
