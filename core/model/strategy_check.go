package model

import (
	"math"
	"slices"
	"strings"

	"limid/internal/lean"
)

// CheckStrategy checks that each policy is well formed and speaks of this
// model's nodes and states. What a decision may observe and do, and whether it
// needs a policy at all, depend on recall and evidence and are left to the solver.
func (c *Checked) CheckStrategy(s Strategy) error {
	quotas := quotaCheck{limits: map[string]int{}, ranks: map[quotaRank]string{}}
	names := lean.Keys(s)
	for _, name := range names {
		p := s[name]
		err := c.checkPolicy(name, p)
		if err == nil && p.Rule != nil && p.Rule.Quota != nil {
			err = quotas.add(name, p)
		}
		if err != nil {
			return err
		}
	}
	if err := checkChains(s, names); err != nil {
		return err
	}
	return nil
}

func policyPath(decision string) string { return strings.TrimPrefix(keyStep(decision), ".") }

func badPolicy(decision, steps, problem, advice string) *Error {
	return errorAt(InvalidStrategy, decision, policyPath(decision)+steps, problem, advice)
}

func listInOrder(states []string) string {
	return " List them in the model's order: " + joinSome(len(states), ", ", func(k int) string { return Quote(states[k]) }) + "."
}

// decision finds the written node that a strategy has a policy for.
func (c *Checked) decision(name string) (Origin, *Error) {
	at, known := c.Locate(name)
	if !known || c.Written.Nodes[at.Node].Type != Decision {
		return at, errorAt(InvalidStrategy, "", policyPath(name), "The model has no decision "+Quote(name), Offer(name, c.Written.names(Decision)))
	}
	return at, nil
}

// observed finds the states of what the policy of a decision observes, or says why there are none.
// A policy under a repeating decision's own name observes own names, and any other those of steps.
func (c *Checked) observed(decision string, v Variable) (states []string, problem, advice string) {
	own, _ := c.Locate(decision)
	at, known := c.Locate(v.Name)
	problem = "the policy observes " + Quote(v.Name)
	if !known || c.Written.Nodes[at.Node].Type == Utility {
		return nil, problem + ", which is no chance node or decision", Suggest(v.Name, c.Written.names(Chance, Decision))
	}
	switch n := &c.Written.Nodes[at.Node]; {
	case v.Previous && (own.Step != EveryStep || !n.Repeats):
		return nil, problem + " in the step before", " Only the policy under a repeating decision's own name can, and only a node that repeats."
	case n.Repeats && own.Step == EveryStep && at.Step != EveryStep:
		return nil, problem + " at every step", " Use its own name, " + Quote(n.Name) + "."
	case n.Repeats && own.Step != EveryStep && at.Step == EveryStep:
		return nil, problem + ", which repeats", " Name one of its steps, such as " + Quote(StepName(n.Name, int(own.Step))) + "."
	default:
		return n.States, "", ""
	}
}

func (c *Checked) checkPolicy(name string, p Policy) *Error {
	at, err := c.decision(name)
	if err != nil {
		return err
	}
	actions := c.Written.Nodes[at.Node].States
	if at.Step == EveryStep && (p.Rule != nil && p.Rule.Quota != nil || p.Controller != nil) {
		return badPolicy(name, "", "a controller or a quota cannot stand under a decision's own name", " Give it for each step.")
	}
	if !slices.Equal(p.Actions, actions) {
		return badPolicy(name, ".actions", "the policy's actions are not the decision's states", listInOrder(actions))
	}
	if p.Rule != nil {
		return c.checkRule(name, p)
	}
	if err := c.checkObserves(name, "", p.Observes); err != nil {
		return err
	}
	rows := combinations(p.Observes)
	if p.Controller != nil {
		if err := c.checkController(name, p); err != nil {
			return err
		}
		rows *= p.Nodes()
	}
	if len(p.Table) != rows {
		return badPolicy(name, ".choose", lean.Sprintf("the policy has %s, not %d", count(len(p.Table), "row"), rows), "")
	}
	for row, action := range p.Table {
		if action < 0 || int(action) >= len(p.Actions) {
			problem := lean.Sprintf("the policy%s takes action %d", given(p.Observes, row%combinations(p.Observes)), action)
			return badPolicy(name, ".choose", problem, lean.Sprintf(" Actions count from 0 to %d.", len(p.Actions)-1))
		}
	}
	return nil
}

func (c *Checked) checkObserves(decision, steps string, observes []Variable) *Error {
	bad := func(k int, problem, advice string) *Error {
		return badPolicy(decision, steps+".observes"+indexStep(k), problem, advice)
	}
	names := make([]string, len(observes))
	for k, v := range observes {
		states, problem, advice := c.observed(decision, v)
		if states == nil {
			return bad(k, problem, advice)
		}
		if !slices.Equal(v.States, states) {
			return bad(k, "the policy's states of "+Label(v.Name)+" are not the model's", listInOrder(states))
		}
		if names[k] = v.Name; v.Previous {
			names[k] = "previous " + v.Name
		}
	}
	if k := firstRepeat(names); k >= 0 {
		return bad(k, "the policy observes "+Quote(names[k])+" twice", " Remove one.")
	}
	return nil
}

func (c *Checked) checkRule(name string, p Policy) *Error {
	if len(p.Table) > 0 || p.Controller != nil {
		return badPolicy(name, "", "the policy has both a table and a rule", " Keep one.")
	}
	for k, score := range p.Rule.Scores {
		steps := ".scores" + indexStep(k)
		if err := c.checkObserves(name, steps, score.Observes); err != nil {
			return err
		}
		if want := Times(combinations(score.Observes), len(p.Actions)); len(score.Points) != want {
			return badPolicy(name, steps+".points", lean.Sprintf("the score has %s, not %d", count(len(score.Points), "number"), want), "")
		}
		if at := slices.IndexFunc(score.Points, func(x float64) bool { return !(x <= math.MaxFloat64) }); at >= 0 {
			problem := "the points of " + Label(p.Actions[at%len(p.Actions)]) + given(score.Observes, at/len(p.Actions)) + " are " + rounded(score.Points[at])
			return badPolicy(name, steps+".points", problem, " Use a finite number, or null to forbid the action.")
		}
	}
	return nil
}

type quotaRank struct {
	group string
	rank  int
}

// quotaCheck holds what the quotas so far have said of their groups.
type quotaCheck struct {
	limits map[string]int
	ranks  map[quotaRank]string
}

func (c quotaCheck) add(name string, p Policy) *Error {
	q := p.Rule.Quota
	limit, met := c.limits[q.Group]
	rival, tied := c.ranks[quotaRank{q.Group, q.Rank}]
	switch {
	case q.Group == "":
		return badPolicy(name, ".quota.group", "the quota has no group", " Name one.")
	case q.AtMost < 0 || q.Rank < 0:
		return badPolicy(name, ".quota", "the quota's limit and rank must not be negative", "")
	case q.Default < 0 || int(q.Default) >= len(p.Actions):
		return badPolicy(name, ".quota.default", "the quota's default is none of the actions", "")
	case met && limit != q.AtMost:
		problem := lean.Sprintf("the group %s allows %d here and %d elsewhere", Quote(q.Group), q.AtMost, limit)
		return badPolicy(name, ".quota.atMost", problem, " Give all its decisions the same limit.")
	case tied:
		return badPolicy(name, ".quota.rank", lean.Sprintf("rank %d is also that of %s", q.Rank, Label(rival)), " Give each decision of a group its own.")
	}
	c.limits[q.Group], c.ranks[quotaRank{q.Group, q.Rank}] = q.AtMost, name
	return nil
}
