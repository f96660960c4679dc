package core_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"limid/core"
	"limid/core/internal/testbed"
	"limid/core/model"
)

// row has decisions that each see a sign of their own, and gain by agreeing with the one before.
func row(decisions int) *model.Model {
	b := newBuilder(model.Limited)
	for i := range decisions {
		b.chance(name("o", i), nil, 0.5)
		b.decision(name("d", i), name("o", i))
		b.utility(name("u", i), of(name("o", i), name("d", i)), 1, 0, 0, 1)
		if i > 0 {
			b.utility(name("agree", i), of(name("d", i-1), name("d", i)), 0.125, 0, 0, 0.125)
		}
	}
	return b.Model
}

// distracted shows each decision a coin that tells it nothing.
func distracted(m *model.Model) *model.Model {
	b := builder{Model: m, random: rand.New(rand.NewPCG(1, 1))}
	for i, n := range m.Nodes {
		if n.Type == model.Decision {
			b.chance(name("coin", i), nil)
			m.Nodes[i].Parents = append(n.Parents, name("coin", i))
		}
	}
	return m
}

// byKind lists the nodes by name, which puts those of each team far apart.
func byKind(m *model.Model) *model.Model {
	slices.SortFunc(m.Nodes, func(a, b model.Node) int { return strings.Compare(a.Name, b.Name) })
	return m
}

func TestWorkAndMemoryGrowWithTheSizeOfAModelAndNoFaster(t *testing.T) {
	for shape, build := range map[string]func(int) *model.Model{
		"a fully observed chain":     func(n int) *model.Model { return ring(2, n, model.Full) },
		"a hidden chain":             tracking,
		"independent teams":          func(n int) *model.Model { return byKind(teams(n, false)) },
		"a chain of teams":           func(n int) *model.Model { return teams(n, true) },
		"one cause of all":           symptoms,
		"a chain with useless signs": func(n int) *model.Model { return distracted(pigs(n, model.Limited)) },
		"a row":                      row,
	} {
		cost := func(size int) (work int64, bytes uint64) {
			var s *core.Solution
			m := build(size)
			bytes = testbed.Allocated(func() { s = solve(t, m, core.Options{WorkLimit: 1e11}) })
			if s.Status != core.Optimal {
				t.Errorf("%s of size %d is only %s", shape, size, s.Status)
			}
			return s.Stats.Work, bytes
		}
		work, bytes := cost(200)
		if moreWork, moreBytes := cost(2000); moreWork > 12*work || moreBytes > 12*bytes {
			t.Errorf("%s takes %d units of work and %d bytes, against %d and %d for a tenth of it", shape, moreWork, moreBytes, work, bytes)
		}
	}
	checkOptimal(t, solve(t, tracking(1000), core.Options{}), 800, 1e-8)
	checkOptimal(t, solve(t, symptoms(1000), core.Options{}), 700, 1e-8)
}

func TestThousandsOfSmallProblemsAreProvenWithinTheDefaultWork(t *testing.T) {
	var last core.Progress
	s := solve(t, teams(5000, false), core.Options{OnProgress: func(p core.Progress) { last = p }})
	if checkOptimal(t, s, last.ExpectedUtility, 1e-8); last.UpperBound-s.UpperBound > 1e-8 {
		t.Errorf("the last report has the bound %v, and the result %v", last.UpperBound, s.UpperBound)
	}
}
