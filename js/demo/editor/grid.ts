// A table in a grid. Each cell is a field of its own, so that Tab, touch and screen readers work as anywhere else.

import { noChange } from "lit-html";
import { AsyncDirective, directive } from "lit-html/async-directive.js";
import { type CellComponent, FormatModule, FrozenColumnsModule, Tabulator } from "tabulator-tables";
import "tabulator-tables/dist/css/tabulator_simple.min.css";
import { element } from "../dom.js";
import { type Action, type Edit, shown } from "./controls.js";
import { blockOf, type DecimalMark, entriesOf, UnclearMark } from "./entries.js";
import { Refusal } from "./sketch.js";
import type { Cell } from "./tables.js";

Tabulator.registerModule([FormatModule, FrozenColumnsModule]);

export interface Sheet {
  /** The parents, and their states in each row. */
  parents: string[];
  rows: string[][];
  columns: string[];
  /** Row by row. */
  cells: Cell[];
  isTicks: boolean;
  set(cells: Cell[]): void;
  edit: Edit;
  notify(text: string, ...actions: Action[]): void;
}

const MOVES = new Map([
  ["Enter", 1],
  ["ArrowDown", 1],
  ["ArrowUp", -1],
]);

const counted = (count: number, what: string): string => `${count} ${what}${count === 1 ? "" : "s"}`;

/** Puts a block into the cells, from one of them to the right and down. */
function pasted({ cells, columns, rows }: Sheet, at: number, given: string[][], mark?: DecimalMark): Cell[] {
  // A table of one row or one column takes a list that runs the other way too.
  const isList = given.length === 1 || given.every((line) => line.length === 1);
  let block = given;
  if (isList && rows.length === 1) block = [given.flat()];
  else if (isList && columns.length === 1) block = given.flat().map((text) => [text]);
  const [height, width] = [block.length, block[0].length];
  const [down, across] = [rows.length - Math.floor(at / columns.length), columns.length - (at % columns.length)];
  if (block.some((line) => line.length !== width))
    throw new Refusal("The pasted rows differ in length, so nothing was changed.");
  if (height > down || width > across) {
    const [size, room] = [
      [height, width],
      [down, across],
    ].map(([lines, fields]) => `${counted(lines, "row")} and ${counted(fields, "column")}`);
    throw new Refusal(`The paste has ${size}, but from this cell there is room for ${room}. Nothing was changed.`);
  }
  const filled = [...cells];
  for (const [k, entry] of entriesOf(block.flat(), mark).entries()) {
    filled[at + Math.floor(k / width) * columns.length + (k % width)] = entry ?? null;
  }
  return filled;
}

class Grid extends AsyncDirective {
  private readonly host = element("div", { className: "grid" });
  private table?: Tabulator;
  private sheet!: Sheet;
  private shape = "";
  /** The fields that have been drawn, by their cell. */
  private readonly fields = new Map<number, HTMLInputElement>();

  render(sheet: Sheet): unknown {
    const before = this.sheet;
    const shape = JSON.stringify([sheet.parents, sheet.rows, sheet.columns, sheet.isTicks]);
    this.sheet = sheet;
    if (shape !== this.shape) this.build();
    // What is being typed stays, unless its own cell has changed.
    else for (const [at, field] of this.fields) if (sheet.cells[at] !== before.cells[at]) this.fill(field, at);
    this.shape = shape;
    return before ? noChange : this.host;
  }

  protected disconnected(): void {
    this.table?.destroy();
  }

  private build(): void {
    const { parents, rows, columns } = this.sheet;
    // The library takes a string for markup, so names go in as elements.
    const column = (title: string, draw: (row: number) => HTMLElement) => ({
      title: "",
      titleFormatter: () => element("span", { title }, title),
      formatter: (cell: CellComponent) => draw(cell.getData().id),
      minWidth: 72,
    });
    this.table?.destroy();
    this.fields.clear();
    this.host.replaceChildren(element("div"));
    this.table = new Tabulator(this.host.firstChild as HTMLElement, {
      data: rows.map((_, id) => ({ id })),
      columns: [
        ...parents.map((name, k) => ({
          ...column(name, (row) => element("span", { title: rows[row][k] }, rows[row][k])),
          cssClass: "parent",
          frozen: parents.length < 3,
        })),
        ...columns.map((name, k) => column(name, (row) => this.field(row * columns.length + k))),
      ],
      layout: "fitColumns",
      maxHeight: "18rem",
    });
  }

  private field(at: number): HTMLInputElement {
    const { parents, rows, columns, isTicks } = this.sheet;
    const given = rows[Math.floor(at / columns.length)].map((state, k) => `${parents[k]} = ${state}`);
    const field = element("input", {
      type: isTicks ? "checkbox" : "text",
      ariaLabel: [columns[at % columns.length], given.join(", ")].filter(Boolean).join(", given "),
      autocomplete: "off",
      spellcheck: false,
      onchange: () => {
        const { value, checked } = field;
        this.fill(field, at);
        this.sheet.edit(() =>
          this.sheet.set(this.sheet.cells.with(at, isTicks ? checked : (entriesOf([value])[0] ?? null))),
        );
      },
      onpaste: (event) => {
        const block = blockOf(event.clipboardData?.getData("text/plain") ?? "");
        if (block.flat().length === 1 || isTicks) return;
        event.preventDefault();
        this.paste(at, block);
      },
      onkeydown: (event) => {
        const next = this.fields.get(at + (MOVES.get(event.key) ?? Number.NaN) * columns.length);
        if (!next) return;
        event.preventDefault();
        next.focus();
        next.select();
      },
    });
    this.fill(field, at);
    this.fields.set(at, field);
    return field;
  }

  private fill(field: HTMLInputElement, at: number): void {
    const cell = this.sheet.cells[at];
    Object.assign(field, this.sheet.isTicks ? { checked: cell !== false } : { value: shown(cell), required: true });
  }

  private paste(at: number, block: string[][], mark?: DecimalMark): void {
    const { sheet } = this;
    sheet.edit(() => {
      try {
        sheet.set(pasted(sheet, at, block, mark));
      } catch (error) {
        if (!(error instanceof UnclearMark)) throw error;
        const choices = error.readings.map(([own, value]): Action => [`${value}`, () => this.paste(at, block, own)]);
        sheet.notify(`Nothing was pasted yet. Which does ${error.digits} mean?`, ...choices);
      }
    });
  }
}

export const grid = directive(Grid);
