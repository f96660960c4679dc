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
