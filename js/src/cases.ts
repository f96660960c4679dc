// The rows of a strategy's policies that can occur while it is played.

import { isFork, nameOf, type Outlined, outlinedNodes, testsIn } from "./asymmetry.js";
import { isCycle } from "./controllers.js";
import { expandTables } from "./expand/tables.js";
import { type Occurs, statesByNode } from "./leaves.js";
import { isController, own, policyAt, policyOf } from "./policy.js";
import { possibleInputs, type Variable } from "./possible.js";
import { NodeFinder, unrolledNodes } from "./steps.js";
import type {
  Branch,
  ChanceNode,
  Evidence,
  Finding,
  GateNode,
  Leaf,
  Model,
  ModelNode,
  Strategy,
  TablePolicy,
  Tree,
} from "./types.js";
import { inGate, inTable } from "./zeros.js";

/** Gives what can occur at the choice of any of some decisions, or at one read. A controller's paths begin with the node. */
export type Cases = (decisions: readonly string[], read?: number) => Occurs;

interface Named extends Variable {
  inputs: Named[];
  states: readonly string[];
  /** Whether its last state is the one that it has where it does not happen. */
  canBeAbsent?: boolean;
}

const MOST_ROWS = 10_000;

type Unrolled = ModelNode & { source: Outlined };

/** A decision with a rule, or with no policy, may take any action. Anything may occur under an own name, and late in a long model. */
export function casesOf(model: Model, strategy: Strategy, evidence: Evidence = {}): Cases {
  const finder = new NodeFinder(model);
  const cases =
    model.tree === undefined ? casesInDiagram(model, strategy, evidence) : casesInTree(model.tree, strategy, evidence);
  // A row in which the decision is absent is none of its cases.
  return (decisions, read) => {
    const [occurs, absent] = [cases(decisions, read), finder.find(decisions[0])?.node.absent];
    const policy = absent === undefined ? undefined : policyAt(strategy, decisions[0], finder.repeats);
    if (!policy || !("choose" in policy) || isController(policy)) return occurs;
    return (path) => occurs(path) && path.reduce(follow, policy.choose) !== absent;
  };
}

const follow = (tree: Tree<string> | undefined, state: string): Tree<string> | undefined =>
  typeof tree === "object" ? own(tree, state) : tree;

/** Plays the strategy on a tree, and notes the row of its policy at each fork that it comes to. */
function casesInTree(root: Branch, strategy: Strategy, evidence: Evidence): Cases {
  type Rows = Map<string, Rows>;
  const [reached, path] = [new Map<string, Rows>(), new Map<string, string>()];
  const visit = (branch: Branch): void => {
    if (!isFork(branch)) return;
    const [name, finding] = [nameOf(branch), own(evidence, nameOf(branch))];
    const policy = branch.decision === undefined ? undefined : (own(strategy, name) as TablePolicy<string>);
    let [rows, action]: [Rows, Tree<string> | undefined] = [reached.get(name) ?? new Map(), policy?.choose];
    reached.set(name, rows);
    for (const seen of policy?.observes ?? []) {
      if (typeof action !== "object") break;
      const state = path.get(seen) ?? own(policy?.otherwise ?? {}, seen) ?? "";
      if (!rows.has(state)) rows.set(state, new Map());
      [rows, action] = [rows.get(state) as Rows, follow(action, state)];
    }
    const taken = typeof finding === "string" ? finding : action;
    for (const [state, next] of Object.entries(branch.branches)) {
      if (taken === undefined ? (next as Leaf)?.p === 0 : taken !== state) continue;
      path.set(name, state);
      visit(next);
    }
    path.delete(name);
  };
  visit(root);
  return ([decision]) =>
    (states) =>
      !!states.reduce<Rows | undefined>((rows, state) => rows?.get(state), reached.get(decision));
}

function casesInDiagram(model: Model, strategy: Strategy, evidence: Evidence): Cases {
  const sources = outlinedNodes(expandTables(model) as Model).map((node) => ({ ...node, source: node }));
  const [states, { repeats }] = [statesByNode(model, strategy), new NodeFinder(model)];
  const nodes = (unrolledNodes({ ...model, nodes: sources }) as Unrolled[]).filter(
    ({ name }) => states.get(name)?.length,
  );
  const variables = new Map(nodes.map(({ name }) => [name, free(states.get(name) ?? [])]));
  for (const { name, source } of nodes) (variables.get(name) as Named).canBeAbsent = source.absent !== undefined;
  const named = (names: unknown): Named[] | undefined =>
    Array.isArray(names) && names.every((name) => variables.has(name))
      ? names.map((name) => variables.get(name) as Named)
      : undefined;
  const readsOf = new Map<string, Named[]>();
  const ends = new Map<string, Named>();
  /** The node at which a controller decides. */
  const endOf = (decision?: string): Named => {
    const policy = decision === undefined ? undefined : policyAt(strategy, decision, repeats);
    if (decision === undefined || !isController(policy)) return free(["0"]);
    if (!ends.has(decision)) ends.set(decision, free(numbers(policy.choose)));
    return ends.get(decision) as Named;
  };

  /** The steps of a node share a table, so each of its rows is read once. */
  const rowsRead = new Map<Outlined, Map<string, number[]>>(sources.map(({ source }) => [source, new Map()]));

  for (const node of nodes) {
    const variable = variables.get(node.name) as Named;
    const policy = node.type === "decision" ? policyAt(strategy, node.name, repeats) : undefined;
    if (node.type === "chance")
      Object.assign(variable, chance(node, variable, named(node.parents ?? []), rowsRead.get(node.source)));
    else if (isController(policy)) {
      let at = endOf(policy.after ?? undefined);
      const reads = policy.reads.map((read, i) => {
        const following = free(numbers(policy.reads[i + 1]?.next ?? policy.choose));
        at = Object.assign(following, lookUp(following, { ...read?.next }, named(read?.observes), at));
        return at;
      });
      readsOf.set(node.name, reads);
      const end = Object.assign(endOf(node.name), { inputs: [at], outcomes: (same: number[]) => same });
      Object.assign(variable, lookUp(variable, { ...policy.choose }, named(policy.observes), end));
    } else if (policy?.observes && "choose" in policy) {
      Object.assign(variable, lookUp(variable, policy.choose, named(policy.observes)));
    }
    const finding = own(evidence, node.name);
    if (finding != null) Object.assign(variable, found(variable, finding, node.type === "decision"));
  }

  // The findings come first, so that they narrow all else.
  const roots = [...Object.keys(evidence), ...nodes.filter(({ type }) => type === "decision").map(({ name }) => name)];
  const answers = possibleInputs(roots.flatMap((name) => variables.get(name) ?? []));
  /** Says whether an observation can follow an action of the step before, in any state. */
  const canFollow = (name: string, state: string, decision: string, action: string): boolean => {
    const { table, previous = [], parents = [] } = (sources.find((node) => node.name === name) ?? {}) as ChanceNode;
    const domains = [...previous, ...parents, name].map((node) => states.get(node) ?? []);
    const lists = domains
      .slice(0, -1)
      .map((all, k) => (previous[k] === decision ? [all.indexOf(action)] : [...all.keys()]));
    if (typeof table !== "object" || lists.reduce((rows, list) => rows * list.length, 1) > MOST_ROWS) return true;
    const [canBe, own] = [inTable(table, domains), domains[lists.length].indexOf(state)];
    const some = (seen: number[]): boolean =>
      seen.length === lists.length ? canBe(seen, own) : lists[seen.length].some((next) => some([...seen, next]));
    return some([]);
  };
  const occursAt = (decision: string, read?: number): Occurs => {
    const policy = read === 0 ? policyOf(strategy, decision) : undefined;
    if (isController(policy) && isCycle(decision, policy)) {
      const answers = new Map<string, boolean>();
      return ([node, ...seen]) =>
        seen.every((state, k) => {
          const [action, name] = [String(policy.choose[Number(node)]), policy.reads[0].observes[k]];
          const key = JSON.stringify([action, name, state]);
          if (!answers.has(key)) answers.set(key, canFollow(name, state, decision, action));
          return answers.get(key);
        });
    }
    const variable = read === undefined ? variables.get(decision) : readsOf.get(decision)?.[read];
    const isPossible = variable?.isWatched ? answers.get(variable) : undefined;
    if (!variable || !isPossible) return () => true;
    const indices = variable.inputs.map(({ states }) => new Map(states.map((state, i) => [state, i])));
    return (path) => isPossible(path.map((state, i) => indices[i]?.get(state) ?? -1));
  };
  return (decisions, read) => {
    const each = decisions.map((decision) => occursAt(decision, read));
    return (path) => each.some((occurs) => occurs(path));
  };
}

const numbers = (trees: unknown): string[] => (Array.isArray(trees) ? trees.map((_, node) => String(node)) : []);

/** The steps of a node share one list. */
const indexLists = new WeakMap<readonly string[], number[]>();

function free(states: readonly string[]): Named {
  const anyOutcome = indexLists.get(states) ?? [...states.keys()];
  indexLists.set(states, anyOutcome);
  return { states, size: states.length, inputs: [], outcomes: () => anyOutcome, anyOutcome };
}

function chance(
  { name, source }: Unrolled,
  variable: Named,
  inputs?: Named[],
  read = new Map<string, number[]>(),
): Partial<Named> {
  if (!inputs) return {};
  if (source.written) return conditional(source, name === `${source.name}_0`, variable, inputs);
  const { states, anyOutcome } = variable;
  const { table, first, repeats, previous = [], parents = [] } = source as ChanceNode;
  const domains = [...inputs.map((input) => input.states), states];
  const own = repeats && name === `${source.name}_0` ? (first ?? table) : table;
  // Only Go works out formulas and distributions.
  if (
    typeof own === "string" ||
    typeof own === "number" ||
    (own === undefined && ("formula" in source || "distribution" in source))
  )
    return {};
  const canBe =
    own === undefined ? inGate(source as GateNode, [...previous, ...parents], domains) : inTable(own, domains);
  const outcomes = (seen: number[]): number[] => {
    const key = `${name === `${source.name}_0`} ${seen}`;
    if (!read.has(key))
      read.set(
        key,
        anyOutcome.filter((state) => canBe(seen, state)),
      );
    return read.get(key) as number[];
  };
  return { inputs, outcomes };
}

/** A chance node that does not always happen. Its inputs are its parents, and what its condition names. */
function conditional(node: Outlined, isFirst: boolean, variable: Named, inputs: Named[]): Partial<Named> {
  const written = node.written as ChanceNode;
  const [previous, parents] = [isFirst ? [] : (node.previous ?? []), node.parents ?? []];
  if (previous.length + parents.length !== inputs.length) return {};
  const placeOf = (name: string, isPrevious: boolean): number =>
    isPrevious ? previous.indexOf(name) : parents.includes(name) ? previous.length + parents.indexOf(name) : -1;
  const listed = [
    ...(isFirst ? [] : (written.previous ?? [])).map((name) => placeOf(name, true)),
    ...(written.parents ?? []).map((name) => placeOf(name, false)),
  ];
  const present = ({ states, canBeAbsent }: Named): readonly string[] => (canBeAbsent ? states.slice(0, -1) : states);
  const domains = [...listed.map((k) => present(inputs[k])), present(variable)];
  const canBe = inTable(isFirst ? (written.first ?? written.table) : written.table, domains);
  const elsewhere = variable.states.indexOf(node.absent ?? String(written.otherwise));
  const lists = testsIn(written.when)?.map((tests) =>
    tests.map(({ name, isPrevious, state, isEqual }) => {
      const k = placeOf(name, isPrevious);
      return { k, state: inputs[k]?.states.indexOf(state) ?? -1, isEqual };
    }),
  );
  const isKnown = !!lists?.flat().every(({ state }) => state >= 0);
  const outcomes = (seen: number[]): number[] => {
    const row = listed.map((k) => seen[k]);
    const holds =
      !isKnown || lists?.some((tests) => tests.every(({ k, state, isEqual }) => (seen[k] === state) === isEqual));
    if (!holds || row.some((state, i) => state >= domains[i].length)) return [elsewhere];
    return variable.anyOutcome.filter(
      (state) => (state === elsewhere && !isKnown) || (state < domains[row.length].length && canBe(row, state)),
    );
  };
  return elsewhere < 0 ? {} : { inputs, outcomes };
}

/** Follows a tree, from a controller's node if one is given. A tree that does not fit may give anything. */
function lookUp({ states, anyOutcome }: Named, root: unknown, observes?: Named[], node?: Named): Partial<Named> {
  if (!observes) return {};
  const inputs = node ? [node, ...observes] : observes;
  let indices: Map<string, number> | undefined;
  const outcomes = (seen: number[]): number[] => {
    indices ??= new Map(states.map((state, i) => [state, i]));
    let tree = root as Tree<string | number> | undefined;
    for (let depth = 0; tree && typeof tree === "object" && depth < seen.length; depth++)
      tree = own(tree, inputs[depth].states[seen[depth]]);
    const index = typeof tree === "object" ? undefined : indices.get(String(tree));
    return index === undefined ? anyOutcome : [index];
  };
  return { inputs, outcomes, isWatched: true };
}

/** A finding rules states of a chance node out. An action that was taken stands, whatever the policy. */
function found({ states, outcomes, anyOutcome }: Named, finding: Finding, isAction: boolean): Partial<Named> {
  const listed = typeof finding === "object" && !Array.isArray(finding) ? finding : [finding].flat().map(String);
  const holds = (state: number): boolean =>
    Array.isArray(listed) ? listed.includes(states[state]) : !!own(listed as Record<string, number>, states[state]);
  const left = anyOutcome.filter(holds);
  return { anyOutcome: left, outcomes: (seen) => (isAction ? left : outcomes(seen).filter(holds)) };
}
