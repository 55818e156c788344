// Package ledger is a crawl's record of what its judge was asked and what it answered.
//
// A page is entered before it is sent, so no restart and no other worker pays for it again. The judge's labels in the
// store follow from the ledger: they are its answers for as long as it passes its spot checks, and nothing otherwise.
package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/forage/forage/store"
)

const note = "judge"

// Ledger is empty for a crawl that never had a judge.
type Ledger struct {
	Model               string // the latest judge
	Budget              int
	Answers             []Answer // in the order they were asked
	TokensIn, TokensOut int
	Trouble             string // why the latest requests brought no label
	Finished            bool   // the judge has had all the spot checks that a run could give it
}

// Answer is one page that a judge was sent.
type Answer struct {
	URL    string
	Model  string
	At     time.Time
	Check  bool   `json:",omitempty"` // a spot check: its label was as good as known
	Known  bool   `json:",omitempty"` // from the user, so the answer is no label
	Unsure bool   `json:",omitempty"` // a check of a page that was among the least relevant, but not surely unwanted
	Guess  string // the label that the page had when it was sent

	Label    string  // empty while it is under way, and if the reply was lost or unusable
	Reason   string  `json:",omitempty"`
	Wanted   bool    `json:",omitempty"`
	Evidence float64 `json:",omitempty"` // of a spot check

	Unanswered bool `json:",omitempty"` // the server refused the page, or gave no reply
	Withdrawn  bool `json:",omitempty"` // by the user
}

// Spent is how much of the budget is used. An unanswered page costs none. But a server may charge for one, so past as
// many as the budget they count all the same.
func (l *Ledger) Spent() int {
	unanswered := 0
	for _, a := range l.Answers {
		if a.Unanswered {
			unanswered++
		}
	}
	return len(l.Answers) - min(unanswered, l.Budget)
}

// Load reads a crawl's ledger.
func Load(ctx context.Context, records store.Records) (Ledger, error) {
	return store.ReadNote[Ledger](ctx, records, note)
}

// Edit changes the ledger, and gives it as it then is. change may be called more than once.
func Edit(ctx context.Context, records store.Records, change func(*Ledger)) (Ledger, error) {
	return store.EditNote(ctx, records, note, change)
}

// Publish makes the judge's labels in the store those of the answers that are believed. A missed spot check is not.
func (l *Ledger) Publish(ctx context.Context, records store.Records) error {
	believed, excused := map[string]bool{}, map[string]bool{}
	place := map[string]int{}
	var labels []store.Label
	for _, a := range l.Answers {
		if _, ok := believed[a.Model]; !ok {
			believed[a.Model] = l.Standing(a.Model) == Trusted
			excused[a.Model] = l.mostlyWanted(a.Model)
		}
		if _, ok := place[a.URL]; !ok {
			place[a.URL] = len(labels)
			labels = append(labels, store.Label{URL: a.URL, Source: store.FromJudge})
		}
		missed := a.Evidence < 0 && (!a.Unsure || !excused[a.Model])
		if believed[a.Model] && a.Label != "" && !a.Known && !missed && !a.Withdrawn {
			labels[place[a.URL]] = store.Label{URL: a.URL, Label: a.Label, At: a.At, Source: store.FromJudge, Reason: a.Reason}
		}
	}
	if len(labels) == 0 {
		return nil
	}
	return records.PutLabels(ctx, labels)
}

// Review takes the user's word on pages that the judge may have read, and publishes the result. A spot check that the
// user confirms is passed. The answers about the URLs in withdrawn are labels no more.
func Review(ctx context.Context, records store.Records, given []store.Label, withdrawn []string) error {
	l, err := Load(ctx, records)
	if err != nil || len(l.Answers) == 0 {
		return err
	}
	users := make(map[string]string, len(given))
	for _, label := range given {
		users[label.URL] = label.Label
	}
	withdrawn = slices.Sorted(slices.Values(withdrawn))
	l, err = Edit(ctx, records, func(l *Ledger) {
		for i := range l.Answers {
			a := &l.Answers[i]
			if a.Evidence < 0 && users[a.URL] == a.Label {
				a.Evidence = Pass
			}
			if _, found := slices.BinarySearch(withdrawn, a.URL); found {
				a.Withdrawn = true
			}
		}
	})
	if err != nil {
		return err
	}
	return l.Publish(ctx, records)
}
