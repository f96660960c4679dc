package model

import (
	"strings"

	"limid/core/internal/kernel"
)

// Suggest returns ` Did you mean "x"?` for the choice that word most likely
// misspells, or nothing where none is close. Its cost is linear in the choices.
func Suggest(word string, choices []string) string {
	if len(word) > longestName {
		return ""
	}
	typed := []rune(strings.ToLower(strings.TrimSpace(word)))
	best, tolerated := -1, min((len(typed)+1)/3, 3)
	for i, choice := range choices {
		if len(choice) > longestName {
			continue
		}
		meant := []rune(strings.ToLower(strings.TrimSpace(choice)))
		if len(meant) > len(typed)+tolerated || len(typed) > len(meant)+tolerated {
			continue
		}
		if d := editDistance(typed, meant); d <= tolerated {
			best, tolerated = i, d-1
		}
	}
	if best < 0 {
		return ""
	}
	return " Did you mean " + Quote(choices[best]) + "?"
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b []rune) int {
	before, last, row := make([]int, len(b)+1), make([]int, len(b)+1), kernel.Counting[int](len(b)+1)
	for i := range a {
		before, last, row = last, row, before
		row[0] = i + 1
		for j := range b {
			replace := last[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, row[j]+1, last[j+1]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], before[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
