package model

import (
	"math"
	"math/rand/v2"
	"testing"
)

func anyTerm(random *rand.Rand, depth int) *term {
	t := &term{op: opIf + op(random.IntN(int(opRound-opIf)+1)), at: random.Int32N(100)}
	if depth == 0 || random.IntN(6) == 0 {
		t.op, t.number, t.index = []op{opNumber, opParent, opParent}[random.IntN(3)], float64(random.IntN(5)-2), random.Int32N(2)
		return t
	}
	count := 2
	if t.op == opIf {
		count = 3
	} else if t.op >= opNegate {
		count = 1
	}
	for range count {
		t.args = append(t.args, anyTerm(random, depth-1))
	}
	return t
}

func TestASweepGivesTheBitsOfARunAtEachRow(t *testing.T) {
	axes := [][]float64{{0, -1.5, aName.at(1)}, {aName.at(1), math.Inf(1), 0.1 + 0.2}}
	for k := range sweepLength - 2 {
		axes[1] = append(axes[1], float64(k-20)/10)
	}
	for seed := range uint64(1000) {
		term, s := anyTerm(rand.New(rand.NewPCG(seed, 1)), 4), &setting{parents: make([]float64, 2)}
		var swept []float64
		term.sweep(s, axes, func(values []float64) bool {
			swept = append(swept, values...)
			return true
		})
		eachRow(axes, s.parents, func() bool {
			if want := term.run(s); math.Float64bits(swept[0]) != math.Float64bits(want) {
				t.Fatalf("seed %d: at %v the sweep gives %v, and a run %v", seed, s.parents, swept[0], want)
			}
			swept = swept[1:]
			return true
		})
	}
}
