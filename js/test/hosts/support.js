import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { root, scratch, unless } from "../support.js";
import { load } from "./tools/load.js";

export const toolFile = (name) => join(root, "js/test/hosts/tools/node_modules", name);
export const tool = (name) => toolFile(`.bin/${name}`);

const onPath = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

export const isFirefox = process.env.LIMID_BROWSER === "firefox";
const executablePath = isFirefox
  ? (process.env.LIMID_FIREFOX ?? onPath("firefox-esr") ?? onPath("firefox"))
  : (process.env.LIMID_CHROMIUM ?? onPath("chromium"));
const wanted = isFirefox ? "firefox on PATH, or LIMID_FIREFOX" : "chromium on PATH, or LIMID_CHROMIUM";

export const needsTools = unless(existsSync(tool("deno")), "npm ci --prefix js/test/hosts/tools");
export const needsBrowser = needsTools.skip ? needsTools : unless(executablePath, wanted);

async function launch(downloadsPath, { colorScheme } = {}) {
  if (!isFirefox) {
    const { chromium } = await load("playwright-core");
    return chromium.launch({ executablePath, downloadsPath, args: ["--disable-gpu", "--disable-quic"] });
  }
  // This channel drives an ordinary Firefox over WebDriver BiDi. Later Playwrights send commands that Firefox ESR lacks.
  const { firefox } = await load("playwright-esr");
  const firefoxUserPrefs = {
    "ui.systemUsesDarkTheme": Number(colorScheme === "dark"),
    "dom.disable_beforeunload": false,
    // Playwright waits for a load after Back, which a cached page does not have.
    "browser.sessionhistory.max_total_viewers": 0,
  };
  return firefox.launch({ executablePath, downloadsPath, channel: "moz-firefox", firefoxUserPrefs });
}

/** Opens a page for the length of a test. `errors` collects all that would be red in its console, and `downloads` is a folder. */
export async function openPage(t, options) {
  const downloads = scratch();
  const browser = await launch(downloads, options);
  t.after(() => browser.close());
  const context = await browser.newContext(options);
  context.setDefaultTimeout(120_000);
  const page = await context.newPage();
  const errors = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  return { page, errors, downloads };
}

/** Loads a page, and returns the first thing that it logs. */
export async function visit(t, url) {
  const { page, errors } = await openPage(t);
  const logged = new Promise((resolve, reject) => {
    page.on("console", (message) => message.type() === "log" && resolve(message.text()));
    page.on("pageerror", reject);
  });
  const [text] = await Promise.all([logged, page.goto(url)]);
  assert.deepEqual(errors, []);
  assert.equal(await page.evaluate("crossOriginIsolated"), false);
  return text;
}

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

/** Serves a folder for the length of a test, and returns its address. */
export async function serve(t, folder, { headers, wasmType = "application/wasm" } = {}) {
  const server = createServer(async (request, response) => {
    const path = join(folder, new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html"));
    const content = await readFile(path).catch(() => undefined);
    response.writeHead(content ? 200 : 404, { "content-type": TYPES[extname(path)] ?? wasmType, ...headers });
    response.end(content);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/`;
}
