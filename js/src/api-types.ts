// The signatures of the public functions. `More` has further options of `solve` and `uncertainty`.

import type * as A from "./analysis-types.js";
import type { Names } from "./known-names.js";
import type { NamesOf, Spelt, WithDecision, WithEvidence, WithNode, WithNodes } from "./names.js";
import type { Configuration } from "./sources.js";
import type * as T from "./types.js";

export interface Api<More = unknown> {
  /** Says where the WebAssembly comes from, for the calls that follow. Most programs do not need it. */
  configure(configuration: Configuration): void;
  /** Checks a model once, to ask many questions of it. Later changes to the model do not reach the result. */
  compile<const M extends T.ModelInput>(
    model: Spelt<M>,
    options?: Pick<T.Options, "memoryLimit">,
  ): Promise<Compiled<NamesOf<M>, More>>;
  /** Finds a strategy, its expected utility, and a bound on that of every other strategy. */
  solve<const M extends T.ModelInput, const E extends T.Evidence = T.Evidence>(
    model: Spelt<M>,
    options?: T.SolveOptions & More & WithEvidence<NamesOf<M>, E>,
  ): Promise<T.Solution<NamesOf<M>>>;
  /** Finds a value that no strategy exceeds. */
  bound<const M extends T.ModelInput, const E extends T.Evidence = T.Evidence>(
    model: Spelt<M>,
    options?: T.BoundOptions & WithEvidence<NamesOf<M>, E>,
  ): Promise<T.Bound<NamesOf<M>>>;
  /** Finds the expected utility of a strategy. */
  evaluate<const M extends T.ModelInput, const E extends T.Evidence = T.Evidence>(
    model: Spelt<M>,
    strategy: T.StrategyInput,
    options?: T.Options & WithEvidence<NamesOf<M>, E>,
  ): Promise<T.Valuation>;
  /** Finds what the evidence says of some nodes, with no solve. */
  marginals<const M extends T.ModelInput, const E extends T.Evidence = T.Evidence, const X extends string = string>(
    model: Spelt<M>,
    options?: A.MarginalsOptions & WithEvidence<NamesOf<M>, E> & WithNodes<NamesOf<M>, X>,
  ): Promise<A.Beliefs<NamesOf<M>>>;
  /** Finds how risky a strategy is, what happens under it, and what each other action would be worth. */
  analyze<const M extends T.ModelInput, const E extends T.Evidence = T.Evidence>(
    model: Spelt<M>,
    options?: A.AnalyzeOptions & WithEvidence<NamesOf<M>, E>,
  ): Promise<A.Analysis<NamesOf<M>>>;
  /** Draws the parameters from their distributions: the strategy that is best on average, and what learning them would gain. */
  uncertainty<const M extends T.ModelInput, const E extends T.Evidence = T.Evidence>(
    model: Spelt<M>,
    options?: A.UncertaintyOptions & More & WithEvidence<NamesOf<M>, E>,
  ): Promise<A.Uncertainty<NamesOf<M>>>;
  /** Finds the gain when a decision also observes a node, or several. */
  valueOfInformation<
    const M extends T.ModelInput,
    const E extends T.Evidence = T.Evidence,
    const D extends string = string,
    const X extends string = string,
  >(
    model: Spelt<M>,
    options: A.InformationOptions & WithEvidence<NamesOf<M>, E> & WithDecision<NamesOf<M>, D> & WithNode<NamesOf<M>, X>,
  ): Promise<A.Information>;
  /** Finds the value of information of each node that a decision could still observe. */
  rankObservations<
    const M extends T.ModelInput,
    const E extends T.Evidence = T.Evidence,
    const D extends string = string,
    const X extends string = string,
  >(
    model: Spelt<M>,
    options: A.RankOptions & WithEvidence<NamesOf<M>, E> & WithDecision<NamesOf<M>, D> & WithNodes<NamesOf<M>, X>,
  ): Promise<A.Ranking<NamesOf<M>>>;
  /** Follows the optimum as one probability or utility varies, and finds where the strategy changes. */
  sensitivity<const M extends T.ModelInput, const E extends T.Evidence = T.Evidence>(
    model: Spelt<M>,
    options: A.SensitivityOptions & WithEvidence<NamesOf<M>, E>,
  ): Promise<A.Sensitivity>;
  /** Ranks probabilities and utilities by how far each moves the optimum. */
  tornado<const M extends T.ModelInput, const E extends T.Evidence = T.Evidence>(
    model: Spelt<M>,
    options?: A.TornadoOptions & WithEvidence<NamesOf<M>, E>,
  ): Promise<A.Tornado>;
  /** Finds the strategies that are best at some price of an effect, with their cost-effectiveness ratios. */
  frontier<const M extends T.ModelInput, const E extends T.Evidence = T.Evidence>(
    model: Spelt<M>,
    options: A.FrontierOptions & WithEvidence<NamesOf<M>, E>,
  ): Promise<A.Frontier<NamesOf<M>>>;
  /** Follows a strategy step by step: the probabilities of the repeating nodes, and what each step adds to the criteria. */
  trace<const M extends T.ModelInput, const E extends T.Evidence = T.Evidence>(
    model: Spelt<M>,
    options?: A.TraceOptions & WithEvidence<NamesOf<M>, E>,
  ): Promise<A.Trace<NamesOf<M>>>;
  /** Writes any model as a decision tree, with the value of each branch and the actions that a strategy takes. */
  rollback<const M extends T.ModelInput, const E extends T.Evidence = T.Evidence>(
    model: Spelt<M>,
    options?: A.RollbackOptions & WithEvidence<NamesOf<M>, E>,
  ): Promise<A.Rollback>;
  /** Reads a model from a file's content. */
  parse(source: T.Source | T.UaiFiles<T.Source>, options?: T.ParseOptions): Promise<T.Model>;
  /** Gives the same model with every step written out, and numbers for its expressions. Steps may share a table's array. */
  unroll(model: T.ModelInput, options?: Pick<T.Options, "values">): Promise<T.Model>;
  /** Writes a model as a file's content. */
  serialize<F extends T.WritableFormat>(
    model: T.ModelInput,
    options: { format: F },
  ): Promise<F extends "uai" ? T.UaiFiles : string>;
}

/** Every function that takes a model, less that argument. */
export interface Compiled<N extends Names = Names, More = unknown> {
  /** Finds a strategy, its expected utility, and a bound on that of every other strategy. */
  solve<const E extends T.Evidence = T.Evidence>(
    options?: T.SolveOptions & More & WithEvidence<N, E>,
  ): Promise<T.Solution<N>>;
  /** Finds a value that no strategy exceeds. */
  bound<const E extends T.Evidence = T.Evidence>(options?: T.BoundOptions & WithEvidence<N, E>): Promise<T.Bound<N>>;
  /** Finds the expected utility of a strategy. */
  evaluate<const E extends T.Evidence = T.Evidence>(
    strategy: T.StrategyInput,
    options?: T.Options & WithEvidence<N, E>,
  ): Promise<T.Valuation>;
  /** Finds what the evidence says of some nodes, with no solve. */
  marginals<const E extends T.Evidence = T.Evidence, const X extends string = string>(
    options?: A.MarginalsOptions & WithEvidence<N, E> & WithNodes<N, X>,
  ): Promise<A.Beliefs<N>>;
  /** Finds how risky a strategy is, what happens under it, and what each other action would be worth. */
  analyze<const E extends T.Evidence = T.Evidence>(
    options?: A.AnalyzeOptions & WithEvidence<N, E>,
  ): Promise<A.Analysis<N>>;
  /** Draws the parameters from their distributions: the strategy that is best on average, and what learning them would gain. */
  uncertainty<const E extends T.Evidence = T.Evidence>(
    options?: A.UncertaintyOptions & More & WithEvidence<N, E>,
  ): Promise<A.Uncertainty<N>>;
  /** Finds the gain when a decision also observes a node, or several. */
  valueOfInformation<
    const E extends T.Evidence = T.Evidence,
    const D extends string = string,
    const X extends string = string,
  >(options: A.InformationOptions & WithEvidence<N, E> & WithDecision<N, D> & WithNode<N, X>): Promise<A.Information>;
  /** Finds the value of information of each node that a decision could still observe. */
  rankObservations<
    const E extends T.Evidence = T.Evidence,
    const D extends string = string,
    const X extends string = string,
  >(options: A.RankOptions & WithEvidence<N, E> & WithDecision<N, D> & WithNodes<N, X>): Promise<A.Ranking<N>>;
  /** Follows the optimum as one probability or utility varies, and finds where the strategy changes. */
  sensitivity<const E extends T.Evidence = T.Evidence>(
    options: A.SensitivityOptions & WithEvidence<N, E>,
  ): Promise<A.Sensitivity>;
  /** Ranks probabilities and utilities by how far each moves the optimum. */
  tornado<const E extends T.Evidence = T.Evidence>(options?: A.TornadoOptions & WithEvidence<N, E>): Promise<A.Tornado>;
  /** Finds the strategies that are best at some price of an effect, with their cost-effectiveness ratios. */
  frontier<const E extends T.Evidence = T.Evidence>(
    options: A.FrontierOptions & WithEvidence<N, E>,
  ): Promise<A.Frontier<N>>;
  /** Follows a strategy step by step: the probabilities of the repeating nodes, and what each step adds to the criteria. */
  trace<const E extends T.Evidence = T.Evidence>(options?: A.TraceOptions & WithEvidence<N, E>): Promise<A.Trace<N>>;
  /** Writes the model as a decision tree, with the value of each branch and the actions that a strategy takes. */
  rollback<const E extends T.Evidence = T.Evidence>(
    options?: A.RollbackOptions & WithEvidence<N, E>,
  ): Promise<A.Rollback>;
  /** Gives the same model with every step written out, and numbers for its expressions. Steps may share a table's array. */
  unroll(options?: Pick<T.Options, "values">): Promise<T.Model>;
  /** Writes the model as a file's content. */
  serialize<F extends T.WritableFormat>(options: { format: F }): Promise<F extends "uai" ? T.UaiFiles : string>;
  /** Frees the model, without waiting for the garbage collector. Calls that have been made still finish. */
  dispose(): void;
}
