package control

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// How many terms of each component an explanation shows.
const (
	termsFor     = 6
	termsAgainst = 3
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
	Depth       int       `json:"depth"`
	FetchedAt   time.Time `json:"fetched_at"`
	DuplicateOf string    `json:"duplicate_of,omitempty"`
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

	// For a stored page.
	Page       *Page              `json:"page,omitempty"`
	Model      int                `json:"model"`
	Guess      string             `json:"guess,omitempty"` // the model's label, even where the user gave another
	Scores     map[string]float64 `json:"scores,omitempty"`
	Components []Component        `json:"components,omitempty"` // what speaks for Guess, strongest first

	// For a link.
	Evidence  []Evidence `json:"evidence,omitempty"`
	Referrals []Link     `json:"referrals,omitempty"` // the most relevant pages that link to it
}

// Component is how much one of a page's six components speaks for a label, with its strongest terms.
type Component struct {
	Name   string  `json:"name"`
	Weight float64 `json:"weight"`
	Terms  []Term  `json:"terms"`
}

// Term speaks for a label, or against it if its weight is negative.
type Term struct {
	Term   string  `json:"term"`
	Block  string  `json:"block"`
	Weight float64 `json:"weight"`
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
		return s.explainLink(ctx, v, &link)
	}
	r, doc, err := v.open(ctx, link.ID)
	if err != nil {
		return Explanation{}, err
	}
	return v.explainPage(r, doc), nil
}

func (s *Service) lookUp(ctx context.Context, typed string) (*snapshot, store.Link, error) {
	links, err := s.find(ctx, typed)
	if err != nil {
		return nil, store.Link{}, err
	}
	v, err := s.now(ctx)
	return v, links[0], err
}

// open reads a stored page whole.
func (v *snapshot) open(ctx context.Context, id store.ID) (*store.Record, *extract.Doc, error) {
	records, err := v.records.Pages(ctx, []store.ID{id}, forModel|store.WithResponse)
	if err != nil {
		return nil, nil, err
	}
	r := &records[0]
	return r, r.Response.Doc(r.Page.URL), nil
}

func (v *snapshot) page(p *store.Page, verdict corpus.Verdict) Page {
	page := Page{
		URL: p.URL, Title: p.Title, Site: siteOf(p.URL), Depth: p.Depth, FetchedAt: p.FetchedAt, DuplicateOf: p.DuplicateOf,
		Label: verdict.Label, Score: verdict.Score, Wanted: slices.Contains(v.targets, verdict.Label), LabelSource: "model",
	}
	if verdict.Relevance != nil {
		page.Relevance = *verdict.Relevance
	}
	if verdict.ByUser {
		page.LabelSource = "user"
	}
	return page
}

func (v *snapshot) explainPage(r *store.Record, doc *extract.Doc) Explanation {
	page, guess := v.page(&r.Page, v.verdict(r)), v.guess(r)
	e := Explanation{
		URL: page.URL, State: stateName(store.Stored), Page: &page,
		Model: v.model.Version(), Guess: guess.Label, Scores: guess.Scores, Components: v.components(r, doc, guess.Label),
	}
	switch {
	case page.LabelSource == "user":
		e.Summary = fmt.Sprintf("You labelled it %s.", page.Label)
	case v.model.Implied(&r.Link) != "":
		e.Summary = fmt.Sprintf("It is a seed, so it is %s unless you label it otherwise.", page.Label)
	case guess.Label == "":
		e.Summary = "It has no label yet, since no model has been trained."
	default:
		e.Summary = fmt.Sprintf("Model %d labels it %s, with probability %.2f.", e.Model, guess.Label, guess.Score)
	}
	switch r.Page.Repeat {
	case store.ExactDuplicate:
		e.Reason = "duplicate"
		e.Summary += " Its text repeats that of " + page.DuplicateOf + ", so export leaves it out unless --duplicates is given."
	case store.NearDuplicate:
		e.Summary += " It is a near-duplicate of " + page.DuplicateOf + "."
	}
	return e
}

// components sums a page's terms by component, and spells the strongest of each.
func (v *snapshot) components(r *store.Record, doc *extract.Doc, label string) []Component {
	c := v.classifier
	if c == nil {
		return nil
	}
	spellings := c.Analyzer().Spell(doc, r.Link.Sources())
	var components []Component
	for _, part := range c.Explain(v.model.Terms(r), label) {
		block := part.Term.Block()
		name := block.Component().String()
		i := slices.IndexFunc(components, func(c Component) bool { return c.Name == name })
		if i < 0 {
			i, components = len(components), append(components, Component{Name: name, Terms: []Term{}})
		}
		components[i].Weight += part.Weight
		if spelling := spellings[part.Term]; spelling != "" {
			components[i].Terms = append(components[i].Terms, Term{spelling, block.String(), part.Weight})
		}
	}
	for i := range components {
		components[i].Terms = strongest(components[i].Terms)
	}
	slices.SortStableFunc(components, func(a, b Component) int { return cmp.Compare(math.Abs(b.Weight), math.Abs(a.Weight)) })
	return components
}

// strongest takes terms that run from the most for to the most against, and keeps the two ends, each spelling once.
func strongest(terms []Term) []Term {
	kept := []Term{}
	take := func(sign float64, most int) {
		for _, t := range terms {
			if most > 0 && sign*t.Weight > 0 && !slices.ContainsFunc(kept, func(k Term) bool { return k.Term == t.Term }) {
				kept, most = append(kept, t), most-1
			}
		}
	}
	take(1, termsFor)
	slices.Reverse(terms)
	take(-1, termsAgainst)
	return kept
}

func (s *Service) explainLink(ctx context.Context, v *snapshot, l *store.Link) (Explanation, error) {
	if l.State == store.Unknown {
		return Explanation{}, s.notMet(ctx, v, l)
	}
	e := Explanation{URL: l.URL, State: stateName(l.State), Reason: l.Reason.Kind, Model: v.model.Version(), Summary: v.fate(l)}
	e.Referrals = mapped(l.Referrals, func(r store.Referral) Link {
		return Link{URL: r.Source.URL, State: stateName(store.Stored), Title: r.Source.Title, Anchor: r.Source.Anchor, Relevance: float64(r.Relevance)}
	})
	slices.SortStableFunc(e.Referrals, func(a, b Link) int { return cmp.Compare(b.Relevance, a.Relevance) })
	if l.State != store.Queued {
		return e, nil
	}
	for _, part := range v.model.ExplainLink(l) {
		e.Evidence = append(e.Evidence, Evidence{part.Name, float64(part.Weight)})
	}
	paces, err := s.records.Paces(ctx, []string{extract.Host(l.URL)})
	if len(paces) > 0 && paces[0].Failures > 0 {
		e.Summary += " Its host is failing" + because(paces[0].Trouble)
	}
	return e, err
}

// notMet is the error for a URL that the store has no link for.
func (s *Service) notMet(ctx context.Context, v *snapshot, l *store.Link) error {
	if label := v.labels[l.ID]; label != "" {
		return missingf("%s is no page of the crawl; it serves only as an example of %s", l.URL, label)
	}
	rules, err := scope.Load(ctx, s.records)
	if err != nil {
		return err
	}
	if state, reason := rules.Check(l.URL, 0); state != store.Queued {
		return missingf("no crawled page links to %s, and it would not be fetched (%s: %s)", l.URL, reason.Kind, reason.Detail)
	}
	return missingf("no crawled page links to %s; forage add would queue it", l.URL)
}

// fate says in a sentence why a link has no page.
func (v *snapshot) fate(l *store.Link) string {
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

func (v *snapshot) place(l *store.Link) string {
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

func siteOf(url string) string { return extract.Site(extract.Host(url)) }
