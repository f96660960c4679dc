package solver

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"limid/core/internal/plan"
	"limid/core/internal/record"
	"limid/core/internal/schedule"
	"limid/core/model"
	"limid/core/query"
)

// A model with resources can be solved by prices, or jointly: as any other model, with the limits in its diagram.

// A route says which of those it gets.
type route int

const (
	// pricesAlone is for groups that the diagram cannot hold.
	pricesAlone route = iota
	// pricesUnlessTheyFail is for those that it can, but whose joint states are too many to be worth a share.
	pricesUnlessTheyFail
	// pricesThenJointly keeps the better of the two.
	pricesThenJointly
	// jointlyWithPrices is for a method that is asked for by name. The prices only say what the resources are worth.
	jointlyWithPrices
	// jointlyWithOneMore finds that worth by solving again.
	jointlyWithOneMore
	jointlyAlone
)

// pricedShare is that of the work for prices, where the model is solved jointly too.
const pricedShare = 0.3

func (c *Call) routeOfFleet(w wish) route {
	const longNodes, fewResources = 20_000, 4
	suits, isTiny := c.Ties(c.Options.Fixed)
	isAuto := c.Options.Method == query.Auto
	switch {
	case !suits:
		return pricesAlone
	case w.valueOnly && !isAuto, isTiny && !c.IsEndless() && (w.valueOnly || c.WholeSize().Nodes > longNodes):
		return jointlyAlone
	case !isAuto:
		return jointlyWithPrices
	case isTiny && (!w.usage || len(c.Source.Resources) <= fewResources) && c.seesState():
		return jointlyWithOneMore
	case isTiny && c.HasFewActions(), !c.IsEndless() && (isTiny || c.HasFewActions()):
		return pricesThenJointly
	}
	return pricesUnlessTheyFail
}

// solveFleet solves a model with resources. The goal is Best or Ceiling.
func (c *Call) solveFleet(ctx context.Context, goal schedule.Goal, w wish, jointly func() (*query.Solution, error)) (*query.Solution, error) {
	route := c.routeOfFleet(w)
	switch {
	case route == pricesAlone && c.Options.Method != query.Auto:
		return nil, c.TooManyShare(`The method "` + string(c.Options.Method) + `"`)
	case route == jointlyAlone:
		return jointly()
	case route == jointlyWithOneMore:
		return c.solveSmallFleet(ctx, w, jointly)
	}
	pricing, isShared := *c, route == pricesThenJointly || route == jointlyWithPrices
	if isShared {
		pricing.Budget, pricing.Options.OnProgress = c.Budget.Share(pricedShare), nil
	}
	s, usage, unpriced := pricing.solveByPrices(goal, isShared, w.usage)
	err := unpriced
	switch {
	case route == jointlyWithPrices, route != pricesAlone && unpriced != nil:
		if s, err = jointly(); isTooLarge(err) && isTooLarge(unpriced) {
			// Prices come far nearer to fitting than the joint states do.
			err = unpriced
		}
	case route == pricesThenJointly && s.Status != query.Optimal && !c.isCloseEnough(s.ExpectedUtility, s.UpperBound):
		if goal == schedule.Best && c.Recall == model.Full && !c.IsEndless() {
			s = c.betterByForgetting(ctx, s)
		}
		if joint, err := jointly(); err == nil {
			s = better(joint, s)
		} else {
			s.StoppedBy = cmp.Or(query.Stop(c.Budget.Stopped()), s.StoppedBy)
		}
	}
	if err != nil {
		return nil, err
	}
	if unpriced == nil && w.usage {
		s.Resources = usage(s.Strategy)
	}
	s.Stats.Work, s.Stats.PeakMemory, s.Stats.Elapsed = c.Budget.Total(), c.Budget.Peak(), c.Budget.Elapsed()
	return s, nil
}

// betterByForgetting searches the joint strategies of limited recall. Each is one under full recall too, and they are far easier to search.
func (c *Call) betterByForgetting(ctx context.Context, s *query.Solution) *query.Solution {
	const share = 0.35
	source := *c.Source
	source.Recall = model.Limited
	twin, err := c.variant(&source)
	if err != nil {
		return s
	}
	twin.Budget, twin.Options.Start, twin.Options.OnProgress = c.effort(share), nil, nil
	found, err := twin.solve(ctx, false, true)
	if err != nil {
		return s
	}
	// Its bound and its proof hold only among strategies that forget.
	found.UpperBound, found.Status = math.Inf(1), query.Feasible
	return better(s, found)
}

func isTooLarge(err error) bool {
	failure, is := errors.AsType[*model.Error](err)
	return is && failure.Code == model.TooLarge
}

// seesState reports whether the model is a process whose open decisions see its state.
func (c *Call) seesState() bool {
	return c.RequireValues() == nil && c.tryProcess(plan.Request{Fixed: c.Options.Fixed, Other: c.Options.Start}, func(*plan.Process) error { return nil }, c.building()) == nil
}

// solveSmallFleet needs no prices: what one more unit of a resource gains is found by solving again.
func (c *Call) solveSmallFleet(ctx context.Context, w wish, jointly func() (*query.Solution, error)) (*query.Solution, error) {
	const usageSteps = 200
	written := *c
	s, err := jointly()
	if err != nil || !w.usage {
		return s, err
	}
	gains := map[string]float64{}
	for k := 0; k < len(written.Source.Resources) && c.Budget.Stopped() == ""; k++ {
		source := *written.Source
		source.Resources = slices.Clone(source.Resources)
		r := &source.Resources[k]
		if r.AtMost++; r.Expression != "" {
			r.Expression = "(" + r.Expression + ") + 1"
		}
		if more, err := written.variant(&source); err == nil {
			more.Options.OnProgress = nil
			if best, _, err := more.solveProcess(ctx); best != nil && err == nil {
				gains[r.Name] = max(best.ExpectedUtility-s.ExpectedUtility, 0)
			}
		}
	}
	played := &written
	if written.IsEndless() {
		source := *written.Source
		source.Steps, source.Average = written.Span()+usageSteps, false
		played, err = written.variant(&source)
	}
	if err == nil && played.Enter() == nil {
		s.Resources = played.usage(s.Strategy, gains)
	}
	s.Stats.Work, s.Stats.PeakMemory, s.Stats.Elapsed = c.Budget.Total(), c.Budget.Peak(), c.Budget.Elapsed()
	return s, nil
}

// better is the solution with the better value, under the lower bound. The first says why the call ended.
func better(s, rival *query.Solution) *query.Solution {
	claimOf := func(s *query.Solution) record.Claim {
		return record.Claim{Value: s.ExpectedUtility, StandardError: s.StandardError, Bound: s.UpperBound, Proven: s.Status == query.Optimal}
	}
	claim, best := record.Merge(claimOf(s), claimOf(rival))
	if best == 1 {
		s.Strategy, s.Details = rival.Strategy, rival.Details
	}
	Certify(s, claim)
	return s
}
