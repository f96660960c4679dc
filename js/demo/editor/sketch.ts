// A sketch is a model as its JSON has it, finished or not. The drawing and the controls show it, and edit it in place.

import stringify from "json-stringify-pretty-compact";
import type { Entry } from "limid";
import type { Kind } from "../../src/draw/shapes.js";
import { namesIn } from "../../src/tokens.js";

export type Fields<T = unknown> = Record<string, T>;

export interface SketchNode {
  name: string;
  type: Kind;
  description?: string;
  states?: string[];
  range?: number[];
  points?: number;
  parents?: string[];
  previous?: string[];
  repeats?: boolean;
  table?: unknown;
  first?: unknown;
  allowed?: unknown;
  formula?: string;
  distribution?: Fields;
  noisyOr?: Fields;
  noisyMax?: Fields;
  noisyMin?: Fields;
  atLeast?: Fields;
  when?: string;
  otherwise?: string;
  criterion?: string;
  uses?: Fields;
  agent?: string;
  policy?: string;
  meta?: unknown;
}

/** A branch of a tree, and the fork that it leads to, if any. */
export interface Twig {
  p?: Entry;
  pays?: Entry | Fields<Entry>;
  decision?: string;
  chance?: string;
  branches?: Fields<Twig | Entry>;
}

/** What the page keeps beside the text, and names parts of the model. An edit may change it in place. */
export interface Beside {
  constraints?: unknown[];
  choices?: Fields<string | null>;
  values?: Fields<number>;
}

/** JSON leaves out a key that is a symbol. */
export const BESIDE = Symbol("beside");

export interface Sketch {
  [BESIDE]?: Beside;
  title?: string;
  description?: string;
  steps?: number | "forever";
  discount?: number;
  average?: boolean;
  correction?: "half";
  evidence?: Fields;
  parameters?: Fields;
  criteria?: Fields<Fields>;
  resources?: Fields<Fields>;
  nodes?: SketchNode[];
  tree?: Twig;
  meta?: unknown;
}

/** An edit that cannot be made. Its message is for the person who tried. */
export class Refusal extends Error {}

/** A longer text would hold up the page at every edit, so it is only shown as text. */
export const MOST_CHARACTERS = 2_000_000;
export const MOST_NODES = 500;

export const KINDS: Kind[] = ["chance", "decision", "utility"];
export const GATES = ["noisyOr", "noisyMax", "noisyMin", "atLeast"] as const;

export const isRecord = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const isListOf = (kind: string, value: unknown = []): boolean =>
  Array.isArray(value) && value.every((item) => typeof item === kind);

const isRecordOfRecords = (value: unknown = {}): boolean => isRecord(value) && Object.values(value).every(isRecord);

const isNode = (node: unknown): boolean =>
  isRecord(node) &&
  typeof node.name === "string" &&
  KINDS.includes(node.type as Kind) &&
  [node.states, node.parents, node.previous].every((names) => isListOf("string", names)) &&
  isListOf("number", node.range);

const isTwig = (twig: unknown): boolean =>
  !isRecord(twig) ||
  twig.branches === undefined ||
  (isRecord(twig.branches) && Object.values(twig.branches).every(isTwig));

/** Gives undefined for a text that is too large, or too far from a model in JSON to be drawn. */
export function sketchOf(text: string): Sketch | undefined {
  if (text.length > MOST_CHARACTERS) return undefined;
  try {
    const json = JSON.parse(text.trim() || '{ "recall": "full", "nodes": [] }');
    if (json.tree !== undefined && json.nodes?.length === 0) json.nodes = undefined;
    const isDrawable = json.nodes
      ? json.nodes.length <= MOST_NODES && json.nodes.every(isNode)
      : isRecord(json.tree) && isTwig(json.tree);
    const isSound = isRecord(json.parameters ?? {}) && [json.criteria, json.resources].every(isRecordOfRecords);
    return isDrawable && isSound ? json : undefined;
  } catch {
    return undefined;
  }
}

export const textOf = (sketch: Sketch): string => `${stringify(sketch, { maxLength: 100 })}\n`;

export const nodeNamed = ({ nodes = [] }: Sketch, name: string): SketchNode | undefined =>
  nodes.find((node) => node.name === name);

/** The names in a node's condition, within the step. Those that are nodes come before it, as its parents do. */
export const conditionsOf = ({ when }: SketchNode): string[] =>
  namesIn(when).flatMap(({ text, isPrevious }) => (isPrevious ? [] : text));

/** Sets or removes an entry, whatever its key, and keeps the order. A record that is left empty is undefined. */
export function withEntry<T>(fields: Fields<T> | undefined, key: string, value: T | undefined): Fields<T> | undefined {
  const entries = Object.entries({ ...fields, [key]: value }).filter(([, own]) => own !== undefined);
  return entries.length > 0 ? (Object.fromEntries(entries) as Fields<T>) : undefined;
}

export const withKeyRenamed = <T>(fields: Fields<T>, from: string, to: string): Fields<T> =>
  Object.fromEntries(Object.entries(fields).map(([key, value]) => [key === from ? to : key, value]));

/** The stem, or else the stem and the least number that makes a new name. */
export function freshName(stem: string, taken: string[]): string {
  let name = stem;
  for (let k = 2; taken.includes(name); k++) name = `${stem}${k}`;
  return name;
}

export function requireFresh(name: string, taken: string[]): void {
  if (!name) throw new Refusal("A name cannot be empty.");
  if (taken.includes(name)) throw new Refusal(`The name ${name} is taken. Choose another.`);
}
