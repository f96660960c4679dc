package call

import (
	"context"
	"errors"

	"limid/core"
	"limid/core/model"
)

// job is a request whose model and options have been read.
type job struct {
	Request
	Compiled *core.Compiled
	model    *model.Model
	options  core.Options
}

// computing makes an operation that takes a model, the common options and the given further arguments.
func computing(run func(context.Context, *job) (object, error), arguments ...string) Op {
	return Op{
		Arguments: append([]string{"model", "options"}, arguments...),
		Options:   func() []string { return withCommon(nil) },
		Run:       func(ctx context.Context, r Request) ([]byte, error) { return compute(ctx, r, nil, run) },
	}
}

// compute reads a request's model, the common options and any of the operation's own, and runs it.
func compute(ctx context.Context, r Request, own map[string]Setter, run func(context.Context, *job) (object, error)) ([]byte, error) {
	var s settings
	err := readWithCommon(r.Fields["options"], own, &s)
	if err != nil {
		return nil, err
	}
	tuneCollector(s.MemoryLimit, r.Size+r.KeptSize)
	compiled, err := r.compile(s.MemoryLimit)
	if err != nil {
		return nil, err
	}
	j := &job{r, compiled, compiled.Written(), s.Options}
	j.options.Began, j.options.OnProgress, j.options.Yield = r.Began, r.OnProgress, r.Yield
	if j.options.Start, err = j.optionalStrategy(s.start); err != nil {
		return nil, inOption("start", err)
	}
	if j.options.Fixed, err = j.optionalStrategy(s.fixed); err != nil {
		return nil, inOption("fixed", err)
	}
	result, err := run(ctx, j)
	if err != nil {
		return nil, j.blame(err)
	}
	return result.end(), nil
}

func (r Request) compile(memoryLimit int64) (*core.Compiled, error) {
	if r.Kept != nil && r.Kept.compiled != nil {
		return r.Kept.compiled, nil
	}
	m, err := r.Model(memoryLimit)
	if err != nil {
		return nil, err
	}
	compiled, err := core.Compile(m)
	if r.Kept != nil {
		r.Kept.compiled = compiled
	}
	return compiled, err
}

// Keeping is the operation that reads a model and hands it to keep. The model shares the request's tables.
func Keeping(keep func(*Kept)) Op {
	return Op{Arguments: []string{"model", "options"}, Run: func(_ context.Context, r Request) ([]byte, error) {
		var memoryLimit int64
		if err := ReadOptions(r.Fields["options"], map[string]Setter{"memoryLimit": limit(&memoryLimit)}); err != nil {
			return nil, err
		}
		tuneCollector(memoryLimit, r.Size+r.KeptSize)
		m, err := r.Model(memoryLimit)
		if err != nil {
			return nil, err
		}
		keep(&Kept{Size: r.Size, model: m})
		return object{}.end(), nil
	}}
}

func (j *job) strategy(tree any) (model.Strategy, error) {
	return model.DecodeStrategy(tree, j.model, j.Room(j.options.MemoryLimit))
}

func (j *job) optionalStrategy(tree any) (model.Strategy, error) {
	if tree == nil {
		return nil, nil
	}
	return j.strategy(tree)
}

// blame finds the option whose policy the solver has refused, if it is not one of a strategy that was given to play.
func (j *job) blame(err error) error {
	failure, is := errors.AsType[*model.Error](err)
	if !is || failure.Code != model.InvalidStrategy {
		return err
	}
	for decision := range j.options.Fixed {
		if failure.InPolicyOf(decision) {
			return failure.InOption("fixed")
		}
	}
	options, _ := j.Fields["options"].(map[string]any)
	if j.options.Start != nil && j.Fields["strategy"] == nil && options["strategy"] == nil {
		return failure.InOption("start")
	}
	return err
}

func inOption(name string, err error) error {
	if failure, is := errors.AsType[*model.Error](err); is {
		return failure.InOption(name)
	}
	return err
}
