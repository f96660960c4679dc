import { createApi } from "../api.js";
import { host } from "../host/node.js";
import { inThisThread } from "../pool.js";

export * from "../common.js";
export const {
  configure,
  compile,
  solve,
  bound,
  evaluate,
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
  parse,
  serialize,
  unroll,
} = createApi(inThisThread(host));
