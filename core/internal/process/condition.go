package process

import (
	"math"
	"slices"
)

// Condition makes the probabilities those given the findings, which lie in the first few segments, all detailed.
// It returns the findings' log-likelihood. Where a decision has no choices, no finding may depend on it.
func (p *Process) Condition(segments int, choices func(segment int) Choices) (logLikelihood float64) {
	last := p.Segments[segments-1]
	after := slices.Repeat(certainly, last[len(last)-1].next.States())
	for s, segment := range slices.Backward(p.Segments[:segments]) {
		for k, l := range slices.Backward(segment) {
			before := make([]float64, l.States())
			for state := range before {
				if l.IsDecision {
					before[state] = after[l.Columns[choices(s).At(k, l, state)]]
					continue
				}
				columns, probabilities := l.Row(state)
				for at, to := range columns {
					probabilities[at] *= after[to]
					before[state] += probabilities[at]
				}
				for at := range probabilities {
					probabilities[at] /= max(before[state], math.SmallestNonzeroFloat64)
				}
			}
			// Scaling keeps many findings from underflowing.
			top := slices.Max(append(before, math.SmallestNonzeroFloat64))
			for state := range before {
				before[state] /= top
			}
			after, logLikelihood = before, logLikelihood+math.Log(top)
		}
	}
	return logLikelihood + math.Log(after[0])
}
