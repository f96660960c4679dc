// From what a person types or pastes to numbers, in whichever decimal mark they use.

import type { Entry } from "limid";
import { Refusal } from "./sketch.js";

export type DecimalMark = "." | ",";

/** A number such as 1,250, which nothing around it explains. */
export class UnclearMark extends Refusal {
  readonly readings: [mark: DecimalMark, value: number][];

  constructor(readonly digits: string) {
    const readings = MARKS.map((mark): [DecimalMark, number] => [mark, numberOf(digits, mark)]);
    super(`${digits} could mean ${readings[0][1]} or ${readings[1][1]}. Write it as one of those.`);
    this.readings = readings;
  }
}

const MARKS: DecimalMark[] = [".", ","];
const FORMS: Record<DecimalMark, RegExp> = {
  ".": /^(?:(?:\d+|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i,
  ",": /^(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?|,\d+)(?:e[+-]?\d+)?$/i,
};
/** A spreadsheet's cell: a sign or an accountant's brackets, a currency, the digits and a percent sign. */
const CELL = /^([-−+(]?)\p{Sc}?([-−]?)([\d.,]+(?:e[+-]?\d+)?)(%?)\p{Sc}?(\)?)$/iu;
/** A space or an apostrophe between groups of three digits, or a space beside a sign. */
const SPACING = /(?<=\d)[\s'’](?=\d{3}(?!\d))|(?<!\d)\s+|\s+(?!\d)/g;

const numberOf = (digits: string, mark: DecimalMark): number =>
  Number(digits.replaceAll(mark === "." ? "," : ".", "").replace(",", "."));

function partsOf(text: string): { digits: string; marks: DecimalMark[]; sign: number; isPercent: boolean } | undefined {
  const [, before, inside, digits = "", percent, close] = CELL.exec(text.replace(SPACING, "")) ?? [];
  const marks = MARKS.filter((mark) => FORMS[mark].test(digits));
  if (marks.length === 0 || (before === "(") !== (close === ")")) return undefined;
  return { digits, marks, sign: /[-−(]/.test(before + inside) ? -1 : 1, isPercent: percent === "%" };
}

/** The mark that all the numbers can have. 1.250 is as JSON means it, except where people write a decimal comma. */
function markOf(texts: string[]): DecimalMark {
  const numbers = texts.flatMap((text) => partsOf(text) ?? []);
  const possible = MARKS.filter((mark) => numbers.every(({ marks }) => marks.includes(mark)));
  if (possible.length === 0) throw new Refusal("Some of these numbers have a decimal point, and some a decimal comma.");
  const doubtful = (0.5).toLocaleString().includes(",") && texts.length > 1 ? /[.,]/ : /,/;
  const unclear = possible.length > 1 && numbers.find(({ digits }) => doubtful.test(digits));
  if (unclear) throw new UnclearMark(unclear.digits);
  return possible[0];
}

/** What is no number is an expression, and what is empty is undefined. */
export function entriesOf(texts: string[], mark = markOf(texts)): (Entry | undefined)[] {
  return texts.map((text) => {
    const parts = partsOf(text);
    if (!parts) return text.trim() || undefined;
    const value = parts.sign * numberOf(parts.digits, mark);
    if (!Number.isFinite(value)) throw new Refusal(`${text} is too large a number.`);
    return parts.isPercent ? Number((value / 100).toPrecision(15)) : value;
  });
}

/** The rows and cells of what a spreadsheet puts on the clipboard. */
export const blockOf = (text: string): string[][] =>
  text
    .replace(/[\r\n]+$/, "")
    .split(/\r\n?|\n/)
    .map((line) => line.split("\t"));
