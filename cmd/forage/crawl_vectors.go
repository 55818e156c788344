package main

import (
	"context"
	"fmt"

	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/crawler/embedding"
	"github.com/forage/forage/extract"
)

// adviceAt is the size at which a running crawl is first looked at for its languages.
const adviceAt = 40

// adviseLanguage names, once, the model to use if the crawl's knows only English, and the topic or a quarter of the
// latest pages are in another language.
func (r *crawlRun) adviseLanguage(ctx context.Context, lastPage uint64) error {
	const sample = 500
	goal := r.Options.Goal
	if r.advisedLanguage || goal.Vectors == nil || !goal.Vectors.EnglishOnly() {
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
	case 4*foreign > len(pages):
		what = fmt.Sprintf("%s of the pages are in another language (%s)", percent(foreign, len(pages)), terminal.ByCount(languages)[0])
	case isForeign(topic):
		what = fmt.Sprintf("The topic is in another language (%s)", topic)
	default:
		return nil
	}
	r.advisedLanguage = true
	r.Say(what + " than the model, which knows only English. To go on with one that reads them: forage crawl" +
		locationArgument(r.settings.Location) + " --embedding " + embedding.MultilingualShort)
	return nil
}

func isForeign(language string) bool { return language != "" && language != "en" }
