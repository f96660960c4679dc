package model

import "slices"

// A tally is what the tables so far have used of the limits.
type tally struct {
	// reach is the sum of each utility's largest magnitude, and links the size of the gates' chains. In sharedLinks a table counts for each link that has it.
	reach              float64
	links, sharedLinks int
}

// A filling is a sheet's numbers at some step.
type filling struct {
	// table has its rows mended, and written has them as they were.
	table, written []float64
	zeroRows       []int
	// largest is the magnitude of a utility.
	largest float64
}

// work computes and checks a sheet. The magnitudes of the utilities before it sum to reach.
func (s *sheet) work(at *setting, reach float64) (f filling, err *Error) {
	if s.formula != nil {
		f.zeroRows, err = s.tabulate(at)
	} else if s.expressions != nil {
		err = s.compute(at)
	}
	n := &s.Nodes[s.node]
	switch f.table, f.written = s.table, s.table; {
	case err != nil:
	case n.Type == Utility:
		f.largest, err = s.utilities(reach)
	case s.formula != nil || n.IsAuxiliary() && s.sparse != nil:
	case n.Type == Decision:
		err = s.checkAllowed()
	case s.gate != nil && (s.gate.Kind == NoisyOr || s.gate.Kind == AtLeast):
		err = s.gateNumbers()
	default:
		f.table, f.zeroRows, err = s.probabilities()
	}
	if err != nil {
		return f, err
	}
	if s.sparse != nil && s.form != opening {
		f.table, f.written = s.sparse.denseBoth(f.table, f.written, len(n.States))
	}
	// Whoever reads the tables must still find that a faulty row cannot occur.
	if s.formula != nil && s.form == flat && n.Type == Chance && f.zeroRows != nil {
		f.written = slices.Clone(f.table)
		for _, row := range f.zeroRows {
			f.written[row*len(n.States)] = 0
		}
	}
	return f, nil
}

// fill gives a sheet's numbers to its copies in c. They share them, unless they differ by step.
func (c *Checked) fill(s sheet, t *tally) (err *Error) {
	var f filling
	for k, i := range s.copies {
		step := s.firstStep + k
		if k == 0 || s.usesStep {
			f, err = s.work(c.setting(step), t.reach)
		} else if t.reach+f.largest > MaxUtility {
			_, err = s.utilities(t.reach)
		}
		if t.reach += f.largest; err == nil && s.gate != nil {
			err = s.countLinks(t)
		}
		if err != nil {
			return err
		}
		c.Tables[i], c.ZeroRows[i] = f.table, f.zeroRows
		if c.Model == c.Written {
			continue
		}
		own := &c.Nodes[i]
		if own.Table, own.Allowed, own.Gate = f.written, s.allowed, s.gate; s.form == opening {
			own.Sparse = s.sparse
		}
		if own.Type != Utility {
			continue
		} else if f.zeroRows != nil && s.form == flat {
			err = c.ZeroRowError(i, f.zeroRows[0], nil)
			err.Message += " A table needs a number there, even if that case cannot occur."
			return err
		}
		if factor := s.factor(step); factor != 1 {
			own.Table = make([]float64, len(f.table))
			for at, u := range f.table {
				own.Table[at] = factor * u
			}
			c.Tables[i] = own.Table
		}
	}
	// The steps that an opening leaves out count too.
	if s.Nodes[s.node].Repeats && !s.isFirst {
		t.reach += f.largest * float64(min(s.Steps, MaxSteps)-s.span)
	}
	if t.reach > MaxUtility {
		_, err = s.utilities(t.reach)
	}
	return err
}

// computeTables fills in those that depend on the parameters or the step.
func (c *Checked) computeTables() *Error {
	t, err := c.constants, c.derive()
	for k := 0; err == nil && k < len(c.computed); k++ {
		err = c.fill(*c.computed[k], &t)
	}
	if err == nil {
		err = c.computeWeights(t.reach)
	}
	if err == nil && c.supplies != nil {
		err = c.computeGroups()
	}
	return err
}
