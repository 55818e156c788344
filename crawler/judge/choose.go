package judge

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/judge/ledger"
	"github.com/forage/forage/store"
)

// knownChecks is how many of the user's own examples are spot checks.
const knownChecks = 2

// A page that the classifier is sure of costs money to ask about, and the judge is as likely to spoil its label as to mend
// it. But the classifier's word for that is taken only once the judge has mostly agreed with it for a while.
const (
	settledScore   = 0.9
	recentAnswers  = 30
	mostOverturned = recentAnswers / 4
)

// confirmed reports whether a trusted judge has lately overturned few of the classifier's guesses.
func confirmed(l *ledger.Ledger) bool {
	answers, overturned := 0, 0
	for _, a := range slices.Backward(l.Answers) {
		if a.Label == "" || a.Check || a.Model != l.Model {
			continue
		}
		if a.Label != a.Guess {
			overturned++
		}
		if answers++; answers == recentAnswers {
			return overturned <= mostOverturned && l.Standing(l.Model) == ledger.Trusted
		}
	}
	return false
}

// question is a page to send, with what was believed of it before.
type question struct {
	page   store.ID
	guess  string
	wanted bool // the guess is a target
	check  bool
	known  bool
	unsure bool // see ledger.Answer
}

// evidence is what an answer says of the judge. A classifier is far more often right that a page is unwanted than that
// it is wanted, so a page that it wants counts neither way. Were agreement alone to count there, a coin would gain by it.
func (q question) evidence(label string) float64 {
	switch {
	case !q.check, q.wanted && !q.known:
		return 0
	case label == q.guess:
		return ledger.Pass
	}
	return ledger.Strike
}

// choose gives up to n questions: the spot checks and follow-ups that are due, and then the pages that Teach would ask about.
// It gives none if the classifier needs no more teaching for now.
func choose(ctx context.Context, v *control.View, l *ledger.Ledger, examples []example, n int) ([]question, error) {
	sent := sentPages(l)
	dice := rand.New(rand.NewPCG(uint64(len(l.Answers)), 1))
	pool, err := v.Pool(ctx, dice)
	if err != nil {
		return nil, err
	}
	var questions []question
	ask := func(q question) {
		questions = append(questions, q)
		sent[q.page] = true
	}
	for _, e := range examples[:min(len(examples), knownChecks, n/2)] {
		if !sent[e.page] {
			ask(question{page: e.page, guess: e.label, check: true, known: true})
		}
	}
	taken := func(r store.Record) bool { return sent[r.Page.ID] || v.Labels.Of(r.Page.ID).Label != "" }

	sure := newSurePages(pool, taken, dice)
	checks := sure.spotChecks(l, n, n-len(questions))
	others := sure.followUps(l, n-len(questions)-len(checks))
	drawn, err := control.Each(ctx, v, slices.Concat(checks, others), func(r *store.Record) question {
		verdict := v.Verdict(r)
		known := v.Model.Implied(&r.Link) != ""
		return question{
			page: r.Page.ID, guess: verdict.Label, wanted: slices.Contains(v.Targets, verdict.Label),
			check: slices.Contains(checks, r.Page.ID), known: known, unsure: !known && sure.unsure(l, r),
		}
	})
	if err != nil {
		return nil, err
	}
	for _, q := range drawn {
		ask(q)
	}
	doubts, err := v.LeastSure(ctx, slices.DeleteFunc(pool, taken), nil, n-len(questions))
	if confirmed(l) {
		doubts = slices.DeleteFunc(doubts, func(d control.Doubt) bool { return d.Score >= settledScore })
		if len(doubts)+len(others) == 0 {
			return nil, err
		}
	}
	for _, doubt := range doubts {
		ask(question{page: doubt.Page, guess: doubt.Guess})
	}
	return questions, err
}

// sentPages are those that are not to be sent again. Another judge may read those of a judge that is not trusted.
func sentPages(l *ledger.Ledger) map[store.ID]bool {
	sent := map[store.ID]bool{}
	counts := map[string]bool{l.Model: true}
	for _, a := range l.Answers {
		if _, ok := counts[a.Model]; !ok {
			counts[a.Model] = l.Standing(a.Model) == ledger.Trusted
		}
		if counts[a.Model] {
			sent[store.IDOf(a.URL)] = true
		}
	}
	return sent
}
