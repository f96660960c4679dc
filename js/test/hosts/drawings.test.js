// Has a browser measure the drawings, with its own fonts and its own geometry.

import assert from "node:assert/strict";
import { test } from "node:test";
import { analyze, frontier, rollback, sensitivity, tornado, trace, uncertainty } from "limid";
import {
  drawAcceptability,
  drawFrontier,
  drawModel,
  drawPlane,
  drawRisk,
  drawSensitivity,
  drawStrategy,
  drawTornado,
  drawTrace,
  drawTree,
  drawValueOfInformation,
} from "limid/draw";
import { maze } from "limid/maze";
import { paperMaze } from "../../../examples/paper-mazes.js";
import { pigs } from "../../../examples/pigs.js";
import { randomTree, uniform } from "../../bench/support/trees.js";
import { dice, hostile, hostileTrade, oil, readJson } from "../support.js";
import { needsBrowser, openPage } from "./support.js";

function tangle(size) {
  const [roll, nodes] = [dice(7), []];
  for (let i = 0; i < size; i++) {
    const recent = nodes.filter(({ type }) => type !== "utility").slice(-25);
    nodes.push({
      name: `${["Demand", "MARKET WIDTH", "R&D", "Regulatory approval in every member state"][roll(4)]} ${i}`,
      type: i < 8 ? "chance" : ["chance", "chance", "decision", "utility"][roll(4)],
      parents: i < 8 ? [] : Array.from({ length: 1 + roll(3) }, () => recent[roll(recent.length)].name),
    });
  }
  return { nodes };
}

/** Runs in the page. Lists what overlaps, or sticks out of its shape or the picture. */
function faults(source) {
  const parsed = new DOMParser().parseFromString(source, "image/svg+xml");
  if (parsed.querySelector("parsererror, script, img") || source.includes("NaN")) return ["not a plain picture"];
  document.body.replaceChildren(parsed.documentElement);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const [texts, shapes, frame] = [
    all("text"),
    all(".node > :is(ellipse, rect, polygon)"),
    all("svg > rect")[0].getBBox(),
  ];
  const corners = ({ x, y, width, height }) =>
    [0, 1, 2, 3].map((i) => ({ x: x + (i & 1) * width, y: y + (i >> 1) * height }));
  const meet = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  const boxOf = (element) => {
    const box = element.getBBox();
    // A legend of several rows moves a chart down.
    if (!element.closest(".node")) box.y += element.getCTM().f;
    return box;
  };
  const boxes = new Map([...texts, ...shapes].map((element) => [element, boxOf(element)]));
  const found = [];
  for (const [element, box] of boxes) {
    const name = element.textContent || element.parentNode.textContent;
    const own = element.parentNode.matches(".node") ? [...element.parentNode.children] : [element];
    if ([...boxes].some(([other, its]) => !own.includes(other) && meet(box, its))) found.push(`${name} overlaps`);
    if (corners(box).some(({ x, y }) => x < 0 || y < 0 || x > frame.width || y > frame.height))
      found.push(`${name} is cut off`);
    const shape = texts.includes(element) && own.find((sibling) => shapes.includes(sibling));
    if (shape && !corners(box).every((corner) => shape.isPointInFill(corner))) found.push(`${name} sticks out`);
  }
  for (const arc of all(".arc > :first-child")) {
    for (let along = 3; along < arc.getTotalLength(); along += 8) {
      const point = arc.getPointAtLength(along);
      const dot = { x: point.x, y: point.y, width: 0, height: 0 };
      if (shapes.some((shape) => meet(dot, boxes.get(shape)) && shape.isPointInFill(point)))
        found.push("an arc crosses a node");
    }
  }
  return found;
}

test("nothing overlaps in any drawing", needsBrowser, async (t) => {
  const drawings = { tangle: drawModel(tangle(100)), evidence: drawModel(oil(), { evidence: { Result: "diffuse" } }) };
  const rich = oil();
  rich.nodes[5].table.yes = [-7e11, 5e11, 2e12];
  const sure = { nodes: [{ name: "Prize", type: "utility", table: [3] }] };
  const models = { oil: oil(), pigs: pigs(3, "full"), maze: maze(paperMaze(1)), hostile: hostile(), rich, sure };
  for (const [name, model] of Object.entries(models)) {
    const analysis = await analyze(model, { workLimit: 1e8 });
    drawings[`${name}'s diagram`] = drawModel(model);
    drawings[`${name}'s strategy`] = drawStrategy(model, analysis.strategy);
    drawings[`${name}'s risk`] = drawRisk(analysis);
    if (name === "maze") continue;
    drawings[`${name}'s tree`] = drawTree(await rollback(model));
    const ranking = await tornado(model);
    const { node, given, state, from, to } = ranking.bars[0];
    drawings[`${name}'s tornado`] = drawTornado(ranking);
    drawings[`${name}'s curve`] = drawSensitivity(await sensitivity(model, { node, given, state, from, to }));
  }
  for (const [name, model, effect, workLimit] of [
    ["therapies", readJson("examples/therapies.json"), "years"],
    ["screening", readJson("examples/screening.json"), "qaly", 4e9],
    ["hostile", hostileTrade(), "__proto__"],
  ]) {
    const options = { cost: Object.keys(model.criteria).find((name) => name !== effect), effect, workLimit };
    drawings[`${name}'s frontier`] = drawFrontier(await frontier(model, options), options);
    const unsure = await uncertainty(model, { ...options, draws: 100, samples: true });
    drawings[`${name}'s curves`] = drawAcceptability(unsure);
    for (const maxWidth of [260, undefined]) {
      drawings[`${name}'s plane at ${maxWidth}`] = drawPlane(unsure, { ...options, price: 30000, maxWidth });
      drawings[`${name}'s research at ${maxWidth}`] = drawValueOfInformation(unsure, { price: 30000, maxWidth });
      if (model.steps)
        drawings[`${name}'s trace at ${maxWidth}`] = drawTrace(await trace(model, { workLimit: 1e7 }), { maxWidth });
    }
  }
  const tree = randomTree(uniform(1), { leaves: 60, variables: 20 });
  const wordy = JSON.parse(
    JSON.stringify(tree).replaceAll('"V', '"WIDE MARKET ').replaceAll('"a"', '"Approved in every member state"'),
  );
  drawings["a tree as it was written"] = drawTree({ tree: wordy });
  drawings["a tree of 60 leaves"] = drawTree(await rollback({ tree: wordy }));
  const { page } = await openPage(t);
  for (const [name, svg] of Object.entries(drawings)) assert.deepEqual(await page.evaluate(faults, svg), [], name);
});
