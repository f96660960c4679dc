// What results and strategies know of a model's names, as types.

/** What is known of a model's names. These defaults know nothing. */
export interface Names {
  /** The states of each chance node and decision. */
  states: Record<string, string>;
  decision: string;
}

declare const names: unique symbol;

/** Carries a model's names from `solve` to `decide`. No value has this field. */
export type Named<N extends Names> = string extends N["decision"] ? unknown : { readonly [names]?: N };

/** The names that a strategy carries, if any. */
export type NamesIn<S> = typeof names extends keyof S
  ? S extends { readonly [names]?: infer N extends Names }
    ? N
    : Names
  : Names;
