package solver

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"limid/core/internal/method/search"
	"limid/core/model"
	"limid/core/query"
	"limid/internal/lean"
)

// The methods that each function takes.
var (
	SolveMethods = []query.Method{query.Auto, query.Exact, query.Temporal, query.Greedy, query.Annealing, query.Restarts}
	boundMethods = []query.Method{query.Auto, query.Additive, query.WMB, query.GDD}
)

func withDefaults(o query.Options) query.Options {
	o.Method, o.MemoryLimit, o.Restarts = cmp.Or(o.Method, query.Auto), cmp.Or(o.MemoryLimit, query.DefaultMemory), cmp.Or(o.Restarts, 500)
	o.AnnealingOdds, o.AnnealingCycles = cmp.Or(o.AnnealingOdds, search.PaperSchedule.Odds), cmp.Or(o.AnnealingCycles, search.PaperSchedule.Cycles)
	if o.Method == query.GDD {
		o.IBound = cmp.Or(o.IBound, 5)
	}
	o.IBound = cmp.Or(o.IBound, 10)
	return o
}

func check(o query.Options, methods []query.Method) error {
	if o.Method != "" && !slices.Contains(methods, o.Method) {
		names := make([]string, len(methods))
		for i, method := range methods {
			names[i] = string(method)
		}
		return InvalidOption("method", `method cannot be %s here. Use "%s".%s`, model.Quote(string(o.Method)), strings.Join(names, `", "`), model.Suggest(string(o.Method), names))
	}
	if len(o.Constraints) > 0 || o.Risk != nil {
		return InvalidOption("", "This function takes neither constraints nor risk.")
	}
	for _, option := range []struct {
		name  string
		value float64
	}{
		{"timeLimit", float64(o.TimeLimit)},
		{"workLimit", float64(o.WorkLimit)},
		{"memoryLimit", float64(o.MemoryLimit)},
		{"tolerance", o.Tolerance},
		{"iBound", float64(o.IBound)},
		{"annealingOdds", o.AnnealingOdds},
		{"annealingCycles", float64(o.AnnealingCycles)},
		{"restarts", float64(o.Restarts)},
		{"maxNodes", float64(o.MaxNodes)},
	} {
		if !(option.value >= 0) || math.IsInf(option.value, 1) {
			return InvalidOption(option.name, "%s must be a finite number, and not negative.", option.name)
		}
	}
	return nil
}

// InvalidOption is the error for a wrong option.
func InvalidOption(path, format string, args ...any) error {
	return &model.Error{Code: model.InvalidOption, Path: path, Message: lean.Sprintf(format, args...)}
}
