// A decision tree as an outline: each branch on a line, with what follows it indented below.

import type { Entry, Leaf } from "limid";
import { html, nothing } from "lit-html";
import { own } from "../../src/policy.js";
import { decimal } from "../../src/text.js";
import type { Bench } from "./bench.js";
import { row, type View } from "./controls.js";
import { isRecord, type Twig, withEntry } from "./sketch.js";
import {
  addBranch,
  type Fork,
  forkOf,
  opened,
  removeBranch,
  renameBranch,
  renameFork,
  setFork,
  twigOf,
} from "./tree-edits.js";

/** Past this many, forks stay closed until they are asked for. */
const MOST_BRANCHES = 150;
const FORKS: [Fork, string][] = [
  ["end", "the end"],
  ["decision", "a decision"],
  ["chance", "a chance"],
];

/** The paths of the forks that were asked for. */
const unfolded = new Set<string>();

/** A branch, with the way to change it: one that is a bare payoff is opened only then. */
interface Place {
  twig: Twig;
  open(): Twig;
  path: string[];
  rolled?: Leaf;
}

export function treeFields(
  { sketch, controls }: Bench,
  root: Twig,
  rolled: Leaf | undefined,
  redraw: () => void,
): View {
  let drawn = 0;

  const forkFields = ({ twig, open, path }: Place): View[] => {
    const [kind, where] = [forkOf(twig), path.length > 0 ? `after ${path.join(" › ")}` : "at the start"];
    const rename = (name: string): void => renameFork(sketch, open(), name);
    const options = path.length > 0 ? FORKS : FORKS.slice(1);
    const choose = (next: Fork): void => setFork(root, open(), next);
    return [
      controls.choice(path.length > 0 ? "Then" : "First", kind, options, choose, { label: `What comes ${where}` }),
      kind === "end" ? nothing : controls.text("Name", twig[kind], rename, { label: `Name ${where}`, size: "short" }),
    ];
  };

  const payFields = ({ twig, open, path }: Place): View[] => {
    const field = (caption: string, value: unknown, set: (entry?: Entry) => Twig["pays"]): View =>
      controls.entry(caption, value, (entry) => Object.assign(open(), { pays: set(entry) }), {
        label: `${caption} of ${path.join(" › ")}`,
        hint: "0",
      });
    const pays = isRecord(twig.pays) ? twig.pays : undefined;
    if (!sketch.criteria) return [field("Payoff", twig.pays, (entry) => entry)];
    return Object.keys(sketch.criteria).map((name) =>
      field(name, own(pays ?? {}, name), (entry) => withEntry(pays, name, entry)),
    );
  };

  const branch = (fork: Twig, label: string, place: Place): View => {
    const { twig, open, path, rolled } = place;
    const name = path.join(" › ");
    const chance = (): View =>
      controls.entry("Chance", twig.p, (p) => Object.assign(open(), { p }), {
        label: `Chance of ${name}`,
        hint: "needed",
      });
    const verdict = rolled?.value === undefined ? "" : `${rolled.chosen ? "✓ " : ""}${decimal(rolled.value, 6)}`;
    return html`<li class=${rolled?.chosen ? "chosen" : ""}>
      ${row(
        controls.text("Branch", label, (to) => renameBranch(sketch, fork, label, to), {
          label: `Label of ${name}`,
          size: "short",
        }),
        forkOf(fork) === "chance" ? chance() : nothing,
        payFields(place),
        forkFields(place),
        controls.remover(name, () => removeBranch(root, fork, label)),
        html`<output aria-live="off" title="The value from here on">${verdict}</output>`,
      )}
      ${branches(place)}
    </li>`;
  };

  const branches = ({ twig, path, rolled }: Place): View => {
    if (forkOf(twig) === "end") return nothing;
    const [entries, key] = [Object.entries(twig.branches ?? {}), JSON.stringify(path)];
    const unfold = (): void => {
      unfolded.add(key);
      redraw();
    };
    if (drawn > MOST_BRANCHES && !unfolded.has(key))
      return html`<button type="button" @click=${unfold}>Show its ${entries.length} branches</button>`;
    drawn += entries.length;
    const items = entries.map(([label, next]) =>
      branch(twig, label, {
        twig: twigOf(next),
        open: () => opened(twig, label),
        path: [...path, label],
        rolled: own(rolled?.branches ?? {}, label) as Leaf | undefined,
      }),
    );
    const more = controls.button(
      "Add a branch",
      () => addBranch(twig),
      `Add a branch to ${twig.decision ?? twig.chance}`,
    );
    return html`<ul class=${forkOf(twig)}>${items}<li>${more}</li></ul>`;
  };

  const start = { twig: root, open: () => root, path: [], rolled };
  return html`${row(forkFields(start))}${branches(start)}`;
}
