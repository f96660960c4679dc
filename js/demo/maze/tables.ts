// The table of methods and the table of moves.

import type { Solution } from "limid/worker";
import { byId, duration, element, percent } from "../dom.js";
import { METHODS, type Method } from "./methods.js";
import { ACTIONS, ARROWS, type Moment, type Plan, READINGS, RUNS, wallsFelt } from "./plan.js";

export function showMethods(methods: Method[], solutions: Partial<Record<Method, Solution>>): void {
  const rows = methods.map((method) => {
    const [label, solution] = [METHODS[method], solutions[method]];
    const track = element("div", { className: "track" });
    track.style.setProperty("--share", String(solution?.expectedUtility ?? 0));
    const cells = [
      track,
      solution ? percent(solution.expectedUtility, 2) : "…",
      solution ? duration(solution.stats.milliseconds) : "",
    ];
    return element("tr", {}, element("th", { scope: "row" }, label), ...cells.map((cell) => element("td", {}, cell)));
  });
  byId("methods").replaceChildren(...rows);
}

export function describeReading(reading: number): string {
  const walls = wallsFelt(reading);
  return walls.length === 0 ? "no wall" : `walls to the ${new Intl.ListFormat("en").format(walls)}`;
}

const RARE = 0.01;

const arrowOf = (action: number): HTMLElement => element("span", { className: `move-${action}` }, ARROWS[action]);

export function showPolicy(plan: Plan): void {
  const heads = READINGS.map((reading) => {
    const title = describeReading(reading);
    const glyph = element("span", { className: ["reading", ...wallsFelt(reading)].join(" ") });
    return element("th", { scope: "col", title, ariaLabel: title }, glyph);
  });
  const rows = plan.moves.map((moves, step) => {
    const cells = moves.map((chances) => {
      const chance = [...chances.values()].reduce((sum, share) => sum + share, 0);
      const actions = [...chances].sort(([, a], [, b]) => b - a).map(([action]) => action);
      const never = plan.memory === "full" ? "came up in no run" : "cannot occur";
      const ariaLabel = actions.map((action) => ACTIONS[action]).join(" or ") || never;
      const title = chance > 0 ? `${ariaLabel}; this reading has a chance of ${percent(chance)}` : never;
      const arrows = actions.map(arrowOf);
      return element("td", { title, ariaLabel, className: chance < RARE ? "rare" : "" }, ...arrows);
    });
    return element("tr", {}, element("th", { scope: "row" }, String(step + 1)), ...cells);
  });
  const sampled = plan.memory === "full" ? ` The heat and this table are counted in ${RUNS} simulated runs.` : "";
  Object.assign(byId("remembering"), {
    hidden: plan.memory === 1,
    textContent: `Where a cell has several moves, the commonest first, the agent picks by what it remembers.${sampled}`,
  });
  byId("policy").ariaBusy = "false";
  byId("policy").replaceChildren(element("tr", {}, element("th", { scope: "col" }, "Step"), ...heads), ...rows);
}

export function markPolicy(step: number, { reading, action }: Partial<Moment> = {}): void {
  const table = byId<HTMLTableElement>("policy");
  for (const marked of table.querySelectorAll(".now, .taken, .made")) marked.classList.remove("now", "taken", "made");
  const row = table.rows[step + 1];
  row?.classList.add("now");
  if (!row || reading === undefined || action === undefined) return;
  const cell = row.cells[reading + 1];
  // A table that is counted in simulated runs may lack a rare move.
  const arrow = cell.querySelector(`.move-${action}`) ?? cell.appendChild(arrowOf(action));
  cell.classList.add("taken");
  arrow.classList.add("made");
}
