// The model page's figures, evidence and report.

import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { endless, hostile, oil, readJson, root } from "../support.js";
import {
  button,
  headline,
  isOnScreen,
  open,
  openFile,
  PHONE,
  setRisk,
  settledValue,
  state,
  type,
} from "./demo-site.js";
import { needsBrowser } from "./support.js";

const summary = (page, name) => page.locator(`dt:text-is("${name}") + dd`).textContent();

async function solved(page, model) {
  await type(page, JSON.stringify(model));
  return settledValue(page);
}

const lottery = (chances, payoffs) => ({
  nodes: [
    { name: "Draw", type: "chance", states: payoffs.map((_, i) => `s${i}`), table: chances },
    { name: "Prize", type: "utility", parents: ["Draw"], table: payoffs },
  ],
});

/** Too wide for an exact value: each node leans towards its neighbours above and to the left. */
function grid(side) {
  const nodes = Array.from({ length: side * side }, (_, i) => {
    const parents = [...(i % side ? [i - 1] : []), ...(i >= side ? [i - side] : [])].map((parent) => `n${parent}`);
    const table = [[0.5], [0.8, 0.3], [0.9, 0.6, 0.5, 0.2]][parents.length].flatMap((p) => [p, 1 - p]);
    return { name: `n${i}`, type: "chance", states: ["a", "b"], parents, table };
  });
  return { nodes: [...nodes, { name: "Prize", type: "utility", parents: [nodes.at(-1).name], table: [500, 100] }] };
}

test("a click sets evidence, and one that is refused leaves the rest standing", needsBrowser, async (t) => {
  const { page, errors } = await open(t, "model.html");
  await state(page, "Result", "closed").click();
  await page.getByRole("alert").getByText("depends on the decision Test").waitFor();
  assert.equal(await headline(page), "22.5");
  for (const [node, name, expected] of [
    ["Test", "yes", "22.5, given Test = yes"],
    ["Result", "none", "22.5, given Test = yes"],
    ["Result", "closed", "77.5, given Test = yes, Result = closed"],
    ["Result", "closed", "22.5, given Test = yes"],
  ]) {
    await state(page, node, name).press("Enter");
    assert.equal(await headline(page), expected);
    assert.match(await page.evaluate("document.activeElement.textContent"), new RegExp(`^${name} `));
  }
  assert.equal(await state(page, "Test", "yes").getAttribute("aria-pressed"), "true");
  assert.deepEqual(errors, []);
});

test("evidence stays through quick clicks, edits and a reload, and goes in any order", needsBrowser, async (t) => {
  const { page, errors } = await open(t, "model.html");
  const clicks = [
    await state(page, "Test", "yes").elementHandle(),
    await state(page, "Result", "closed").elementHandle(),
  ];
  await page.evaluate((states) => states.map((state) => state.click()), clicks);
  assert.equal(await headline(page), "77.5, given Test = yes, Result = closed");

  const richer = JSON.stringify(oil()).replace("200", "212");
  await type(page, richer.replaceAll("closed", "shut"));
  await settledValue(page);
  assert.equal(await page.textContent("#given"), ", given Test = yes");
  assert.match(await page.textContent("#findings"), /Result = closed \(not in this model/);
  await type(page, richer);
  assert.equal(await headline(page), "82.5, given Test = yes, Result = closed");
  await page.reload();
  assert.equal(await headline(page), "82.5, given Test = yes, Result = closed");

  await button(page, "Withdraw Test = yes").click();
  assert.equal(await headline(page), "24.66");
  assert.match(await page.textContent("#notice"), /Withdrawn too.*Result/);
  assert.deepEqual(errors, []);
});

test("a file's findings are shown, and are withdrawn one by one or all at once", needsBrowser, async (t) => {
  const { page, errors } = await open(t, "model.html");
  const both = "77.5, given Test = yes, Result = closed";
  await solved(page, { ...oil(), evidence: { Test: "yes", Result: "closed" } });
  assert.equal(await headline(page), both);
  assert.equal(await summary(page, "Evidence"), "Test = yes, Result = closed");
  for (const [name, expected] of [
    ["Withdraw Result = closed (saved in the file)", "22.5, given Test = yes"],
    ["Back to the file's findings", both],
    ["Withdraw all", "22.5"],
  ]) {
    await button(page, name).click();
    assert.equal(await headline(page), expected);
  }

  await openFile(page, "hostile.json", JSON.stringify({ ...hostile(), evidence: { ["__proto__"]: "constructor" } }));
  await state(page, "__proto__", "<img src=x>").click();
  assert.equal(await headline(page), "1, given __proto__ = <img src=x>");
  await button(page, "Withdraw __proto__ = <img src=x>").click();
  assert.equal(await headline(page), "1.75");
  assert.deepEqual(errors, []);
});

test("close figures differ, a mean of 0 is 0, and a simulated model has one value", needsBrowser, async (t) => {
  const { page } = await open(t, "model.html");
  assert.equal(await solved(page, lottery([0.5, 0.5], [1000001, 1000004])), "1000002.5");
  assert.equal(await summary(page, "Expected utility"), "1000002.5");
  assert.deepEqual(await page.locator('section:has(h2:text-is("Risk")) td:first-child').allTextContents(), [
    "1000001",
    "1000004",
  ]);

  assert.equal(await solved(page, lottery([0.1, 0.2, 0.7], [7, 0, -1])), "0");
  assert.doesNotMatch(await page.textContent("main"), /\de-1\d/);

  const value = await solved(page, grid(36));
  assert.equal(await summary(page, "Expected utility"), value + (await page.textContent("#doubt")));
  assert.match(await page.textContent("#status"), /simulated/);
  assert.equal(await page.locator("svg text", { hasText: /^Mean \d/ }).textContent(), `Mean ${value}`);
});

test("Stop keeps the best strategy so far, with its report", needsBrowser, async (t) => {
  const { page } = await open(t, "model.html");
  await settledValue(page);
  await page.evaluate(() =>
    new MutationObserver((_, observer) => {
      if (!/\d/.test(document.querySelector("#value").textContent)) return;
      observer.disconnect();
      window.atStop = [
        document.querySelector("#status").textContent,
        document.querySelector("progress").checkVisibility(),
      ];
      document.querySelector("#stop").click();
    }).observe(document.querySelector("#value"), { childList: true }),
  );
  await openFile(page, "maze.json", JSON.stringify(endless()));
  await page.getByText("Stopped early").waitFor();
  assert.equal(await summary(page, "Expected utility"), await settledValue(page));
  assert.deepEqual(await page.evaluate("atStop"), ["Solving…", true]);
  assert.match(await page.textContent("#status"), /^The best found/);
  assert.ok(Number(await settledValue(page)) > 0);
  assert.ok(await page.isHidden("#stop"));
  await page.getByRole("heading", { name: "d14", level: 2 }).click();
  await page.locator("#policies details:last-child .action").first().waitFor();
});

test("Stop during the report keeps the answer, and the report can be asked for again", needsBrowser, async (t) => {
  const downloads = new EventEmitter();
  const held = once(downloads, "held");
  const prepare = (page) => page.context().route("**/limid-analysis*.wasm", () => downloads.emit("held"), { times: 1 });
  const { page } = await open(t, "model.html", { prepare });
  await held;
  await page.getByText("Analysing the strategy").waitFor();
  await button(page, "Stop").click();
  assert.equal(await settledValue(page), "22.5");
  assert.match(await page.textContent("#status"), /^Proven optimal.*Stopped before the report/);
  await button(page, "Try again").click();
  assert.equal(await summary(page, "Expected utility"), "22.5");
});

test("a large report is folded, and every state can be clicked", needsBrowser, async (t) => {
  const { page } = await open(t, "model.html");
  const payoffs = Array.from({ length: 20 }, (_, i) => i);
  const { nodes } = lottery(
    payoffs.map(() => 0.05),
    payoffs,
  );
  for (let i = 0; i < 60; i++) nodes.push({ name: `Pick ${i}`, type: "decision", states: ["a", "b"] });
  await solved(page, { recall: "limited", nodes });
  assert.equal(await page.getByRole("img", { name: "The policy of" }).count(), 4);
  assert.equal(await page.locator(".marginals > :visible").count(), 24);
  await page.getByText("8 more states").click();
  await state(page, "Draw", "s19").click();
  assert.equal(await headline(page), "19, given Draw = s19");
  assert.equal(await page.getByRole("group", { name: "Draw", exact: true }).getByRole("button").count(), 20);
});

test("long names that differ late read differently in the diagram", needsBrowser, async (t) => {
  const { page } = await open(t, "model.html");
  const names = ["north", "south"].map((end) => `${"The pressure in the main pipe, ".repeat(4)}${end}`);
  await solved(page, { nodes: names.map((name) => ({ name, type: "chance", states: ["a", "b"], table: [0.5, 0.5] })) });
  const lines = await page.locator('section:has(h2:text-is("The model")) svg text').allTextContents();
  for (const end of ["north", "south"]) assert.match(lines.join(" "), new RegExp(end));
});

test("a tree is solved, drawn, and takes evidence", needsBrowser, async (t) => {
  const { page, errors } = await open(t, "model.html");
  assert.equal(await solved(page, readJson("examples/oil-tree.json")), "22.5");
  await page.locator('section:has(h2:text-is("The tree")) svg').waitFor();
  await state(page, "Test", "no").click();
  assert.equal(await settledValue(page), "20");
  assert.deepEqual(errors, []);
});

test("on a dark phone the drawings are dark and legible, and the status is in view", needsBrowser, async (t) => {
  const { page } = await open(t, "model.html", PHONE);
  await settledValue(page);
  assert.ok((await page.evaluate("document.documentElement.scrollWidth")) <= 360);
  assert.ok(await isOnScreen(page.locator("#status")));
  assert.ok(await isOnScreen(page.locator("#description", { hasText: "seismic test" })));
  const cutOff = () =>
    page.$$eval(".cm-scroller, .table, .scroll, .drawing", (frames) =>
      frames
        .filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth)
        .map((frame) => frame.querySelector("title")?.textContent ?? frame.textContent),
    );
  assert.deepEqual(
    (await cutOff()).filter((title) => !/^(The oil|The policy|Decision tree)/.test(title)),
    [],
  );
  const figures = await page.$$eval("figure", (all) =>
    all.map((figure) => {
      const [hint, frame] = figure.children;
      return {
        scrolls: frame.scrollWidth > frame.clientWidth,
        hinted: hint.clientHeight > 0,
        scale: figure.querySelector("svg").getScreenCTM().a,
        paper: getComputedStyle(figure.querySelector("rect")).fill,
      };
    }),
  );
  assert.deepEqual(new Set(figures.map(({ scrolls }) => scrolls)), new Set([true, false]));
  for (const { scrolls, scale, ...look } of figures) {
    assert.deepEqual(look, { hinted: scrolls, paper: "rgb(26, 32, 44)" });
    assert.ok(scale > 0.74, `${scale}`);
  }
});

test("the page shows criteria, a frontier, and the answer under a budget or risk", needsBrowser, async (t) => {
  const { page, errors } = await open(t, "model.html");
  const enter = async (field, text) => {
    await page.getByLabel(field, { exact: true }).fill(text);
    await page.getByLabel(field, { exact: true }).press("Enter");
    return settledValue(page);
  };
  const pictures = () => page.getByRole("img", { name: /^(Efficient frontier|Acceptability curves)/ }).count();
  await button(page, "Frontier").click();
  assert.equal(await settledValue(page), "273000");
  assert.equal(await page.textContent("#details"), "Expected cost: 9600. Expected years: 11.304.");
  assert.equal(await pictures(), 2);
  await page.getByText("price is 25000 cost for one unit of years. At that price, #3 is the best").waitFor();
  const rowsOf = (title) =>
    page.$$eval(`section:has(h2:text-is("${title}")) tbody tr`, (rows) =>
      rows.map(({ cells }) => [...cells].map((cell) => cell.textContent)),
    );
  const numbers = new Map((await rowsOf("The frontier")).map((cells) => [cells.at(-1), cells[0]]));
  const contenders = await rowsOf("Strategies over the draws");
  assert.equal(contenders[0][0], "3");
  for (const cells of contenders) {
    assert.ok(numbers.has(cells.at(-1)) ? cells[0] === numbers.get(cells.at(-1)) : cells[0] > numbers.size, `${cells}`);
  }

  await page.getByText("Constraints and risk").click();
  await button(page, "Add a constraint").click();
  await page.getByLabel("Limit, in constraint 1").selectOption("the cost");
  await enter("At most, in constraint 1", "5000");
  assert.equal(await summary(page, "Limit on cost (at most 5000)"), "2780");
  await page.getByLabel("Always find the frontier").check();
  await settledValue(page);
  assert.equal(await pictures(), 2);
  assert.deepEqual(
    (await rowsOf("The frontier")).map(([, cost]) => cost),
    ["0", "2780", "800"],
  );
  assert.deepEqual(
    (await rowsOf("Strategies over the draws")).map(([number]) => number),
    ["2", "1", "3"],
  );

  await setRisk(page, "cvar", 0.5);
  const objective = await settledValue(page);
  assert.deepEqual([await page.textContent("#measure"), await page.textContent("#bound")], ["Objective", objective]);
  await setRisk(page, "cvar", "half");
  assert.match(await page.textContent("#notice"), /"Worst share" must be a number, and half is none/);

  await button(page, "Budget").click();
  assert.equal(await page.getByLabel("Attitude to risk").inputValue(), "neutral");
  assert.deepEqual(errors, []);
});

test("a Markov model keeps its own cycles after a POMDP", needsBrowser, async (t) => {
  const { page } = await open(t, "model.html");
  const valve = readFileSync(join(root, "core/format/testdata/valve.pgmx"), "utf8");
  await button(page, "Tiger").click();
  await type(page, valve);
  const pasted = await settledValue(page);
  await openFile(page, "valve.pgmx", `${valve}\n`);
  await page.waitForFunction(() => document.querySelector("#horizon").value === "");
  assert.equal(await settledValue(page), pasted);
  await page.locator('[aria-label="Fails_5"]').waitFor({ state: "attached" });
});
