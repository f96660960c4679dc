import type { Names } from "./known-names.js";
import type { NodeName } from "./names.js";
import type {
  AppliedEvidence,
  Evaluation,
  Leaf,
  Options,
  Solution,
  SolveOptions,
  States,
  StoppedBy,
  Strategy,
  StrategyInput,
  Valuation,
} from "./types.js";

export interface AnalyzeOptions extends SolveOptions {
  /** By default the best that `solve` finds. */
  strategy?: StrategyInput;
  /** The share of the worst outcomes that `conditionalValueAtRisk` averages; 0.05 by default. */
  alpha?: number;
  /** The most rows to list for one decision: by default 4,096, or 256 if they are sampled. */
  maxRows?: number;
}

/** A total utility, or the mean of a bin of them. */
export interface Outcome {
  utility: number;
  probability: number;
  /** Of the probability, where that is sampled. */
  standardError?: number;
}

/** What taking an action in one row is worth, if the rest of the strategy stays. */
export interface ActionValue {
  /** False where the action is forbidden anywhere in the row. */
  allowed: boolean;
  /** The total, given the row. Null if the action is not allowed, or the row never reached or too seldom sampled. */
  expectedUtility: number | null;
  /** Its lead over the strategy's own. */
  gain: number | null;
  /** In grouped rows, the probability that the strategy takes the action. */
  share?: number;
  /** Of `expectedUtility` and `gain`, where they are sampled. */
  standardError?: number | null;
  gainError?: number | null;
}

export interface ActionRow {
  /** The node of the decision's controller, if it has several. */
  node?: number;
  given: States;
  /** Of reaching the row. */
  probability: number;
  /** Of the probability, where that is sampled. */
  standardError?: number;
  /** The strategy's action, or null in grouped rows. */
  chosen: string | null;
  actions: Record<string, ActionValue>;
}

export interface ActionValues {
  observes: string[];
  /** Whether `observes` leaves out some of what the policy reads, to keep the rows few. */
  grouped: boolean;
  rows: ActionRow[];
}

/** A number for each state of each chance node and decision. */
export type Marginals<N extends Names = Names> = { [Node in keyof N["states"]]: Record<N["states"][Node], number> };

/** The mean and the spread of each node whose states all read as numbers. */
export type Moments<N extends Names = Names> = {
  [Node in keyof N["states"]]: { mean: number; standardDeviation: number };
};

export interface MarginalsOptions extends Options {
  /** By default all that have an answer. */
  nodes?: readonly string[];
  /** If given, it is being played, and the evidence is what an onlooker sees. */
  strategy?: StrategyInput;
}

export interface Beliefs<N extends Names = Names> {
  marginals: Marginals<N>;
  moments: Moments<N>;
  /** Given the actions that were taken. With likelihoods it is their expected product. */
  probabilityOfEvidence: number;
  evidence: AppliedEvidence<N>;
}

/** The other fields of `Solution` are there where no strategy was given. */
export interface Analysis<N extends Names = Names>
  extends Valuation,
    Partial<Omit<Solution, keyof Valuation | "strategy" | "evidence">> {
  strategy: Strategy<N>;
  /** The findings that applied: the model's and the option's. */
  evidence: AppliedEvidence<N>;
  /** From the worst. */
  distribution: Outcome[];
  variance: number;
  varianceError: number;
  /** The mean of the worst `alpha` of the outcomes. */
  conditionalValueAtRisk: number;
  /** A standard error if sampled; if binned, the most by which the value can be too high. */
  conditionalValueAtRiskError: number;
  alpha: number;
  marginals: Marginals<N>;
  /** Their standard errors, where they are sampled. */
  marginalErrors?: Marginals<N>;
  moments: Moments<N>;
  /** By decision, for those that are still open and have a choice. */
  actionValues: Record<N["decision"], ActionValues>;
  precision: {
    distribution: "exact" | "binned" | "sampled";
    marginals: "exact" | "sampled";
    actionValues: "exact" | "sampled";
  };
  /** The number of simulated runs; 0 where nothing is sampled. */
  runs: number;
}

export interface UncertaintyOptions extends SolveOptions {
  /** How often the parameters are drawn; 1,000 by default. One in `values` is not drawn. */
  draws?: number;
  /** Two criteria, to ask for acceptability curves. */
  cost?: string;
  effect?: string;
  /** Of one unit of the effect: by default 21, from 0 to twice what the weights imply. */
  prices?: readonly number[];
  /** Sets of parameters, each under a name of its own. Each adds a row to `parameters`, for learning those together. */
  groups?: Record<string, readonly string[]>;
  /** Asks for the numbers of each draw. */
  samples?: boolean;
}

/** The middle 95% of the draws. */
export type Interval = [low: number, high: number];

/** Each list has a number for each draw. */
export interface Samples {
  parameters: Record<string, number[]>;
  /** These two are for each of `strategies`. */
  criteria: Record<string, number[]>[];
  expectedUtility: number[][];
}

/** A strategy with its means over the draws. */
export interface Contender<N extends Names = Names> extends Evaluation {
  strategy: Strategy<N>;
  /** The chance that it is the best known, under the model's own weights. */
  probability: number;
  probabilityError: number;
  /** That of `expectedUtility`, and those of the criteria. */
  interval: Interval;
  intervals: Record<string, Interval>;
}

/** The strategies compared by price × effect − cost. */
export interface Acceptance {
  price: number;
  /** For each of `strategies`, the chance that it is the best of them. */
  probabilities: number[];
  /** The index of the best on average. */
  best: number;
  /** What learning all the parameters would gain over that one, and the standard error of that. */
  valueOfPerfectInformation: number;
  standardError: number;
}

export interface Uncertainty<N extends Names = Names> extends Pick<Evaluation, "criteria" | "standardErrors">, Series {
  /** Why there are no estimates, where fewer than 30 draws are solved. They are then null, and the lists empty. */
  withheld?: string;
  /** The best found on average. It and its means are null only with fewer than 30 `draws`. */
  strategy: Strategy<N> | null;
  /** Its mean over draws that had no part in choosing it, and the standard error of that. */
  expectedUtility: number | null;
  expectedUtilityError: number | null;
  /** What learning all the parameters before the first decision would gain, and the standard error of that. */
  valueOfPerfectInformation: number | null;
  standardError: number | null;
  /** These enclose that gain, but for the error of sampling. They differ from it where a solve is unproven, and `upper` is null where no bound is known. */
  lower: number | null;
  upper: number | null;
  /** What learning each alone, or each of `groups`, would gain, best first. */
  parameters: { parameter: string; value: number; standardError: number }[];
  /** `strategy`, and then others by falling probability: all of them, where there are at most 64. */
  strategies: Contender<N>[];
  /** By rising price. Empty without `cost` and `effect`. */
  acceptability: Acceptance[];
  /** How many were used, and at how many the model was solved. At the others `strategies` alone compete. */
  draws: number;
  solved: number;
  /** Where the option asks for them. */
  samples?: Samples;
}

export interface InformationOptions extends SolveOptions {
  node?: string;
  /** In place of `node`: a set that is learnt together. */
  nodes?: readonly string[];
  decision: string;
}

export interface Information {
  /** The difference between the best strategies found with the observation and without it. */
  value: number;
  /** These enclose the difference between the optima. */
  lower: number;
  upper: number;
  /** Whether the difference is proven, and all three are the same. */
  exact: boolean;
  standardError: number;
  stoppedBy: StoppedBy;
}

export interface RankOptions extends SolveOptions {
  decision: string;
  /** By default all that the decision could still observe. */
  nodes?: readonly string[];
}

export interface Ranking<N extends Names = Names> {
  /** Best first. */
  observations: (Omit<Information, "stoppedBy"> & { node: NodeName<N> })[];
  /** False where a limit or a signal ended it before the last node. */
  complete: boolean;
  stoppedBy: StoppedBy;
}

/** One probability or utility of a model, with the range to vary it over. */
export interface Parameter {
  /** One of the model's named parameters, in place of `node`. It varies wherever it stands. */
  parameter?: string;
  node?: string;
  /** The states of the node's parents. */
  given?: States;
  /** The state whose probability varies. A utility has none. */
  state?: string;
  from?: number;
  to?: number;
}

/** A parameter spelt out in full, with the value that the model has. */
export interface Varied extends Parameter {
  from: number;
  to: number;
  value: number;
}

export interface SensitivityOptions extends SolveOptions, Parameter {
  /** How many evenly spaced values are solved for; 11 by default. */
  points?: number;
}

/** The best strategy's worth at one value of a parameter. */
export interface Point extends Evaluation {
  value: number;
  upperBound: number;
}

/** How far the result of many solves can be trusted. */
export interface Series {
  /** Whether every solve is proven. In a sensitivity, also whether no change can lie hidden between two points. */
  exact: boolean;
  /** False where a limit or a signal ended it early. */
  complete: boolean;
  stoppedBy: StoppedBy;
}

export interface Sensitivity extends Varied, Series {
  /** By rising value, with the changes among them. */
  points: Point[];
  /** Where another strategy becomes the best, and the decisions whose policies differ. */
  changes: (Point & { decisions: string[] })[];
  /** The best strategy before the first change, and after each. */
  strategies: Strategy[];
}

export interface TornadoOptions extends SolveOptions {
  /** By default the named ones, or with none the entries of every node. An entry that leaves out a parent or the state stands for all that match. */
  parameters?: readonly (string | Parameter)[];
  /** Sets the range of a parameter that has neither that nor a distribution, as a share of its value; 0.2 by default. */
  spread?: number;
  /** What `swing` spans: the optimum, by default, or the lead of the best strategy over the next. */
  rankBy?: "value" | "lead";
}

export interface BarEnd extends Point {
  /** That of the model's own strategy there: below 0 where another beats it. Null unless `rankBy` is `"lead"`. */
  lead: number | null;
  strategyChanges: boolean;
}

export interface Bar extends Varied {
  low: BarEnd;
  high: BarEnd;
  /** Spans the optimum, or the lead, at both ends and in the model as it stands. */
  swing: number;
}

export interface Tornado extends Evaluation, Series {
  /** The least that the best strategy loses by another action in one row. Null unless `rankBy` is `"lead"`. */
  lead: number | null;
  /** By falling swing. */
  bars: Bar[];
}

export interface FrontierOptions extends SolveOptions {
  /** The name of a criterion. */
  cost: string;
  /** The name of another. */
  effect: string;
}

export interface FrontierPoint<N extends Names = Names> {
  criteria: Record<string, number>;
  /** Where the criteria are simulated. */
  standardErrors?: { criteria: Record<string, number> };
  /** The further cost over the further effect, beside the point before. `null` at first. */
  ratio: number | null;
  strategy: Strategy<N>;
}

/** A strategy that is best at no price. */
export interface Dominated<N extends Names = Names> {
  criteria: Record<string, number>;
  /** Whether one other strategy does at least as well in both cost and effect, or only a mixture of two. */
  by: "strict" | "extended";
  strategy: Strategy<N>;
}

export interface Frontier<N extends Names = Names> {
  /** The strategies that are best at some price of the effect, cheapest first. */
  points: FrontierPoint<N>[];
  /** The others, cheapest first, where there are at most 64 strategies. */
  dominated?: Dominated<N>[];
  /** Whether it is proven that no strategy lies beyond them. */
  exact: boolean;
  stoppedBy: StoppedBy;
}

export interface RollbackOptions extends SolveOptions {
  /** By default the best that `solve` finds. */
  strategy?: StrategyInput;
  /** The most forks on one path. By default the tree is whole, unless it is very large. */
  depth?: number;
}

export interface Rollback {
  /** It has a `value` on every branch, and `chosen` on the actions taken. Payoffs are weighted sums of the criteria. */
  tree: Leaf;
  /** Whether no branch is `cut`. */
  complete: boolean;
  /** `"proof"` where the strategy was given, or is proven to be the best. */
  stoppedBy: StoppedBy;
}

export interface TraceOptions extends SolveOptions {
  /** The own names of some nodes that repeat; by default all. */
  nodes?: readonly string[];
  /** By default the best that `solve` finds. */
  strategy?: StrategyInput;
  /** How many of the first steps; by default all. A model with no end needs it. */
  steps?: number;
}

/** Each list has a number for each step. */
export interface Trace<N extends Names = Names> {
  /** The probabilities, by node and state. */
  nodes: Record<string, Record<string, number[]>>;
  /** What each step adds, discounted. */
  criteria: Record<string, number[]>;
  expectedUtility: number[];
  strategy: Strategy<N>;
  /** That of the solve, or `"proof"` where the strategy was given. */
  stoppedBy: StoppedBy;
}
