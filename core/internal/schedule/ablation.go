//go:build ablation

package schedule

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"limid/core/internal/budget"
	"limid/core/internal/method"
)

// For the ablation benchmark, the table loses the rows that LIMID_WITHOUT names, and the others print their names with their work.
func init() {
	for i, r := range table {
		name := fmt.Sprintf("%T (%s)", r.method, [...]string{"opening", "anytime", "closing"}[r.stage])
		table[i].method = traced{r.method, name}
		if slices.Contains(strings.Split(os.Getenv("LIMID_WITHOUT"), ","), name) {
			table[i].shares = shares{}
		}
	}
}

type traced struct {
	method.Method
	name string
}

func (m traced) Run(p *method.Part, b *budget.Budget) {
	start := b.Spent()
	m.Method.Run(p, b)
	fmt.Fprintf(os.Stderr, "%s\t%d\n", m.name, b.Spent()-start)
}
