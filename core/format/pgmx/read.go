// Package pgmx reads ProbModelXML, the format of OpenMarkov, in versions 0.2 and 1.0.
package pgmx

import (
	"slices"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/format/internal/xmltree"
	"limid/core/model"
)

var (
	recalls = map[string]model.Recall{"InfluenceDiagram": model.Full, "BayesianNetwork": model.Full, "LIMID": model.Limited, "MID": model.Full, "POMDP": model.Full, "DEC_POMDP": model.Full, "DAN": model.Full}
	types   = map[string]model.Type{"chance": model.Chance, "decision": model.Decision, "utility": model.Utility}
)

// Read returns the checked model. Its recall is full, unless the network is a LIMID.
// A POMDP or Dec-POMDP needs a horizon, and a Markov influence diagram has its own by default.
func Read(text string, horizon int, discount *float64) (_ *model.Model, err error) {
	defer scan.Catch(&err)
	root := xmltree.Parse(text, "ProbModelXML")
	network := root.Need("ProbNet")
	kind := network.Attr("type")
	if kind == "MPAD" { // its older name
		kind = "MID"
	}
	recall := recalls[kind]
	if recall == "" {
		scan.Refuse(network.Line, "", "networks of type "+model.Quote(kind), "Use an influence diagram, a LIMID, a decision analysis network, a Markov influence diagram, a POMDP or a Dec-POMDP.")
	}

	r := reader{
		kind: kind, imposed: map[string]bool{}, defined: map[*draft.Node]*xmltree.Element{}, labelled: map[*draft.Node]map[string]*xmltree.Element{},
		numerics: map[*draft.Node]*numeric{}, domains: map[string]*domain{}, findings: map[occurrence]float64{},
		drawn: map[*xmltree.Element][]string{}, originals: map[*xmltree.Element]*xmltree.Element{},
		asymmetry: asymmetry{map[*draft.Node]bool{}, map[*draft.Node][]specialLink{}},
		taken:     map[string]int{"price": 1, "rest": 1, "exp": 1, "log": 1, "min": 1, "max": 1, "t": 1, "and": 1, "or": 1, "not": 1, "if": 1},
	}
	options := root.Child("InferenceOptions")
	r.readCycles(network, options.Child("TemporalOptions"), horizon)
	draft.Describe(&r.Notes, "", network.Child("Comment").Text())
	for e := range network.Child("Variables").List("Variable") {
		r.readVariable(e)
	}
	for e := range network.Child("Links").List("Link") {
		r.readLink(e)
	}
	var tables []func()
	potentials := slices.AppendSeq(slices.Collect(network.Child("Potentials").List("Potential")), root.Child("Policies").List("Potential"))
	for _, e := range potentials {
		if e.Attr("type") == "Same as previous" {
			e = r.previous(e, potentials)
		}
		if n := r.readScope(e); n != nil {
			tables = append(tables, func() { r.readTable(n, e) })
		}
	}
	r.readFindings(root.Child("Evidence"), network.Child("Variables"))
	r.discretize()
	for _, read := range tables {
		read()
	}
	r.noteUnread()
	for _, n := range r.Nodes {
		// As in OpenMarkov, the other decisions see no decision that has become a chance node.
		if n.Type == model.Decision {
			n.Parents = slices.DeleteFunc(n.Parents, func(name string) bool { return r.imposed[name] })
		}
	}
	r.readCriteria(network, options, r.discounts(options.Child("TemporalOptions"), discount))
	if r.FlattenUtilities(); r.isMarkov() {
		r.repeatCycles(discount)
	} else if r.isPOMDP() {
		r.repeat(root, horizon, discount)
	} else if r.isDAN() {
		return r.finishDAN(network.Line), nil
	}
	return r.Finish(recall), nil
}

type reader struct {
	draft.Builder
	// kind is the type of the network, and imposed has the decisions with a policy.
	kind    string
	imposed map[string]bool
	defined map[*draft.Node]*xmltree.Element
	// labelled has, by node, the potentials that the branches of its tree can refer to.
	labelled map[*draft.Node]map[string]*xmltree.Element
	cycles
	asymmetry
	// domains is by the name that the slices of a numeric variable share, and clock by slice.
	numerics map[*draft.Node]*numeric
	domains  map[string]*domain
	clock    []*draft.Node
	// findings keeps what induced has found.
	findings map[occurrence]float64
	// drawn has what each element with distributions has become, and originals the one that it is a copy of, if any.
	drawn     map[*xmltree.Element][]string
	originals map[*xmltree.Element]*xmltree.Element
	// taken counts the parameters that have wanted each name.
	taken map[string]int
}

func (r *reader) readVariable(e *xmltree.Element) {
	n := r.declare(e)
	switch {
	case n.Type == "":
		n.Refuse("variables with the role "+model.Quote(e.Attr("role")), "")
	case n.Type == model.Utility:
		n.Criterion = e.Child("Criterion").Attr("name")
	case e.Attr("type") == "numeric" && r.isDAN():
		n.Refuse("numeric variables in a decision analysis network", "Discretize it in OpenMarkov.")
	case e.Child("AlwaysObserved") != nil && !r.isDAN():
		n.Refuse("always-observed variables", "Draw a link from it to the first decision.")
	case e.Attr("type") == "numeric" && n.Type == model.Chance:
		r.declareNumeric(n, e.Child("Precision"))
	case e.Attr("type") == "numeric":
		n.Refuse("continuous variables", "Discretize it in OpenMarkov.")
	default:
		r.isAlwaysObserved[n] = n.Type == model.Chance && e.Child("AlwaysObserved") != nil
		for state := range e.Need("States").List("State") {
			n.States = append(n.States, state.Attr("name"))
		}
	}
	draft.Describe(&n.Notes, "", e.Child("Comment").Text())
	for _, property := range e.Descendants("Property") {
		if property.Attr("name") == "Title" {
			draft.Describe(&n.Notes, property.Attr("value"), "")
		}
	}
	n.Place(e.Child("Coordinates").Attr("x"), e.Child("Coordinates").Attr("y"))
}

func (r *reader) variable(e *xmltree.Element) *draft.Node { return r.Find(e.Line, nameOf(e)) }

func (r *reader) variables(list *xmltree.Element) []*draft.Node {
	var nodes []*draft.Node
	for e := range list.All("Variable") {
		nodes = append(nodes, r.variable(e))
	}
	return nodes
}

func (r *reader) readLink(e *xmltree.Element) {
	ends := r.variables(e)
	if len(ends) != 2 {
		scan.Fail(e.Line, "a <Link> needs two <Variable> elements.")
	}
	switch child := ends[1]; {
	case e.Attr("directed") != "true" && e.Attr("directed") != "1":
		scan.Refuse(e.Line, child.Name, "undirected links", "")
	case e.Child("Potential") != nil || e.Child("RevelationCondition") != nil:
		if !r.isDAN() {
			scan.Refuse(e.Line, child.Name, "links that restrict or reveal", "Only a decision analysis network has them.")
		}
		r.readSpecialLink(e, ends[0], child)
		fallthrough
	default:
		child.Parents = append(child.Parents, ends[0].Name)
	}
}

// scope lists a potential's variables, the one that it defines first.
func (r *reader) scope(e *xmltree.Element) []*draft.Node {
	scope := r.variables(e.Child("Variables").Only("Variable"))
	if e.Attr("type") == "Sum" {
		// Its first parts may be written as the node itself is.
		var utilities []*draft.Node
		for utility := range e.All("UtilityVariable") {
			utilities = append(utilities, r.variable(utility))
		}
		return append(utilities, scope...)
	} else if utility := e.Child("UtilityVariable"); utility != nil {
		return append([]*draft.Node{r.variable(utility)}, scope...)
	}
	return scope
}

// readScope gives a node the parents of its potential. It returns the node if that has a table to read.
func (r *reader) readScope(e *xmltree.Element) *draft.Node {
	scope := r.scope(e)
	if len(scope) == 0 {
		scan.Fail(e.Line, "this <Potential> names no variable.")
	}
	n := scope[0]
	switch n.Line = e.Line; {
	case n.Type == model.Decision && r.isPOMDP() && e.Attr("type") == "Uniform":
		// The editor leaves these behind, and MADP passes them over.
		return nil
	case n.Type == model.Decision && r.isDAN():
		n.Refuse("imposed policies in a decision analysis network", "Remove the policy, and give it as the option fixed.")
	case n.Type == model.Decision && r.isPOMDP():
		n.Refuse("imposed policies in a POMDP", "Remove the policy, and give it as the option fixed.")
	case n.Type == model.Decision:
		n.Type, r.imposed[n.Name] = model.Chance, true
	case r.defined[n] != nil && r.defined[n].Equal(e):
		return nil
	case r.defined[n] != nil:
		n.Fail("the node has a second potential. Keep one.")
	}
	r.defined[n] = e

	var given []string
	for _, parent := range scope[1:] {
		given = append(given, parent.Name)
	}
	switch kind := e.Attr("type"); {
	case n.Type == model.Utility && kind == "Sum":
		n.Parents, n.Combination = given, &draft.Combination{Weights: slices.Repeat([]float64{1}, len(given))}
	case n.Type == model.Utility && kind == "Product":
		n.Parents, n.Combination = given, &draft.Combination{}
	case n.Type == model.Utility && kind == "Function" && given != nil && scope[1].Type == model.Utility:
		n.Parents, n.Combination = given, &draft.Combination{Function: functionOf(e, n, e.Need("Function").Text(), scope[1:])}
	default:
		// A link that the potential ignores still orders decisions in time.
		listed := draft.Index(given)
		n.Parents = append(given, slices.DeleteFunc(n.Parents, func(name string) bool {
			_, repeated := listed[name]
			return repeated
		})...)
		if r.numerics[n] == nil {
			r.giveClock(n, e)
			return n
		}
		r.numerics[n].potential = e
	}
	return nil
}

func (r *reader) readTable(n *draft.Node, e *xmltree.Element) {
	if c := newCompiler(r, n, e); e.Attr("type") == "ICIModel" && n.Type == model.Chance && !r.isDAN() {
		r.Keep(c.gate(e))
	} else {
		r.Tabulate(n, c.compile(e, 0))
		r.readTerms(n, e)
	}
}
