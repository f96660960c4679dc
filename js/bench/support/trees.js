// Random decision trees, and the plain recursion that solves them.

/**
 * Seeded numbers from 0 to 1.
 * @param {number} seed
 */
export function uniform(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/**
 * A lopsided tree with some leaves. Its names rise along each path, unless they are shuffled.
 * @param {() => number} random
 * @param {{ leaves: number, variables: number, shuffled?: boolean }} size
 * @returns {import("limid").Branch}
 */
export function randomTree(random, { leaves, variables, shuffled = false }) {
  const payoff = () => Math.round(200 * random() - 100);
  /** @type {(leaves: number, free: number[]) => import("limid").Leaf} */
  const grow = (leaves, free) => {
    if (leaves === 1 || free.length === 0) return { pays: payoff() };
    // A fork passes over only as many names as its subtree can spare.
    const spare = Math.max(free.length - 4 * Math.log2(leaves), 1);
    const at = Math.floor(random() * (shuffled ? free.length : Math.min(spare, 1 + spare / Math.log2(leaves))));
    const later = shuffled ? free.filter((_, k) => k !== at) : free.slice(at + 1);
    const shares = Array.from({ length: Math.min(leaves, 2 + Math.floor(2 * random())) }, () => 0.02 + random() ** 2);
    const [total, isChance] = [shares.reduce((a, b) => a + b), free[at] % 2 === 1];
    let left = leaves;
    const branches = shares.map((share, k) => {
      const others = shares.length - 1 - k;
      const own = others === 0 ? left : Math.min(Math.max(Math.round((leaves * share) / total), 1), left - others);
      left -= own;
      return [
        "abc"[k],
        { ...(isChance && { p: share / total }), ...(random() < 0.3 && { pays: payoff() }), ...grow(own, later) },
      ];
    });
    return { [isChance ? "chance" : "decision"]: `V${free[at]}`, branches: Object.fromEntries(branches) };
  };
  return grow(leaves, [...Array(variables).keys()]);
}

/**
 * The value of a tree of numbers: at its best, or where `choose` takes the decisions.
 * @param {any} branch
 * @param {(decision: string, path: Record<string, string>) => string} [choose]
 * @returns {number}
 */
export function rolledBack(branch, choose, path = {}) {
  const {
    pays = 0,
    decision,
    chance,
    branches,
  } = typeof branch === "object" ? branch : /** @type {any} */ ({ pays: branch });
  const after = (/** @type {string} */ name) =>
    rolledBack(branches[name], choose, choose && { ...path, [decision ?? chance]: name });
  if (chance) return Object.keys(branches).reduce((sum, name) => sum + branches[name].p * after(name), pays);
  if (decision) return pays + (choose ? after(choose(decision, path)) : Math.max(...Object.keys(branches).map(after)));
  return pays;
}
