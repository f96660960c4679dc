package model

import (
	"strconv"
	"strings"
)

// InPolicyOf reports whether an error in a strategy lies in the policy of a decision.
func (e *Error) InPolicyOf(decision string) bool {
	// A policy under an own name is checked at each of its steps.
	ofStep := "strategy[" + strings.TrimSuffix(Quote(decision+"_"), `"`)
	return e.Path == "strategy["+Quote(decision)+"]" || strings.HasPrefix(e.Path, ofStep) || strings.HasPrefix(e.Path+".", policyPath(decision)+".")
}

// InOption is an error in a strategy, as one in the option that held the strategy.
func (e *Error) InOption(name string) *Error {
	moved := &Error{Code: e.Code, Path: name + "." + e.Path}
	if e.Code == InvalidStrategy {
		moved.Code = InvalidOption
	}
	if e.Path == "" || e.Path[0] == '[' {
		moved.Path = name + e.Path
	}
	// The solver's own errors name a policy in full.
	if quoted, inFull := strings.CutPrefix(e.Path, "strategy["); inFull {
		decision, _ := strconv.Unquote(strings.TrimSuffix(quoted, "]"))
		moved.Path = name + keyStep(decision)
	}
	moved.Message = "In the option " + name + ": " + strings.Replace(e.Message, "("+e.Path+")", "("+moved.Path+")", 1)
	return moved
}
