// The words and signs of an expression, for what reads or rewrites one without working it out. It leaves faults to Go.

export interface Token {
  /** A name is that of a node or a parameter, and a state is in quotes. */
  kind: "name" | "state" | "other";
  /** Without its quotes or square brackets. */
  text: string;
  /** Where it stands, with those but without `previous.`. */
  from: number;
  to: number;
  isPrevious?: boolean;
  isBracketed?: boolean;
}

const WORD = String.raw`[\p{L}\p{M}\p{N}_]+`;
const PLAIN_NAME = new RegExp(String.raw`^(?!\p{N})${WORD}$`, "u");
/** A name may have brackets of its own, as "Size [kg]" does. */
const BRACKETED = String.raw`\[(?:[^\[\]]|\[[^\[\]]*\])*\]|\[[^\]]*\]`;
const TOKEN = String.raw`('[^']*'|"[^"]*")|(previous\s*\.\s*)?(?:(${BRACKETED})|(${WORD})(?=(\s*\()?))|[=!]=|\S`;
const OPERATORS = ["and", "or", "not"];

/** Whether a name can stand without square brackets. */
export const isPlainName = (name: string): boolean => PLAIN_NAME.test(name) && !OPERATORS.includes(name);

export function tokensOf(expression: string): Token[] {
  const [pattern, tokens] = [new RegExp(TOKEN, "gu"), [] as Token[]];
  for (let match = pattern.exec(expression); match; match = pattern.exec(expression)) {
    const [all, quoted, previous = "", bracketed, word, call] = match;
    const [from, to, last] = [match.index + previous.length, pattern.lastIndex, tokens.at(-1)];
    const name = { kind: "name", from, to, isPrevious: !!previous } as const;
    if (quoted) tokens.push({ kind: "state", text: quoted.slice(1, -1), from, to });
    else if (word && !call && isPlainName(word)) tokens.push({ ...name, text: word });
    else if (!bracketed) tokens.push({ kind: "other", text: all, from: match.index, to });
    // After the name of a list, a bracket opens an index, which has tokens of its own.
    else if (last?.kind === "name" && !previous) pattern.lastIndex = from + 1;
    else tokens.push({ ...name, text: bracketed.slice(1, -1), isBracketed: true });
    if (pattern.lastIndex < to) tokens.push({ kind: "other", text: "[", from, to: from + 1 });
  }
  return tokens;
}

/** The names in a condition. Those of nodes stand for arcs. */
export const namesIn = (when: unknown): Token[] => tokensOf(String(when ?? "")).filter(({ kind }) => kind === "name");

export const isEquality = (token?: Token): boolean => token?.kind === "other" && /^[=!]=$/.test(token.text);
