package solver

import (
	"maps"
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/sample"
)

// solveParts works on the independent parts of a diagram: the easy ones in turn, and then the rest side by side.
func (s *solver) solveParts(d *diagram.Diagram, b *budget.Budget) error {
	var parts, open []*part
	for i, piece := range d.Parts() {
		parts = append(parts, newPart(piece, &s.Job, i))
	}
	defer func() {
		for _, p := range open {
			s.retire(p)
		}
	}()
	totals := newTotals(parts)
	for i, p := range parts {
		if s.Progress != nil || s.Tolerance > 0 {
			p.Changed = func() { s.report(totals.update(i, p)) }
		}
		if err := p.start(len(parts)-i, b); err != nil {
			return err
		}
		if len(parts) > 1 && p.tree != nil {
			s.tryQuickly(p, len(parts)-i, b)
		}
		if !p.Proven() {
			open = append(open, p)
			continue
		}
		s.conclude(p, len(parts), b)
		s.retire(p)
	}
	working := b
	if s.Goal == Best && slices.ContainsFunc(open, (*part).sampled) {
		// The rest is for valuing the strategy on fresh runs.
		working = b.Share(0.93)
	}
	s.take(newTotals(parts).all())
	s.interleave(open, s.Goal, working)
	stop := working.Stopped()

	if stop != budget.Signal || len(s.Strategy) > 0 || slices.ContainsFunc(open, (*part).hasStrategy) {
		for i, p := range open {
			s.conclude(p, len(open), b.Share(1/float64(len(open)-i)))
		}
	}
	if s.report(newTotals(parts).all()); !s.Proven && !s.closeEnough() {
		if s.Stop = stop; stop == "" && slices.ContainsFunc(open, func(p *part) bool { return p.Cramped && !p.Proven() }) {
			s.Stop = budget.Memory
		}
	}
	return nil
}

// tryQuickly gives one of several parts a short go at a proof, so that many easy parts need not all be open at once.
func (s *solver) tryQuickly(p *part, among int, b *budget.Budget) {
	const mostWork = 5_000_000
	if s.Goal != Climb {
		s.interleave([]*part{p}, Proof, b.Capped(min(mostWork, b.Left()/int64(among))))
	}
}

func (s *solver) interleave(parts []*part, goal Goal, b *budget.Budget) {
	var tasks []budget.Task
	for _, p := range parts {
		for _, task := range p.tasks(goal) {
			task.Needless = func() bool { return p.Proven() || s.closeEnough() }
			tasks = append(tasks, task)
		}
	}
	b.Interleave(tasks)
}

func (s *solver) conclude(p *part, among int, b *budget.Budget) {
	if p.Changed = nil; s.Goal != Ceiling {
		p.conclude(among, b)
		maps.Copy(s.Strategy, p.Strategy)
	}
}

func (s *solver) retire(p *part) {
	updates, messages := p.close()
	s.Width, s.Updates, s.Messages = max(s.Width, p.Width), s.Updates+updates, s.Messages+messages
}

func (s *solver) take(t total) {
	s.Value, s.StandardError, s.Bound, s.Proven = t.value, t.standardError, t.bound, !t.open
}

func (s *solver) report(t total) {
	if s.take(t); s.Progress != nil {
		s.Progress(s.Value, s.Bound)
	}
}

// closeEnough gives a simulated value no benefit of the doubt.
func (s *solver) closeEnough() bool {
	return s.Tolerance > 0 && s.Bound-(s.Value-sample.Doubt*s.StandardError) <= s.Tolerance*math.Abs(s.Bound)
}
