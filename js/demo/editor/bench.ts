import type { Action, Controls } from "./controls.js";
import type { Sketch } from "./sketch.js";

/** What each panel of the editor works with. */
export interface Bench {
  sketch: Sketch;
  controls: Controls;
  notify(text: string, ...actions: Action[]): void;
}
