package control

import (
	"fmt"

	"github.com/forage/forage/crawler/learn"
)

// Outlook is how far a crawl has come, with the words in which every interface says so.
type Outlook struct {
	learn.Outlook
	Text string `json:"text"` // one sentence
	Next string `json:"next"` // one next step
}

// outlook is nil for a crawl that has learned nothing.
func (v *View) outlook() *Outlook {
	if v.Goal.All || v.Model.Outlook().State == "" {
		return nil
	}
	return outlookOf(v.Model.Outlook(), v.Counts.Pages, v.Counts.Wanted, v.Counts.Queued)
}

// outlookOf puts the model's estimate beside the counts, which are newer.
func outlookOf(estimate learn.Outlook, pages, wanted, queued int) *Outlook {
	o := &Outlook{Outlook: estimate, Next: "Export the corpus."}
	share := fmt.Sprintf("it has about %.0f%% of the wanted pages in reach (%.0f%% to %.0f%%)", 100*o.Coverage, 100*o.Low, 100*o.High)
	switch {
	case wanted == 0:
		o.State, o.Coverage, o.Low, o.High = learn.Nothing, 0, 0, 1
		o.Text = fmt.Sprintf("Nothing matches: none of its pages is wanted, of %d.", pages)
		o.Next = "Try other words or a seed nearer to the subject, or label a page that you want."
	case queued == 0:
		o.State, o.Coverage, o.Low, o.High = learn.Dry, 1, 1, 1
		o.Text = "No link is left: it has fetched every page in reach."
	case o.State == learn.Dry && o.RecentWanted == 0:
		o.Text = fmt.Sprintf("Nothing new in %d pages: it has probably found most of it.", o.Recent)
	case o.State == learn.Dry:
		o.Text = fmt.Sprintf("Only %d wanted in the last %d pages: it has probably found most of it.", o.RecentWanted, o.Recent)
	case o.State == learn.Thinning:
		o.Text = fmt.Sprintf("Finds are thinning out, with %d in the last %d pages: %s.", o.RecentWanted, o.Recent, share)
		o.Next = "Export the corpus, or go on if you need every page."
	case o.State == learn.Nothing:
		o.State, o.Text, o.Next = learn.Finding, "It has just begun to find wanted pages.", "Let it go on."
	default:
		o.Text = fmt.Sprintf("It is still finding pages, with %d in the last %d: %s.", o.RecentWanted, o.Recent, share)
		o.Next = "Let it go on, with a larger budget if that is spent."
	}
	return o
}
