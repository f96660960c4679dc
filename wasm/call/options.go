package call

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"limid/core"
	"limid/core/model"
	"limid/internal/lean"
)

// A Setter stores an option's value, or says what the value must be.
type Setter func(value any) error

// ReadOptions hands each option in tree to its setter. Null stands for the default.
func ReadOptions(tree any, setters map[string]Setter) error {
	return readOptions(tree, func(name string) Setter { return setters[name] }, func() []string { return lean.Keys(setters) })
}

// readWithCommon also takes the common options.
func readWithCommon(tree any, own map[string]Setter, s *settings) error {
	return readOptions(tree, func(name string) Setter {
		if setter := common[name]; setter != nil && own[name] == nil {
			return setter(s)
		}
		return own[name]
	}, func() []string { return withCommon(own) })
}

func readOptions(tree any, setterOf func(name string) Setter, known func() []string) error {
	options, ok := tree.(map[string]any)
	if !ok && tree != nil {
		return Invalid("", "The options must be an object, not %s.", describe(tree))
	}
	for _, name := range lean.Keys(options) {
		set := setterOf(name)
		if set == nil {
			return Invalid(name, "Unknown option %q.%s", name, model.Offer(name, known()))
		}
		if value := options[name]; value != nil {
			if err := set(value); err != nil {
				message := lean.Sprintf("The option %s must be %s", name, err)
				if !strings.HasSuffix(message, ".") && !strings.HasSuffix(message, "?") {
					message += "."
				}
				return Invalid(name, "%s", message)
			}
		}
	}
	return nil
}

// settings are the options of every operation that computes. Its strategies can be read only once the model is.
type settings struct {
	core.Options
	start, fixed any
}

// common has a row for each of them.
var common = map[string]func(*settings) Setter{
	"method":      func(s *settings) Setter { return Text(&s.Method) },
	"timeLimit":   func(s *settings) Setter { return milliseconds(&s.TimeLimit) },
	"workLimit":   func(s *settings) Setter { return limit(&s.WorkLimit) },
	"memoryLimit": func(s *settings) Setter { return limit(&s.MemoryLimit) },
	"tolerance": func(s *settings) Setter {
		return number(&s.Tolerance, "a share of the bound, such as 0.01", notNegative)
	},
	"seed":            func(s *settings) Setter { return Whole(&s.Seed, 0, 1<<53-1) },
	"evidence":        func(s *settings) Setter { return findings(&s.Options) },
	"values":          func(s *settings) Setter { return Numbers(&s.Values) },
	"start":           func(s *settings) Setter { return later(&s.start) },
	"fixed":           func(s *settings) Setter { return later(&s.fixed) },
	"constraints":     func(s *settings) Setter { return constraints(&s.Constraints) },
	"risk":            func(s *settings) Setter { return risk(&s.Risk) },
	"iBound":          func(s *settings) Setter { return Whole(&s.IBound, 1, math.MaxInt32) },
	"annealingOdds":   func(s *settings) Setter { return number(&s.AnnealingOdds, "a number above 0", positive) },
	"annealingCycles": func(s *settings) Setter { return Whole(&s.AnnealingCycles, 1, math.MaxInt32) },
	"maxNodes":        func(s *settings) Setter { return Whole(&s.MaxNodes, 1, math.MaxInt32) },
	"restarts":        func(s *settings) Setter { return Whole(&s.Restarts, 1, math.MaxInt32) },
}

func withCommon(own map[string]Setter) []string {
	names := append(lean.Keys(own), lean.Keys(common)...)
	lean.Sort(names, cmp.Compare)
	return names
}

func notNegative(x float64) bool { return x >= 0 }

func positive(x float64) bool { return x > 0 }

// later keeps a value as it came.
func later(dst *any) Setter {
	return func(value any) error {
		*dst = value
		return nil
	}
}

// names takes a list of texts. An empty one is not nil.
func names(dst *[]string) Setter {
	return func(value any) error {
		items, ok := value.([]any)
		if _, isNumbers := value.([]float64); isNumbers {
			return errors.New("a list of names in quotes, not of numbers")
		} else if !ok {
			return expected("a list of names", value)
		}
		*dst = make([]string, len(items))
		for i, item := range items {
			if (*dst)[i], ok = item.(string); !ok {
				return lean.Errorf("a list of names, but item %d is %s", i, describe(item))
			}
		}
		return nil
	}
}

// boundless stands in for Infinity, and leaves room to add to it.
const boundless = 1 << 60

func expected(what string, value any) error { return errors.New(what + ", not " + describe(value)) }

// Text takes any text.
func Text[T ~string](dst *T) Setter {
	return func(value any) error {
		s, ok := value.(string)
		if !ok {
			return expected("text", value)
		}
		*dst = T(s)
		return nil
	}
}

func number(dst *float64, what string, valid func(float64) bool) Setter {
	return func(value any) error {
		x, ok := value.(float64)
		if !ok || math.IsInf(x, 0) || !valid(x) {
			return expected(what, value)
		}
		*dst = x
		return nil
	}
}

// Whole takes a whole number in a range.
func Whole[T int | uint64](dst *T, least, most float64) Setter {
	return func(value any) error {
		x, ok := value.(float64)
		if !ok || x != math.Trunc(x) || x < least || x > most {
			return expected(lean.Sprintf("a whole number from %d to %d", int64(least), int64(most)), value)
		}
		*dst = T(x)
		return nil
	}
}

func limit(dst *int64) Setter {
	return func(value any) error {
		x, ok := value.(float64)
		if !ok || !(x >= 1) {
			return expected("a number from 1 up", value)
		}
		*dst = int64(min(x, boundless))
		return nil
	}
}

// milliseconds takes 0 as no time at all, where core would take it as no limit.
func milliseconds(dst *time.Duration) Setter {
	return func(value any) error {
		x, ok := value.(float64)
		if !ok || !(x >= 0) {
			return expected("a number of milliseconds", value)
		}
		*dst = max(1, time.Duration(min(x*float64(time.Millisecond), boundless)))
		return nil
	}
}

func state(dst *string) Setter {
	return func(value any) (err error) {
		name, ok := model.StateName(value)
		if *dst = name; !ok {
			err = expected("text", value)
		}
		return err
	}
}

func states(dst *map[string]string) Setter {
	const what = `an object of states by node, such as { "Test": "yes" }`
	return func(value any) error {
		byNode, ok := value.(map[string]any)
		if !ok {
			return expected(what, value)
		}
		*dst = make(map[string]string, len(byNode))
		for _, node := range lean.Keys(byNode) {
			if (*dst)[node], ok = model.StateName(byNode[node]); !ok {
				return lean.Errorf("%s: the state of %q is %s, not text", what, node, describe(byNode[node]))
			}
		}
		return nil
	}
}

// Numbers takes an object of numbers or lists of them, by name. Null stands for none.
func Numbers(dst *map[string]float64) Setter {
	const what = `an object of numbers by parameter, such as { "price": 100 }`
	return func(value any) error {
		byName, ok := value.(map[string]any)
		if !ok {
			return expected(what, value)
		}
		*dst = make(map[string]float64, len(byName))
		for _, name := range lean.Keys(byName) {
			if x, isNumber := byName[name].(float64); isNumber {
				(*dst)[name] = x
			} else if list := model.NumbersIn(byName[name]); list != nil {
				(*dst)[name+model.Length] = float64(len(list))
				for k, x := range list {
					(*dst)[model.ElementName(name, k)] = x
				}
			} else if byName[name] != nil {
				return lean.Errorf("%s: the value of %q is %s", what, name, describe(byName[name]))
			}
		}
		return nil
	}
}

// describe names a value of the plain tree for an error message.
func describe(value any) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case string:
		return "the text " + model.Quote(v)
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 64)
	case bool:
		return strconv.FormatBool(v)
	case map[string]any:
		return "an object"
	default:
		return "a list"
	}
}
