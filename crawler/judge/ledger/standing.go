package ledger

import (
	"fmt"
	"math"
)

// The spot checks are Wald's sequential test of a judge that errs on 15% of them against one that tosses a coin.
// Evidence is the log of the ratio of their likelihoods.
const (
	Pass   = 0.53 // ln(0.85 / 0.5)
	Strike = -1.2 // ln(0.15 / 0.5)

	trustAt = 2.5  // five passes; a coin gets there one time in twelve, and later checks find it out
	proveAt = 6    // a coin gets there one time in four hundred
	doubtAt = -1.5 // more than a single strike
	failAt  = -4.6 // a judge that errs on 15% gets there one time in a hundred
)

// Where most pages are wanted, so are many of the least relevant, and a judge that is right misses those checks. A second
// test tells that case: of a judge that wants three pages in four, against the coin.
const (
	saidWanted = 0.405  // ln(0.75 / 0.5)
	saidOther  = -0.693 // ln(0.25 / 0.5)
	mostlyAt   = 3.5    // nine in a row; a coin gets there one time in thirty
)

// lean gives the second test's evidence now, and the most that it has been. It falls once the classifier has learned
// where the line is, and asks about pages on both sides.
func (l *Ledger) lean(model string) (now, most float64) {
	for _, a := range l.Answers {
		switch {
		case a.Model != model || a.Label == "":
		case a.Wanted:
			now += saidWanted
		default:
			now += saidOther
		}
		most = max(most, now)
	}
	return now, most
}

// mostlyWanted reports whether a judge's misses of Unsure checks are excused.
func (l *Ledger) mostlyWanted(model string) bool {
	_, most := l.lean(model)
	return most >= mostlyAt
}

// manyAnswers are enough that a judge which calls none of them wanted may be one that never would.
const manyAnswers = 20

// Standing is what the spot checks say of a judge. Only a trusted one's answers are labels.
type Standing string

// The standings.
const (
	OnTrial Standing = "on trial"
	Trusted Standing = "trusted"
	Failed  Standing = "failed" // it is asked no more
)

// record is what a judge's answers add up to.
type record struct {
	answers, checks, agreed int
	evidence                float64
	firm                    float64 // the evidence less the misses of Unsure checks
	passed                  bool    // the evidence reached trustAt, and has not fallen to doubtAt since
	anyWanted               bool
}

func (l *Ledger) recordOf(model string) (r record) {
	excused := l.mostlyWanted(model)
	for _, a := range l.Answers {
		if a.Model != model || a.Label == "" {
			continue
		}
		r.answers++
		r.anyWanted = r.anyWanted || a.Wanted
		unsureMiss := a.Unsure && a.Evidence < 0
		if unsureMiss && excused {
			continue
		}
		if !unsureMiss {
			r.firm += a.Evidence
		}
		if a.Check {
			r.checks++
		}
		if a.Check && a.Label == a.Guess {
			r.agreed++
		}
		r.evidence += a.Evidence
		r.passed = r.evidence >= trustAt || r.passed && r.evidence > doubtAt
	}
	return r
}

// Standing judges the judge. A crawl or a budget too small for five spot checks gives it the benefit of the doubt.
func (l *Ledger) Standing(model string) Standing {
	r := l.recordOf(model)
	passed := r.passed || l.Finished && r.evidence > doubtAt
	discerning := r.anyWanted || l.Finished && r.answers < manyAnswers
	lean, _ := l.lean(model)
	switch {
	case r.firm <= failAt, r.evidence <= failAt && lean <= 0:
		return Failed
	case passed && discerning && r.answers > 0:
		return Trusted
	}
	return OnTrial
}

// Proven reports whether a judge has passed so many spot checks that luck is no explanation.
func (l *Ledger) Proven(model string) bool { return l.recordOf(model).evidence >= proveAt }

// Due says what a judge has yet to show: how many spot checks it must pass in a row, and whether it must yet call a
// page wanted.
func (l *Ledger) Due(model string) (passes int, noneWanted bool) {
	r := l.recordOf(model)
	if !r.passed {
		passes = int(math.Ceil((trustAt - r.evidence) / Pass))
	}
	return passes, !r.anyWanted
}

// Report is the ledger as status shows it. Pages and tokens are those of every judge that the crawl has had.
type Report struct {
	Model      string   `json:"model"`
	Standing   Standing `json:"standing"`
	Pages      int      `json:"pages"`                // that count toward the budget
	Unanswered int      `json:"unanswered,omitempty"` // sent besides
	Budget     int      `json:"budget"`
	TokensIn   int      `json:"tokens_in"`
	TokensOut  int      `json:"tokens_out"`
	Checks     int      `json:"checks"`
	Agreed     int      `json:"agreed"`            // spot checks on which the judge gave the label that the page had
	Trouble    string   `json:"trouble,omitempty"` // why it gives no labels, in a sentence
}

// Report is nil for a crawl that never had a judge.
func (l *Ledger) Report() *Report {
	if l.Model == "" {
		return nil
	}
	r := l.recordOf(l.Model)
	report := &Report{
		Model: l.Model, Standing: l.Standing(l.Model), Pages: l.Spent(), Unanswered: len(l.Answers) - l.Spent(), Budget: l.Budget,
		TokensIn: l.TokensIn, TokensOut: l.TokensOut, Checks: r.checks, Agreed: r.agreed, Trouble: l.Trouble,
	}
	unproven := l.Finished && report.Standing == OnTrial && r.answers > 0
	switch {
	case report.Standing == Failed, unproven && r.evidence <= doubtAt:
		report.Trouble = fmt.Sprintf("the judge failed its spot checks, differing on %d of %d pages whose labels were all but certain, "+
			"so none of its labels is used; try a larger model", r.checks-r.agreed, r.checks)
	case unproven:
		report.Trouble = fmt.Sprintf("the judge called none of %d pages wanted, so its labels are not used; "+
			"the crawl has found nothing yet, or the model is too small", r.answers)
	}
	return report
}
