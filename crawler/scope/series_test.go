package scope_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// fetchedOf crawls a site breadth first, and counts the pages that the maze lets through.
func fetchedOf(seed string, limit int, serve func(path string) string) (fetched int) {
	const origin = "http://bees.example"
	maze, known := scope.NewMaze(), map[string]bool{origin + seed: true}
	for queue := []*store.Link{{URL: origin + seed}}; len(queue) > 0 && fetched < limit; queue = queue[1:] {
		link := queue[0]
		if _, trapped := maze.Traps(link); trapped {
			continue
		}
		doc := extract.Parse(link.URL, nil, []byte(serve(strings.TrimPrefix(link.URL, origin))))
		for _, l := range doc.Links {
			if !known[l.URL] {
				known[l.URL] = true
				from := store.Referral{From: link.ID, Source: extract.InLink{URL: link.URL}, Path: l.Path}
				queue = append(queue, &store.Link{ID: store.IDOf(l.URL), URL: l.URL, Referrals: []store.Referral{from}})
			}
		}
		maze.Saw(link, doc, store.Original)
		fetched++
	}
	return fetched
}

// spelt is a text that differs in its letters for each number.
func spelt(n int) string {
	return strings.Repeat(strings.Map(func(c rune) rune { return c - '0' + 'a' }, fmt.Sprint(n))+" buzz ", 30)
}

func TestLinksThatOnlyRepeatTheirCanonicalPageAreGivenUp(t *testing.T) {
	const topics, posts = 20, 10
	forum := func(repeats bool) int {
		return fetchedOf("/", 1000, func(path string) (page string) {
			var topic, post int
			if n, _ := fmt.Sscanf(path, "/t/%d/post-%d", &topic, &post); n == 0 {
				for i := range topics {
					page += fmt.Sprintf(`<li><a href="/t/%d/">Topic</a>`, i)
				}
				return page
			}
			for i := range posts {
				page += fmt.Sprintf(`<p><a href="/t/%d/post-%d">Re</a>`, topic, i+1)
			}
			if repeats {
				page += fmt.Sprintf("<p>%d%d views", topic, post)
				post = 0
			}
			return fmt.Sprintf(`<link rel=canonical href="/t/%d/">%s<p>%s`, topic, page, spelt(100*topic+post))
		})
	}
	if got := forum(true); got <= topics || got > 3*topics {
		t.Errorf("of repeats, it fetched %d", got)
	}
	if got := forum(false); got != 1+topics+topics*posts {
		t.Errorf("of pages with a wrong rel=canonical, it fetched %d", got)
	}
}

func TestAListThatGoesOnEmptyIsGivenUp(t *testing.T) {
	for _, c := range []struct {
		address, rest string
		full, want    int
	}{
		{"/news?page=%d", "Page %d: no posts", 0, 14},
		{"/news/%d", "Seite %d: nichts gefunden", 5, 18},
		{"/item/%d", "Item %d is in stock", 0, 200},
		{"/news?page=%d", `<a href="/scan-%d.pdf">Scan</a>`, 5, 200},
	} {
		got := fetchedOf(fmt.Sprintf(c.address, 1), 200, func(path string) string {
			var n int
			_, _ = fmt.Sscanf(path, c.address, &n)
			text := fmt.Sprintf(c.rest, n)
			if n <= c.full {
				text = spelt(n)
			}
			return fmt.Sprintf(`<p>%s<p><a href="`+c.address+`">Next</a>`, text, n+1)
		})
		if got != c.want {
			t.Errorf("%s, %s: fetched %d, want %d", c.address, c.rest, got, c.want)
		}
	}
}
