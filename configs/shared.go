// Package configs owns Forage's settings: their names, defaults and checks, and how they are read and saved.
package configs

import (
	"github.com/spf13/pflag"
)

// Location is where a crawl lives: in PostgreSQL if URL is set, else in the folder Dir.
type Location struct{ Dir, URL string }

// Flags sets l to its defaults and returns the flags that change it.
func (l *Location) Flags() *pflag.FlagSet {
	f := newFlagSet()
	f.StringVar(&l.Dir, "dir", "crawl", "the folder `DIR` where the crawl lives")
	f.StringVar(&l.URL, "store", "", "a PostgreSQL `URL`, in place of --dir")
	return f
}

// Method is how a classifier is trained.
type Method struct {
	Method, Space, Features, Weight, Reduce, Select string
	Neighbors                                       int
	Semantic                                        []string
	HubThreshold, AuthorityThreshold                float64
}

// Flags sets m to its defaults and returns the flags that change it.
func (m *Method) Flags() *pflag.FlagSet {
	f := newFlagSet()
	f.Var(firstOf(&m.Method, "svm", "knn", "bayes", "tree"), "method", "the learner")
	f.IntVar(&m.Neighbors, "neighbors", 15, "with --method knn, the `N` nearest pages vote")
	f.Var(firstOf(&m.Space, "tensor", "flat"), "space", "keep a page's components apart, or pool them")
	f.Var(firstOf(&m.Features, "rich", "paper"), "features", "Forage's terms, or the paper's")
	f.Var(firstOf(&m.Weight, "tfidf", "authority"), "weight", "how terms are weighted")
	f.Var(firstOf(&m.Reduce, "auto", "paper", "features", "none"), "reduce", "how the training set is reduced")
	f.Var(firstOf(&m.Select, "hits", "chi2", "infogain"), "select", "how terms are ranked for reduction")
	f.Var(&subset{&m.Semantic, []string{"url", "title", "anchor"}}, "semantic", "extend these with WordNet concepts: url, title, anchor")
	f.Float64Var(&m.HubThreshold, "hub-threshold", 0, "reduction drops pages whose hub score is under `X` (default: chosen from the data)")
	f.Float64Var(&m.AuthorityThreshold, "authority-threshold", 0, "reduction drops terms whose authority is under `X` (default: chosen from the data)")
	return f
}

// firstOf is a Choice whose default is the first.
func firstOf(value *string, choices ...string) pflag.Value {
	*value = choices[0]
	return Choice(value, choices...)
}

func newFlagSet() *pflag.FlagSet {
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	f.SortFlags = false
	return f
}
