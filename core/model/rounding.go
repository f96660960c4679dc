package model

import (
	"math"
	"slices"

	"limid/core/internal/kernel"
)

const (
	// RoundingSlack is the farthest from 1 that any rounded row may sum: 0.01, and the noise of the sum.
	RoundingSlack = 0.01 + doubleNoise
	// doubleNoise and singleNoise are what arithmetic leaves in a sum, in float64 and in float32.
	doubleNoise, singleNoise = 1e-12, 1e-6
	// An entry counts as written with at least fewestDecimals, since 0.5 may stand for 0.50.
	fewestDecimals, mostDecimals = 2, 16
)

// roundingExplains reports whether a row could have summed to 1 before each
// entry was rounded at its last digit. A zero is exact.
//
// A row that has a zero and falls short may have lost that state's chance, which
// rescaling would rule out. It is taken as rounded only at its longest entry's digits.
func roundingExplains(row []float64, sum float64) bool {
	miss := math.Abs(sum-1) - doubleNoise
	if miss <= 0 || !(math.Abs(sum-1) <= RoundingSlack) {
		return miss <= 0
	}
	mayHaveLostAState := sum < 1 && slices.Contains(row, 0)
	isSingle := !slices.ContainsFunc(row, func(p float64) bool { return float64(float32(p)) != p })
	if miss <= singleNoise && (isSingle || !mayHaveLostAState) {
		return true
	}
	var longest digits
	if mayHaveLostAState {
		for _, p := range row {
			d := digitsOf(p, isSingle)
			longest = digits{max(longest.decimals, d.decimals), max(longest.significant, d.significant)}
		}
	}
	for _, p := range row {
		if p == 0 {
			continue
		}
		d := digitsOf(p, isSingle)
		// Rows are rounded to a number of decimals or of significant digits. Either will do.
		trailingZeros := max(0, min(longest.decimals-d.decimals, longest.significant-d.significant))
		if miss -= math.Pow10(-d.decimals-trailingZeros) / 2; miss <= 0 {
			return true
		}
	}
	return isSingle && miss <= singleNoise
}

// digits are those of a number as it was written.
type digits struct{ decimals, significant int }

// digitsOf sees through the noise of 1 − 0.67, or of 0.33 as a float32.
func digitsOf(p float64, isSingle bool) digits {
	if p == 0 {
		return digits{}
	}
	noise := 1e-15
	if isSingle {
		noise = p * 0x1p-23
	}
	d := digits{decimals: fewestDecimals}
	scale := math.Pow10(fewestDecimals)
	for ; d.decimals < mostDecimals; d.decimals++ {
		if whole := math.RoundToEven(p * scale); whole > 0 && math.Abs(p*scale-whole) <= noise*scale {
			break
		}
		scale *= 10
	}
	for whole := math.RoundToEven(p * scale); whole >= 1; whole /= 10 {
		d.significant++
	}
	return d
}

// RescaleRows rescales, in place, each row that sums to within RoundingSlack
// of 1 and that Check would refuse. Other tools take such rows, as limid 0.1.0 did.
func RescaleRows(m *Model) {
	if m.Tree != nil {
		rescaleForks(m.Tree)
	}
	for _, n := range m.Nodes {
		if n.Type != Chance || len(n.States) == 0 {
			continue
		}
		if n.Expressions == nil && n.Sparse != nil {
			for row, end := range n.Sparse.Starts[1:] {
				rescaleRow(n.Table[n.Sparse.Starts[row]:end], len(n.States))
			}
		} else if n.Expressions == nil && (n.Gate == nil || n.Gate.Kind == NoisyMax || n.Gate.Kind == NoisyMin) {
			rescale(n.Table, len(n.States))
		}
		if n.First != nil && n.First.Expressions == nil {
			rescale(n.First.Table, len(n.States))
		}
	}
}

func rescaleForks(b *Branch) {
	row, isNumbers := make([]float64, len(b.Branches)), b.Type == Chance
	for k := range b.Branches {
		rescaleForks(&b.Branches[k])
		row[k], isNumbers = b.Branches[k].P.Number, isNumbers && b.Branches[k].P.Expression == ""
	}
	if isNumbers {
		rescaleRow(row, len(row)+1)
		for k, p := range row {
			b.Branches[k].P.Number = p
		}
	}
}

func rescale(table []float64, width int) {
	for row := range slices.Chunk(table, width) {
		rescaleRow(row, width)
	}
}

func rescaleRow(row []float64, states int) {
	if sum := kernel.Sum(row); math.Abs(sum-1) <= RoundingSlack && !roundingExplains(withZero(row, states), sum) {
		kernel.Normalize(row)
	}
}
