#!/usr/bin/env node

import { readFileSync } from "node:fs";
import type { RankOptions } from "../analysis-types.js";
import { bound, LimidError, marginals, rankObservations, serialize, solve, unroll } from "../entry/node.js";
import { scaleOf } from "../report/scale.js";
import { printable, printableJson } from "../text.js";
import type { Model, Options } from "../types.js";
import { analysisOf } from "./analyze.js";
import { type Invocation, readArguments, UsageError } from "./arguments.js";
import { beliefSheets, exported, rankingSheets, solutionSheets } from "./csv.js";
import { frontierOf, traceOf, uncertaintyOf } from "./economics.js";
import { readEvidence, withdraw } from "./evidence.js";
import { FileError, formatOf, readModel, readStrategy, writeOutput } from "./files.js";
import { HELP } from "./flags.js";
import { showProgress } from "./progress.js";
import { describeBeliefs, describeBound, describeRanking, describeSolution } from "./report.js";
import { treeOf } from "./tree.js";

const EXIT = { badInput: 1, badUsage: 2, interrupted: 130 };

const printLine = (text: string): Promise<void> => writeOutput("-", `${text}\n`);

async function load({ files, parsing, withdrawn }: Invocation): Promise<Model> {
  return withdraw(withdrawn, await readModel(files[0], parsing));
}

async function compute<Result>(
  invocation: Invocation,
  run: (model: Model, options: Options) => Promise<Result>,
): Promise<[Result, Model]> {
  const { findings, strategyFiles } = invocation;
  const options: Record<string, unknown> = { ...invocation.options };
  const model = await load(invocation);
  const evidence = readEvidence(findings, model);
  for (const [name, file] of Object.entries(strategyFiles))
    if (file !== undefined) options[name] = await readStrategy(file);
  // The first Ctrl-C asks for the best so far. With the listener gone, a second one kills.
  const stop = new AbortController();
  process.once("SIGINT", () => stop.abort());
  const progress = process.stderr.isTTY ? showProgress(process.stderr, scaleOf(model)) : undefined;
  const result = await run(model, { ...options, evidence, signal: stop.signal, onProgress: progress?.update }).finally(
    progress?.clear,
  );
  return [result, model];
}

async function convert(invocation: Invocation): Promise<void> {
  const [, to] = invocation.files;
  const format = formatOf(to, invocation.target);
  const { unrolls, options } = invocation;
  const model = await load(invocation);
  await writeOutput(to, await serialize(unrolls || options.values ? await unroll(model, options) : model, { format }));
}

async function perform(invocation: Invocation): Promise<void> {
  const { json, csv, html, rows } = invocation;
  switch (invocation.command) {
    case "help":
      return printLine(HELP);
    case "version":
      return printLine(JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")).version);
    case "solve": {
      const [solution, model] = await compute(invocation, solve);
      if (csv) return printLine(exported(solutionSheets(solution, model), solution, invocation));
      return printLine(json ? printableJson(solution) : describeSolution(solution, model, rows, invocation.options));
    }
    case "bound": {
      const [ceiling, model] = await compute(invocation, bound);
      return printLine(json ? printableJson(ceiling) : describeBound(ceiling, model));
    }
    case "marginals": {
      const [beliefs, model] = await compute(invocation, marginals);
      if (csv) return printLine(exported(beliefSheets(beliefs), {}, invocation));
      return printLine(json ? printableJson(beliefs) : describeBeliefs(beliefs, model));
    }
    case "rank": {
      const [ranking] = await compute(invocation, (model, options) => rankObservations(model, options as RankOptions));
      if (csv) return printLine(exported(rankingSheets(ranking), ranking, invocation));
      return printLine(json ? printableJson(ranking) : describeRanking(ranking, rows));
    }
    case "analyze":
    case "frontier":
    case "trace":
    case "rollback":
    case "uncertainty": {
      const textOf = {
        analyze: analysisOf,
        frontier: frontierOf,
        trace: traceOf,
        rollback: treeOf,
        uncertainty: uncertaintyOf,
      }[invocation.command];
      const [text] = await compute(invocation, (model, options) => textOf(model, options, invocation));
      return html ? writeOutput(html, text) : printLine(text);
    }
    case "convert":
      return convert(invocation);
  }
}

/** Prints a failure, and returns the exit code for it. */
function report(error: unknown, invocation?: Invocation): number {
  const say = (message: string): void => console.error(`limid: ${printable(message)}`);
  if (error instanceof UsageError) {
    say(`${error.message} See limid --help.`);
    return EXIT.badUsage;
  }
  if (error instanceof FileError) {
    say(error.message);
    return EXIT.badInput;
  }
  if (error instanceof LimidError) {
    const isUsage = error.code === "invalid_option";
    const file = (error.code === "invalid_strategy" && invocation?.strategyFiles.strategy) || invocation?.files[0];
    say(isUsage ? error.message : `${file === "-" ? "standard input" : file}: ${error.message}`);
    return isUsage ? EXIT.badUsage : EXIT.badInput;
  }
  if (error instanceof Error && error.name === "AbortError") {
    say("Interrupted before there was a result.");
    return EXIT.interrupted;
  }
  throw error;
}

let invocation: Invocation | undefined;
try {
  invocation = readArguments(process.argv.slice(2));
  await perform(invocation);
} catch (error) {
  process.exitCode = report(error, invocation);
}
