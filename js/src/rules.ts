// Table policies over numbers, with neighbouring states merged. Nothing is fitted: a rule gives every row that it covers.

import type { Part } from "./controllers.js";
import { leaves, type Occurs, PRUNED, type StatesByNode } from "./leaves.js";
import { decimalSum, risingStates } from "./numbers.js";
import { type NamedTable, type OwnPolicy, own } from "./policy.js";
import type { Tree } from "./types.js";

/** Fewer states read better one by one. */
const LEAST_STATES = 4;
/** Any two rows may lie on a line by chance. */
const LEAST_SLOPED = 3;
const MOST = { cells: 2 ** 18, columns: 24 };

/** Neighbouring states of one observation, at which the action is `constant` + `slope` × the observation. */
export interface Run {
  states: string[];
  /** Such as "≤ 14", "3 to 7" or "5". */
  span: string;
  slope: -1 | 0 | 1;
  constant: string;
}

export interface Rule {
  runs: Run[];
  /** Whether states that cannot occur are passed over. */
  isPruned: boolean;
}

/** The actions over two observations, where equal neighbouring rows are one, and so are such columns. */
export interface Grid {
  /** The observation of the rows, and that of the columns. */
  observes: [string, string];
  rows: string[];
  columns: string[];
  /** Undefined where the states cannot occur. */
  cells: (string | undefined)[][];
}

/** The states from the least, if they are numbers and enough to merge. */
export const numericStates = (states: readonly string[] = []): string[] | undefined =>
  states.length >= LEAST_STATES ? risingStates(states) : undefined;

function spanOf(rising: readonly string[], from: string, to: string): string {
  const [isLowest, isHighest] = [from === rising[0], to === rising.at(-1)];
  if (from === to) return from;
  if (isLowest === isHighest) return `${from} to ${to}`;
  return isLowest ? `≤ ${to}` : `≥ ${from}`;
}

/** Gives "≤ 3, 7, 9 to 12" for some of a node's states. */
export function spansText(rising: readonly string[], members: Set<string>): string {
  const starts = rising.filter((state, i) => members.has(state) && !members.has(rising[i - 1]));
  const ends = rising.filter((state, i) => members.has(state) && !members.has(rising[i + 1]));
  return starts.map((start, i) => spanOf(rising, start, ends[i])).join(", ");
}

/** Gives undefined where the tree does not fit the states. */
function actionAt(root: Tree<string>, path: readonly string[]): string | undefined {
  let tree: Tree<string> | undefined = root;
  for (const state of path) if (typeof tree === "object") tree = own<Tree<string>>(tree, state);
  return typeof tree === "string" ? tree : undefined;
}

/** Takes the longest run from the least state, then from the state after it, and so on. */
function runsOf(rising: readonly string[], actions: (string | undefined)[]): Run[] {
  const points = rising.flatMap((state, i) => (actions[i] === undefined ? [] : [{ state, action: actions[i] }]));
  const slopes: Run["slope"][] = risingStates([...new Set(points.map(({ action }) => action))]) ? [0, -1, 1] : [0];
  const constantAt = (i: number, slope: number): string =>
    slope === 0 ? points[i].action : String(decimalSum(Number(points[i].action), Number(points[i].state), -slope));
  const runs: Run[] = [];
  for (let start = 0; start < points.length; ) {
    let best = { slope: slopes[0], end: start };
    for (const slope of slopes) {
      let end = start + 1;
      while (end < points.length && constantAt(end, slope) === constantAt(start, slope)) end++;
      if (end > best.end && (slope === 0 || end - start >= LEAST_SLOPED)) best = { slope, end };
    }
    const states = points.slice(start, best.end).map(({ state }) => state);
    const span = spanOf(rising, states[0], states[states.length - 1]);
    runs.push({ states, span, slope: best.slope, constant: constantAt(start, best.slope) });
    start = best.end;
  }
  return runs;
}

const isTable = (policy?: OwnPolicy): policy is NamedTable =>
  Array.isArray(policy?.observes) && !("reads" in policy) && "choose" in policy && typeof policy.choose === "object";

/** The runs of a table over one numeric observation, if any states merge. */
export function ruleOf(policy: OwnPolicy | undefined, states: StatesByNode, occurs: Occurs): Rule | undefined {
  if (!isTable(policy) || policy.observes.length !== 1) return undefined;
  const rising = numericStates(states.get(policy.observes[0]));
  const actions = rising?.map((state) => actionAt(policy.choose, [state])) ?? [];
  if (!rising || actions.includes(undefined)) return undefined;
  const whole = runsOf(rising, actions);
  const occurring = runsOf(
    rising,
    rising.map((state, i) => (occurs([state]) ? actions[i] : undefined)),
  );
  const isPruned = occurring.length < whole.length;
  const runs = isPruned ? occurring : whole;
  return runs.some((run) => run.states.length > 1) ? { runs, isPruned } : undefined;
}

/** Gives "0", "up to 62 (62 − Stock)" or "Stock − 40". */
export function actionText({ slope, constant }: Run, observed: string): string {
  if (slope === 0) return constant;
  if (slope < 0) return `up to ${constant} (${constant} − ${observed})`;
  if (constant === "0") return observed;
  return `${observed} ${constant.startsWith("-") ? `− ${constant.slice(1)}` : `+ ${constant}`}`;
}

function conditionText({ states, span }: Run, observed: string): string {
  if (states.length === 1) return `${observed} = ${span}`;
  return /^[≤≥]/.test(span) ? `${observed} ${span}` : `${states[0]} ≤ ${observed} ≤ ${states.at(-1)}`;
}

/** A sentence for each run, but the last run and those that act alike are "Otherwise". */
function sentencesOf({ runs }: Rule, observed: string): string[] {
  const usual = actionText(runs[runs.length - 1], observed);
  const others = runs.filter((run) => actionText(run, observed) !== usual);
  const sentences = others.map((run) => `${conditionText(run, observed)}: ${actionText(run, observed)}`);
  return [...sentences, `${others.length > 0 ? "Otherwise" : "Always"} ${usual}`];
}

export const ruleLine = (rule: Rule, observed: string): string => sentencesOf(rule, observed).join(". ");

/** The grid of a table over two numeric observations. The one with fewer bands gives the columns. */
export function gridOf(policy: OwnPolicy | undefined, states: StatesByNode, occurs: Occurs): Grid | undefined {
  if (!isTable(policy) || policy.observes.length !== 2) return undefined;
  const [first, second] = policy.observes.map((name) => numericStates(states.get(name)));
  if (!first || !second || first.length * second.length > MOST.cells) return undefined;
  const whole = first.map((a) => second.map((b) => actionAt(policy.choose, [a, b])));
  if (whole.some((row) => row.includes(undefined))) return undefined;
  const cells = whole.map((row, i) => row.map((action, j) => (occurs([first[i], second[j]]) ? action : undefined)));
  const rows = bandsOf(first, cells);
  const columns = bandsOf(second, transposed(rows.lines));
  const [a, b] = policy.observes;
  return columns.spans.length <= rows.spans.length
    ? { observes: [a, b], rows: rows.spans, columns: columns.spans, cells: transposed(columns.lines) }
    : { observes: [b, a], rows: columns.spans, columns: rows.spans, cells: columns.lines };
}

const transposed = (cells: Grid["cells"]): Grid["cells"] => cells[0].map((_, j) => cells.map((row) => row[j]));

function bandsOf(rising: string[], lines: Grid["cells"]): { spans: string[]; lines: Grid["cells"] } {
  const starts = [...lines.keys()].filter((i) => i === 0 || lines[i].some((cell, j) => cell !== lines[i - 1][j]));
  return {
    spans: starts.map((start, k) => spanOf(rising, rising[start], rising[(starts[k + 1] ?? rising.length) - 1])),
    lines: starts.map((start) => lines[start]),
  };
}

const more = (count: number): string[] => (count > 0 ? [`… and ${count} more rows`] : []);

/**
 * Describes a table policy as a rule, a grid or merged rows, with up to `most` rows. Gives undefined where a plain table
 * does as well. `names` are what to call the observations.
 */
export function numericParts(
  decision: string,
  policy: NamedTable,
  states: StatesByNode,
  occurs: Occurs,
  most: number,
  names: string[] = policy.observes,
): Part[] | undefined {
  const rule = ruleOf(policy, states, occurs);
  if (rule) {
    const sentences = sentencesOf(rule, names[0]).map((sentence) => `${sentence}.`);
    const shown = Math.min(most, sentences.length);
    return [...sentences.slice(0, shown), ...more(sentences.length - shown), ...(rule.isPruned ? [PRUNED] : [])];
  }
  const grid = gridOf(policy, states, occurs);
  if (!grid || grid.columns.length < 2 || grid.columns.length > MOST.columns) {
    return mergedRows(decision, policy, states, occurs, most, names);
  }
  const [down, across] = grid.observes.map((name) => names[policy.observes.indexOf(name)]);
  const rows = grid.rows
    .slice(0, most)
    .map((span, i): [string[], string[]] => [[span], grid.cells[i].map((cell) => cell ?? "·")]);
  return [
    { head: [`${down} ↓ ${across} →`, ...grid.columns], rows },
    ...more(grid.rows.length - rows.length),
    ...(grid.cells.some((row) => row.includes(undefined)) ? ["· cannot occur under this strategy."] : []),
  ];
}

/** Has the runs of the numeric observation with the most states, for each combination of the others. */
function mergedRows(
  decision: string,
  policy: NamedTable,
  states: StatesByNode,
  occurs: Occurs,
  most: number,
  names: string[],
): Part[] | undefined {
  const domains = policy.observes.map((name) => states.get(name) ?? []);
  const sizes = domains.map((domain) => numericStates(domain)?.length ?? 0);
  const along = sizes.lastIndexOf(Math.max(...sizes));
  const rising = numericStates(domains[along]);
  if (!rising || domains.length < 2 || domains.reduce((cells, { length }) => cells * length, 1) > MOST.cells)
    return undefined;
  const others = domains.filter((_, i) => i !== along);
  const combinations = others.reduce<string[][]>(
    (paths, domain) => paths.flatMap((path) => domain.map((state) => [...path, state])),
    [[]],
  );
  const rows = combinations.flatMap((seen) => {
    const paths = rising.map((state) => [...seen.slice(0, along), state, ...seen.slice(along)]);
    const actions = paths.map((path) => (occurs(path) ? actionAt(policy.choose, path) : undefined));
    return runsOf(rising, actions).map((run): [string[], string[]] => [
      [...seen, run.span],
      [actionText(run, names[along])],
    ]);
  });
  const plain = leaves(policy.choose, policy.observes, states, 0, occurs);
  if (rows.length >= plain.hidden) return undefined;
  const head = [...names.filter((_, i) => i !== along), names[along], `→ ${decision}`];
  return [{ head, rows: rows.slice(0, most) }, ...more(rows.length - most), ...(plain.isPruned ? [PRUNED] : [])];
}
