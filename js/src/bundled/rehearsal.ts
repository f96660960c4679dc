// An engine compiles each function of a module as it is first called, which takes several times the CPU that an edge
// host allows a request. Such a host allows far more for starting, so small models are solved then.

import type { Api } from "../api-types.js";
import type { ModelInput } from "../types.js";

const states = ["a", "b"];

const MODELS: ModelInput[] = [
  {
    recall: "full",
    nodes: [
      { name: "Cause", type: "chance", states, table: [0.4, 0.6] },
      { name: "Look", type: "decision", states },
      { name: "Sign", type: "chance", states, parents: ["Look", "Cause"], table: [0.9, 0.1, 0.2, 0.8, 1, 0, 1, 0] },
      { name: "Act", type: "decision", states, parents: ["Sign"] },
      { name: "Fee", type: "utility", parents: ["Look"], table: { a: -1, b: 0 } },
      { name: "Gain", type: "utility", parents: ["Cause", "Act"], table: { a: [9, 0], b: [0, 7] } },
    ],
  },
  ...[3, "forever"].flatMap((steps) =>
    (steps === 3 ? ["State", "Sign"] : ["State"]).map((seen) => ({
      steps,
      discount: 0.5,
      recall: "limited",
      parameters: { p: 0.3 },
      nodes: [
        {
          name: "State",
          type: "chance",
          states,
          first: [1, 0],
          previous: ["State", "Act"],
          table: { a: { a: ["rest", "p"], b: { a: 1 } }, b: { a: { b: 1 }, b: { a: 1 } } },
        },
        { name: "Sign", type: "chance", states, parents: ["State"], table: [0.9, 0.1, 0.2, 0.8] },
        { name: "Act", type: "decision", states, parents: [seen] },
        { name: "Gain", type: "utility", parents: ["State", "Act"], formula: "9 * (State == 'a') - (Act == 'b')" },
      ].map((node) => ({ ...node, repeats: true })),
    })),
  ),
  { tree: { decision: "Act", branches: { a: 1, b: { chance: "Cause", branches: { a: { p: 1, pays: 2 } } } } } },
];

/** A failure is left for the first real call to meet and explain. */
export function rehearse(solve: Api["solve"]): void {
  for (const model of MODELS) solve(model, { workLimit: 1e6 }).catch(() => {});
}
