package replay

import (
	"bytes"
	"context"
	"fmt"
	"html"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/klauspost/compress/gzip"
)

// servePage serves a true page. A faulty one fails on every other request.
func (w *Web) servePage(r *http.Request, p page) (*http.Response, error) {
	d := p.roll(forFault)
	if !d.chance(w.options.Faults) || w.attempts[d.below(len(w.attempts))].Add(1)%2 == 0 {
		return htmlPage(r, p.html()), nil
	}
	reset := &net.OpError{Op: "read", Net: "tcp", Err: syscall.ECONNRESET}
	switch d.below(5) {
	case 0:
		return respond(r, pick(d, []int{500, 502, 503}), nil, nil), nil
	case 1:
		return respond(r, http.StatusTooManyRequests, http.Header{"Retry-After": {"1"}}, nil), nil
	case 2:
		return nil, reset
	case 3:
		body := p.html()
		return stream(r, io.MultiReader(bytes.NewReader(body[:len(body)/2]), broken{reset})), nil
	default:
		body := p.html()
		return stream(r, &slow{r.Context(), bytes.NewReader(body), len(body)/4 + 1, 50 * time.Millisecond}), nil
	}
}

// Pitfalls are what no crawl should keep. They live under pitfallPath, by kind.
const pitfallPath = "/extra/"

var pitfalls = []string{"gone", "error", "loop", "moved", "print", "missing", "leaflet", "deeper", "calendar", "basket"}

// costlyPitfalls take a crawler to its limits of time and size, so they are rare.
var costlyPitfalls = []string{"trickle", "bomb"}

// pitfall adds a link to one, on the share of pages that Faults gives.
func (w *writer) pitfall() {
	d := w.roll(forFault).fork(0)
	if !d.chance(w.site.web.options.Faults) {
		return
	}
	kind := pick(d, pitfalls)
	if d.chance(0.02) {
		kind = pick(d, costlyPitfalls)
	}
	w.add(`<p><a href="`, pitfallPath, kind, "/", strconv.Itoa(d.below(1_000_000)), "/\">More</a></p>\n")
}

func servePitfall(r *http.Request, s *site) *http.Response {
	kind, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, pitfallPath), "/")
	number, _ := strconv.Atoi(strings.Trim(rest, "/"))
	d := s.dice.fork(number)
	switch kind {
	case "error":
		return respond(r, http.StatusInternalServerError, nil, nil)
	case "loop":
		return moved(r, fmt.Sprintf("%sloop/%d/", pitfallPath, number^1))
	case "moved":
		return moved(r, s.anyArticle(d).path())
	case "print":
		return htmlPage(r, s.anyArticle(d).html())
	case "missing":
		return htmlPage(r, []byte("<!DOCTYPE html><title>404 Not Found</title><h1>Page not found</h1><p>Sorry, that page does not exist."))
	case "leaflet":
		return respond(r, http.StatusOK, typed("application/postscript"), []byte("%!PS-Adobe-3.0\n"))
	case "deeper":
		return trap(r, "Browse "+rest, "more/")
	case "calendar":
		month, err := time.Parse("2006-01", r.URL.Query().Get("month"))
		if err != nil {
			month = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)
		}
		return trap(r, "Events in "+month.Format("January 2006"), "?month="+month.AddDate(0, 1, 0).Format("2006-01"))
	case "basket":
		session, _ := strconv.ParseUint(r.URL.Query().Get("PHPSESSID"), 16, 64)
		return trap(r, "Your basket", fmt.Sprintf("?PHPSESSID=%032x", d.fork(int(session)).next()))
	case "trickle":
		return stream(r, &slow{r.Context(), bytes.NewReader(s.home().html()), 1, time.Second})
	case "bomb":
		response := htmlPage(r, bomb())
		response.Header.Set("Content-Encoding", "gzip")
		return response
	default:
		return notFound(r)
	}
}

// trap serves a page with nothing on it but the way to one more.
func trap(r *http.Request, title, next string) *http.Response {
	title = html.EscapeString(title)
	return htmlPage(r, fmt.Appendf(nil, `<!DOCTYPE html><title>%s</title><h1>%[1]s</h1><p>There is nothing to show. <a href="%s">Next</a>`, title, next))
}

// bomb is a gigabyte of text, in gzip members of a megabyte each.
var bomb = sync.OnceValue(func() []byte {
	var member bytes.Buffer
	z := gzip.NewWriter(&member)
	_, _ = z.Write(bytes.Repeat([]byte("<p>a"), 1<<18)) // A Buffer does not fail.
	_ = z.Close()
	return bytes.Repeat(member.Bytes(), 1<<10)
})

func stream(r *http.Request, body io.Reader) *http.Response {
	response := htmlPage(r, nil)
	response.Body, response.ContentLength = io.NopCloser(body), -1
	return response
}

type broken struct{ err error }

func (b broken) Read([]byte) (int, error) { return 0, b.err }

// slow pauses before each piece of a body, for as long as its request lasts.
type slow struct {
	ctx   context.Context
	r     io.Reader
	piece int
	pause time.Duration
}

func (s *slow) Read(p []byte) (int, error) {
	select {
	case <-time.After(s.pause):
		return s.r.Read(p[:min(len(p), s.piece)])
	case <-s.ctx.Done():
		return 0, s.ctx.Err()
	}
}
