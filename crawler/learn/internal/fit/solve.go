package main

import (
	"math"
	"strings"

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
	if row >= len(lesson.Rows) {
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

// fit replaces the weights of each regression that has cases, if its name has a prefix.
func (c cases) fit(prefix string) {
	for name, r := range c {
		if !strings.HasPrefix(name, prefix) {
			continue
		}
		byName := map[string]float32{}
		weights := r.solve(params.Regression{Name: name, Features: r.Features}.Weights())
		if strings.HasPrefix(name, "links") {
			r.raiseHarvest(weights)
		} else {
			r.raiseF1(weights)
		}
		if strings.HasPrefix(name, "verdicts") {
			r.temper(weights)
		}
		for i, w := range weights {
			byName[r.Features[i]] = float32(math.Round(100*w) / 100)
		}
		params.Fitted[name] = byName
	}
}

// solve is Newton's method on the logistic loss with a ridge. No step moves a weight by more than longestStep.
func (r *rows) solve(from []float32) []float64 {
	const rounds, longestStep, done, ridge = 25, 2, 0.005, 3
	n := len(from)
	w := make([]float64, n)
	for i := range w {
		w[i] = float64(from[i])
	}
	for range rounds {
		system := r.curvature(w)
		for i := range n {
			system[i][i] += ridge
			system[i][n] += ridge * w[i]
		}
		step := solveSymmetric(system)
		longest := 0.0
		for _, x := range step {
			longest = max(longest, math.Abs(x))
		}
		for i := range w {
			w[i] -= step[i] * min(1, longestStep/longest)
		}
		if longest < done {
			break
		}
	}
	return w
}

// curvature is the upper half of the loss's Hessian, with its gradient as one more column.
func (r *rows) curvature(w []float64) [][]float64 {
	n := len(w)
	system, x := make([][]float64, n), make([]float64, n)
	for i := range system {
		system[i] = make([]float64, n+1)
	}
	for k, values := range r.Values {
		var odds float64
		for i, value := range values {
			x[i] = float64(value)
			odds += w[i] * x[i]
		}
		p, weight := 1/(1+math.Exp(-odds)), float64(r.Weights[k])
		for i, row := range system {
			if x[i] == 0 {
				continue
			}
			row[n] += weight * (p - float64(r.Targets[k])) * x[i]
			for j, scale := i, weight*p*(1-p)*x[i]; j < n; j++ {
				row[j] += scale * x[j]
			}
		}
	}
	return system
}

// solveSymmetric eliminates a positive definite system, of which it reads the upper half and the last column.
func solveSymmetric(system [][]float64) []float64 {
	n := len(system)
	for i, pivot := range system {
		for k := i + 1; k < n; k++ {
			for j, factor := k, pivot[k]/pivot[i]; j <= n; j++ {
				system[k][j] -= factor * pivot[j]
			}
		}
	}
	x := make([]float64, n)
	for i := n - 1; i >= 0; i-- {
		x[i] = system[i][n]
		for j := i + 1; j < n; j++ {
			x[i] -= system[i][j] * x[j]
		}
		x[i] /= system[i][i]
	}
	return x
}
