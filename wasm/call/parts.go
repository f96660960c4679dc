package call

import (
	"context"
	"math"
	"strconv"
	"strings"

	"limid/core"
	"limid/core/model"
)

// SharedDraws returns the operations by which the JavaScript package spreads uncertainty over threads. Like those of Support, their arguments are not checked.
func SharedDraws() Ops {
	withFields := func(read func(*uncertainty, *job) error, arguments ...string) Op {
		return Op{Arguments: append(arguments, "model", "options"), Run: func(ctx context.Context, r Request) ([]byte, error) {
			q := &uncertainty{}
			return compute(ctx, r, q.setters(), func(ctx context.Context, j *job) (object, error) {
				if err := read(q, j); err != nil {
					return nil, err
				}
				return q.answer(ctx, j)
			})
		}}
	}
	return Ops{
		"drawSlice": withFields(func(_ *uncertainty, j *job) error {
			j.options.Slice = j.slice()
			return nil
		}, "index", "count"),
		"joinDraws": withFields(readParts, "parts"),
	}
}

// part writes the numbers as their bits, which is exact, and quicker than their digits.
func part(p *core.Part, m *model.Model) object {
	o := append(make(object, 0, 100+17*len(p.Numbers)).key("numbers"), '"')
	for _, x := range p.Numbers {
		o = append(strconv.AppendUint(o, math.Float64bits(x), 16), ' ')
	}
	return list(append(o, '"').key("strategies"), p.Strategies, func(s model.Strategy) object { return object{}.strategy(s, m, false) })
}

func readParts(q *uncertainty, j *job) error {
	for _, tree := range j.Fields["parts"].([]any) {
		fields, p := tree.(map[string]any), core.Part{}
		for digits := range strings.FieldsSeq(fields["numbers"].(string)) {
			bits, err := strconv.ParseUint(digits, 16, 64)
			if p.Numbers = append(p.Numbers, math.Float64frombits(bits)); err != nil {
				return err
			}
		}
		strategies, _ := fields["strategies"].([]any)
		for _, own := range strategies {
			s, err := j.strategy(own.(map[string]any)["strategy"])
			if p.Strategies = append(p.Strategies, s); err != nil {
				return err
			}
		}
		q.Parts = append(q.Parts, p)
	}
	return nil
}
