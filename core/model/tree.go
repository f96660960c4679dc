package model

import (
	"maps"
	"slices"
	"strconv"
)

// asList views either kind of list as a []any.
func asList(v any) ([]any, bool) {
	numbers, flat := v.([]float64)
	if !flat {
		list, ok := v.([]any)
		return list, ok
	}
	list := make([]any, len(numbers))
	for i, x := range numbers {
		list[i] = x
	}
	return list, true
}

// describe names a value for a message.
func describe(v any) string {
	switch v := v.(type) {
	case nil:
		return "nothing"
	case bool:
		return strconv.FormatBool(v)
	case float64:
		return "the number " + rounded(v)
	case string:
		return "the text " + Quote(v)
	case []any, []float64:
		return "a list"
	case map[string]any:
		return "an object"
	}
	return "something else"
}

// strayKey finds the first key, in sorted order, that is not among the known ones.
func strayKey(object map[string]any, known []string) (string, bool) {
	matched := 0
	for i := 0; i < len(known) && matched < len(object); i++ {
		if _, ok := object[known[i]]; ok {
			matched++
		}
	}
	if matched == len(object) {
		return "", false
	}
	stray := maps.Clone(object)
	for _, key := range known {
		delete(stray, key)
	}
	return slices.Min(slices.Collect(maps.Keys(stray))), true
}

// nestsWithin reports whether a tree is at most the given number of levels deep.
func nestsWithin(v any, levels int) bool {
	switch v := v.(type) {
	case []any:
		return levels > 0 && !slices.ContainsFunc(v, func(item any) bool { return !nestsWithin(item, levels-1) })
	case map[string]any:
		for _, item := range v {
			if levels == 0 || !nestsWithin(item, levels-1) {
				return false
			}
		}
	}
	return true
}

// record reads the fields of one object. It keeps its first error, and after
// one its methods return zero values, so that a caller checks once.
type record struct {
	values map[string]any
	code   Code
	// subject is the node or decision that messages start with, if any.
	subject string
	// path is called only for an error.
	path func() string
	err  *Error
}

// open reads v as an object that has no fields but the known ones.
func (r *record) open(v any, what string, known []string) {
	object, ok := v.(map[string]any)
	if !ok {
		r.fail("", what+" must be an object, not "+describe(v), "")
		return
	}
	if key, found := strayKey(object, known); found {
		advice := Offer(key, known)
		if meant := synonym(key); slices.Contains(known, meant) {
			advice = Suggest(meant, known)
		}
		r.fail(keyStep(key), "unknown field "+Quote(key), advice)
		return
	}
	r.values = object
}

// fail records a problem, whose first letter is a small ASCII one, at a step from the object.
func (r *record) fail(step, problem, advice string) {
	if r.err != nil {
		return
	}
	if r.subject == "" {
		problem = string(problem[0]-'a'+'A') + problem[1:]
	}
	path := r.path() + step
	if path != "" && path[0] == '.' {
		path = path[1:]
	}
	r.values, r.err = nil, errorAt(r.code, r.subject, path, problem, advice)
}

func (r *record) wrongKind(field, want string) {
	r.fail(keyStep(field), "the field "+Quote(field)+" must be "+want+", not "+describe(r.values[field]), "")
}

// text reads an optional string.
func (r *record) text(field string) string {
	value := r.values[field]
	text, ok := value.(string)
	if !ok && value != nil {
		r.wrongKind(field, "text")
	}
	return text
}

// number reads a number that must be there.
func (r *record) number(field string) float64 {
	x, ok := r.values[field].(float64)
	if !ok {
		r.wrongKind(field, "a number")
	}
	return x
}

// flag reads an optional true or false.
func (r *record) flag(field string) bool {
	set, ok := r.values[field].(bool)
	if !ok && r.values[field] != nil {
		r.wrongKind(field, "true or false")
	}
	return set
}

// list reads a list that must be there.
func (r *record) list(field string) []any {
	list, ok := asList(r.values[field])
	if !ok {
		r.wrongKind(field, "a list")
	}
	return list
}

// names reads an optional list of strings.
func (r *record) names(field string) []string {
	if r.values[field] == nil {
		return nil
	}
	list := r.list(field)
	if len(list) == 0 {
		return nil
	}
	names := make([]string, len(list))
	for i, item := range list {
		name, ok := item.(string)
		if field == "states" {
			name, ok = StateName(item)
		}
		if !ok {
			r.fail(keyStep(field)+indexStep(i), "a name must be text, not "+describe(item), " Put it in quotes.")
			return nil
		}
		names[i] = name
	}
	return names
}

// whole reads a count that must be there.
func (r *record) whole(field string) int {
	x, ok := r.values[field].(float64)
	if !ok || !(x >= 0 && x <= 1<<30) || x != float64(int(x)) {
		r.wrongKind(field, "a whole number from 0 up")
		return 0
	}
	return int(x)
}
