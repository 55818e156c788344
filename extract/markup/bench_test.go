package markup_test

import (
	"os"
	"testing"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/markup"
	"github.com/forage/forage/store/corpus"
)

// BenchmarkRecords reads the recipes on the pages of the WARC file that FORAGE_BENCH_WARC names.
func BenchmarkRecords(b *testing.B) {
	path := os.Getenv("FORAGE_BENCH_WARC")
	if path == "" {
		b.Skip("set FORAGE_BENCH_WARC")
	}
	var pages []markup.Page
	for capture, err := range corpus.ReadWARC(path) {
		if err != nil {
			b.Fatal(err)
		}
		pages = append(pages, markup.Page{URL: capture.URL, Source: extract.UTF8(capture.Response.Header, capture.Response.Body)})
	}
	for i := 0; b.Loop(); i++ {
		page := pages[i%len(pages)]
		page.Records("Recipe")
	}
}
