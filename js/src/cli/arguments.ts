import { basename } from "node:path";
import { type ParseArgsConfig, parseArgs } from "node:util";
import { messageOf } from "../error.js";
import type { Options, ParseOptions } from "../types.js";
import { COMMANDS, type Command, FLAGS } from "./flags.js";

export class UsageError extends Error {}

export interface Invocation {
  command: Command | "help" | "version";
  files: string[];
  parsing: ParseOptions;
  options: Options;
  /** The evidence, each as NODE=STATE. */
  findings: string[];
  /** The nodes whose saved findings are left out. */
  withdrawn: string[];
  json: boolean;
  csv?: boolean;
  /** The one table that the CSV has. */
  table?: string;
  rows: number;
  target?: string;
  unrolls?: boolean;
  /** Where the report goes, if one is wanted. */
  html?: string;
  /** The files of the options that hold policies. */
  strategyFiles: { strategy?: string; start?: string; fixed?: string };
}

const SYNTAX: ParseArgsConfig["options"] = {
  ...Object.fromEntries(
    [...FLAGS].map(([flag, { kind }]) => [
      flag,
      { type: kind === "switch" ? "boolean" : "string", multiple: kind === "words" },
    ]),
  ),
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "v" },
};

export function readArguments(args: string[]): Invocation {
  const { values, positionals } = split(args);
  const [command, ...files] = positionals;
  const plain = {
    files,
    parsing: {},
    options: {},
    findings: [],
    withdrawn: [],
    strategyFiles: {},
    json: false,
    rows: 32,
  };
  if (values.help || command === "help") return { ...plain, command: "help" };
  if (values.version) return { ...plain, command: "version" };
  if (!isCommand(command)) {
    const problem = command === undefined ? "Name a command" : `Unknown command "${command}". Use one of`;
    throw new UsageError(`${problem}: ${Object.keys(COMMANDS).join(", ")}.`);
  }
  const usage = COMMANDS[command];
  if (files.length !== usage.files.length) throw new UsageError(`Usage: limid ${command} ${usage.files.join(" ")}.`);

  const settings = Object.entries(values).map(([flag, value]) => {
    if (!FLAGS.get(flag)?.commands.includes(command)) throw new UsageError(`--${flag} does not apply to ${command}.`);
    return [flag.replace(/-(.)/g, (_, letter) => letter.toUpperCase()), readValue(flag, value)];
  });
  const {
    format,
    recall,
    horizon,
    discount,
    rescale,
    evidence: findings = [],
    withdraw: withdrawn = [],
    json = false,
    csv,
    table,
    rows = plain.rows,
    to,
    unroll,
    html,
    strategy,
    start,
    fixed,
    ...options
  } = Object.fromEntries(settings);
  if (command === "rank" && options.decision === undefined) throw new UsageError("rank needs --decision NAME.");
  if (!(rows >= 0) || rows % 1) throw new UsageError("--rows needs a whole number from 0 up.");
  const forPeople = ["html", "vary", "rank-by", "economics"].find((flag) => values[flag]);
  if (json && forPeople) throw new UsageError(`--json does not go with --${forPeople}.`);
  if (csv && (json || html)) throw new UsageError(`--csv does not go with --${json ? "json" : "html"}.`);
  if (table !== undefined && !csv) throw new UsageError("--table needs --csv.");
  if (options.samples && !json && !csv && !html) throw new UsageError("--samples needs --csv, --json or --html.");
  if (html !== undefined && html !== "-" && !isPage(html))
    throw new UsageError("The name after --html must end in .html.");
  const parsing = { format, recall, horizon, discount, rescale };
  return {
    command,
    files,
    parsing,
    options,
    findings,
    withdrawn,
    json,
    csv,
    table,
    rows,
    target: to,
    unrolls: unroll,
    html,
    strategyFiles: { strategy, start, fixed },
  };
}

/** The title of a report on a model that has none. */
export const titleOf = ({ files }: Invocation): string => (files[0] === "-" ? "Analysis" : basename(files[0]));

function isCommand(word: string): word is Command {
  return Object.hasOwn(COMMANDS, word);
}

const isPage = (name = ""): boolean => /\.html?$/i.test(name);

function split(args: string[]): { values: Record<string, unknown>; positionals: string[] } {
  // Without the name of a page, --html prints. So it can never take a model's name and write over it.
  const spelt = args.map((arg, i) => (arg === "--html" && !isPage(args[i + 1]) ? "--html=-" : arg));
  try {
    return parseArgs({ args: spelt, options: SYNTAX, allowPositionals: true });
  } catch (error) {
    throw new UsageError(`${messageOf(error).split(/\.\s/)[0]}.`);
  }
}

function readValue(flag: string, value: unknown): unknown {
  if (flag === "values") return Object.fromEntries((value as string[]).map(readParameter));
  if (FLAGS.get(flag)?.kind === "json") return readJson(flag, value as string);
  if (FLAGS.get(flag)?.kind === "numbers") return (value as string).split(",").map((part) => readNumber(flag, part));
  return typeof value === "string" && FLAGS.get(flag)?.kind === "number" ? readNumber(flag, value) : value;
}

function readNumber(flag: string, value: string): number {
  if (value.trim() === "" || Number.isNaN(Number(value))) {
    throw new UsageError(`--${flag} needs a plain number, not "${value}".`);
  }
  return Number(value);
}

function readJson(flag: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new UsageError(`--${flag} needs JSON, within single quotes for the shell, not "${text}".`);
  }
}

function readParameter(text: string): [name: string, value: unknown] {
  const [, name, number] = /^([^=]+)=(.*\S.*)$/.exec(text) ?? [];
  if (number?.startsWith("[")) return [name, readJson("values", number)];
  if (!Number.isFinite(Number(number))) throw new UsageError(`--values needs NAME=NUMBER, not "${text}".`);
  return [name, Number(number)];
}
