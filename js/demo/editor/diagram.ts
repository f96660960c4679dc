// The drawing: nodes to drag, a handle on each to draw arcs from, and the answer below each name.

import { dia, type g, linkTools, shapes, util } from "@joint/core";
import type { Spot } from "../../src/draw/layout.js";
import { shortened } from "../../src/draw/svg.js";
import type { Arcs } from "./edits.js";
import { bendsOf, edgeTowards, outlineOf, type Placed } from "./geometry.js";
import { labelOf, shapeFor } from "./places.js";
import { conditionsOf, type SketchNode } from "./sketch.js";

/** A node as it is shown. `lines` stand below it. */
export interface Figure {
  node: SketchNode;
  spot: Spot;
  lines: string[];
  isFaulty: boolean;
}

/** What the reader does, with each node by its index. */
export interface Gestures {
  select(node: number): void;
  open(node: number): void;
  move(node: number, to: Spot): void;
  remove(node: number): void;
  mayConnect(from: number, to: number): boolean;
  connect(from: number, to: number): void;
  disconnect(from: number, to: number, arcs: Arcs): void;
}

const NUDGES = new Map([
  ["ArrowLeft", [-10, 0]],
  ["ArrowRight", [10, 0]],
  ["ArrowUp", [0, -10]],
  ["ArrowDown", [0, 10]],
]);
const LEAST_SCALE = 0.7;
const MARGIN = { left: 12, top: 12, right: 70, bottom: 76 };

/** A condition's arc goes when its text no longer names the node, so it cannot be removed here. */
type Tie = Arcs | "when";
const DASHES: Record<Tie, string> = { parents: "none", previous: "5 4", when: "1.5 3" };

const Node = dia.Element.define(
  "Node",
  {},
  {
    markup: util.svg`
      <path @selector="body" class="body" /><text @selector="name" class="name" />
      <text @selector="lines" class="lines" /><circle @selector="handle" class="handle" />`,
  },
);

function elementOf({ node, spot, lines, isFaulty }: Figure, index: number, isSelected: boolean): dia.Cell.JSON {
  const shape = shapeFor(node);
  const { width, height } = shape;
  const centred = { x: width / 2, textAnchor: "middle" };
  return {
    type: "Node",
    id: `n${index}`,
    index,
    shape,
    z: 2,
    position: { x: spot.x - width / 2, y: spot.y - height / 2 },
    size: { width, height },
    attrs: {
      root: {
        tabindex: 0,
        role: "button",
        magnetSelector: "body",
        "aria-label": `${node.name}, ${node.type} node`,
        "aria-description": lines.join(". "),
        "aria-current": String(isSelected),
        "data-kind": node.type,
        "data-faulty": String(isFaulty),
      },
      body: { d: outlineOf(shape) },
      name: { ...centred, text: labelOf(node), y: height / 2, textVerticalAnchor: "middle" },
      lines: { ...centred, text: lines.map((line) => shortened(line)).join("\n"), y: height + 14 },
      handle: {
        cx: width + 7,
        cy: height / 2,
        r: 6,
        magnet: true,
        display: node.type === "utility" ? "none" : "inline",
      },
    },
  };
}

function linkOf(boxes: Placed[], from: number, to: number, arcs: Tie): dia.Cell.JSON {
  const vertices = bendsOf(boxes, from, to, arcs === "previous");
  return {
    type: "standard.Link",
    id: `${arcs}${from}-${to}`,
    ends: [from, to, arcs],
    z: 1,
    source: { id: `n${from}`, selector: "body" },
    target: { id: `n${to}`, selector: "body" },
    vertices,
    connector: { name: vertices.length > 0 ? "smooth" : "normal" },
    attrs: { line: { stroke: "var(--soft)", strokeWidth: 1.4, strokeDasharray: DASHES[arcs] } },
  };
}

const indexOf = (view: dia.CellView): number => view.model.get("index");

export class Diagram {
  private readonly graph = new dia.Graph({}, { cellNamespace: { ...shapes, Node } });
  private readonly paper: dia.Paper;
  private spots: Spot[] = [];
  private drawn = new Map<dia.Cell.ID, string>();
  /** What is to be shown once the pointer lets go. Until then the drawing follows the pointer alone. */
  private held?: () => void;

  constructor(
    private readonly frame: HTMLElement,
    private readonly gestures: Gestures,
  ) {
    this.paper = new dia.Paper({
      model: this.graph,
      cellViewNamespace: shapes,
      defaultAnchor: { name: "modelCenter" },
      defaultConnectionPoint: ({ start, end }: g.Line, { model }: dia.CellView) =>
        edgeTowards({ ...model.get("shape"), x: end.x, y: end.y }, start),
      defaultLink: () => new shapes.standard.Link({ attrs: { line: { stroke: "var(--value)" } } }),
      interactive: { linkMove: false },
      linkPinning: false,
      moveThreshold: 1,
      preventContextMenu: false,
      // A finger on the background scrolls.
      preventDefaultBlankAction: false,
      validateConnection: (from, _start, to) =>
        to !== from && to.model.isElement() && gestures.mayConnect(indexOf(from), indexOf(to)),
    });
    frame.append(this.paper.el);
    this.followPointer();
    frame.addEventListener("focusin", ({ target }) => this.atNode(target, gestures.select));
    frame.addEventListener("keydown", (event) => this.atNode(event.target, (node) => this.followKey(node, event)));
  }

  get width(): number {
    return this.frame.clientWidth;
  }

  show(figures: Figure[], selected?: number): void {
    if (this.held) {
      this.held = () => this.show(figures, selected);
      return;
    }
    const indices = new Map(figures.map(({ node }, i) => [node.name, i]));
    const boxes = figures.map(({ node, spot }) => ({ ...shapeFor(node), ...spot }));
    const links = figures.flatMap(({ node }, to) =>
      (["parents", "previous", "when"] as const).flatMap((arcs) =>
        [
          ...new Set(arcs === "when" ? conditionsOf(node).filter((name) => !node.parents?.includes(name)) : node[arcs]),
        ].flatMap((name) => (indices.has(name) ? linkOf(boxes, indices.get(name) as number, to, arcs) : [])),
      ),
    );
    this.spots = figures.map(({ spot }) => spot);
    this.sync([...figures.map((figure, i) => elementOf(figure, i, i === selected)), ...links]);
  }

  /** Leaves alone the cells that are as they were, which in a large drawing are nearly all. */
  private sync(cells: dia.Cell.JSON[]): void {
    const before = this.drawn;
    this.drawn = new Map(cells.map((cell) => [cell.id, JSON.stringify(cell)]));
    this.paper.freeze();
    this.graph.removeCells(this.graph.getCells().filter(({ id }) => !this.drawn.has(id)));
    for (const cell of cells.filter(({ id }) => before.get(id) !== this.drawn.get(id))) {
      const known = this.graph.getCell(cell.id);
      const { attrs, ...fields } = cell;
      if (known) known.set(fields).attr(attrs as dia.Cell.Selectors);
      else this.graph.addCell(cell);
    }
    this.paper.unfreeze();
    this.fit();
  }

  focus(node: number): void {
    this.paper.findViewByModel(`n${node}`)?.el.focus();
  }

  private fit(): void {
    const area = this.graph.getBBox() ?? undefined;
    const span = area ? area.x + area.width - Math.min(0, area.x) + MARGIN.right : 1;
    this.paper.scale(Math.max(LEAST_SCALE, Math.min(1, this.width / span)));
    this.paper.fitToContent({
      contentArea: area ?? { x: 0, y: 0, width: 1, height: 1 },
      allowNewOrigin: "negative",
      padding: MARGIN,
      minWidth: this.width,
      minHeight: this.frame.clientHeight,
    });
  }

  private atNode(target: EventTarget | null, act: (node: number) => void): void {
    const view = this.paper.findView(target as SVGElement);
    if (view?.model.isElement()) act(indexOf(view));
  }

  private followKey(node: number, event: KeyboardEvent): void {
    const nudge = NUDGES.get(event.key);
    if (nudge) this.gestures.move(node, { x: this.spots[node].x + nudge[0], y: this.spots[node].y + nudge[1] });
    else if (event.key === "Enter" || event.key === " ") this.gestures.open(node);
    else if (event.key === "Delete" || event.key === "Backspace") this.gestures.remove(node);
    else return;
    event.preventDefault();
  }

  private followPointer(): void {
    const { paper, gestures } = this;
    const release = (act?: () => void): void => {
      const waiting = this.held;
      this.held = undefined;
      waiting?.();
      act?.();
    };
    paper.on("element:pointerdown element:magnet:pointerdown", (view: dia.CellView) => {
      paper.removeTools();
      view.el.focus({ preventScroll: true });
      this.held = () => {};
    });
    paper.on("element:pointerup", (view) => {
      const [node, centre] = [indexOf(view), view.model.getBBox().center()];
      this.drawn.delete(view.model.id);
      release(centre.distance(this.spots[node]) < 1 ? undefined : () => gestures.move(node, centre));
    });
    paper.on("element:pointerdblclick", (view) => gestures.open(indexOf(view)));
    paper.on("link:pointerup", ({ model }) => {
      if (model.has("ends")) return;
      const [from, to] = [model.source().id, model.target().id].map((id) => id && this.graph.getCell(id).get("index"));
      model.remove();
      release(to === undefined ? undefined : () => gestures.connect(from, to));
    });
    paper.on("link:pointerclick", (view) => {
      const [from, to, arcs] = view.model.get("ends") ?? [];
      const action = (): void => gestures.disconnect(from, to, arcs);
      paper.removeTools();
      if (arcs && arcs !== "when")
        view.addTools(new dia.ToolsView({ tools: [new linkTools.Remove({ distance: "50%", scale: 1.5, action })] }));
    });
    paper.on("blank:pointerdown", () => paper.removeTools());
  }
}
