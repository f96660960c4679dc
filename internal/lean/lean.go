// Package lean stands in for fmt and the generic sorts in all that a solve downloads, where fmt alone would be a tenth of the bytes.
package lean

import (
	"errors"
	"strconv"
	"strings"
)

// Sprintf knows %s for a string or an error, %q for a string, %d for an int, int32 or int64, and %g for a float64.
func Sprintf(format string, args ...any) string {
	var out strings.Builder
	for _, arg := range args {
		before, after, _ := strings.Cut(format, "%")
		out.WriteString(before)
		if format = after[1:]; after[0] == 'q' {
			out.WriteString(strconv.Quote(Sprint(arg)))
		} else {
			out.WriteString(Sprint(arg))
		}
	}
	return out.String() + format
}

// Rounded is a number to some significant digits, so that it is short as text.
func Rounded(x float64, digits int) float64 {
	var buffer [32]byte
	rounded, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], x, 'e', digits-1, 64)), 64)
	return rounded
}

// Errorf is an error with the text of Sprintf. It wraps nothing.
func Errorf(format string, args ...any) error { return errors.New(Sprintf(format, args...)) }

// Sprint gives the text of one value of a kind that Sprintf knows, and "?" for any other.
func Sprint(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case error:
		return v.Error()
	case int:
		return strconv.Itoa(v)
	case int32:
		return strconv.Itoa(int(v))
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
	return "?"
}
