package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler/judge"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store/corpus"
)

// addJudgeFlags adds those of a crawl's flags that name a judge.
func addJudgeFlags(cmd *cobra.Command, settings *configs.Crawl) {
	for _, section := range settings.Sections() {
		addFlags(cmd, section.Flags, "judge", "judge-url", "judge-budget")
	}
}

// openJudge gives the judge that the flags name, once it has accepted the key, or nil if they name none.
func openJudge(ctx context.Context, settings *configs.Crawl, progress *terminal.Progress) (*judge.Judge, error) {
	o := settings.Judge
	if err := completeJudge(&o, settings); err != nil || o.Model == "" {
		return nil, usage(err)
	}
	j, err := judge.New(o)
	var warning string
	if err == nil {
		warning, err = j.Greet(ctx)
	}
	if err != nil {
		return nil, usagef("--judge: %w", advise(err, settings.Location))
	}
	progress.Say(announceJudge(o))
	if warning != "" {
		progress.Say(sentence(warning))
	}
	return j, nil
}

// writeJudged has the judge teach a sample of the input, and then labels all of it.
func writeJudged(cmd *cobra.Command, job *rowJob, j *judge.Judge, goal learn.Goal) error {
	defer j.Close()
	sample, err := samplePages(cmd.Context(), job.in, func(page *corpus.Page) *corpus.Page { return page })
	if err != nil {
		return err
	}
	lesson, err := j.Teach(cmd.Context(), goal, sample, judge.Crawl{
		OnRound: func(read, budget int) { job.progress.Update(judgingLine(read, budget)) },
	})
	if err != nil {
		return err
	}
	job.progress.Say("The judge " + describeJudge(lesson.Report) + ".")
	if trouble := lesson.Report.Trouble; trouble != "" {
		job.progress.Say(sentence(trouble))
	}
	if lesson.Classifier == nil && len(sample) > 0 {
		return errors.New("the input has too few words to learn from")
	}
	return job.write(cmd, lesson.Model.Analyzer(), lesson.Label)
}
