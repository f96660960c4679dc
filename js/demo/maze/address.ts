// The maze in the page's address. Each edit is an entry of the browser's history, so Back is undo.

import type { Cell, Maze } from "limid/maze";
import { isOpen, MAX_STEPS, memoryOf, preset, startsOf, type World } from "./world.js";

/** Every field but `away` and `memory` is required and the last is a whole word, so no address that is cut short matches. */
const ADDRESS =
  /^#walls=([01]{1,12}(?:-[01]{1,12}){0,11})&goal=(\d+,\d+)(?:&away=(\d+,\d+))?(?:&memory=(2|4|full))?&steps=(\d+)&moves=(noisy|perfect)&sensors=(noisy|perfect)$/;

export function toAddress({ rows, goal, away, memory = 1, steps, actuator, sensors }: World): string {
  const walls = rows.join("-").replaceAll(".", "0").replaceAll("#", "1");
  const optional = `${away ? `&away=${away}` : ""}${memory === 1 ? "" : `&memory=${memory}`}`;
  return `#walls=${walls}&goal=${goal}${optional}&steps=${steps}&moves=${actuator}&sensors=${sensors}`;
}

/** Returns nothing for an address that holds no whole and sound maze. */
export function fromAddress(hash: string): World | undefined {
  // Some mail programs escape the commas of a link.
  const match = ADDRESS.exec(hash.replace(/%2c/gi, ","));
  if (!match) return undefined;
  const [, walls, goal, away, memory, steps, actuator, sensors] = match;
  const cell = (text: string): Cell => text.split(",").map(Number) as [number, number];
  const world: World = {
    rows: walls.replaceAll("0", ".").replaceAll("1", "#").split("-"),
    goal: cell(goal),
    away: away ? cell(away) : undefined,
    memory: memoryOf(memory),
    steps: Number(steps),
    actuator: actuator as Maze["actuator"],
    sensors: sensors as Maze["sensors"],
  };
  const isSound =
    world.rows.every((row) => row.length === world.rows[0].length) &&
    isOpen(world, world.goal) &&
    (!world.away || world.rows[world.away[1]]?.[world.away[0]] !== undefined) &&
    startsOf(world).length > 0 &&
    world.steps >= 1 &&
    world.steps <= MAX_STEPS;
  return isSound ? world : undefined;
}

/** The maze of the address, or else the last one drawn. `problem` says what is wrong with the address. */
export function openAddress(lastDrawn = ""): { world: World; problem?: string } {
  const linked = fromAddress(location.hash);
  const last = fromAddress(lastDrawn);
  const world = linked ?? last ?? preset(1);
  if (linked || !location.hash) {
    history.replaceState(history.state, "", toAddress(world));
    return { world };
  }
  const shown = last ? "your last maze" : "Maze 1";
  return {
    world,
    problem: `This link is cut short or damaged, so this is ${shown} instead. Copy the whole link again.`,
  };
}

/** Makes a maze a step of the browser's history, and marks it as drawn here. */
export function record(world: World): void {
  if (toAddress(world) !== location.hash) history.pushState({ isDrawn: true }, "", toAddress(world));
}

/** Whether the address was drawn here, and not just visited. */
export const isDrawn = (): boolean => history.state !== null;
