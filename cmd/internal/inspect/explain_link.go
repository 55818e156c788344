package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

func (v *View) explainLink(ctx context.Context, l *store.Link) (Explanation, error) {
	if l.State == store.Unknown {
		return Explanation{}, v.notMet(ctx, l)
	}
	e := Explanation{URL: l.URL, State: stateName(l.State), Reason: l.Reason.Kind, Model: v.Model.Version(), Summary: v.fate(l)}
	e.Referrals = list.Map(l.Referrals, func(r store.Referral) Link {
		return Link{URL: r.Source.URL, State: stateName(store.Stored), Title: r.Source.Title, Anchor: r.Source.Anchor, Relevance: float64(r.Relevance)}
	})
	slices.SortStableFunc(e.Referrals, func(a, b Link) int { return cmp.Compare(b.Relevance, a.Relevance) })
	if l.State != store.Queued {
		return e, nil
	}
	evidence := v.LinkModel().ExplainLink(l)
	e.Evidence = list.Map(evidence, func(part learn.Evidence) Evidence { return Evidence{part.Name, part.Weight} })
	if !l.Seed && !l.Example && !l.Sitemap {
		e.Why = whyLink(l, evidence)
	}
	stop, err := v.Records.Note(ctx, store.NoteStop)
	if err != nil {
		return e, err
	}
	if len(stop) > 0 {
		e.Summary += " It waits because the crawl has stopped: " + string(stop) + "."
	}
	paces, err := v.Records.Paces(ctx, []string{extract.Host(l.URL)})
	if len(paces) > 0 && paces[0].Failures > 0 {
		e.Summary += " Its host is failing" + because(paces[0].Trouble)
	}
	return e, err
}

// notMet is the error for a URL that the store has no link for.
func (v *View) notMet(ctx context.Context, l *store.Link) error {
	if label := v.Labels.Of(l.ID).Label; label != "" {
		return Missingf("%s is no page of the crawl; it serves only as an example of %s", l.URL, label)
	}
	rules, err := scope.Load(ctx, v.Records)
	if err != nil {
		return err
	}
	if state, reason := rules.Check(l.URL, 0); state != store.Queued {
		return Missingf("no crawled page links to %s, and it would not be fetched (%s: %s)", l.URL, reason.Kind, reason.Detail)
	}
	return Missingf("%w %s", ErrNotLinked, l.URL)
}

// fate says in a sentence why a link has no page.
func (v *View) fate(l *store.Link) string {
	switch l.State {
	case store.Queued:
		return v.place(l)
	case store.Outside:
		return "It is out of scope" + because(l.Reason)
	case store.Trap:
		return "It was not fetched, as it looks like a trap" + because(l.Reason)
	case store.Withheld:
		return "It was withheld" + because(l.Reason)
	case store.File:
		return "It is a file, so it was not downloaded" + because(l.Reason)
	case store.Read:
		return "It was read as a sitemap" + because(l.Reason)
	case store.Redirected:
		return "Its redirects go round in a loop."
	default:
		return "Its fetch failed" + because(l.Reason)
	}
}

func (v *View) place(l *store.Link) string {
	text := fmt.Sprintf("It is queued at depth %d with score %.2f.", l.Depth, v.linkScore(l))
	switch {
	case l.Seed:
		text = "It is queued ahead of other links, as a seed."
	case l.Example:
		text = "It is queued ahead of other links, as an example."
	case l.Sitemap:
		text = "It is queued ahead of other links, as a sitemap."
	case l.Given > 0:
		text += fmt.Sprintf(" It was added with priority %.2f.", l.Given)
	}
	if l.Tries > 0 {
		text += " An earlier fetch failed" + because(l.Reason)
	}
	return text
}

// because ends a sentence with a reason.
func because(r store.Reason) string {
	switch {
	case r.Kind == "":
		return "."
	case r.Detail == "" || r.Detail == r.Kind:
		return " (" + r.Kind + ")."
	}
	return " (" + r.Kind + ": " + r.Detail + ")."
}

func stateName(s store.State) string {
	return [...]string{
		store.Unknown: "unknown", store.Queued: "queued", store.Outside: "out of scope", store.Stored: "stored",
		store.Redirected: "redirected", store.Failed: "failed", store.Withheld: "withheld", store.File: "file",
		store.Trap: "trap", store.Read: "sitemap",
	}[s]
}

// bestReferral is the one from the most relevant page, or none for a link that no page has.
func bestReferral(l *store.Link) store.Referral {
	if len(l.Referrals) == 0 {
		return store.Referral{}
	}
	return slices.MaxFunc(l.Referrals, func(a, b store.Referral) int { return cmp.Compare(a.Relevance, b.Relevance) })
}
