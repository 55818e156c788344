package listing

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/forage/forage/extract"
)

const prose = "<p>Am Morgen flogen die Bienen aus, und bis zum Abend war der Stock so schwer, dass wir ihn kaum heben konnten. Danach regnete es drei Tage lang.</p>"

// repeated fills a form with the numbers from 1 to n.
func repeated(form string, n int) string {
	var html strings.Builder
	for i := range n {
		fmt.Fprintf(&html, form, i+1)
	}
	return html.String()
}

func TestListingsAreToldByTheirForm(t *testing.T) {
	menu := "<nav>" + repeated("<p><a href=/menu/%[1]d>Ein langer Menüpunkt %[1]d</a>", 20) + "</nav>"
	for name, c := range map[string]struct {
		path, html string
		lists      bool
	}{
		"teasers":        {"/thema/bienen/", repeated("<h2><a href=/b/%[1]d>Ein Tag am Bienenstock %[1]d</a></h2><p>%[1]d. Mai 2020<p>Am Morgen flogen sie aus …", 8), true},
		"bare titles":    {"/archiv/", repeated("<li><a href=/b/%[1]d>养蜂人每天早上都要检查蜂箱 %[1]d</a>", 30), true},
		"whole posts":    {"/seite/3/", repeated("<h2><a href=/b/%[1]d>Ein Tag am Bienenstock %[1]d</a></h2><p>%[1]d. Mai 2020"+prose, 6), true},
		"cards":          {"/thema/", repeated(`<article><h2>Ein Tag am Bienenstock %[1]d</h2><p>%[1]d. Mai 2020<p>Am Morgen …</p><a href=/b/%[1]d aria-label="zu Ein Tag am Bienenstock %[1]d"></a></article>`, 5), true},
		"a post":         {"/b/1001", menu + "<h1>Ein Tag</h1>" + strings.Repeat(prose, 6) + "<p><a href=/b/1002>Der nächste Tag am Bienenstock</a>", false},
		"a short post":   {"/b/1001", prose + "<p><a href=/>Start</a>", false},
		"links outwards": {"/links", repeated("<li><a href=http://s%[1]d.test/>Eine andere Seite über Bienen</a>", 30), false},
	} {
		if chance := Chance(extract.Parse("http://a.test"+c.path, nil, []byte(c.html))); chance > 0.5 != c.lists {
			t.Errorf("%s: the chance is %.2f", name, chance)
		}
	}
}

func TestAnyPageHasAChance(t *testing.T) {
	parts := rapid.SampledFrom([]string{"<a href=/x>", "<a href=/y title=Bienen>", "</a>", "<h2>", "</h2>", "<nav>", "</nav>", "<p>", "Bienen", "2020", "…"})
	rapid.Check(t, func(t *rapid.T) {
		doc := extract.Parse("http://a.test/", nil, []byte(strings.Join(rapid.SliceOf(parts).Draw(t, "html"), "")))
		measures, chance := Measures(doc), Chance(doc)
		if measures != nil && len(measures) != len(Keys) || !(chance >= 0 && chance <= 1) {
			t.Fatalf("%d measures give %v", len(measures), chance)
		}
	})
}
