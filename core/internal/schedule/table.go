package schedule

import (
	"limid/core/internal/method"
	"limid/core/internal/method/anneal"
	"limid/core/internal/method/belief"
	"limid/core/internal/method/bound"
	"limid/core/internal/method/conflict"
	"limid/core/internal/method/learn"
	"limid/core/internal/method/price"
	"limid/core/internal/method/proof"
	"limid/core/internal/method/search"
	"limid/core/internal/method/team"
	"limid/core/internal/method/widen"
)

// This file is the schedule: all that differs from one goal to the next, every method with its share, and the constants.

// A Goal is what a Job is after.
type Goal int

// The goals.
const (
	// Best is the best strategy and bound within the budget, for any diagram.
	Best Goal = iota
	// Proof is a proven optimum, and refuses a diagram too wide for one.
	Proof
	// Climb runs the Job's own method on all that is not soluble, and adds a quick bound.
	Climb
	// Ceiling is the least bound, with no strategy.
	Ceiling
	goalCount
)

type traits struct {
	// wantsStrategy is false where a strategy is only a means to prune.
	wantsStrategy bool
	// insists on exact messages or a junction tree, whatever work they take.
	insists bool
	// proves lets the small clusters and parts that are not soluble have a short try at a proof first.
	proves bool
}

var goals = [goalCount]traits{
	Best:    {wantsStrategy: true, proves: true},
	Proof:   {wantsStrategy: true, proves: true, insists: true},
	Climb:   {wantsStrategy: true, insists: true},
	Ceiling: {proves: true},
}

// A stage says when a row's method runs.
type stage int

const (
	// opening methods run on each part in turn, in the order of the table, until it is proven.
	opening stage = iota
	// anytime methods then take turns on all the parts that are left.
	anytime
	// closing methods run on each part's final strategy, whatever the limits, within overtime.
	closing
)

// shares has a method's weight under each goal. With none it does not run.
type shares [goalCount]float64

type row struct {
	stage  stage
	method method.Method
	shares shares
	// underRecall marks a method that is valid where Part.Recalls is set.
	underRecall bool
	// underSharing marks one that is valid where Part.Shares is set.
	underSharing bool
	// amongMany marks an opening that runs only where there are other parts to come.
	amongMany bool
	// workPerNode, if set, caps an opening's work.
	workPerNode int64
	// provesAlone marks a method that can end in a proof without a junction tree.
	provesAlone bool
}

var always = shares{1, 1, 1, 1}

// The shares are those of Best, Proof, Climb and Ceiling. An opening's is of the work that is left for its part.
var table = []row{
	{stage: opening, method: exactValue{}, shares: always, underRecall: true},
	// Where beliefs end in a proof, that is mostly before any other method would be set up.
	{stage: opening, method: belief.Solver{}, shares: shares{0.2, 0.2, 0, 0.2}, underRecall: true, workPerNode: 100_000},
	{stage: opening, method: junctionTree{}, shares: always, underSharing: true},
	{stage: opening, method: learn.Floor{}, shares: shares{0.3, 0, 0, 0}, underRecall: true, underSharing: true, workPerNode: 20_000},
	{stage: opening, method: search.Soluble{}, shares: always},
	// One of many parts is often tiny, and then this ends before the other methods would be set up.
	{stage: opening, method: conflict.Search{}, shares: shares{1, 1, 0, 1}, underSharing: true, amongMany: true, workPerNode: 10_000},
	{stage: opening, method: price.Limits{}, shares: shares{0.35, 0, 0, 0}, underRecall: true, workPerNode: 1_000_000},
	{stage: opening, method: price.Limits{BoundOnly: true}, shares: shares{0, 0.2, 0, 0.3}, underRecall: true, underSharing: true, workPerNode: 100_000},

	// The first bound is worth nothing until it ends, which is soon in all but the largest models.
	{stage: anytime, method: bound.First{}, shares: shares{12, 12, 12, 12}, underRecall: true, underSharing: true},
	// Where beliefs apply they do best by far, and they end at once where the interface is too wide.
	{stage: anytime, method: belief.Solver{}, shares: shares{40, 40, 0, 20}, underRecall: true, provesAlone: true},
	// Over a long horizon a team does best with little memory, so the searches for tables keep their turns.
	{stage: anytime, method: team.Search{}, shares: shares{6, 20, 0, 6}, underRecall: true, provesAlone: true},
	{stage: anytime, method: team.Controllers{}, shares: shares{4, 0, 0, 0}, underRecall: true},
	{stage: anytime, method: search.Iterated{Fruitless: search.Endless}, shares: shares{9, 0, 0, 0}, underSharing: true},
	// Where only a bound or its proof is wanted, a good strategy is just a means to prune.
	{stage: anytime, method: search.Iterated{Fruitless: 5}, shares: shares{0, 0.5, 0, 0.5}, underSharing: true},
	{stage: anytime, method: conflict.Tabu{}, shares: shares{3, 0, 0, 0}, underSharing: true},
	// It ends soon where the part has a tree. Where not, its share decides which smaller trees it can afford.
	{stage: anytime, method: widen.Search{}, shares: shares{5, 0, 0, 0}, underRecall: true, underSharing: true},
	{stage: anytime, method: anneal.Constants{}, shares: shares{2, 0, 0, 0}, underRecall: true},
	{stage: anytime, method: learn.Rules{}, shares: shares{3, 0, 0, 0}, underRecall: true},
	{stage: anytime, method: learn.HillClimb{}, shares: shares{2, 0, 0, 0}, underRecall: true, underSharing: true},
	{stage: anytime, method: conflict.Search{}, shares: shares{15, 6, 0, 6}, underSharing: true},
	// The twin gains nothing until its chain is built, which may take a quarter of its share.
	{stage: anytime, method: belief.Twin{}, shares: shares{3, 1, 0, 3}, underRecall: true, underSharing: true},
	{stage: anytime, method: proof.BranchAndBound{}, shares: shares{3, 2, 0, 2}},
	// Pairs of neighbours gain nothing for a long while, and then far more than any other bound.
	{stage: anytime, method: price.Tightening{}, shares: shares{60, 1, 0, 60}, underRecall: true, underSharing: true},
	{stage: anytime, method: price.Outages{}, shares: shares{6, 1, 0, 20}, underRecall: true, underSharing: true},
	{stage: anytime, method: bound.Tightening{}, shares: shares{3, 1, 0, 3}, underRecall: true, underSharing: true},

	{stage: closing, method: search.Unreached{}, shares: shares{1, 1, 0, 0}},
}

// Exact messages.
const (
	// ExactEfforts is how many times its Effort a job may spend on messages that end in a proof.
	ExactEfforts = 10
	// partialShare is the share of its Effort for messages that leave something to search.
	partialShare = 0.5
	// Below quickWork, about half a second, messages run at once, with no interim strategy.
	quickWork = 3e8
	// interimShare is the work for an interim strategy, as a share of the messages'. It needs nodeWork for each node.
	interimShare, nodeWork = 1.0 / 8, 10_000
	// The pace of a call so far includes warming up, so messages are expected to take this share of what it predicts.
	warmPace = 0.7
	// smallCells is the size of the messages that are still passed where the largest do not fit.
	smallCells = 1 << 12
	// rowBytes is what a policy's row takes on its way out, as text and as objects.
	rowBytes = 256
	// clusterWork is the most for the proof of one cluster, and clustersShare the share of the search for all of them.
	clusterWork, clustersShare = 200_000_000, 0.5
)

// Parts.
const (
	// leastSearch is the share of its Effort that a job keeps for search, however long its planning took.
	leastSearch = 0.25
	// A part with fewer nodes gets the openings of one with this many.
	leastNodes = 20
	// tryWork is the most for a short try at the proof of one of several parts, so that many easy ones need not all be open at once.
	tryWork = 5_000_000
	// strategyFirst multiplies the shares of the methods that give no bound, in a job that asks for that.
	strategyFirst = 20
	// learningShare leaves the rest of the budget for valuing a learned strategy on fresh runs.
	learningShare = 0.95
	// pricedShare is the same beside a priority list, whose runs take longer.
	pricedShare = 0.85
	// overtime, about 20 ms, is the work that all parts together may do past a limit, to have an answer at all.
	overtime = 15_000_000
	// leastOvertime values a small part exactly, however many others there are.
	leastOvertime = 200_000
)
