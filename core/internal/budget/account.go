package budget

// An Account lets a method's inner loops add up their work and memory in plain fields, and settle with the budget now and then.
type Account struct {
	Budget *Budget
	// Work is what has been done since the last Settle, and Bytes all the memory that is in use.
	Work  int64
	Bytes float64
	// MostBytes, if set, leaves the rest of the memory to others.
	MostBytes   float64
	OutOfMemory bool

	held float64
}

// Settle spends the work, claims the memory, and reports whether more may follow.
func (a *Account) Settle() bool {
	const leastClaim = 1 << 16
	if owed := a.Bytes - a.held; owed > leastClaim && !a.OutOfMemory {
		if a.OutOfMemory = a.MostBytes > 0 && a.Bytes > a.MostBytes || !a.Budget.Reserve(owed); !a.OutOfMemory {
			a.held = a.Bytes
		}
	}
	work := a.Work
	a.Work = 0
	return a.Budget.Spend(work) && !a.OutOfMemory
}

// Release gives back the memory that was claimed beyond some bytes, which stay in use.
func (a *Account) Release(kept float64) {
	a.Budget.Release(max(a.held-kept, 0))
	a.Bytes, a.held = kept, min(a.held, kept)
}
