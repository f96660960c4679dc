package kernel

// A Matrix is sparse, and held row by row.
type Matrix struct {
	// Starts has the first entry of each row, and then the number of entries.
	Starts, Columns []int32
	Values          []float64
}

// Rows counts them.
func (m *Matrix) Rows() int { return len(m.Starts) - 1 }

// Row gives the columns and the values of one.
func (m *Matrix) Row(row int) ([]int32, []float64) {
	from, to := m.Starts[row], m.Starts[row+1]
	return m.Columns[from:to], m.Values[from:to]
}

// Add puts an entry in the row that EndRow will end.
func (m *Matrix) Add(column int32, value float64) {
	m.Columns, m.Values = append(m.Columns, column), append(m.Values, value)
}

// EndRow needs Starts to begin with 0.
func (m *Matrix) EndRow() { m.Starts = append(m.Starts, int32(len(m.Columns))) }

// Product sets each number of out to that of base, plus the product of x with the row of m that rows names.
func (m *Matrix) Product(out, base []float64, rows []int32, x []float64) {
	if len(rows) > 0 {
		product(m, out, base, rows, x)
	}
}

func productPlain(m *Matrix, out, base []float64, rows []int32, x []float64) {
	for i, row := range rows {
		even, odd := base[i], 0.0
		columns, values := m.Row(int(row))
		for ; len(columns) >= 2; columns, values = columns[2:], values[2:] {
			even, odd = even+float64(values[0]*x[columns[0]]), odd+float64(values[1]*x[columns[1]])
		}
		if len(columns) > 0 {
			even += float64(values[0] * x[columns[0]])
		}
		out[i] = even + odd
	}
}

// An Entry is one number of a sparse matrix that is held as a list.
type Entry struct {
	From, To int32
	P        float64
}

// Forward adds to the weights of a matrix's columns those of its rows, through its entries.
func Forward(columns []float64, entries []Entry, rows []float64) {
	if len(entries) > 0 {
		forward(columns, entries, rows)
	}
}

// Backward adds to the values of a matrix's rows the expectation of those of its columns.
func Backward(rows []float64, entries []Entry, columns []float64) {
	if len(entries) > 0 {
		backward(rows, entries, columns)
	}
}

func forwardPlain(columns []float64, entries []Entry, rows []float64) {
	for _, e := range entries {
		columns[e.To] += float64(e.P * rows[e.From])
	}
}

func backwardPlain(rows []float64, entries []Entry, columns []float64) {
	for _, e := range entries {
		rows[e.From] += float64(e.P * columns[e.To])
	}
}
