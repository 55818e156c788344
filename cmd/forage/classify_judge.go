package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler/judge"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store/corpus"
)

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
	sample, err := samplePages(cmd.Context(), job.in, func(page *corpus.Page) *corpus.Page { return page })
	if err != nil {
		return err
	}
	lesson, err := j.Teach(cmd.Context(), goal, sample, judge.Crawl{
		OnRound: func(read, budget int) { console.Update(judgingLine(read, budget)) },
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
