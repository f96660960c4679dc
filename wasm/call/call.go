// Package call turns a request, given as plain data, into a call of the Go API
// and its result into JSON. The js and wasip1 builds share it.
package call

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"limid/core"
	"limid/core/model"
)

// aborted tells JavaScript to reject with the reason of the caller's signal.
const aborted model.Code = "aborted"

// Request is one call from a host.
type Request struct {
	// Fields hold "op" and its arguments, in the plain tree that model.Decode reads. The operation may take them out.
	Fields map[string]any
	// Began is when the host took the call. The time limit counts from there.
	Began time.Time
	// Size is that of the request in bytes.
	Size int
	// FlatPolicies says that the host builds the trees of large policies itself.
	FlatPolicies bool
	// OnProgress and Yield are as in core.Options, and may be nil.
	OnProgress func(core.Progress)
	Yield      func()
}

// Room is how many entries the request's model, or its strategy, may unfold to. A limit of 0 is the default.
func (r Request) Room(memoryLimit int64) int {
	return model.Room(cmp.Or(memoryLimit, core.DefaultMemory), r.Size)
}

// Op is an operation that a host can ask for.
type Op struct {
	// Arguments are the fields that a request may have besides "op".
	Arguments []string
	// Run returns the result as JSON.
	Run func(context.Context, Request) ([]byte, error)
}

// Ops are operations by name. A module links only the ones that it lists.
type Ops map[string]Op

// Handle runs the operation that r names. It reports a panic as an internal error.
func (ops Ops) Handle(ctx context.Context, r Request) (reply []byte, failure *model.Error) {
	defer func() {
		if cause := recover(); cause != nil {
			reply, failure = nil, internal(cause)
		}
	}()
	reply, err := ops.run(ctx, r)
	switch {
	case err == nil || errors.As(err, &failure):
		return reply, failure
	case errors.Is(err, context.Canceled):
		return nil, &model.Error{Code: aborted, Message: "The call was stopped before it had a result."}
	default:
		return nil, internal(err)
	}
}

func (ops Ops) run(ctx context.Context, r Request) ([]byte, error) {
	name, _ := r.Fields["op"].(string)
	op, ok := ops[name]
	if !ok {
		return nil, Invalid("op", "Unknown op %q.%s", name, model.Offer(name, sortedKeys(ops)))
	}
	for _, field := range sortedKeys(r.Fields) {
		if field != "op" && !slices.Contains(op.Arguments, field) {
			return nil, Invalid(field, "A request to %s has no field %q.%s", name, field, model.Offer(field, op.Arguments))
		}
	}
	return op.Run(ctx, r)
}

func internal(cause any) *model.Error {
	return &model.Error{Code: model.Internal, Message: fmt.Sprintf("The solver failed: %v. Please report this with the model.", cause)}
}

// Invalid reports a wrong argument or option.
func Invalid(path, format string, args ...any) *model.Error {
	return &model.Error{Code: model.InvalidOption, Path: path, Message: fmt.Sprintf(format, args...)}
}

func sortedKeys[M ~map[string]V, V any](m M) []string { return slices.Sorted(maps.Keys(m)) }
