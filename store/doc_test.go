package store

import (
	"net/http"
	"testing"
)

func TestDocPrefersTheRenderedPage(t *testing.T) {
	r := Response{Header: http.Header{"Content-Type": {"text/html; charset=latin1"}, "X-Robots-Tag": {"noindex"}}, Body: []byte("caf\xe9")}
	if got := r.Doc("http://a.test/").Text; got != "café" {
		t.Errorf("served: %q", got)
	}
	r.Rendered = []byte("<meta charset=latin1>thé")
	if d := r.Doc("http://a.test/"); d.Text != "thé" || !d.NoIndex || r.Header.Get("Content-Type") != "text/html; charset=latin1" {
		t.Errorf("rendered: %+v, with the header now %v", d, r.Header)
	}
}
