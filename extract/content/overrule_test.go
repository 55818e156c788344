package content

import (
	"strings"
	"testing"

	"github.com/forage/forage/extract/markup"
)

const meadStory = "<h1>Mead</h1><p>We made this in May, when the hives were full and the evenings were long enough to sit out in the orchard until ten.</p>"

func TestKeepAndDrop(t *testing.T) {
	selectors := func(css string) []markup.Selector {
		s, err := markup.ParseSelector(css)
		if err != nil {
			t.Fatal(err)
		}
		return []markup.Selector{s}
	}
	source := "<main>" + meadStory + `<p>Stir it well <i data-ad>and buy a spoon</i> each day.</p><div class=box><p>Sponsored words go here.</p><p id=a>Two sizes.</p></div></main>
		<footer><p>Legal notes</p><button><span id=b hidden>In stock</span></button></footer>`
	for _, form := range []Form{Plain, Markdown} {
		page := &markup.Page{URL: pageURL, Source: []byte(source), Whole: true}
		got := alone.Main(page, Options{Form: form, Keep: selectors("#a, #b"), Drop: selectors("[data-ad], .box")})
		checkText(t, got.String(), []string{"Stir it well each day.", "Two sizes.", "In stock"}, []string{"spoon", "Sponsored", "Legal"})
		if got.Words() != 34 {
			t.Errorf("counted %d words in %q", got.Words(), got)
		}
		if len(page.Elements(selectors(".box")[0])) != 1 {
			t.Error("a later reader got the tree that the main text had changed")
		}
	}
}

func TestWhatARecordNamesIsKept(t *testing.T) {
	const list = "<ul><li>Honey, 2 kg<li>Water, 5 litres<li>Yeast</ul>"
	const record = `<script type=application/ld+json>{"@type": "Recipe", "recipeIngredient": ["2 kg honey", "5 litres of water", "yeast"]}</script>`
	source := "<nav><a href=/h>Honey</a></nav><main>" + meadStory + "</main><aside>" + list + list + "<p>Follow us for more</aside>"
	checkText(t, alone.Find(pageURL, []byte(source), Plain).String(), nil, []string{"Yeast"})
	got := alone.Find(pageURL, []byte(record+source), Plain).String()
	if !strings.HasSuffix(got, "ten.\nHoney, 2 kg\nWater, 5 litres\nYeast") || !strings.HasPrefix(got, "Mead") {
		t.Errorf("got %q", got)
	}
}
