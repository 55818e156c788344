package control

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

func TestExportFollowsRedirectsBothWays(t *testing.T) {
	pages := byURL(export(t, New(oddCrawl()), Export{Selection: Selection{Duplicates: true}, Fields: corpus.Fields{Components: true}}))
	want(t, "pages", len(pages), 5)
	want(t, "in-links of /honey", pages[home+"honey"].InLinks, onSite("", "trains", "trains-again", "wax"))
	want(t, "in-links of /wax", pages[home+"wax"].InLinks, onSite("", "hidden"))
	want(t, "out-links of /wax", pages[home+"wax"].OutLinks, onSite("honey"))
	want(t, "out-links of the home page", pages[home].OutLinks[:3], onSite("honey", "wax", "trains"))
	for _, twin := range onSite("trains", "trains-again") {
		want(t, "out-links of "+twin, pages[twin].OutLinks, onSite("honey"))
	}
}

func TestExportLeavesOutExactDuplicates(t *testing.T) {
	pages := export(t, New(oddCrawl()), Export{})
	want(t, "pages", len(pages), 4)
	want(t, "pages about trains", len(slices.DeleteFunc(pages, func(r row) bool { return r.Title != "Trains" })), 1)
}

func TestExportOfLinks(t *testing.T) {
	s := New(oddCrawl())
	files, failures := export(t, s, Export{What: WhatFiles}), export(t, s, Export{What: WhatFailures})
	want(t, "files", mapped(files, urlOf), onSite("paper.pdf"))
	want(t, "the file's page and anchor", []string{files[0].From, files[0].Anchor}, []string{home, "to /paper.pdf"})
	want(t, "failures", mapped(failures, func(r row) string { return r.URL + " " + r.Reason }), onSite("gone HTTP 404"))

	edges := export(t, s, Export{What: WhatLinks, Selection: Selection{Words: "larvae"}})
	want(t, "links on /wax", mapped(edges, func(r row) string { return r.From + " " + r.URL + " " + r.Anchor }), onSite("wax "+home+"honey to /old"))
}

func TestQueueIsExportedWholeAndBestFirst(t *testing.T) {
	s := New(webCrawl())
	queue := export(t, s, Export{What: WhatQueue})
	want(t, "rows", len(queue), must(s.Status(t.Context())).Queued)
	for i := 1; i < len(queue); i++ {
		if queue[i].Relevance > queue[i-1].Relevance {
			t.Fatalf("row %d has relevance %v, after %v", i, queue[i].Relevance, queue[i-1].Relevance)
		}
	}
	least := queue[len(queue)/3].Relevance - 1e-6
	best := export(t, s, Export{What: WhatQueue, Selection: Selection{Filter: corpus.Filter{MinScore: least}}})
	if len(best) <= len(queue)/3 || len(best) == len(queue) {
		t.Errorf("--min-score kept %d of %d rows", len(best), len(queue))
	}
}

func TestExportUsesTheNewestModelBeforeAnySweep(t *testing.T) {
	s, crawl := serviceOn(t, webCrawl())
	var labels []Label
	for _, page := range export(t, s, Export{})[:60] {
		labels = append(labels, Label{page.URL, web().Label(page.URL)})
	}
	must(s.Label(t.Context(), labels))
	must(learn.NewLearner(crawl, must(learn.LoadGoal(t.Context(), crawl))).Train(t.Context()))

	for _, page := range export(t, s, Export{})[60:] {
		if len(page.Scores) < 3 || page.Score != page.Scores[page.Label] || page.LabelSource != "model" {
			t.Fatalf("%s has label %s, score %v and scores %v: not those of the newest model", page.URL, page.Label, page.Score, page.Scores)
		}
	}
}

func TestExportedLabelsAndModelCanBeReadBack(t *testing.T) {
	ctx := t.Context()
	s, _ := serviceOn(t, oddCrawl())
	must(s.Label(ctx, []Label{{home + "trains", `=rail, "old"`}, {home + "old", "-sweet"}}))
	must(s.Retrain(ctx))

	var out bytes.Buffer
	must(s.Export(ctx, &out, Export{What: WhatLabels, Format: corpus.CSV}))
	if strings.Contains(out.String(), `"=`) {
		t.Errorf("a spreadsheet would run a label as a formula:\n%s", &out)
	}
	path := filepath.Join(t.TempDir(), "labels.csv")
	check(t, os.WriteFile(path, out.Bytes(), 0o600))
	read := mapped(must(corpus.ReadLabels(path)), func(l corpus.Labelled) Label { return Label{l.URL, l.Label} })
	want(t, "labels", read, []Label{{home + "trains", `=rail, "old"`}, {home + "honey", "-sweet"}})

	out.Reset()
	must(s.Export(ctx, &out, Export{What: WhatModel}))
	if model := must(classify.Unmarshal(out.Bytes())); !slices.Contains(model.Targets(), "-sweet") {
		t.Errorf("the model's targets are %v", model.Targets())
	}
}

func TestWrongExportWritesNothing(t *testing.T) {
	for name, e := range map[string]Export{
		"relevant, other":      {Format: corpus.CSV, Selection: Selection{Filter: corpus.Filter{Labels: []string{"wasps"}}}},
		"choose pages":         {What: "honey"},
		"holds pages":          {What: WhatQueue, Format: corpus.WARC},
		"--since does not":     {What: WhatFiles, Selection: Selection{Filter: corpus.Filter{Since: time.Now()}}},
		"csv or jsonl":         {What: WhatLabels, Format: corpus.Parquet},
		"such as example.org":  {Format: corpus.CSV, Selection: Selection{Site: "ftp://a.test"}},
		"--site does not":      {Format: corpus.CSV, What: WhatQueue, Selection: Selection{Site: "a.test"}},
		"--format warc":        {Format: corpus.WARC, Fields: corpus.Fields{Components: true}},
		"give at most 32 word": {Format: corpus.CSV, Selection: Selection{Words: strings.Repeat("bee ", 33)}},
	} {
		var out bytes.Buffer
		_, err := New(oddCrawl()).Export(t.Context(), &out, e)
		if !errors.As(err, new(InputError)) || !strings.Contains(err.Error(), name) || out.Len() > 0 {
			t.Errorf("%+v wrote %d bytes and gave %v; want an InputError with %q", e, out.Len(), err, name)
		}
	}
}

func TestEmptyCrawlAnswersEverything(t *testing.T) {
	ctx, s := t.Context(), New(store.Memory())
	want(t, "pages", len(export(t, s, Export{})), 0)
	want(t, "model", must(s.Status(ctx)).Model.Version, 0)
	want(t, "harvest", must(s.Harvest(ctx)).Points, []Point{{}})
	want(t, "listing", must(s.Browse(ctx, Selection{}, 0, 10)), Listing{})
	want(t, "question", must(s.Question(ctx)), nil)
	want(t, "hubs", must(s.Hubs(ctx, 5, true)), Hubs{})
	want(t, "retraining", must(s.Retrain(ctx)), Retrained{})
	if _, err := s.Export(ctx, new(bytes.Buffer), Export{What: WhatModel}); !errors.As(err, new(MissingError)) {
		t.Errorf("exporting the model: %v", err)
	}
}

func TestBrowseListsWhatExportWritesNewestFirst(t *testing.T) {
	s := New(webCrawl())
	all := export(t, s, Export{})
	for seed := range 12 {
		sel := rapid.Custom(func(t *rapid.T) Selection {
			return Selection{
				Filter: corpus.Filter{
					Labels:   rapid.SampledFrom([][]string{nil, {"Relevant"}, {"other"}}).Draw(t, "labels"),
					MinScore: rapid.SampledFrom([]float64{0, 0.1, 0.6}).Draw(t, "least"),
				},
				MaxScore: rapid.SampledFrom([]*float64{nil, new(0.95)}).Draw(t, "most"),
				Site:     rapid.SampledFrom([]string{"", "www." + siteOf(all[0].URL)}).Draw(t, "site"),
			}
		}).Example(seed)
		var chosen []string
		for _, r := range all {
			p := r.Relevance
			if sel.Labels != nil {
				p = r.Score
			}
			if (sel.Labels == nil || strings.EqualFold(sel.Labels[0], r.Label)) && p >= sel.MinScore &&
				(sel.MaxScore == nil || p <= *sel.MaxScore) && (sel.Site == "" || sel.Site == "www."+siteOf(r.URL)) {
				chosen = append(chosen, r.URL)
			}
		}
		want(t, "export", mapped(export(t, s, Export{Selection: sel}), urlOf), chosen)

		var listed []string
		for before := 0; ; {
			listing := must(s.Browse(t.Context(), sel, before, 16+seed))
			listed = append(listed, mapped(listing.Pages, func(p Page) string { return p.URL })...)
			if before = listing.Before; before == 0 {
				break
			}
		}
		slices.Reverse(listed)
		want(t, "listing", listed, chosen)
	}
}

func TestWordsMatchInAnyForm(t *testing.T) {
	for words, paths := range map[string][]string{
		"KEEPER":        {"honey"},
		"worker builds": {"wax"},
		"the workers":   {"wax"},
		"worker diesel": nil,
		"larvae, honey": {"wax"},
		"rain":          nil,
		"1997":          {"wax"},
		"1851":          nil,
		"what":          {"honey"},
		"???":           nil,
	} {
		want(t, words, mapped(export(t, New(oddCrawl()), Export{Selection: Selection{Words: words}}), urlOf), onSite(paths...))
	}
}
