import type { Moments, Parameter } from "./analysis-types.js";
import type { Finding } from "./types.js";

/** Spells out the characters that a terminal would act on, so that users' text stays text. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** JSON that is safe in a terminal too: `JSON.stringify` alone lets some control characters through. */
export const printableJson = (value: unknown): string => printable(JSON.stringify(value));

/** Digits beyond these are the noise of floating point. */
const SURE_DIGITS = 14;
/** How many digits of the distance between the least and the greatest of some figures are shown. */
const SPREAD_DIGITS = 3;

const exponent = (value: number): number => Math.floor(Math.log10(Math.abs(value) || 1));

/** Rounds to some digits, but keeps all before the point. */
export function decimal(value: number, digits = 9): string {
  const whole = exponent(value) < SURE_DIGITS ? exponent(value) + 1 : 0;
  return String(Number(value.toPrecision(Math.max(digits, whole))));
}

export const zeroBelow = (noise: number, value: number): number => (Math.abs(value) <= noise ? 0 : value);

/** Rounds figures that are read side by side: to more than the least digits, where those that differ need it. */
export function notation(figures: readonly number[], leastDigits: number): (figure: number) => string {
  const rising = figures.filter(Number.isFinite).sort((a, b) => a - b);
  const size = (a: number, b: number): number => Math.max(Math.abs(a), Math.abs(b));
  const differ = (a: number, b: number): boolean => b - a > size(a, b) * 10 ** (1 - SURE_DIGITS);
  const [low, high] = [rising[0], rising[rising.length - 1]];
  const forSpread = differ(low, high) ? exponent(size(low, high)) - exponent(high - low) + SPREAD_DIGITS : 0;
  let digits = Math.min(Math.max(leastDigits, forSpread), SURE_DIGITS);
  const readsAsNext = (figure: number, i: number): boolean =>
    differ(figure, rising[i + 1]) && decimal(figure, digits) === decimal(rising[i + 1], digits);
  while (digits < SURE_DIGITS && rising.some(readsAsNext)) digits++;
  return (figure) => decimal(figure, digits);
}

/** The same for results on one axis, where what is nothing beside their size is 0. */
export function plotNotation(figures: readonly number[], size?: number): (figure: number) => string {
  const noise = 10 ** -SURE_DIGITS * (size ?? figures.reduce((most, x) => Math.max(most, Math.abs(x)), 0));
  const write = notation(
    figures.map((figure) => zeroBelow(noise, figure)),
    7,
  );
  return (figure) => write(zeroBelow(noise, figure));
}

/** Rounds a simulated value at the second digit of its standard error. */
export function estimate(value: number, standardError: number): string {
  return decimal(value, Math.min(Math.max(exponent(value) - exponent(standardError) + 2, 1), SURE_DIGITS));
}

/** Gives "0.2 to 0.3", with ends that differ. */
export function range(from: number, to: number): string {
  const write = notation([from, to], 4);
  return `${write(from)} to ${write(to)}`;
}

/** The columns that text takes: none for an accent, two for East Asian scripts and emoji. */
function width(text: string): number {
  const wide = text.match(/[\p{sc=Han}\p{sc=Hangul}\u3000-\u30ff\uff01-\uff60\p{Emoji_Presentation}]/gu);
  return [...text.replace(/\p{Mn}/gu, "")].length + (wide?.length ?? 0);
}

/** Lines the cells up in columns. */
export function columns(rows: string[][], indent = ""): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) {
    row.forEach((cell, i) => {
      widths[i] = Math.max(widths[i] ?? 0, width(cell));
    });
  }
  const pad = (cell: string, i: number): string => cell + " ".repeat(widths[i] - width(cell));
  return cells.map((row) => (indent + row.map(pad).join("  ")).trimEnd());
}

/** Never rounds a share to none or all unless it is. */
export function percent(share: number): string {
  const text = decimal(100 * share, 3);
  return text === "100" && share < 1 - 1e-12 ? ">99.9%" : `${text}%`;
}

/** Gives "= wet", "= wet or soaking", or for likelihoods "~ dry 0.8, wet 0.2". */
export function findingText(finding: Finding): string {
  if (typeof finding !== "object") return `= ${finding}`;
  if (Array.isArray(finding)) return `= ${finding.join(" or ")}`;
  const possible = Object.entries(finding as Record<string, number>).filter(([, weight]) => weight > 0);
  if (possible.every(([, weight]) => weight === 1)) return findingText(possible.map(([state]) => state));
  return `~ ${possible.map(([state, weight]) => `${state} ${decimal(weight, 4)}`).join(", ")}`;
}

/** Gives "mean 31.5, standard deviation 12". */
export function momentsText({ mean, standardDeviation }: Moments[string]): string {
  const write = notation([mean - standardDeviation, mean + standardDeviation], 4);
  return `mean ${write(zeroBelow(1e-12 * standardDeviation, mean))}, standard deviation ${decimal(standardDeviation, 4)}`;
}

/** Gives "P(Result = open | Oil = wet)", or for a utility "Cost(Test = yes)". */
export function parameterName({ parameter, node = "", given = {}, state }: Parameter): string {
  if (parameter !== undefined) return parameter;
  const row = Object.entries(given).map(([parent, seen]) =>
    // The states of a tree's path node spell the path out.
    parent.startsWith("Path to ") && String(seen).includes(" = ") ? seen : `${parent} = ${seen}`,
  );
  if (state !== undefined) return `P(${node} = ${state}${row.length > 0 ? " | " : ""}${row.join(", ")})`;
  return row.length > 0 ? `${node}(${row.join(", ")})` : node;
}

/** What a tornado follows: the lead if it ranks by that, and otherwise the optimum. */
export const measured = ({ lead, expectedUtility }: { lead: number | null; expectedUtility: number }): number =>
  lead ?? expectedUtility;
