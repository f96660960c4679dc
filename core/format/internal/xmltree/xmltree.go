// Package xmltree reads an XML document into a tree whose elements know their lines.
package xmltree

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"limid/core/format/internal/scan"
	"limid/core/model"
)

// Element is an XML element. Names match in any case, and a nil Element has nothing in it.
type Element struct {
	Name     string
	Line     int
	attrs    []xml.Attr
	text     []byte
	children []*Element
}

// Parse returns the document's root, which must have the given name. The text is already in UTF-8.
func Parse(text, root string) *Element {
	d := xml.NewDecoder(strings.NewReader(text))
	d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	document := &Element{}
	open := []*Element{document}
	for {
		line, _ := d.InputPos()
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return document.only(root, line)
		} else if err != nil {
			failSyntax(line, err)
		}
		switch parent := open[len(open)-1]; t := token.(type) {
		case xml.StartElement:
			scan.Descend(line, len(open))
			e := &Element{Name: t.Name.Local, Line: line, attrs: t.Attr}
			parent.children, open = append(parent.children, e), append(open, e)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			parent.text = append(parent.text, t...)
		case xml.Directive:
			if before, _, found := bytes.Cut(t, []byte("<!ENTITY")); found {
				scan.Refuse(line+bytes.Count(before, []byte("\n")), "", "XML entities", "Write their text in place.")
			}
		}
	}
}

func failSyntax(line int, err error) {
	problem, advice := err.Error(), ""
	if e, ok := errors.AsType[*xml.SyntaxError](err); ok {
		line, problem = e.Line, e.Msg
	}
	if strings.Contains(problem, "UTF-8") {
		advice = " Save the file as UTF-8, or declare its encoding."
	} else if strings.Contains(problem, "entity") || strings.Contains(problem, " name") {
		advice = " In a name, write & as &amp; and < as &lt;." // pyAgrum does not
	}
	scan.Fail(line, "this is not valid XML: %s.%s", model.Label(problem), advice)
}

func (e *Element) only(root string, lastLine int) *Element {
	switch {
	case len(e.children) == 0:
		scan.Fail(lastLine, "expected <%s>, but found the end of the file.", root)
	case !strings.EqualFold(e.children[0].Name, root):
		scan.Fail(e.children[0].Line, "expected <%s>, but found <%s>.", root, model.Label(e.children[0].Name))
	case len(e.children) > 1:
		scan.Fail(e.children[1].Line, "there is more after </%s>. Remove it.", root)
	}
	return e.children[0]
}

// All yields the children with a name, or every child for "".
func (e *Element) All(name string) iter.Seq[*Element] {
	return func(yield func(*Element) bool) {
		for i := 0; e != nil && i < len(e.children); i++ {
			if c := e.children[i]; (name == "" || strings.EqualFold(c.Name, name)) && !yield(c) {
				return
			}
		}
	}
}

// Only refuses every child but those with some names, since passing over another could change an answer. It returns e.
func (e *Element) Only(names ...string) *Element {
	for c := range e.All("") {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(c.Name, name) }) {
			scan.Fail(c.Line, "<%s> is not supported in <%s>.%s", model.Label(c.Name), e.Name, model.Suggest(c.Name, names))
		}
	}
	return e
}

// List is All for an element that may hold nothing else.
func (e *Element) List(name string) iter.Seq[*Element] { return e.Only(name).All(name) }

// Rewritten is a copy in which each attribute has gone through edit. So has each text, under its element's name.
func (e *Element) Rewritten(edit func(name, value string) string) *Element {
	own := &Element{Name: e.Name, Line: e.Line, attrs: slices.Clone(e.attrs), text: []byte(edit(e.Name, string(e.text)))}
	for i, a := range e.attrs {
		own.attrs[i].Value = edit(a.Name.Local, a.Value)
	}
	for _, c := range e.children {
		own.children = append(own.children, c.Rewritten(edit))
	}
	return own
}

// Descendants lists the elements with a name at any depth.
func (e *Element) Descendants(name string) []*Element { return e.appendDescendants(nil, name) }

func (e *Element) appendDescendants(found []*Element, name string) []*Element {
	for c := range e.All("") {
		if strings.EqualFold(c.Name, name) {
			found = append(found, c)
		}
		found = c.appendDescendants(found, name)
	}
	return found
}

// Child returns the one child with a name, or nil. A second that differs would be dropped unseen, so it is an error.
func (e *Element) Child(name string) *Element {
	var child *Element
	for c := range e.All(name) {
		if child != nil && !child.Equal(c) {
			scan.Fail(c.Line, "<%s> has a second <%s>. Keep one.", e.Name, name)
		}
		child = c
	}
	for i := 0; e != nil && child == nil && i < len(e.children); i++ {
		refuseSlip(e.children[i].Line, e.children[i].Name, name)
	}
	return child
}

// refuseSlip gives up on a name that is nearly that of something missing, whose default would otherwise apply.
func refuseSlip(line int, found, wanted string) {
	if surplus := len(found) - len(wanted); surplus*surplus <= 1 {
		scan.CheckSpelling(line, found, wanted)
	}
}

// Equal reports whether two elements say the same.
func (e *Element) Equal(other *Element) bool {
	return e.Name == other.Name && e.Text() == other.Text() && slices.Equal(e.attrs, other.attrs) &&
		slices.EqualFunc(e.children, other.children, (*Element).Equal)
}

// Need is Child for one that must be there.
func (e *Element) Need(name string) *Element {
	child := e.Child(name)
	if child == nil {
		scan.Fail(e.Line, "<%s> has no <%s>.", e.Name, name)
	}
	return child
}

// Attr returns an attribute's value, or "".
func (e *Element) Attr(name string) string {
	for i := 0; e != nil && i < len(e.attrs); i++ {
		if strings.EqualFold(e.attrs[i].Name.Local, name) {
			return e.attrs[i].Value
		}
	}
	for i := 0; e != nil && i < len(e.attrs); i++ {
		refuseSlip(e.Line, e.attrs[i].Name.Local, name)
	}
	return ""
}

// Text returns the element's own text, trimmed.
func (e *Element) Text() string {
	if e == nil {
		return ""
	}
	return string(bytes.TrimSpace(e.text))
}

// Numbers reads the text as numbers with white space between them.
func (e *Element) Numbers() []float64 {
	numbers := []float64{}
	for l := scan.NewLexer(string(e.text), e.Line, scan.Syntax{}); !l.Peek().Is(""); {
		numbers = append(numbers, l.Next().Number())
	}
	return numbers
}

// Escape makes text safe in an element or a quoted attribute.
func Escape(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder never fails
	return escaped.String()
}
