// What a strategy does in the maze, worked out from the model's own tables.

import type { Cell } from "limid/maze";
import { type ChanceNode, createAgent, decide, type Model, type Strategy } from "limid/worker";

export const SIDES = ["north", "east", "south", "west"];
export const ACTIONS = [...SIDES, "stay"];
export const ARROWS = ["↑", "→", "↓", "←", "•"];
const STAY = ACTIONS.indexOf("stay");
const SENSORS = ["ns", "es", "ss", "ws"];

/** A reading has a bit for each side on which a wall is felt. */
export const READINGS = Array.from({ length: 16 }, (_, reading) => reading);
const bit = (reading: number, side: number): number => (reading >> side) & 1;
export const wallsFelt = (reading: number): string[] => SIDES.filter((_, side) => bit(reading, side));

/** A whole history is too much to follow exactly, so such a plan is played this many times. */
export const RUNS = 5000;

/** One moment of a run. The last has only its cell. */
export interface Moment {
  cell: Cell;
  reading?: number;
  action?: number;
  /** What the agent keeps for the next step, if it keeps notes. */
  note?: string;
  /** The note from the step before, or with a whole history the number of earlier steps. */
  recalled?: string | number;
}

const sensed = (t: number, reading: number): Record<string, string> =>
  Object.fromEntries(SENSORS.map((sensor, side) => [sensor + t, bit(reading, side) ? "wall" : "open"]));

export class Plan {
  /** For each step and reading, the chance that it comes up together with each action that it may get. */
  readonly moves: Map<number, number>[][];
  /** The chance of each place after each number of steps. A place is x × height + y. */
  private readonly whereabouts: number[][];
  private readonly tables: Map<string, number[]>;
  private readonly width: number;
  private readonly height: number;
  /** By place: the chance of each reading, and for each action that of each next place. */
  private readonly readingChances: number[][];
  private readonly arrivals: number[][][];
  /** By place and action: the next places that have a chance. */
  private readonly targets: number[][][];
  /** The step, note and reading of each move that is sure to end where it began. */
  private readonly idle = new Set<string>();

  constructor(
    model: Model,
    private readonly strategy: Strategy,
    readonly memory: number | "full",
  ) {
    this.tables = new Map(model.nodes.map((node) => [node.name, (node as ChanceNode).table as number[]]));
    this.width = this.table("x1").length;
    this.height = this.table("y1").length / this.width;
    const start = this.places(1, 0);
    this.readingChances = start.map((_, place) => this.readings(place));
    this.arrivals = start.map((_, place) => ACTIONS.map((_, action) => this.after(place, action)));
    this.targets = this.arrivals.map((byAction) => byAction.map(possible));
    this.moves = model.nodes.filter(({ name }) => name.startsWith("d")).map(() => READINGS.map(() => new Map()));
    this.whereabouts = [start, ...this.moves.map(() => start.map(() => 0))];
    if (memory === "full") this.countRuns();
    else this.propagate(memory);
  }

  chanceOf([x, y]: Cell, stepsTaken: number): number {
    return this.whereabouts[stepsTaken][x * this.height + y];
  }

  /** Draws one run at random. */
  run(): Moment[] {
    const cellAt = (place: number): Cell => [Math.floor(place / this.height), place % this.height];
    const agent = createAgent(this.strategy);
    let place = draw(this.whereabouts[0]);
    let [mayBeAt, note] = [possible(this.whereabouts[0]), undefined as string | undefined];
    const moments = this.moves.map((_, step): Moment => {
      const [t, cell, reading] = [step + 1, cellAt(place), draw(this.readingChances[place])];
      const action = ACTIONS.indexOf(agent.decide(`d${t}`, sensed(t, reading)));
      const recalled = this.memory === "full" && step > 0 ? step : note;
      let isIdle = this.idle.has(String([step, note ?? 0, reading]));
      if (this.memory === "full") {
        mayBeAt = mayBeAt.filter((here) => this.readingChances[here][reading] > 0);
        isIdle = this.goesNowhere(mayBeAt, action);
        mayBeAt = [...new Set(mayBeAt.flatMap((here) => this.targets[here][action]))];
      }
      place = draw(this.arrivals[place][action]);
      note = `m${t}` in this.strategy ? agent.decide(`m${t}`) : undefined;
      return { cell, reading, action: isIdle ? STAY : action, note, recalled };
    });
    return [...moments, { cell: cellAt(place) }];
  }

  /** To walk into a wall that is surely there is to stay, and the solver may give either. */
  private goesNowhere(places: number[], action: number): boolean {
    return places.every((place) => this.targets[place][action].every((target) => target === place));
  }

  private countRuns(): void {
    for (let run = 0; run < RUNS; run++) {
      for (const [step, { cell, reading, action }] of this.run().entries()) {
        if (step > 0) this.whereabouts[step][cell[0] * this.height + cell[1]] += 1 / RUNS;
        if (reading !== undefined && action !== undefined) this.addMove(step, reading, action, 1 / RUNS);
      }
    }
  }

  /** Follows the joint chance of the note and the place, exactly. */
  private propagate(notes: number): void {
    const start = this.whereabouts[0];
    let now = [start];
    for (const step of this.moves.keys()) {
      const t = step + 1;
      const next = Array.from({ length: notes }, () => start.map(() => 0));
      for (const [note, places] of now.entries()) {
        for (const reading of READINGS) {
          const seen = { ...sensed(t, reading), [`m${step}`]: note };
          const action = ACTIONS.indexOf(decide(this.strategy, `d${t}`, seen));
          const kept = next[`m${t}` in this.strategy ? Number(decide(this.strategy, `m${t}`, seen)) : 0];
          const chances = places.map((here, place) => here * this.readingChances[place][reading]);
          const isIdle = this.goesNowhere(possible(chances), action);
          if (isIdle) this.idle.add(String([step, note, reading]));
          chances.forEach((chance, place) => {
            if (chance === 0) return;
            this.addMove(step, reading, isIdle ? STAY : action, chance);
            this.arrivals[place][action].forEach((arrival, target) => {
              kept[target] += chance * arrival;
              this.whereabouts[t][target] += chance * arrival;
            });
          });
        }
      }
      now = next;
    }
  }

  private addMove(step: number, reading: number, action: number, chance: number): void {
    const chances = this.moves[step][reading];
    chances.set(action, (chances.get(action) ?? 0) + chance);
  }

  private readings(place: number): number[] {
    return READINGS.map((reading) =>
      SENSORS.reduce((chance, sensor, side) => chance * this.table(`${sensor}1`)[2 * place + bit(reading, side)], 1),
    );
  }

  private after(place: number, action: number): number[] {
    return this.places(2, place * ACTIONS.length + action);
  }

  /** Multiplies a row of the table of `x<t>` by the rows of `y<t>` that go with it. */
  private places(t: number, row: number): number[] {
    const [xs, ys, count] = [this.table(`x${t}`), this.table(`y${t}`), this.width * this.height];
    return Array.from(
      { length: count },
      (_, place) => xs[row * this.width + Math.floor(place / this.height)] * ys[row * count + place],
    );
  }

  private table(name: string): number[] {
    return this.tables.get(name) as number[];
  }
}

const possible = (chances: number[]): number[] => [...chances.keys()].filter((index) => chances[index] > 0);

function draw(chances: number[]): number {
  let left = Math.random();
  const index = chances.findIndex((chance) => {
    left -= chance;
    return left < 0;
  });
  return index >= 0 ? index : chances.findLastIndex((chance) => chance > 0);
}
