// Package list has the few operations on slices that package slices lacks.
package list

// Map applies f to each item. The result is never nil, so that it is a list in JSON.
func Map[A, B any](items []A, f func(A) B) []B {
	results := make([]B, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// First gives up to n items.
func First[T any](items []T, n int) []T { return items[:min(n, len(items))] }
