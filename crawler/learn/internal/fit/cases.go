package main

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/params"
)

// cases are what each regression is fitted on, by its name.
type cases map[string]*rows

type rows struct {
	Features         []string
	Values           [][]float32
	Targets, Weights []float32
	Crawls           []int32 // which crawl, or moment of one, each case is from
}

func (c cases) add(lesson params.Lesson, row, moment int, target, weight float32) {
	if row >= len(lesson.Rows) || weight <= 0 {
		return
	}
	if c[lesson.Name] == nil {
		c[lesson.Name] = &rows{Features: lesson.Features}
	}
	r := c[lesson.Name]
	r.Crawls = append(r.Crawls, int32(moment))
	r.Values, r.Targets, r.Weights = append(r.Values, lesson.Rows[row]), append(r.Targets, target), append(r.Weights, weight)
}

// join adds one task's cases. They are scaled so that a task with many wanted pages counts for no more than one with few.
func (c cases) join(task cases, worth float32) {
	const wantedPages, fewWanted = 50, 0.02
	for name, more := range task {
		var wanted float32
		for i, weight := range more.Weights {
			wanted += weight * (more.Targets[i] + fewWanted)
		}
		if name == coverage {
			wanted = num.Sum(more.Weights)
		}
		if c[name] == nil {
			c[name] = &rows{Features: more.Features}
		}
		r, crawl := c[name], int32(0)
		if len(r.Crawls) > 0 {
			crawl = r.Crawls[len(r.Crawls)-1] + 1
		}
		r.Values, r.Targets = append(r.Values, more.Values...), append(r.Targets, more.Targets...)
		for i, weight := range more.Weights {
			if i > 0 && more.Crawls[i] != more.Crawls[i-1] {
				crawl++
			}
			r.Weights, r.Crawls = append(r.Weights, weight*worth*wantedPages/wanted), append(r.Crawls, crawl)
		}
	}
}

// The regressions that stand alone.
const (
	coverage = "coverage"
	listings = "listing"
)

// fit replaces the weights of each regression that has cases and is chosen.
func (f *fitter) fit(c cases) {
	var solving sync.WaitGroup
	var storing sync.Mutex
	for name, r := range c {
		if !startsWithAny(name, f.regressions) && f.regressions != "" {
			continue
		}
		solving.Go(func() {
			weights := f.solve(name, r)
			storing.Lock()
			defer storing.Unlock()
			params.Fitted[name] = byKey(r.Features, weights)
			if name == coverage {
				params.Fitted[coverage+".interval"] = byKey([]string{"low", "high"}, r.interval(weights))
			}
		})
	}
	solving.Wait()
}

func (f *fitter) solve(name string, r *rows) []float32 {
	const far = 30
	kind, _, _ := strings.Cut(name, ".")
	f1 := func(likelihood float32) loss { return func(odds []float32) []float32 { return r.f1(odds, likelihood) } }
	p := problem{rows: r, loss: f1(0.06), ridge: 3, steps: 200}
	for _, key := range r.Features {
		lower, upper := float32(-far), float32(far)
		if (kind == "pages" || kind == "verdicts" || strings.HasSuffix(name, ".wanted")) && !strings.HasPrefix(key, params.Level) {
			lower = 0
		}
		if startsWithAny(key, f.without) {
			lower, upper = 0, 0
		}
		p.lower, p.upper = append(p.lower, lower), append(p.upper, upper)
	}
	switch {
	case kind == "links":
		p.loss, p.ridge = r.order(), 8
	case kind == coverage, kind == listings, strings.HasSuffix(name, ".0"): // these chances are taken as they stand
		p.loss, p.steps = r.likelihood, 400
	case strings.HasPrefix(name, "pages.labels"): // few tasks, whose users go by the order of the best pages
		p.loss, p.ridge = f1(0.3), 1
	case kind == "pages":
		p.ridge = 10
	}
	weights := p.solve()
	switch kind {
	case "links":
		r.level(weights)
	case "verdicts":
		r.temper(weights)
	}
	return weights
}

// interval is what must be added to the log-odds of an estimated share for one true share in ten to lie under, and over.
func (r *rows) interval(weights []float32) []float32 {
	const edge = 0.02 // a share this near to 0 or 1 is not told from them
	errors := r.odds(weights)
	for k, odds := range errors {
		errors[k] = num.Odds(num.Clamp(r.Targets[k], edge, 1-edge)) - odds
	}
	slices.Sort(errors)
	return []float32{errors[len(errors)/10], errors[len(errors)*9/10]}
}

func byKey(keys []string, weights []float32) map[string]float32 {
	named := map[string]float32{}
	for i, w := range weights {
		named[keys[i]] = float32(math.Round(100*float64(w))/100) + 0
	}
	return named
}

// startsWithAny takes a list of prefixes with commas between them.
func startsWithAny(name, prefixes string) bool {
	return prefixes != "" && slices.ContainsFunc(strings.Split(prefixes, ","), func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
