package kernel

// MulAdd adds a·b to out, cell by cell.
func MulAdd(k *Block, out, a, b []float64) {
	if len(k.Rows[0]) == 0 {
		return
	}
	switch so, sa, sb := k.Step[0], k.Step[1], k.Step[2]; {
	case k.N == 1:
		mulAddCells(k, out, a, b)
	case so == 0 && sa == 1 && sb == 1:
		dotRuns(k, out, a, b)
	case so == 0:
		dotStrided(k, out, a, b)
	case so != 1 || sa > 1 || sb > 1:
		mulAddStrided(k, out, a, b)
	case sa == 1 && sb == 1:
		mulAddRuns(k, out, a, b)
	case sa == 1:
		addScaledRuns(k, out, a, b)
	case sb == 1:
		swapped := k.Swapped(1, 2)
		addScaledRuns(&swapped, out, b, a)
	default:
		mulAddFill(k, out, a, b)
	}
}

func addScaledRuns(k *Block, out, a, b []float64) {
	if k.inFours() {
		mulAddScaledFours(k, out, a, b)
	} else {
		mulAddScaled(k, out, a, b)
	}
}

// inFours reports whether the cells come in fours, and so do the rows that add to each run of the output.
func (k *Block) inFours() bool {
	rows := k.Rows[0]
	if (k.N|len(rows))&3 != 0 {
		return false
	}
	for ; len(rows) >= 4; rows = rows[4:] {
		if rows[1] != rows[0] || rows[2] != rows[0] || rows[3] != rows[0] {
			return false
		}
	}
	return true
}

func (k *Block) inPairs() bool { return k.N%2 == 0 && k.Step == [3]int{1, 1, 1} }

func smoothMax(k *Block, out, a, b []float64, raise, softness, curve float64) {
	if k.inPairs() {
		smoothMaxPairs(k, out, a, b, raise, softness, curve)
	} else {
		smoothMaxStrided(k, out, a, b, raise, softness, curve)
	}
}

func smoothMaxBack(k *Block, gradOut, a, b, gradA, gradB []float64, slope float64) {
	if k.inPairs() {
		smoothMaxBackPairs(k, gradOut, a, b, gradA, gradB, slope)
	} else {
		smoothMaxBackStrided(k, gradOut, a, b, gradA, gradB, slope)
	}
}

//go:noescape
func mulAddCells(k *Block, out, a, b []float64)

//go:noescape
func mulAddStrided(k *Block, out, a, b []float64)

//go:noescape
func mulAddRuns(k *Block, out, a, b []float64)

//go:noescape
func mulAddScaled(k *Block, out, a, b []float64)

//go:noescape
func mulAddScaledFours(k *Block, out, a, b []float64)

//go:noescape
func mulAddFill(k *Block, out, a, b []float64)

//go:noescape
func dotRuns(k *Block, out, a, b []float64)

//go:noescape
func dotStrided(k *Block, out, a, b []float64)

//go:noescape
func smoothMaxPairs(k *Block, out, a, b []float64, raise, softness, curve float64)

//go:noescape
func smoothMaxStrided(k *Block, out, a, b []float64, raise, softness, curve float64)

//go:noescape
func smoothMaxBackPairs(k *Block, out, a, b, gradA, gradB []float64, slope float64)

//go:noescape
func smoothMaxBackStrided(k *Block, out, a, b, gradA, gradB []float64, slope float64)

// AddMultiple adds stride times each state to index.
//
//go:noescape
func AddMultiple(index, states []int32, stride int32)

// CountPassed adds one to each state whose noise is above its row's threshold.
//
//go:noescape
func CountPassed(states, rows, noise, thresholds []int32)

// Gather adds each run's row of the table to its sum.
//
//go:noescape
func Gather(sums []float64, rows []int32, table []float64)

// Scatter adds each run's value to its row of the table.
//
//go:noescape
func Scatter(table []float64, rows []int32, values []float64)

//go:noescape
func fillNoise(noise []int32, state uint64)

// KeepHigher raises top to each value that is above it, and gives that run the label.
//
//go:noescape
func KeepHigher(top []float64, labels []int32, values []float64, label int32)

//go:noescape
func product(m *Matrix, out, base []float64, rows []int32, x []float64)

//go:noescape
func sumProducts(registers []Register, code []int32)

//go:noescape
func forward(columns []float64, entries []Entry, rows []float64)

//go:noescape
func backward(rows []float64, entries []Entry, columns []float64)
