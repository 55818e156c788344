package main

import (
	"github.com/spf13/cobra"

	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler/embedding"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store/corpus"
)

// addWordFlags adds those of a crawl's flags that go with a topic.
func addWordFlags(cmd *cobra.Command, settings *configs.Crawl) {
	for _, section := range settings.Sections() {
		addFlags(cmd, section.Flags, "not", "describe", "embedding")
	}
}

// writeByWords learns a goal's words from a sample of the input, and then labels all of it. Word vectors add little to
// whole pages, so the default ones are used only if they are at hand.
func writeByWords(cmd *cobra.Command, job *rowJob, settings *configs.Crawl, goal learn.Goal) (err error) {
	named, spec := settings.Embedding != "", settings.Spec
	spec.Download, spec.OnNotice, spec.OnDownload = named, job.progress.Say, showDownload(job.progress.Update)
	if goal.Vectors, err = embedding.Open(cmd.Context(), spec.Embedding, spec.DownloadOptions()); err != nil && named {
		return usagef("--embedding: %w", adviseDownload(err))
	}
	docs, err := samplePages(cmd.Context(), job.in, func(page *corpus.Page) *extract.Doc { return page.Doc })
	if err != nil {
		return err
	}
	model, err := learn.FromPages(cmd.Context(), goal, docs)
	if err != nil {
		return err
	}
	labels := model.Classifier().Labels()
	return job.write(cmd, model.Analyzer(), func(page *corpus.Page) corpus.Verdict {
		return corpus.NewVerdict(labels, model.Predict(page.Doc), goal.Targets)
	})
}
