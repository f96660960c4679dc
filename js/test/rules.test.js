// Policies over numbers, as rules, grids and heat maps. Each is read back, and must give the table that it came from.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawStrategy } from "limid/draw";
import { rangeStates } from "../../dist/numbers.js";
import { numericParts } from "../../dist/rules.js";
import { dice } from "./support.js";

const tree = ([states, ...others], act, seen = []) =>
  states
    ? Object.fromEntries(states.map((state) => [state, tree(others, act, [...seen, state])]))
    : String(act(...seen));

function partsOf(domains, act, occurs = () => true) {
  const policy = { observes: Object.keys(domains), choose: tree(Object.values(domains), act) };
  return numericParts("D", policy, new Map(Object.entries(domains)), occurs, Infinity);
}

/** Runs a text such as "3 ≤ X ≤ 7" or "62 − X" at a value. */
function read(text, x) {
  const code = text
    .replace(/^up to \S+ /, "")
    .replace(/^(\S+) ≤ X/, "$1 ≤ X && X")
    .replace(" = ", " == ");
  return new Function("X", `return ${code.replaceAll("≤", "<=").replaceAll("≥", ">=").replaceAll("−", "-")}`)(
    Number(x),
  );
}

const covers = (span, x) =>
  read(/^[≤≥]/.test(span) ? `X ${span}` : span.replace(/^(\S+)(?: to (\S+))?$/, (_, a, b = a) => `${a} ≤ X ≤ ${b}`), x);

test("a range has the states that JavaScript prints, without noise", () => {
  assert.deepEqual(rangeStates([-0.3, 0.3, 0.1]), ["-0.3", "-0.2", "-0.1", "0", "0.1", "0.2", "0.3"]);
  assert.deepEqual(rangeStates([0, 3e-7, 1e-7]), ["0", "1e-7", "2e-7", "3e-7"]);
  assert.deepEqual(rangeStates([0, 1e12]), []);
});

test("a reorder rule takes two sentences, in any order of the states", () => {
  const X = rangeStates([-60, 100]).reverse();
  assert.deepEqual(
    partsOf({ X }, (x) => (x <= 14 ? 62 - x : 0)),
    ["X ≤ 14: up to 62 (62 − X).", "Otherwise 0."],
  );
  assert.deepEqual(
    partsOf({ X }, (x) => Math.max(x - 40, 0)),
    ["X ≤ 40: 0.", "Otherwise X − 40."],
  );
  assert.equal(
    partsOf({ X: [...X, "many"] }, (x) => x > 3),
    undefined,
  );
});

test("every rule gives the action of every state that can occur", () => {
  const roll = dice(7);
  for (let trial = 0; trial < 200; trial++) {
    const X = rangeStates(trial % 2 ? [-9, 20] : [-0.9, 2, 0.1]);
    let [slope, constant] = [0, 0];
    const actions = new Map(
      X.map((x) => {
        if (roll(6) === 0) [slope, constant] = [roll(3) - 1, roll(5) - 2];
        return [x, Number((constant + slope * x).toFixed(1))];
      }),
    );
    const possible = X.filter(() => trial % 3 > 0 || roll(4) > 0);
    const sentences = partsOf(
      { X },
      (x) => actions.get(x),
      ([x]) => possible.includes(x),
    );
    const clauses = sentences.map((text) =>
      text
        .slice(0, -1)
        .replace(/^(Otherwise|Always)/, "true:")
        .split(": "),
    );
    for (const x of sentences.at(-1).startsWith("Rows") ? possible : X) {
      const [, action] = clauses.find(([condition]) => read(condition, x));
      assert.ok(Math.abs(read(action, x) - actions.get(x)) < 1e-9, `${x} in ${sentences.join(" ")}`);
    }
  }
});

test("two numeric observations make a grid, and others make merged rows", () => {
  const [X, Y] = [rangeStates([0, 30]), rangeStates([0, 9])];
  const act = (x, y) => (Number(x) + 2 * Math.min(y, 4) < 12 ? "go" : "stay");
  const [{ head, rows }] = partsOf({ X, Y }, act);
  assert.deepEqual([head, rows.length], [["X ↓ Y →", "0", "1", "2", "3", "≥ 4"], 6]);
  const [merged] = partsOf({ X, Sky: ["dry", "wet"] }, (x, sky) => act(x, sky === "wet" ? 1 : 0));
  assert.equal(merged.rows.length, 4);
  for (const x of X) {
    const [, cells] = rows.find(([[span]]) => covers(span, x));
    for (const y of Y) assert.equal(cells[head.slice(1).findIndex((span) => covers(span, y))], act(x, y));
    assert.deepEqual(merged.rows.find(([[sky, span]]) => sky === "wet" && covers(span, x))[1], [act(x, 1)]);
  }
});

test("the drawing has the same rule, or a heat map in which names stay text", () => {
  const drawn = (observes, most, act) => {
    const states = rangeStates([0, most]);
    const nodes = [
      ...observes.map((name) => ({ name, type: "chance", states, table: states.map(() => 1 / states.length) })),
      { name: "D", type: "decision", states, parents: observes },
    ];
    return drawStrategy(
      { nodes },
      {
        D: {
          observes,
          choose: tree(
            observes.map(() => states),
            act,
          ),
        },
      },
    );
  };
  assert.match(
    drawn(["X"], 50, (x) => (x < 9 ? 30 - x : 0)),
    /If X is ≤ 8, D: up to 30 \(30 − X\)\. If X is ≥ 9, D: 0\./,
  );
  const small = drawn(["<b>", "Y"], 9, (x, y) => Number(x > 3 && y > 6));
  assert.equal(small.match(/<rect [^>]*><title>/g).length, 4);
  assert.match(small, /<title>If &#60;b&#62; is ≥ 4 and Y is ≥ 7, D: 1\.</);
  const large = drawn(["X", "Y"], 150, (x, y) => Number(Number(x) > Number(y)));
  assert.ok(large.match(/<rect /g).length < 400 && Number(/ width="(\d+)"/.exec(large)[1]) < 900);
});
