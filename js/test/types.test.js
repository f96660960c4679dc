import assert from "node:assert/strict";
import { test } from "node:test";
import { pages, programsOf, typeErrors } from "./support.js";

const prelude = `
  import { analyze, compile, createAgent, decide, evaluate, marginals, type Model, type Solution, type SolveOptions, type Strategy } from "limid";
  import { rankObservations, solve, valueOfInformation } from "limid";
  import { drawModel, drawRisk, drawStrategy } from "limid/draw";
  import * as worker from "limid/worker";
  const weather = { name: "Weather", type: "chance", states: ["dry", "rain"], table: [0.7, 0.3] } as const;
  const model = { nodes: [
    weather,
    { name: "Umbrella", type: "decision", states: ["take", "leave"], parents: ["Weather"] },
    { name: "Comfort", type: "utility", parents: ["Weather", "Umbrella"], table: [20, 100, 70, 0] },
  ] } as const;
  const { strategy } = await solve(model);
  const compiled = await compile(model);
  const stepped = { steps: 3, parameters: { p: { value: 0.5, beta: [1, 1] } }, nodes: [
    { name: "Pump", type: "chance", repeats: true, states: ["ok", "worn"], first: ["p", "1 - p"], previous: ["Pump"], noisyOr: { leak: "p", causes: [1] } },
    { name: "Fix", type: "decision", repeats: true, states: ["no", "yes"], parents: ["Pump"], policy: "rule" },
  ] } as const;
  const steps = (await solve(stepped)).strategy;
  declare const text: string;
`;

test("strict tsc rejects each misspelt name of a literal model", () => {
  const mistakes = [
    'solve({ nodes: [weather, { name: "D", type: "decision", states: ["a"], parents: ["Wether"] }] })',
    'solve({ nodes: [weather, { name: "U", type: "utility", parents: ["Wether"], table: ({ Weather }) => Weather.length }] })',
    'solve({ nodes: [weather, { name: "D", type: "decision", states: ["a"], parent: ["Weather"] }] })',
    'solve({ nodes: [weather], recal: "full" })',
    'solve({ nodes: [weather], evidence: { Weather: "wet" } })',
    'solve(model, { evidence: { Wether: "dry" } })',
    'solve(model, { evidence: { Weather: "wet" } })',
    'solve(model, { evidence: { Weather: ["dry", "wet"] } })',
    "solve(model, { evidence: { Weather: { dry: 1, wet: 2 } } })",
    'solve({ nodes: [{ name: "D", type: "decison", states: ["a"] }] })',
    'solve({ nodes: [{ name: "C", type: "chance", states: ["a"] }] })',
    "solve(model, { timelimit: 1 })",
    'compiled.solve({ evidence: { Weather: "dry", Umbrela: "take" } })',
    'worker.solve(model, { workers: 2, evidence: { Weather: "wet" } })',
    'decide(strategy, "Umbrela", { Weather: "dry" })',
    'decide(strategy, "Umbrella", { Wether: "dry" })',
    'decide(strategy, "Umbrella", { Weather: "wet" })',
    'decide(strategy, "Umbrella") === "took"',
    "strategy.Umbrela",
    "steps.Fixx",
    'decide(steps, "Fix", { Pump: "warn" })',
    'decide(steps, "Fix", {}, { previous: { Pumb: "ok" } })',
    'createAgent(steps).decide("Fix", {}, { previous: { Pump: "warn" } })',
    'solve({ ...stepped, steps: "for ever" })',
    'solve({ nodes: [{ name: "C", type: "chance", range: [0, 3] }] })',
    'solve(stepped, { evidence: { Pump_0: "warn" } })',
    'solve({ steps: 2, nodes: [{ ...weather, repeats: true, previous: ["Wether"] }] })',
    'solve({ nodes: [{ name: "C", type: "chance", states: ["a", "b"], atLeast: { count: 1 } }] })',
    "(await marginals(model)).marginals.Weather.wet",
    "(await analyze(model)).actionValues.Weather",
    'marginals(model, { nodes: ["Weather", "Wether"] })',
    'rankObservations(model, { decision: "Weather" })',
    'valueOfInformation(model, { decision: "Umbrella", node: "Comfort" })',
  ];
  const program = prelude + mistakes.map((mistake) => `// @ts-expect-error\n${mistake};\n`).join("");
  assert.equal(typeErrors({ "program.mts": program }), "");
});

test("it accepts right names, names that are any string, and a model typed as Model", () => {
  const program = `${prelude}
    const action: "take" | "leave" = decide(strategy, "Umbrella", { Weather: "dry" });
    decide(strategy, text, { Weather: text, [text]: text });
    await compiled.solve({ evidence: { Weather: ["dry", "rain"], Umbrella: undefined }, fixed: { Umbrella: () => "take" } });
    await solve(model, { evidence: { Weather: { dry: 0.8 }, Umbrella: null } });
    await solve(model, { evidence: { Weather: text } });
    await solve(model, {} as SolveOptions);
    await (await worker.compile(model)).solve({ workers: 2 });
    const dry: number = (await compiled.marginals({ nodes: ["Weather"] })).marginals.Weather.dry;
    await solve({ nodes: [weather, { name: "U", type: "utility", parents: ["Weather"], table: ({ Weather }) => Weather.length }] });
    await solve({ nodes: [weather, { ...weather, name: text }, { name: "U", type: "utility", parents: ["Any"], table: [1, 2] }] });
    const solution: Solution = await solve(model);
    const saved: Strategy = strategy;
    await evaluate(model, strategy, { evidence: solution.evidence });
    [drawModel(model), drawStrategy(model, strategy), drawRisk(await analyze(model, { strategy }))];

    const fix: "no" | "yes" = decide(steps, "Fix_1", { Pump_1: "ok" });
    const usual: "no" | "yes" = decide(steps, "Fix", { Pump: "ok" }, { previous: { Fix: "no" }, step: 1 });
    createAgent(steps).decide("Fix", { Pump: "ok" }, { previous: { Fix: "no" } });
    await evaluate({ ...stepped, steps: "forever", average: true }, { Fix: (_, { previous }) => previous.Fix });
    const counted = await analyze({ parameters: { a: "b[0]", b: [1, 2], c: { gamma: { mean: 1, sd: 2 } } }, nodes: [
      { name: "Demand", type: "chance", range: [0, 9], distribution: { poisson: "a" } },
      { name: "Price", type: "chance", points: 5, distribution: { normal: [1, "c"] } },
      { name: "Order", type: "decision", range: [0, 9], parents: ["Demand"], allowed: "Order <= Demand" },
      { name: "Gain", type: "utility", parents: ["Order", "Price"], formula: "Order * Price" },
    ] }, { evidence: { Demand: 3 }, values: { b: [2, 3] }, fixed: { Order: 0 } });
    const mean: number = counted.moments.Demand.mean + decide(counted.strategy, "Order", { Demand: 3 }).length;
    const worn: number = (await marginals(stepped, { evidence: { Pump_0: "ok" }, values: { p: 0.1 } })).marginals.Pump_2.worn;
    await solve({ steps: 2, nodes: [{ ...weather, repeats: true, previous: ["Weather"], first: [1, 0], table: (_, { previous }) => ({ [previous.Weather]: 1 }) }] });

    const loose: Model = model;
    const found = await solve(loose, { evidence: { Any: "thing" } });
    decide(found.strategy, "Any", { Other: 1 }).length;
    decide(JSON.parse(text), "Any", { Other: true }).length;
    (await solve(JSON.parse(text), { evidence: { Any: "thing" } })).strategy[text];
    (await analyze(loose)).marginals[text][text];
    const untyped = { recall: "full", nodes: [{ name: "D", type: "decision", states: ["a"] }] };
    (await solve(untyped)).strategy[text];`;
  assert.equal(typeErrors({ "program.mts": program }), "");
});

test("it accepts the programs of the docs", () => {
  // These lines misspell an option on purpose, take a policy to be a table, or pass a function without a type.
  const mark = (code) => code.replace(/^.*(timelimit:|\.choose\)|byHand[,)]).*$/gm, "// @ts-expect-error\n$&");
  const programs = pages.flatMap(programsOf).map(({ name, code }) => [`${name.replace(/\W+/g, "-")}.mjs`, mark(code)]);
  // They are JavaScript, so their own functions have no annotations.
  assert.equal(typeErrors(Object.fromEntries(programs), "--checkJs", "--noImplicitAny", "false"), "");
});
