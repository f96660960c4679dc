package study

import (
	"cmp"
	"context"
	"slices"

	"limid/core/internal/plan"
	"limid/core/internal/solver"
	"limid/core/model"
	"limid/core/query"
	"limid/internal/lean"
)

// Trace follows a strategy step by step, as the table of a cohort model does.
func Trace(ctx context.Context, m *plan.Model, o query.TraceOptions) (*query.Course, error) {
	s, err := openStudy(ctx, m, o.Options)
	if err == nil {
		err = s.RequireValues()
	}
	if err != nil {
		return nil, err
	}
	course, err := s.emptyCourse(o)
	if err != nil {
		return nil, err
	}
	if course.Strategy, course.StoppedBy = o.Strategy, query.ByProof; o.Strategy == nil {
		solution, err := s.solve(solver.Optimize, s.Model, 0.9)
		if err != nil {
			return nil, err
		}
		course.Strategy, course.StoppedBy = solution.Strategy, s.ending(solution.Status == query.Optimal, true)
	}
	course.Strategy = s.Completed(course.Strategy)
	request := plan.Request{Fixed: course.Strategy, IsValued: true, Traces: true, Nodes: lean.Keys(course.Nodes)}
	done, err := s.WithProcess(request, func(p *plan.Process) error { return p.Follow(course, s.Budget) })
	if !done {
		err = s.Follow(course, s.Budget)
	}
	if err != nil {
		return nil, err
	}
	return course, nil
}

// emptyCourse checks the options, and has a zero for each number that they ask for.
func (s *study) emptyCourse(o query.TraceOptions) (*query.Course, error) {
	steps, names := cmp.Or(o.Steps, s.Written.Steps), o.Nodes
	switch {
	case s.Written.Steps == 0:
		return nil, &model.Error{Code: model.InvalidModel, Path: "steps", Message: `trace follows a model through its "steps", and this one has none. Use analyze or marginals (steps).`}
	case steps == model.Forever:
		return nil, solver.InvalidOption("steps", "The model has no end, so say how many steps to trace (steps).")
	case steps < 1 || steps > min(s.Written.Steps, model.MaxSteps):
		return nil, solver.InvalidOption("steps", "steps must be from 1 to %d (steps).", min(s.Written.Steps, model.MaxSteps))
	}
	var repeating []string
	for _, n := range s.Source.Nodes {
		if n.Repeats && n.Type != model.Utility {
			repeating = append(repeating, n.Name)
		}
	}
	if names == nil {
		names = repeating
	}
	numbers := 1 + len(s.Criteria)
	for _, name := range names {
		if !slices.Contains(repeating, name) {
			return nil, solver.InvalidOption("nodes", "%s is no chance node or decision that repeats (nodes).%s", model.Quote(name), model.Offer(name, repeating))
		}
		numbers += len(s.Names().Node(name).States)
	}
	if bytes := resultBytes * float64(numbers) * float64(steps); !s.Budget.Reserve(bytes) {
		return nil, plan.TooLarge(lean.Sprintf("A trace of %d steps", steps), bytes, s.Budget, "Ask for fewer steps or nodes, or raise memoryLimit.")
	}
	course := &query.Course{Nodes: map[string][][]float64{}, Criteria: map[string][]float64{}, ExpectedUtility: make([]float64, steps)}
	for _, name := range names {
		course.Nodes[name] = slices.Collect(slices.Chunk(make([]float64, steps*len(s.Names().Node(name).States)), steps))
	}
	for _, c := range s.Criteria {
		course.Criteria[c.Name] = make([]float64, steps)
	}
	return course, nil
}
