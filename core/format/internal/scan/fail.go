// Package scan holds what all readers need to turn text into words and
// numbers, and to stop at a line with an error.
//
// A reader gives up from any depth by calling Fail or one of its kin, which
// panic, and its entry point turns that into an error by deferring Catch.
package scan

import (
	"errors"
	"fmt"
	"slices"

	"limid/core/model"
)

type failure struct{ err *model.Error }

// Catch, when deferred, stores the error that a reader or writer gave up with.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.err
	default:
		panic(r)
	}
}

// Throw gives up with an error. A line above 0 goes before its message.
func Throw(line int, err model.Error) {
	if err.Line = line; line > 0 {
		err.Message = fmt.Sprintf("Line %d: %s", line, err.Message)
	}
	panic(failure{&err})
}

// Fail gives up on a file that is not well formed.
func Fail(line int, format string, args ...any) {
	Throw(line, model.Error{Code: model.ParseError, Message: fmt.Sprintf(format, args...)})
}

// Refuse gives up on a feature that a model cannot represent, given in the plural.
func Refuse(line int, node, feature, advice string) {
	message := feature + " are not supported."
	if node != "" {
		message = model.Label(node) + ": " + message
	}
	if advice != "" {
		message += " " + advice
	}
	Fail(line, "%s", message)
}

// CheckSpelling gives up on a word that is nearly one of some that matter, and would be passed over.
func CheckSpelling(line int, word string, wanted ...string) {
	if advice := model.Suggest(word, wanted); advice != "" && !slices.Contains(wanted, word) {
		Fail(line, "%s is not known here.%s", model.Quote(word), advice)
	}
}

// TooLarge gives up on input that is past a limit.
func TooLarge(line int, format string, args ...any) {
	Throw(line, model.Error{Code: model.TooLarge, Message: fmt.Sprintf(format, args...)})
}

// Descend guards a step into nested input that is already depth levels deep.
func Descend(line, depth int) {
	if depth >= model.MaxNesting {
		TooLarge(line, "the input is nested more than %d deep, which is the limit.", model.MaxNesting)
	}
}

// Within, when deferred, names the file that a failure happened in.
func Within(file string) {
	switch r := recover().(type) {
	case nil:
	case failure:
		r.err.Message = file + ": " + r.err.Message
		panic(r)
	default:
		panic(r)
	}
}

// Must gives up with the error of a function of package model, if there is one.
func Must[T any](value T, err error) T {
	if e, failed := errors.AsType[*model.Error](err); failed {
		Throw(0, *e)
	}
	return value
}
