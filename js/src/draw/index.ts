// limid/draw: models and results as SVG text. It needs no DOM and no WebAssembly.

export type { ChartOptions } from "./axis.js";
export {
  type DrawAcceptabilityOptions,
  type DrawFrontierOptions,
  type DrawValueOfInformationOptions,
  drawAcceptability,
  drawFrontier,
  drawValueOfInformation,
} from "./economics.js";
export { type DrawModelOptions, drawModel } from "./model.js";
export { type DrawPlaneOptions, drawPlane } from "./plane.js";
export { drawRisk } from "./risk.js";
export { type DrawTornadoOptions, drawSensitivity, drawTornado } from "./sensitivity.js";
export { type DrawStrategyOptions, drawStrategy } from "./strategy.js";
export { type DrawTraceOptions, drawTrace } from "./trace.js";
export { type DrawTreeOptions, drawTree } from "./tree.js";
