// The tarball under bundlers, Jest and TypeScript. Vite is in installed.test.js, and Next.js and Parcel in slow/.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { codeBlocks, root, run, scratch } from "../support.js";
import { needsBrowser, needsTools, serve, tool, toolFile, visit } from "./support.js";
import { app, assertOutcomes } from "./tarball.js";
import { load } from "./tools/load.js";

// Each bundle is main.js in a folder of its own, far from node_modules.

async function esbuild(entry, options) {
  const folder = scratch();
  const { build } = await load("esbuild");
  await build({ absWorkingDir: app, entryPoints: [entry], bundle: true, outfile: join(folder, "main.js"), ...options });
  if (options?.format === "esm") writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  return folder;
}

async function webpack(entry, options) {
  const path = scratch();
  const config = { context: app, entry, mode: "production", output: { path }, performance: false, ...options };
  const { errors, warnings } = (await promisify((await load("webpack")).default)(config)).toJson("errors-warnings");
  assert.deepEqual([...errors, ...warnings], []);
  return path;
}

const inNode = (folder) => run(process.execPath, ["main.js"], { cwd: folder }).trim();

async function inBrowser(t, folder, type = "module") {
  writeFileSync(
    join(folder, "index.html"),
    `<link rel="icon" href="data:,"><script type="${type}" src="main.js"></script>`,
  );
  return visit(t, await serve(t, folder));
}

for (const format of ["esm", "cjs"]) {
  test(`esbuild for Node, as ${format}`, needsTools, async () => {
    assertOutcomes(inNode(await esbuild("alone.js", { platform: "node", format })), 1);
  });
}

test("esbuild for a browser", needsBrowser, async (t) => {
  assertOutcomes(await inBrowser(t, await esbuild("alone.js")), 1);
});

for (const condition of ["production", "development"]) {
  test(`esbuild for a browser, with the condition ${condition}`, needsBrowser, async (t) => {
    assert.equal(await inBrowser(t, await esbuild("oil.js", { conditions: [condition] })), "22.500000");
  });
}

test("a bundle that uses only solve holds only its module, in 1.2 MB gzipped", needsBrowser, async (t) => {
  const folder = await esbuild("oil.js", { minify: true });
  const size = gzipSync(readFileSync(join(folder, "main.js"))).length;
  assert.ok(size <= 1.2e6, `${size} bytes`);
  assert.equal(await inBrowser(t, folder), "22.500000");
});

test("where the files are left behind, the error names limid/inline, which works", needsBrowser, async (t) => {
  // Angular builds with these conditions.
  const options = { conditions: ["module", "production"], logLevel: "error" };
  assert.match(await inBrowser(t, await esbuild("alone.js", options)), /did not load.*"limid\/inline"/);
  const source = readFileSync(join(app, "alone.js"), "utf8");
  writeFileSync(join(app, "inline.js"), source.replace('"limid"', '"limid/inline"'));
  assertOutcomes(await inBrowser(t, await esbuild("inline.js", options)), 1);

  writeFileSync(join(app, "threads.js"), source.replace('"limid"', '"limid/worker"'));
  assert.match(inNode(await esbuild("threads.js", { platform: "node", format: "esm" })), /"limid\/inline"/);
});

test("webpack for a browser, with workers", needsBrowser, async (t) => {
  const folder = await webpack("./print.js");
  assert.equal(readdirSync(folder).filter((file) => file.endsWith(".wasm")).length, 3);
  assertOutcomes(await inBrowser(t, folder, "text/javascript"));
});

test("webpack for Node", needsTools, async () => {
  assert.equal(inNode(await webpack("./oil.js", { target: "node", optimization: { minimize: false } })), "22.500000");
});

function jest(config, env) {
  const all = {
    rootDir: app,
    testEnvironment: toolFile("jest-environment-jsdom"),
    cacheDirectory: scratch(),
    ...config,
  };
  run(tool("jest"), ["--config", JSON.stringify(all), "jsdom.spec.js"], { cwd: app, env: { ...process.env, ...env } });
}

test("Jest with jsdom, on ES modules", needsTools, () => {
  jest({ transform: {} }, { NODE_OPTIONS: "--experimental-vm-modules" });
});

test("Jest with jsdom, through Babel, as documented", needsTools, () => {
  const documented = codeBlocks("docs/hosts.md").find(({ code }) => code.includes("moduleNameMapper")).code;
  const plugins = [toolFile("@babel/plugin-transform-modules-commonjs")];
  jest({ ...JSON.parse(documented), transform: { "\\.js$": [toolFile("babel-jest"), { plugins }] } });
});

test("a TypeScript project with only Node's types checks every entry point, and runs", () => {
  const types = ["--lib", "es2023", "--types", "node", "--typeRoots", join(root, "node_modules/@types")];
  const flags = ["--strict", "--target", "es2022", "--module", "nodenext", ...types];
  run(join(root, "node_modules/.bin/tsc"), [...flags, "node-only.ts"], { cwd: app });
  assert.equal(run(process.execPath, ["node-only.js"], { cwd: app }), "22.500000\n".repeat(3));
});
