package plan

import (
	"maps"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/circuit"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/process"
	"limid/core/model"
	"limid/core/query"
)

// A Batch is a model whose numbers are wires of a circuit, which values strategies at many draws at once. It holds a step that repeats once.
type Batch struct {
	// Model is an opening, or has no steps.
	*Model
	Circuit *circuit.Circuit
	Wiring  *model.Wiring
	// Inputs has the wire of each parameter that is drawn.
	Inputs []circuit.Wire

	// wired is Model with wires in place of the numbers that depend on the draw.
	wired    *Model
	findings query.Findings
	events   []Events
	// opaque lists the nodes that have an input for each cell of their table, or of each link of their gate.
	opaque       []int
	opaqueInputs []circuit.Wire
}

// Events has some states by node. A repeating node's own name means any step.
type Events = map[string][]string

// The most that a batch is worth. Past these, elimination on the stacked draws does better.
const (
	mostOpaqueCells = 1 << 18
	mostCircuit     = 1 << 22
	buildingWork    = 100_000_000
	// sizeWork is what each unit of a circuit's size costs to write.
	sizeWork = 100
)

// NewBatch wires the model, for draws of some of its Values. Its opening has at least the given span. It fails with process.ErrTooWide where that does not fit.
func (m *Model) NewBatch(drawn []int, findings query.Findings, events []Events, span int, b *budget.Budget) (*Batch, error) {
	m, err := m.openingFor(findings, events, span)
	if err != nil {
		return nil, err
	}
	batch, inputs := &Batch{Model: m, Circuit: circuit.New(), findings: findings, events: events}, map[int]circuit.Wire{}
	if m.RecomputeWork() > 10*buildingWork {
		return nil, process.ErrTooWide
	}
	for _, at := range drawn {
		inputs[at] = batch.Circuit.Input()
		batch.Inputs = append(batch.Inputs, inputs[at])
	}
	batch.Wiring = m.Wire(batch.Circuit, inputs)
	if err := batch.rewire(); err != nil {
		return nil, err
	}
	return batch, batch.charge(0, b)
}

// charge spends the work of the circuit's growth from some size.
func (batch *Batch) charge(from int, b *budget.Budget) error {
	b.Spend(int64(sizeWork * (batch.Circuit.Size - from)))
	if batch.Circuit.Size > mostCircuit || batch.Circuit.Bytes() > max(b.Room()/2, 1<<20) {
		return process.ErrTooWide
	}
	return nil
}

// openingFor has all the steps that some findings and events name. A model without an opening serves as it is.
func (m *Model) openingFor(findings query.Findings, events []Events, span int) (*Model, error) {
	opening, err := m.opening()
	if opening == nil {
		return m, err
	}
	span = max(min(span, m.Written.Steps), opening.SpanFor(maps.Keys(findings.Evidence)), opening.SpanFor(maps.Keys(findings.Likelihoods)))
	for _, own := range events {
		span = max(span, opening.SpanFor(maps.Keys(own)))
	}
	return opening.withSpan(span)
}

// rewire makes the wired model.
func (batch *Batch) rewire() error {
	m := batch.Model
	wired, checked, unrolled := *m, *m.Checked, *m.Model
	wired.Checked, checked.Model, wired.built = &checked, &unrolled, &built{}
	checked.Tables, unrolled.Nodes, batch.wired = slices.Clone(m.Tables), slices.Clone(m.Nodes), &wired
	numbers := map[*circuit.Wire][]float64{}
	asNumbers := func(wires []circuit.Wire) []float64 {
		if numbers[&wires[0]] == nil {
			own := make([]float64, len(wires))
			for k, w := range wires {
				own[k] = float64(w)
			}
			numbers[&wires[0]] = own
		}
		return numbers[&wires[0]]
	}
	nodes, cells := slices.Clone(m.Drawn.Nodes), 0.0
	for i, n := range m.Nodes {
		tables := [][]circuit.Wire{batch.Wiring.Tables[i]}
		if batch.Wiring.IsOpaque[i] && n.Type != model.Decision {
			sizes := []float64{m.ParentsOf(i).Cells() * float64(max(len(n.States), 1))}
			if n.Gate != nil {
				sizes = nil
				for _, link := range m.Chain(i) {
					sizes = append(sizes, float64(len(link.Table)))
				}
			}
			tables, unrolled.Nodes[i].Sparse = make([][]circuit.Wire, len(sizes)), nil
			for k, size := range sizes {
				if cells += size; cells > mostOpaqueCells {
					return process.ErrTooWide
				}
				for range int(size) {
					tables[k] = append(tables[k], batch.Circuit.Input())
				}
				batch.opaqueInputs = append(batch.opaqueInputs, tables[k]...)
			}
			batch.opaque = append(batch.opaque, i)
		} else if tables[0] == nil {
			continue
		}
		if n.Type == model.Utility {
			checked.Tables[i] = asNumbers(tables[0])
			continue
		}
		// The links of a gate come just before it.
		for k, table := range tables {
			link := &nodes[m.Drawn.At(m.Var(i))+1-len(tables)+k]
			link.Table = factor.Given(link.Table.Scope, asNumbers(table))
		}
	}
	wired.Drawn = diagram.New(nodes, m.Drawn.Utilities)
	return nil
}

// IsOpaque reports whether each draw must be computed by itself, and then given to Load.
func (batch *Batch) IsOpaque() bool { return slices.Contains(batch.Wiring.IsOpaque, true) }

// OpaqueCells counts the inputs that the opaque tables have.
func (batch *Batch) OpaqueCells() int { return len(batch.opaqueInputs) }

// AppendOpaque appends the numbers of those, from the batch's model at a draw.
func (batch *Batch) AppendOpaque(cells []float64, draw *model.Checked) []float64 {
	for _, i := range batch.opaque {
		switch n := &draw.Nodes[i]; {
		case n.Gate != nil:
			for _, link := range draw.Chain(i) {
				cells = append(cells, link.Table...)
			}
		case n.Sparse != nil:
			cells = append(cells, n.Sparse.Dense(draw.Tables[i], len(n.States))...)
		default:
			cells = append(cells, draw.Tables[i]...)
		}
	}
	return cells
}

// Load sets one lane of those inputs.
func (batch *Batch) Load(p *circuit.Program, lane int, cells []float64) {
	for k, w := range batch.opaqueInputs {
		if register := p.Register(w); register != nil {
			register[lane] = cells[k]
		}
	}
}
