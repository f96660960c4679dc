import { existsSync, readdirSync, readFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parse } from "limid";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
const folder = process.env.LIMID_BENCHMARKS ?? `${root}../shared/benchmarks`;

/** @param {string} path */
export const benchmarkPath = (path) => `${folder}/${path}`;

/**
 * Reads one of the published benchmark files, which stay outside the project.
 *
 * @param {string} path
 */
export function readBenchmark(path) {
  const file = benchmarkPath(path);
  if (existsSync(file)) return readFileSync(file, "utf8");
  console.log(`Skipped what needs ${path}: set LIMID_BENCHMARKS to the folder that holds it.\n`);
}

/**
 * @param {string} name
 * @returns {import("limid").Model | undefined}
 */
export function readModel(name) {
  const text = readBenchmark(`models/${name}.json`);
  return text && JSON.parse(text);
}

/** The builders of models like those that users bring. */
export const importBuilders = (file = "builders.mjs") =>
  readBenchmark(file) && import(pathToFileURL(`${folder}/${file}`).href);

/** @param {string} instance */
export async function readInstance(instance) {
  const [uai, id, pvo] = ["uai", "id", "pvo"].map((extension) => readBenchmark(`uai/${instance}.${extension}`));
  return uai && id && pvo ? parse({ uai, id, pvo }) : undefined;
}

/** @param {string} path */
export const listBenchmarks = (path) => readdirSync(`${folder}/${path}`);

/**
 * Reads a benchmark file of tab-separated values, as one object for each row.
 *
 * @param {string} path
 */
export function readTable(path) {
  const lines = readBenchmark(path)?.split("\n").filter(Boolean);
  const [columns, ...records] = lines?.map((line) => line.split("\t")) ?? [];
  return lines && records.map((record) => Object.fromEntries(columns.map((name, i) => [name, record[i]])));
}

/** @param {number[]} numbers */
export function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

/**
 * The median milliseconds of a task, over at least five runs and a second, after as much again to warm up.
 *
 * @param {() => unknown} task
 */
export async function time(task) {
  const sample = async () => {
    const times = [];
    for (const began = performance.now(); times.length < 5 || performance.now() - began < 1000; ) {
      const start = performance.now();
      await task();
      times.push(performance.now() - start);
    }
    return median(times);
  };
  await sample();
  return sample();
}

/** @param {number} value */
export const rounded = (value, digits = 3) => String(Number(value.toPrecision(digits)));

/**
 * Prints a Markdown table, ready for docs/benchmarks.md.
 *
 * @param {string[]} header
 * @param {(string | number)[][]} rows
 */
export function printTable(header, rows) {
  const widths = header.map((title, i) => Math.max(3, title.length, ...rows.map((row) => String(row[i]).length)));
  for (const row of [header, widths.map((width) => "-".repeat(width)), ...rows]) {
    console.log(`| ${row.map((cell, i) => String(cell).padEnd(widths[i])).join(" | ")} |`);
  }
}
