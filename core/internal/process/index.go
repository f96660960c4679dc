package process

// An index numbers keys in the order in which they are met. It is several times as fast as a map.
type index struct {
	keys []uint64
	// slots has one more than a key's number, at its hash or soon after.
	slots []int32
	// isDirect is set where there is a slot for every key that there can be.
	isDirect bool
}

// newIndex is for keys below some number.
func newIndex(keys float64) *index {
	const mostDirect = 1 << 12
	if keys > mostDirect {
		return &index{}
	}
	return &index{slots: make([]int32, int(keys)), isDirect: true}
}

// numberAll is number for each of some keys.
func (x *index) numberAll(keys []uint64, numbers []int32) {
	for k, key := range keys {
		if x.isDirect && x.slots[key] > 0 {
			numbers[k] = x.slots[key] - 1
		} else {
			numbers[k] = x.number(key)
		}
	}
}

// scatter is 2⁶⁴ over the golden ratio.
const scatter = 0x9e3779b97f4a7c15

func (x *index) number(key uint64) int32 {
	if !x.isDirect && 2*len(x.keys) >= len(x.slots) {
		keys := x.keys
		x.keys, x.slots = make([]uint64, 0, max(2*len(x.slots), 8)), make([]int32, max(4*len(x.slots), 16))
		for _, old := range keys {
			x.number(old)
		}
	}
	at := x.slot(key)
	if x.slots[at] == 0 {
		x.keys = append(x.keys, key)
		x.slots[at] = int32(len(x.keys))
	}
	return x.slots[at] - 1
}

// find gives -1 for a key that has no number. The index must not be empty.
func (x *index) find(key uint64) int32 { return x.slots[x.slot(key)] - 1 }

func (x *index) slot(key uint64) uint64 {
	if x.isDirect {
		return key
	}
	mask := uint64(len(x.slots) - 1)
	at := key * scatter >> 32 & mask
	for x.slots[at] != 0 && x.keys[x.slots[at]-1] != key {
		at = (at + 1) & mask
	}
	return at
}
