package draft

import (
	"strconv"
	"strings"
)

// Distinct makes names usable as states, where a format lets them be empty or
// repeat: an empty one becomes its index, and a repeat gains a suffix.
func Distinct(names []string) []string {
	return DistinctBy(names, func(name string) string { return name })
}

// DistinctBy is Distinct for names that count as the same when their keys are.
func DistinctBy(names []string, key func(string) string) []string {
	result := make([]string, len(names))
	taken := make(map[string]bool, len(names))
	for i, name := range names {
		if name != "" && !taken[key(name)] {
			result[i], taken[key(name)] = name, true
		}
	}
	for i, name := range names {
		if result[i] != "" {
			continue
		}
		suffix := "_" + strconv.Itoa(i)
		for name = strings.TrimPrefix(name+suffix, "_"); taken[key(name)]; {
			name += suffix
		}
		result[i], taken[key(name)] = name, true
	}
	return result
}

// Intervals names the states between some bounds, as in "0 to 10".
func Intervals(bounds []string) []string {
	var names []string
	for i := 1; i < len(bounds); i++ {
		names = append(names, bounds[i-1]+" to "+bounds[i])
	}
	return names
}
