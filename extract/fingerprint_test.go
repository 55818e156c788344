package extract

import (
	"strings"
	"testing"
)

func TestNearDuplicates(t *testing.T) {
	const trials = 100
	for name, c := range map[string]struct {
		page     func(seed, variant uint64) string
		min, max int
	}{
		"one article with another date": {func(seed, variant uint64) string {
			return prose(seed, 1000) + "<p>Printed on " + prose(variant, 1)
		}, 95, trials},
		"one article among other menus": {func(seed, variant uint64) string {
			return prose(seed, 200) + "<aside>" + prose(variant, 300) + "</aside><a href=/x>" + prose(variant, 50)
		}, trials, trials},
		"one article on two sites that mark nothing": {func(seed, variant uint64) string {
			site := prose(variant, 2)
			menu := "<div><h3>" + site + "</h3>" + strings.Repeat("<p><a href=/x>"+site+"</a>", 10) + "</div>"
			return "<title>A visit | " + site + "</title>" + menu + "<h1>A visit</h1><p>" + prose(seed, 200) + menu + "<p>" + prose(variant, 20)
		}, trials, trials},
		"one short article on two sites": {func(seed, variant uint64) string {
			return "<title>A visit | " + prose(variant, 1) + "</title><p>" + prose(variant, 60) + "<main><h1>A visit</h1><p>" + prose(seed, 35)
		}, trials, trials},
		"two pages of a list under one blurb": {func(seed, variant uint64) string {
			return "<title>Blog, " + prose(variant, 2) + "</title><h1>Blog</h1><p>" + prose(seed, 60) + strings.Repeat("<li><a href=/x>"+prose(variant, 8)+"</a>", 20)
		}, 0, 0},
		"two articles in a marked template": {func(seed, variant uint64) string {
			return "<p>" + prose(variant, 60) + "<footer>" + prose(seed, 3000)
		}, 0, 0},
		"two titled articles in an unmarked template": {func(seed, variant uint64) string {
			return "<h2>" + prose(variant, 4) + "</h2>" + prose(variant, 30) + "<p>" + prose(seed, 3000)
		}, 0, 0},
		"two untitled articles in an unmarked template ten times their size": {func(seed, variant uint64) string {
			return prose(variant, 200) + "<p>" + prose(seed, 2000)
		}, 0, 0},
	} {
		near := 0
		for seed := range uint64(trials) {
			if parse(c.page(seed, seed+1000)).Fingerprint().Repeats(parse(c.page(seed, seed+2000)).Fingerprint()) {
				near++
			}
		}
		if near < c.min || near > c.max {
			t.Errorf("%s: %d of %d pairs are near, want %d to %d", name, near, trials, c.min, c.max)
		}
	}
}

func TestExactDuplicates(t *testing.T) {
	if a, b := parse("<p>Bees  fly").Fingerprint(), parse("<div><b>Bees</b> fly").Fingerprint(); !a.Repeats(b) || a.Near != 0 {
		t.Errorf("one short text gave %v and %v", a, b)
	}
	for _, source := range []string{"<frameset><frame src=a><noframes>No frames?", "<script src=app.js></script>Loading"} {
		if f := parse(source).Fingerprint(); f != (Fingerprint{}) {
			t.Errorf("%s has nothing to compare, but gave %v", source, f)
		}
	}
}

func TestIsShell(t *testing.T) {
	const script = "<script src=app.js></script>"
	for source, want := range map[string]bool{
		script + "<div id=root></div>": true,
		script + "<nav>" + prose(1, 50) + "</nav><noscript>This site needs JavaScript. " + prose(1, 20) + "</noscript>": true,
		"<div id=root></div>":                          false,
		script + prose(1, 50):                          false,
		script + strings.Repeat("<a href=x>y</a>", 10): false,
	} {
		if parse(source).IsShell() != want {
			t.Errorf("IsShell(%.70q) is not %v", source, want)
		}
	}
}

func TestIsNotFound(t *testing.T) {
	for source, want := range map[string]bool{
		"<title>404 Not Found</title>":                                        true,
		"<title>Page not found – Bees</title><footer>" + prose(1, 500):        true,
		"<title>Bees</title><h1>Oops! That page can’t be found.</h1>":         true,
		"<h1>Error 404</h1>":                                                  true,
		"<title>404 Not Found</title><p>" + prose(1, 300):                     false,
		"<title>CS 404</title><h1>404</h1>":                                   false,
		"<title>How to fix a page not found error</title><h1>Gene not found":  false,
		"<title>Status codes</title><h1>Status codes</h1><h2>Not Found</h2>4": false,
	} {
		if parse(source).IsNotFound() != want {
			t.Errorf("IsNotFound(%.70q) is not %v", source, want)
		}
	}
}
