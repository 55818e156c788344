package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/judge"
	"github.com/forage/forage/crawler/judge/ledger"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store/corpus"
)

// completeJudge adds what the environment says of a judge, under the names that OpenAI's own clients read.
func completeJudge(o *judge.Options, settings *configs.Crawl) error {
	if o.Model == "" && !settings.Given("judge") {
		for _, flag := range []string{"judge-url", "judge-budget"} {
			if settings.Given(flag) {
				return fmt.Errorf("--%s needs --judge MODEL", flag)
			}
		}
	}
	if o.Model != "" {
		o.UseKey(os.Getenv("OPENAI_API_KEY"), os.Getenv("OPENAI_BASE_URL"), settings.Given("judge-url"))
	}
	return nil
}

func announceJudge(o judge.Options) string {
	return fmt.Sprintf("The judge is %s, at %s. It is sent the text of at most %s.", o.Model, o.URL, terminal.Count(o.Budget, "page"))
}

func judgingLine(read, budget int) string {
	return fmt.Sprintf("the judge has read %s of at most %s", terminal.Number(read), terminal.Count(budget, "page"))
}

func describeJudge(r *ledger.Report) string {
	text := fmt.Sprintf("%s has read %s of %s, for %s tokens in and %s out", r.Model, terminal.Number(r.Pages),
		terminal.Count(r.Budget, "page"), terminal.Number(r.TokensIn), terminal.Number(r.TokensOut))
	if r.Unanswered > 0 {
		text += fmt.Sprintf("; it gave no answer on %s more", terminal.Number(r.Unanswered))
	}
	if r.Checks > 0 {
		text += fmt.Sprintf("; the classifier agreed with it on %d of %s", r.Agreed, terminal.Count(r.Checks, "spot check"))
	}
	if r.Standing == ledger.OnTrial && r.Checks > 0 && r.Trouble == "" {
		text += "; its labels wait for more checks"
	}
	return text
}

// sentence makes one of a message that begins in lower case.
func sentence(message string) string {
	return strings.ToUpper(message[:1]) + message[1:] + "."
}

// reportTeaching says what the judge did, and whether the crawl needs teaching.
func (r *crawlRun) reportTeaching(s *control.Status) {
	if r.Spec.Judge.Model != "" && s.Judge != nil {
		reportJudge(r.Say, s.Judge)
	}
	if s.Advice != nil {
		r.Say(s.Advice.Text + " " + howToTeach(s, locationArgument(r.settings.Location)))
	}
}

func reportJudge(say func(string), report *ledger.Report) {
	say("The judge " + describeJudge(report) + ".")
	if report.Trouble != "" {
		say(sentence(report.Trouble))
	}
}

func howToTeach(s *control.Status, at string) string {
	if s.Advice.Kind == control.NoExamples {
		return howToAim(at)
	}
	how := "Give them in the Teach view of forage ui" + at
	switch {
	case s.Judge == nil:
		how += ", or let a language model: forage crawl" + at + " --judge MODEL --judge-url URL"
	case s.Judge.Standing == ledger.Trusted && s.Judge.Pages >= s.Judge.Budget && s.Judge.Budget < judge.MaxBudget:
		how += fmt.Sprintf(", or let the judge read more: forage crawl%s --judge-budget %d", at, min(2*s.Judge.Pages, judge.MaxBudget))
	}
	return how
}

func howToAim(at string) string {
	return "Give a topic with forage crawl" + at + " --topic WORDS, which labels the stored pages too, or keep every page with --all in another --dir."
}

// warnOfNoExamples says so early in a run if nothing can be labelled, and leaves any error to the closing report.
func (r *crawlRun) warnOfNoExamples(ctx context.Context) {
	if s, err := inspect.New(r.Store).Status(ctx); err == nil && s.Advice != nil && s.Advice.Kind == control.NoExamples {
		r.Say(s.Advice.Text + " " + howToAim(locationArgument(r.settings.Location)))
	}
}

// openJudge gives the judge that the flags name, once it has accepted the key, or nil if they name none.
func openJudge(ctx context.Context, settings *configs.Crawl) (*judge.Judge, error) {
	o := settings.Judge
	if err := completeJudge(&o, settings); err != nil || o.Model == "" {
		return nil, usage(err)
	}
	var err error
	if o.Answers, err = answersFolder(); err != nil {
		console.Say(fmt.Sprintf("The judge's answers cannot be kept, so another run pays for them again: %v.", err))
	}
	j, err := judge.New(o)
	var warning string
	if err == nil {
		warning, err = j.Greet(ctx)
	}
	if err != nil {
		return nil, usagef("--judge: %w", advise(err, settings.Location))
	}
	console.Say(announceJudge(o))
	if warning != "" {
		console.Say(sentence(warning))
	}
	return j, nil
}

// answersFolder makes the folder where classify keeps what it has paid for.
func answersFolder() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "forage", "judge")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return dir, nil
}

// writeJudged has the judge teach a sample of the input, and then labels all of it.
func writeJudged(cmd *cobra.Command, job *rowJob, j *judge.Judge, goal learn.Goal) error {
	defer j.Close()
	sample, err := samplePages(cmd.Context(), job.in, func(page *corpus.Page) *corpus.Page {
		page.Response = corpus.TextOnly(page.Response)
		return page
	})
	if err != nil {
		return err
	}
	lesson, err := j.Teach(cmd.Context(), goal, sample, judge.Crawl{
		OnNotice: func(notice string) { console.Say(sentence(notice)) },
		OnRound:  func(read, budget int) { console.Update(judgingLine(read, budget)) },
	})
	if err != nil {
		return err
	}
	reportJudge(console.Say, lesson.Report)
	if lesson.Classifier == nil && len(sample) > 0 {
		return errors.New("the input has too few words to learn from")
	}
	return job.write(cmd, lesson.Model.Analyzer(), lesson.Label)
}
