package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// In WebAssembly these tests hold the assembly equal to its twins.

func floats(r *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = r.NormFloat64()
	}
	return values
}

func ints(r *rand.Rand, n int, below int32) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = r.Int32N(below)
	}
	return values
}

func randomBlock(r *rand.Rand) *Block {
	k, rows := &Block{N: 1 + r.IntN(13)}, 1+r.IntN(8)
	for i := range 3 {
		k.Rows[i], k.Step[i] = ints(r, rows, 20), []int{0, 1, 1, 1, 3}[r.IntN(5)]
	}
	if r.IntN(2) == 0 {
		// Rows that add to the same cells have a kernel of their own.
		for row := range rows {
			k.Rows[0][row] = k.Rows[0][row/4*4]
		}
	}
	return k
}

func same[T comparable](t *testing.T, name string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s gives\n%v, not\n%v", name, got, want)
	}
}

func TestBlockKernelsMatchTheirTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		k, a, b, got := randomBlock(r), floats(r, 64), floats(r, 64), floats(r, 64)
		want := slices.Clone(got)
		MulAdd(k, got, a, b)
		mulAddPlain(k, want, a, b)
		same(t, "MulAdd", got, want)

		SmoothMax(k, got, a, b, 0.3, 0.5)
		smoothMaxPlain(k, want, a, b, 0.3, 0.5, 0.5)
		same(t, "SmoothMax", got, want)

		gotA, gotB := floats(r, 64), floats(r, 64)
		wantA, wantB := slices.Clone(gotA), slices.Clone(gotB)
		SmoothMaxBack(k, got, a, b, gotA, gotB, 0.5)
		smoothMaxBackPlain(k, want, a, b, wantA, wantB, 1)
		same(t, "SmoothMaxBack", append(gotA, gotB...), append(wantA, wantB...))
	}
}

func TestBatchKernelsMatchTheirTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		n := Lanes * (1 + r.IntN(4))
		rows, thresholds, got := ints(r, n, 9), ints(r, 9, 5), ints(r, n, 9)
		want, noise := slices.Clone(got), ints(r, n, 5)
		AddMultiple(got, rows, 7)
		addMultiplePlain(want, rows, 7)
		same(t, "AddMultiple", got, want)

		CountPassed(got, rows, noise, thresholds)
		countPassedPlain(want, rows, noise, thresholds)
		same(t, "CountPassed", got, want)

		seed := r.Uint64()
		Noise(got, seed)
		fillNoisePlain(want, seed)
		same(t, "Noise", got, want)

		gotSums, gotTable := floats(r, n), floats(r, 9)
		wantSums, wantTable := slices.Clone(gotSums), slices.Clone(gotTable)
		Gather(gotSums, rows, gotTable)
		gatherPlain(wantSums, rows, wantTable)
		same(t, "Gather", gotSums, wantSums)

		values := floats(r, n)
		KeepHigher(gotSums, got, values, 11)
		keepHigherPlain(wantSums, want, values, 11)
		same(t, "KeepHigher's labels", got, want)
		same(t, "KeepHigher", gotSums, wantSums)

		Scatter(gotTable, rows, gotSums)
		scatterPlain(wantTable, rows, wantSums)
		same(t, "Scatter", gotTable, wantTable)
	}
}

func TestNoiseGoesOnWhereItStopped(t *testing.T) {
	whole, halves := make([]int32, 2*Lanes), make([]int32, 2*Lanes)
	Noise(whole, 5)
	Noise(halves[Lanes:], Noise(halves[:Lanes], 5))
	same(t, "Noise in two halves", halves, whole)
}

func TestProductAgreesWithItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	m, x := &Matrix{Starts: []int32{0}}, make([]float64, 20)
	var rows []int32
	for row := range x {
		for range row {
			m.Add(random.Int32N(20), random.NormFloat64())
		}
		m.EndRow()
		x[row], rows = random.NormFloat64(), append(rows, int32(len(x)-1-row))
	}
	got, want := make([]float64, len(x)), make([]float64, len(x))
	m.Product(got, x, rows, x)
	if productPlain(m, want, x, rows, x); !slices.Equal(got, want) {
		t.Errorf("%v, not %v", got, want)
	}
}

func TestSumProductsAgreesWithItsTwin(t *testing.T) {
	random, got := rand.New(rand.NewPCG(5, 5)), make([]Register, 40)
	var code []int32
	for k := range got {
		got[k] = Register(floats(random, Width))
		products := 1 + k%4
		code = append(append(code, random.Int32N(40), int32(products)), ints(random, 2*products, 40)...)
	}
	want := slices.Clone(got)
	SumProducts(got, code)
	sumProductsPlain(want, code)
	same(t, "SumProducts", got, want)
}

func TestExpAgreesWithTheLibrary(t *testing.T) {
	for x := -720.0; x < 709; x += 0.0137 {
		if got, want := Exp(x), math.Exp(x); math.Abs(got-want) > 2e-13*want && want > 1e-300 || math.Abs(x) < 700 && math.Abs(got-want) > 1e-15*want {
			t.Fatalf("exp(%v) is %v, not %v", x, got, want)
		}
	}
}

func TestEntriesAgreeWithTheirTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	entries, x := make([]Entry, 50), make([]float64, 9)
	for k := range entries {
		entries[k], x[k%9] = Entry{random.Int32N(9), random.Int32N(9), random.Float64()}, random.NormFloat64()
	}
	got, want := make([]float64, 18), make([]float64, 18)
	Forward(got, entries, x)
	Backward(got[9:], entries, x)
	forwardPlain(want, entries, x)
	if backwardPlain(want[9:], entries, x); !slices.Equal(got, want) {
		t.Errorf("%v, not %v", got, want)
	}
}
