package export_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/forage/forage/classify"
	. "github.com/forage/forage/cmd/internal/crawltest"
	"github.com/forage/forage/cmd/internal/export"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store/corpus"
)

func TestASeedIsExportedAsStatusCountsIt(t *testing.T) {
	s, _ := ServiceOn(t, OddCrawl())
	seed := ByURL(Rows(t, s, export.Request{}))[Home]
	Want(t, "the seed", []any{seed.Label, seed.Score}, []any{"relevant", 1})
	Must(s.Label(t.Context(), Labels(Home, "other")))
	Want(t, "its label once the user gave another", ByURL(Rows(t, s, export.Request{}))[Home].Label, "other")
}

func TestExportFollowsRedirectsBothWays(t *testing.T) {
	pages := ByURL(Rows(t, New(OddCrawl()), export.Request{Selection: inspect.Selection{Duplicates: true}, Fields: tabular.Fields{Components: true}}))
	Want(t, "pages", len(pages), 5)
	Want(t, "in-links of /honey", pages[Home+"honey"].InLinks, OnSite("", "trains", "trains-again", "wax"))
	Want(t, "in-links of /wax", pages[Home+"wax"].InLinks, OnSite("", "hidden"))
	Want(t, "out-links of /wax", pages[Home+"wax"].OutLinks, OnSite("honey"))
	Want(t, "out-links of the home page", pages[Home].OutLinks[:3], OnSite("honey", "wax", "trains"))
	for _, twin := range OnSite("trains", "trains-again") {
		Want(t, "out-links of "+twin, pages[twin].OutLinks, OnSite("honey"))
	}
}

func TestExportLeavesOutExactDuplicates(t *testing.T) {
	pages := Rows(t, New(OddCrawl()), export.Request{})
	Want(t, "pages", len(pages), 4)
	Want(t, "pages about trains", len(slices.DeleteFunc(pages, func(r Row) bool { return r.Title != "Trains" })), 1)
}

func TestExportOfLinks(t *testing.T) {
	s := New(OddCrawl())
	files, failures := Rows(t, s, export.Request{What: export.Files}), Rows(t, s, export.Request{What: export.Failures})
	Want(t, "files", list.Map(files, URLOf), OnSite("paper.docx"))
	Want(t, "the file's page and anchor", []string{files[0].From, files[0].Anchor}, []string{Home, "to /paper.docx"})
	Want(t, "failures", list.Map(failures, func(r Row) string { return r.URL + " " + r.Reason }), OnSite("gone HTTP 404"))

	edges := Rows(t, s, export.Request{What: export.Links, Selection: inspect.Selection{Words: "larvae"}})
	Want(t, "links on /wax", list.Map(edges, func(r Row) string { return r.From + " " + r.URL + " " + r.Anchor }), OnSite("wax "+Home+"honey to /old"))
}

func TestQueueIsExportedWholeAndBestFirst(t *testing.T) {
	s := New(WebCrawl())
	queue := Rows(t, s, export.Request{What: export.Queue})
	Want(t, "rows", len(queue), Must(s.Status(t.Context())).Queued)
	for i := 1; i < len(queue); i++ {
		if queue[i].Relevance > queue[i-1].Relevance {
			t.Fatalf("row %d has relevance %v, after %v", i, queue[i].Relevance, queue[i-1].Relevance)
		}
	}
	least := queue[len(queue)/3].Relevance - 1e-6
	best := Rows(t, s, export.Request{What: export.Queue, Selection: inspect.Selection{Filter: tabular.Filter{MinScore: least}}})
	if len(best) <= len(queue)/3 || len(best) == len(queue) {
		t.Errorf("--min-score kept %d of %d rows", len(best), len(queue))
	}
}

func TestExportUsesTheNewestModelBeforeAnySweep(t *testing.T) {
	s, crawl := ServiceOn(t, WebCrawl())
	var labels []control.Label
	for _, page := range Rows(t, s, export.Request{})[:60] {
		labels = append(labels, control.Label{URL: page.URL, Label: Web().Label(page.URL)})
	}
	Must(s.Label(t.Context(), labels))
	Must(learn.NewLearner(crawl, Must(learn.LoadGoal(t.Context(), crawl))).Train(t.Context()))

	for _, page := range Rows(t, s, export.Request{})[60:] {
		if len(page.Scores) < 3 || page.Score != page.Scores[page.Label] || page.LabelSource != "model" {
			t.Fatalf("%s has label %s, score %v and scores %v: not those of the newest model", page.URL, page.Label, page.Score, page.Scores)
		}
	}
}

func TestExportedLabelsAndModelCanBeReadBack(t *testing.T) {
	ctx := t.Context()
	s, _ := ServiceOn(t, OddCrawl())
	Must(s.Label(ctx, Labels(Home+"trains", `=rail, "old"`, Home+"old", "-sweet")))
	Must(s.Retrain(ctx))

	var out bytes.Buffer
	Must(s.Export(ctx, &out, export.Request{What: export.Labels, Format: tabular.CSV}))
	if strings.Contains(out.String(), `"=`) {
		t.Errorf("a spreadsheet would run a label as a formula:\n%s", &out)
	}
	path := filepath.Join(t.TempDir(), "labels.csv")
	Check(t, os.WriteFile(path, out.Bytes(), 0o600))
	read := list.Map(Must(corpus.ReadLabels(path)), func(l corpus.Labelled) control.Label { return control.Label{URL: l.URL, Label: l.Label} })
	Want(t, "labels", read, Labels(Home+"trains", `=rail, "old"`, Home+"honey", "-sweet"))

	out.Reset()
	Must(s.Export(ctx, &out, export.Request{What: export.Model}))
	if model := Must(classify.Unmarshal(out.Bytes())); !slices.Contains(model.Targets(), "-sweet") {
		t.Errorf("the model's targets are %v", model.Targets())
	}
}

func TestWrongExportWritesNothing(t *testing.T) {
	for name, e := range map[string]export.Request{
		"relevant, other":      {Format: tabular.CSV, Selection: inspect.Selection{Filter: tabular.Filter{Labels: []string{"wasps"}}}},
		"choose pages":         {What: "honey"},
		"holds pages":          {What: export.Queue, Format: tabular.WARC},
		"since does not":       {What: export.Files, Selection: inspect.Selection{Filter: tabular.Filter{Since: time.Now()}}},
		"csv or jsonl":         {What: export.Labels, Format: tabular.Parquet},
		"such as example.org":  {Format: tabular.CSV, Selection: inspect.Selection{Site: "ftp://a.test"}},
		"site does not":        {Format: tabular.CSV, What: export.Queue, Selection: inspect.Selection{Site: "a.test"}},
		"pages as warc":        {Format: tabular.WARC, Fields: tabular.Fields{Components: true}},
		"give at most 32 word": {Format: tabular.CSV, Selection: inspect.Selection{Words: strings.Repeat("bee ", 33)}},
	} {
		var out bytes.Buffer
		_, err := New(OddCrawl()).Export(t.Context(), &out, e)
		if !errors.As(err, new(control.InputError)) || !strings.Contains(err.Error(), name) || out.Len() > 0 {
			t.Errorf("%+v wrote %d bytes and gave %v; want an InputError with %q", e, out.Len(), err, name)
		}
	}
}
