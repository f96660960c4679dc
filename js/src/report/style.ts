import { PAINT } from "../draw/shapes.js";
import { HUE, INK } from "../draw/svg.js";

/** A drawing has the colours of paper. On a dark screen, a report exchanges each for its twin. */
const DARK_TWINS = [
  [INK.text, "#e8ebf2"],
  [INK.soft, "#9aa5b8"],
  [INK.grid, "#2e3748"],
  [INK.paper, "#1a202c"],
  [HUE.good, "#62b6f7"],
  [HUE.bad, "#ff9b6a"],
  [HUE.pale, "#35638c"],
  [PAINT.chance.fill, "#463814"],
  [PAINT.chance.stroke, "#e0b04a"],
  [PAINT.decision.fill, "#1c3a57"],
  [PAINT.utility.fill, "#1c4029"],
  [PAINT.utility.stroke, "#6cc887"],
];
const darkDrawings = DARK_TWINS.flatMap(([light, dark]) =>
  ["fill", "stroke"].map((paint) => `.report [${paint}="${light}"] { ${paint}: ${dark}; }`),
);

/** The look of a report. Every rule is under the class `report`, so that it can sit within another page. */
export const STYLE = `
.report {
  --ink: light-dark(#1d2433, #e8ebf2); --faint: light-dark(#5d6678, #9aa5b8); --rule: light-dark(#e0ddd5, #2e3748);
  --sheet: light-dark(#fff, #1a202c); --accent: light-dark(#0b6fbf, #62b6f7); --tint: light-dark(#cfe4f7, #24496b);
  color-scheme: light dark; color: var(--ink); font: 16px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums;
}
body.report { max-width: 72rem; margin: 0 auto; padding: 0 1rem 2rem; background: light-dark(#f6f4ef, #11151d); }
.report section { margin-top: 1rem; padding: 1.1rem 1.25rem; border: 1px solid var(--rule); border-radius: 14px; background: var(--sheet); container-type: inline-size; }
.report :is(h1, h2, h3, dd, .state span) { overflow-wrap: anywhere; }
.report h1 { margin-bottom: 0.2rem; }
.report h2 { margin: 0 0 0.6rem; font-size: 1.15rem; }
.report h3 { margin: 1rem 0 0.3rem; font-size: 0.95rem; }
.report dl { display: flex; flex-wrap: wrap; gap: 0.6rem 2.5rem; margin: 0; }
.report :is(dt, th, .note, figcaption) { color: var(--faint); font-size: 0.85rem; font-weight: 400; }
.report dd { margin: 0; font-size: 1.25rem; font-weight: 600; }
.report .note { margin: 0.3rem 0 0; }
.report :is(figure, .drawing, .table) { max-width: 100%; margin: 0; }
.report :is(.drawing, .table) { overflow: auto; }
@media screen { .report .drawing { max-height: 48rem; } }
/* The hint has a height only where its drawing, shrunk as far as it may be, is wider than the section. */
.report figcaption { height: clamp(0px, (0.75 * var(--width) - 100cqw) * 100, 1.5em); overflow: hidden; contain: inline-size; }
.report summary { margin-top: 0.4rem; color: var(--accent); font-size: 0.875rem; cursor: pointer; }
.report summary h3 { display: inline; }
.report svg { display: block; width: clamp(0.75 * var(--width), 100cqw, var(--width)); height: auto; border-radius: 8px; }
.report .beside { display: flex; flex-wrap: wrap; gap: 1rem 2.5rem; align-items: start; }
.report table { border-collapse: collapse; font-size: 0.875rem; }
.report :is(th, td) { padding: 0.2rem 1.1rem 0.2rem 0; border-bottom: 1px solid var(--rule); text-align: left; white-space: nowrap; }
.report strong { color: var(--accent); }
.report .marginals { display: grid; grid-template-columns: repeat(auto-fill, minmax(11rem, 1fr)); gap: 0 1.25rem; }
.report .marginals h3 { margin-top: 0.6rem; }
.report .state {
  display: flex; justify-content: space-between; gap: 0.5rem; box-sizing: border-box; width: 100%; min-height: 1.6rem;
  margin-top: 2px; padding: 0.1rem 0.45rem; border: 1px solid var(--rule); border-radius: 5px; font-size: 0.875rem; text-align: left;
  background: linear-gradient(to right, var(--tint) var(--share), transparent var(--share));
}
.report .state span:last-child { flex: none; }
.report .state:is(.known, button:hover) { border-color: var(--accent); }
.report .known { font-weight: 700; box-shadow: 0 0 0 1px var(--accent); }
/* On a phone a table wraps, and a wide one puts each cell under its heading, so that no figure is cut off. */
@container (width < 34rem) {
  .report :is(th, td) { padding-right: 0.6rem; white-space: normal; overflow-wrap: anywhere; }
  .report .wide thead { position: absolute; clip-path: inset(50%); width: 1px; height: 1px; overflow: hidden; }
  .report .wide tbody tr { display: flex; flex-wrap: wrap; column-gap: 0.4rem; border-bottom: 1px solid var(--rule); }
  .report .wide td { border: 0; }
  .report .wide td:empty { display: none; }
  .report .wide td::before { content: attr(data-head); display: block; color: var(--faint); font-size: 0.75rem; }
}
@media screen and (prefers-color-scheme: dark) { ${darkDrawings.join(" ")} }
@media print { .report figcaption { display: none; } .report svg { max-width: 100%; height: auto; } .report .beside { break-inside: avoid; } }
`;
