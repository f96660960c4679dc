package kernel

// The loops of simulation take one node through a batch of runs. A batch's
// length is a positive multiple of Lanes.
const Lanes = 8

func addMultiplePlain(index, states []int32, stride int32) {
	for i := range index {
		index[i] += states[i] * stride
	}
}

func countPassedPlain(states, rows, noise, thresholds []int32) {
	for i := range states {
		if noise[i] > thresholds[rows[i]] {
			states[i]++
		}
	}
}

func gatherPlain(sums []float64, rows []int32, table []float64) {
	for i := range sums {
		sums[i] += table[rows[i]]
	}
}

func scatterPlain(table []float64, rows []int32, values []float64) {
	for i, row := range rows {
		table[row] += values[i]
	}
}

// SplitMix64 (Steele, Lea and Flood 2014).
const (
	mixStep   = 0x9e3779b97f4a7c15
	mixFirst  = 0xbf58476d1ce4e5b9
	mixSecond = 0x94d049bb133111eb
)

// SplitMix gives the generator's next state, and 64 random bits.
func SplitMix(state uint64) (next, bits uint64) {
	state += mixStep
	z := (state ^ state>>30) * mixFirst
	z = (z ^ z>>27) * mixSecond
	return state, z ^ z>>31
}

// Noise fills a batch with uniform 31-bit numbers, and returns the generator's next state.
func Noise(noise []int32, state uint64) uint64 {
	fillNoise(noise, state)
	return state + uint64(len(noise)/2)*mixStep
}

func fillNoisePlain(noise []int32, state uint64) {
	for i := 0; i < len(noise); i += 2 {
		var z uint64
		state, z = SplitMix(state)
		noise[i], noise[i+1] = int32(z&0x7fffffff), int32(z>>32&0x7fffffff)
	}
}

func keepHigherPlain(top []float64, labels []int32, values []float64, label int32) {
	for i, value := range values {
		if value > top[i] {
			top[i], labels[i] = value, label
		}
	}
}

// Multiply multiplies each value by its factor.
func Multiply(values, by []float64) {
	for i := range values {
		values[i] *= by[i]
	}
}
