package corpus

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/forage/forage/extract"
)

var errNoOriginal = errors.New("it repeats a record that is in none of these archives")

// revisits holds the records that repeat another's body, until a second reading of the archives finds those bodies.
// So no body is kept in case it should be wanted, and archives with no revisits are read once.
type revisits struct {
	held    []*Capture
	waiting map[string][]*Capture // by each name that they have for their original
}

// namesOfResponse gives the names by which a revisit record may ask for a response.
func namesOfResponse(header http.Header, url string) []string {
	return []string{header.Get("Warc-Record-Id"), header.Get("Warc-Payload-Digest"), url + " " + header.Get("Warc-Date"), url + " "}
}

// namesOfOriginal gives those that a revisit record has. It goes by the URL alone only if it has nothing surer.
func namesOfOriginal(header http.Header, ownURL string) []string {
	url, err := extract.Normalize(targetOf(header, "Warc-Refers-To-Target-Uri"))
	if err != nil {
		url = ownURL
	}
	id, digest, date := header.Get("Warc-Refers-To"), header.Get("Warc-Payload-Digest"), header.Get("Warc-Refers-To-Date")
	if date == "" && id+digest != "" {
		return []string{id, digest}
	}
	return []string{id, digest, url + " " + date}
}

// hold takes a capture that lacks its body.
func (r *revisits) hold(c Capture) {
	if r.waiting == nil {
		r.waiting = map[string][]*Capture{}
	}
	r.held = append(r.held, &c)
	for _, name := range c.names {
		if name != "" {
			r.waiting[name] = append(r.waiting[name], &c)
		}
	}
}

// resolve reads the archives again, and emits each held capture with its body, or else with an Err.
func (r *revisits) resolve(ctx context.Context, archives []archive, emit func(Capture)) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	left := len(r.held)
	for i := 0; i < len(archives) && left > 0; i++ {
		_ = archives[i].captures(ctx, func(original Capture) { // The first reading has reported any error.
			for _, c := range r.take(original) {
				emit(c.with(original))
				left--
			}
			if left == 0 {
				stop()
			}
		})
	}
	for _, c := range r.held {
		if c.lacksBody && ctx.Err() == nil { // A reading that was cut short proves nothing missing.
			c.Err = errNoOriginal
			emit(*c)
		}
	}
}

// take returns the captures that wait for an original, each once.
func (r *revisits) take(original Capture) (found []Capture) {
	if original.Revisit || original.Err != nil || original.Response.Status == http.StatusNotModified {
		return nil
	}
	for _, name := range original.names {
		for _, c := range r.waiting[name] {
			if c.lacksBody {
				c.lacksBody = false
				found = append(found, *c)
			}
		}
		delete(r.waiting, name)
	}
	return found
}

// with gives a revisit its original's body, and also its status and header if it has none to go with a body.
func (c Capture) with(original Capture) Capture {
	c.Truncated = original.Truncated
	if c.Response.Status == 0 || c.Response.Status == http.StatusNotModified {
		c.Response = original.Response
		return c
	}
	c.Response.Body, c.Response.Rendered = original.Response.Body, original.Response.Rendered
	c.Response.Header.Set("Content-Length", strconv.Itoa(len(c.Response.Body)))
	return c
}
