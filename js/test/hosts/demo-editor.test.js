// Models are drawn on the model page, with no JSON.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { oil, root, umbrella } from "../support.js";
import { byKeyboard, byPointer, drag, field, middleOf, node, paste } from "./demo-hands.js";
import { button, open, openFile, PHONE, settledValue, state, textOf, type } from "./demo-site.js";
import { needsBrowser } from "./support.js";

const notice = (page, text) => page.locator("#notice", { hasText: text }).waitFor();
const modelOf = async (page) => JSON.parse(await textOf(page));
const linesOf = (page, name) => node(page, name).getAttribute("aria-description");

async function add(hand, kind, name, states) {
  await hand.press(`Add a ${kind}`);
  await hand.enter("Name", name);
  if (states) await hand.enter(kind === "decision" ? "Actions" : "States", states.join("\n"));
}

async function drawUmbrella(hand) {
  await hand.press("Blank");
  await add(hand, "chance", "Weather", ["dry", "rain"]);
  await hand.fill("Table", [["0,7", "0,3"]]);
  await add(hand, "chance", "Forecast", ["sunny", "cloudy"]);
  await hand.connect("Weather", "Forecast");
  await hand.fill("Table", [
    ["80%", "20%"],
    [0.1, "rest"],
  ]);
  await add(hand, "decision", "Umbrella", ["take", "leave"]);
  await hand.connect("Forecast", "Umbrella");
  await add(hand, "utility", "Comfort");
  await hand.connect("Weather", "Comfort");
  await hand.connect("Umbrella", "Comfort");
  await hand.fill("Table", [[20], [100], [70], [0]]);
}

async function drawLaunch(hand) {
  await hand.press("Blank tree");
  await hand.enter("Name at the start", "Launch");
  await hand.enter("Payoff of yes", "-50");
  await hand.choose("What comes after yes", "a chance");
  await hand.enter("Name after yes", "Market");
  await hand.enter("Label of yes › yes", "good");
  await hand.enter("Chance of yes › good", "0.4");
  await hand.enter("Payoff of yes › good", "200");
  await hand.enter("Label of yes › no", "poor");
  await hand.enter("Chance of yes › poor", "rest");
  await hand.enter("Payoff of yes › poor", "10");
}

/** A machine earns 10 while it works, and a repair costs 4. */
async function drawMachine(hand) {
  await hand.press("Blank");
  await hand.unfold("Steps");
  await hand.choose("The model runs", "for some steps");
  await hand.enter("How many steps", "3");
  await add(hand, "chance", "Machine", ["works", "broken"]);
  await hand.fill("Table", [[1, 0]]);
  await add(hand, "decision", "Repair");
  await hand.connect("Machine", "Repair");
  await add(hand, "utility", "Profit");
  await hand.connect("Machine", "Profit");
  await hand.connect("Repair", "Profit");
  await hand.choose("Values by", "formula");
  await hand.enter("Formula", "10 * (Machine == 'works') - 4 * (Repair == 'yes')");
  await hand.select("Machine");
  await hand.tick("In the step before", "Machine");
  await hand.tick("In the step before", "Repair");
  await hand.fill("Table", [
    [0.5, 0.5],
    [0.5, 0.5],
    [1, 0],
    [0, 1],
  ]);
}

// The machine works at the three steps with chances 1, 0.5 and 0.75, and is repaired at the second with chance 0.5.
const MODELS = [
  ["a diagram", drawUmbrella, "77.7"],
  ["a tree", drawLaunch, "36"],
  ["a model with steps", drawMachine, "20.5"],
];

for (const [way, hands] of Object.entries({ pointer: byPointer, keyboard: byKeyboard })) {
  test(`models are built by ${way}, and keep their values after a reload and in a link`, needsBrowser, async (t) => {
    const { page, errors } = await open(t, "model.html");
    const hand = hands(page);
    for (const [name, draw, value] of MODELS) {
      await draw(hand);
      assert.equal(await settledValue(page), value, name);
      await page.reload();
      assert.equal(await settledValue(page), value, name);
      await hand.press("Copy a link");
      const stranger = await page.context().browser().newPage();
      await stranger.goto(await field(page, "The link").inputValue());
      await stranger.locator("#value", { hasText: new RegExp(`^${value}$`) }).waitFor();
      await stranger.close();
    }
    assert.deepEqual(errors, []);
  });
}

test("nodes show the answer, or what they lack, and refuse a cycle", needsBrowser, async (t) => {
  const { page, errors } = await open(t, "model.html");
  const hand = byPointer(page);
  await hand.press("Umbrella");
  await settledValue(page);
  assert.equal(await linesOf(page, "Forecast"), "sunny 59%. cloudy 41%");
  assert.equal(await linesOf(page, "Umbrella"), "sunny → leave. cloudy → take");

  const before = await textOf(page);
  await hand.connect("Umbrella", "Weather");
  await notice(page, "An arc from Umbrella to Weather would make a cycle");
  await hand.select("Weather");
  await hand.tick("Depends on", "Forecast");
  await notice(page, "An arc from Forecast to Weather would make a cycle");
  assert.equal(await textOf(page), before);

  await hand.enter("States", "dry\nrain\nsnow");
  await settledValue(page);
  assert.deepEqual(
    [await linesOf(page, "Forecast"), await linesOf(page, "Comfort"), await page.textContent("#message")],
    ["needs 2 more numbers", "needs 2 more numbers", "Forecast needs 2 more numbers."],
  );
  await hand.enter("States", "rain\ndry");
  assert.equal(await settledValue(page), "77.7");

  const name = "<img src=x onerror=alert(1)> __proto__";
  await hand.enter("Name", name);
  await hand.enter("States", `__proto__\n${name}`);
  await hand.select("Forecast");
  assert.equal(await settledValue(page), "77.7");
  await field(page, `sunny, given ${name} = __proto__`).waitFor();
  assert.equal(await page.locator("img").count(), 0);
  assert.deepEqual(errors, []);
});

test(
  "a paste of the wrong shape, or in an unclear mark, changes nothing until it is clear",
  needsBrowser,
  async (t) => {
    const { page } = await open(t, "model.html");
    const hand = byPointer(page);
    await hand.press("Umbrella");
    await hand.select("Comfort");
    const before = await textOf(page);
    const cell = field(page, "value, given Weather = rain, Umbrella = take");
    await paste(cell, "1\n2\n3\n");
    await notice(page, "The paste has 3 rows and 1 column, but from this cell there is room for 2 rows and 1 column");
    await paste(cell, "1,250\n2,500");
    await notice(page, "Which does 1,250 mean?");
    assert.equal(await textOf(page), before);
    await hand.press("1250");
    assert.deepEqual((await modelOf(page)).nodes[3].table[1], [1250, 2500]);
  },
);

test("sliders, criteria and resources change the answer", needsBrowser, async (t) => {
  const { page, errors } = await open(t, "model.html");
  const hand = byPointer(page);
  await hand.press("Umbrella");
  await hand.unfold("Parameters");
  await hand.press("Add a parameter");
  await hand.enter("Value of x", "0.3");
  await hand.select("Weather");
  await hand.fill("Table", [["rest", "x"]]);
  await hand.enter("Name of x", "wet");
  assert.equal(await settledValue(page), "77.7");
  await field(page, "Slide wet").press("Home");
  assert.equal(await settledValue(page), "100");
  await hand.press("Undo");

  await hand.unfold("Criteria");
  await hand.press("Add a criterion");
  await hand.enter("Name of criterion", "ease");
  await hand.enter("Weight of ease", "2");
  assert.equal(await settledValue(page), "155.4");

  await hand.unfold("Resources");
  await hand.press("Add a resource");
  await hand.select("Umbrella");
  await hand.enter("Uses of crew", "2; 0");
  assert.equal(await settledValue(page), "140");
  assert.deepEqual(errors, []);
});

test("the page's constraints, findings and values follow a new name, in one step of Undo", needsBrowser, async (t) => {
  const { page, errors } = await open(t, "model.html");
  const [hand, model] = [byPointer(page), JSON.parse(readFileSync(join(root, "examples/therapies.json"), "utf8"))];
  model.parameters = { ...model.parameters, price: { value: null } };
  await type(page, JSON.stringify(model));
  await page.locator("#values input").fill("25000");
  await page.keyboard.press("Enter");
  await hand.unfold("Constraints and risk");
  await hand.press("Add a constraint");
  await hand.enter("At most, in constraint 1", "30000");
  await settledValue(page);
  await state(page, "Disease", "present").click();
  const value = await settledValue(page);
  for (const [label, name] of [
    ["Name of cost", "money"],
    ["Name of price", "worth"],
    ["Name", "Illness"],
    ["States", "no\nyes"],
  ]) {
    if (label === "Name") await hand.select("Disease");
    await hand.enter(label, name);
    assert.equal(await settledValue(page), value, label);
  }
  assert.match(await page.textContent("#findings"), /Illness.*yes/);
  await hand.press("Undo");
  assert.equal(await settledValue(page), value);
  assert.match(await page.textContent("#findings"), /Illness.*present/);
  assert.deepEqual(errors, []);
});

test("after random edits the drawing is that of the text, and Undo restores the model", needsBrowser, async (t) => {
  const { page, errors } = await open(t, "model.html");
  await button(page, "No end").click();
  const [first, value] = [await textOf(page), await settledValue(page)];
  // The edits need no answers, and come much faster without them.
  await page.evaluate(() => {
    window.Worker = class {
      postMessage() {}
      terminate() {}
    };
  });
  const drawn = () =>
    page.evaluate(() => ({
      nodes: [...document.querySelectorAll('#diagram [role="button"]')].map(({ ariaLabel }) => ariaLabel).sort(),
      arcs: [...document.querySelectorAll("#diagram .joint-link")].map((arc) => arc.getAttribute("model-id")).sort(),
    }));
  const written = ({ nodes }) => ({
    nodes: nodes.map(({ name, type }) => `${name}, ${type} node`).sort(),
    arcs: nodes
      .flatMap((child, to) =>
        ["parents", "previous"].flatMap((arcs) =>
          (child[arcs] ?? []).map((parent) => `${arcs}${nodes.findIndex(({ name }) => name === parent)}-${to}`),
        ),
      )
      .sort(),
  });
  let [seed, text] = [1, first];
  const texts = [];
  for (let k = 0; k < 80; k++) {
    seed = (seed * 48271) % 2147483647;
    await page.evaluate((seed) => {
      const pick = (items, salt) => items[Math.floor(seed / salt) % items.length];
      pick(document.querySelectorAll('#diagram [role="button"]'), 7)?.focus();
      const all = document.querySelectorAll(":is(#adding, #inspector, #whole) :is(button, input, select, textarea)");
      const control = pick(all, 101);
      if (control.matches("button, [type=checkbox]")) return control.click();
      const typed = control.matches("textarea") ? ["a\nb", "b\na\nc", "no"] : ["2", "0,5", "x", "", "A b"];
      control.value = pick(control.options ? [...control.options].map(({ value }) => value) : typed, 10007);
      control.dispatchEvent(new Event(control.type === "range" ? "input" : "change"));
    }, seed);
    const next = await textOf(page);
    if (next !== text) texts.push(text);
    text = next;
    assert.deepEqual(await drawn(), written(JSON.parse(text)), `edit ${k}`);
  }
  assert.ok(texts.length > 40);
  for (const earlier of texts.reverse()) {
    await page.$eval("#undo", (undo) => undo.click());
    assert.equal(await textOf(page), earlier);
    assert.deepEqual(await drawn(), written(JSON.parse(earlier)));
  }
  await page.reload();
  assert.equal(await settledValue(page), value);
  assert.deepEqual(errors, []);
});

test("a file keeps its positions, and a drag moves one node and solves nothing", needsBrowser, async (t) => {
  const { page, errors } = await open(t, "model.html");
  const file = readFileSync(join(root, "core/format/testdata/orchard.xdsl"), "utf8");
  await openFile(page, "orchard.xdsl", file);
  await node(page, "Blight").waitFor();
  const value = await settledValue(page);
  const move = async () => {
    const [x, y] = await middleOf(node(page, "Blight").locator(".body"));
    await drag(page, [x, y], [x, y + 40]);
    return (await modelOf(page)).nodes.map(({ meta }) => meta.position);
  };
  const [[x, y], ...others] = await move();
  assert.ok(x === 60 && y >= 80 && y < 100, `${x}, ${y}`);
  assert.equal(await settledValue(page), value);
  await page.evaluate(() => document.querySelector("#report section").setAttribute("data-old", ""));
  assert.deepEqual((await move()).slice(1), others);
  assert.equal(await page.locator("#report [data-old]").count(), 1);
  for (const _ of [1, 2]) await button(page, "Undo").click();
  assert.equal(await textOf(page), file);
  assert.deepEqual(errors, []);
});

test("a finger selects, drags and connects", needsBrowser, async (t) => {
  const { page, errors } = await open(t, "model.html", PHONE);
  const session = await page
    .context()
    .newCDPSession(page)
    .catch(() => undefined);
  if (!session) return t.skip("only Chromium can be sent a touch that moves");
  const swipe = async (from, to) => {
    const touch = (type, ...points) =>
      session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y]) => ({ x, y })) });
    await touch("touchStart", from);
    for (const share of [0.25, 0.5, 0.75, 1])
      await touch(
        "touchMove",
        from.map((at, k) => at + share * (to[k] - at)),
      );
    await touch("touchEnd");
  };
  await button(page, "Blank").tap();
  for (const kind of ["chance", "utility"]) await button(page, `Add a ${kind}`).tap();
  await page.$eval("#diagram", (diagram) => diagram.scrollIntoView());
  const middle = (name, part) => middleOf(node(page, name).locator(part));
  const [x, y] = await middle("Utility", ".body");
  await swipe([x, y], [x, y + 100]);
  await swipe(await middle("Chance", ".handle"), await middle("Utility", ".body"));
  await node(page, "Chance").locator(".name").tap();
  assert.equal(await field(page, "Name").inputValue(), "Chance");
  const [chance, utility] = (await modelOf(page)).nodes;
  assert.deepEqual(utility.parents, ["Chance"]);
  assert.ok(utility.meta.position[1] - chance.meta.position[1] >= 100);
  assert.deepEqual(errors, []);
});

test("a link never replaces the reader's work, and a bad one says so", needsBrowser, async (t) => {
  const { page } = await open(t, "model.html");
  const address = page.url();
  const linkTo = (draft) => `${address}#model=${deflateSync(JSON.stringify(draft)).toString("base64url")}`;
  await type(page, JSON.stringify({ ...umbrella(), title: "Mine" }));
  const good = linkTo({ text: JSON.stringify(oil()), choices: { Test: "yes", Result: "closed" } });
  for (const [link, message] of [
    [good.slice(0, -9), "This link is damaged"],
    [linkTo({ text: " ".repeat(5e6), choices: {} }), "holds more than a link may"],
    [linkTo({ text: 1, choices: {} }), "This link is damaged"],
    [good + "A".repeat(60_000), "holds more than a link may"],
  ]) {
    await page.goto(link);
    await notice(page, message);
    assert.equal(await settledValue(page), "77.7");
  }
  await page.goto(good);
  await page.locator("#value", { hasText: "77.5" }).waitFor();
  assert.equal(page.url(), address);
  await page.getByText("Earlier work (1)").click();
  await page.getByRole("button", { name: /^Mine/ }).click();
  assert.equal(await settledValue(page), "77.7");
});
