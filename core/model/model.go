// Package model holds influence diagrams and strategies as data, and checks them.
package model

// Type is the kind of a node.
type Type string

// The kinds of node.
const (
	Chance   Type = "chance"
	Decision Type = "decision"
	Utility  Type = "utility"
)

// Recall says what a decision sees beyond its parents. The zero value leaves
// it open, which is accepted only where the choice makes no difference.
type Recall string

// The rules of recall.
const (
	// Limited lets a decision see exactly its parents.
	Limited Recall = "limited"
	// Full also lets it see every decision of its agent with a directed path to it or in an earlier step, and all that those saw.
	Full Recall = "full"
)

// A Correction allows for events that fall within a step, and not at its start.
type Correction string

// Half makes the repeating utilities count half at the first and at the last step.
const Half Correction = "half"

// Model is an influence diagram. Its nodes come in any order.
type Model struct {
	Recall Recall
	Nodes  []Node
	// Tree, if set, is a decision tree that stands in for Nodes.
	Tree *Branch
	// Evidence has the findings saved with the model: a state by node name.
	Evidence map[string]string
	// Steps is how often the repeating nodes do: Forever where there is no end, and 0 in a model that has none.
	Steps int
	// Average makes the value of an endless model the mean of a step in the long run, in place of the sum.
	Average bool
	// Discount, if set, makes a repeating utility count that factor to the power of its step.
	Discount *float64
	// Correction, if set, says how the repeating utilities count at the ends.
	Correction Correction
	Parameters []Parameter
	Criteria   []Criterion
	Resources  []Resource
	Notes

	// layout is set in the diagram of a tree, and isChain until that is unrolled.
	layout  *treeLayout
	isChain bool
	// isAsymmetric is set once the conditions of some nodes are written into their tables.
	isAsymmetric bool
}

// Node is a chance variable, a decision or a utility.
type Node struct {
	Name    string
	Type    Type
	States  []string
	Parents []string
	// Range, if set, stands in for States. So does a number of Points, for a continuous distribution.
	Range  *Range
	Points int
	// Formula, if set, stands in for Table or Allowed.
	Formula *Formula
	// When, if set, is an expression of other nodes that says where this one happens. Elsewhere its state is Otherwise, or else Absent.
	When, Otherwise string
	// Table is flat: the first parent is slowest and the node's own state fastest.
	Table []float64
	// Expressions stand in for some entries of Table.
	Expressions []Expression
	// Sparse, if set, says where the entries of Table stand. All others are zero.
	Sparse *Sparse
	// Gate, if set, gives the probabilities by a rule, whose numbers are in Table.
	Gate *Gate
	// Allowed marks the actions that a decision may take, in the order of Table. Nil allows all.
	Allowed []bool
	// Uses has what a decision's actions take of the model's resources.
	Uses []Use
	// Agent names who takes a decision. Those that name none share one.
	Agent string
	// Policy, if set, names one table that all decisions with that name follow.
	Policy string
	// Criterion names the one that a utility counts towards, in a model that has some.
	Criterion string
	// Repeats makes the node stand for one at each step, named as by StepName. A
	// repeating parent is that of the same step, or of the last for a node that does not repeat.
	Repeats bool
	// Previous are parents in the step before. In the table they come before Parents.
	Previous []string
	// First is needed where a table has parents that step 0 lacks.
	First *First
	Notes

	// These are set by lowering.
	formula  *formula
	isHidden bool
	// earlier has the arcs that recall needs in a model whose steps are written out. See Checked.Before.
	earlier []string
	// condition says where it happens, and isPath marks the path node of a tree. A decision that forbids has an "allowed" of its own.
	condition       *condition
	isPath, forbids bool
}

// First has what differs at a repeating node's step 0, given the parents that it has there.
type First struct {
	Table       []float64
	Expressions []Expression
	Allowed     []bool
	Formula     *Formula
	// Absent says that the node begins at step 1.
	Absent bool

	// These are set by lowering, after which the parents may be others than those of the later steps.
	formula *formula
	parents []int
}

// An Expression computes the entry At of a table from numbers, parameters and the step t.
type Expression struct {
	At   int
	Text string
}

// Notes are carried along and never affect an answer.
type Notes struct {
	Schema      string
	Title       string
	Description string
	// Meta is a plain tree, as Decode takes one.
	Meta any
}
