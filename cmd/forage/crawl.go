package main

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/dashboard"
	"github.com/forage/forage/cmd/internal/service"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store/corpus"
)

func crawlCommand() *cobra.Command {
	settings := configs.NewCrawl()
	var out output
	settings.Sections = append(settings.Sections, configs.Section{Title: "What to write", Flags: out.crawlFlags()})
	cmd := &cobra.Command{
		Use:   "crawl [URL...]",
		Short: "Crawl from seeds toward the pages you want, or resume a crawl",
		Long: `Crawl from the seed URLs, learn what you are looking for on the way, and steer toward it.

Seeds alone ask for more pages like them. With --topic, --labels or --model, the seeds are
only where to start. robots.txt is obeyed and each host is paced.

Ctrl-C stops the crawl, and crawl on the same folder resumes it. Flags that you give replace
the saved ones, and the rest stay. Secrets (--header, --cookies, passwords in URLs) are never
saved, so give them each time.`,
		Example: `  forage crawl a.example/bees b.example/hives       # more pages like these
  forage crawl a.example --topic "bees beekeeping"  # pages about this
  forage crawl a.example --topic bees -o bees.jsonl # and write them as they come
  forage crawl a.example/docs/ --all --scope path   # one section of a site, whole
  forage crawl --seeds sites.txt --labels examples.csv --target course --scope domain
  forage crawl --max-pages 5000                     # resume, with a larger budget
  forage crawl --refresh                            # later, bring it up to date`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			settings.Seeds = args
			err := readSettings(settings)
			run := crawlRun{cmd: cmd, settings: settings, narrator: newNarrator(settings)}
			if err == nil {
				err = run.crawl(&out)
			}
			return run.end(run.result, advise(err, settings.Location))
		},
	}
	addSections(cmd, settings)
	return cmd
}

// crawlRun is one run of the crawl command.
type crawlRun struct {
	*narrator
	*service.Crawl // once it is open

	cmd      *cobra.Command
	settings *configs.Crawl
	output   *crawlOutput      // nil without -o
	ui       *dashboard.Server // nil without --ui

	pagesReported int // by the last report, or at the start

	advisedLanguage bool

	result  crawler.Result
	failure error // of the last run, if the crawl stayed up after it
}

func (r *crawlRun) crawl(flags *output) (err error) {
	ctx, stop := context.WithCancel(r.cmd.Context())
	defer stop()
	if r.settings.UI != "" {
		if r.ui, err = listenUI(r.settings.UI, r.settings.Location); err != nil {
			return err
		}
		defer r.ui.Close()
	}
	if r.output, err = openCrawlOutput(r.cmd, flags, r.settings); err != nil {
		return err
	}
	if r.output != nil {
		defer func() { err = errors.Join(err, r.output.Close()) }()
	}
	if r.Crawl, err = new(service.Service).Open(ctx, r.settings.Location, r.describe, r.events(ctx)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	if r.output != nil {
		if err := r.output.attach(ctx, r.Session, stop); err != nil {
			return err
		}
	}

	r.announce()
	if r.ui == nil {
		err = r.Run(ctx, false)
	} else {
		r.Say("Dashboard: " + r.ui.URL())
		err = r.ui.Host(ctx, r.Crawl)
	}
	if err != nil || !r.stays() {
		return err
	}
	return errors.Join(r.failure, r.finishOutput(ctx)) // with all that the user has taught
}

// stays reports whether the process outlasts the crawl's stops.
func (r *crawlRun) stays() bool { return r.ui != nil || r.Options.Every > 0 }

// describe is the command's session.Describe.
func (r *crawlRun) describe(spec *session.Spec) error {
	spec.Input = corpus.Options{OpenCrawl: openCrawlInput, Stdin: r.cmd.InOrStdin(), Progress: func(_ bool, pages int) {
		r.Update("reading --examples: " + terminal.Count(pages, "page"))
	}}
	spec.Log = r.log
	spec.Download = true
	if err := r.settings.Apply(spec); err != nil {
		return err
	}
	return completeJudge(&spec.Judge, r.settings)
}

// events words what the crawl tells.
func (r *crawlRun) events(ctx context.Context) service.Events {
	fit := fitHeap()
	var early, languages sync.Once
	events := service.Events{
		Notice:   r.Say,
		Download: showDownload(r.Update),
		Judging:  func(read, budget int) { r.Update(judgingLine(read, budget)) },
		Budget:   r.reportBudget,
		Stopped:  func(result crawler.Result) error { return r.stopped(ctx, result) },
		Progress: func(p crawler.Progress) {
			fit()
			if p.Model == 0 && p.Pages > len(r.Spec.Seeds) {
				early.Do(func() { r.warnOfNoExamples(r.cmd.Context()) })
			}
			if p.Pages >= adviceAt {
				languages.Do(func() { _ = r.adviseLanguage(ctx, uint64(p.LastPage)) }) // the closing lines report a store's trouble
			}
			r.progress(p)
		},
	}
	if r.output != nil {
		events.Page = r.output.page
	}
	return events
}

// stopped reports a run. A process that stays up outlasts one that failed, unless it has neither a page to refresh nor a
// dashboard in which to mend that.
func (r *crawlRun) stopped(ctx context.Context, result crawler.Result) error {
	r.result = result
	if !r.stays() || r.ui == nil && result.Totals.Pages == 0 {
		if err := r.finishOutput(ctx); err != nil {
			return err
		}
		return r.report(ctx)
	}
	if r.output != nil && ctx.Err() == nil { // After Ctrl-C, finishOutput is about to.
		if err := r.output.update(context.WithoutCancel(ctx), r.cmd, r.Store, r.Progress); err != nil {
			return err
		}
	}
	r.failure = r.report(ctx)
	if ctx.Err() != nil {
		return nil
	}
	r.idle(result, r.NextPass(), r.failure)
	if r.Options.Every > 0 {
		r.failure = nil // The next pass tries again.
		r.Say("The next refresh is at " + r.NextPass().Local().Format(time.DateTime) + ". Ctrl-C stops it.")
	} else {
		r.Say("The dashboard stays up until Ctrl-C. Teach there, add seeds, or raise the budget and go on: " + r.ui.URL())
	}
	return nil
}

func (r *crawlRun) finishOutput(ctx context.Context) error {
	if r.output == nil {
		return nil
	}
	return r.output.finish(context.WithoutCancel(ctx), r.Store, r.Progress)
}
