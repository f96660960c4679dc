// The nodes that a tree or a "when" stands for, as far as drawings and policy functions need them. It leaves faults to Go.

import { statesOf } from "./expand/nodes.js";
import { isEquality, namesIn, tokensOf } from "./tokens.js";
import type { Branch, Fork, Model, ModelNode } from "./types.js";

/** A node's state where it does not happen, given those that it was written with. */
const absentAmong = (states: readonly string[], name = "absent"): string =>
  states.includes(name) ? absentAmong(states, `(${name})`) : name;

/** `absent` is set in a node that has gained that state, and `written` in one that may not happen or has such a parent. */
export type Outlined = ModelNode & { absent?: string; written?: ModelNode };

const MOST_BRANCHES = 1e6;
const MOST_DEPTH = 400;

export const isFork = (branch: Branch | undefined): branch is Fork =>
  !!branch && typeof branch === "object" && !!branch.branches && typeof branch.branches === "object";

export const nameOf = (fork: Fork): string => String(fork.decision ?? fork.chance);

/** A model's nodes with their absent states, and with what their conditions name among their parents. A table that no longer fits is left out. */
export function outlinedNodes(model: Model): readonly Outlined[] {
  if (model?.tree !== undefined) return treeNodes(model.tree);
  const nodes: readonly ModelNode[] = Array.isArray(model?.nodes) ? model.nodes : [];
  return nodes.some((node) => typeof node?.when === "string") ? conditionalNodes(nodes) : nodes;
}

/** Each name has as parents all that may come before it. A utility stands for the payoffs. */
function treeNodes(root: Branch): Outlined[] {
  const variables = new Map<string, { type: string; states: Set<string>; before: Set<string>; ends: number }>();
  const [path, paying] = [[] as string[], new Set<string>()];
  let [branches, ends] = [0, 0];
  const visit = (branch: Branch): void => {
    if (++branches > MOST_BRANCHES || path.length > MOST_DEPTH) return;
    if (path.length > 0 && (typeof branch === "object" ? branch?.pays : branch)) paying.add(path.at(-1) as string);
    if (!isFork(branch)) return void ends++;
    const [name, type, before] = [nameOf(branch), branch.decision === undefined ? "chance" : "decision", ends];
    const variable = variables.get(name) ?? { type, states: new Set(), before: new Set(), ends: 0 };
    variables.set(name, variable);
    for (const earlier of path) variable.before.add(earlier);
    path.push(name);
    for (const [state, next] of Object.entries(branch.branches)) {
      variable.states.add(state);
      visit(next);
    }
    path.pop();
    variable.ends += ends - before;
  };
  visit(root);
  const nodes = [...variables].map(([name, variable]) => {
    const states = [...variable.states];
    const absent = variable.ends < ends ? absentAmong(states) : undefined;
    return {
      name,
      type: variable.type,
      states: absent ? [...states, absent] : states,
      parents: [...variable.before],
      absent,
    };
  });
  let name = "Payoff";
  while (variables.has(name)) name += "'";
  return [...nodes, { name, type: "utility", parents: [...paying] }] as Outlined[];
}

interface Test {
  name: string;
  isPrevious: boolean;
  state: string;
  isEqual: boolean;
}

/** A condition as lists of tests, which holds where all of one list do. Only Go works out any other kind, which gives undefined. */
export function testsIn(when: string | undefined): Test[][] | undefined {
  const lists: Test[][] = [[]];
  if (!when) return lists;
  const tokens = tokensOf(when);
  for (let at = 0; at < tokens.length; at += 4) {
    const [name, sign, state, link] = tokens.slice(at, at + 4);
    if (name.kind !== "name" || !isEquality(sign) || state?.kind !== "state") break;
    const isEqual = sign.text === "==";
    lists[lists.length - 1].push({ name: name.text, isPrevious: !!name.isPrevious, state: state.text, isEqual });
    if (!link) return lists;
    if (link.kind !== "other" || !["and", "or"].includes(link.text)) break;
    if (link.text === "or") lists.push([]);
  }
  return undefined;
}

function conditionalNodes(nodes: readonly ModelNode[]): Outlined[] {
  const listed = (names: unknown): string[] => (Array.isArray(names) ? names : []);
  const names = new Set(nodes.filter((node) => node?.type !== "utility").map((node) => node?.name));
  const absent = absentNames(nodes);
  return nodes.map((node) => {
    const [parents, previous] = [new Set(listed(node?.parents)), new Set(listed(node?.previous))];
    if (typeof node?.when !== "string" && ![...parents, ...previous].some((name) => absent.has(name))) return node;
    for (const { text: name, isPrevious } of namesIn(node.when)) {
      if (names.has(name)) (isPrevious ? previous : parents).add(name);
    }
    const { table, allowed, first, range, when, ...rest } = node as ModelNode & Record<string, unknown>;
    const [states, state] = [statesOf(node), absent.has(node.name) ? absentAmong(statesOf(node)) : undefined];
    return {
      ...rest,
      ...(first === false && { first }),
      ...(previous.size > 0 && { previous: [...previous] }),
      parents: [...parents],
      states: state ? [...states, state] : states,
      absent: state,
      written: node,
    } as Outlined;
  });
}

/** The nodes that can be absent: those with a condition and their chance descendants, unless they have an `otherwise`. */
function absentNames(nodes: readonly ModelNode[]): Set<string> {
  const canBe = (node: ModelNode): boolean => node.type !== "utility" && node.otherwise === undefined;
  const absent = new Set(nodes.filter((node) => node?.when && canBe(node)).map(({ name }) => name));
  const children = new Map<string, string[]>();
  for (const node of nodes.filter((node) => node?.type === "chance" && canBe(node))) {
    for (const parent of [node.parents ?? [], node.previous ?? []].flat()) {
      if (!children.get(parent)?.push(node.name)) children.set(parent, [node.name]);
    }
  }
  for (const name of absent) for (const child of children.get(name) ?? []) absent.add(child);
  return absent;
}
