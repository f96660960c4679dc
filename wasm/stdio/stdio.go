// Package stdio answers requests that come as JSON text, for hosts without JavaScript.
package stdio

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"maps"
	"time"

	modeljson "limid/core/format/json"
	"limid/core/model"
	"limid/wasm/call"
	"limid/wasm/files"
)

// Answer returns the JSON of a request's result or, where ok is false, of its error.
func Answer(ctx context.Context, request []byte) (reply []byte, ok bool) {
	r := call.Request{Began: time.Now(), Size: len(request)}
	request = bytes.TrimPrefix(request, []byte("\ufeff"))
	if err := json.Unmarshal(request, &r.Fields); err != nil {
		return call.ErrorJSON(unreadable(request, err)), false
	}
	if given, _ := r.Fields["model"].(map[string]any); given["tree"] != nil {
		r.Fields["model"] = withBranchOrder(request, given)
	}
	r.Op, _ = r.Fields["op"].(string)
	delete(r.Fields, "op")
	ops := call.Solver()
	maps.Copy(ops, call.Analysis())
	maps.Copy(ops, files.Ops())
	reply, failure := ops.Handle(ctx, r)
	if failure != nil {
		return call.ErrorJSON(failure), false
	}
	return reply, true
}

// withBranchOrder reads a request's model again, since the order of a tree's branches settles ties.
func withBranchOrder(request []byte, unordered any) any {
	var fields map[string]jsontext.Value
	if json.Unmarshal(request, &fields) == nil {
		if ordered, err := modeljson.Plain(string(fields["model"])); err == nil {
			return ordered
		}
	}
	return unordered
}

func unreadable(request []byte, err error) *model.Error {
	failure := &model.Error{
		Code:    model.ParseError,
		Message: `The request must be one JSON object, such as { "op": "solve", "model": ... } (` + err.Error() + ").",
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		failure.Line = 1 + bytes.Count(request[:min(int(syntax.ByteOffset), len(request))], []byte("\n"))
	}
	return failure
}
