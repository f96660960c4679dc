//go:build !wasm

package kernel

// MulAdd adds a·b to out, cell by cell.
func MulAdd(k *Block, out, a, b []float64) { mulAddPlain(k, out, a, b) }

func smoothMax(k *Block, out, a, b []float64, raise, softness, curve float64) {
	smoothMaxPlain(k, out, a, b, raise, softness, curve)
}

func smoothMaxBack(k *Block, gradOut, a, b, gradA, gradB []float64, slope float64) {
	smoothMaxBackPlain(k, gradOut, a, b, gradA, gradB, slope)
}

// AddMultiple adds stride times each state to index.
func AddMultiple(index, states []int32, stride int32) { addMultiplePlain(index, states, stride) }

// CountPassed adds one to each state whose noise is above its row's threshold.
func CountPassed(states, rows, noise, thresholds []int32) {
	countPassedPlain(states, rows, noise, thresholds)
}

// Gather adds each run's row of the table to its sum.
func Gather(sums []float64, rows []int32, table []float64) { gatherPlain(sums, rows, table) }

// Scatter adds each run's value to its row of the table.
func Scatter(table []float64, rows []int32, values []float64) { scatterPlain(table, rows, values) }

func fillNoise(noise []int32, state uint64) { fillNoisePlain(noise, state) }

// KeepHigher raises top to each value that is above it, and gives that run the label.
func KeepHigher(top []float64, labels []int32, values []float64, label int32) {
	keepHigherPlain(top, labels, values, label)
}

func product(m *Matrix, out, base []float64, rows []int32, x []float64) {
	productPlain(m, out, base, rows, x)
}

func sumProducts(registers []Register, code []int32) { sumProductsPlain(registers, code) }

func forward(columns []float64, entries []Entry, rows []float64) {
	forwardPlain(columns, entries, rows)
}

func backward(rows []float64, entries []Entry, columns []float64) {
	backwardPlain(rows, entries, columns)
}
