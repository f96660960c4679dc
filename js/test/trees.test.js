import assert from "node:assert/strict";
import { test } from "node:test";
import * as limid from "limid";
import { drawModel, drawStrategy, drawTree } from "limid/draw";
import { randomTree, rolledBack, uniform } from "../bench/support/trees.js";
import { assertClose, command, hostile, oil, readJson, run } from "./support.js";

const { analyze, decide, evaluate, parse, rollback, serialize, solve, unroll } = limid;
const oilTree = () => readJson("examples/oil-tree.json");
const playing = (strategy) => (decision, path) => decide(strategy, decision, path);
const bet = (win) => ({ chance: "Toss", branches: { win, lose: { p: "rest", pays: -10 } } });

test("random trees agree with a plain rollback, in value and in strategy", async () => {
  for (let seed = 1; seed <= 60; seed++) {
    const leaves = seed % 10 === 0 ? 600 : 1 + seed;
    const tree = randomTree(uniform(seed), { leaves, variables: seed % 3 ? 30 : 8, shuffled: seed % 3 === 0 });
    const best = rolledBack(tree);
    const { expectedUtility, status, strategy } = await solve({ tree });
    assert.equal(status, "optimal");
    assertClose(expectedUtility, best, `seed ${seed}`);
    assertClose(rolledBack(tree, playing(strategy)), best, `the strategy of seed ${seed}`);
    assertClose((await evaluate({ tree }, strategy)).expectedUtility, best);
    const rolled = (await rollback({ tree })).tree;
    assertClose(rolled.value, best);
    assertClose(rolledBack(rolled), best);
    assertClose(rolledBack((await rollback({ tree }, { depth: 2 })).tree), best);
    if (leaves < 100) assertClose((await solve(await unroll({ tree }))).expectedUtility, best);
  }
});

test("the work on a lopsided tree grows with its leaves", async () => {
  const works = [];
  for (const leaves of [1000, 10_000]) {
    const tree = randomTree(uniform(1), { leaves, variables: 200 });
    const { expectedUtility, status, stats } = await solve({ tree });
    assert.equal(status, "optimal");
    assertClose(expectedUtility, rolledBack(tree));
    works.push(stats.work);
  }
  assert.ok(works[1] <= 12 * works[0], String(works));
});

test("under exponential utility a tree agrees with a rollback of certain equivalents", async () => {
  const equivalent = ({ pays = 0, decision, chance, branches = {} }) => {
    const each = Object.values(branches);
    if (decision) return pays + Math.max(...each.map(equivalent));
    return pays + (chance ? -50 * Math.log(each.reduce((sum, b) => sum + b.p * Math.exp(-equivalent(b) / 50), 0)) : 0);
  };
  for (let seed = 1; seed <= 6; seed++) {
    const tree = randomTree(uniform(seed), { leaves: 4 ** seed, variables: 10 * seed });
    const { objective, status } = await solve({ tree }, { risk: { exponential: 50 } });
    assert.equal(status, "optimal");
    assertClose(objective, equivalent(tree), `seed ${seed}`);
  }
});

test("the best mean of the worst outcomes of a tree is that over every threshold", async () => {
  const shortOf = (threshold, { pays = 0, p, branches, ...fork }, before = 0) => {
    if (!branches) return { p, pays: Math.min(before + pays - threshold, 0) };
    const next = Object.entries(branches).map(([name, branch]) => [name, shortOf(threshold, branch, before + pays)]);
    return { p, ...fork, branches: Object.fromEntries(next) };
  };
  const totals = ({ pays = 0, branches }) =>
    (branches ? Object.values(branches).flatMap(totals) : [0]).map((rest) => pays + rest);
  for (let seed = 1; seed <= 8; seed++) {
    const [tree, cvar] = [randomTree(uniform(seed), { leaves: 12 * seed, variables: 12 }), seed / 8];
    const tail = (choose) => Math.max(...totals(tree).map((at) => at + rolledBack(shortOf(at, tree), choose) / cvar));
    const { objective, status, strategy } = await solve({ tree }, { risk: { cvar } });
    assert.equal(status, "optimal");
    assertClose(objective, tail());
    assertClose(objective, tail(playing(strategy)));
    const stopped = await solve({ tree }, { risk: { cvar }, workLimit: 1 });
    assertClose(stopped.objective, tail(playing(stopped.strategy)));
    assertClose((await evaluate({ tree }, stopped.strategy, { risk: { cvar } })).objective, stopped.objective);
    assert.ok(stopped.upperBound >= objective - 1e-9);
  }
});

test("the oil tree answers as the diagram does", async () => {
  const [tree, diagram] = [oilTree(), oil()];
  const { strategy, recall } = await solve(tree);
  assert.equal(recall, "full");
  assert.deepEqual(strategy.Drill.choose, { yes: { closed: "yes", open: "yes", diffuse: "no" }, no: "yes" });
  const evidence = { Test: "yes", Result: "closed" };
  for (const options of [{}, { evidence }, { risk: { cvar: 0.6 } }, { fixed: { Test: "no" } }]) {
    const [own, other] = [await analyze(tree, options), await analyze(diagram, options)];
    for (const figure of ["expectedUtility", "variance"]) assertClose(own[figure], other[figure], figure);
  }
  const { marginals, actionValues } = await analyze(tree);
  assert.deepEqual(Object.keys(marginals), ["Test", "Result", "Drill", "Oil"]);
  assertClose(marginals.Oil.absent, 0.41);
  assert.equal(actionValues.Drill.rows.length, 4);
  const byHand = { Test: "yes", Drill: ({ Result }) => (Result === "diffuse" ? "no" : "yes") };
  assertClose((await evaluate(tree, byHand)).expectedUtility, 22.5);
  assertClose((await (await limid.compile(tree)).evaluate(byHand)).expectedUtility, 22.5);
  assertClose((await rollback(tree, { evidence })).tree.value, 77.5);
  assert.deepEqual(await rollback(await parse(await serialize(tree, { format: "json" }))), await rollback(tree));
  const coin = { tree: { decision: "Play", branches: { no: 0, yes: bet({ p: 0.5, pays: 30 }) } } };
  assertClose((await solve(await parse(await serialize(coin, { format: "xdsl" })))).expectedUtility, 10);
  assert.match(drawModel(tree) + drawStrategy(tree, strategy), /Drill/);
  assert.doesNotMatch(drawStrategy(tree, strategy) + drawTree(await rollback(tree)), /absent/);
});

test("a tree takes parameters and criteria in the studies", async () => {
  const treat = {
    pays: { cost: "price" },
    chance: "Cure",
    branches: { yes: { p: "cure", pays: { years: 2 } }, no: { p: "rest" } },
  };
  const model = {
    parameters: { cure: { value: 0.5, uniform: [0, 1] }, price: 40 },
    criteria: { cost: { weight: -1 }, years: { weight: 100 } },
    tree: { decision: "Care", branches: { wait: 0, treat } },
  };
  assert.deepEqual((await solve(model)).criteria, { cost: 40, years: 1 });
  assertClose((await solve(model, { values: { cure: 0.3 } })).expectedUtility, 20);
  assertClose((await limid.sensitivity(model, { parameter: "cure" })).changes[0].value, 0.2);
  assert.equal((await limid.tornado(model)).bars.length, 2);
  assertClose((await limid.frontier(model, { cost: "cost", effect: "years" })).points[1].ratio, 40);
  const constrained = await solve(model, { constraints: [{ criterion: "cost", atMost: 10 }] });
  assert.equal(decide(constrained.strategy, "Care"), "wait");
  const { valueOfPerfectInformation, standardError } = await limid.uncertainty(model, { draws: 4000 });
  assert.ok(Math.abs(valueOfPerfectInformation - 4) < 4 * standardError);
});

test("evidence on one path of a tree leaves no decision open on another", async () => {
  const tree = {
    decision: "Way",
    branches: { a: { decision: "Sell", branches: { no: 1, yes: 2 } }, b: bet({ p: 0.5, pays: 30 }) },
  };
  assertClose((await solve({ tree }, { evidence: { Way: "b", Toss: "win" } })).expectedUtility, 30);
});

test("a bad tree is refused with its path", async () => {
  const within = (fork) => ({ decision: "Play", branches: { no: 0, yes: fork } });
  let shared = 0;
  for (let k = 0; k < 40; k++) shared = { decision: `D${k}`, branches: { a: shared, b: shared } };
  for (const [tree, path, message] of [
    [
      within({ chance: "Toss", branches: { a: { p: 0.5 }, b: { p: 0.6 } } }),
      "tree.branches.yes.branches",
      /after Play = yes sum to 1.1/,
    ],
    [within({ chance: "Toss", branches: { a: { p: 0 } } }), "tree.branches.yes.branches", /sum to 0/],
    [within(bet({ p: "odds" })), "tree.branches.yes.branches.win.p", /unknown parameter "odds"/],
    [within(bet({ p: 0.5, pays: "1 +" })), "tree.branches.yes.branches.win.pays", /ends too soon/],
    [within(bet(5)), "tree.branches.yes.branches.win.p", /needs its probability/],
    [within({ decision: "Play", branches: { a: 1 } }), "tree.branches.yes.decision", /twice on one path/],
    [
      { decision: "Play", branches: { a: bet({ p: 1 }), b: { decision: "Toss", branches: { a: 1 } } } },
      "tree.branches.b.decision",
      /a decision here, and a chance at tree.branches.a/,
    ],
    [within({ pay: 1 }), "tree.branches.yes.pay", /Did you mean "pays"/],
    [within({ value: 1 }), "tree.branches.yes.value", /as "pays"/],
    [shared, "tree", /more than 1000000 branches/],
  ]) {
    await assert.rejects(solve({ tree }), { path, message });
  }
  await assert.rejects(serialize({ tree: within({ decision: "Stop", branches: { a: 1, b: 2 } }) }, { format: "net" }), {
    path: "tree",
  });
  await assert.rejects(evaluate(oilTree(), { Test: "yes", Drill: "maybe" }), /after Test = yes, Result = closed/);
  const peeking = { observes: ["Oil"], choose: { dry: "no", wet: "yes", soaking: "yes", absent: "no" } };
  await assert.rejects(evaluate(oilTree(), { Test: "no", Drill: peeking }), /on no path to the decision/);
  await assert.rejects(limid.valueOfInformation(oilTree(), { node: "Oil", decision: "Drill" }), /with "nodes"/);
});

test("a drawing shows equal subtrees once, cuts a large tree, and keeps names as text", async () => {
  const toss = bet({ p: 0.5, pays: 30 });
  const twice = drawTree(await rollback({ tree: { decision: "Way", branches: { a: { pays: 1, ...toss }, b: toss } } }));
  assert.equal(twice.match(/>win</g).length, 1);
  assert.match(twice, /Toss as at \(1\)/);
  const large = drawTree({ tree: randomTree(uniform(1), { leaves: 5000, variables: 50 }) });
  assert.ok(large.match(/<path/g).length < 400 && large.includes("…"));
  assert.doesNotMatch(drawTree(await rollback(hostile())), /<script|<img/);
  assert.throws(() => drawTree(oil()), { code: "invalid_option" });
});

test("the command rolls back, solves and reports a tree", () => {
  const limidOn = (...args) => run(process.execPath, [command, ...args]);
  assert.match(limidOn("rollback", "examples/oil.json"), /diffuse → Drill +0.41 +-10\n/);
  assert.doesNotMatch(limidOn("solve", "examples/oil-tree.json"), /absent/);
  assert.match(limidOn("analyze", "examples/oil-tree.json", "--html"), /The tree/);
});
