import { runtime } from "#runtime";
import source from "#wasm/limid";
import { api, include } from "./api.js";
import { rehearse } from "./rehearsal.js";

export const { solve, bound, evaluate } = api;
include("solver", source);
if (runtime.startsEarly) rehearse(solve);
