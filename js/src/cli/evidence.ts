// The flags --evidence and --withdraw, which take the model to read.

import { statesByNode } from "../leaves.js";
import type { Finding, Model } from "../types.js";
import { UsageError } from "./arguments.js";

/** A name may itself hold "=", as in "Age>=65", so the model says where each finding splits. */
export function readEvidence(findings: string[], model: Model): Record<string, Finding> {
  const byNode = statesByNode(model);
  const evidence = new Map<string, Finding>();
  for (const text of findings) {
    const named = [...text.matchAll(/=/g)].flatMap(({ index }): [string, readonly string[]][] => {
      const states = byNode.get(text.slice(0, index));
      return states ? [[text.slice(0, index), states]] : [];
    });
    const exact = named.find(([name, states]) => states.includes(text.slice(name.length + 1)));
    const at = (exact ?? named[0])?.[0].length ?? text.indexOf("=");
    if (at < 1) throw new UsageError(`--evidence needs NODE=STATE, not "${text}".`);
    const [node, rest] = [text.slice(0, at), text.slice(at + 1)];
    const finding = exact ? rest : readDoubt(rest, named[0]?.[1] ?? []);
    if (
      String(evidence.get(node) ?? finding) !== String(finding) ||
      (typeof finding !== "string" && evidence.has(node))
    ) {
      throw new UsageError(`--evidence gives ${node} two states.`);
    }
    evidence.set(node, finding);
  }
  return Object.fromEntries(evidence);
}

/** Reads "wet,soaking" or "dry:0.8,wet:0.2". A state without a number has 1. */
function readDoubt(text: string, states: readonly string[]): Finding {
  if (!/[,:]/.test(text)) return text;
  const weighted = text.split(",").map((part) => {
    const at = states.includes(part) ? -1 : part.lastIndexOf(":");
    if (at < 0) return [part, 1];
    const weight = part.slice(at + 1);
    if (weight.trim() === "" || Number.isNaN(Number(weight))) {
      throw new UsageError(`--evidence needs a plain number after the colon in "${part}".`);
    }
    return [part.slice(0, at), Number(weight)];
  });
  return Object.fromEntries(weighted);
}

/** Returns the model without the findings saved for some nodes. */
export function withdraw(nodes: string[], model: Model): Model {
  if (nodes.length === 0) return model;
  const saved = new Map(Object.entries(model.evidence ?? {}));
  const stray = nodes.find((node) => !saved.has(node));
  if (stray !== undefined) {
    const known = saved.size > 0 ? `It has findings on ${[...saved.keys()].join(", ")}.` : "It has none.";
    throw new UsageError(`--withdraw: the file has no finding on "${stray}". ${known}`);
  }
  return { ...model, evidence: Object.fromEntries([...saved].filter(([node]) => !nodes.includes(node))) };
}
