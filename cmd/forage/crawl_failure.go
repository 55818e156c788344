package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// explainNoPages says what became of each seed.
func (r *crawlRun) explainNoPages(ctx context.Context) error {
	const most = 10
	seeds := r.Spec.Seeds
	lines := []string{"no page was stored"}
	for _, seed := range seeds[:min(len(seeds), most)] {
		fate, err := r.seedFate(ctx, seed)
		if err != nil {
			return err
		}
		lines = append(lines, terminal.Clean(seed+": "+cmp.Or(fate, "not fetched: "+r.result.Reason)))
	}
	if len(seeds) > most {
		lines = append(lines, fmt.Sprintf("and %s; forage export --what failures lists those that failed", terminal.Count(len(seeds)-most, "more seed")))
	}
	if len(seeds) == 0 {
		lines = append(lines, terminal.Clean(r.result.Reason))
	}
	if len(seeds) <= 1 {
		lines = []string{strings.Join(lines, ": ")}
	}
	// A setting that made the last run fail is still in force, though the user has left it out this time.
	if kept := r.settings.Kept(r.Before); len(kept) > 0 {
		lines = append(lines, "these saved settings were in force, until you give them other values: "+strings.Join(kept, " "))
	}
	return errors.New(strings.Join(lines, "\n"))
}

// seedFate follows a seed's redirects to the reason why no page came of it. It gives "" for one that was never tried.
func (r *crawlRun) seedFate(ctx context.Context, url string) (string, error) {
	ends, err := store.Follow(ctx, r.Store, url)
	if err != nil {
		return "", err
	}
	link := ends[0]
	if link.State == store.Redirected {
		return "its redirects go round in a loop", nil
	}
	if link.State == store.Queued {
		paces, err := r.Store.Paces(ctx, []string{extract.Host(link.URL)})
		if err != nil {
			return "", err
		}
		if len(paces) > 0 && paces[0].Failures > 0 {
			link.Reason = paces[0].Trouble
		}
	}
	fate, kind := describeReason(link.Reason), link.Reason.Kind
	if link.ID != store.IDOf(url) {
		fate = "redirects to " + link.URL + ": " + fate
	} else if strings.HasPrefix(url, "https:") && (kind == fetch.KindTLS || kind == fetch.KindConnect) {
		fate += "; if the site has no https, write the seed with http://"
	}
	if depth := r.Spec.Scope.MaxDepth; link.State == store.Read && depth != nil && *depth == 0 {
		fate += "; they are at depth 1, so give --max-depth 1 to fetch them and no others"
	}
	if kind == "HTTP 401" {
		fate += "; give a login as USER:PASSWORD@ before the seed's host, or with --header or --cookies"
	}
	return fate, nil
}

func describeReason(reason store.Reason) string {
	if reason.Detail == "" || strings.Contains(reason.Detail, reason.Kind) {
		return cmp.Or(reason.Detail, reason.Kind)
	}
	return reason.Kind + " (" + reason.Detail + ")"
}
