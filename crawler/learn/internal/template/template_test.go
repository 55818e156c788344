package template

import (
	"net/http"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/extract"
)

func TestFurnitureGoesUnlessTheMarkupIsWrong(t *testing.T) {
	menu := strings.Repeat("<li><a href=/x>Gardening and other chapters</a>", 40)
	prose := strings.Repeat("<p>Gardening is what this page is about.", 40)
	for html, kept := range map[string]bool{
		"<nav><ul>" + menu + "</ul></nav><h1>Stub</h1>": false,
		"<p>Skip</p><header>" + prose:                   true,
	} {
		doc := extract.Parse("http://a.test/", http.Header{"Content-Type": {"text/html"}}, []byte(html))
		if text := new(Set).Strip(doc, Segments(doc)).Text; strings.Contains(text, "Gardening") != kept {
			t.Errorf("of %.30s… it keeps %.60q", html, text)
		}
	}
}

func TestARepeatedHeadingStaysOnlyOverAPagesOwnText(t *testing.T) {
	doc := extract.Parse("http://a.test/", http.Header{"Content-Type": {"text/html"}}, []byte(`<h1><a href=/>Site</a></h1><p>own opening
		<h2>Prerequisites</h2><p>own algebra<h2>Related</h2><p><a href=/x>own link</a><h2>Newsletter</h2><p>Sign up`))
	var set Set
	for _, s := range doc.Segments {
		if !strings.HasPrefix(doc.TextOf(s), "own") {
			set.Index.Add(table.Mix(sample.HostKey(doc.URL), s.Hash))
		}
	}
	if text := set.Strip(doc, Segments(doc)).Text; text != "own opening\nPrerequisites\nown algebra\nown link" {
		t.Errorf("it keeps %q", text)
	}
}

func TestStampsAreNearOnlyAcrossOneSegmentOfMany(t *testing.T) {
	const url = "http://a.test/page"
	rapid.Check(t, func(t *rapid.T) {
		segments := make([]uint32, rapid.IntRange(3, 60).Draw(t, "segments"))
		for i := range segments {
			segments[i] = table.Mix(uint32(i+1), 7)
		}
		stamp := func(repeated int) uint64 {
			var set Set
			for _, segment := range segments[:repeated] {
				set.Index.Add(table.Mix(sample.HostKey(url), segment))
			}
			return set.Stamp(url, segments)
		}
		before, after := rapid.IntRange(0, 3).Draw(t, "before"), rapid.IntRange(0, 3).Draw(t, "after")
		changed := max(before-after, after-before)
		if want := changed == 0 || changed == 1 && len(segments) >= manySegments; Near(stamp(before), stamp(after), segments) != want {
			t.Errorf("with %d of %d segments changed, near is not %t", changed, len(segments), want)
		}
		if Near(stamp(before)+1, stamp(after), segments) {
			t.Error("a stamp of other rules is near")
		}
	})
}
