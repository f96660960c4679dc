package study

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/circuit"
	"limid/core/internal/kernel"
	"limid/core/internal/plan"
	"limid/core/internal/process"
	"limid/core/model"
)

// A contender is a strategy with its values by draw.
type contender struct {
	strategy model.Strategy
	total    []float64
	// events has the chance of those of each constraint that has any.
	criteria, events [][]float64
}

// columns lists all its numbers, in the order of the wires that plan.Stage.Play gives.
func (c *contender) columns() []*[]float64 {
	columns := []*[]float64{&c.total}
	for _, some := range [][][]float64{c.criteria, c.events} {
		for k := range some {
			columns = append(columns, &some[k])
		}
	}
	return columns
}

// A valuation is a program for the values of some strategies, which it adds to draw by draw.
type valuation struct {
	*circuit.Program
	contenders []*contender
	// columns has the numbers of all the contenders, and outputs the wire of each.
	columns []*[]float64
	outputs []circuit.Wire
}

// stage is one of the batch, for some strategies.
func (q *prospect) stage(strategies ...model.Strategy) (*plan.Stage, error) {
	if q.batch == nil {
		return nil, process.ErrTooWide
	}
	return q.batch.Stage(q.Budget, strategies...)
}

// compile adds the wires that tell whether a draw is valid.
func (q *prospect) compile(outputs []circuit.Wire) *circuit.Program {
	outputs = slices.Clone(outputs)
	for _, bounds := range q.batch.Wiring.Checks {
		outputs = append(outputs, bounds.Wire)
	}
	const compiling, checking = 10, 2 * kernel.Width
	p := q.batch.Circuit.Compile(outputs)
	p.Work += int64(checking * (len(outputs) + len(q.parameters)))
	q.Budget.Spend(int64(compiling * q.batch.Circuit.Size))
	return p
}

func (q *prospect) newValuation(stage *plan.Stage, strategies ...model.Strategy) (*valuation, error) {
	v := &valuation{}
	for _, strategy := range strategies {
		wires, err := stage.Play(strategy, q.Budget)
		if err != nil {
			return nil, err
		}
		c := &contender{strategy: strategy, criteria: make([][]float64, len(q.Criteria)), events: make([][]float64, len(q.events))}
		v.contenders, v.columns, v.outputs = append(v.contenders, c), append(v.columns, c.columns()...), append(v.outputs, wires...)
	}
	v.Program = q.compile(v.outputs)
	return v, nil
}

// count is the number of draws so far.
func (v *valuation) count() int { return len(*v.columns[0]) }

// extend values the next draws, until there are some number or the budget stops. Their lanes must be whole so far.
func (v *valuation) extend(d *draws, count int, b *budget.Budget) error {
	d.reach(count)
	for from := v.count(); from < count; from += kernel.Width {
		lanes := min(kernel.Width, count-from)
		if done, err := d.runLanes(v.Program, from, lanes, b); !done {
			return err
		}
		for k, column := range v.columns {
			own := v.Register(v.outputs[k])[:lanes]
			if *column = append(slices.Grow(*column, d.most-from), own...); !allWithin(own, -math.MaxFloat64, math.MaxFloat64) {
				return &model.Error{Code: model.InvalidModel, Path: "parameters", Message: "At a draw of the parameters, a formula has no value in a case that other draws can reach. Give it one there, or narrow their distributions (parameters)."}
			}
		}
	}
	return nil
}

// runLanes runs a program on some draws, and reports whether it came to its end.
func (d *draws) runLanes(p *circuit.Program, from, lanes int, b *budget.Budget) (done bool, err error) {
	for k, w := range d.batch.Inputs {
		if register := p.Register(w); register != nil {
			copy(register[:], d.values[k][from:][:lanes])
		}
	}
	for lane := 0; d.isOpaque && lane < lanes; lane++ {
		cells, err := d.opaqueAt(from + lane)
		if err != nil {
			return false, err
		}
		d.batch.Load(p, lane, cells)
	}
	if b.Stopped() != "" || !p.Run(b) {
		return false, nil
	}
	b.Spend(p.Work)
	isDoubtful := func(from, to int) bool {
		return slices.ContainsFunc(d.batch.Wiring.Checks, func(bounds model.Bounds) bool {
			return !allWithin(p.Register(bounds.Wire)[from:to], bounds.Low, bounds.High)
		})
	}
	if d.isOpaque || !isDoubtful(0, lanes) {
		return true, nil
	}
	for lane := 0; lane < lanes && err == nil; lane++ {
		if isDoubtful(lane, lane+1) {
			err = d.turnTo(d.opening, from+lane)
		}
	}
	return err == nil, err
}

// opaqueAt has the cells of the batch's opaque tables at one draw.
func (d *draws) opaqueAt(draw int) ([]float64, error) {
	if d.Budget.Spend(int64(loadingWork * d.batch.OpaqueCells())); draw < len(d.opaque) {
		return d.opaque[draw], nil
	} else if err := d.turnTo(d.opening, draw); err != nil {
		return nil, err
	}
	cells := d.batch.AppendOpaque(make([]float64, 0, d.batch.OpaqueCells()), d.opening.latest)
	if d.keepsOpaque && draw == len(d.opaque) {
		d.opaque = append(d.opaque, cells)
	}
	return cells, nil
}

// loadingWork is what it costs to give a program one such cell.
const loadingWork = 4

func allWithin(values []float64, low, high float64) bool {
	for _, x := range values {
		if !(x >= low && x <= high) {
			return false
		}
	}
	return true
}

// valueInBatches gives nil if the budget stops.
func (d *draws) valueInBatches(strategy model.Strategy, count int, b *budget.Budget) (*contender, error) {
	v, err := d.valuationOf(strategy)
	if err == nil {
		err = v.extend(d, count, b)
	}
	if err != nil || v.count() < count {
		return nil, err
	}
	return v.contenders[0], nil
}

func (q *prospect) valuationOf(strategy model.Strategy) (v *valuation, err error) {
	stage, err := q.stage(q.Completed(strategy))
	if err == nil {
		v, err = q.newValuation(stage, q.Completed(strategy))
	}
	if plan.IsTooWide(err) {
		err = errTooWide
	}
	return v, err
}
