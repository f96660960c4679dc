// The controls of a distribution, for a node or a parameter.

import { nothing } from "lit-html";
import { type Controls, named, row, type View } from "./controls.js";
import { type Fields, isRecord } from "./sketch.js";

/** The arguments of each, as a list has them. */
const ARGUMENTS: Fields<string[]> = {
  normal: ["Mean", "Standard deviation"],
  lognormal: ["Mean of the logarithm", "Its standard deviation"],
  beta: ["α", "β"],
  gamma: ["Shape", "Scale"],
  uniform: ["Least", "Most"],
  triangular: ["Least", "Likeliest", "Most"],
  binomial: ["Trials", "Chance of each"],
  poisson: ["Mean"],
};
const BY_MEAN = ["lognormal", "beta", "gamma"];

const OF_NODES = Object.keys(ARGUMENTS);
const OF_PARAMETERS = OF_NODES.filter((kind) => !["binomial", "poisson"].includes(kind));

export const kindIn = (holder: Fields): string | undefined =>
  [...OF_NODES, "dirichlet"].find((kind) => holder[kind] !== undefined);

export function blankArguments(kind: string): unknown {
  if (BY_MEAN.includes(kind)) return { mean: null, sd: null };
  return kind === "poisson" ? null : ARGUMENTS[kind].map(() => null);
}

/** `holder` has the distribution under its kind. `owner` tells these fields from those of another distribution. */
export function distributionFields(
  controls: Controls,
  holder: Fields,
  kinds: [string, string][],
  owner = "",
  set = (_holder: Fields): void => {},
): View {
  const kind = kindIn(holder) ?? "";
  const given = holder[kind];
  const choose = (chosen: string): void => {
    delete holder[kind];
    if (chosen) holder[chosen] = blankArguments(chosen);
    set(holder);
  };
  const field = (caption: string, within: object, key: string | number): View =>
    controls.entry(caption, Reflect.get(within, key), (entry) => Reflect.set(within, key, entry ?? null), {
      label: caption + owner,
      size: kind === "poisson" ? "wide" : "short",
    });
  const fields = (): View[] => {
    if (isRecord(given)) return [field("Mean", given, "mean"), field("Standard deviation", given, "sd")];
    if (Array.isArray(given)) return given.map((_, k) => field(ARGUMENTS[kind]?.[k] ?? `Count ${k + 1}`, given, k));
    return [kind ? field("Mean", holder, kind) : nothing];
  };
  return row(controls.choice("Distribution", kind, kinds, choose, { label: `Distribution${owner}` }), fields());
}

export const nodeKinds = named(OF_NODES);
export const parameterKinds: [string, string][] = [["", "none"], ...named(OF_PARAMETERS)];
