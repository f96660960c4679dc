package schedule

import (
	"cmp"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/expect"
	"limid/core/internal/plan"
	"limid/core/internal/record"
	"limid/core/internal/submodel"
)

// planMessages plans the exact messages that are worth passing.
func (r *run) planMessages(in *plan.Input) *submodel.Messages {
	r.Submodels = len(in.Tree())
	b := r.budget
	messages := in.Messages(r.limits(expect.TableLimit(b.Room())), r.planning(), b)
	if r.insists || b.Stopped() != "" {
		return messages
	}
	affordable := r.exactWork(b)
	if r.Effort > 0 && messages.Sent < r.Submodels {
		affordable = partialShare * float64(r.Effort)
	}
	if messages.Refused || messages.Bytes > b.Room() || messages.Work > affordable {
		return r.planSmall(in)
	}
	return messages
}

func (r *run) planSmall(in *plan.Input) *submodel.Messages {
	return submodel.Pass(in.Diagram, in.Tree(), r.limits(smallCells), r.searching())
}

// planning is the budget for a plan that may end in a proof.
func (r *run) planning() *budget.Budget {
	if r.Effort == 0 {
		return r.budget
	}
	return r.budget.Capped(ExactEfforts * r.Effort)
}

// exactWork is the most that a job may spend on one exact computation.
func (j *Job) exactWork(b *budget.Budget) float64 {
	if j.Effort > 0 {
		return ExactEfforts * float64(j.Effort)
	}
	return 0.75 * float64(b.Left())
}

func (r *run) limits(cells float64) submodel.Limits {
	limits := submodel.Limits{Cells: cells}
	if r.wantsStrategy && !r.ValueOnly {
		limits.Rows = max(r.budget.Room()/rowBytes, 1)
	}
	if r.proves {
		var proving *budget.Budget
		limits.Prove = func(d *diagram.Diagram) diagram.Strategy {
			if proving == nil {
				proving = r.searching().Share(clustersShare)
			}
			return r.proveCluster(d, proving)
		}
	}
	return limits
}

// proveCluster solves a cluster that stands between others and their exact messages, or gives nil.
func (r *run) proveCluster(d *diagram.Diagram, b *budget.Budget) diagram.Strategy {
	if b.Stopped() != "" {
		return nil
	}
	cluster := newRun(Job{Goal: Proof, Seed: r.Seed}, r.table, b)
	err := cluster.solveParts(d, b.Capped(clusterWork))
	r.Updates, r.Messages = r.Updates+cluster.Updates, r.Messages+cluster.Messages
	if err != nil || !cluster.Proven {
		return nil
	}
	return cluster.Strategy
}

// send passes exact messages, and returns what is left to solve.
func (r *run) send(d *diagram.Diagram, messages *submodel.Messages) *diagram.Diagram {
	if r.budget.Stopped() != "" {
		return d
	}
	rest := messages.Send(r.Strategy, r.budget)
	if rest == nil {
		return d
	}
	r.Width, r.Updates, r.Messages = max(r.Width, messages.Width), r.Updates+int64(messages.Solved), r.Messages+int64(messages.Sent)
	return rest
}

func (r *run) worthAnInterim(d *diagram.Diagram, messages *submodel.Messages) bool {
	return !r.insists && r.budget.Stopped() == "" && messages.Work > quickWork && interimShare*messages.Work >= nodeWork*float64(len(d.Nodes))
}

// solveWithInterim first gets an answer in hand, for the wait and in case the messages are cut short.
func (r *run) solveWithInterim(in *plan.Input, messages *submodel.Messages) (Result, error) {
	b, first := r.budget, newRun(r.Job, r.table, r.budget)
	first.Submodels, first.sight = r.Submodels, r.sight
	interim, err := first.finish(in.Diagram, b.Capped(int64(interimShare*messages.Work)))
	if err != nil || interim.Proven || first.closeEnough() {
		return interim, err
	}
	inTime := b.InTime(warmPace * messages.Work)
	if !inTime {
		messages = r.planSmall(in)
	}
	rest := r.send(in.Diagram, messages)
	if b.Stopped() != "" && rest == in.Diagram {
		interim.Stop = b.Stopped()
		return interim, nil
	}
	final, err := r.finish(rest, r.searching())
	if !inTime && !final.Proven {
		final.Stop = cmp.Or(b.Stopped(), budget.Time)
	}
	var best int
	if final.Claim, best = record.Merge(final.Claim, interim.Claim); best == 1 {
		final.Strategy = interim.Strategy
	}
	return final, err
}
