// What ten times the leaves of a lopsided tree cost.

import { solve } from "limid";
import { median, printTable, rounded } from "./support/measure.js";
import { randomTree, uniform } from "./support/trees.js";

export default async function trees() {
  const rows = [];
  for (const seed of [1, 2, 3]) {
    const sizes = [1e4, 1e5].map((leaves) => ({
      tree: randomTree(uniform(seed), { leaves, variables: 200 }),
      times: /** @type {number[]} */ ([]),
      work: 0,
    }));
    for (const size of [...sizes, ...sizes, ...sizes]) {
      const began = performance.now();
      const { status, stats } = await solve({ tree: size.tree });
      if (status !== "optimal") throw new Error("The tree was not proven.");
      size.times.push(performance.now() - began);
      size.work = stats.work;
    }
    const [small, large] = sizes.map(({ times }) => median(times));
    rows.push([
      String(seed),
      rounded(small),
      rounded(large),
      rounded(large / small),
      rounded(sizes[1].work / sizes[0].work),
    ]);
  }
  printTable(["seed", "10,000 leaves, ms", "100,000 leaves, ms", "ratio", "ratio of work"], rows);
}
