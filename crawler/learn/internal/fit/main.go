// Fit finds every weight that learning starts from.
//
// It crawls each task of a suite in a simulation, with the weights in use, and prints the share found, the F1 of the
// labels, and how well the crawl knew what it had. Each pass then fits the link model and the verdicts on those
// crawls, and the teacher on snapshots of them, against the true labels. Other weights make other crawls, so it takes a
// few passes to settle. The outlook reads the links' chances, so it is fitted last, on crawls with the final weights.
// The same weights and data always give the same result.
//
//	go run ./crawler/learn/internal/fit --data DIR --passes 2 --write
//	go run ./crawler/learn/internal/fit --data DIR --passes 1 --leave-out "wiki,more wiki" --without place.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/learn/internal/params"
)

type settings struct {
	data, suite, cache    string
	english, multilingual string
	only, ways, model     string
	leaveOut              string
	regressions, without  string
	passes                int
	each, write, replay   bool
}

type fitter struct {
	settings
	tasks    []*task
	outcomes []outcome // by task
	senses   senses
	steps    map[string][]step // of each task's last crawl
	stdout   io.Writer
}

func main() {
	var s settings
	flag.StringVar(&s.data, "data", ".", "the `folder` with the suite's archives and label files")
	flag.StringVar(&s.suite, "suite", "crawler/learn/internal/fit/testdata/suite.json", "the `file` of tasks")
	flag.StringVar(&s.cache, "cache", "", "a `folder` that keeps the pages' vectors and the last crawls between runs")
	flag.StringVar(&s.english, "english", "", "the `folder` of the default model")
	flag.StringVar(&s.multilingual, "multilingual", "", "the `folder` of the multilingual model")
	flag.StringVar(&s.only, "only", "", "use only these `sets`, with commas between them")
	flag.StringVar(&s.ways, "ways", "", "use only the tasks that ask in these `ways`, such as words,sentence")
	flag.StringVar(&s.model, "model", "", "give every task this `model`: english, multilingual, table or none")
	flag.BoolVar(&s.each, "each", false, "report on every task, and not on the means")
	flag.StringVar(&s.leaveOut, "leave-out", "", "score these `sets`, but fit without them")
	flag.StringVar(&s.regressions, "fit", "", "fit only the regressions whose names have these `starts`, such as pages.words")
	flag.StringVar(&s.without, "without", "", "fit without the features whose keys have these `starts`, such as place.")
	flag.IntVar(&s.passes, "passes", 0, "how many times to fit the links and the teacher; 0 scores the weights in use")
	flag.BoolVar(&s.replay, "replay", false, "fit only the teacher, on the crawls in the cache")
	flag.BoolVar(&s.write, "write", false, "write the weights into the source, from the project's root")
	flag.Parse()
	f, err := newFitter(s, os.Stdout)
	if err == nil {
		err = errors.Join(f.run(context.Background()), f.saveCache())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func (f *fitter) run(ctx context.Context) error {
	if f.passes > 0 || f.replay {
		f.fitListings()
	}
	for range f.passes {
		if err := f.crawlAndFit(ctx, "links,verdicts"); err != nil {
			return err
		}
		if err := f.fitTeacher(ctx); err != nil {
			return err
		}
	}
	closing := func(ctx context.Context) error { return f.crawlAndFit(ctx, "verdicts,"+coverage) }
	if f.replay {
		closing = f.fitTeacher
	}
	if err := closing(ctx); err != nil {
		return err
	}
	if !f.write {
		return nil
	}
	ofListings := params.Fitted[listings]
	delete(params.Fitted, listings)
	if ofListings != nil {
		if err := writeJSON("extract/listing/fitted.json", ofListings); err != nil {
			return err
		}
	}
	return writeJSON("crawler/learn/internal/params/fitted.json", params.Fitted)
}

func writeJSON[T any](path string, value T) error {
	text, err := json.MarshalIndent(value, "", "\t")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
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
	f := &fitter{settings: s, tasks: tasks, outcomes: make([]outcome, len(tasks)), steps: map[string][]step{}, stdout: stdout}
	f.senses.byText = map[uint64][]byte{}
	if s.cache != "" {
		err = errors.Join(load(filepath.Join(s.cache, "senses"), &f.senses.byText), load(filepath.Join(s.cache, "steps"), &f.steps))
	}
	return f, errors.Join(err, f.openModels())
}

// openModels gives each task its set's model. A task whose model has no folder goes without.
func (f *fitter) openModels() (err error) {
	tables := map[string]*vectors.Table{}
	for name, folder := range map[string]string{"english": f.english, "table": f.english, "multilingual": f.multilingual} {
		if folder == "" {
			continue
		}
		if tables[name], err = vectors.Open(folder); err != nil {
			return err
		}
	}
	for _, t := range f.tasks {
		if f.model != "" {
			t.model = f.model
		}
		t.goal.Vectors = tables[t.model]
		if t.model != "table" {
			t.encoder, t.senses = t.goal.Vectors.Encoder(), &f.senses
		}
	}
	return nil
}

func (f *fitter) saveCache() (err error) {
	if f.cache == "" {
		return nil
	}
	if f.senses.added {
		err = save(filepath.Join(f.cache, "senses"), f.senses.byText)
	}
	return errors.Join(err, save(filepath.Join(f.cache, "steps"), f.steps))
}

func (f *fitter) isFitted(t *task) bool { return f.leaveOut == "" || !among(f.leaveOut)(t.set) }

// crawlAndFit runs every task, reports on them, and fits on their crawls the regressions whose names have these starts.
func (f *fitter) crawlAndFit(ctx context.Context, starts string) error {
	every := func(*task) bool { return true }
	err := f.forEach(every, func(i int, t *task) (err error) {
		f.outcomes[i], err = t.run(ctx)
		return err
	})
	if err != nil {
		return err
	}
	f.report("crawls", every, f.outcomes)
	all := cases{}
	for i, t := range f.tasks {
		f.steps[t.key] = f.outcomes[i].Steps
		if f.isFitted(t) {
			all.join(f.outcomes[i].Cases, t.weight)
		}
	}
	maps.DeleteFunc(all, func(name string, _ *rows) bool { return !startsWithAny(name, starts) })
	f.fit(all)
	return nil
}

// forEach works on the tasks that pass a test, on every core.
func (f *fitter) forEach(test func(*task) bool, work func(int, *task) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, t := range f.tasks {
		if test(t) {
			group.Go(func() error { return work(i, t) })
		}
	}
	return group.Wait()
}
