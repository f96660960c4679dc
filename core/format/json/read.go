// Package json reads limid's own format, and gives each error its line.
package json

import (
	"encoding/json/jsontext"
	"errors"
	"io"
	"strconv"
	"strings"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/model"
)

// Read returns the checked model in a JSON text. With rescale, it takes every row that sums to within 0.01 of 1.
func Read(text string, rescale bool) (_ *model.Model, err error) {
	defer scan.Catch(&err)
	tree := newReader(text).whole()
	decode := model.Decode
	if rescale {
		decode = model.DecodeRescaled
	}
	m, err := decode(tree, draft.MaxExpansion+len(text)/2)
	if err == nil {
		_, err = model.CheckOpening(m)
	}
	if e, failed := errors.AsType[*model.Error](err); failed {
		line := LineOf(text, e.Path)
		if strings.Contains(e.Message, " values, not ") && hasDecimalComma(text, line) {
			e.Message += " " + decimalCommaAdvice
		}
		scan.Throw(line, *e)
	}
	return m, nil
}

type reader struct {
	*jsontext.Decoder
	text string
}

func newReader(text string) reader {
	return reader{jsontext.NewDecoder(strings.NewReader(text)), text}
}

func (r reader) lineAt(offset int64) int {
	return 1 + strings.Count(r.text[:min(int(offset), len(r.text))], "\n")
}

func (r reader) token() jsontext.Token {
	t, err := r.ReadToken()
	if err != nil {
		r.fail(err)
	}
	return t
}

func (r reader) fail(err error) {
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		at := min(int(e.ByteOffset), len(r.text))
		scan.Fail(r.lineAt(e.ByteOffset), "this is not valid JSON. %s", slip(r.text[:at], r.text[at:], e.Err))
	}
	scan.Fail(r.lineAt(int64(len(strings.TrimSpace(r.text)))), "this is not valid JSON. It ends too soon, as if cut short. %s", contextOf(r.text).unclosed())
}

// whole reads the one value of the text.
func (r reader) whole() any {
	tree := r.value()
	if rest := strings.TrimLeft(r.text[r.InputOffset():], " \t\r\n"); rest != "" {
		scan.Fail(r.lineAt(int64(len(r.text)-len(rest))), "there is more text after the model. Remove it, or look above for a closing brace } too many.")
	}
	return tree
}

// value reads a plain tree.
func (r reader) value() any {
	// A fork of a decision tree takes two levels.
	if depth := r.StackDepth(); depth > model.MaxNesting && (depth > 2*model.MaxTreeDepth+4 || !strings.HasPrefix(string(r.StackPointer()), "/tree/")) {
		scan.Descend(r.lineAt(r.InputOffset()), r.StackDepth())
	}
	if r.PeekKind() == '[' {
		if numbers, ok := r.numbers(); ok {
			return numbers
		}
	}
	switch t := r.token(); t.Kind() {
	case '"':
		return t.String()
	case '0':
		return r.number(t.String(), r.InputOffset())
	case 't', 'f':
		return t.Bool()
	case '[':
		items := []any{}
		for r.PeekKind() != ']' {
			items = append(items, r.value())
		}
		r.token()
		return items
	case '{':
		object, _ := r.object()
		return object
	}
	return nil
}

// object reads the rest of one that is open, and lists its keys in order.
func (r reader) object() (object map[string]any, keys []string) {
	object = map[string]any{}
	var branches []string
	for key := r.token(); key.Kind() != '}'; key = r.token() {
		name := key.String()
		if keys = append(keys, name); name == "branches" && r.PeekKind() == '{' && r.StackDepth()%2 == 0 && r.StackDepth() <= 2*model.MaxTreeDepth+2 {
			r.token()
			object[name], branches = r.object()
		} else {
			object[name] = r.value()
		}
	}
	model.NoteBranchOrder(object, branches)
	return object, keys
}

// Plain reads a JSON text as a plain tree, as model.Decode takes one.
func Plain(text string) (_ any, err error) {
	defer scan.Catch(&err)
	return newReader(text).whole(), nil
}

// LineOf is the line that a path leads to in valid JSON, or the last that it reaches.
func LineOf(text, path string) int { return newReader(text).locate(path) }

// locate follows an error's path through valid JSON as far as it leads, and returns that line.
func (r reader) locate(path string) int {
	open := r.token().Kind()
	line := r.InputOffset()
	for path != "" && (open == '{' || open == '[') {
		var step string
		step, path = CutStep(path)
		if !r.seek(open, step) {
			break
		}
		open, line = r.token().Kind(), r.InputOffset()
	}
	return r.lineAt(line)
}

// seek skips to the value at a key or an index of the object or list that is open.
func (r reader) seek(open jsontext.Kind, step string) bool {
	for i := 0; r.PeekKind() != '}' && r.PeekKind() != ']'; i++ {
		if open == '{' && r.token().String() == step || open == '[' && strconv.Itoa(i) == step {
			return true
		}
		if r.SkipValue() != nil {
			break
		}
	}
	return false
}

// CutStep takes the first of .key, [index] or ["key"] from a path.
func CutStep(path string) (step, rest string) {
	if inside, bracket := strings.CutPrefix(path, "["); bracket {
		if quoted, err := strconv.QuotedPrefix(inside); err == nil {
			step, _ = strconv.Unquote(quoted)
			return step, inside[len(quoted)+1:]
		}
		step, rest, _ = strings.Cut(inside, "]")
		return step, rest
	}
	path = strings.TrimPrefix(path, ".")
	if end := strings.IndexAny(path, ".["); end >= 0 {
		return path[:end], path[end:]
	}
	return path, ""
}
