package export_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	. "github.com/forage/forage/cmd/internal/crawltest"
	"github.com/forage/forage/cmd/internal/export"
	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/learn"
)

func TestAChangeOfLabelIsAChange(t *testing.T) {
	ctx := t.Context()
	s, crawl := ServiceOn(t, WebCrawl())
	sweep := func() { Must(learn.Relabel(ctx, crawl, Must(learn.Load(ctx, crawl)), 0, WebPages)) }
	sweep()
	wanted := export.Request{}
	wanted.Labels = []string{"relevant"}
	before, since := Rows(t, s, wanted), wanted
	since.Since = time.Now()

	var labels []control.Label // which teach the opposite of what the crawl has learned
	for _, page := range Rows(t, s, export.Request{})[:WebPages/2] {
		labels = append(labels, control.Label{URL: page.URL, Label: map[string]string{"relevant": "other", "other": "relevant"}[page.Label]})
	}
	for _, step := range []struct {
		name string
		run  func()
	}{
		{"the user's labels", func() { Must(s.Label(ctx, labels)) }},
		{"a new model", func() { Must(learn.NewLearner(crawl, Must(learn.LoadGoal(ctx, crawl))).Train(ctx)) }},
		{"its sweep", sweep},
	} {
		step.run()
		index := ByURL(before)
		changes := since
		changes.What = export.Changes
		for _, row := range Rows(t, s, changes) {
			delete(index, row.URL)
		}
		for _, row := range Rows(t, s, since) {
			index[row.URL] = row
		}
		full := list.Map(Rows(t, s, wanted), URLOf)
		slices.Sort(full)
		Want(t, "the index after "+step.name, slices.Sorted(maps.Keys(index)), full)
	}
	since.Since = time.Now().Add(time.Millisecond)
	Want(t, "changes since then", len(Rows(t, s, since)), 0)
}
