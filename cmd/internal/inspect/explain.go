package inspect

import (
	"context"
	"fmt"
	"time"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// Page is a stored page as a list shows it.
type Page struct {
	URL         string    `json:"url"`
	Title       string    `json:"title"`
	Site        string    `json:"site"`
	Label       string    `json:"label"`
	Score       float64   `json:"score"`
	Relevance   float64   `json:"relevance"`
	Wanted      bool      `json:"wanted"`
	LabelSource string    `json:"label_source"`
	Seed        bool      `json:"seed,omitempty"`
	Depth       int       `json:"depth"`
	FetchedAt   time.Time `json:"fetched_at"`
	DuplicateOf string    `json:"duplicate_of,omitempty"`
	Passage     string    `json:"passage,omitempty"` // its best, in a list of the answers to a question
}

// Link is a URL as a list shows it.
type Link struct {
	URL       string  `json:"url"`
	State     string  `json:"state"`
	Title     string  `json:"title,omitempty"`
	Anchor    string  `json:"anchor,omitempty"`
	Relevance float64 `json:"relevance"`
}

// Explanation says what became of a URL, and why.
type Explanation struct {
	URL     string `json:"url"` // after redirects
	State   string `json:"state"`
	Reason  string `json:"reason,omitempty"` // as status counts it
	Summary string `json:"summary"`
	Why     string `json:"why,omitempty"` // the main reasons for the model's label, or for a queued link's score

	// For a stored page.
	Page        *Page              `json:"page,omitempty"`
	Model       int                `json:"model"`
	Guess       string             `json:"guess,omitempty"` // the model's label, even where the user gave another
	Scores      map[string]float64 `json:"scores,omitempty"`
	Weights                        // what speaks for Guess
	JudgeReason string             `json:"judge_reason,omitempty"` // where the label is the judge's

	// For a link.
	Evidence  []Evidence `json:"evidence,omitempty"`
	Referrals []Link     `json:"referrals,omitempty"` // the most relevant pages that link to it
}

// Evidence is one part of a link's score.
type Evidence struct {
	Name   string  `json:"name"`
	Weight float64 `json:"weight"`
}

// Explain says why a page got its label, why a link has its place in the queue, or why it was not fetched.
func (s *Service) Explain(ctx context.Context, typed string) (Explanation, error) {
	v, link, err := s.lookUp(ctx, typed)
	if err != nil {
		return Explanation{}, err
	}
	if link.Seq == 0 {
		return v.explainLink(ctx, &link)
	}
	r, doc, err := v.Open(ctx, link.ID)
	if err != nil {
		return Explanation{}, err
	}
	return v.ExplainPage(r, doc), nil
}

// Describe gives a page as a list shows it.
func (v *View) Describe(r *store.Record, verdict corpus.Verdict) Page {
	p := &r.Page
	return Page{
		URL: p.URL, Title: p.Title, Site: control.SiteOf(p.URL), Depth: p.Depth, FetchedAt: p.FetchedAt, DuplicateOf: p.DuplicateOf,
		Label: verdict.Label, Score: verdict.Scores[verdict.Label], Relevance: float64(verdict.Relevance), Wanted: verdict.Wanted,
		LabelSource: verdict.Source(), Seed: r.Link.Seed,
	}
}

// ExplainPage says why a page that was opened has its label.
func (v *View) ExplainPage(r *store.Record, doc *extract.Doc) Explanation {
	page, guess := v.Describe(r, v.Verdict(r)), v.Guess(r)
	e := Explanation{
		URL: page.URL, State: stateName(store.Stored), Page: &page,
		Model: v.Model.Version(), Guess: guess.Label, Scores: guess.Scores, Weights: v.weigh(r, doc, guess.Label, guess.Scores),
	}
	if e.Against != "" {
		e.Why = whyPage(e.Guess, &e.Weights)
	}
	switch {
	case page.LabelSource == "user":
		e.Summary = fmt.Sprintf("You labelled it %s.", page.Label)
	case v.Goal.All:
		e.Summary = "The crawl keeps every page."
	case v.Model.Implied(&r.Link) != "":
		e.Summary = fmt.Sprintf("It is a seed, so it is %s unless you label it otherwise.", page.Label)
	case page.LabelSource == "judge":
		e.JudgeReason = v.Labels.Of(r.Page.ID).Reason
		e.Summary = fmt.Sprintf("The judge labelled it %s.", page.Label)
	case guess.Label == "":
		e.Summary = "It has no label yet, since no model has been trained."
	default:
		e.Summary = fmt.Sprintf("Model %d labels it %s, with probability %.2f.", e.Model, guess.Label, guess.Score)
	}
	if r.Link.Seed && (page.LabelSource == "user" || v.Goal.All || v.Model.Implied(&r.Link) == "") {
		e.Summary += " It is a seed."
	}
	if r.Page.IsGone() {
		e.State, e.Reason = "gone", r.Page.Gone.Kind
		e.Summary = "It has been gone since " + r.Page.ChangedAt.Local().Format(time.DateOnly) + because(r.Page.Gone) +
			" Exports leave it out until a revisit finds it again. " + e.Summary
		return e
	}
	switch r.Page.Repeat {
	case store.ExactDuplicate:
		e.Reason = "duplicate"
		e.Summary += " Its text repeats that of " + page.DuplicateOf + ", so an export leaves it out unless duplicates are asked for."
	case store.NearDuplicate:
		e.Summary += " It is a near-duplicate of " + page.DuplicateOf + "."
	}
	return e
}
