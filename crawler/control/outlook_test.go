package control

import (
	"strings"
	"testing"

	"github.com/forage/forage/crawler/learn"
)

func TestTheCountsOutrankAnOlderOutlook(t *testing.T) {
	thinning := learn.Outlook{State: learn.Thinning, Coverage: 0.6, Low: 0.3, High: 0.9, Recent: 100, RecentWanted: 4}
	for _, c := range []struct {
		estimate       learn.Outlook
		wanted, queued int
		state, says    string
	}{
		{thinning, 50, 10, learn.Thinning, "about 60% of the wanted pages in reach (30% to 90%)"},
		{thinning, 0, 10, learn.Nothing, "Nothing matches"},
		{thinning, 50, 0, learn.Dry, "No link is left"},
		{learn.Outlook{State: learn.Dry, Recent: 200}, 50, 10, learn.Dry, "Nothing new in 200 pages"},
		{learn.Outlook{State: learn.Nothing}, 1, 10, learn.Finding, "just begun"},
	} {
		if o := outlookOf(c.estimate, 300, c.wanted, c.queued); o.State != c.state || !strings.Contains(o.Text, c.says) || o.Next == "" {
			t.Errorf("%+v gives %+v", c, o)
		}
	}
}
