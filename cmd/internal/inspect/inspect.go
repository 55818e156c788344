// Package inspect answers the questions that the commands, the dashboard and agents ask of a crawl: which pages match,
// why one has its label, which are alike, and what comes next.
package inspect

import (
	"context"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// Service adds the questions to a control.Service. It is safe for concurrent use.
type Service struct{ *control.Service }

// New makes a Service. The caller closes the records.
func New(records store.Records) *Service { return &Service{control.New(records)} }

// View adds the questions to a control.View.
type View struct{ *control.View }

// View gives the crawl as it is now.
func (s *Service) View(ctx context.Context) (*View, error) {
	v, err := s.Service.View(ctx)
	return &View{v}, err
}

// Pin is control.View.Pin.
func (v *View) Pin() *View { return &View{v.View.Pin()} }

// lookUp gives a view, and the link that a URL leads to as the user typed it.
func (s *Service) lookUp(ctx context.Context, typed string) (*View, store.Link, error) {
	links, err := control.Find(ctx, s.Records(), typed)
	if err != nil {
		return nil, store.Link{}, err
	}
	v, err := s.View(ctx)
	return v, links[0], err
}

// LookUpPage is lookUp for a URL that must lead to a stored page.
func (s *Service) LookUpPage(ctx context.Context, typed string) (*View, store.Link, error) {
	v, link, err := s.lookUp(ctx, typed)
	if err == nil && link.Seq == 0 {
		err = Missingf("%s %w", link.URL, ErrNotStored)
	}
	return v, link, err
}

// Open reads a stored page whole.
func (v *View) Open(ctx context.Context, id store.ID) (*store.Record, *extract.Doc, error) {
	records, err := v.Records.Pages(ctx, []store.ID{id}, store.WithLink|store.WithFeatures|store.WithResponse)
	if err != nil {
		return nil, nil, err
	}
	r := &records[0]
	return r, r.Response.Doc(r.Page.URL), nil
}
