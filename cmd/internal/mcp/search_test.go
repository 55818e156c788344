package mcp

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAnAgentAsksAQuestionAndReadsOneSection(t *testing.T) {
	const aside = " The club meets on the first Monday of each month, and visitors are always welcome to come along and listen."
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			fmt.Fprint(w, `<!doctype html><title>Swarms</title><h1>Swarms</h1><p>A colony divides in spring.`+aside+
				`<h2 id=catch>Catching one</h2><p>Shake the swarm into a box.`+aside+`<h3>At night</h3><p>Move it.`+aside+
				`<h2>Housing</h2><p>Give it frames.`+aside+` See the <a href=/news>news</a>.`)
		case "/news":
			fmt.Fprint(w, `<!doctype html><title>News</title><p>We saw a swarm, and sold a box of honey.`+aside)
		default:
			http.NotFound(w, r)
		}
	}))
	defer web.Close()
	a := connect(t, t.TempDir(), true)
	call[started](a, "start_crawl", args{"crawl": "club", "seeds": []string{web.URL}, "all": true})
	a.finish("club")

	first := call[results](a, "search_pages", args{"crawl": "club", "words": "shake a swarm into a box", "limit": 1})
	if len(first.Pages) != 1 || first.Pages[0].SectionURL != web.URL+"/#catch" || !strings.Contains(first.Pages[0].Passage, "Shake") {
		t.Fatalf("the best page: %+v", first)
	}
	first = call[results](a, "search_pages", args{"crawl": "club", "words": "swarm", "limit": 1})
	next := call[results](a, "search_pages", args{"crawl": "club", "words": "swarm", "cursor": first.NextCursor})
	if len(next.Pages) != 1 || next.Pages[0].Title != "News" || next.NextCursor != 0 {
		t.Errorf("after %+v came %+v", first, next)
	}
	a.refused("search_pages", args{"crawl": "club", "words": "the"}, "nearly every page")

	outline := call[piece](a, "read_page", args{"crawl": "club", "url": web.URL, "outline": true}).Markdown
	if lines := strings.Split(outline, "\n"); len(lines) != 4 || !strings.HasPrefix(lines[1], "  - Catching one (#catch, ") {
		t.Errorf("the outline:\n%s", outline)
	}
	for _, name := range []string{"catching ONE", "#catch", web.URL + "/#catch"} {
		text := call[piece](a, "read_page", args{"crawl": "club", "url": web.URL, "section": name}).Markdown
		if !strings.HasPrefix(text, "## Catching one") || !strings.Contains(text, "Move it") || strings.Contains(text, "Housing") {
			t.Errorf("the section %q:\n%s", name, text)
		}
	}
	a.refused("read_page", args{"crawl": "club", "url": web.URL, "section": "Wax"}, "outline")
}
