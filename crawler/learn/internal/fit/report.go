package main

import (
	"cmp"
	"fmt"
	"slices"
	"text/tabwriter"
)

// collapse is the F1 under which a crawl has failed.
const collapse = 0.3

// report prints the means of each set, model and way of asking.
func (f *fitter) report(title string, test func(*task) bool, outcomes []outcome) {
	var names []string
	groups := map[string][]outcome{}
	for i, t := range f.tasks {
		name := fmt.Sprintf("%s, %s, %s", t.set, t.model, t.way)
		if f.each {
			name += ", " + cmp.Or(t.name, t.goal.Topic)
		}
		if test(t) {
			if groups[name] == nil {
				names = append(names, name)
			}
			groups[name] = append(groups[name], outcomes[i])
		}
	}
	slices.Sort(names)
	w := tabwriter.NewWriter(f.stdout, 0, 0, 2, ' ', 0)
	defer w.Flush()
	fmt.Fprintln(w, title+"\ttasks\tfound\tF1\tworst\tcollapses\tprecision\trecall\tright at 0.9\tcoverage: error\theld\tdry at\twith")
	for _, name := range names {
		mean := func(of func(outcome) float64) (sum float64) {
			for _, o := range groups[name] {
				sum += of(o) / float64(len(groups[name]))
			}
			return sum
		}
		pooled := func(of func(outcome) tally) float64 {
			return mean(func(o outcome) float64 { return of(o).Sum }) / mean(func(o outcome) float64 { return of(o).Count })
		}
		worst := slices.MinFunc(groups[name], func(a, b outcome) int { return cmp.Compare(a.F1, b.F1) })
		collapses := slices.DeleteFunc(slices.Clone(groups[name]), func(o outcome) bool { return o.F1 >= collapse })
		fmt.Fprintf(w, "%s\t%d\t%.3f\t%.3f\t%.2f\t%d\t%.2f\t%.2f\t%.2f\t%.2f\t%.2f\t%.0f\t%.2f\n", name, len(groups[name]),
			mean(func(o outcome) float64 { return o.Found }), mean(func(o outcome) float64 { return o.F1 }), worst.F1, len(collapses),
			mean(func(o outcome) float64 { return o.Precision }), mean(func(o outcome) float64 { return o.Recall }),
			pooled(func(o outcome) tally { return o.Sure }), pooled(func(o outcome) tally { return o.Error }), pooled(func(o outcome) tally { return o.Held }),
			mean(func(o outcome) float64 { return float64(o.DryAt) }), mean(func(o outcome) float64 { return o.DryWith }))
	}
}
