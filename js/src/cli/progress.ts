import { figure } from "../report/figures.js";
import { cleanSolution, type Scale, totalsNotation } from "../report/scale.js";
import type { Progress } from "../types.js";

const REDRAW_MILLISECONDS = 100;

/** Keeps one line of a terminal up to date. A call that ends quickly never shows it. */
export function showProgress(
  terminal: NodeJS.WriteStream,
  scale: Scale,
): { update(progress: Progress): void; clear(): void } {
  const began = performance.now();
  let best: string[] = [];
  const draw = (line: string): void => void terminal.write(`\r${line.slice(0, (terminal.columns || 80) - 1)}\x1b[K`);
  const timer = setInterval(() => {
    draw([`${((performance.now() - began) / 1000).toFixed(1)} s`, ...best, "Ctrl-C stops with the best"].join("   "));
  }, REDRAW_MILLISECONDS);
  return {
    update(progress) {
      const { expectedUtility, upperBound } = cleanSolution(progress, scale.noise);
      const write = totalsNotation(scale, { expectedUtility, upperBound });
      best = Object.entries({ value: expectedUtility, bound: upperBound })
        .filter(([, number]) => Number.isFinite(number))
        .map(([label, number]) => `${label} ${figure(number, label === "value" ? progress.standardError : 0, write)}`);
      if (progress.draws) best.unshift(`${progress.draws} draws`);
      if (progress.points) best.unshift(`${progress.points} strategies`);
    },
    clear() {
      clearInterval(timer);
      draw("");
    },
  };
}
