// The pages lose no work: what is saved, kept in the browser, and undone.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { solve } from "limid";
import { oil, root, umbrella } from "../support.js";
import {
  button,
  headline,
  open,
  openFile,
  savedText,
  setRisk,
  settledValue,
  state,
  textOf,
  type,
} from "./demo-site.js";
import { needsBrowser } from "./support.js";

const figures = async (page) => [await headline(page), await page.textContent("#details")];
const notice = (page, text) => page.locator("#notice", { hasText: text }).waitFor();

async function enter(page, field, text) {
  await page.getByLabel(field, { exact: true }).fill(text);
  await page.getByLabel(field, { exact: true }).press("Enter");
}

async function stopAtFirstValue(page) {
  await page.locator("#value", { hasText: /\d/ }).waitFor();
  await page.$eval("#stop", (stop) => stop.checkVisibility() && stop.click());
}

async function anotherTab(page, address) {
  const tab = await page.context().newPage();
  await tab.goto(address);
  return tab;
}

test("each example, with evidence clicked, is saved and opens with the same figures", needsBrowser, async (t) => {
  const { page, errors, downloads } = await open(t, "model.html");
  const examples = await page.locator("#examples b").allTextContents();
  const clicks = {
    Umbrella: [["Forecast", "cloudy"]],
    Oil: [
      ["Test", "yes"],
      ["Result", "closed"],
    ],
    Tree: [["Test", "no"]],
    Pigs: [["Health1", "ill"]],
    Tiger: [["state_0", "left"]],
    "Long tiger": [["state_0", "left"]],
    "No end": [],
    Dialogue: [],
    Formulas: [],
    Crew: [],
    Frontier: [["Disease", "present"]],
    Budget: [["Health_0", "well"]],
  };
  assert.deepEqual(examples, ["Blank", "Blank tree", ...Object.keys(clicks)]);
  for (const [name, findings] of Object.entries(clicks)) {
    await button(page, name).click();
    // A report to click in is all that is needed of this long search.
    if (name === "Budget") await stopAtFirstValue(page);
    const plain = await settledValue(page);
    for (const finding of findings) await state(page, ...finding).click();
    const shown = await figures(page);
    assert.match(plain, /\d/, name);
    assert.equal((await settledValue(page)) === plain, findings.length === 0, name);
    const text = await savedText(page, downloads);
    await button(page, "Blank").click();
    await openFile(page, "model.json", text);
    await page.locator("#value", { hasText: /\d/ }).waitFor();
    assert.deepEqual(await figures(page), shown, name);
  }
  assert.ok(Number(/at most 7500\): ([\d.]*\d)/.exec(await page.textContent("#details"))[1]) <= 7500);
  const titles = await page.locator("#policies details[open] h2").allTextContents();
  assert.equal(titles.length, await page.locator("#policies details").count());
  assert.match(titles[0], /^Screen at steps 0\D/);
  assert.deepEqual(errors, []);
});

test("risk is saved too, and Save says what a file does not hold", needsBrowser, async (t) => {
  const { page, downloads } = await open(t, "model.html");
  await state(page, "Test", "yes").click();
  await setRisk(page, "exponential", 400);
  const shown = await figures(page);
  const text = await savedText(page, downloads);
  await notice(page, "Saved with the attitude to risk");
  await page.selectOption("#format", "xdsl");
  await savedText(page, downloads);
  await notice(page, "Saved without the evidence and the attitude to risk, which XDSL cannot hold");

  await button(page, "Blank").click();
  await type(page, text);
  assert.deepEqual(await figures(page), shown);
  await setRisk(page, "neutral");
  assert.equal(await settledValue(page), "22.5");
  await page.selectOption("#format", "json");
  assert.equal(JSON.parse(await savedText(page, downloads)).meta, undefined);

  await type(page, JSON.stringify({ ...oil(), meta: "mine" }));
  await setRisk(page, "cvar", 0.5);
  assert.equal(JSON.parse(await savedText(page, downloads)).meta, "mine");
  await notice(page, "Saved without the attitude to risk");
});

test("a price that the model lacks is asked for, and saved", needsBrowser, async (t) => {
  const { page, downloads } = await open(t, "model.html");
  const model = JSON.parse(readFileSync(join(root, "examples/therapies.json"), "utf8"));
  await type(page, JSON.stringify({ ...model, parameters: { ...model.parameters, price: { value: null } } }));
  await page.getByRole("alert").getByText("no value for price").waitFor();
  await enter(page, "price", "25000");
  assert.equal(await settledValue(page), "273000");
  assert.equal((await solve(JSON.parse(await savedText(page, downloads)))).expectedUtility.toFixed(), "273000");
});

test("Undo takes back one click or setting at a time, also after a reload", needsBrowser, async (t) => {
  const { page } = await open(t, "model.html");
  await button(page, "Umbrella").click();
  await button(page, "Oil").click();
  await state(page, "Test", "yes").click();
  await state(page, "Result", "none").click();
  await notice(page, "cannot occur");
  await state(page, "Result", "closed").click();
  await setRisk(page, "exponential");
  await settledValue(page);
  await page.reload();
  for (const expected of ["77.5, given Test = yes, Result = closed", "22.5, given Test = yes", "22.5", "77.7"]) {
    await button(page, "Undo").click();
    assert.equal(await headline(page), expected);
  }
});

test("tabs of the model page never overwrite each other", needsBrowser, async (t) => {
  const { page } = await open(t, "model.html");
  const address = page.url();
  const titled = (title) => JSON.stringify({ title, ...umbrella() });
  const write = async (tab, title) => {
    await type(tab, titled(title));
    await tab.locator("#title", { hasText: title }).waitFor();
  };
  await write(page, "Mine");
  const browsing = await anotherTab(page, address);
  await button(browsing, "Pigs").click();
  await settledValue(browsing);
  await browsing.close();

  const editing = await anotherTab(page, address);
  assert.equal(await textOf(editing), titled("Mine"));
  await write(editing, "Theirs");
  await editing.getByText("Earlier work (1)").waitFor();
  await page.close();
  const later = await anotherTab(editing, address);
  await editing.close();
  assert.equal(await textOf(later), titled("Theirs"));
  await later.getByText("Earlier work (1)").click();
  await later.getByRole("button", { name: /^Mine, / }).click();
  assert.equal(await textOf(later), titled("Mine"));
});

test("a model that an earlier version kept still opens", needsBrowser, async (t) => {
  const kept = { doc: JSON.stringify(umbrella()), selection: { ranges: [{ anchor: 0, head: 0 }], main: 0 } };
  const store = (text) => localStorage.setItem("limid.model", text);
  const prepare = (page) => page.addInitScript(store, JSON.stringify({ ...kept, settings: { choices: {} } }));
  const { page } = await open(t, "model.html", { prepare });
  assert.equal(await settledValue(page), "77.7");
});

const ROOM = "#walls=00000-00000-00000&goal=0,0&steps=1&moves=noisy&sensors=noisy";
const wallCount = (page) => page.locator('.cell[aria-pressed="true"]').count();

test("a maze outlasts a preset in another tab, many edits, and a visit to another page", needsBrowser, async (t) => {
  const { page } = await open(t, ROOM);
  const press = (selector, count) =>
    page.$eval(selector, (target, times) => Array.from({ length: times }, () => target.click()), count);
  await press(".cell:nth-child(7)", 1);
  await press(".cell:nth-child(8)", 61);
  await press("#undo", 61);
  assert.equal(await wallCount(page), 1);
  await page.getByRole("link", { name: "Your model" }).click();
  await page.waitForSelector("#editor");
  await page.goBack();
  await button(page, "Redo").click();
  assert.equal(await wallCount(page), 2);

  const address = page.url().split("#")[0];
  const other = await anotherTab(page, address);
  await button(other, "Maze 2").click();
  await page.close();
  const later = await anotherTab(other, address);
  await later.waitForSelector(".goal");
  assert.equal(await wallCount(later), 2);
});
