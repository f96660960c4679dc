import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { maze } from "limid/maze";
import { paperMaze } from "../../examples/paper-mazes.js";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const command = join(root, "dist/cli/main.js");

export const readJson = (...path) => JSON.parse(readFileSync(join(root, ...path), "utf8"));
export const umbrella = () => readJson("testdata/umbrella.json");
export const oil = () => readJson("examples/oil.json");
export const machine = () => readJson("examples/machine.json");
export const uncertainOil = () => readJson("examples/oil-uncertain.json");

/** A model whose names mean something to JavaScript, a page or a terminal. */
export function hostile() {
  const [markup, states] = ['</title><script>"&\x1b[2J\uffff', ["<img src=x>", "constructor"]];
  const nodes = [
    { name: "__proto__", type: "chance", states, table: [0.25, 0.75] },
    { name: markup, type: "decision", states, parents: ["__proto__"] },
    { name: "]]>", type: "utility", parents: ["__proto__", markup], table: [1, 0, 0, 2] },
  ];
  return { title: markup, description: markup, nodes };
}

/** The same with a cost and an effect, and a parameter to draw. */
export function hostileTrade() {
  const { title, nodes } = hostile();
  return {
    criteria: { [title]: { weight: -1 }, ["__proto__"]: { weight: 2 } },
    parameters: { constructor: { value: 1, uniform: [0, 2] } },
    nodes: [
      ...nodes.slice(0, 2),
      { ...nodes[2], criterion: "__proto__" },
      { name: "Bill", type: "utility", criterion: title, parents: [title], table: [0, "constructor"] },
    ],
  };
}

/** A model whose search goes on for as long as it is allowed to. */
export const endless = () => maze(paperMaze(2, { steps: 14 }));

/** Uncertain oil, with the test's fee as a cost. */
export function oilWithCriteria() {
  const model = uncertainOil();
  const [fee, ...gains] = model.nodes.filter(({ type }) => type === "utility");
  fee.criterion = "cost";
  for (const gain of gains) gain.criterion = "gain";
  return { ...model, criteria: { cost: { weight: 1 }, gain: { weight: 1 } } };
}

/** The `skip` option of a test that needs something. In CI, its absence is a failure. */
export function unless(present, what) {
  assert.ok(present || process.env.CI !== "true", `CI needs ${what}`);
  return { skip: present ? false : `needs ${what}` };
}

export const shared = join(root, "../shared");
export const needsShared = () => unless(existsSync(shared), "../shared");

const scratched = [];
process.on("exit", () => {
  for (const folder of scratched) rmSync(folder, { recursive: true, force: true });
});

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "limid-"));
  scratched.push(folder);
  return folder;
}

/** Runs a program that must succeed, and returns its output. */
export function run(program, args, options) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd: root, encoding: "utf8", ...options });
  assert.equal(status, 0, `${program} ${args.join(" ")}\n${error ?? ""}${stdout}${stderr}`);
  return stdout;
}

export const runModule = (code, ...flags) =>
  run(process.execPath, [...flags, "--input-type=module", "-e", code], { timeout: 120_000 });

/** Runs strict `tsc` on some programs, by file name, that import the package. Returns its complaints. */
export function typeErrors(programs, ...flags) {
  const cwd = scratch();
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(root, join(cwd, "node_modules/limid"));
  symlinkSync(join(root, "examples"), join(cwd, "examples"));
  const files = Object.keys(programs);
  for (const file of files) writeFileSync(join(cwd, file), programs[file]);
  const types = ["--typeRoots", join(root, "node_modules/@types"), "--types", "node"];
  const args = ["--strict", "--noEmit", "--target", "es2022", "--module", "nodenext", ...types, ...flags, ...files];
  const { stdout, stderr, error } = spawnSync(join(root, "node_modules/.bin/tsc"), args, { cwd, encoding: "utf8" });
  return `${error ?? ""}${stdout}${stderr}`;
}

/** The programs of a page. A js block that imports nothing continues the one before. */
export function programsOf(page) {
  const programs = [];
  for (const [index, { language, code }] of codeBlocks(page).entries()) {
    if (language !== "js") continue;
    if (/^import /m.test(code) || programs.length === 0) programs.push({ name: `${page}, block ${index + 1}`, code });
    else programs.at(-1).code += code;
  }
  return programs;
}

export const pages = [
  "README.md",
  ...readdirSync(join(root, "docs"))
    .filter((file) => file.endsWith(".md"))
    .map((file) => `docs/${file}`),
];

export function assertClose(actual, expected, where = "the value") {
  assert.ok(Math.abs(actual - expected) <= 1e-9 * Math.abs(expected), `${where} is ${actual}, not ${expected}`);
}

/** Asserts that `actual` has all of `expected`, but for times and rounding. */
export function assertIncludes(actual, expected, where = "result") {
  if (typeof expected === "number") return assertClose(actual, expected, where);
  if (typeof expected !== "object" || expected === null) return assert.equal(actual, expected, `${where} is ${actual}`);
  for (const [key, value] of Object.entries(expected)) {
    if (!Object.hasOwn(actual ?? {}, key)) assert.fail(`${where} has no ${key}: ${JSON.stringify(actual)}`);
    if (key !== "milliseconds") assertIncludes(actual[key], value, `${where}.${key}`);
  }
}

export function assertSame(actual, expected) {
  assertIncludes(actual, expected);
  assertIncludes(expected, actual);
}

/** A seeded stream of whole numbers below a given one. */
export function dice(seed) {
  let state = seed;
  return (sides) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * sides);
  };
}

/** The fenced blocks of a Markdown page. */
export function codeBlocks(page) {
  const blocks = readFileSync(join(root, page), "utf8").matchAll(/^```(\w*).*\n([\s\S]*?)^```$/gm);
  return [...blocks].map(([, language, code]) => ({ language, code }));
}
