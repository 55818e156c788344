// Teach measures what the dashboard's questions are worth.
//
// It crawls an archive whose true labels are known, starting from a few examples from other sites. It then answers the
// Teach view's questions from those labels, and, on a copy of the same crawl, labels as many pages at random. Both are
// scored on the same pages: those that neither labelled.
//
//	go run ./cmd/bench/teach --warc webkb.warc.gz --labels webkb-labels.csv \
//		--examples-from university=misc --seeds department --target course
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"text/tabwriter"

	"github.com/forage/forage/cmd/bench/internal/testbed"
)

type settings struct {
	testbed.Flags
	seedLabel string
	target    string
	answers   int
	every     int
}

func main() {
	var s settings
	s.Register(3)
	flag.StringVar(&s.seedLabel, "seeds", "", "the crawl starts from the other pages with this `LABEL`")
	flag.StringVar(&s.target, "target", "", "the `LABEL` to steer toward; by default all but other")
	flag.IntVar(&s.answers, "answers", 100, "labels to give")
	flag.IntVar(&s.every, "every", 5, "answers between retrainings")
	testbed.Main("teach", func(ctx context.Context) error { return run(ctx, s, os.Stdout, os.Stderr) })
}

func run(ctx context.Context, s settings, stdout, stderr io.Writer) error {
	if s.WARC == "" || s.Labels == "" || s.seedLabel == "" || min(s.Examples, s.answers, s.every, s.Draws) < 1 {
		return errors.New("give --warc, --labels, --examples-from and --seeds, and counts of 1 or more; see --help")
	}
	w, err := openWorld(s)
	if err != nil {
		return err
	}
	defer w.Close()

	var mean []result
	for draw := range s.Draws {
		results, err := w.measure(ctx, draw, stderr)
		if err != nil {
			return err
		}
		if mean == nil {
			mean = make([]result, len(results))
		}
		for i, r := range results {
			mean[i].add(r, 1/float64(s.Draws))
		}
	}

	table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "answers\taccuracy: Teach\trandom\tmacro-F1: Teach\trandom\t")
	for _, r := range mean {
		fmt.Fprintf(table, "%d\t%.1f\t%.1f\t%.1f\t%.1f\t\n", r.answers, r.taught.accuracy, r.random.accuracy, r.taught.macroF1, r.random.macroF1)
	}
	if err := table.Flush(); err != nil || s.SVG == "" {
		return err
	}
	return os.WriteFile(s.SVG, drawCurves(mean), 0o666)
}
