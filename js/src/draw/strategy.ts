import { type Cases, casesOf } from "../cases.js";
import { foldSteps, headings, isCycle, likewise } from "../controllers.js";
import { LimidError } from "../error.js";
import { nodeHistories } from "../histories.js";
import { isReached, type Occurs, type StatesByNode, statesByNode, UNREACHED } from "../leaves.js";
import { isController, type OwnPolicy, policyAt } from "../policy.js";
import { actionText, gridOf, numericStates, ruleOf, spansText } from "../rules.js";
import { NodeFinder, unrolledNodes } from "../steps.js";
import type { Evidence, Model, ModelInput, Strategy, Tree } from "../types.js";
import { nodesOf } from "./arguments.js";
import { drawCycle } from "./cycle.js";
import { type Drawn, drawHeatMap } from "./heat-map.js";
import { drawShape, type Shape, shapeOf } from "./shapes.js";
import { INK, label, type Markup, picture, px, shortener, some, tag, widthOf } from "./svg.js";

export interface DrawStrategyOptions {
  /** The decisions to draw; by default all. */
  decisions?: readonly string[];
  /** The findings under which the strategy is played, such as the `evidence` of its solution. By default none. */
  evidence?: Evidence;
}

const MOST_LEAVES = 64;
const MOST_CAPTION = 36;
const [ROW, BEND, MARGIN] = [36, 26, 14];
/** A long list of steps is broken after a comma. */
const NOTE_LINE = /.{1,90}$|.{1,90},|.{1,90}/gsu;

type Shorten = (name: string) => string;

/** A leaf with its text, or the observation of that name with a branch for each group of states. */
interface Twig {
  text: string;
  branches: Branch[];
  /** The same for equal trees. */
  key: number;
}

interface Branch {
  states: string[];
  /** Stands in place of the states, and is never shortened. */
  caption?: string;
  twig: Twig;
}

/** Draws each policy as a tree of what can occur, in which the states that lead to the same choices share a branch. */
export function drawStrategy(input: ModelInput, strategy: Strategy, options: DrawStrategyOptions = {}): string {
  return strategyDrawer(input as Model, strategy, options.evidence)(options.decisions);
}

/** Does once what the drawings of one strategy have in common. */
export function strategyDrawer(
  model: Model,
  strategy: Strategy,
  evidence?: Evidence,
): (decisions?: readonly string[]) => string {
  const nodes = nodesOf(model);
  const [finder, states] = [new NodeFinder(model), statesByNode(model, strategy)];
  const named = [...nodes, ...unrolledNodes(model)].map(({ name }) => name);
  const short = shortener([
    ...named,
    ...Object.keys(strategy ?? {}),
    ...nodes.flatMap(({ name }) => states.get(name) ?? []),
  ]);
  // In such a model, a policy leaves out the branches that cannot occur.
  const isPruned = nodes !== model.nodes;
  const headingOf = headings(model, strategy ?? {});
  const cases = casesOf(model, strategy, evidence);
  const historiesOf = nodeHistories(strategy, states, cases, short);
  const shape = ({ text, branches }: Twig): Shape =>
    branches.length > 0 ? shapeOf(finder.find(text)?.node.type ?? "chance", short(text)) : shapeOf("decision", text);
  const asTree = (steps: string[], policy: OwnPolicy | undefined, top: number): Drawn => {
    const root = pruned(treeOf(steps, policy, states, short, cases, historiesOf, isPruned), short);
    const drawn = drawTwigs(root, shape, (branch) => branch.caption ?? captionOf(branch.states, short), top);
    return { ...drawn, sentences: rules(root, []) };
  };
  return (decisions) => {
    const names = decisions ?? finder.inOrder(Object.keys(strategy ?? {}));
    if (!strategy || (!decisions && names.length === 0 && nodes.some(({ type }) => type === "decision"))) {
      const message = "This has no policy for the model. Pass the strategy that solve or analyze returns.";
      throw new LimidError("invalid_strategy", message);
    }
    const marks: Markup[] = [];
    const sentences: string[] = [];
    let [width, top] = [0, MARGIN];
    for (const steps of foldSteps(strategy, names)) {
      const policy = policyAt(strategy, steps[0], finder.repeats);
      const grid = gridOf(policy, states, cases(steps));
      let drawn: Drawn;
      if (grid) drawn = drawHeatMap(steps[0], grid, short, MARGIN, top);
      else if (isController(policy) && isCycle(steps[0], policy))
        drawn = drawCycle(steps[0], policy, states, cases(steps, 0), short, MARGIN, top);
      else drawn = asTree(steps, policy, top);
      for (const mark of drawn.marks) marks.push(mark);
      sentences.push(...drawn.sentences);
      [width, top] = [Math.max(width, drawn.right), drawn.bottom + ROW / 2];
      const isPartial = headingOf(steps[0]) !== steps[0];
      if (steps.length === 1 && !isPartial) continue;
      const note = isPartial
        ? "That is for every step without a policy of its own."
        : `Likewise ${likewise(steps.map(short))}.`;
      sentences.push(note);
      for (const line of note.match(NOTE_LINE) ?? []) {
        marks.push(label(MARGIN, top, line.trim(), "start", { fill: INK.soft }));
        [width, top] = [Math.max(width, MARGIN + widthOf(line)), top + ROW / 2];
      }
      top += ROW / 2;
    }
    const title = names.length === 1 ? `The policy of ${names[0]}` : "Strategy";
    return picture(width + MARGIN, Math.max(top - ROW / 2, 0) + MARGIN, title, some(sentences), marks);
  };
}

function treeOf(
  steps: string[],
  policy: OwnPolicy | undefined,
  states: StatesByNode,
  short: Shorten,
  cases: Cases,
  historiesOf: ReturnType<typeof nodeHistories>,
  isPruned: boolean,
): Twig {
  const [decision] = steps;
  const keys = new Map<string, number>();
  const twig = (text: string, identity: string, branches: Branch[] = []): Twig => {
    const content = JSON.stringify([identity, branches.map(({ states, twig }) => [states, twig.key])]);
    if (!keys.has(content)) keys.set(content, keys.size);
    return { text, branches, key: keys.get(content) as number };
  };
  const malformed = (): LimidError =>
    new LimidError(
      "invalid_strategy",
      `${decision}: this is no policy for the model. Pass the strategy that solve or analyze returns.`,
      {
        path: decision,
      },
    );
  if (!Array.isArray(policy?.observes)) throw malformed();
  if ("scores" in policy) return twig(`${short(decision)}: by a rule over ${policy.observes.length} observations`, "");

  /** `path` is what has been seen, after the node if the policy is a controller. */
  const grow = <Leaf>(
    tree: Tree<Leaf>,
    observes: string[],
    occurs: Occurs,
    path: string[],
    end: (leaf: Leaf) => Twig,
  ): Twig => {
    if (typeof tree === "string" || typeof tree === "number") return end(tree as Leaf);
    const [name, ...later] = observes;
    if (!tree || !states.get(name)?.length) throw malformed();
    const groups = new Map<number, Branch>();
    for (const state of states.get(name) ?? []) {
      if (!occurs([...path, state]) || (isPruned && !Object.hasOwn(tree as object, state))) continue;
      const child = grow((tree as Record<string, Tree<Leaf>>)[state], later, occurs, [...path, state], end);
      if (!groups.has(child.key)) groups.set(child.key, { states: [], twig: child });
      groups.get(child.key)?.states.push(state);
    }
    const rising = numericStates(states.get(name));
    for (const branch of rising ? groups.values() : []) {
      const text = spansText(rising ?? [], new Set(branch.states));
      if (text.length <= MOST_CAPTION) branch.caption = text;
    }
    return fork(name, [...groups.values()]);
  };
  const fork = (text: string, branches: Branch[]): Twig =>
    branches.length > 1 ? twig(text, text, branches) : (branches[0]?.twig ?? twig("cannot occur", ""));
  const atChoice = cases(steps);
  const choice = (tree: Tree<string>, path: string[], note = ""): Twig =>
    grow<string>(tree, policy.observes, atChoice, path, (action) => {
      if (typeof action !== "string") throw malformed();
      return twig(`${short(decision)}: ${short(action)}${note}`, action + note);
    });
  if (!isController(policy)) {
    if (isPruned && !isReached(policy, states, atChoice)) return twig(`${short(decision)}: ${UNREACHED}`, "");
    const branches = ruleOf(policy, states, atChoice)?.runs.map((run) => {
      const text = `${short(decision)}: ${actionText(run, short(policy.observes[0]))}`;
      return { states: run.states, caption: run.span, twig: twig(text, text) };
    });
    return branches ? fork(policy.observes[0], branches) : choice(policy.choose, []);
  }

  const { after, reads, choose } = policy;
  const isRead = (read: (typeof reads)[number]): boolean => Array.isArray(read?.next) && Array.isArray(read.observes);
  if (!Array.isArray(choose) || !reads.every(isRead)) throw malformed();
  const atNode = (node: number): Twig => choice(choose[node], [String(node)], `, at node ${node}`);
  const reached = (trees: unknown[], occurs: Occurs): number[] =>
    [...trees.keys()].filter((node) => occurs([String(node)]));
  // One read is drawn in full. Several would branch too often, so a history stands for each node that they end at.
  if (reads.length !== 1) {
    const histories = historiesOf(decision);
    const branches = reached(choose, atChoice).map((node) => {
      const caption =
        histories.length > 0 ? `as after ${histories[node] ?? "a history of another step"}` : `node ${node}`;
      return { states: [caption], caption, twig: atNode(node) };
    });
    return fork("history", branches);
  }
  const [{ observes, next }, atRead] = [reads[0], cases(steps, 0)];
  const moves = reached(next, atRead).map((node) => ({
    states: [String(node)],
    twig: grow<number>(next[node], observes, atRead, [String(node)], atNode),
  }));
  return fork(`node of ${after}`, moves);
}

/** Unfolds a tree level by level, as far as its leaves stay few. */
function pruned(root: Twig, short: Shorten): Twig {
  const copy = { ...root };
  let leaves = 1;
  for (const twig of queueOf(copy)) {
    const branches = twig.branches.slice(0, twig === copy ? MOST_LEAVES : undefined);
    if (leaves + branches.length - 1 > MOST_LEAVES) {
      Object.assign(twig, { text: `… depends on ${short(twig.text)}`, branches: [] });
      continue;
    }
    const rest = twig.branches.slice(branches.length).flatMap(({ states }) => states);
    leaves += Math.max(branches.length - 1, 0);
    twig.branches = branches.map((branch) => ({ ...branch, twig: { ...branch.twig } }));
    if (rest.length > 0) twig.branches.push({ states: rest, twig: { text: "…", branches: [], key: -1 } });
  }
  return copy;
}

/** Goes breadth first, and reads a twig's branches only once the caller has seen it. */
function* queueOf(root: Twig): Generator<Twig> {
  const queue = [root];
  for (const twig of queue) {
    yield twig;
    queue.push(...twig.branches.map((branch) => branch.twig));
  }
}

function rules({ text, branches }: Twig, conditions: string[]): string[] {
  if (branches.length === 0) return [conditions.length > 0 ? `If ${conditions.join(" and ")}, ${text}.` : `${text}.`];
  return branches.flatMap(({ states, caption, twig }) =>
    rules(twig, [...conditions, `${text} is ${caption ?? some(states, " or ", 12)}`]),
  );
}

function captionOf(states: string[], short: Shorten): string {
  const all = states.join(", ");
  if (all.length <= MOST_CAPTION) return all;
  return states.length === 1 ? short(all) : `${short(states[0])} and ${states.length - 1} more`;
}

/** Gives each leaf a row and each depth a column. */
function drawTwigs(
  root: Twig,
  shape: (twig: Twig) => Shape,
  caption: (branch: Branch) => string,
  top: number,
): { marks: Markup[]; right: number; bottom: number } {
  const levels: { left: number; forks: number }[] = [];
  let [left, right] = [MARGIN, 0];
  for (let level = [root]; level.length > 0; ) {
    const branches = level.flatMap((twig) => twig.branches);
    const forks = left + Math.max(...level.map((twig) => (twig.branches.length > 0 ? shape(twig).width : 0)));
    levels.push({ left, forks });
    right = Math.max(right, ...level.map((twig) => left + shape(twig).width));
    left = forks + BEND + Math.max(0, ...branches.map((branch) => widthOf(caption(branch)))) + 14;
    level = branches.map(({ twig }) => twig);
  }
  const marks: Markup[] = [];
  let bottom = top;
  const place = (twig: Twig, depth: number): number => {
    const own = shape(twig);
    const { left, forks } = levels[depth];
    const heights = twig.branches.map((branch) => place(branch.twig, depth + 1));
    if (heights.length === 0) bottom += ROW;
    const y = heights.length > 0 ? (heights[0] + heights[heights.length - 1]) / 2 : bottom - ROW / 2;
    for (const [i, branch] of twig.branches.entries()) {
      const [middle, end] = [px(forks + BEND / 2), px(heights[i])];
      const d = `M${px(left + own.width)} ${px(y)}H${px(forks)}C${middle} ${px(y)} ${middle} ${end} ${px(forks + BEND)} ${end}H${px(levels[depth + 1].left)}`;
      marks.push(tag("path", { d, fill: "none", stroke: INK.line, "stroke-width": 1.2 }));
      marks.push(label(forks + BEND + 4, heights[i] - 10, caption(branch), "start", { fill: INK.soft }));
    }
    marks.push(tag("g", { class: "node" }, drawShape(own, left + own.width / 2, y, heights.length === 0)));
    return y;
  };
  place(root, 0);
  return { marks, right, bottom };
}
