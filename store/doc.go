package store

import (
	"maps"
	"net/http"

	"github.com/forage/forage/extract"
)

// Doc reads the page that was served at url, as its scripts left it if a browser ran them.
func (r Response) Doc(url string) *extract.Doc {
	if r.Rendered == nil {
		return extract.Parse(url, r.Header, r.Body)
	}
	header := http.Header{}
	maps.Copy(header, r.Header)
	header.Set("Content-Type", "text/html; charset=utf-8")
	return extract.Parse(url, header, r.Rendered)
}

// Sources returns the in-links that the link keeps.
func (l *Link) Sources() []extract.InLink {
	sources := make([]extract.InLink, len(l.Referrals))
	for i := range l.Referrals {
		sources[i] = l.Referrals[i].Source
	}
	return sources
}
