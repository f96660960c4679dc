package schedule

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/graph"
	"limid/core/internal/method"
	"limid/core/internal/record"
)

// solveParts works on the independent parts of a diagram: the easy ones in turn, and then the rest side by side.
func (r *run) solveParts(d *diagram.Diagram, b *budget.Budget) error {
	parts := r.split(d)
	totals := newTotals(parts)
	r.Claim = totals.all()
	var open []*method.Part
	defer func() {
		for _, p := range open {
			r.retire(p)
		}
	}()
	for i, p := range parts {
		p.Changed = func() { r.report(totals.update(i, p)) }
		if err := r.open(p, len(parts)-i, b); err != nil {
			return err
		}
		if len(parts) > 1 && p.Tree != nil && r.proves {
			r.interleave([]*method.Part{p}, Proof, b.Capped(min(tryWork, b.Left()/int64(len(parts)-i))))
		}
		if p.Proven() {
			r.conclude(p, len(parts), b)
			r.retire(p)
		} else {
			open = append(open, p)
		}
	}
	working := b
	if r.wantsStrategy && slices.ContainsFunc(open, func(p *method.Part) bool { return p.Tree == nil }) {
		working = b.Share(learningShare)
	}
	if slices.ContainsFunc(open, func(p *method.Part) bool { return p.Tree == nil && p.Candidate.Diagram != nil }) {
		working = b.Share(pricedShare)
	}
	if r.Sliced = r.Slice; r.Slice.Count > 1 && len(open) > 0 {
		// The least of two sums is no sum of leasts, so only one part can be shared.
		open[0].Slice = &r.Sliced
	}
	r.interleave(open, r.Goal, working)
	for _, p := range parts {
		if r.Sliced.Key != 0 && p.Slice == nil {
			r.Sliced.Bound += p.Bound
		}
	}
	stop := working.Stopped()
	for _, p := range open {
		if err := r.refuseIfTooWide(p, working); err != nil && !p.Valued() {
			return err
		}
	}

	hasStrategy := len(r.Strategy) > 0 || slices.ContainsFunc(open, func(p *method.Part) bool { return p.Strategy != nil || p.Candidate.Strategy != nil })
	if stop != budget.Signal || hasStrategy {
		for i, p := range open {
			r.conclude(p, len(open), b.Share(1/float64(len(open)-i)))
		}
	}
	r.report(totals.all())
	if stop == "" && slices.ContainsFunc(open, func(p *method.Part) bool { return p.Cramped && !p.Proven() }) {
		stop = budget.Memory
	}
	if !r.Proven && !r.closeEnough() {
		r.Stop = stop
	}
	return nil
}

func (r *run) split(d *diagram.Diagram) (parts []*method.Part) {
	pieces := d.Parts()
	for i, piece := range pieces {
		p := &method.Part{Diagram: piece, Recalls: r.recalls, Shares: piece.SharesPolicies(), Insists: r.insists, Sight: r.sight, Start: r.Start, Random: rand.New(rand.NewPCG(r.Seed, uint64(i)))}
		if r.recalls && len(pieces) > 1 {
			// The long memory may be another part's.
			if reduced, _ := graph.ReduceRecalling(piece); reduced != nil {
				p.Diagram, p.Recalls = reduced, false
			}
		}
		if p.Plain = p.Diagram; r.budget.Stopped() == "" {
			p.Diagram = p.Diagram.Chained()
		}
		p.Record = record.New(p.Diagram)
		p.MostNodes = r.MostNodes
		if len(p.Diagram.Nodes) == 0 {
			p.Settle(p.Bound)
		}
		parts = append(parts, p)
	}
	return parts
}

// suits reports whether a row's method may run on a part.
func (row row) suits(stage stage, goal Goal, p *method.Part) bool {
	return row.stage == stage && row.shares[goal] > 0 && (row.underRecall || !p.Recalls) && (row.underSharing || !p.Shares) && row.method.Applies(p)
}

// open runs the opening methods on a part, the first of some that are still to come.
func (r *run) open(p *method.Part, among int, b *budget.Budget) error {
	for _, row := range r.table {
		if p.Proven() || b.Stopped() != "" {
			return nil
		}
		if row.amongMany && among == 1 || !row.suits(opening, r.Goal, p) {
			continue
		}
		work := int64(row.shares[r.Goal] * float64(b.Left()/int64(among)))
		if row.workPerNode > 0 {
			work = min(work, row.workPerNode*int64(max(len(p.Diagram.Nodes), leastNodes)))
		} else if r.insists {
			row.method.Run(p, r.budget)
			continue
		}
		row.method.Run(p, b.Capped(work))
	}
	if slices.ContainsFunc(r.table, func(row row) bool { return r.insists && row.provesAlone && row.suits(anytime, r.Goal, p) }) {
		return nil
	}
	return r.refuseIfTooWide(p, b)
}

// refuseIfTooWide fails where a goal insists, and a part has no junction tree and no proof.
func (r *run) refuseIfTooWide(p *method.Part, b *budget.Budget) error {
	if !r.insists || p.Tree != nil || p.Proven() || r.closeEnough() || b.Stopped() != "" {
		return nil
	}
	return TooWide{max(treeBytes(p, b), 2*b.Room()) + float64(b.Peak())}
}

func (r *run) interleave(parts []*method.Part, goal Goal, b *budget.Budget) {
	var tasks []budget.Task
	for _, p := range parts {
		for _, row := range r.table {
			hopeless := r.insists && p.Tree == nil && !row.provesAlone
			if !hopeless && !p.Proven() && b.Stopped() == "" && row.suits(anytime, goal, p) {
				weight := row.shares[goal]
				if r.StrategyFirst && row.shares[Ceiling] == 0 {
					weight *= strategyFirst
				}
				tasks = append(tasks, budget.Task{
					Weight:   weight,
					Run:      func(b *budget.Budget) { row.method.Run(p, b) },
					Gap:      p.Gap,
					Needless: func() bool { return p.Proven() || r.closeEnough() },
				})
			}
		}
	}
	b.Interleave(tasks)
}

// conclude leaves a part, one of some, with a strategy and its exact value, or one from fresh runs.
func (r *run) conclude(p *method.Part, among int, b *budget.Budget) {
	if !r.wantsStrategy {
		return
	}
	spare := overtime / float64(among)
	for _, row := range r.table {
		if row.suits(closing, r.Goal, p) {
			row.method.Run(p, b.Unstoppable().Capped(int64(spare)))
		}
	}
	if c := p.Candidate; !p.Valued() || !p.Proven() && (c.Value > p.Value || c.Strategy != nil && math.IsInf(c.Value, -1)) {
		exactWork := spare
		if b.Stopped() == "" {
			exactWork = max(spare, float64(b.Left())/2)
		}
		// This seed has chosen nothing, so the runs are fresh.
		value := valueOf(c, p.Plain, p.Random.Uint64(), exactWork, b, b)
		p.Suggest(c.Strategy, value.Mean, value.StandardError)
		if value.StandardError == 0 {
			p.Offer(value.Mean, func() diagram.Strategy { return c.Strategy })
		}
	}
	best, _ := p.Best()
	maps.Copy(r.Strategy, best)
}

func (r *run) retire(p *method.Part) {
	r.Width, r.Updates = max(r.Width, p.Width), r.Updates+p.Updates
	if p.Tree != nil {
		r.Messages += p.Tree.Messages()
		p.Tree.Close()
		p.Tree = nil
	}
}
