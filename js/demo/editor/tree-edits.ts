// Changes to a decision tree.

import type { Entry } from "limid";
import { followNode, followStates } from "./mentions.js";
import { twigsOf } from "./names.js";
import { freshName, isRecord, requireFresh, type Sketch, type Twig, withEntry, withKeyRenamed } from "./sketch.js";

export type Fork = "end" | "decision" | "chance";

export const forkOf = (twig: Twig): Fork =>
  twig.decision !== undefined ? "decision" : twig.chance !== undefined ? "chance" : "end";

export const twigOf = (branch: Twig | Entry): Twig => (isRecord(branch) ? branch : { pays: branch as Entry });

/** A branch that is a bare payoff becomes an object, which can take other fields. */
export function opened(fork: Twig, label: string): Twig {
  const twig = twigOf(new Map(Object.entries(fork.branches ?? {})).get(label) ?? 0);
  fork.branches = withEntry(fork.branches, label, twig);
  return twig;
}

export function setFork(root: Twig, twig: Twig, kind: Fork): void {
  const names = twigsOf(root).map(variableOf);
  const name = twig.decision ?? twig.chance ?? freshName(kind === "chance" ? "Chance" : "Decision", names);
  const branches = kind === "end" ? undefined : (twig.branches ?? { yes: {}, no: {} });
  for (const key of ["decision", "chance", "branches"] as const) delete twig[key];
  if (kind !== "end") Object.assign(twig, { [kind]: name, branches });
  if (kind === "decision") for (const branch of Object.values(branches ?? {})) twigOf(branch).p = undefined;
}

export function addBranch(fork: Twig): void {
  fork.branches = withEntry(fork.branches, freshName("branch", Object.keys(fork.branches ?? {})), {});
}

const variableOf = (twig: Twig): string => twig.decision ?? twig.chance ?? "";

const forksNamed = ({ tree }: Sketch, name: string): Twig[] =>
  twigsOf(tree).filter((twig) => variableOf(twig) === name);

/** Findings and constraints keep the old name while another fork has it. */
export function renameFork(sketch: Sketch, fork: Twig, to: string): void {
  const from = variableOf(fork);
  requireFresh(to, []);
  Object.assign(fork, { [forkOf(fork)]: to });
  if (forksNamed(sketch, from).length === 0) followNode(sketch, from, to);
}

export function renameBranch(sketch: Sketch, fork: Twig, from: string, to: string): void {
  requireFresh(to, Object.keys(fork.branches ?? {}));
  fork.branches = withKeyRenamed(fork.branches ?? {}, from, to);
  const isKept = forksNamed(sketch, variableOf(fork)).some(({ branches = {} }) => Object.hasOwn(branches, from));
  if (!isKept) followStates(sketch, variableOf(fork), new Map([[from, to]]));
}

/** A fork that loses its last branch becomes an end. */
export function removeBranch(root: Twig, fork: Twig, label: string): void {
  fork.branches = withEntry(fork.branches, label, undefined);
  if (!fork.branches) setFork(root, fork, "end");
}

/** Makes each plain payoff one of a criterion. */
export function payTowards(twig: Twig, criterion: string): void {
  if (twig.pays !== undefined && !isRecord(twig.pays)) twig.pays = { [criterion]: twig.pays as Entry };
  for (const label of Object.keys(twig.branches ?? {})) payTowards(opened(twig, label), criterion);
}
