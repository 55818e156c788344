package tabular

import (
	"io"
	"time"

	"github.com/forage/forage/store"
)

// What may have become of a page.
const (
	New     = "new"
	Changed = "changed"
	Moved   = "moved"
	Gone    = "gone"
)

// ChangeRow is the last thing that has become of a page.
type ChangeRow struct {
	URL     string
	Change  string
	At      time.Time
	MovedTo string
	Why     store.Reason // it is gone
}

// ChangeOf says what has become of a page since a time, to one who keeps an export up to date. Unless that export has
// duplicates, a page that has come to repeat another has left it. So may one that has changed and whose verdict
// does not pass the filter, since what it was before is not known.
func ChangeOf(p *store.Page, since time.Time, duplicates, passes bool) (row ChangeRow, changed bool) {
	row = ChangeRow{URL: p.URL, At: p.ChangedAt}
	isNew := p.FirstAt.IsZero() || !p.FirstAt.Before(since)
	switch {
	case p.ChangedAt.Before(since):
	case !passes:
		if !isNew && p.Counted() {
			row.Change, row.Why = Gone, store.Reason{Kind: "label", Detail: "as " + p.Verdict.Label + ", it does not pass the filter"}
		}
	case p.MovedTo != "":
		row.Change, row.MovedTo = Moved, p.MovedTo
	case p.IsGone():
		row.Change, row.Why = Gone, p.Gone
	case p.Repeat == store.ExactDuplicate && !duplicates:
		if !isNew {
			row.Change, row.Why = Gone, store.Reason{Kind: "duplicate", Detail: "its text now repeats that of " + p.DuplicateOf}
		}
	case isNew:
		row.Change = New
	default:
		row.Change = Changed
	}
	return row, row.Change != ""
}

// NewChangeWriter writes changes.
func NewChangeWriter(format Format, w io.Writer) (Writer[ChangeRow], error) {
	return newWriter(format, w, []column[ChangeRow]{
		{"url", kindText, func(r *ChangeRow) any { return r.URL }},
		{"change", kindText, func(r *ChangeRow) any { return r.Change }},
		{"changed_at", kindTime, func(r *ChangeRow) any { return r.At.UTC() }},
		{"moved_to", kindText, func(r *ChangeRow) any { return ifKnown(r.MovedTo) }},
		{"reason", kindText, func(r *ChangeRow) any { return ifKnown(r.Why.Kind) }},
		{"detail", kindText, func(r *ChangeRow) any { return ifKnown(r.Why.Detail) }},
	}, "changes")
}
