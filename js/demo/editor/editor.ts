// The drawing and the fields, as a second view of the model's text. Each edit rewrites the text, which draws them again.

import type { Leaf } from "limid";
import { html, nothing, render } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";
import type { Spot } from "../../src/draw/layout.js";
import type { Kind } from "../../src/draw/shapes.js";
import { byId } from "../dom.js";
import type { Bench } from "./bench.js";
import { Controls, note } from "./controls.js";
import { Diagram, type Figure } from "./diagram.js";
import { addNode, arcProblem, connect, disconnect, removeNode } from "./edits.js";
import { gapOf } from "./gaps.js";
import { inspector } from "./inspector.js";
import { freeSpots, pin, place, spotsOf } from "./places.js";
import {
  BESIDE,
  type Beside,
  KINDS,
  MOST_NODES,
  Refusal,
  type Sketch,
  type SketchNode,
  sketchOf,
  textOf,
} from "./sketch.js";
import { treeFields } from "./tree.js";
import { wholeFields } from "./whole.js";

/** What the solver has found, to show on the nodes or the branches. */
export interface Glance {
  lines: [node: string, lines: string[]][];
  rolled?: Leaf;
}

/** A move only places a node, and a slide is one of a slider's many stops. */
export type Change = "edit" | "move" | "slide";

export interface Page {
  /** A copy, for an edit to change. */
  beside(): Beside;
  write(text: string, change: Change, beside: Beside): void;
  notify: Bench["notify"];
}

export interface Fault {
  message: string;
  path?: string;
}

const HELP =
  "Select a node to edit it. Drag from the dot beside a node to draw an arc. On a node, the arrow keys move it, Enter edits it and Delete removes it.";

export class Editor {
  private text?: string;
  /** The last that could be drawn. It stays in view, out of reach, while the text is being typed. */
  private sketch: Sketch = { nodes: [] };
  private spots: Spot[] = [];
  private selected?: number;
  private glance?: Glance;
  private fault?: Fault;
  private readonly controls = new Controls((change, isSliding) => this.edit(change, isSliding ? "slide" : "edit"));
  private readonly diagram = new Diagram(byId("diagram"), {
    select: (node) => this.select(node),
    open: (node) => this.open(node),
    move: (node, to) => this.edit(() => place(this.nodes[node], to), "move"),
    remove: (node) => {
      this.edit(() => removeNode(this.sketch, this.nodes[node]));
      byId("adding").querySelector("button")?.focus();
    },
    mayConnect: (from, to) => {
      const problem = arcProblem(this.sketch, this.nodes[from], this.nodes[to]);
      if (problem) this.page.notify(problem);
      return !problem;
    },
    connect: (from, to) => {
      this.edit(() => connect(this.sketch, this.nodes[from], this.nodes[to]));
      this.diagram.focus(to);
    },
    disconnect: (from, to, arcs) =>
      this.edit(() => disconnect(this.sketch, this.nodes[from].name, this.nodes[to], arcs)),
  });

  constructor(private readonly page: Page) {
    const adder = (kind: Kind) =>
      html`<button type="button" data-kind=${kind} @click=${() => this.add(kind)}>Add a ${kind}</button>`;
    render(KINDS.map(adder), byId("adding"));
    byId("inspector").addEventListener("keydown", ({ key }) => {
      if (key === "Escape" && this.selected !== undefined) this.diagram.focus(this.selected);
    });
  }

  private get nodes(): SketchNode[] {
    return this.sketch.nodes ?? [];
  }

  /** What the node at an error's path still needs. That says more to a reader than the solver's word on a null. */
  gapAt(path = ""): string | undefined {
    const node = byId("sketch").inert ? undefined : this.nodes.find((_, i) => path.startsWith(`nodes[${i}]`));
    return node && gapOf(node) && `${node.name} ${gapOf(node)}.`;
  }

  show(text: string, glance?: Glance, fault?: Fault): void {
    if (text === this.text && glance === this.glance && fault?.message === this.fault?.message) return;
    if (text !== this.text) this.read(text);
    this.glance = glance;
    this.fault = fault;
    this.draw();
  }

  private read(text = ""): void {
    const sketch = sketchOf(text);
    this.text = text;
    byId("sketch").inert = !sketch;
    byId("undrawn").hidden = !!sketch;
    if (!sketch) return;
    const [count, name] = [this.nodes.length, this.nodes[this.selected ?? -1]?.name];
    this.sketch = sketch;
    this.spots = spotsOf(this.nodes, this.diagram.width);
    // A node that was renamed has its place still. Where nodes came or went, it has its name.
    const at = this.nodes.findIndex((node) => node.name === name);
    if (at >= 0 || count !== this.nodes.length) this.selected = at >= 0 ? at : undefined;
  }

  private edit(change: () => void, kind: Change = "edit"): void {
    const { text } = this;
    try {
      pin(this.nodes, this.spots);
      const [before, beside] = [textOf(this.sketch), this.page.beside()];
      this.sketch[BESIDE] = beside;
      change();
      const after = textOf(this.sketch);
      if (after === before) this.draw();
      else this.page.write(after, kind, beside);
    } catch (error) {
      this.read(text);
      this.draw();
      if (!(error instanceof Refusal)) throw error;
      this.page.notify(error.message);
    }
  }

  private add(kind: Kind): void {
    const count = this.nodes.length;
    this.edit(() => {
      if (count >= MOST_NODES)
        throw new Refusal(`The drawing holds ${MOST_NODES} nodes. Add more in the model's text.`);
      place(addNode(this.sketch, kind), freeSpots(this.spots, this.diagram.width).next().value);
    });
    if (this.nodes.length > count) this.open(count);
  }

  private select(node: number): void {
    if (node === this.selected) return;
    this.selected = node;
    this.draw();
  }

  private open(node: number): void {
    this.select(node);
    const name = byId("inspector").querySelector("input");
    name?.focus();
    name?.select();
  }

  /** What is wrong with a node, in short and in full. */
  private faultAt(index: number): [short: string, full: string] | undefined {
    const node = this.nodes[index];
    const gap = gapOf(node);
    if (gap) return [gap, `${node.name} ${gap}.`];
    return this.fault?.path?.startsWith(`nodes[${index}]`) ? ["has a fault", this.fault.message] : undefined;
  }

  private draw(): void {
    const { sketch, controls, selected, glance } = this;
    const bench = { sketch, controls, notify: this.page.notify };
    const found = new Map(glance?.lines);
    const figures = this.nodes.map((node, i): Figure => {
      const [short] = this.faultAt(i) ?? [];
      return { node, spot: this.spots[i], lines: short ? [short] : (found.get(node.name) ?? []), isFaulty: !!short };
    });
    byId("drawing").hidden = !sketch.nodes;
    byId("tree").hidden = !!sketch.nodes;
    this.diagram.show(figures, selected);
    const fields =
      selected === undefined
        ? note(HELP)
        : keyed(selected, inspector(bench, this.nodes[selected], this.faultAt(selected)?.[1]));
    render(fields, byId("inspector"));
    const root = sketch.nodes ? undefined : sketch.tree;
    render(root ? treeFields(bench, root, glance?.rolled, () => this.draw()) : nothing, byId("tree"));
    render(wholeFields(bench), byId("whole"));
  }
}
