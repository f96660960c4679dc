// Package lbfgs estimates a function's curvature from its last few steps (Liu and Nocedal 1989).
package lbfgs

import (
	"slices"

	"limid/core/internal/kernel"
)

// A Memory has the last changes of the point and of the gradient, oldest first.
type Memory struct {
	// Most is the number of steps to remember.
	Most                int
	steps, changes      [][]float64
	curvatures, weights []float64
}

// Len is the number of steps that are remembered.
func (m *Memory) Len() int { return len(m.steps) }

// Forget starts afresh.
func (m *Memory) Forget() { m.steps, m.changes, m.curvatures = nil, nil, nil }

// Last gives the latest change of the gradient, and its product with the step.
func (m *Memory) Last() (change []float64, curvature float64) {
	return m.changes[m.Len()-1], m.curvatures[m.Len()-1]
}

// Apply multiplies a gradient by the inverse curvature, in place, by the two-loop recursion. Scale multiplies by the first guess at that.
func (m *Memory) Apply(q []float64, scale func(q []float64)) {
	m.weights = append(m.weights[:0], m.curvatures...)
	for i := range slices.Backward(m.steps) {
		m.weights[i] = kernel.Dot(m.steps[i], q) / m.curvatures[i]
		kernel.AddScaled(q, m.changes[i], -m.weights[i])
	}
	scale(q)
	for i := range m.steps {
		kernel.AddScaled(q, m.steps[i], m.weights[i]-kernel.Dot(m.changes[i], q)/m.curvatures[i])
	}
}

// Remember notes a step between two points with their gradients, if the function curves along it by enough. It reports whether it does.
func (m *Memory) Remember(from, to, gradient, next []float64, isEnough func(curvature float64, change []float64) bool) bool {
	var step, change []float64
	if m.Len() == m.Most {
		step, change = m.steps[0], m.changes[0]
		m.steps, m.changes, m.curvatures = slices.Delete(m.steps, 0, 1), slices.Delete(m.changes, 0, 1), slices.Delete(m.curvatures, 0, 1)
	}
	step, change = append(step[:0], to...), append(change[:0], next...)
	kernel.AddScaled(step, from, -1)
	kernel.AddScaled(change, gradient, -1)
	curvature := kernel.Dot(step, change)
	if !isEnough(curvature, change) {
		return false
	}
	m.steps, m.changes, m.curvatures = append(m.steps, step), append(m.changes, change), append(m.curvatures, curvature)
	return true
}
