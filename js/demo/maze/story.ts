// The words that explain the board.

import { ACTIONS, type Moment, SIDES, wallsFelt } from "./plan.js";
import { describeReading } from "./tables.js";
import { beside, distances, isOpen, same, type World } from "./world.js";

/** The sides on which the sensors are wrong. */
export function misread(world: World, { cell, reading }: Moment): string[] {
  if (reading === undefined) return [];
  return SIDES.filter((name, side) => wallsFelt(reading).includes(name) === isOpen(world, beside(cell, side)));
}

export function narrate(world: World, moment: Moment, next?: Moment, action?: number): string {
  if (!next || action === undefined)
    return same(moment.cell, world.goal) ? "It ended on the goal." : "It missed this time.";
  const wrong = misread(world, moment);
  const stays = ACTIONS[action] === "stay";
  const { reading = 0, recalled } = moment;
  const past = typeof recalled === "string" ? `the note ${recalled}` : `its ${recalled} earlier steps`;
  const recalls = recalled === undefined ? "" : `recalls ${recalled === 1 ? "its first step" : past} and `;
  const hope = world.sensors === "noisy" ? "doubts that" : "hopes to slip";
  const reason = wallsFelt(reading).includes(ACTIONS[action]) ? `but it ${hope} and` : "so it";
  return [
    `It ${recalls}feels ${describeReading(reading)}, ${reason} ${stays ? "stays" : `heads ${ACTIONS[action]}`}.`,
    moment.note !== undefined && `It notes ${moment.note}.`,
    wrong.length > 0 && `The reading to the ${new Intl.ListFormat("en").format(wrong)} is false.`,
    !stays && mishap(world, moment, next, action),
  ]
    .filter(Boolean)
    .join(" ");
}

function mishap(world: World, { cell }: Moment, next: Moment, side: number): string | false {
  const target = beside(cell, side);
  if (same(next.cell, cell)) return isOpen(world, target) ? "It slips, and stays put." : "A wall stops it.";
  const went = SIDES.find((_, other) => same(next.cell, beside(cell, other)));
  return !same(next.cell, target) && `It slips, and goes ${went}.`;
}

/** Tells a maze from others in a list. */
export function titleOf(world?: World): string {
  if (!world) return "A damaged maze";
  const walls = world.rows.join("").replaceAll(".", "").length;
  return `${world.rows[0].length} × ${world.rows.length}, ${walls} ${walls === 1 ? "wall" : "walls"}`;
}

/** Says where the maze itself, whatever the plan, keeps the agent from the goal. */
export function obstacles(world: World): string {
  const moves = distances(world);
  const shutOff = moves.filter((count) => count === Infinity).length;
  const tooFar = moves.filter((count) => count > world.steps).length - shutOff;
  const share = (count: number): string =>
    count === moves.length ? "every starting cell" : `${count} of the ${moves.length} starting cells`;
  return [
    shutOff > 0 && `Walls shut the goal off from ${share(shutOff)}.`,
    tooFar > 0 && `The steps are too few to reach the goal from ${share(tooFar)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
