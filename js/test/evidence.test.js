import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { analyze, bound, evaluate, parse, sensitivity, serialize, solve, valueOfInformation } from "limid";
import { assertClose, command, hostile, oil } from "./support.js";

const closed = { Test: "yes", Result: "closed" };
const saved = () => ({ ...oil(), evidence: closed });
const limid = (...args) =>
  spawnSync(process.execPath, [command, ...args], { encoding: "utf8", input: JSON.stringify(saved()) });

test("a model's findings apply, and each result names them", async () => {
  const results = [await solve(saved()), await bound(saved()), await analyze(saved())];
  for (const { upperBound, evidence } of results) {
    assertClose(upperBound, 77.5);
    assert.deepEqual(evidence, closed);
  }
  assertClose((await evaluate(saved(), { Drill: "no" })).expectedUtility, -10);
  assert.deepEqual((await analyze(saved(), { strategy: { Drill: "no" } })).evidence, closed);
  assert.deepEqual((await solve(oil())).evidence, {});
});

test("the option overrides them node by node", async () => {
  for (const [evidence, value, applied] of [
    [{ Result: "diffuse" }, -10, { Test: "yes", Result: "diffuse" }],
    [{ Result: null }, 22.5, { Test: "yes" }],
    [{ Result: undefined }, 77.5, closed],
    [{ Test: "no", Result: null, Oil: null }, 20, { Test: "no" }],
  ]) {
    const result = await solve(saved(), { evidence });
    assertClose(result.expectedUtility, value);
    assert.deepEqual(result.evidence, applied);
  }
});

test("a withdrawn finding stays out of every solve of a study", async () => {
  const evidence = { Test: null, Result: null };
  assertClose((await analyze(saved(), { evidence })).expectedUtility, 22.5);
  const question = { node: "Oil", decision: "Test" };
  const information = await valueOfInformation(saved(), { ...question, evidence });
  assertClose(information.value, (await valueOfInformation(oil(), question)).value);
  await assert.rejects(valueOfInformation(saved(), question), /taken already/);
  const varied = { node: "Oil", state: "dry" };
  assert.deepEqual(await sensitivity(saved(), varied), await sensitivity(oil(), { ...varied, evidence: closed }));
});

test("wrong findings are refused by name", async () => {
  for (const [evidence, path, message] of [
    [{ Tset: "yes" }, "evidence.Tset", /Did you mean "Test"/],
    [{ Test: "yess" }, "evidence.Test", /Did you mean "yes"/],
    [{ Test: true }, "evidence.Test", /name of a state/],
    [["Test"], "evidence", /states by node/],
  ]) {
    await assert.rejects(solve({ ...oil(), evidence }), { code: "invalid_model", path, message });
  }
  await assert.rejects(solve(saved(), { evidence: { Reslt: null } }), /Did you mean "Result"/);
  await assert.rejects(solve(saved(), { evidence: { Result: "" } }), /use null/);
  await assert.rejects(solve(saved(), { evidence: { Test: "no" } }), /cannot occur.*saved findings.*Result/);
});

test("JSON keeps findings under any name, and a format that cannot is refused", async () => {
  const model = { ...hostile(), evidence: JSON.parse('{ "__proto__": "constructor" }') };
  const result = await solve(await parse(await serialize(model, { format: "json" })));
  assert.deepEqual([result.expectedUtility, Object.entries(result.evidence)], [2, [["__proto__", "constructor"]]]);
  for (const format of ["uai", "bifxml"]) {
    await assert.rejects(serialize(saved(), { format }), { code: "invalid_model", path: "evidence" });
  }
});

test("the command shows findings, and withdraws one", () => {
  for (const name of ["solve", "bound", "analyze"]) {
    assert.match(limid(name, "-").stdout, /Evidence +Result = closed, Test = yes\n/);
  }
  assert.match(limid("solve", "-", "--withdraw", "Result").stdout, /utility +22\.5\n.*Evidence +Test = yes\n/s);
  assert.deepEqual(JSON.parse(limid("convert", "-", "-", "--withdraw", "Result").stdout).evidence, { Test: "yes" });
  const { status, stderr } = limid("solve", "-", "--withdraw", "Oil");
  assert.match(stderr, /no finding on "Oil". It has findings on Result, Test/);
  assert.equal(status, 2);
});
