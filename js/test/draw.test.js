import assert from "node:assert/strict";
import { test } from "node:test";
import { analyze, solve, tornado } from "limid";
import { drawModel, drawRisk, drawSensitivity, drawStrategy, drawTornado } from "limid/draw";
import { command, oil, run } from "./support.js";

const texts = (svg) => [...svg.matchAll(/<text[^>]*>([^<]*)</g)].map(([, text]) => text);
const chain = (length) =>
  Array.from({ length }, (_, i) => ({ name: `n${i}`, type: "chance", parents: i ? [`n${i - 1}`] : [] }));

test("the diagram has the usual shapes, and says what it shows", () => {
  const svg = drawModel(oil(), { evidence: { Test: "yes" } });
  const count = (pattern) => svg.split(pattern).length - 1;
  assert.deepEqual(["<ellipse", 'rx="2"', "<polygon", 'class="arc"', "dasharray"].map(count), [2, 2, 2, 7, 2]);
  assert.match(
    svg,
    /^<svg[^>]* role="img"[^>]*><title>The oil wildcatter<\/title><desc>.*Drill: decision, observes Test, Result\./,
  );
  assert.ok(texts(svg).includes("= yes"));
});

test("equal branches are merged, and an observation that makes no difference is left out", async () => {
  const merged = texts(drawStrategy(oil(), (await solve(oil())).strategy, { decisions: ["Drill"] }));
  assert.ok(merged.some((text) => text.startsWith("closed, open")));
  const branch = { closed: "yes", open: "no", diffuse: "no", none: "no" };
  const { nodes } = oil();
  nodes[2].table = Array(24).fill(0.25);
  const Drill = { observes: ["Test", "Result"], choose: { yes: branch, no: { ...branch } } };
  assert.deepEqual(texts(drawStrategy({ nodes }, { Drill })).sort(), [
    "Drill: no",
    "Drill: yes",
    "Result",
    "closed",
    "open, diffuse, none",
  ]);
});

test("a large policy is cut off at 64 leaves", () => {
  const nodes = chain(10).map((node) => ({ ...node, states: ["a", "b"] }));
  const parity = (depth, odd) =>
    depth === 10 ? String(odd) : { a: parity(depth + 1, odd), b: parity(depth + 1, !odd) };
  const svg = drawStrategy(
    { nodes },
    { D: { observes: nodes.map(({ name }) => name), choose: parity(0, false) } },
    { decisions: ["D"] },
  );
  assert.equal(texts(svg).filter((text) => text === "… depends on n6").length, 64);
});

test("a promise, or the result of another call, is refused", async () => {
  const pending = solve(oil());
  for (const wrong of [pending, await pending, undefined]) {
    assert.throws(() => drawStrategy(oil(), wrong), { code: "invalid_strategy" });
    for (const draw of [drawRisk, drawSensitivity, drawTornado]) {
      assert.throws(() => draw(wrong), { code: "invalid_option", message: /needs the result of/ });
    }
  }
});

test("what cannot be drawn is refused", () => {
  for (const [model, code] of [
    [undefined, "invalid_model"],
    [{ nodes: [{ name: "A", type: "random" }] }, "invalid_model"],
    [{ nodes: [{ name: "A", type: "chance", parents: ["B"] }] }, "invalid_model"],
    [{ nodes: [{ name: "A", type: "chance", parents: ["A"] }] }, "invalid_model"],
    [{ nodes: chain(1001) }, "too_large"],
    [{ nodes: chain(2400).reverse() }, "too_large"],
    [{ nodes: chain(1e5) }, "too_large"],
  ]) {
    assert.throws(() => drawModel(model), { name: "LimidError", code });
  }
  assert.throws(() => drawStrategy(oil(), { Test: "yes" }), { code: "invalid_strategy" });
  assert.equal(texts(drawModel({ nodes: chain(1000).reverse() })).length, 1000);
  assert.match(drawModel({ nodes: [] }), /^<svg[^>]* width="\d+" height="\d+"/);
});

/** A draw between payoffs, which one may also refuse for the first of them. */
const gamble = (chances, payoffs) => ({
  nodes: [
    { name: "Draw", type: "chance", states: payoffs.map((_, i) => `s${i}`), table: chances },
    { name: "Play", type: "decision", states: ["yes", "no"] },
    { name: "Prize", type: "utility", parents: ["Play", "Draw"], table: [payoffs, payoffs.map(() => payoffs[0])] },
  ],
});

/** The report in a terminal and as a page, and the drawings by themselves. */
async function renderings(model) {
  const report = (...flags) =>
    run(process.execPath, [command, "analyze", "-", ...flags], { input: JSON.stringify(model) });
  return [report(), report("--html"), drawRisk(await analyze(model)) + drawTornado(await tornado(model))];
}

test("figures that differ are written differently", async () => {
  for (const [low, mean, high] of [
    [1000001, 1000002.5, 1000004],
    [123456789001, 123456789002.5, 123456789004],
    [1.00000001, 1.000000025, 1.00000004],
  ]) {
    for (const text of await renderings(gamble([0.5, 0.5], [low, high]))) {
      const figures = text.match(/\d[\d.]*\d/g).map(Number);
      for (const figure of [low, mean, high]) assert.ok(figures.includes(figure), `${figure} in ${text}`);
    }
  }
});

test("what rounding leaves of 0 is written as 0, and a small value as itself", async () => {
  const fair = gamble([0.7, 0.2, 0.1], [-1, 0, 7]);
  assert.notEqual((await analyze(fair)).expectedUtility, 0);
  for (const text of await renderings(fair)) assert.doesNotMatch(text, /\de-1\d/);
  for (const text of await renderings(gamble([1, 1e-18], [0, 1]))) assert.match(text, /(utility|Mean) +1e-18/);
  const shunned = gamble([0.5, 0.5], [0, 10]);
  shunned.nodes.push({ name: "Fine", type: "utility", parents: ["Play"], table: [0, -1e30] });
  for (const text of await renderings(shunned)) assert.match(text, /(utility|Mean) +5\b/);
});

test("long names never read alike", () => {
  const names = ["north", "south"].flatMap((side) => [
    `The pressure in the second boiler, ${side}`,
    `The pressure in the far ${side} boiler of the second hall`,
  ]);
  const nodes = names.map((name) => ({ name, type: "decision", states: ["a"] }));
  const strategy = Object.fromEntries(names.map((name) => [name, { observes: [], choose: "a" }]));
  for (const svg of [drawModel({ nodes }), drawStrategy({ nodes }, strategy)])
    assert.equal(new Set(texts(svg)).size, 4);
});
