package json

import (
	"strconv"
	"strings"

	"limid/core/format/internal/scan"
	"limid/core/model"
)

// numbers reads the list that comes next, if it has some numbers and nothing else. Nearly all of a large
// file is such lists, and checking one whole and then cutting it up is several times as fast as taking tokens.
func (r reader) numbers() ([]float64, bool) {
	at := int(r.InputOffset())
	at += strings.IndexByte(r.text[at:], '[') + 1
	numbers := make([]float64, countNumbers(r.text[at:]))
	if len(numbers) == 0 {
		return nil, false
	}
	if _, err := r.ReadValue(); err != nil {
		r.fail(err)
	}
	for i := range numbers {
		for !inNumber[r.text[at]] {
			at++
		}
		start := at
		for inNumber[r.text[at]] {
			at++
		}
		if word := r.text[start:at]; word != "0" {
			numbers[i] = r.number(word, int64(at))
		}
	}
	return numbers, true
}

var inNumber = func() (is [256]bool) {
	for _, c := range "0123456789+-.eE" {
		is[c] = true
	}
	return is
}()

// countNumbers is how many numbers there are in a list whose bracket has been opened, or 0 if it has anything else.
func countNumbers(list string) int {
	commas, empty := 0, true
	for i := range len(list) {
		switch c := list[i]; {
		case inNumber[c]:
			empty = false
		case c == ',' && !empty:
			commas, empty = commas+1, true
		case c == ']' && !empty:
			return commas + 1
		case c > ' ':
			return 0
		}
	}
	return 0
}

// number reads a valid JSON number that ends at an offset.
func (r reader) number(word string, end int64) float64 {
	x, err := strconv.ParseFloat(word, 64)
	if err != nil {
		scan.Fail(r.lineAt(end), "the number %s is too large.", model.Label(word))
	}
	return x
}
