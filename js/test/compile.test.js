import assert from "node:assert/strict";
import { test } from "node:test";
import * as here from "limid";
import * as worker from "limid/worker";
import {
  assertClose,
  assertSame,
  endless,
  hostile,
  machine,
  oil,
  oilWithCriteria,
  runModule,
  umbrella,
} from "./support.js";

const QUESTIONS = {
  solve: [{ evidence: { Oil: { dry: 0.5, wet: 1 } } }],
  bound: [],
  evaluate: [{ Test: "yes", Drill: (seen) => (Object.values(seen).includes("diffuse") ? "no" : "yes") }],
  marginals: [{ evidence: { Test: "yes", Result: ["open", "closed"] } }],
  analyze: [{ alpha: 0.3 }],
  valueOfInformation: [{ node: "Oil", decision: "Drill" }],
  rankObservations: [{ decision: "Drill" }],
  sensitivity: [{ node: "Oil", state: "dry" }],
  tornado: [],
  uncertainty: [{ draws: 30 }],
  frontier: [{ cost: "cost", effect: "gain" }],
  trace: [{ steps: 3 }],
  rollback: [{ depth: 2 }],
  unroll: [],
  serialize: [{ format: "json" }],
};

for (const [entry, api] of Object.entries({ limid: { ...here }, "limid/worker": { ...worker } })) {
  test(`${entry}: a compiled model has every function that takes one, with the same results`, async () => {
    const { dispose, ...methods } = await api.compile(oilWithCriteria());
    const expected = Object.keys(api).filter(
      (name) => !["compile", "configure", "createAgent", "decide", "parse", "LimidError"].includes(name),
    );
    assert.deepEqual(Object.keys(methods).sort(), expected);
    for (const [name, method] of Object.entries(methods)) {
      const [own, model] =
        name === "trace" ? [(await api.compile(machine())).trace, machine()] : [method, oilWithCriteria()];
      assertSame(await own(...QUESTIONS[name]), await api[name](model, ...QUESTIONS[name]));
    }
    dispose();
    assertSame(await (await api.compile(hostile())).marginals(), await api.marginals(hostile()));
  });

  test(`${entry}: neither changes to the model nor other calls reach it`, async () => {
    const model = oil();
    const compiling = api.compile(model);
    model.nodes[0].table.reverse();
    model.nodes[2].states.reverse();
    model.nodes.pop();
    const compiled = await compiling;
    await api.solve(endless(), { workLimit: 1e6 });
    assertClose((await compiled.solve()).expectedUtility, 22.5);
    assertClose((await compiled.evaluate(...QUESTIONS.evaluate)).expectedUtility, 22.5);
    assertClose((await compiled.analyze()).expectedUtility, 22.5);
  });

  test(`${entry}: a bad model is refused at once, and a disposed one clearly`, async () => {
    const model = umbrella();
    model.nodes[0].table = [0.5, 0.6];
    await assert.rejects(api.compile(model), { code: "invalid_model", message: /Weather/ });
    for (const wrong of [undefined, { nodes: [null] }])
      await assert.rejects(api.compile(wrong), { code: "invalid_model" });
    await assert.rejects(api.compile(oil(), { seed: 1 }), { code: "invalid_option", path: "seed" });
    const compiled = await api.compile(oil());
    await assert.rejects(compiled.solve({ evidence: { Oil: "damp" } }), { code: "invalid_option" });
    const { signal } = new AbortController();
    const pending = Array.from({ length: 6 }, () => compiled.analyze({ signal }));
    compiled.dispose();
    compiled.dispose();
    await assert.rejects(compiled.solve(), { code: "invalid_model", message: /disposed/ });
    for (const { expectedUtility } of await Promise.all(pending)) assertClose(expectedUtility, 22.5);
  });
}

const counting = `
  const memories = [];
  const { instantiate } = WebAssembly;
  WebAssembly.instantiate = async (...args) => {
    const instance = await instantiate(...args);
    memories.push(instance.exports.mem);
    return instance;
  };
  const { compile, solve } = await import("limid");
  const oil = ${JSON.stringify(oil())};`;

test("1,000 compiled models share an instance, and outlive its crash", () => {
  const script = `${counting}
    const bonus = (table) => ({ ...oil, nodes: [...oil.nodes, { name: "Bonus", type: "utility", table }] });
    const all = await Promise.all(Array.from({ length: 1000 }, (_, i) => compile(bonus([i]))));
    const right = async () => (await Promise.all(all.map((one) => one.solve()))).every((s, i) => Math.abs(s.expectedUtility - 22.5 - i) < 1e-9);
    console.log(await right(), memories.length);
    console.log(await solve(bonus(new Float64Array(9e6))).catch((error) => error.code));
    console.log(await right(), memories.length);`;
  assert.equal(runModule(script, "--wasm-max-mem-pages=1024"), "true 1\ntoo_large\ntrue 2\n");
});

for (const [way, free] of [
  ["dispose", "compiled.dispose()"],
  ["the garbage collector", ""],
]) {
  test(`over 10,000 rounds, ${way} keeps memory flat`, () => {
    const script = `${counting}
      const held = [];
      for (let round = 1; round <= 10_000; round++) {
        const compiled = await compile(oil);
        await compiled.solve();
        ${free};
        if (round % 250) continue;
        gc();
        await new Promise((resolve) => setTimeout(resolve));
        held.push(process.memoryUsage().heapUsed + memories.at(-1).buffer.byteLength);
      }
      console.log(JSON.stringify(held.slice(10)));`;
    const held = JSON.parse(runModule(script, "--expose-gc"));
    assert.ok(Math.max(...held) - held[0] < 8 * 2 ** 20, `bytes held: ${held}`);
  });
}
