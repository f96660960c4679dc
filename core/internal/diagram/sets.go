package diagram

import "limid/core/internal/kernel"

// Sets is a union-find forest over the indices below its length.
type Sets []int32

// NewSets puts each of n indices in a set of its own.
func NewSets(n int) Sets { return kernel.Counting[int32](n) }

// Root names the set of i.
func (s Sets) Root(i int) int {
	for int(s[i]) != i {
		s[i] = s[s[i]]
		i = int(s[i])
	}
	return i
}

// Join merges the sets of i and j.
func (s Sets) Join(i, j int) { s[s.Root(i)] = int32(s.Root(j)) }
