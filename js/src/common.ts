// What every entry point exports besides the functions that need a host.

export type * from "./analysis-types.js";
export type { Compiled } from "./api-types.js";
export { type Agent, createAgent, decide, type Observations, type StepOptions } from "./decide.js";
export { type ErrorCode, LimidError } from "./error.js";
export type { Names } from "./known-names.js";
export type { NamesOf } from "./names.js";
export type { Configuration } from "./sources.js";
export type * from "./types.js";
