import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parse, serialize } from "limid";
import { assertClose, oil, root, umbrella } from "../support.js";
import { button, open, openFile, savedText, settledValue, state, textOf, type } from "./demo-site.js";
import { needsBrowser } from "./support.js";

const saved = async (page, downloads) => JSON.parse(await savedText(page, downloads));
const value = (page, text) => page.locator("#value", { hasText: text }).waitFor();

test("the model page solves what is typed or opened, and marks an error's line", needsBrowser, async (t) => {
  const { page, errors } = await open(t, "model.html");
  await value(page, "22.5");

  await type(page, '{ "nodes": [\n\n  { "name": "A", "type": "chance", "states": ["a"], "table": [3] }\n] }');
  await button(page, "Go to line 3").click();
  assert.match(await page.evaluate("getSelection().toString()"), /"name": "A"/);
  assert.match((await page.locator(".cm-lintRange-error").allTextContents()).join(""), /"name": "A"/);

  await type(page, JSON.stringify(umbrella()).replaceAll("Umbrella", "<img src=x>"));
  await page.getByRole("heading", { name: "<img src=x>", level: 2 }).waitFor();
  await value(page, "77.7");
  assert.equal(await page.locator("#problem:visible, .cm-lintRange-error").count(), 0);

  const files = Object.entries(await serialize(oil(), { format: "uai" }));
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [ending, text] of files) transfer.items.add(new File([text], `oil.${ending}`));
    return transfer;
  }, files);
  await page.dispatchEvent(".cm-content", "drop", { dataTransfer });
  await value(page, "22.5");
  await type(page, (await textOf(page)).replace("200", "300"));
  assert.equal(await settledValue(page), "40.5");
  assert.deepEqual(errors, []);
});

test("what is typed survives a reload and Back, with its answer and its undo", needsBrowser, async (t) => {
  const { page, errors, downloads } = await open(t, "model.html");
  await type(page, JSON.stringify(umbrella()));
  await page.reload();
  assert.equal(await settledValue(page), "77.7");

  await page.getByRole("link", { name: "Maze" }).click();
  await page.waitForSelector("#board");
  await page.goBack();
  await page.waitForSelector("#editor");
  assert.equal(await settledValue(page), "77.7");
  assert.deepEqual(JSON.parse(await textOf(page)), umbrella());
  assert.equal((await saved(page, downloads)).nodes[0].name, "Weather");
  await button(page, "Undo").click();
  assert.equal(await settledValue(page), "22.5");
  assert.deepEqual(errors, []);
});

test("a long history is not stored, and the text still is", needsBrowser, async (t) => {
  const { page } = await open(t, "model.html");
  await openFile(
    page,
    "long.json",
    JSON.stringify({ ...umbrella(), meta: Array(600).fill("x".repeat(1000)) }, null, 1),
  );
  await value(page, "77.7");
  await button(page, "Pigs").click();
  await page.reload();
  assert.equal(await settledValue(page), "726.8121");
  assert.ok(await button(page, "Undo").isDisabled());
});

test("a browser that keeps nothing says so, and asks before the page is left", needsBrowser, async (t) => {
  const refuse = () => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  };
  const { page } = await open(t, "model.html", { prepare: (page) => page.addInitScript(refuse) });
  await type(page, JSON.stringify(umbrella()));
  assert.equal(await settledValue(page), "77.7");
  assert.match(await page.textContent("#notice"), /cannot keep this model/);
  // Firefox asks only on a page that has been clicked or typed in.
  await button(page, "Close").click();
  const [dialog] = await Promise.all([
    page.waitForEvent("dialog"),
    page.evaluate("setTimeout(() => location.reload())"),
  ]);
  assert.equal(dialog.type(), "beforeunload");
  await dialog.dismiss();
});

test("a file that is no model is refused, and leaves the text alone", needsBrowser, async (t) => {
  const { page } = await open(t, "model.html");
  const typed = JSON.stringify(umbrella());
  await type(page, typed);
  for (const [name, content] of [
    ["picture.png", readFileSync(join(root, "docs/demo.png"))],
    ["lone.uai", "ID"],
    ["letter.txt", "Dear Ann,"],
  ]) {
    await openFile(page, name, content);
    await page.getByRole("alert").getByText(`${name} was not opened`).waitFor();
    assert.equal(await textOf(page), typed);
    assert.equal(await settledValue(page), "77.7");
  }
  await button(page, "Open it anyway").click();
  assert.equal(await textOf(page), "Dear Ann,");
  await button(page, "Undo").click();
  assert.equal(await settledValue(page), "77.7");
});

test("names keep their accents through an edit, in any encoding", needsBrowser, async (t) => {
  const { page, downloads } = await open(t, "model.html");
  const named = (name) => JSON.stringify(umbrella()).replaceAll("Weather", name);
  const xml = (await serialize(JSON.parse(named("Météo")), { format: "bifxml" })).replace(
    /<\?xml.*\?>/,
    '<?xml version="1.0" encoding="ISO-8859-1"?>',
  );
  for (const [name, bytes] of [
    ["Météo", Buffer.from(xml, "latin1")],
    ["Väder", Buffer.from(named("Väder"), "latin1")],
    ["Погода", Buffer.from(`\ufeff${named("Погода")}`, "utf16le")],
  ]) {
    await openFile(page, "model", bytes);
    await page.getByRole("group", { name }).waitFor();
    await type(page, (await textOf(page)).replace("100", "200"));
    assert.equal(await settledValue(page), "140");
    assert.equal((await saved(page, downloads)).nodes[0].name, name);
  }
});

test("another file takes its own recall, and undo brings back the one chosen", needsBrowser, async (t) => {
  const { page, downloads } = await open(t, "model.html");
  const pigs = readFileSync(join(root, "testdata/pigs.json"), "utf8");
  await openFile(page, "pigs.json", pigs);
  await value(page, "726.8121");
  await page.selectOption("#recall", "full");
  assert.equal(await settledValue(page), "729.225");
  for (const key of ["ArrowDown", "ArrowUp"]) await page.press("#format", key);
  assert.equal((await saved(page, downloads)).recall, "full");
  assert.equal(readdirSync(downloads).length, 1);

  await openFile(page, "other.json", `${pigs}\n`);
  await value(page, "726.8121");
  assert.equal(await page.inputValue("#recall"), "");
  await button(page, "Undo").click();
  assert.equal(await settledValue(page), "729.225");
  assert.equal(await page.inputValue("#recall"), "full");
});

test("a file whose rows are a little off opens rescaled, on request", needsBrowser, async (t) => {
  const { page, errors, downloads } = await open(t, "model.html");
  const nodes = [
    { name: "Fire", type: "chance", states: ["no", "yes"], table: [0.999, 0.01] },
    { name: "Loss", type: "utility", parents: ["Fire"], table: [0, -1009] },
  ];
  await openFile(page, "old.json", JSON.stringify({ nodes }));
  await button(page, "Rescale rows").click();
  assert.equal(await settledValue(page), "-10");
  await page.reload();
  assert.equal(await settledValue(page), "-10");
  assertClose((await parse(JSON.stringify(await saved(page, downloads)))).nodes[0].table[1], 10 / 1009);

  const box = page.getByRole("checkbox", { name: "Rescale rows" });
  await box.uncheck();
  await page.getByRole("alert").getByText("Correct the row, or choose Rescale rows").waitFor();
  await box.check();
  assert.equal(await settledValue(page), "-10");
  await button(page, "Oil").click();
  assert.equal(await box.isChecked(), false);
  assert.deepEqual(errors, []);
});

test("a newcomer has examples, a blank model, suggestions and the format", needsBrowser, async (t) => {
  const { page, errors } = await open(t, "model.html");
  for (const [name, expected] of Object.entries({ Umbrella: "77.7", Pigs: "726.8121", Oil: "22.5", Tiger: "2.72" })) {
    await button(page, name).click();
    assert.equal(await settledValue(page), expected);
  }
  await page.fill("#horizon", "");
  await page.press("#horizon", "Tab");
  await page.getByRole("alert").getByText("in POMDP steps").waitFor();
  await button(page, "Blank").click();
  await settledValue(page);
  assert.match(await page.textContent("#status"), /no node yet/);
  await type(page, "{");
  await page.waitForSelector("#problem");
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Delete");
  await page.getByText("no node yet").waitFor();
  assert.ok(await page.isHidden("#problem"));
  assert.match(await page.textContent("#about-recall"), /limited recall a decision sees only its parents/);

  for (const [before, after, suggestion] of [
    ['{ "rec', '" }', "recall"],
    ['{ "nodes": [{ "name": "Rain", "sta', '" }] }', "states"],
    ['{ "nodes": [{ "type": "dec', '" }] }', "decision"],
    ['{ "nodes": [{ "name": "Rain" }, { "parents": ["R', '"] }] }', "Rain"],
  ]) {
    await type(page, before + after);
    for (const _ of after) await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("Control+Space");
    await page.getByRole("option", { name: suggestion, exact: true }).click();
    assert.equal(await textOf(page), before.replace(/\w+$/, suggestion) + after);
  }
  const guide = await page
    .getByRole("link", { name: "the model format" })
    .evaluate(async ({ href }) => (await fetch(href)).text());
  assert.equal(guide, readFileSync(join(root, "docs/models.md"), "utf8"));
  assert.deepEqual(errors, []);
});

test("a failed download is put plainly, and can be tried again", needsBrowser, async (t) => {
  const prepare = (page) => page.context().route("**/*.wasm", (route) => route.abort(), { times: 1 });
  const { page } = await open(t, "model.html", { prepare });
  await page.getByRole("alert").getByText("Check your connection").waitFor();
  await button(page, "Try again").click();
  assert.equal(await settledValue(page), "22.5");
});

test("the long tiger is listed as a controller, with alike steps folded", needsBrowser, async (t) => {
  const { page, errors } = await open(t, "model.html");
  await button(page, "Long tiger").click();
  await value(page, "42.05033");
  await page
    .getByText(/^action_\d+ and \d+ more$/)
    .first()
    .waitFor();
  await page.locator("#policies td", { hasText: "hear-left ×2" }).first().waitFor();
  assert.deepEqual(errors, []);
});

test("a message names the line and the slip, and nothing that the page lacks", needsBrowser, async (t) => {
  const { page } = await open(t, "model.html");
  await state(page, "Result", "closed").click();
  await page.locator("#notice", { hasText: "Click the action taken there first." }).waitFor();
  assert.doesNotMatch(await page.textContent("#notice"), /marginals/);
  const text = readFileSync(join(root, "examples/oil.json"), "utf8");
  for (const [right, wrong, expected] of [
    ['"no"] },', '"no"],', /^Line 8: .*closing brace . missing\? The . on line 7/],
    ['"closed": 0.1', '"closed": 0,1', /^Line 15: .*decimal comma/],
    ["0.5, 0.3", "0,5, 0,3", /^Line 6: Oil: the table has 5 values, not 3\. .*decimal comma/],
    ["0.3, 0.2]", "0.3, 0.2,]", /^Line 6: .*trailing comma/],
  ]) {
    await type(page, text.replace(right, wrong));
    await settledValue(page);
    assert.match(await page.textContent("#message"), expected);
  }
  const states = Array.from({ length: 1000 }, (_, i) => `s${i}`);
  const nodes = [
    { name: "Level", type: "decision", states },
    { name: "Gain", type: "utility", repeats: true, parents: ["Level"], table: states.map(() => "t") },
  ];
  await type(page, JSON.stringify({ steps: 900_000, nodes }));
  await settledValue(page);
  assert.match(await page.textContent("#message"), /fewer steps/);
  assert.doesNotMatch(await page.textContent("#message"), /Limit/);
});

test("a process with no end shows its rule, and its long run takes no clicks", needsBrowser, async (t) => {
  const { page, errors } = await open(t, "model.html");
  await button(page, "No end").click();
  await page.locator("#policies").getByText("Otherwise replace.").waitFor();
  const wear = page.getByRole("group", { name: "Wear", exact: true });
  assert.match(await wear.textContent(), /mean [\d.]+, standard deviation/);
  assert.equal(await wear.getByRole("button").count(), 0);
  assert.deepEqual(errors, []);
});
