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
	names := lean.Keys(s)
	for _, name := range names {
		if err := c.checkPolicy(name, s[name]); err != nil {
			return err
		}
	}
	if err := checkQuotas(s, names); err != nil {
		return err
	}
	if err := c.checkChains(s, names); err != nil {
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
		if at, _ := c.Locate(name); score.Later != nil && (at.Step != EveryStep || len(score.Later) != c.Written.Steps-1) {
			return badPolicy(name, steps+".later", "the score has points for "+count(1+len(score.Later), "step"), " It needs those of every step of the model, under a repeating decision's own name.")
		}
		for step, points := range append([][]float64{score.Points}, score.Later...) {
			field := steps + ".points"
			if step > 0 {
				field = steps + ".later"
			}
			if want := Times(combinations(score.Observes), len(p.Actions)); len(points) != want {
				return badPolicy(name, field, lean.Sprintf("the score has %s, not %d", count(len(points), "number"), want), "")
			}
			if at := slices.IndexFunc(points, func(x float64) bool { return !(x <= math.MaxFloat64) }); at >= 0 {
				problem := "the points of " + Label(p.Actions[at%len(p.Actions)]) + given(score.Observes, at/len(p.Actions)) + " are " + rounded(points[at])
				return badPolicy(name, field, problem, " Use a finite number, or null to forbid the action.")
			}
		}
	}
	return nil
}
