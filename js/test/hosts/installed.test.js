// The packed tarball in each runtime, and under Vite and Wrangler.

import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { downloadSize } from "../../bench/support/download.js";
import { assertClose, assertIncludes, codeBlocks, oil, root, run, scratch, unless } from "../support.js";
import { needsBrowser, needsTools, openPage, serve, tool, visit } from "./support.js";
import { app, assertOutcomes, install, outside, tarball } from "./tarball.js";
import { load } from "./tools/load.js";

function assertReadmeWorks(cwd) {
  writeFileSync(join(cwd, "readme.js"), codeBlocks("README.md").find(({ language }) => language === "js").code);
  assert.match(run(process.execPath, ["readme.js"], { cwd }), /77\.[67].*optimal/);
  const output = run("npx", ["--no", "limid", "solve", "-"], { cwd, env: outside, input: JSON.stringify(oil()) });
  assert.match(output, /Expected utility +22\.5/);
  const report = run("npx", ["--no", "limid", "analyze", "-", "--html"], {
    cwd,
    env: outside,
    input: JSON.stringify(oil()),
  });
  assert.match(report, /<title>Risk profile/);
}

test("the tarball runs the README's example and the command", () => assertReadmeWorks(app));

test("so does an install from a git URL", unless(existsSync(join(root, ".git")), "a git checkout"), () => {
  const cwd = scratch();
  install(cwd, `git+file://${root}`, outside);
  assertReadmeWorks(cwd);
});

test("what solve downloads is at most 1.2 MB gzipped", () => {
  assert.ok(downloadSize("limid.wasm") <= 1.2e6, `${downloadSize("limid.wasm")} bytes`);
});

test("publint and attw accept the tarball", needsTools, () => {
  run(tool("publint"), ["run", "--strict", tarball]);
  run(tool("attw"), [
    tarball,
    "--profile",
    "esm-only",
    "--entrypoints",
    ".",
    "inline",
    "worker",
    "maze",
    "decide",
    "draw",
  ]);
});

test("Node", () => assertOutcomes(run(process.execPath, ["print.js"], { cwd: app })));

test("Deno", needsTools, () => {
  const env = { ...process.env, DENO_NO_UPDATE_CHECK: "1" };
  assertOutcomes(run(tool("deno"), ["run", "--allow-read=node_modules", "print.js"], { cwd: app, env }));
});

test("Bun", needsTools, () => assertOutcomes(run(tool("bun"), ["print.js"], { cwd: app })));

const hostsPage = (language) => codeBlocks("docs/hosts.md").find((block) => block.language === language).code;

test("Chromium with a plain module script, under the documented security policy", needsBrowser, async (t) => {
  const [name, policy] = hostsPage("http").trim().split(": ");
  assertOutcomes(await visit(t, `${await serve(t, app, { headers: { [name]: policy } })}plain.html`));
});

test("Chromium with the documented import map, from a server that does not know .wasm", needsBrowser, async (t) => {
  writeFileSync(join(app, "map.html"), `<link rel="icon" href="data:,">${hostsPage("html")}`);
  const address = await serve(t, app, { wasmType: "application/octet-stream" });
  assert.equal(await visit(t, `${address}map.html`), "optimal");
});

test("Chromium tries a failed download again", needsBrowser, async (t) => {
  const { page } = await openPage(t);
  await page.route("**/limid.wasm", (route) => route.fulfill({ status: 503 }), { times: 1 });
  await page.goto(`${await serve(t, app)}scenario.js`);
  const [failure, status] = await page.evaluate(async (model) => {
    const { solve } = await import("/node_modules/limid/dist/entry/web.js");
    return [await solve(model).catch(({ message }) => message), (await solve(model)).status];
  }, oil());
  assert.match(failure, /answered 503/);
  assert.equal(status, "optimal");
});

for (const name of ["vite", "vite7"]) {
  const config = { root: app, configFile: false, logLevel: "warn" };

  test(`${name} in development`, needsBrowser, async (t) => {
    const { createServer } = await load(name);
    const server = await createServer({ ...config, server: { host: "127.0.0.1" } });
    t.after(() => server.close());
    await server.listen();
    assertOutcomes(await visit(t, server.resolvedUrls.local[0]));
    assert.ok(existsSync(join(app, "node_modules/.vite/deps/limid.js")), "limid was not pre-bundled");
  });

  test(`${name} in a production build`, needsBrowser, async (t) => {
    await (await load(name)).build({ ...config, build: { outDir: name } });
    assertOutcomes(await visit(t, await serve(t, join(app, name))));
  });
}

/** Bundles a Worker as `wrangler deploy` does, and runs the bundle in workerd. */
async function deploy(t, script = "worker.js", { cwd = app, compatibilityDate } = {}) {
  cpSync(join(root, "examples/edge"), cwd, { recursive: true });
  const bundle = scratch();
  const env = { ...process.env, WRANGLER_SEND_METRICS: "false", WRANGLER_HIDE_BANNER: "true" };
  run(tool("wrangler"), ["deploy", script, "--dry-run", "--outdir", bundle], { cwd, env });
  const { Miniflare } = await load("miniflare");
  const workerd = new Miniflare({
    modules: true,
    modulesRoot: bundle,
    scriptPath: join(bundle, script),
    modulesRules: [{ type: "CompiledWasm", include: ["**/*.wasm"] }],
    compatibilityDate:
      compatibilityDate ?? /compatibility_date = "(.*)"/.exec(readFileSync(join(cwd, "wrangler.toml"), "utf8"))[1],
    cf: false,
  });
  t.after(() => workerd.dispose());
  const address = await workerd.ready;
  // A connection that sat idle through a long request may be closed just as it is used again.
  const headers = { connection: "close" };
  const ask = (body) =>
    fetch(address, body === undefined ? { headers } : { headers, method: "POST", body, duplex: "half" });
  const uploads = readdirSync(bundle).filter((file) => /\.(js|wasm)$/.test(file));
  return { ask, uploads: uploads.map((file) => readFileSync(join(bundle, file))) };
}

test("workerd, where default options and timeLimit both end", needsTools, async (t) => {
  const { ask } = await deploy(t, "workerd.js");
  for (const response of await Promise.all([ask(), ask()])) assertOutcomes(await response.text(), 1);
  assert.equal((await (await ask("{}")).json()).stoppedBy, "work");
  assert.equal((await (await ask('{ "timeLimit": 300 }')).json()).stoppedBy, "time");
});

test("a Worker that imports compile has every module, started before the first request", needsTools, async (t) => {
  const { ask } = await deploy(t, "compiled.js");
  const { started, results } = await (await ask()).json();
  assertIncludes(results, [{ expectedUtility: 22.5 }, { expectedUtility: 22.5 }, { recall: "full" }]);
  assert.equal(started, 0);
});

test("so has one that is deployed from a clone", needsTools, async (t) => {
  const linked = scratch();
  cpSync(join(root, "js/test/hosts/app/compiled.js"), join(linked, "compiled.js"));
  cpSync(join(app, "oil.json"), join(linked, "oil.json"));
  mkdirSync(join(linked, "node_modules"));
  symlinkSync(root, join(linked, "node_modules/limid"));
  const { ask } = await deploy(t, "compiled.js", { cwd: linked });
  assert.equal((await (await ask()).json()).started, 0);
});

test("a Worker that may not compile as it starts is told to configure, which works", needsTools, async (t) => {
  const { ask } = await deploy(t, "configured.js", { compatibilityDate: "2025-01-01" });
  assert.match((await (await ask()).json()).message, /disallowed.*configure\(\{ wasm \}\)/);
  assertClose((await (await ask("")).json()).marginals.Oil.dry, 0.5);
});

test("the edge example is at most 1.2 MB gzipped, solves, and answers bad models with 400", needsTools, async (t) => {
  const { ask, uploads } = await deploy(t);
  const size = gzipSync(Buffer.concat(uploads)).length;
  t.diagnostic(`${size} bytes`);
  assert.equal(uploads.length, 2);
  assert.ok(size <= 1.2e6, `${size} bytes`);
  const states = Array.from({ length: 2000 }, (_, i) => `s${i}`);
  const sparse = [
    { name: "A", type: "decision", states },
    { name: "B", type: "chance", states, parents: ["A"], table: states.map(() => ({ s0: 1 })) },
  ];
  for (const [body, code] of [
    [JSON.stringify({ nodes: sparse }), "too_large"],
    [
      JSON.stringify({ steps: 1e6, nodes: [{ name: "A", type: "decision", states: ["a"], repeats: true }] }),
      "too_large",
    ],
    ["null", "invalid_model"],
    ["{", "parse_error"],
    ['{ "nodes": [{}] }', "invalid_model"],
    [new Blob([" ".repeat(2 ** 20 + 1)]).stream(), "too_large"],
  ]) {
    const response = await ask(body);
    assert.deepEqual([response.status, (await response.json()).error.code], [400, code]);
  }
  assert.equal((await ask()).status, 405);
  assertClose((await (await ask(JSON.stringify(oil()))).json()).expectedUtility, 22.5);
});
