// Renaming: a name changes everywhere that it is used, in expressions too.

import { isEquality, isPlainName, type Token, tokensOf } from "../../src/tokens.js";
import { followCriterion, followNode, followParameter, followStates } from "./mentions.js";
import {
  type Fields,
  GATES,
  isRecord,
  Refusal,
  requireFresh,
  type Sketch,
  type SketchNode,
  type Twig,
  withKeyRenamed,
} from "./sketch.js";

type Rewrite = (expression: string) => string;

/** `respell` gives what to write in place of a token, if anything. */
const respelling =
  (respell: (token: Token, at: number, tokens: Token[]) => string | undefined): Rewrite =>
  (expression) =>
    tokensOf(expression).reduceRight((text, token, at, tokens) => {
      const spelt = respell(token, at, tokens);
      return spelt === undefined ? text : text.slice(0, token.from) + spelt + text.slice(token.to);
    }, expression);

/** A plain name that a parameter has means the parameter. */
const isParameter = ({ parameters = {} }: Sketch, { kind, text, isPrevious, isBracketed }: Token): boolean =>
  kind === "name" && !isPrevious && !isBracketed && Object.hasOwn(parameters, text);

const namesNode = (sketch: Sketch, token: Token | undefined, name: string): boolean =>
  token?.kind === "name" && token.text === name && !isParameter(sketch, token);

function rewritten(value: unknown, rewrite: Rewrite): unknown {
  if (typeof value === "string") return rewrite(value);
  if (Array.isArray(value)) return value.map((part) => rewritten(part, rewrite));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, rewritten(part, rewrite)]));
}

function rewriteFields(holder: object | undefined, keys: string[], rewrite: Rewrite): void {
  const fields = holder as Fields | undefined;
  for (const key of keys) if (fields?.[key] !== undefined) fields[key] = rewritten(fields[key], rewrite);
}

/** Only these may name other nodes. A table's entries name parameters alone. */
function rewriteFormulas({ nodes = [] }: Sketch, rewrite: Rewrite): void {
  for (const node of nodes) {
    const formulas = (["first", "allowed"] as const).filter((key) => typeof node[key] === "string");
    rewriteFields(node, ["formula", "distribution", "when", "uses", ...formulas], rewrite);
  }
}

export function renameNode(sketch: Sketch, node: SketchNode, to: string): void {
  const { nodes = [], parameters = {} } = sketch;
  const from = node.name;
  requireFresh(
    to,
    nodes.map(({ name }) => name),
  );
  followNode(sketch, from, to);
  node.name = to;
  for (const other of nodes) {
    rewriteFields(other, ["parents", "previous"], (name) => (name === from ? to : name));
    for (const gate of GATES.map((kind) => other[kind])) {
      if (isRecord(gate?.causes)) gate.causes = withKeyRenamed(gate.causes, from, to);
    }
  }
  const spelt = isPlainName(to) && !Object.hasOwn(parameters, to) ? to : `[${to}]`;
  rewriteFormulas(
    sketch,
    respelling((token) => (namesNode(sketch, token, from) ? spelt : undefined)),
  );
}

/** Takes all the new names at once, since one may be the old name of another state. */
export function renameStates(sketch: Sketch, node: SketchNode, names: Map<string, string>): void {
  const respell = ({ kind, text }: Token, at: number, tokens: Token[]): string | undefined => {
    const isTest = (side: number): boolean =>
      isEquality(tokens[at + side]) && namesNode(sketch, tokens[at + 2 * side], node.name);
    const state = kind === "state" && [-1, 1].some(isTest) ? names.get(text) : undefined;
    if (state === undefined || state === text) return undefined;
    return state.includes("'") ? `"${state}"` : `'${state}'`;
  };
  rewriteFormulas(sketch, respelling(respell));
  rewriteFields(node, ["otherwise"], (state) => names.get(state) ?? state);
  followStates(sketch, node.name, names);
}

export function renameParameter(sketch: Sketch, from: string, to: string): void {
  const { parameters = {}, criteria = {}, resources = {}, nodes = [], tree } = sketch;
  requireFresh(to, Object.keys(parameters));
  if (!isPlainName(to)) throw new Refusal("A parameter's name has letters, digits and _, and no digit first.");
  const rewrite = respelling((token) => (token.text === from && isParameter(sketch, token) ? to : undefined));
  for (const [name, given] of Object.entries(parameters)) {
    rewriteFields(isRecord(given) ? given : parameters, [isRecord(given) ? "value" : name], rewrite);
  }
  for (const criterion of Object.values(criteria)) rewriteFields(criterion, ["weight"], rewrite);
  for (const resource of Object.values(resources)) rewriteFields(resource, ["atMost"], rewrite);
  for (const node of nodes) {
    const keys = ["table", "first", "allowed", "formula", "distribution", "when", "uses"];
    rewriteFields(node, [...keys, "noisyOr", "noisyMax", "noisyMin"], rewrite);
    rewriteFields(node.atLeast, ["count"], rewrite);
  }
  for (const twig of twigsOf(tree)) {
    const ends = Object.entries(twig.branches ?? {}).flatMap(([label, branch]) => (isRecord(branch) ? [] : [label]));
    rewriteFields(twig, ["p", "pays"], rewrite);
    rewriteFields(twig.branches, ends, rewrite);
  }
  sketch.parameters = withKeyRenamed(parameters, from, to);
  followParameter(sketch, from, to);
}

export function renameCriterion(sketch: Sketch, from: string, to: string): void {
  const { criteria = {}, nodes = [], tree } = sketch;
  requireFresh(to, Object.keys(criteria));
  sketch.criteria = withKeyRenamed(criteria, from, to);
  followCriterion(sketch, from, to);
  for (const node of nodes) if (node.criterion === from) node.criterion = to;
  for (const twig of twigsOf(tree)) if (isRecord(twig.pays)) twig.pays = withKeyRenamed(twig.pays, from, to);
}

export function renameResource(sketch: Sketch, from: string, to: string): void {
  const { resources = {}, nodes = [] } = sketch;
  requireFresh(to, Object.keys(resources));
  sketch.resources = withKeyRenamed(resources, from, to);
  for (const node of nodes) if (isRecord(node.uses)) node.uses = withKeyRenamed(node.uses, from, to);
}

export const twigsOf = (twig: unknown): Twig[] =>
  isRecord(twig) ? [twig, ...Object.values((twig as Twig).branches ?? {}).flatMap(twigsOf)] : [];
