import type { Named, Names } from "./known-names.js";

/** What a decision sees beyond its parents: nothing, or all that earlier decisions saw and did. */
export type Recall = "limited" | "full";

/** The name of a state. A number stands for the state of that name. */
export type State = string | number;

/** A state for each of some nodes, by the node's name. */
export type States = Readonly<Record<string, string>>;

/** A state, a list of states of which one holds, or how likely what was seen is in each state. */
export type Finding = State | readonly State[] | Readonly<Record<string, number | undefined>>;

/** The findings that applied. A list of states has become likelihoods of 1. */
export type AppliedEvidence<N extends Names = Names> = {
  readonly [Node in keyof N["states"]]: N["states"][Node] | Readonly<Record<string, number>>;
};

/** Findings that override a model's own, node by node. `null` withdraws one, and `undefined` leaves it as it is. */
export type Evidence = Readonly<Record<string, Finding | null | undefined>>;

/** Values in a flat list, or nested parent by parent in lists or in objects keyed by state. */
export type Nested<T> = T | ArrayLike<T> | readonly Nested<T>[] | { readonly [state: string]: Nested<T> | undefined };

/** A table as data, or as a function that gives the row for the states of the parents, and of those in the step before. */
export type Table<T> = Nested<T> | ((parents: States, step: { previous: States }) => Nested<T>);

/** A number, or an expression of parameters and the step `t`, such as `"1 - exp(-rate)"`. */
export type Entry = number | string;

/** Fields that are carried along and never affect an answer. */
export interface Notes {
  $schema?: string;
  title?: string;
  description?: string;
  meta?: unknown;
}

/** What a node says of the model's steps. */
export interface Repetition<T> {
  /** Makes the node stand for one at each step: `Name_0`, `Name_1` and so on. */
  repeats?: boolean;
  /** Parents in the step before. They come first in the table. */
  previous?: readonly string[];
  /** The table or the formula of step 0, over the parents that it has there. `false` makes the node begin at step 1. */
  first?: Table<T> | State | false;
}

/** What a node says of where it happens. */
export interface Condition {
  /** An expression of other nodes, such as `"Test == 'yes'"`. They need not be parents. A decision sees them. */
  when?: string;
  /** The state that it takes where it does not happen. Without one it is `"absent"`. */
  otherwise?: State;
}

export interface ChanceNode extends Notes, Condition, Repetition<Entry> {
  name: string;
  type: "chance";
  states: readonly string[];
  parents?: readonly string[];
  /** Probabilities: the first parent is slowest and the node's own state fastest. */
  table: Table<Entry>;
}

/** What happens with no cause, and what each parent does alone: in the parents' order, or keyed by parent. */
export interface Noisy<T> {
  leak?: T;
  causes: ArrayLike<T> | Readonly<Record<string, T>>;
}

/** Rules that stand in place of a table. */
export interface Gates {
  /** For two-state nodes whose second state means "present". */
  noisyOr: Noisy<Entry>;
  /** The last of the states that the causes draw. A cause has a row for each state of its parent. */
  noisyMax: Noisy<Nested<Entry>>;
  /** The first of them. */
  noisyMin: Noisy<Nested<Entry>>;
  /** The second of two states holds where at least `count` parents are in the state `of`. */
  atLeast: { count: Entry; of: string };
}

/** A chance node with one gate. */
export type GateNode = Omit<ChanceNode, "table"> &
  Partial<Gates> & { table?: undefined } & { [Kind in keyof Gates]: Pick<Gates, Kind> }[keyof Gates];

/** Numbers in place of named states. */
export interface Ranged {
  /** The least and the greatest, and then the stride if it is not 1. */
  range: readonly number[];
  states?: undefined;
}

/** In place of a table. */
export interface Formula {
  /** An expression of the parents, such as `"previous.Stock + Order"`: a utility, or the state that a chance node takes. */
  formula: string;
  table?: undefined;
}

/** A distribution by its mean and standard deviation. */
export interface MeanAndSpread<T> {
  mean: T;
  sd: T;
}

/** One of these, with its arguments. */
export interface Distributions<T> {
  /** α and β. */
  beta?: readonly T[] | MeanAndSpread<T>;
  /** The shape and the scale. */
  gamma?: readonly T[] | MeanAndSpread<T>;
  /** The mean and the standard deviation. */
  normal?: readonly T[] | MeanAndSpread<T>;
  /** The same, of the logarithm. */
  lognormal?: readonly T[] | MeanAndSpread<T>;
  /** The two ends. */
  uniform?: readonly T[];
  /** The least, the likeliest and the greatest. */
  triangular?: readonly T[];
}

/** In place of a table. Each state gets the mass that is nearest to it. */
export interface Distributed {
  /** `poisson` has the mean, and `binomial` the number of trials and the chance of each. */
  distribution: Distributions<Entry> & { poisson?: Entry; binomial?: readonly Entry[] };
  table?: undefined;
}

/** In place of a range, for a continuous distribution with no parents. */
export interface Points {
  /** That many states, which keep its moments. */
  points: number;
  states?: undefined;
}

/** A node that is written with a range, a formula or a distribution. */
export type NumericNode =
  | (Omit<ChanceNode, "states"> & Ranged)
  | (Omit<ChanceNode, "table"> & (Formula | Distributed))
  | (Omit<ChanceNode, "states" | "table"> & ((Ranged & (Formula | Distributed)) | (Points & Distributed)))
  | (Omit<DecisionNode, "states"> & Ranged)
  | (Omit<UtilityNode, "table"> & Formula);

/** One for each action: in a list, keyed by action, or as one expression. */
export type Amounts = ArrayLike<Entry> | Readonly<Record<string, Entry>> | string;

/** What the decisions of one step compete for, such as a crew or a budget. */
export interface Resource extends Notes {
  /** The most that they may use together, in every step and every run. */
  atMost: Entry;
}

export interface DecisionNode extends Notes, Condition, Repetition<boolean> {
  name: string;
  type: "decision";
  states: readonly string[];
  /** What the decision observes. */
  parents?: readonly string[];
  /** Which actions may be taken, given the parents. In an expression, the decision's own name is the action. */
  allowed?: Table<boolean> | string;
  /** What each action takes of the model's `resources`. In an expression, the decision's own name is the action. */
  uses?: Readonly<Record<string, Amounts>>;
  /** Who decides. Under full recall, a decision recalls only those of the same agent, and what they saw. */
  agent?: string;
  /** Decisions with the same `policy` follow one table. On a repeating decision it gives one rule for every step. */
  policy?: string;
}

export interface UtilityNode extends Notes, Pick<Condition, "when">, Repetition<Entry> {
  name: string;
  type: "utility";
  parents?: readonly string[];
  table: Table<Entry>;
  /** The one of the model's `criteria` that this counts towards. */
  criterion?: string;
}

/** One kind of utility, such as cost. The total utility is the weighted sum of all. */
export interface Criterion extends Notes {
  weight: Entry;
  /** Replaces the model's for this criterion. */
  discount?: number;
  /** Says which way is better in a frontier: less of a cost, and more of an effect. Otherwise the sign of the weight does. */
  role?: "cost" | "effect";
}

export type ModelNode = ChanceNode | GateNode | DecisionNode | UtilityNode | NumericNode;

/** A parameter with notes, or with one distribution. */
export interface UncertainParameter extends Notes, Distributions<number> {
  /**
   * By default the mean of the distribution. With `null`, each call gives it in `values`.
   * Only the weight of a criterion may use such a parameter.
   */
  value?: Entry | readonly number[] | null;
  /** For a list: the counts. */
  dirichlet?: readonly number[];
}

/** The end of a branch of a decision tree, and what any branch may say. */
export interface Leaf {
  /** Under a chance: its probability, or `"rest"`. */
  p?: Entry;
  /** Payoffs add up along a path. In a model with criteria, they are by criterion. */
  pays?: Entry | Readonly<Record<string, Entry | undefined>>;
  /** From `rollback`: the expected total of the runs through this branch, with what was paid before it. */
  value?: number;
  /** From `rollback`: the strategy takes this action. */
  chosen?: boolean;
  /** From `rollback`: the tree goes on, and `pays` includes all that is expected there. */
  cut?: boolean;
  branches?: Readonly<Record<string, Branch>>;
  decision?: string;
  chance?: string;
}

/** A branch that ends in a `decision` or a `chance`. One name in several places is one variable. */
export type Fork = Leaf & Required<Pick<Leaf, "branches">>;

/** A payoff, or a branch with its fields. */
export type Branch = Entry | Leaf;

/** An influence diagram, or a decision tree. The expected sum of its utilities is maximised. */
export interface Model extends Notes {
  recall?: Recall;
  /** Findings saved with the model. The option `evidence` overrides them node by node. */
  evidence?: Readonly<Record<string, State>>;
  /** How often the repeating nodes do. */
  steps?: number | "forever";
  /** With no end, makes the value the mean of a step in the long run. */
  average?: boolean;
  /** Makes repeating utilities count half at the first and the last step. */
  correction?: "half";
  /** A repeating utility counts this factor to the power of its step. */
  discount?: number;
  /** Named numbers, lists of numbers, and expressions of other parameters, for expressions to use. */
  parameters?: Readonly<Record<string, Entry | readonly number[] | UncertainParameter>>;
  criteria?: Readonly<Record<string, Criterion>>;
  resources?: Readonly<Record<string, Resource>>;
  nodes: readonly ModelNode[];
  /** A decision tree. `nodes` is then empty, or left out. */
  tree?: Branch;
}

/** A decision tree. */
export interface TreeModel extends Notes, Pick<Model, "evidence" | "parameters" | "criteria"> {
  tree: Branch;
}

/** A branch in a variable without a type, where TypeScript gives each fork the branches of its siblings too. */
export type BranchInput =
  Entry | (Omit<Leaf, "branches"> & { branches?: Readonly<Record<string, BranchInput | undefined>> });

/** A model in a variable without a type, where TypeScript has widened each node's `type` to `string`. */
export interface ModelInput extends Omit<Model, "nodes" | "tree" | "recall" | "criteria" | "steps" | "correction"> {
  tree?: BranchInput;
  recall?: string;
  steps?: number | string;
  correction?: string;
  criteria?: Readonly<Record<string, Omit<Criterion, "role"> & { role?: string }>>;
  nodes?: readonly (Notes &
    Condition &
    Partial<Gates> & {
      name: string;
      type: string;
      states?: readonly string[];
      range?: readonly number[];
      points?: number;
      formula?: string;
      distribution?: Distributed["distribution"];
      parents?: readonly string[];
      repeats?: boolean;
      previous?: readonly string[];
      first?: Table<Entry | boolean> | CallableFunction;
      table?: Table<Entry> | CallableFunction;
      allowed?: Table<boolean> | string | CallableFunction;
      uses?: Readonly<Record<string, Amounts | undefined>>;
      agent?: string;
      policy?: string;
      criterion?: string;
    })[];
}

/** A tree keyed by state, observation by observation. A branch whose leaves agree is that leaf. */
export type Tree<Leaf> = Leaf | { [state: string]: Tree<Leaf> };

/** The name of a node. Under a repeating decision's own name, it may be a node of the step before. */
export type Observed = string | { previous: string };

/** A policy that looks its action up. */
export interface TablePolicy<Name = Observed> {
  observes: Name[];
  /** It leaves out the branches that a tree or a `when` rules out. */
  choose: Tree<string>;
  /** For each observation that may not happen, the state that stands for it when it is left out. */
  otherwise?: Record<string, string>;
}

/** A policy that looks its action up in the table of another decision, by its own observations. */
export interface SharedPolicy {
  observes: Observed[];
  sameAs: string;
}

/** A policy that adds up scores and takes the action with the most points. */
export interface RulePolicy<Name = Observed> {
  observes: Name[];
  actions: string[];
  scores: Score<Name>[];
  quota?: Quota;
}

export interface Score<Name = Observed> {
  observes: Name[];
  /** Each leaf has points for every action. `null` forbids the action. */
  points: Tree<(number | null)[]>;
  /** Under a repeating decision's own name: those of each step from 1. `points` is then for step 0. */
  later?: Tree<(number | null)[]>[];
}

/** Makes the rules of a group one priority list, in which the actions that gain most over the default go first. */
export interface Quota {
  group: string;
  /** By resource. Without `uses`, it is how many decisions may leave their default. */
  atMost: number | Record<string, number>;
  /** What each action takes of each resource. */
  uses?: Record<string, number[]>;
  /** The lower wins a tie. */
  rank: number;
  default: string;
}

/** A policy with memory: a graph whose node is all that is worth remembering. Nodes are numbered anew after each read. */
export interface ControllerPolicy<Name = Observed> {
  /** The decision at whose node this one starts, which may be of the step before. Without it, it starts at node 0. */
  after?: Name;
  /** Each moves on by some observations. `next` has a tree for each node, whose leaves are the nodes that follow. */
  reads: { observes: Name[]; next: Tree<number>[] }[];
  observes: Name[];
  /** A tree for each node that the reads can end at. */
  choose: Tree<string>[];
}

export type Policy = TablePolicy | SharedPolicy | RulePolicy | ControllerPolicy;

/** A policy for each decision, as plain JSON. One under a repeating decision's own name serves each step that has none. */
export type Strategy<N extends Names = Names> = Record<N["decision"], Policy> & Named<N>;

/** A strategy in which a policy may also be one action, or a function of the observations. */
export type StrategyInput = Readonly<Record<string, Policy | State | PolicyFunction>>;

/** Under a repeating decision's own name, it gets own names, and `previous` has the step before. */
export type PolicyFunction = (observations: States, step: { previous: States }) => State;

export interface Progress {
  /** NaN while there is no strategy, and so always in `bound`. */
  expectedUtility: number;
  upperBound: number;
  milliseconds: number;
  /** That of `expectedUtility`, where it is simulated. */
  standardError?: number;
  /** In `uncertainty`, how many are solved. The two values are then means, the bound with the parameters known. */
  draws?: number;
  /** In `frontier`, how many it has so far. There is then no value and no bound. */
  points?: number;
}

/** A limit on the expectation of a criterion, or on the probability that at least one of some events happens. */
export interface Constraint {
  criterion?: string;
  /** A state, or a list of them, by node. A repeating node's own name means any step. */
  anyOf?: Readonly<Record<string, State | readonly State[]>>;
  atMost?: number;
  atLeast?: number;
}

/** The certain equivalent under a risk tolerance, or the mean of a worst share of the outcomes. */
export type Risk = { exponential: number; cvar?: undefined } | { cvar: number; exponential?: undefined };

/** The options of every function that computes. */
export interface Options {
  /** Milliseconds, after which the best so far is returned. */
  timeLimit?: number;
  /** The same without a clock. A unit is one to two nanoseconds. */
  workLimit?: number;
  /** Bytes for the solver's tables. */
  memoryLimit?: number;
  /** Stop once the gap is within this share of the bound. */
  tolerance?: number;
  seed?: number;
  /** What has happened so far, decisions included, over the model's own evidence. */
  evidence?: Evidence;
  /** Overrides some of the model's parameters. */
  values?: Readonly<Record<string, number | readonly number[] | undefined>>;
  /** A strategy that the result is no worse than. */
  start?: StrategyInput;
  /** Policies for some decisions, which stay as they are. */
  fixed?: StrategyInput;
  /** Limits that the strategy must keep to. */
  constraints?: readonly Constraint[];
  /** What to maximise in place of the expected utility. */
  risk?: Risk;
  /** Called as the value or the bound improves. */
  onProgress?: (progress: Progress) => void;
  /** Stops early with the best so far, or rejects with its reason when there is nothing yet. */
  signal?: AbortSignal;
}

export interface SolveOptions extends Options {
  method?: "auto" | "exact" | "temporal" | "greedy" | "annealing" | "restarts";
  /** x of the annealing schedule SA(x, y). */
  annealingOdds?: number;
  /** y of the annealing schedule SA(x, y). */
  annealingCycles?: number;
  /** The number of climbs that the method `restarts` makes. */
  restarts?: number;
  /** The most nodes of a controller. By default, a strategy for an endless model stays under 1 MB. */
  maxNodes?: number;
}

export interface BoundOptions extends Options {
  method?: "auto" | "additive" | "wmb" | "gdd";
  /** The most variables in one message of `wmb` or `gdd`. */
  iBound?: number;
}

export type StoppedBy = "proof" | "converged" | "time" | "work" | "memory" | "signal";

export interface Stats {
  method: string;
  /** The most variables in one table of the plan, less one. */
  width: number;
  submodels: number;
  updates: number;
  messages: number;
  /** In the unit of `workLimit`. */
  work: number;
  /** The most bytes that the solver's tables held at once. */
  peakMemory: number;
  milliseconds: number;
}

/** The further values of a strategy. */
export interface Details {
  /** The expectation of each of the model's criteria, unweighted. */
  criteria?: Record<string, number>;
  /** What `risk` maximises. `status`, `upperBound` and `gap` then refer to it. */
  objective?: number;
  /** The expectation or the probability that each of the `constraints` limits. */
  constraints?: number[];
}

export interface Evaluation extends Details {
  expectedUtility: number;
  /** 0 where the value is exact. */
  standardError: number;
  /** Those of the details, where any is simulated. */
  standardErrors?: Details;
}

export interface Valuation extends Evaluation {
  /** `"proof"` where all is exact, and otherwise the limit to raise. */
  stoppedBy: StoppedBy;
}

export interface Solution<N extends Names = Names> extends Evaluation {
  /** `"optimal"` only with a proof. */
  status: "optimal" | "feasible";
  stoppedBy: StoppedBy;
  /** No strategy is worth more. */
  upperBound: number;
  gap: number;
  strategy: Strategy<N>;
  /** For each of the model's: an estimate of what one more unit in every step would gain, and the mean use in a step. */
  resources?: Record<string, { price: number; used: number }>;
  recall: Recall;
  /** The findings that applied: the model's and the option's. */
  evidence: AppliedEvidence<N>;
  stats: Stats;
}

export interface Bound<N extends Names = Names> {
  /** No strategy is worth more. */
  upperBound: number;
  /** Whether some strategy is proven to reach the bound. */
  exact: boolean;
  stoppedBy: StoppedBy;
  recall: Recall;
  /** The findings that applied: the model's and the option's. */
  evidence: AppliedEvidence<N>;
  stats: Stats;
}

/** A file's content. */
export type Source = string | Uint8Array | ArrayBuffer;

/** The three files of the UAI format. */
export interface UaiFiles<Content = string> {
  uai: Content;
  id: Content;
  pvo: Content;
}

export type WritableFormat = "json" | "uai" | "bifxml" | "xdsl" | "net";
export type Format = WritableFormat | "silverdecisions" | "dne" | "pgmx" | "pomdp" | "dpomdp" | "pomdpx";

export interface ParseOptions {
  /** Read from the content unless given. */
  format?: Format;
  /** Overrides the format's own rule. */
  recall?: Recall;
  /** The number of steps of a POMDP, POMDPX or DPOMDP file. Without it, the model has no end. */
  horizon?: number;
  /** From 0 to 1. Overrides that of such a file. */
  discount?: number;
  /** Takes every row of a JSON file that sums to within 0.01 of 1, whatever its digits, and rescales it. */
  rescale?: boolean;
}
