package model

import (
	"iter"
	"maps"
	"slices"
)

// LeastSpan is the fewest steps in which an opening shows the first step, one that stands for all that follow, and the last.
const LeastSpan = 3

// CheckOpening is Check for a model of any length. It writes out only the first few steps, and a node that
// follows the last step follows the last of those. No table is discounted, and a sparse one stays so.
//
// All steps are written out where a table differs by step. Otherwise the opening ends three steps after the last finding.
func CheckOpening(m *Model) (*Checked, error) { return check(m, LeastSpan, opening, nil) }

// spanNeeded is the fewest steps that the opening of a written model can have.
func (c *Checked) spanNeeded(computed []*sheet) int {
	if slices.ContainsFunc(computed, func(s *sheet) bool { return s.usesStep }) || slices.ContainsFunc(c.resourceTerms, (*term).usesStep) {
		return c.Steps
	}
	return c.SpanFor(maps.Keys(c.Evidence))
}

// HasOpening reports whether the model has steps or a wide formula. Any other has only one form.
func (c *Checked) HasOpening() bool { return c.Written.Steps > 0 || c.isWide }

// IsOpening reports whether the model has an opening, and comes from CheckOpening or Opening.
func (c *Checked) IsOpening() bool { return c.form == opening && c.HasOpening() }

// Span is the number of steps that are written out.
func (c *Checked) Span() int { return c.span }

// SpanFor is that of an opening in which the step that stands for all that follow is not one of some nodes, nor looks back at one.
func (c *Checked) SpanFor(names iter.Seq[string]) int {
	span := c.span
	for name := range names {
		if at, isStep := c.written.locateStep(name); isStep {
			span = max(span, int(at.Step)+1+LeastSpan)
		}
	}
	return min(span, c.Written.Steps)
}

// Opening is the model at the same values and weights, as an opening of at least some steps.
func (c *Checked) Opening(span int) (*Checked, error) {
	return c.withWeights(check(c.Source, span, opening, c))
}

// Whole is the model at the same values and weights, with every step written out. It must not be endless.
func (c *Checked) Whole() (*Checked, error) {
	return c.withWeights(check(c.Source, Forever, whole, c))
}

// Like is Opening for a source that differs in its number of steps.
func (c *Checked) Like(source *Model) (*Checked, error) {
	return c.withWeights(check(source, LeastSpan, opening, c))
}

func (c *Checked) withWeights(other *Checked, err error) (*Checked, error) {
	if err == nil {
		other.Criteria, other.missing = c.Criteria, c.missing
	}
	return other, err
}

// A Size is that of a model with every step written out.
type Size struct {
	// Nodes counts each parent of a gate too, and Entries each table at every step.
	Nodes, Entries float64
	// Held counts the numbers that it holds beyond those of the written model.
	Held float64
}

// WholeSize is found without writing anything out.
func (c *Checked) WholeSize() (size Size) {
	_ = c.written.eachSheet(func(s *sheet) *Error {
		n, copies := &s.Nodes[s.node], 1.0
		if n.Repeats && !s.isFirst {
			copies = float64(s.Steps)
		}
		if size.Nodes, size.Entries = size.Nodes+copies, size.Entries+copies*float64(s.size()); s.gate != nil {
			size.Nodes += copies * float64(len(s.parents))
		}
		if s.isSparse() {
			size.Held += float64(combinations(s.axes()[:len(s.parents)])) * float64(len(n.States))
		}
		if s.DiscountOf(n) != 1 {
			size.Held += copies * float64(s.size())
		}
		return nil
	})
	// Written in full, a formula gets hidden nodes only where those make it smaller.
	if c.Written.Steps == 0 && c.unloweredEntries > 0 {
		size.Held = min(size.Held, c.unloweredEntries)
	}
	return size
}
