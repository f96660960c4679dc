// Package solver decides which methods a reduced diagram gets, and in what order.
package solver

import (
	"cmp"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/expect"
	"limid/core/internal/submodel"
)

// A solver is a Job under way.
type solver struct {
	Job
	Result
	budget *budget.Budget
	// proving is for the clusters that stand between others and their exact messages.
	proving *budget.Budget
}

func newSolver(job Job, b *budget.Budget) *solver {
	return &solver{Job: job, Result: Result{Strategy: diagram.Strategy{}}, budget: b, proving: job.searching(b).Share(0.5)}
}

const (
	// quickWork is too short a wait to need an answer in the meantime.
	quickWork = 3e8
	// nodeWork is the least that such an answer takes for each node, and meanwhileShare its share of the messages' work.
	nodeWork, meanwhileShare = 10_000, 1.0 / 8
	// exactEfforts is how many times its Effort a job may spend on exact messages.
	exactEfforts = 10
	// smallCells is the size of the exact messages that go on to be approximated.
	smallCells = 1 << 12
	// rowBytes is what a policy's row takes on its way out, as text and as objects.
	rowBytes = 256
)

// Run does a job. A result is complete even if the budget stopped at once, but
// for a signal before any strategy had a value: then Value is minus infinity.
func Run(d *diagram.Diagram, job Job, b *budget.Budget) (Result, error) {
	s := newSolver(job, b)
	if !b.Spend(0) {
		return s.finish(d, b)
	}
	tree := submodel.Decompose(d)
	s.Submodels = len(tree)

	messages := submodel.Pass(d, tree, s.limits(expect.TableLimit(b.Room())), b)
	switch {
	case b.Stopped() != "":
		return s.finish(d, b)
	case s.Goal.insists():
		return s.finish(s.send(d, messages), s.searching(b))
	case messages.Refused || messages.Bytes > b.Room() || messages.Work > s.exactWork(b):
		return s.approximate(d, tree)
	case messages.Work <= quickWork || meanwhileShare*messages.Work < nodeWork*float64(len(d.Nodes)):
		return s.finish(s.send(d, messages), s.searching(b))
	default:
		return s.sendSlowly(d, tree, messages)
	}
}

func (s *solver) approximate(d *diagram.Diagram, tree submodel.Tree) (Result, error) {
	return s.finish(s.send(d, submodel.Pass(d, tree, s.limits(smallCells), s.budget)), s.searching(s.budget))
}

// sendSlowly first gets an answer in hand, for the wait and in case the messages are cut short.
func (s *solver) sendSlowly(d *diagram.Diagram, tree submodel.Tree, messages *submodel.Messages) (Result, error) {
	b, meanwhile := s.budget, newSolver(s.Job, s.budget)
	meanwhile.Submodels = s.Submodels
	result, err := meanwhile.finish(d, b.Capped(int64(meanwhileShare*messages.Work)))
	if err != nil || result.Proven || meanwhile.closeEnough() {
		return result, err
	}
	// The pace so far includes warming up, so the messages get some benefit of the doubt.
	inTime := b.InTime(0.7 * messages.Work)
	if inTime {
		d = s.send(d, messages)
	}
	if result.Stop = b.Stopped(); result.Stop != "" {
		return result, nil
	}
	var later Result
	if inTime {
		later, err = s.finish(d, s.searching(b))
	} else if later, err = s.approximate(d, tree); !later.Proven {
		later.Stop = cmp.Or(b.Stopped(), budget.Time)
	}
	return later.atLeast(result), err
}

func (s *solver) limits(cells float64) submodel.Limits {
	limits := submodel.Limits{Cells: cells, Rows: s.budget.Room() / rowBytes, Prove: s.prove}
	switch s.Goal {
	case Ceiling:
		limits.Rows = 0
	case Climb:
		limits.Prove = nil
	}
	return limits
}

// send passes exact messages, and returns what is left to solve.
func (s *solver) send(d *diagram.Diagram, messages *submodel.Messages) *diagram.Diagram {
	rest := messages.Send(s.Strategy, s.budget)
	if rest == nil {
		return d
	}
	s.Width, s.Updates, s.Messages = max(s.Width, messages.Width), s.Updates+int64(messages.Solved), s.Messages+int64(messages.Sent)
	return rest
}

// prove solves one cluster within the work set aside for that, or gives nil.
func (s *solver) prove(d *diagram.Diagram) diagram.Strategy {
	const mostWork = 200_000_000
	if s.proving.Stopped() != "" {
		return nil
	}
	cluster := newSolver(Job{Goal: Proof, Seed: s.Seed}, s.proving)
	err := cluster.solveParts(d, s.proving.Capped(mostWork))
	if s.Updates, s.Messages = s.Updates+cluster.Updates, s.Messages+cluster.Messages; err != nil || !cluster.Proven {
		return nil
	}
	return cluster.Strategy
}

// finish solves what exact messages have left.
func (s *solver) finish(d *diagram.Diagram, b *budget.Budget) (Result, error) {
	if len(d.Nodes) == 0 {
		total := d.Ceiling()
		s.Value, s.Bound, s.Proven = total, total, true
		if s.Progress != nil {
			s.Progress(s.Value, s.Bound)
		}
		return s.Result, nil
	}
	err := s.solveParts(d, b)
	return s.Result, err
}
