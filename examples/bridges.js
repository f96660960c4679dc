// Bridges wear out by themselves, and share one crew and one budget.

const GRADES = ["good", "fair", "poor", "closed"];
const DELAYS = [0, 1, 5, 30];

/**
 * @param {{ count?: number, crew?: number, money?: number, steps?: number | "forever" }} [settings]
 * @returns {import("limid").Model}
 */
export function bridges({ count = 12, crew = 2, money, steps = 20 } = {}) {
  /** @type {import("limid").ModelNode[]} */
  const nodes = [];
  for (let i = 0; i < count; i++) {
    const [Grade, Work] = [`Grade${i}`, `Work${i}`];
    const [wear, traffic, size] = [0.1 + 0.04 * (i % 5), 0.6 + 0.2 * (i % 7), 1 + (i % 3)];
    const prices = [0, 2 * size, 5 * size];
    const worn = (/** @type {number} */ grade) =>
      grade === 3 ? { closed: 1 } : { [GRADES[grade]]: 1 - wear, [GRADES[grade + 1]]: wear };
    nodes.push(
      {
        name: Grade,
        type: "chance",
        repeats: true,
        states: GRADES,
        first: [0.4, 0.35, 0.2, 0.05],
        previous: [Grade, Work],
        table: [0, 1, 2, 3].map((grade) => [worn(grade), worn([0, 0, 1, 3][grade]), worn(0)]),
      },
      {
        name: Work,
        type: "decision",
        repeats: true,
        states: ["leave", "patch", "rebuild"],
        parents: [Grade],
        uses: money === undefined ? { crew: [0, 1, 1] } : { crew: [0, 1, 1], money: prices },
      },
      {
        name: `Cost${i}`,
        type: "utility",
        repeats: true,
        parents: [Grade, Work],
        table: DELAYS.map((delay) => prices.map((price) => -traffic * delay - price)),
      },
    );
  }
  const resources = { crew: { atMost: crew }, ...(money !== undefined && { money: { atMost: money } }) };
  return { steps, discount: 0.95, recall: "limited", resources, nodes };
}
