// Package pomdp reads Cassandra's POMDP format, and DPOMDP, which is MADP's
// extension of it to several agents, and repeats its step over a horizon.
package pomdp

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/internal/kernel"
	"limid/core/model"
)

// Read returns the checked model of a number of steps, or with none an endless one. The text is a DPOMDP
// if it has "agents:". Step t, from 0, has the nodes state_t, observation_t
// (but for step 0), action_t and reward_t; agent i's are action<i>_t and observation<i>_t.
// A discount that is not nil overrides the file's.
func Read(text string, horizon int, discount *float64) (_ *model.Model, err error) {
	defer scan.Catch(&err)
	r := reader{Lexer: scan.NewLexer(text, 1, syntax), startLine: 1}
	r.readHeader()
	r.readEntries()
	if discount != nil {
		r.discount = *discount
	}
	r.addSlices()
	r.Remember()
	r.Repeat(cmp.Or(horizon, model.Forever), r.discount)
	return r.Finish(model.Full), nil
}

type reader struct {
	*scan.Lexer
	draft.Builder

	decentralised bool
	// sign is -1 where the rewards are costs.
	discount, sign float64
	states         *set
	// There is a set for each agent. An MDP has no observations: its state is seen.
	actions, observations []*set
	start                 []float64
	startLine             int

	transitions, sensors, rewards table
}

// declare adds a node for each agent's actions or observations, in one slice.
func (r *reader) declare(line, slice int, kind model.Type, sets ...*set) (nodes []*draft.Node, names []string) {
	for i, s := range sets {
		name, agent := s.what, ""
		if r.decentralised && s != r.states {
			agent = strconv.Itoa(i + 1)
		}
		n := r.AddInSlice(line, name+agent, slice, kind)
		if n.States = s.names; kind == model.Decision {
			n.Agent = agent
		}
		nodes, names = append(nodes, n), append(names, n.Name)
	}
	return nodes, names
}

// addSlices draws the first step and the one after it.
func (r *reader) addSlices() {
	first, state := r.declare(r.startLine, 0, model.Chance, r.states)
	firstActions, actions := r.declare(1, 0, model.Decision, r.actions...)
	later, next := r.declare(r.transitions.line(), 1, model.Chance, r.states)
	observations, seen := r.declare(r.sensors.line(), 1, model.Chance, r.observations...)
	laterActions, _ := r.declare(1, 1, model.Decision, r.actions...)

	// A reward has as parents only what it depends on.
	varies, reward := r.rewards.varies(), r.AddInSlice(r.rewards.line(), "reward", 0, model.Utility)
	for k, name := range slices.Concat(actions, state, next, seen) {
		if varies[k] {
			reward.Parents = append(reward.Parents, name)
		}
	}
	reward.Table = draft.Scaled(r.fill(&r.rewards, varies), r.sign)
	first[0].Table = r.start
	later[0].Parents, later[0].Table = slices.Concat(actions, state), r.fill(&r.transitions, nil)
	for i, s := range r.splitSensors() {
		observations[i].Parents, observations[i].Table = slices.Concat(actions, next, seen[:s.others]), s.table
	}
	for i := range actions {
		if r.observations == nil {
			firstActions[i].Parents, laterActions[i].Parents = state, next
		} else {
			laterActions[i].Parents = seen[i : i+1]
		}
	}
}

// sensor is the table of one agent's observation, given the actions, the state and those of the first few others.
type sensor struct {
	table  []float64
	others int
}

// splitSensors factors the joint observation by the chain rule. An observation
// that is independent of the earlier ones does without them, which keeps cliques small.
func (r *reader) splitSensors() []sensor {
	if r.observations == nil {
		return nil
	}
	joint := r.fill(&r.sensors, nil)
	sensors := make([]sensor, len(r.observations))
	for i := len(sensors) - 1; i > 0; i-- {
		r.Spend(r.sensors.line(), r.sensors.name, len(joint))
		var independent bool
		var alone []float64
		sensors[i] = sensor{joint, i}
		if joint, alone, independent = condition(joint, size(r.observations[:i]), len(r.observations[i].names)); independent {
			sensors[i] = sensor{alone, 0}
		}
	}
	sensors[0] = sensor{joint, 0}
	return sensors
}

// condition takes P(x, y | z), with y fastest, and turns it in place into
// P(y | z, x). It returns P(x | z), P(y | z), and whether x tells nothing of y.
func condition(joint []float64, xs, ys int) (ofX, ofY []float64, independent bool) {
	const noise = 1e-14
	independent = true
	for block := range slices.Chunk(joint, xs*ys) {
		marginal, total := make([]float64, ys), kernel.Sum(block)
		for k, p := range block {
			if p > 0 {
				marginal[k%ys] += p / total
			}
		}
		for row := range slices.Chunk(block, ys) {
			sum := kernel.Sum(row)
			for y, p := range marginal {
				if sum > 0 {
					row[y] /= sum
				} else {
					row[y] = p
				}
				independent = independent && math.Abs(row[y]-p) <= noise*p
			}
			ofX = append(ofX, sum)
		}
		ofY = append(ofY, marginal...)
	}
	return ofX, ofY, independent
}
