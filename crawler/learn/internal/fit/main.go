// Fit finds the weights that learning starts from.
//
// It crawls each task of a suite in a simulation, with the weights in use, and prints the share found, the F1 of the
// labels, and how many of the pages that score 0.9 or more are wanted. Each pass then fits the link model and the
// verdicts on those crawls, and the teacher on snapshots of them, against the true labels. Other weights make other
// crawls, so it takes a few passes to settle.
//
//	go run ./crawler/learn/internal/fit --data DIR --passes 2 -o crawler/learn/internal/params/fitted.json
//	go run ./crawler/learn/internal/fit --data DIR --passes 1 --leave-out "wiki,more wiki,broad wiki"
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/learn/internal/params"
)

type settings struct {
	data, suite, vectors, only, ways, leaveOut, regressions, output string
	passes                                                          int
	each                                                            bool
}

type fitter struct {
	tasks       []*task
	outcomes    []outcome       // by task
	leftOut     map[string]bool // the sets that are scored, but not fitted on
	regressions string          // how the names start of those to fit
	byTask      bool
	stdout      io.Writer
}

func main() {
	var s settings
	flag.StringVar(&s.data, "data", ".", "the `folder` with the suite's archives and label files")
	flag.StringVar(&s.suite, "suite", "crawler/learn/internal/fit/testdata/suite.json", "the `file` of tasks")
	flag.StringVar(&s.vectors, "vectors", "", "a `folder` of word vectors; without one, their weights are fitted to 0")
	flag.StringVar(&s.only, "only", "", "use only these `sets`, with commas between them")
	flag.StringVar(&s.ways, "ways", "", "use only the tasks that ask in these `ways`, such as words,sentence")
	flag.BoolVar(&s.each, "each", false, "report on every task, and not on the means")
	flag.StringVar(&s.leaveOut, "leave-out", "", "score these `sets`, but fit without them")
	flag.StringVar(&s.regressions, "fit", "", "fit only the regressions whose names have this `start`, such as \"pages from words\"")
	flag.StringVar(&s.output, "o", "", "write the weights to this `file`")
	flag.IntVar(&s.passes, "passes", 0, "how many times to fit; 0 only scores the weights in use")
	flag.Parse()
	if err := run(context.Background(), s, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, s settings, stdout io.Writer) error {
	f, err := newFitter(s, stdout)
	if err != nil {
		return err
	}
	for range s.passes {
		if err := f.crawl(ctx, f.isFitted); err != nil {
			return err
		}
		f.fitOnCrawls()
		if err := f.fitTeacher(ctx); err != nil {
			return err
		}
	}
	isScored := func(t *task) bool { return s.leaveOut == "" || !f.isFitted(t) }
	if err := f.crawl(ctx, isScored); err != nil || s.output == "" {
		return err
	}
	text, err := json.MarshalIndent(params.Fitted, "", "\t")
	if err != nil {
		return err
	}
	return os.WriteFile(s.output, append(text, '\n'), 0o644)
}

// among tests for the names in a list with commas. An empty list has them all.
func among(list string) func(string) bool {
	return func(name string) bool { return list == "" || slices.Contains(strings.Split(list, ","), name) }
}

func newFitter(s settings, stdout io.Writer) (*fitter, error) {
	tasks, err := readSuite(s.suite, s.data, among(s.only))
	if err != nil {
		return nil, err
	}
	tasks = slices.DeleteFunc(tasks, func(t *task) bool { return !among(s.ways)(t.way) })
	f := &fitter{tasks: tasks, outcomes: make([]outcome, len(tasks)), leftOut: map[string]bool{}, regressions: s.regressions, byTask: s.each, stdout: stdout}
	for name := range strings.SplitSeq(s.leaveOut, ",") {
		f.leftOut[name] = true
	}
	if s.vectors == "" {
		return f, nil
	}
	meanings, err := vectors.Open(s.vectors)
	for _, t := range tasks {
		t.goal.Vectors = meanings
	}
	return f, err
}

func (f *fitter) isFitted(t *task) bool { return !f.leftOut[t.set] }

// crawl runs the tasks that pass a test, and reports on them.
func (f *fitter) crawl(ctx context.Context, test func(*task) bool) error {
	err := f.each(test, func(i int, t *task) (err error) {
		f.outcomes[i], err = t.run(ctx)
		return err
	})
	if err == nil {
		f.report("crawls", test, f.outcomes)
	}
	return err
}

// fitOnCrawls fits the link model and the verdicts.
func (f *fitter) fitOnCrawls() {
	all := cases{}
	for i, t := range f.tasks {
		if f.isFitted(t) {
			all.join(f.outcomes[i].Cases, t.weight)
		}
	}
	all.fit(f.regressions)
}

// each works on the tasks that pass a test, on every core.
func (f *fitter) each(test func(*task) bool, work func(int, *task) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, t := range f.tasks {
		if test(t) {
			group.Go(func() error { return work(i, t) })
		}
	}
	return group.Wait()
}

// report prints the means of each set and way of asking.
func (f *fitter) report(title string, test func(*task) bool, outcomes []outcome) {
	var names []string
	groups := map[string][]outcome{}
	for i, t := range f.tasks {
		if !test(t) {
			continue
		}
		name := t.set + ", " + t.way
		if f.byTask {
			name += ", " + cmp.Or(t.goal.Topic, t.name)
		}
		if groups[name] == nil {
			names = append(names, name)
		}
		groups[name] = append(groups[name], outcomes[i])
	}
	fmt.Fprintf(f.stdout, "%-28s found  F1     right at 0.9\n", title)
	for _, name := range names {
		var found, f1 float64
		var sure tally
		for _, o := range groups[name] {
			found, f1, sure = found+o.Found, f1+o.F1, tally{sure.Right + o.Sure.Right, sure.All + o.Sure.All}
		}
		n := float64(len(groups[name]))
		fmt.Fprintf(f.stdout, "%-28s %.3f  %.3f  %.0f of %.0f\n", name, found/n, f1/n, sure.Right, sure.All)
	}
}
