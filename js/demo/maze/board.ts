// The grid: painting it by pointer or keyboard, and the heat map and agent on it.

import type { Cell } from "limid/maze";
import { byId, element, percent } from "../dom.js";
import { ARROWS, type Moment, type Plan, wallsFelt } from "./plan.js";
import { misread } from "./story.js";
import { beside, cellsOf, type Edit, isOpen, same, type World, withGoal, withWall } from "./world.js";

const KEYS = ["ArrowUp", "ArrowRight", "ArrowDown", "ArrowLeft"];
/** A fast stroke is reported at points far apart, so the line between them is tried at this spacing. */
const STROKE_PIXELS = 8;

type Brush = (cell: Cell) => Edit;

export class Board {
  private readonly grid = byId("board");
  private readonly agent = byId("agent");
  private buttons = new Map<Element | null, Cell>();
  private world!: World;
  /** While a mouse or pen is down: what it does to each cell that it passes, and where it last was. */
  private stroke?: { brush: Brush; x: number; y: number };
  private isPainted = false;

  /** `edit` hears each change, and `finish` the end of those that are undone together. */
  constructor(
    private readonly edit: (edit: Edit) => void,
    private readonly finish: () => void,
  ) {
    this.grid.addEventListener("pointerdown", (event) => this.begin(event));
    addEventListener("pointermove", (event) => this.drag(event));
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, () => {
        if (this.stroke) finish();
        this.stroke = undefined;
      });
    }
    // A click without a count comes from the keyboard or a screen reader.
    this.grid.addEventListener("click", ({ target, detail }) => {
      const cell = this.buttons.get(target as Element);
      if (!cell || (this.isPainted && detail > 0)) return;
      edit(this.isGoalTool() ? withGoal(this.world, cell) : withWall(this.world, cell, isOpen(this.world, cell)));
      finish();
    });
    this.grid.addEventListener("keydown", (event) => this.press(event));
  }

  show(world: World): void {
    const shape = (rows?: readonly string[]): string => `${rows?.length} ${rows?.[0].length}`;
    if (shape(world.rows) !== shape(this.world?.rows)) this.build(world);
    this.world = world;
    this.each((button, cell) => {
      const isGoal = same(cell, world.goal);
      button.ariaPressed = String(!isOpen(world, cell));
      button.ariaLabel = `${isGoal ? "Goal" : "Wall"} at column ${cell[0] + 1}, row ${cell[1] + 1}`;
      button.classList.toggle("goal", isGoal);
      button.classList.toggle("away", !!world.away && same(cell, world.away) && isOpen(world, cell) && !isGoal);
    });
  }

  showHeat(plan: Plan | undefined, stepsTaken: number): void {
    this.each((button, cell) => {
      const chance = plan?.chanceOf(cell, stepsTaken) ?? 0;
      button.style.setProperty("--share", String(Math.sqrt(chance)));
      button.classList.toggle("hot", chance > 0.3);
      button.dataset.chance = chance < 0.005 ? "" : percent(chance, 0);
    });
  }

  showAgent(moment?: Moment, action?: number): void {
    this.agent.hidden = !moment;
    if (!moment) return;
    this.agent.style.setProperty("--x", String(moment.cell[0]));
    this.agent.style.setProperty("--y", String(moment.cell[1]));
    const wrong = misread(this.world, moment).map((side) => `false-${side}`);
    this.agent.className = [...wallsFelt(moment.reading ?? 0), ...wrong].join(" ");
    this.agent.dataset.move = action === undefined ? (same(moment.cell, this.world.goal) ? "✓" : "✕") : ARROWS[action];
  }

  /** A finger may be starting to scroll the page, so it paints only by its click. */
  private begin({ button, pointerType, target, clientX: x, clientY: y }: PointerEvent): void {
    const cell = this.buttons.get(target as Element);
    this.isPainted = pointerType !== "touch";
    if (!cell || button !== 0 || !this.isPainted) return;
    this.stroke = { brush: this.brush(cell), x, y };
    this.edit(this.stroke.brush(cell));
  }

  private drag({ clientX, clientY }: PointerEvent): void {
    if (!this.stroke) return;
    const { brush, x, y } = this.stroke;
    this.stroke = { brush, x: clientX, y: clientY };
    const count = Math.ceil(Math.hypot(clientX - x, clientY - y) / STROKE_PIXELS);
    const passed = Array.from({ length: count }, (_, i) => (i + 1) / count).map((share) =>
      this.buttons.get(document.elementFromPoint(x + share * (clientX - x), y + share * (clientY - y))),
    );
    for (const cell of new Set(passed)) if (cell) this.edit(brush(cell));
  }

  /** Dragging from the goal moves it, whatever the tool. */
  private brush(first: Cell): Brush {
    if (this.isGoalTool() || same(first, this.world.goal)) return (cell) => withGoal(this.world, cell);
    const wall = isOpen(this.world, first);
    return (cell) => withWall(this.world, cell, wall);
  }

  private isGoalTool(): boolean {
    return byId("tool").querySelector<HTMLInputElement>(":checked")?.value === "goal";
  }

  private press(event: KeyboardEvent): void {
    const cell = this.buttons.get(event.target as Element);
    if (!cell || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key.toLowerCase() === "g") {
      this.edit(withGoal(this.world, cell));
      this.finish();
    }
    if (!KEYS.includes(event.key)) return;
    event.preventDefault();
    const target = beside(cell, KEYS.indexOf(event.key));
    this.each((button, other) => same(other, target) && button.focus());
  }

  private build(world: World): void {
    // The grid is one stop for the Tab key: the cell that last had the focus.
    const onfocus = ({ target }: FocusEvent): void =>
      this.each((button) => {
        button.tabIndex = button === target ? 0 : -1;
      });
    const buttons = cellsOf(world).map(
      (cell, i) =>
        [element("button", { type: "button", className: "cell", tabIndex: i ? -1 : 0, onfocus }), cell] as const,
    );
    this.buttons = new Map(buttons);
    this.grid.style.setProperty("--columns", String(world.rows[0].length));
    this.grid.style.setProperty("--rows", String(world.rows.length));
    this.grid.replaceChildren(...buttons.map(([button]) => button), this.agent);
  }

  private each(visit: (button: HTMLElement, cell: Cell) => void): void {
    for (const [button, cell] of this.buttons) visit(button as HTMLElement, cell);
  }
}
