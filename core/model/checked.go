package model

// Checked is a valid model, unrolled and with its names resolved. Its slices run parallel to Nodes.
type Checked struct {
	// Model has the steps written out, and numbers for the expressions. Gates stay gates.
	*Model
	// Source is the model as it was given, with the states of each range. Written is that with its formulas lowered. All three may be the same.
	Source, Written *Model
	// Values has that of each parameter, and then the numbers of the lists.
	Values []float64
	// Index finds a node by its name.
	Index map[string]int
	// Parents are each node's parents, in the order that it lists them.
	Parents [][]int
	// Tables have rounded rows rescaled, and each all-zero row given wholly to
	// its first state. Utilities are not weighted. A table that needs neither is shared with the model.
	Tables [][]float64
	// ZeroRows are the rows of each table that must not occur: those that were all zero, and those in which a formula fails.
	ZeroRows [][]int
	// Order lists the nodes with parents before children.
	Order []int
	// Policies numbers the shared policies from 1. A node without one has 0.
	Policies []int32
	// Groups has the decisions that resources tie together. In Order, all that a group sees comes before its members.
	Groups []Group

	// written is Written with its names resolved.
	written *Checked
	// span is the number of steps that are written out.
	span int
	form form

	*vocabulary
	// missing names the parameters that still have no value. Values has 1 for them.
	missing []string
	// pinned marks those of Values that a call has given. It may be nil.
	pinned []bool
	// origins is by node and copies by written node. Both are nil where Model is Written.
	origins []Origin
	copies  [][]int
	// computed are the tables with expressions, and constants the tally of the others.
	computed  []*sheet
	constants tally
	// takesNearRows is set while decoding a model that RescaleRows will mend.
	takesNearRows bool
}

// A vocabulary is what the expressions of a written model may name.
type vocabulary struct {
	parameters map[string]int
	slots      []slot
	// derived lists the parameters that have an expression, each after those that it reads.
	derived []int
	// weights has the expression of each criterion, parsed.
	weights []*term
	// quantities is by written node. stateNames has the states that are no numbers, and nameNumbers the place of each.
	quantities  map[int]*quantity
	stateNames  []string
	nameNumbers map[string]int32
	// supplies is by written resource and demands by written node, or nil where none uses any. resourceTerms has all their expressions.
	supplies      []supply
	demands       [][]demand
	resourceTerms []*term
	// isWide is set where a formula's table would be large.
	isWide bool
	// unloweredEntries counts those of all formulas over their parents as they are. It is infinite where one has too many to work through.
	unloweredEntries float64
}

func (c *Checked) setting(step int) *setting {
	return &setting{values: c.Values, pinned: c.pinned, step: step}
}

// SuggestNode is Suggest among the names of all nodes.
func (c *Checked) SuggestNode(name string) string {
	if advice := c.suggestStep(name); advice != "" {
		return advice
	}
	return Suggest(name, c.names(Chance, Decision, Utility))
}

// suggestStep has advice for the name of a repeating node, where that of one step is needed.
func (c *Checked) suggestStep(name string) string {
	if at, known := c.Locate(name); known && at.Step == EveryStep {
		return " It repeats, so name one of its steps, such as " + Quote(StepName(name, c.span-1)) + "."
	}
	return ""
}

// Agents numbers each decision's agent from 0, in the order of Nodes, and counts them.
func (m *Model) Agents() (numbers []int32, count int) {
	numbers = make([]int32, len(m.Nodes))
	known := map[string]int32{}
	for i := range m.Nodes {
		if n := &m.Nodes[i]; n.Type == Decision {
			if _, met := known[n.Agent]; !met {
				known[n.Agent] = int32(len(known))
			}
			numbers[i] = known[n.Agent]
		}
	}
	return numbers, len(known)
}
