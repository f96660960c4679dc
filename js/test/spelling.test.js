// Go declares the options and the results. These tests hold the types, the flags and the docs to it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compile } from "limid";
import { FLAGS } from "../../dist/cli/flags.js";
import { machine, oilWithCriteria, pages, root, run, typeErrors } from "./support.js";

const options = JSON.parse(run("go", ["run", "./wasm/options"], { env: { ...process.env, GOTOOLCHAIN: "go1.27.3" } }));
const union = (names) => names.map((name) => JSON.stringify(name)).join(" | ");

const ARGUMENTS = {
  evaluate: { Test: "no", Drill: "no" },
  valueOfInformation: { node: "Oil", decision: "Test" },
  rankObservations: { decision: "Test" },
  frontier: { cost: "cost", effect: "gain" },
  uncertainty: { draws: 30, samples: true },
  trace: { steps: 2 },
  sensitivity: { node: "Oil", state: "dry" },
};
const compiled = await compile(oilWithCriteria());
const results = {};
for (const op of Object.keys(options))
  results[op] = await (op === "trace" ? await compile(machine()) : compiled)[op](ARGUMENTS[op]);

test("the types have the options that Go reads, and the results that it writes", () => {
  // Go takes the common options everywhere, and the types offer each where it has an effect.
  const checks = Object.entries(options).map(([op, names]) => {
    const own = names.filter((name) => !options.solve.includes(name));
    return `
      type ${op} = keyof NonNullable<Parameters<Compiled["${op}"]>[${op === "evaluate" ? 1 : 0}]>;
      none<Exclude<${op}, ${union([...names, "signal", "onProgress"])}>>();
      none<Exclude<${union(own) || "never"}, ${op}>>();
      (${JSON.stringify(results[op])}) satisfies Awaited<ReturnType<Compiled["${op}"]>>;`;
  });
  const program = `
    import type { Compiled } from "limid";
    declare function none<Stray extends never>(): Stray;
    none<Exclude<${union(options.solve)}, solve | bound>>();
    ${checks.join("")}`;
  assert.equal(typeErrors({ "program.mts": program }), "");
});

test("the command has a flag for each option", () => {
  const commands = {
    solve: "solve",
    bound: "bound",
    marginals: "marginals",
    analyze: "analyze",
    rankObservations: "rank",
    frontier: "frontier",
    uncertainty: "uncertainty",
    trace: "trace",
    rollback: "rollback",
  };
  for (const [op, command] of Object.entries(commands)) {
    for (const name of options[op]) {
      const flag = FLAGS.get(name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`));
      assert.ok(flag && (options.solve.includes(name) || flag.commands.includes(command)), `${command} lacks ${name}`);
    }
  }
});

test("the docs name each option and each field of a result", () => {
  const docs = pages.map((page) => readFileSync(join(root, page), "utf8").replace(/^```[\s\S]*?^```$/gm, ""));
  const named = new Set(docs.flatMap((text) => text.match(/`[^`\n]+`/g) ?? []).flatMap((code) => code.split(/\W+/)));
  const fields = [...Object.values(results), results.solve.stats].flatMap(Object.keys);
  assert.deepEqual(
    [...Object.values(options).flat(), ...fields].filter((name) => !named.has(name)),
    [],
  );
});
