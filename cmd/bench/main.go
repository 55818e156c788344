// Bench measures harvest: how many of the wanted pages a crawl finds in its first fetches.
//
// It crawls an archive whose true labels are known, once for each target and each way of choosing links: breadth
// first, scores inherited from the linking page, Forage's link model, and perfect knowledge of the labels. N is the
// number of wanted pages that exist, and each crawl fetches 2N.
//
//	go run ./cmd/bench --warc wiki.warc.gz --labels wiki-topics.csv --svg harvest.svg
//	go run ./cmd/bench --warc wiki.warc.gz --labels wiki-topics.csv --start URL --target birds --target 'food=food agriculture'
//	go run ./cmd/bench --warc webkb.warc.gz --labels webkb-labels.csv --examples-from university=misc \
//		--start department --target course --scope domain
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/cmd/bench/internal/testbed"
)

type settings struct {
	testbed.Flags
	targets   []string // LABEL, or LABEL=WORDS
	start     string   // a URL, or a label
	scope     string
	seeds     int
	firstDraw int
	compare   string
	vectors   string
}

func main() {
	var s settings
	s.Register(1)
	flag.Func("target", "a `LABEL` to look for, or LABEL=WORDS to give its topic (repeatable; by default every label but other)", func(v string) error {
		s.targets = append(s.targets, v)
		return nil
	})
	flag.StringVar(&s.start, "start", "", "start from this `URL`, or from the pages with this label, and look for the target by its words or examples")
	flag.StringVar(&s.scope, "scope", "web", "web, domain or host")
	flag.IntVar(&s.seeds, "seeds", 5, "without --start, how many wanted pages are the seeds")
	flag.IntVar(&s.firstDraw, "first-draw", 0, "the number of the first set; set 0 takes its seeds from the rows whose seed column says yes")
	flag.StringVar(&s.compare, "compare", "baselines", "what to run beside Forage: baselines, groups (Forage without each group of evidence) or none")
	flag.StringVar(&s.vectors, "vectors", "", "a `FOLDER` of word vectors, as forage download names it; by default none")
	testbed.Main("bench", func(ctx context.Context) error { return run(ctx, s, os.Stdout) })
}

func run(ctx context.Context, s settings, stdout io.Writer) error {
	switch {
	case s.WARC == "" || s.Labels == "" || min(s.seeds, s.Examples, s.Draws) < 1:
		return errors.New("give --warc and --labels, and counts of 1 or more; see --help")
	case s.ExamplesFrom != "" && s.start == "":
		return errors.New("--examples-from needs --start, to say where the crawl begins")
	}
	strategies, err := strategiesFor(s.compare)
	if err != nil {
		return err
	}
	bed, err := testbed.Open(s.WARC, s.Labels, s.ExamplesFrom)
	if err != nil {
		return err
	}
	defer bed.Close()
	tasks, err := s.tasks(ctx, bed)
	if err != nil {
		return err
	}
	if s.vectors != "" {
		table, err := vectors.Open(s.vectors)
		if err != nil {
			return err
		}
		for i := range tasks {
			tasks[i].options.Goal.Vectors = table
		}
	}
	results := make([]result, len(strategies))
	for i, strategy := range strategies {
		if results[i], err = measure(ctx, tasks, strategy); err != nil {
			return err
		}
	}
	if err := report(stdout, results); err != nil || s.SVG == "" {
		return err
	}
	return os.WriteFile(s.SVG, drawCurves(results), 0o644)
}

func report(w io.Writer, results []result) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\tfound in N\tin 2N\tlabel F1\t%s\n", strings.Join(results[0].targets, "\t"))
	for _, r := range results {
		fmt.Fprintf(table, "%s\t%.3f\t%.3f\t%.3f", r.name, r.curve[steps/2], r.curve[steps], r.f1)
		for _, target := range r.targets {
			fmt.Fprintf(table, "\t%.2f", r.byTarget[target])
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
}

func drawCurves(results []result) []byte {
	chart := testbed.Chart{
		Title: "Share of the wanted pages found", XTitle: "Pages fetched, where N wanted pages exist", YStep: 25,
		XTicks: []testbed.Tick{{At: 0, Name: "0"}, {At: steps / 2, Name: "N"}, {At: steps, Name: "2N"}},
	}
	colours := []string{testbed.Grey, testbed.Blue, testbed.Amber}
	for _, r := range results {
		curve := testbed.Curve{Name: r.name, Colour: testbed.Green}
		if r.name != forageName {
			curve.Colour, colours = colours[0], append(colours[1:], colours[0])
		}
		for step, found := range r.curve {
			curve.Points = append(curve.Points, [2]float64{float64(step), 100 * found})
		}
		chart.Curves = append(chart.Curves, curve)
	}
	return chart.SVG()
}
