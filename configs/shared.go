package configs

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/crawler/control"
)

// DefaultDir is where a crawl lives unless the user says otherwise.
const DefaultDir = "crawl"

// LocationFlags sets l to its defaults and returns the flags that change it.
func LocationFlags(l *control.Location) *pflag.FlagSet {
	*l = control.Location{Dir: DefaultDir}
	f := newFlagSet()
	f.Var(&scalar[string]{&l.Dir, pathType, parseDir, verbatim}, "dir", "the folder `DIR` where the crawl lives")
	f.Var(&scalar[string]{&l.URL, "text", filled, verbatim}, "store", "a PostgreSQL `URL`, in place of --dir")
	return f
}

// filled catches a shell variable that was not set, which must not quietly mean another crawl.
func filled(typed string) (string, error) {
	if strings.TrimSpace(typed) == "" {
		return "", errors.New("the value is empty")
	}
	return typed, nil
}

// parseDir keeps a database's URL, password and all, from becoming the name of a folder.
func parseDir(typed string) (string, error) {
	if IsDatabase(typed) {
		return "", errors.New("this is a URL, not a folder; name a database with --store")
	}
	if _, err := filled(typed); err != nil {
		return "", err
	}
	return ParsePath(typed)
}

// IsDatabase takes anything that may hold a password for a database, so that it is never shown as a folder's name.
func IsDatabase(place string) bool {
	return strings.Contains(place, "://") || strings.HasPrefix(place, "postgres:") || strings.Contains(place, "password=")
}

// MethodFlags sets m to its defaults and returns the flags that change it.
func MethodFlags(m *classify.Options) *pflag.FlagSet {
	*m = classify.Options{}.WithDefaults()
	f := newFlagSet()
	f.Var(firstOf(&m.Method, "svm", "knn", "bayes", "tree"), "method", "the learner")
	f.Var(Count(&m.Neighbors, 1, unbounded), "neighbors", "with --method knn, the `N` nearest pages vote")
	f.Var(firstOf(&m.Space, "tensor", "flat"), "space", "keep a page's components apart, or pool them")
	f.Var(firstOf(&m.Features, "rich", "paper"), "features", "Forage's terms, or the paper's")
	f.Var(firstOf(&m.Weight, "tfidf", "authority"), "weight", "how terms are weighted")
	f.Var(firstOf(&m.Reduce, "auto", "paper", "features", "none"), "reduce", "how the training set is reduced")
	f.Var(firstOf(&m.Select, "hits", "chi2", "infogain"), "select", "how terms are ranked for reduction")
	f.Var(&subset{&m.Semantic, []string{"url", "title", "anchor"}}, "semantic", "extend a `LIST` out of url, title and anchor with WordNet concepts")
	f.Var(number(&m.HubThreshold), "hub-threshold", "reduction drops pages whose hub score is under `X` times the mean")
	f.Var(number(&m.AuthorityThreshold), "authority-threshold", "reduction drops terms whose authority is under `X` times the mean")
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
