package main

import (
	"context"
	"fmt"

	"github.com/forage/forage/crawler/embedding"
	"github.com/forage/forage/extract"
)

// adviseLanguage names the model to use if the vectors know only English, and the topic or most of the latest pages
// are in another language.
func (r *crawlRun) adviseLanguage(ctx context.Context, lastPage uint64) error {
	const sample = 500
	goal := r.Options.Goal
	if goal.Vectors == nil || !goal.Vectors.EnglishOnly() {
		return nil
	}
	pages, err := r.Store.ScanPages(ctx, max(lastPage, sample)-sample, sample, 0)
	if err != nil {
		return err
	}
	languages, foreign := map[string]int{}, 0
	for i := range pages {
		if language := pages[i].Page.Language; isForeign(language) {
			languages[language]++
			foreign++
		}
	}
	var what string
	switch topic := extract.LanguageOfPhrase(goal.Topic); {
	case 2*foreign > len(pages):
		what = fmt.Sprintf("Most pages are in another language (%s)", byCount(languages)[0])
	case isForeign(topic):
		what = fmt.Sprintf("The topic is in another language (%s)", topic)
	default:
		return nil
	}
	r.Say(what + " than the word vectors, which know only English. For the next crawl, give --embedding " + embedding.Multilingual)
	return nil
}

func isForeign(language string) bool { return language != "" && language != "en" }
