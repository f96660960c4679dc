package model

import (
	"slices"
	"strconv"

	"limid/core/internal/kernel"
	"limid/internal/lean"
)

// A Controller gives a policy memory: a graph whose node is all that is worth remembering.
// Its nodes count from 0, and are numbered anew after each Read.
type Controller struct {
	// After is the decision at whose node this one starts. Where it is empty, it starts at node 0.
	After string
	// AfterPrevious puts that decision in the step before, so that a controller under an own name can go on for ever.
	// It starts at node 0 where that step does not exist, or has a policy of its own that is no controller.
	AfterPrevious bool
	Reads         []Read
}

// A Read moves a controller on by some observations.
type Read struct {
	Observes []Variable
	// Next has the next node, by node and then by each combination of observed states.
	Next []int32
}

// Nodes is the number of nodes at which a policy with a controller can decide.
func (p Policy) Nodes() int { return len(p.Table) / combinations(p.Observes) }

var (
	controllerFields = []string{"after", "reads", "observes", "choose"}
	readFields       = []string{"observes", "next"}
)

func (d policyDecoder) controller(r *record) (Policy, *Error) {
	p := Policy{Actions: d.actions, Controller: &Controller{}, Observes: d.observes(r)}
	if object, _ := r.values["after"].(map[string]any); len(object) == 1 {
		p.Controller.After, p.Controller.AfterPrevious = object["previous"].(string)
	}
	if !p.Controller.AfterPrevious {
		p.Controller.After = r.text("after")
	}
	for k, v := range r.list("reads") {
		read := d.record(v, ".reads"+indexStep(k), "a read", readFields)
		observes := d.observes(read)
		next := d.byNode(read, "next", observes, nodeNumber)
		if read.err != nil {
			return p, read.err
		}
		p.Controller.Reads = append(p.Controller.Reads, Read{observes, next})
	}
	p.Table = d.byNode(r, "choose", p.Observes, d.actionNumbers())
	return p, r.err
}

// byNode reads a field that has a tree for each node.
func (d policyDecoder) byNode(r *record, field string, observes []Variable, number numbering) (table []int32) {
	for node, tree := range r.list(field) {
		table = d.appendRows(table, r, field+indexStep(node), tree, observes, number)
	}
	return table
}

func nodeNumber(v any) (node int32, problem, advice string) {
	x, ok := v.(float64)
	if !ok || !(x >= 0 && x <= MaxCells) || x != float64(int32(x)) {
		return 0, "must be a node's number, not " + describe(v), " Nodes count from 0."
	}
	return int32(x), "", ""
}

// checkController checks all of a policy's controller but its actions, and what it goes on from.
func (c *Checked) checkController(name string, p Policy) *Error {
	nodes := p.Nodes()
	if nodes == 0 {
		return badPolicy(name, ".choose", "the controller has no node", " Give an entry for each.")
	}
	for k, read := range slices.Backward(p.Controller.Reads) {
		steps := ".reads" + indexStep(k)
		if err := c.checkObserves(name, steps, read.Observes); err != nil {
			return err
		}
		rows := combinations(read.Observes)
		if len(read.Next) == 0 || len(read.Next)%rows != 0 {
			return badPolicy(name, steps+".next", lean.Sprintf("the read has %s, not %d for each node", count(len(read.Next), "row"), rows), "")
		}
		if at := slices.IndexFunc(read.Next, func(next int32) bool { return next < 0 || int(next) >= nodes }); at >= 0 {
			problem := lean.Sprintf("node %d%s leads to node %d", at/rows, given(read.Observes, at%rows), read.Next[at])
			return badPolicy(name, steps+".next"+indexStep(at/rows), problem, lean.Sprintf(" The nodes that follow count from 0 to %d.", nodes-1))
		}
		nodes = len(read.Next) / rows
	}
	return nil
}

// checkChains checks that each of some well-formed controllers starts with the nodes of the one before it, and that none is its own past.
func (c *Checked) checkChains(s Strategy, names []string) *Error {
	// walks has the number, from 1, of the walk that first met each decision.
	walks := map[string]int{}
	for i, name := range names {
		for s[name].Controller != nil && walks[name] == 0 {
			if err := c.checkStart(s, name); err != nil {
				return err
			}
			walks[name] = i + 1
			if own := s[name].Controller; own.AfterPrevious {
				name = ""
			} else {
				name = own.After
			}
		}
		if walks[name] == i+1 {
			return badPolicy(name, ".after", "the controller goes on from itself, by way of "+Label(s[name].Controller.After), ` Leave "after" out of the first of them.`)
		}
	}
	return nil
}

func (c *Checked) checkStart(s Strategy, name string) *Error {
	p, arriving, source := s[name], 1, `without "after" it starts at node 0`
	own, _ := c.Locate(name)
	if after := p.Controller.After; after != "" {
		if s[after].Controller == nil {
			return badPolicy(name, ".after", "the controller goes on from "+Quote(after)+", which has no controller in this strategy", " Give the whole chain.")
		}
		if at, _ := c.Locate(after); (at.Step == EveryStep) != (own.Step == EveryStep) || p.Controller.AfterPrevious && own.Step != EveryStep {
			return badPolicy(name, ".after", "the controller goes on from "+Quote(after), " One under an own name goes on from an own name, and any other from a single decision.")
		}
		arriving = s[after].Nodes()
		source = Label(after) + " has " + strconv.Itoa(arriving)
	}
	nodes, steps := p.Nodes(), ".choose"
	if reads := p.Controller.Reads; len(reads) > 0 {
		nodes, steps = len(reads[0].Next)/combinations(reads[0].Observes), ".reads[0].next"
	}
	if nodes != arriving {
		return badPolicy(name, steps, "the controller starts with "+count(nodes, "node")+", but "+source, " Give one entry for each node.")
	}
	// A controller under an own name that goes on from one step takes its nodes for the first of those under that decision's own name.
	every := c.Written.Nodes[own.Node].Name
	for i := 0; own.Step != EveryStep && s[every].Controller != nil && p.Nodes() > s[every].Nodes() && i < len(c.Written.Nodes); i++ {
		next := c.Written.Nodes[i].Name
		if follower := s[next].Controller; follower != nil && follower.After == every {
			if _, hasOwn := s[StepName(next, int(own.Step)+int(truth(follower.AfterPrevious)))]; !hasOwn {
				return badPolicy(name, ".choose", "the controller has more nodes than "+Label(next)+" can go on from", "")
			}
		}
	}
	return nil
}

// controllerAt is the controller of one step, from that under an own name whose observations are those of the step already.
// It starts with just the nodes that the decision before it has there, and has at least one read.
func (c *Checked) controllerAt(s Strategy, p Policy, step int) *Controller {
	own, arriving := &Controller{Reads: slices.Clone(p.Controller.Reads)}, 1
	if after := p.Controller.After; after != "" {
		if p.Controller.AfterPrevious {
			step--
		}
		before, hasOwn := s[StepName(after, step)]
		if !hasOwn {
			before = s[after]
		}
		if step >= c.Written.Nodes[c.written.Index[after]].FirstStep() && before.Controller != nil {
			own.After, arriving = StepName(after, step), before.Nodes()
		}
	}
	if len(own.Reads) == 0 {
		own.Reads = []Read{{Next: kernel.Counting[int32](arriving)}}
	}
	own.Reads[0].Next = own.Reads[0].Next[:arriving*combinations(own.Reads[0].Observes)]
	return own
}

func appendController(dst []byte, p Policy) []byte {
	dst = append(dst, '{')
	if after := p.Controller.After; after != "" {
		dst = append(AppendObserved(append(dst, `"after": `...), Variable{Name: after, Previous: p.Controller.AfterPrevious}), ", "...)
	}
	dst = appendList(append(dst, `"reads": `...), p.Controller.Reads, func(dst []byte, read Read) []byte {
		dst = append(appendObserves(dst, read.Observes), `, "next": `...)
		return append(appendByNode(dst, read.Observes, read.Next, func(dst []byte, node int32) []byte { return strconv.AppendInt(dst, int64(node), 10) }), '}')
	})
	dst = appendList(append(dst, `, "observes": `...), p.Observes, AppendObserved)
	dst = appendByNode(append(dst, `, "choose": `...), p.Observes, p.Table, func(dst []byte, action int32) []byte { return AppendJSONString(dst, p.Actions[action]) })
	return append(dst, '}')
}

func appendByNode(dst []byte, observes []Variable, table []int32, appendLeaf func([]byte, int32) []byte) []byte {
	leaf := func(dst []byte, rows []int32, _ bool) ([]byte, bool) {
		if slices.ContainsFunc(rows, func(row int32) bool { return row != rows[0] }) {
			return dst, false
		}
		return appendLeaf(dst, rows[0]), true
	}
	return appendList(dst, slices.Collect(slices.Chunk(table, combinations(observes))), func(dst []byte, rows []int32) []byte {
		return appendBranches(dst, observes, rows, leaf)
	})
}
