// The commands and their flags, from which the parser and the help are made.
// A flag that the command does not use itself becomes the option of the same name.

export const COMMANDS = {
  solve: { files: ["FILE"], help: "the best strategy found, its value and a bound" },
  bound: { files: ["FILE"], help: "a value that no strategy exceeds" },
  marginals: { files: ["FILE"], help: "what the evidence says of each node" },
  analyze: { files: ["FILE"], help: "the risk, the marginals and the value of every action" },
  rank: { files: ["FILE"], help: "what is worth finding out before a decision" },
  frontier: { files: ["FILE"], help: "the strategies that are best at some price of an effect" },
  uncertainty: { files: ["FILE"], help: "draw the parameters: the best on average, and the value of research" },
  trace: { files: ["FILE"], help: "what happens step by step, and what each step adds" },
  rollback: { files: ["FILE"], help: "the model as a decision tree, with the value of each branch" },
  convert: { files: ["IN", "OUT"], help: "write the model in the format that OUT's ending names" },
};

export type Command = keyof typeof COMMANDS;

type Kind = "number" | "word" | "words" | "numbers" | "json" | "switch";
type Row = [flag: string, kind: Kind, commands: Command[], help: string];

const ECONOMICS: Command[] = ["frontier", "uncertainty"];
const SEARCHING: Command[] = ["solve", "analyze", "rank", "trace", "rollback", ...ECONOMICS];
const OPTIMISING: Command[] = [...SEARCHING, "bound"];
const WITH_RISK = OPTIMISING.filter((command) => !ECONOMICS.includes(command));
const COMPUTING: Command[] = [...OPTIMISING, "marginals"];
const TABULAR = COMPUTING.filter((command) => command !== "bound" && command !== "rollback");
const ALL: Command[] = [...COMPUTING, "convert"];

// biome-ignore format: one row for each flag
const SECTIONS: Record<string, Row[]> = {
  Solving: [
    ["method NAME", "word", OPTIMISING, "auto, exact, temporal, greedy, annealing, restarts\nbound: auto, additive, wmb, gdd"],
    ["time-limit MS", "number", COMPUTING, "stop after this many milliseconds"],
    ["work-limit N", "number", COMPUTING, "stop after this much work; a unit is one to two nanoseconds"],
    ["memory-limit BYTES", "number", COMPUTING, "for the solver's tables"],
    ["tolerance SHARE", "number", OPTIMISING, "stop once the gap is within this share of the bound"],
    ["seed N", "number", OPTIMISING, ""],
    ["evidence NODE=STATE", "words", COMPUTING, "what has happened so far; may be repeated\nNODE=A,B is one of those, and NODE=A:0.8,B:0.2 gives likelihoods"],
    ["values NAME=NUMBER", "words", ALL, "override a parameter, or a list with NAME=[1,2]; may be repeated"],
    ["max-nodes N", "number", SEARCHING, "the most nodes of a controller"],
    ["start FILE", "word", SEARCHING, "a strategy, in JSON, that the result is no worse than"],
    ["fixed FILE", "word", COMPUTING, "policies, in JSON, that stay as they are"],
    ["constraints JSON", "json", OPTIMISING, 'limits, such as [{"criterion": "cost", "atMost": 100}]'],
    ["risk JSON", "json", WITH_RISK, '{"exponential": R} or {"cvar": SHARE}'],
    ["i-bound N", "number", ["bound"], "for wmb and gdd"],
    ["annealing-odds X", "number", SEARCHING, "x of SA(x, y)"],
    ["annealing-cycles Y", "number", SEARCHING, "y of SA(x, y)"],
    ["restarts N", "number", SEARCHING, "the number of climbs of the method restarts"],
  ],
  Analysing: [
    ["strategy FILE", "word", ["analyze", "marginals", "trace", "rollback"], "the strategy that is played, in JSON"],
    ["alpha SHARE", "number", ["analyze"], "of the worst outcomes, to average (default 0.05)"],
    ["max-rows N", "number", ["analyze"], "value the actions in at most this many rows of a decision"],
    ["vary NAME", "words", ["analyze"], "rank this parameter, or this node's numbers, by their effect; may be repeated"],
    ["rank-by value|lead", "word", ["analyze"], "rank them by the optimum, or by the lead of the best strategy over the next"],
    ["economics", "switch", ["analyze"], "add the frontier and the value of research, however long they take"],
    ["cost NAME", "word", ECONOMICS, "a criterion; by default the one with a negative weight"],
    ["effect NAME", "word", ECONOMICS, "another; by default the one with a positive weight"],
    ["draws N", "number", ["uncertainty"], "uncertainty: how often to draw the parameters (default 1000)"],
    ["prices X,Y,Z", "numbers", ["uncertainty"], "uncertainty: of the effect, for the acceptability curves"],
    ["groups JSON", "json", ["uncertainty"], 'uncertainty: parameters to learn together, as {"costs": ["a", "b"]}'],
    ["samples", "switch", ["uncertainty"], "uncertainty: add the numbers of each draw to the JSON or the CSV"],
    ["steps N", "number", ["trace"], "trace: only the first steps"],
    ["depth N", "number", ["rollback"], "rollback: the most forks on one path"],
    ["decision NAME", "word", ["rank"], "rank: the decision that would observe"],
    ["nodes NODE", "words", ["marginals", "rank", "trace"], "marginals, rank and trace: only this node; may be repeated"],
  ],
  Reading: [
    ["format NAME", "word", ALL, "the input's format, if its content does not tell"],
    ["recall limited|full", "word", ALL, "override the format's rule of recall"],
    ["horizon N", "number", ALL, "the number of steps of a POMDP (by default no end), or of cycles"],
    ["discount X", "number", ALL, "override the discount of a POMDP or a Markov model"],
    ["rescale", "switch", ALL, "take any row of a JSON file that sums to within 0.01 of 1"],
    ["withdraw NODE", "words", ALL, "leave out a finding saved in the file; may be repeated"],
  ],
  Writing: [
    ["json", "switch", COMPUTING, "print the result as JSON, and nothing else"],
    ["csv", "switch", TABULAR, "print the tables as CSV, with all rows and digits"],
    ["table NAME", "word", TABULAR, "only this one of them"],
    ["html [NAME.html]", "word", ["analyze", "trace", "rollback", ...ECONOMICS], "analyze, frontier, uncertainty, trace, rollback: print or write one self-contained report"],
    ["rows N", "number", SEARCHING, "show at most this many rows of a table (default 32)"],
    ["unroll", "switch", ["convert"], "convert: write out every step, with numbers for the expressions"],
    ["to NAME", "word", ["convert"], "convert: json, uai, bifxml, xdsl or net"],
  ],
};

export const FLAGS = new Map(
  Object.values(SECTIONS).flatMap((rows) =>
    rows.map(([flag, kind, commands]) => [flag.split(" ")[0], { kind, commands }]),
  ),
);

const HELP_COLUMN = 26;
const line = (usage: string, help: string): string =>
  (`  ${usage}`.padEnd(HELP_COLUMN) + help.replace("\n", "\n".padEnd(HELP_COLUMN + 1))).trimEnd();

export const HELP = [
  ["Solve influence diagrams and LIMIDs."],
  Object.entries(COMMANDS).map(([name, { files, help }]) => line(`limid ${name} ${files.join(" ")}`, help)),
  [
    "FILE is in any format that limid reads, and - is standard input or output.",
    "For UAI, name the .uai file. Ctrl-C prints the best so far.",
  ],
  ...Object.entries(SECTIONS).map(([title, rows]) => [
    title,
    ...rows.map(([flag, , , help]) => line(`--${flag}`, help)),
  ]),
  ["Exit codes: 0, 1 for bad input, 2 for bad usage."],
]
  .map((lines) => lines.join("\n"))
  .join("\n\n");
