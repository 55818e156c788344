package crawler_test

import (
	"context"
	"fmt"
	"log"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/store"
)

// Crawl for a topic, with a callback for each labelled page. To crawl the real web, leave out Fetch and Delay. To keep
// the crawl, use store.Open.
func ExampleRun() {
	web := replay.Generate(replay.WebOptions{})
	crawl := store.Memory()
	defer crawl.Close()

	var corpus []string
	result, err := crawler.Run(context.Background(), crawl, crawler.Options{
		Seeds:    web.Seeds("beekeeping", 3),
		Goal:     learn.Goal{Topic: "bees beekeeping honey"},
		MaxPages: 60,
		Fetch:    fetch.Options{Transport: web},
		Delay:    crawler.NoDelay,
		OnPage: func(page crawler.Page) {
			if page.Verdict.Wanted {
				corpus = append(corpus, page.Doc.Text)
			}
		},
	})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println("Stopped because", result.Reason)
	fmt.Println("Found pages about bees:", len(corpus) > 10)
	// Output:
	// Stopped because it reached its page budget of 60
	// Found pages about bees: true
}
