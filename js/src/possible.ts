// Which joint states of some variables are possible, by one pass from causes to effects.
// Where that would take too long, it forgets how variables are tied. So it never rules out what is possible.

export interface Variable {
  size: number;
  inputs: Variable[];
  /** The states that it can take, given those of its inputs. States are indices. */
  outcomes(inputs: number[]): number[];
  /** The states that it can take, whatever its inputs. */
  anyOutcome: number[];
  /** Whether to find what its inputs can be. */
  isWatched?: boolean;
}

/** Says whether the first few inputs of a variable can be in these states together. */
export type IsPossible = (states: readonly number[]) => boolean;

/** The possible joint states of variables that are tied. */
interface Relation {
  variables: Variable[];
  rows: number[][];
}

const MOST_ROWS = 8192;
/** A few tenths of a second. */
const MOST_CELLS = 2e6;

/** Goes through the roots in order, each after its ancestors. A watched variable with no answer is beyond the limits. */
export function possibleInputs(roots: readonly Variable[]): Map<Variable, IsPossible> {
  const order = ancestorsFirst(roots);
  const lastUse = new Map(order.flatMap((variable) => variable.inputs.map((input) => [input, variable])));
  const relations = new Map<Variable, Relation>();
  const answers = new Map<Variable, IsPossible>();
  let cells = 0;
  const keep = ({ variables: all, rows }: Relation, variables: Variable[]): void => {
    const columns = variables.map((variable) => all.indexOf(variable));
    const parts = rows.map((row) => columns.map((column) => row[column]));
    const relation = { variables, rows: [...new Map(parts.map((part) => [String(part), part])).values()] };
    for (const variable of variables) relations.set(variable, relation);
    cells += rows.length * variables.length;
  };

  for (const variable of order) {
    if (cells > MOST_CELLS) break;
    const { inputs } = variable;
    const related = (): Relation[] => [...new Set(inputs.map((input) => relations.get(input) as Relation))];
    const fits = (): boolean => related().reduce((product, { rows }) => product * rows.length, 1) <= MOST_ROWS;
    // The inputs are first cut loose from the other variables, and then from each other.
    for (const relation of fits() ? [] : related()) {
      for (const isInput of [true, false]) {
        const side = relation.variables.filter((other) => inputs.includes(other) === isInput);
        keep(relation, side);
      }
    }
    for (const relation of fits() ? [] : related()) for (const input of relation.variables) keep(relation, [input]);
    if (!fits()) {
      const domains = related().map(({ rows }) => new Set(rows.flat()));
      const domainOf = new Map(related().map(({ variables: [input] }, i) => [input, domains[i]]));
      answers.set(variable, (states) => states.every((state, i) => domainOf.get(inputs[i])?.has(state)));
      keep({ variables: [variable], rows: variable.anyOutcome.map((state) => [state]) }, [variable]);
      continue;
    }

    const joint = related().reduce(product, { variables: [], rows: [[]] });
    const columns = inputs.map((input) => joint.variables.indexOf(input));
    const cases = joint.rows.map((row) => columns.map((column) => row[column]));
    if (variable.isWatched) answers.set(variable, startsAny(cases));
    const rows = joint.rows.flatMap((row, i) => variable.outcomes(cases[i]).map((state) => [...row, state]));
    cells += cases.length * (variable.size + inputs.length);
    const needed = joint.variables.filter((other) => lastUse.get(other) !== variable);
    keep({ variables: [...joint.variables, variable], rows }, lastUse.has(variable) ? [...needed, variable] : needed);
    for (const input of inputs) if (lastUse.get(input) === variable) relations.delete(input);
  }
  return answers;
}

const product = (a: Relation, b: Relation): Relation => ({
  variables: [...a.variables, ...b.variables],
  rows: a.rows.flatMap((left) => b.rows.map((right) => [...left, ...right])),
});

function startsAny(cases: number[][]): IsPossible {
  type Trie = Trie[];
  const root: Trie = [];
  for (const states of cases) {
    let trie = root;
    for (const state of states) {
      trie[state] ??= [];
      trie = trie[state];
    }
  }
  return (states) => states.reduce<Trie | undefined>((trie, state) => trie?.[state], root) !== undefined;
}

/** Depth first, without recursion, since a chain may be very long. Variables that form a cycle have no such order. */
function ancestorsFirst(roots: readonly Variable[]): Variable[] {
  const [met, order] = [new Set<Variable>(), new Set<Variable>()];
  const stack = [...roots].reverse();
  for (let variable = stack.pop(); variable; variable = stack.pop()) {
    const waiting = variable.inputs.filter((input) => !order.has(input));
    if (waiting.length === 0) order.add(variable);
    else if (met.has(variable)) return [];
    else {
      met.add(variable);
      stack.push(variable);
      for (const input of waiting.reverse()) stack.push(input);
    }
  }
  return [...order];
}
