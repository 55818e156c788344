package terminal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/forage/forage/cmd/internal/list"
)

// LargestFirst writes counts as "3 noindex, 1 trap".
func LargestFirst(counts map[string]int) string {
	return ListCounts(counts, func(n int, name string) string { return Number(n) + " " + name })
}

// ListCounts words each count that is not zero, the largest first.
func ListCounts(counts map[string]int, word func(n int, name string) string) string {
	var parts []string
	for _, name := range ByCount(counts) {
		parts = append(parts, word(counts[name], name))
	}
	return strings.Join(parts, ", ")
}

// ByCount is ByValue without the zeros.
func ByCount(counts map[string]int) []string {
	return slices.DeleteFunc(ByValue(counts), func(name string) bool { return counts[name] == 0 })
}

// ByValue gives the names from the largest value down.
func ByValue[V cmp.Ordered](values map[string]V) []string {
	return slices.SortedFunc(maps.Keys(values), func(a, b string) int { return cmp.Or(cmp.Compare(values[b], values[a]), cmp.Compare(a, b)) })
}

// DescribeCounts words the largest of some counts, as in "Recipe (40), Article (3)".
func DescribeCounts(counts map[string]int) string {
	const most = 6
	var parts []string
	for _, name := range list.First(ByCount(counts), most) {
		parts = append(parts, fmt.Sprintf("%s (%d)", name, counts[name]))
	}
	return strings.Join(parts, ", ")
}
