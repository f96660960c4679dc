// Builds the demo site once for a file of tests, and opens its pages.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { before } from "node:test";
import { setTimeout } from "node:timers/promises";
import { root, run, scratch } from "../support.js";
import { openPage, serve } from "./support.js";

export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, colorScheme: "dark" };

const site = scratch();
before(() => {
  run(join(root, "node_modules/.bin/vite"), ["build", "js/demo", "--outDir", join(site, "demo")]);
});

/** `prepare` gets the page before it loads. */
export async function open(t, path, { prepare, ...options } = {}) {
  const opened = await openPage(t, options);
  await prepare?.(opened.page);
  await opened.page.goto(`${await serve(t, site)}demo/${path}`);
  return opened;
}

export async function settledValue(page) {
  await page.waitForSelector('#answer[aria-busy="false"]');
  return page.textContent("#value");
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });

export const isOnScreen = (locator) =>
  locator.evaluate((shown) => {
    const { x, y, width, height } = shown.getBoundingClientRect();
    return shown.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

/** Sets the attitude to risk: "neutral", or else "exponential" or "cvar" with its number. */
export async function setRisk(page, kind, amount) {
  await page.getByLabel("Attitude to risk").evaluate((choice) => {
    choice.closest("details").open = true;
  });
  await page.getByLabel("Attitude to risk").selectOption(kind);
  if (amount === undefined) return;
  await page.getByLabel(/^(Risk tolerance|Worst share)$/).fill(String(amount));
  await page.keyboard.press("Enter");
}

/** Selects all of the model page's text, and sends it a clipboard event. Returns what the clipboard then holds. */
async function useClipboard(page, kind, text = "") {
  const editor = page.getByRole("textbox", { name: "The model's text" });
  await editor.press("Control+a");
  return editor.evaluate(
    (content, [kind, text]) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      content.dispatchEvent(Object.assign(new Event(kind, { bubbles: true }), { clipboardData }));
      return clipboardData.getData("text/plain");
    },
    [kind, text],
  );
}

/** Puts a text in place of the model page's. */
export const type = (page, text) => useClipboard(page, "paste", text);

/** The editor holds only the lines in view, so this copies them all. */
export const textOf = (page) => useClipboard(page, "copy");

export const openFile = (page, name, content) =>
  page.setInputFiles("#files", { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });

/** Watches the folder, since Playwright hears of no download in Firefox. */
export async function savedText(page, downloads) {
  const earlier = readdirSync(downloads);
  await button(page, "Save").click();
  const isWhole = (file) =>
    !/\.(part|crdownload)$/.test(file) && statSync(join(downloads, file), { throwIfNoEntry: false })?.size > 0;
  for (let tries = 0; tries < 1200; tries++) {
    const file = readdirSync(downloads).find((file) => !earlier.includes(file) && isWhole(file));
    if (file) return readFileSync(join(downloads, file), "utf8");
    await setTimeout(100);
  }
  assert.fail("nothing was saved");
}

export const state = (page, node, name) =>
  page.getByRole("group", { name: node, exact: true }).getByRole("button", { name });
export const headline = async (page) => (await settledValue(page)) + (await page.textContent("#given"));
