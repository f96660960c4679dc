package kernel

// Width is the number of lanes in a Register.
const Width = 16

// A Register holds one quantity in each of several problems that take the same steps.
type Register [Width]float64

// SumProducts runs some code. An instruction has the register that it writes, its number of
// products, which is at least 1, and then the two registers of each. It may read the one that it writes.
func SumProducts(registers []Register, code []int32) {
	if len(code) > 0 {
		sumProducts(registers, code)
	}
}

func sumProductsPlain(registers []Register, code []int32) {
	for len(code) > 0 {
		var sum Register
		end := 2 + 2*code[1]
		for lane, x := range &registers[code[2]] {
			sum[lane] = x * registers[code[3]][lane]
		}
		for pairs := code[4:end]; len(pairs) > 0; pairs = pairs[2:] {
			a, b := &registers[pairs[0]], &registers[pairs[1]]
			for lane := range sum {
				sum[lane] += float64(a[lane] * b[lane])
			}
		}
		registers[code[0]], code = sum, code[end:]
	}
}
