// The controls of constraints and risk. These are options of the solver, so they are kept beside the model's text.

import type { Constraint, Model, Risk } from "limid";
import { nothing } from "lit-html";
import { statesOf } from "../../src/expand/nodes.js";
import { findingText } from "../../src/text.js";
import { type Controls, fold, named, note, row, type View } from "./controls.js";
import { isRecord } from "./sketch.js";

export interface Aim {
  constraints?: Constraint[];
  risk?: Risk;
}

const RISKS = {
  neutral: undefined,
  exponential: { text: "averse, by a tolerance", caption: "Risk tolerance", usual: 1000 },
  cvar: { text: "the mean of the worst outcomes", caption: "Worst share", usual: 0.1 },
};

/** The fields change `aim` in place. `model` is undefined while it is being read. */
export function goalFields(controls: Controls, aim: Aim, model?: Model): View {
  const constraints = Array.isArray(aim.constraints) ? aim.constraints.filter((item) => isRecord(item)) : [];
  const events = (model?.nodes ?? []).filter(({ type }) => type !== "utility");
  const subjects = [
    ...Object.keys(model?.criteria ?? {}).map((criterion): Constraint => ({ criterion })),
    ...events.map((node): Constraint => ({ anyOf: { [node.name]: statesOf(node)[0] } })),
  ];
  const set = (next: Constraint[]): void => {
    aim.constraints = next.length > 0 ? next : undefined;
  };

  const constraint = (given: Constraint, k: number): View => {
    const change = (fields: Constraint): void => set(constraints.with(k, { ...given, ...fields }));
    const choose = (text: string): void =>
      change({ criterion: undefined, anyOf: undefined, ...subjects.find((subject) => subjectText(subject) === text) });
    const [node, state] = soleEvent(given) ?? [];
    const states = named(statesOf(events.find(({ name }) => name === node)));
    const label = (caption: string) => ({ label: `${caption}, in constraint ${k + 1}` });
    return row(
      controls.choice("Limit", subjectText(given), named(subjects.map(subjectText)), choose, label("Limit")),
      node === undefined
        ? nothing
        : controls.choice(
            "Being",
            String(state),
            states,
            (next) => change({ anyOf: { [node]: next } }),
            label("State"),
          ),
      controls.number("At least", given.atLeast, (atLeast) => change({ atLeast }), label("At least")),
      controls.number("At most", given.atMost, (atMost) => change({ atMost }), label("At most")),
      controls.remover(`constraint ${k + 1}`, () => set(constraints.toSpliced(k, 1))),
    );
  };

  return fold(
    "Constraints and risk",
    constraints.length > 0 || aim.risk !== undefined,
    note("A constraint limits the expectation of a criterion, such as a budget, or the chance of a state."),
    constraints.map(constraint),
    row(subjects.length > 0 ? controls.button("Add a constraint", () => set([...constraints, subjects[0]])) : nothing),
    riskFields(controls, aim),
  );
}

function soleEvent({ anyOf }: Constraint): [node: string, state: unknown] | undefined {
  const events = Object.entries(anyOf ?? {});
  return events.length === 1 && !Array.isArray(events[0][1]) ? events[0] : undefined;
}

function subjectText(constraint: Constraint): string {
  const [node] = soleEvent(constraint) ?? [];
  const events = Object.entries(constraint.anyOf ?? {}).map(([name, states]) => `${name} ${findingText(states)}`);
  return constraint.criterion === undefined
    ? `the chance of ${node ?? events.join(" or ")}`
    : `the ${constraint.criterion}`;
}

function riskFields(controls: Controls, aim: Aim): View {
  const kind = (["exponential", "cvar"] as const).find((name) => aim.risk?.[name] !== undefined);
  const set = (name: keyof typeof RISKS, value?: number): void => {
    const amount = value ?? RISKS[name]?.usual ?? 0;
    aim.risk = { neutral: undefined, exponential: { exponential: amount }, cvar: { cvar: amount } }[name];
  };
  const options = Object.entries(RISKS).map(
    ([name, risk]) => [name, risk?.text ?? name] as [keyof typeof RISKS, string],
  );
  return row(
    controls.choice("Attitude to risk", kind ?? "neutral", options, set),
    kind ? controls.number(RISKS[kind].caption, aim.risk?.[kind], (value) => set(kind, value)) : nothing,
  );
}
