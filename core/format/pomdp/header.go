package pomdp

import (
	"slices"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/internal/kernel"
	"limid/core/model"
)

var (
	syntax   = scan.Syntax{Marks: ":", Comment: "#", SpacedSigns: true}
	keywords = []string{"agents", "discount", "values", "states", "actions", "observations", "start"}
)

// set is the states, or one agent's actions or observations.
type set struct {
	what  string
	names []string
	index map[string]int
}

// find takes a member by name or by number.
func (s *set) find(t scan.Token) int {
	if k, ok := s.index[t.Text]; ok {
		return k
	}
	if x, ok := t.Float(); ok && x >= 0 && x < float64(len(s.names)) && x == float64(int(x)) {
		return int(x)
	}
	scan.Fail(t.Line, "unknown %s %s.%s", s.what, t, model.Suggest(t.Text, s.names))
	return 0
}

// size counts the joint members of some sets.
func size(sets []*set) int {
	n := 1
	for _, s := range sets {
		n = model.Times(n, len(s.names))
	}
	return n
}

// atStatement reports whether a new statement starts here, or the file ends.
func (r *reader) atStatement() bool {
	ahead := *r.Lexer
	first := ahead.Next()
	if first.Is("start") && !ahead.Accept("include") {
		ahead.Accept("exclude")
	}
	return first.Is("") || ahead.Peek().Is(":")
}

// words takes the rest of a statement, which must not be empty.
func (r *reader) words(what string) []scan.Token {
	var words []scan.Token
	for !r.atStatement() {
		words = append(words, r.Word(what))
	}
	if words == nil {
		r.Peek().Unexpected(what)
	}
	return words
}

// readHeader reads the statements before the first T, O or R, in any order.
func (r *reader) readHeader() {
	var startForm string
	lists := map[string][]scan.Token{}
	for slices.Contains(keywords, r.Peek().Text) {
		key := r.Next()
		if key.Is("start") && !r.Peek().Is(":") {
			startForm = r.Next().Text
		}
		r.Expect(":")
		if lists[key.Text] != nil {
			scan.Fail(key.Line, "%s is given twice. Keep one.", key)
		}
		lists[key.Text] = r.words("a value for " + key.String())
	}
	for _, key := range []string{"discount", "states", "actions"} {
		if lists[key] == nil {
			r.Peek().Unexpected(`"` + key + `:"`)
		}
	}
	agents := 1
	if r.decentralised = lists["agents"] != nil; r.decentralised {
		agents = len(r.newSet("agent", lists["agents"]).names)
	}
	r.readPayoffTerms(lists["discount"], lists["values"])
	r.states = r.newSet("state", lists["states"])
	r.actions = r.agentSets("action", agents, lists["actions"])
	if lists["observations"] != nil {
		r.observations = r.agentSets("observation", agents, lists["observations"])
	} else if r.decentralised {
		r.Peek().Unexpected(`"observations:"`)
	}
	r.readStart(startForm, lists["start"])
}

func only(words []scan.Token) scan.Token {
	if len(words) > 1 {
		words[1].Unexpected("a new statement")
	}
	return words[0]
}

func (r *reader) readPayoffTerms(discount, values []scan.Token) {
	if r.discount = only(discount).Number(); r.discount < 0 || r.discount > 1 {
		discount[0].Unexpected("a discount from 0 to 1")
	}
	if r.sign = 1; values != nil && only(values).Is("cost") {
		r.sign = -1
	} else if values != nil && !values[0].Is("reward") {
		values[0].Unexpected("reward or cost")
	}
}

// newSet takes a count or a list of names.
func (r *reader) newSet(what string, words []scan.Token) *set {
	s := &set{what: what}
	if _, counted := words[0].Float(); counted && len(words) == 1 {
		if s.names = r.Numerals(words[0].Line, what+"s", words[0].Count("a number of "+what+"s")); len(s.names) == 0 {
			words[0].Unexpected("at least one " + what)
		}
		return s
	}
	for _, t := range words {
		s.names = append(s.names, t.Text)
	}
	s.index = draft.Index(s.names)
	for k, t := range words {
		if s.index[t.Text] != k {
			scan.Fail(t.Line, "the %s %s is listed twice.", what, t)
		}
	}
	return s
}

// agentSets takes one line for each agent. A lone agent's list may run over several.
func (r *reader) agentSets(what string, agents int, words []scan.Token) []*set {
	var sets []*set
	start := 0
	for end := 1; end <= len(words); end++ {
		if end == len(words) || agents > 1 && words[end].Line != words[start].Line {
			sets, start = append(sets, r.newSet(what, words[start:end])), end
		}
	}
	if len(sets) != agents {
		scan.Fail(words[0].Line, "expected a line of %ss for each of %d agents, but found %d.", what, agents, len(sets))
	}
	return sets
}

// readStart takes a row of probabilities, or the states that are evenly likely, or those that are not.
func (r *reader) readStart(form string, words []scan.Token) {
	r.start = make([]float64, len(r.states.names))
	if words != nil {
		r.startLine = words[0].Line
	}
	switch {
	case form != "" && form != "include" && form != "exclude":
		scan.Fail(r.startLine, `expected "start:", "start include:" or "start exclude:".`)
	case words == nil || form == "" && len(words) == 1 && words[0].Is("uniform"):
		form, words = "exclude", nil
	case form == "" && isRow(words, len(r.start)):
		if len(words) != len(r.start) {
			scan.Fail(r.startLine, "expected %d probabilities to start with, but found %d.", len(r.start), len(words))
		}
		for k, t := range words {
			r.start[k] = t.Number()
		}
		return
	}
	listed := make([]bool, len(r.start))
	for _, t := range words {
		listed[r.states.find(t)] = true
	}
	for k := range r.start {
		if listed[k] != (form == "exclude") {
			r.start[k] = 1
		}
	}
	count := kernel.Sum(r.start)
	if count == 0 {
		scan.Fail(r.startLine, "every state is excluded from the start.")
	}
	for k := range r.start {
		r.start[k] /= count
	}
}

// isRow tells probabilities from states. One number is a state's index, unless it is the 1 of an only state.
func isRow(words []scan.Token, states int) bool {
	x, numeric := words[0].Float()
	return numeric && (len(words) > 1 || states == 1 && x != 0)
}
