import type { Progress, Solution } from "limid/worker";
import { byId, percent } from "../dom.js";
import { listEarlier } from "../earlier.js";
import { plainMessage } from "../errors.js";
import { keptInTab, Shelf } from "../storage.js";
import { fromAddress, isDrawn, openAddress, record, toAddress } from "./address.js";
import { Board } from "./board.js";
import { Chart } from "./chart.js";
import { type Found, findPlans } from "./ladder.js";
import { type Method, methodsFor } from "./methods.js";
import { Plan } from "./plan.js";
import { Player } from "./player.js";
import { obstacles, titleOf } from "./story.js";
import { showMethods } from "./tables.js";
import { Trail } from "./trail.js";
import { type Edit, MAX_STEPS, memoryOf, preset, type World } from "./world.js";

/** A stroke of the brush or the slider is many edits, of which only the last is worth solving. */
const SETTLE_MILLISECONDS = 60;
/** The first plan takes milliseconds, so after this long without one the solver has not arrived. */
const STALLED_MILLISECONDS = 10_000;
const ROUNDING = 1e-12;

const settings = byId<HTMLFormElement>("settings");
const presets = [...byId("presets").querySelectorAll("button")];
const [undo, redo] = [byId<HTMLButtonElement>("undo"), byId<HTMLButtonElement>("redo")];
const board = new Board(edit, finish);
const player = new Player(board);
const chart = new Chart();
const shelf = new Shelf("maze");
const trail = new Trail();
const showEarlier = listEarlier(shelf, (address) => titleOf(fromAddress(address)), reopen);

let world: World;
let search = new AbortController();
let settling: number | undefined;
let stalling: number | undefined;

function edit(next: Edit): void {
  showNotice(typeof next === "string" ? next : undefined);
  if (typeof next === "string" || (world && toAddress(next) === toAddress(world))) return;
  world = next;
  board.show(world);
  byId("away").hidden = !world.away;
  byId("obstacles").textContent = obstacles(world);
  player.reset(world);
  settings.steps.value = settings.count.value = world.steps;
  settings.actuator.value = world.actuator;
  settings.sensors.value = world.sensors;
  settings.memory.value = String(world.memory ?? 1);
  for (const button of presets) button.ariaPressed = String(toAddress(loaded(button)) === toAddress(world));
  restart();
}

/** Ends a stroke, a click or a drag of the slider, which is then one step to undo. */
function finish(): void {
  trail.add(toAddress(world));
  keep();
}

function keep(): void {
  record(world);
  const isPreset = presets.some((button) => button.ariaPressed === "true");
  shelf.keep(toAddress(world), isPreset);
  showHistory();
}

function retrace(step: -1 | 1): void {
  const other = fromAddress(trail.peek(step) ?? "");
  if (!other) return;
  trail.move(step);
  edit(other);
  keep();
}

function reopen(address: string): void {
  shelf.turnTo();
  edit(fromAddress(address) ?? world);
  finish();
}

function followAddress(): void {
  const { world: linked, problem } = openAddress(keptInTab("maze") ?? shelf.first);
  edit(linked);
  showNotice(problem);
  trail.visit(toAddress(world));
  // A link that is merely visited does not replace the maze that was drawn, and neither do edits to it.
  if (toAddress(world) !== (keptInTab("maze") ?? shelf.first)) {
    if (isDrawn() && !problem) keep();
    else shelf.turnTo();
  }
  showHistory();
}

function showHistory(): void {
  undo.disabled = !trail.peek(-1);
  redo.disabled = !trail.peek(1);
  showEarlier();
}

function showNotice(text?: string): void {
  Object.assign(byId("notice"), { hidden: !text, textContent: text ?? "" });
}

function restart(): void {
  search.abort();
  search = new AbortController();
  const { signal } = search;
  byId("value").textContent = byId("bound").textContent = "–";
  byId("policy").ariaBusy = "true";
  byId("retry").hidden = true;
  byId("worth").textContent = "";
  showMethods(methodsFor(world.memory), {});
  chart.show([]);
  setStatus("Solving…", true);
  clearTimeout(settling);
  clearTimeout(stalling);
  stalling = window.setTimeout(stall, STALLED_MILLISECONDS);
  settling = window.setTimeout(
    () => compare(signal).catch((error) => signal.aborted || fail(error)),
    SETTLE_MILLISECONDS,
  );
}

function fail(error: unknown): void {
  search.abort();
  clearTimeout(stalling);
  setStatus(plainMessage(error), false);
  Object.assign(byId("retry"), { hidden: false, onclick: restart });
}

/** The download may yet arrive. Only a new page can begin it again, and the address holds the maze. */
function stall(): void {
  setStatus("The solver is slow to download. Wait, or check your connection and try again.", true);
  Object.assign(byId("retry"), { hidden: false, onclick: () => location.reload() });
}

/** Shows the best plan so far, from the paper's quick methods to the full search. */
async function compare(signal: AbortSignal): Promise<void> {
  const { memory = 1 } = world;
  const solutions: Partial<Record<Method, Solution>> = {};
  const points: Progress[] = [];
  const best = { value: -Infinity, bound: Infinity, forgetful: 0 };
  let played: Found | undefined;
  const showBest = (value: number, bound: number): void => {
    if (value > best.value) best.value = value;
    best.bound = Math.min(best.bound, bound);
    byId("value").textContent = Number.isFinite(best.value) ? percent(best.value, 2) : "–";
    byId("bound").textContent = Number.isFinite(best.bound) ? percent(best.bound, 2) : "–";
    clearTimeout(stalling);
    byId("retry").hidden = true;
    setStatus("Solving…", true);
  };
  const progress = (point: Progress): void => {
    if (signal.aborted) return;
    points.push(point);
    chart.show(points);
    showBest(point.expectedUtility, point.upperBound);
  };
  const found = (plan: Found): void => {
    const { memory: own, method, model, solution } = plan;
    const { expectedUtility, upperBound, strategy, stats } = solution;
    // A bound under less memory does not hold for more.
    showBest(expectedUtility, own === memory ? upperBound : Infinity);
    if (own === 1) best.forgetful = Math.max(best.forgetful, expectedUtility);
    if (own === memory) {
      solutions[method] = solution;
      showMethods(methodsFor(memory), solutions);
      if (method === "auto") progress({ ...solution, milliseconds: stats.milliseconds });
    }
    // Of two plans that are as good, that with the memory asked for is played.
    const lead = expectedUtility - (played?.solution.expectedUtility ?? -Infinity);
    if (lead < (own === memory && played?.memory !== memory ? -ROUNDING : ROUNDING)) return;
    played = plan;
    player.offer(new Plan(model, strategy, own));
  };

  await findPlans(world, signal, { found, progress });
  if (memory !== 1) {
    const gain = (100 * (best.value - best.forgetful)).toFixed(2);
    byId("worth").textContent =
      `Remembering adds ${gain} percentage points to the ${percent(best.forgetful, 2)} found without it.`;
  }
  const room = Math.ceil(1e4 * (best.bound - best.value)) / 100;
  const isProven = Object.values(solutions).some(({ status }) => status === "optimal");
  setStatus(
    isProven
      ? "Proven optimal: no plan does better."
      : `The best plan found. If a better one exists, it gains at most ${room} percentage points.`,
    false,
  );
}

function setStatus(text: string, busy: boolean): void {
  if (byId("status").textContent !== text) byId("status").textContent = text;
  byId("answer").ariaBusy = String(busy);
}

/** A preset's walls and goal, under the current settings. */
function loaded(button: HTMLButtonElement): World {
  const { rows, goal, away } = preset(Number(button.value));
  return { ...world, rows, goal, away };
}

for (const button of presets) {
  button.onclick = () => {
    edit(loaded(button));
    finish();
  };
}
settings.steps.max = MAX_STEPS;
settings.oninput = () =>
  edit({
    ...world,
    steps: settings.steps.valueAsNumber,
    actuator: settings.actuator.value,
    sensors: settings.sensors.value,
    memory: memoryOf(settings.memory.value),
  });
settings.onchange = finish;
undo.onclick = () => retrace(-1);
redo.onclick = () => retrace(1);
// A notice lasts until the next thing that is done. A screen reader presses Play with a click alone.
for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => showNotice(), { capture: true });
byId("player").onclick = () => showNotice();
addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
  event.preventDefault();
  (event.shiftKey ? redo : undo).click();
});
addEventListener("popstate", followAddress);
followAddress();
