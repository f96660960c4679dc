package lean_test

import (
	"slices"
	"testing"

	"limid/internal/lean"
)

func TestReplaceAgreesWithTheStandardLibrary(t *testing.T) {
	items, with := []int{1, 2, 3, 4}, []int{5, 6, 7}
	for from := range len(items) + 1 {
		for to := from; to <= len(items); to++ {
			for count := range len(with) + 1 {
				want := slices.Replace(slices.Clone(items), from, to, with[:count]...)
				for _, room := range []int{0, 8} {
					own := slices.Grow(slices.Clip(slices.Clone(items)), room)
					if got := lean.Replace(own, from, to, with[:count]...); !slices.Equal(got, want) {
						t.Errorf("from %d to %d: got %v, want %v", from, to, got, want)
					}
				}
			}
		}
	}
}
