package testbed

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
)

// Flags are the settings that every benchmark takes.
type Flags struct {
	WARC, Labels    string
	ExamplesFrom    string // COLUMN=VALUE
	Examples, Draws int
	SVG             string
}

// Register adds them to the program's flags.
func (f *Flags) Register(draws int) {
	flag.StringVar(&f.WARC, "warc", "", "the archive to crawl")
	flag.StringVar(&f.Labels, "labels", "", "the true labels of its pages; a page that is not listed is unwanted")
	flag.StringVar(&f.ExamplesFrom, "examples-from", "", "`COLUMN=VALUE` of the label file: these pages give the examples, and are not crawled")
	flag.IntVar(&f.Examples, "examples", 20, "examples of each label")
	flag.IntVar(&f.Draws, "draws", draws, "how many sets of seeds or examples to average over")
	flag.StringVar(&f.SVG, "svg", "", "draw the curves in this `FILE`")
}

// Main parses the flags and runs a benchmark until Ctrl-C. It exits if that fails.
func Main(name string, run func(context.Context) error) {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		os.Exit(1)
	}
}
