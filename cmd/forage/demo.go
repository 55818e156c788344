package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store"
)

const demoPages = 300

func demoCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Try Forage on a small generated web, with no network",
		Long: `Crawl a small generated web for one subject, once breadth first and once steered, and compare
what the two fetched with the pages' true subjects. It needs no network and no files.

The steered crawl stays in a folder, to try the other commands on, and its wanted pages are
exported to wanted.jsonl there. The next demo replaces both.`,
		Example: `  forage demo
  forage status --dir demo-crawl`,
		Args:              noArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			found, err := runDemo(cmd.Context(), dir, cmd.OutOrStdout())
			if err != nil {
				return err
			}
			if err := exportDemo(cmd.Context(), dir); err != nil {
				return err
			}
			console.Say("")
			printSteps(console.Say, demoSteps(control.Location{Dir: dir}, found))
			return nil
		},
	}
	cmd.Flags().StringVar(&dir, "dir", "demo-crawl", "the folder `DIR` for the demo's crawl")
	return cmd
}

// demo is a subject to look for, on a web that knows the truth about its pages.
type demo struct {
	web     *replay.Web
	subject string
}

// runDemo gives the URLs that the steered crawl fetched and that are truly on the subject.
func runDemo(ctx context.Context, dir string, stdout io.Writer) (found []string, err error) {
	web := session.DemoWeb()
	d := demo{web, web.Subjects()[0]}
	if err := eraseEarlierDemo(ctx, dir); err != nil {
		return nil, err
	}
	s, err := session.Open(ctx, control.Location{Dir: dir}, d.describe)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	d.introduce(s.Options)

	baseline := s.Options
	baseline.Breadth = true
	memory := store.Memory()
	defer memory.Close()
	breadth, err := d.crawl(ctx, &baseline, "Breadth first: ", func(ctx context.Context) (crawler.Result, error) {
		return crawler.Run(ctx, memory, baseline)
	})
	if err != nil {
		return nil, err
	}
	steered, err := d.crawl(ctx, &s.Options, "Forage: ", s.Run)
	if err != nil {
		return nil, err
	}
	console.Clear()

	fmt.Fprintf(stdout, "Pages about %s, of the %d that each crawl fetched:\n", d.subject, demoPages)
	fmt.Fprintln(stdout, harvestBar("Breadth first", breadth))
	fmt.Fprintln(stdout, harvestBar("Forage", steered))
	console.Say("")
	return steered, nil
}

// exportDemo runs the export that a user would type.
func exportDemo(ctx context.Context, dir string) error {
	export := exportCommand()
	export.SilenceErrors, export.SilenceUsage = true, true
	export.SetArgs([]string{"--dir", dir, "--label", "relevant", "--content", "markdown", "-o", filepath.Join(dir, "wanted.jsonl")})
	return export.ExecuteContext(ctx)
}

// describe gives the crawl that introduce prints.
func (d demo) describe(spec *session.Spec) error {
	spec.Demo = true
	spec.Seeds = d.web.Seeds(d.subject, 1)
	spec.Goal.Topic = d.web.Topic(d.subject)
	spec.MaxPages = demoPages
	spec.Delay = crawler.NoDelay
	return nil
}

// eraseEarlierDemo makes room in dir, unless it holds any other crawl.
func eraseEarlierDemo(ctx context.Context, dir string) error {
	s, err := control.Own(ctx, control.Location{Dir: dir}, true)
	if err != nil {
		return err
	}
	saved, loadErr := session.Saved(ctx, s)
	counts, err := s.Counts(ctx)
	if err := errors.Join(loadErr, err, s.Close()); err != nil {
		return err
	}
	if !saved.Demo && (len(saved.Seeds) > 0 || counts.Pages+counts.Queued > 0) {
		return usagef("the folder %q holds a crawl of your own; give the demo another with --dir", dir)
	}
	return store.Erase(dir)
}

func (d demo) introduce(options crawler.Options) {
	total, counts := 0, d.web.Counts()
	for _, n := range counts {
		total += n
	}
	console.Say(fmt.Sprintf("A generated web has %s on %s. %s (%s) are about %s.",
		terminal.Count(total, "page"), terminal.Count(len(d.web.Subjects()), "subject"),
		terminal.Number(counts[d.subject]), percent(counts[d.subject], total), d.subject))
	console.Say("Forage is given only a home page and a few words, as if you had typed:")
	console.Say(fmt.Sprintf("  forage crawl %s --topic %q", options.Seeds[0], options.Goal.Topic))
	console.Say("")
}

// crawl gives the URLs that a run with the options fetched and that are truly on the subject.
func (d demo) crawl(ctx context.Context, options *crawler.Options, name string, run func(context.Context) (crawler.Result, error)) (found []string, err error) {
	options.OnProgress = func(p crawler.Progress) { console.Update(name + progressLine(p)) }
	options.OnPage = func(page crawler.Page) {
		if d.web.Label(page.URL) == d.subject {
			found = append(found, page.URL)
		}
	}
	result, err := run(ctx)
	if err = cmp.Or(err, ctx.Err()); err == nil && result.Stop != crawler.StopMaxPages {
		err = fmt.Errorf("the demo stopped early: %s", result.Reason)
	}
	return found, err
}

func harvestBar(name string, found []string) string {
	const width = 40
	filled := (len(found)*width + demoPages/2) / demoPages
	return fmt.Sprintf("  %-13s  %s%s  %3d (%s)", name, strings.Repeat("█", filled), strings.Repeat("·", width-filled), len(found), percent(len(found), demoPages))
}

func demoSteps(location control.Location, found []string) []step {
	at := locationArgument(location)
	steps := []step{
		{"forage status" + at, "what the crawl holds"},
		{"forage find" + at + ` "honey from a hive"`, "ask it a question"},
		{"forage ui" + at, "browse, and correct labels"},
		{"forage export" + at + " --label relevant -o pages.csv", "take the wanted pages in another format"},
		{fmt.Sprintf("forage crawl%s --max-pages %d", at, 2*demoPages), "go on"},
	}
	if len(found) > 0 {
		shortest := slices.MinFunc(found, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
		steps = append(steps, step{"forage explain" + at + " " + terminal.ShellWord(shortest), "why it got its label"})
	}
	return steps
}
