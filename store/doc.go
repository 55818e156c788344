package store

import "github.com/forage/forage/extract"

// Doc reads the page that was served at url, from its Rendered form if it has one.
func (r Response) Doc(url string) *extract.Doc {
	if r.Rendered == nil {
		return extract.Parse(url, r.Header, r.Body)
	}
	return extract.ParseConverted(url, r.Header, r.Rendered)
}

// Sources returns the in-links that the link keeps.
func (l *Link) Sources() []extract.InLink {
	sources := make([]extract.InLink, len(l.Referrals))
	for i := range l.Referrals {
		sources[i] = l.Referrals[i].Source
	}
	return sources
}
