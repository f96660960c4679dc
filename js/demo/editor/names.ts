// Renaming: a name changes everywhere that it is used, in expressions too.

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

const PLAIN_NAME = /^[\p{L}_][\p{L}\p{N}_]*$/u;
/** A state in quotes, a name in square brackets, or a word that is no function. */
const TOKEN = /'[^']*'|"[^"]*"|(?<![\p{L}\p{N}_])(?:\[[^\]]*\]|[\p{L}_][\p{L}\p{N}_]*(?![\p{L}\p{N}_]|\s*\())/gu;
const NAME = String.raw`\[[^\]]*\]|[\p{L}\p{N}_]+`;
const QUOTED = `'[^']*'|"[^"]*"`;
/** A name and a state, either way round, with == or != between them. */
const TEST = new RegExp(String.raw`(${NAME}|${QUOTED})(\s*[=!]=\s*(?:previous\.)?)(${NAME}|${QUOTED})`, "gu");

type Rewrite = (expression: string) => string;

const spelt = (name: string): string => (PLAIN_NAME.test(name) ? name : `[${name}]`);
const isMention = (token: string, name: string): boolean => token === spelt(name) || token === `[${name}]`;

const renaming =
  (from: string, to: string): Rewrite =>
  (expression) =>
    expression.replace(TOKEN, (token) => (isMention(token, from) ? spelt(to) : token));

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
  const { nodes = [], evidence } = sketch;
  const from = node.name;
  requireFresh(
    to,
    nodes.map(({ name }) => name),
  );
  node.name = to;
  for (const other of nodes) {
    rewriteFields(other, ["parents", "previous"], (name) => (name === from ? to : name));
    for (const gate of GATES.map((kind) => other[kind])) {
      if (isRecord(gate?.causes)) gate.causes = withKeyRenamed(gate.causes, from, to);
    }
  }
  if (evidence) sketch.evidence = withKeyRenamed(evidence, from, to);
  rewriteFormulas(sketch, renaming(from, to));
}

/** Takes all the new names at once, since one may be the old name of another state. */
export function renameStates(sketch: Sketch, node: SketchNode, names: Map<string, string>): void {
  const renamed: Rewrite = (state) => names.get(state) ?? state;
  const side = (token: string, other: string): string =>
    /^['"]/.test(token) && isMention(other, node.name) ? token[0] + renamed(token.slice(1, -1)) + token[0] : token;
  rewriteFormulas(sketch, (expression) =>
    expression.replace(TEST, (_, left, sign, right) => side(left, right) + sign + side(right, left)),
  );
  rewriteFields(node, ["otherwise"], renamed);
  if (Object.hasOwn(sketch.evidence ?? {}, node.name)) rewriteFields(sketch.evidence, [node.name], renamed);
}

export function renameParameter(sketch: Sketch, from: string, to: string): void {
  const { parameters = {}, criteria = {}, resources = {}, nodes = [], tree } = sketch;
  requireFresh(to, Object.keys(parameters));
  if (!PLAIN_NAME.test(to)) throw new Refusal("A parameter's name has letters, digits and _, and no digit first.");
  const rewrite = renaming(from, to);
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
}

export function renameCriterion(sketch: Sketch, from: string, to: string): void {
  const { criteria = {}, nodes = [], tree } = sketch;
  requireFresh(to, Object.keys(criteria));
  sketch.criteria = withKeyRenamed(criteria, from, to);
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
