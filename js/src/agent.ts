// Plays a strategy through one run.

import { act, type Grants, type Look, type Observations, Reached, repeatsIn } from "./act.js";
import type { ActionOf, ActionsOf, StepOptions } from "./decide.js";
import type { NamesIn } from "./known-names.js";
import type { SpeltFindings, Unless } from "./names.js";
import { checkStep, goesRound, policyAt, policyOf, splitStep, stepSpelling } from "./policy.js";
import type { Observed, Policy, Strategy } from "./types.js";

/** Plays a strategy through one run, and remembers what it has seen and done. */
export interface Agent<S extends Strategy = Strategy> {
  /**
   * Like `decide`, but `observations` need only have what is new since the last call.
   * By own names, a step ends when one of its decisions is asked for again.
   */
  decide<const D extends string, const O extends Observations = Observations, const P extends Observations = O>(
    decision: D & Unless<D, NamesIn<S>["decision"]>,
    observations?: O & SpeltFindings<NamesIn<S>, O>,
    options?: StepOptions<P & SpeltFindings<NamesIn<S>, P>>,
  ): ActionOf<S, D>;
  /** Takes several decisions of one step. */
  decide<
    const D extends readonly string[],
    const O extends Observations = Observations,
    const P extends Observations = O,
  >(
    decisions: D & Unless<D[number], NamesIn<S>["decision"], readonly NamesIn<S>["decision"][]>,
    observations?: O & SpeltFindings<NamesIn<S>, O>,
    options?: StepOptions<P & SpeltFindings<NamesIn<S>, P>>,
  ): ActionsOf<S, D>;
}

/** Starts a run of a strategy. A step takes the same time however many came before it. */
export function createAgent<S extends Strategy>(strategy: S): Agent<S>;
export function createAgent(strategy: Strategy): object {
  const run = new Run(strategy);
  return {
    decide(decisions: string | string[], observations?: Observations, options?: StepOptions): string | string[] {
      const grants: Grants = new Map();
      if (!Array.isArray(decisions)) return run.decide(decisions, grants, observations, options);
      const again = { step: options?.step };
      return decisions.map((name, i) =>
        i ? run.decide(name, grants, {}, again) : run.decide(name, grants, observations, options),
      );
    },
  };
}

type Seen = Map<string, Observations[string]>;

const given = (observations?: Observations): Seen =>
  new Map(Object.entries(observations ?? {}).filter(([, state]) => state !== undefined && state !== null));

class Run {
  /** The last state that was given under each name. */
  private readonly latest: Seen = new Map();
  /** What was given at each step. A strategy does not say which nodes repeat, so all are here too. */
  private readonly byStep = new Map<number, Seen>();
  private readonly reached = new Reached();
  private readonly rounds = new Map<string, boolean>();
  private step = 0;
  private readonly decided = new Set<string>();
  /** The steps that some policy observes by name. */
  private namedSteps?: Set<number>;

  constructor(private readonly strategy: Strategy) {}

  decide(decision: string, grants: Grants, observations?: Observations, options?: StepOptions): string {
    const step = checkStep(decision, options?.step) ?? this.nextStep(decision);
    const [news, before] = [given(observations), given(options?.previous)];
    const atStep = (name: string): Observations[string] => {
      const at = splitStep(name);
      const fresh = at?.step === step ? news : at?.step === step - 1 ? before : undefined;
      return at && (fresh?.get(at.own) ?? this.byStep.get(at.step)?.get(at.own));
    };
    const look: Look = (name) => news.get(name) ?? this.latest.get(name) ?? atStep(name);
    // A corrected observation may lead to other nodes.
    for (const [name, state] of news) this.reached.correct(name, state);
    for (const [name, state] of news) this.reached.correct(`${name}_${step}`, state);
    for (const [name, state] of before) this.reached.correct(`${name}_${step - 1}`, state);
    try {
      const action = this.play(decision, step, look, grants);
      this.remember(decision, step, news.set(decision, action), before);
      return action;
    } catch (error) {
      this.reached.clear();
      throw error;
    }
  }

  private has(decision: string): boolean {
    return Object.hasOwn(this.strategy ?? {}, decision);
  }

  private nextStep(decision: string): number {
    const startsLate = !this.has(decision) && !this.has(`${decision}_0`) && this.has(`${decision}_1`);
    return Math.max(this.step + Number(this.decided.has(decision)), Number(startsLate));
  }

  private play(decision: string, step: number, look: Look, grants: Grants): string {
    const { strategy, reached } = this;
    const name = `${decision}_${step}`;
    if (this.has(name) || (!this.has(decision) && this.has(`${decision}_${step - 1}`))) {
      return act(strategy, name, policyOf(strategy, name), look, reached, grants);
    }
    // A controller under an own name goes on from step to step, and each step is read once.
    const at = this.has(decision) ? { own: decision, step } : splitStep(decision);
    if (at && goesRound(strategy, at.own, this.rounds)) {
      const stepName = `${at.own}_${at.step}`;
      reached.nodes.delete(stepName);
      const action = act(strategy, stepName, policyAt(strategy, stepName, repeatsIn(look)), look, reached, grants);
      reached.commit(stepName, at.step);
      return action;
    }
    const policy = this.has(decision)
      ? policyOf(
          strategy,
          decision,
          stepSpelling(step, () => false),
        )
      : policyAt(strategy, decision, repeatsIn(look));
    return act(strategy, decision, policy, look, reached, grants);
  }

  private remember(decision: string, step: number, news: Seen, before: Seen): void {
    if (step !== this.step) {
      this.decided.clear();
      // Only a policy under an own name can go on for longer than the strategy is large.
      if (this.has(decision)) this.forget(this.step - 1);
      this.step = step;
    }
    this.decided.add(decision);
    for (const [name, state] of news) this.latest.set(name, state);
    this.record(step, news);
    if (before.size > 0) this.record(step - 1, before);
  }

  private record(step: number, news: Seen): void {
    const seen: Seen = this.byStep.get(step) ?? new Map();
    for (const [name, state] of news) seen.set(name, state);
    this.byStep.set(step, seen);
  }

  private forget(step: number): void {
    this.namedSteps ??= new Set(Object.values(this.strategy).flatMap(stepsObserved));
    if (!this.namedSteps.has(step)) this.byStep.delete(step);
  }
}

function stepsObserved(policy: Policy): number[] {
  const reads = "reads" in policy ? policy.reads : [];
  const observes = [policy, ...reads].flatMap((part): Observed[] => part.observes);
  return observes.flatMap((name) => (typeof name === "string" ? (splitStep(name)?.step ?? []) : []));
}
