// Time: the slider, the play button, and what the board shows at each step.

import { byId } from "../dom.js";
import type { Board } from "./board.js";
import type { Moment, Plan } from "./plan.js";
import { narrate } from "./story.js";
import { markPolicy, showPolicy } from "./tables.js";
import type { World } from "./world.js";

const STEP_MILLISECONDS = 600;
const INVITATION = "The heat shows where the agent may be. Drag the slider to see the plan herd it, or play one run.";

export class Player {
  private readonly button = byId<HTMLButtonElement>("play");
  private readonly slider = byId<HTMLInputElement>("time");
  private world!: World;
  private plan?: Plan;
  private run?: Moment[];
  /** Whether this run took the place of one under a worse plan. */
  private isRerun = false;
  private timer?: number;

  constructor(private readonly board: Board) {
    this.button.onclick = () => (this.timer ? this.pause() : this.play());
    this.slider.oninput = () => {
      this.pause();
      this.draw();
    };
  }

  /** Forgets the plan, which was for another maze. */
  reset(world: World): void {
    this.pause();
    this.world = world;
    this.plan = this.run = undefined;
    this.slider.max = String(world.steps);
    this.draw();
  }

  /** Shows a better plan at once. A run that is playing starts again under it. */
  offer(plan: Plan): void {
    this.plan = plan;
    this.run = undefined;
    showPolicy(plan);
    if (this.timer) this.startRun(true);
    this.draw();
  }

  private startRun(isRerun: boolean): void {
    this.run = this.plan?.run();
    this.isRerun = isRerun;
    this.slider.value = "0";
  }

  private play(): void {
    if (!this.run || this.slider.valueAsNumber === this.world.steps) this.startRun(false);
    this.button.textContent = "Pause";
    this.timer = window.setInterval(() => {
      this.slider.stepUp();
      if (this.slider.valueAsNumber === this.world.steps) this.pause();
      this.draw();
    }, STEP_MILLISECONDS);
    this.draw();
  }

  private pause(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.button.textContent = "Play";
  }

  private draw(): void {
    const step = this.slider.valueAsNumber;
    const moment = this.run?.[step];
    const action = moment?.action;
    this.button.disabled = !this.plan;
    this.board.showHeat(this.plan, step);
    this.board.showAgent(moment, action);
    markPolicy(step, moment);
    byId("clock").textContent = `${step} of ${this.world.steps} steps`;
    const rerun = moment && this.isRerun && step < 2 ? "A better plan came in, so the run began again. " : "";
    const story = rerun + (moment ? narrate(this.world, moment, this.run?.[step + 1], action) : INVITATION);
    // A screen reader would repeat a story that is set again.
    if (byId("story").textContent !== story) byId("story").textContent = story;
  }
}
