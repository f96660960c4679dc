import source from "#wasm/limid-analysis";
import { api, include } from "./api.js";

export const {
  marginals,
  analyze,
  uncertainty,
  valueOfInformation,
  rankObservations,
  sensitivity,
  tornado,
  frontier,
  trace,
  rollback,
} = api;
include("analysis", source);
