// The names of a literal model, as types. Only literals are checked: a `string` may be any name, and is left to Go.

import type { Names } from "./known-names.js";
import type { Gates, Model, ModelInput, ModelNode } from "./types.js";

type Nodes = NonNullable<ModelInput["nodes"]>;
/** The names of a tree are not typed. */
type NodeOf<M extends ModelInput> = (M["nodes"] extends Nodes ? M["nodes"] : Nodes)[number];
type IsLiteral<Text> = Record<never, never> extends Record<Text & string, true> ? false : true;
type Each<Node> = Node extends { name: infer Name } ? IsLiteral<Name> : never;

/** A repeating node has a name for each step, beside its own. */
type Unrolled<Node extends { name: string }> = Node extends { repeats: true }
  ? Node["name"] | `${Node["name"]}_${number}`
  : Node["name"];

export type NamesOf<M extends ModelInput> =
  false extends Each<NodeOf<M>>
    ? Names
    : {
        states: {
          [Node in NodeOf<M> as Node extends { type: "utility" } ? never : Unrolled<Node>]: Node extends {
            states: readonly (infer State extends string)[];
          }
            ? State
            : string;
        };
        decision: Unrolled<Exclude<NodeOf<M>, { type: "chance" | "utility" }>>;
      };

export type NodeName<N extends Names> = keyof N["states"] & string;

/** The literals in `Given` that are not `Known`. */
type Misspelt<Given, Known> = Given extends string
  ? IsLiteral<Given> extends true
    ? Exclude<Given, Known>
    : never
  : never;

/** Asks nothing more of a value that is spelt right. Otherwise it asks for `Right`, which the compiler's message shows. */
export type Unless<Given, Known, Right = Known> = NoInfer<[Misspelt<Given, Known>] extends [never] ? unknown : Right>;

type StatesIn<Finding> = Finding extends readonly (infer State)[]
  ? State
  : Finding extends object
    ? keyof Finding
    : Finding;

/** Checks findings, or observations, by node. */
export type SpeltFindings<N extends Names, Given> = NoInfer<{
  [Node in keyof Given]: IsLiteral<Node> extends false
    ? unknown
    : Node extends NodeName<N>
      ? Unless<StatesIn<Given[Node]>, N["states"][Node]>
      : { unknownNode: Node };
}>;

type ParentsOf<Node> =
  | (Node extends { parents: readonly (infer Parent)[] } ? Parent : never)
  | (Node extends { previous: readonly (infer Parent)[] } ? Parent : never);
/** What a parent may be called. */
type Written<M extends ModelInput> = Exclude<NodeOf<M>, { type: "utility" }>["name"];
type FieldsOf<Node> = Node extends unknown ? keyof Node : never;
type NodeField = FieldsOf<ModelNode> | keyof Gates;

/** A model whose parents, findings and fields are spelt right. */
export type Spelt<M extends ModelInput> = M &
  NoInfer<string extends NodeOf<M>["type"] ? unknown : Model> &
  Unless<
    ParentsOf<NodeOf<M>>,
    false extends Each<NodeOf<M>> ? string : Written<M>,
    { nodes: readonly { name: string; parents?: readonly Written<M>[]; previous?: readonly Written<M>[] }[] }
  > &
  Unless<FieldsOf<NodeOf<M>>, NodeField, { unknownField: Exclude<FieldsOf<NodeOf<M>>, NodeField> }> &
  Unless<keyof M, keyof Model, { unknownField: Exclude<keyof M, keyof Model> }> &
  NoInfer<M extends { evidence: infer Given } ? { evidence: SpeltFindings<NamesOf<M>, Given> } : unknown>;

export type WithEvidence<N extends Names, Given> = { evidence?: Given & SpeltFindings<N, Given> };
export type WithDecision<N extends Names, Given> = { decision: Given & Unless<Given, N["decision"]> };
export type WithNode<N extends Names, Given> = WithNodes<N, Given> & { node?: Given & Unless<Given, NodeName<N>> };
export type WithNodes<N extends Names, Given> = {
  nodes?: readonly Given[] & Unless<Given, NodeName<N>, readonly NodeName<N>[]>;
};
