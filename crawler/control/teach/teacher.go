// Package teach takes the user's word on pages: it chooses the pages to ask about, records labels, has the model learn
// from them, and says what they have done.
package teach

import (
	"sync"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
)

// Teacher teaches one crawl. It is safe for concurrent use.
type Teacher struct {
	service *control.Service
	records store.Records

	asking  sync.Mutex
	held    map[string]hold // by asker
	skipped map[store.ID]bool
	asked   []string // the sites of the last few pages that were answered or skipped

	comparing sync.Mutex
	compared  *control.View // the newest that change covers
	change    *Change
	past      []*control.View // one for each number of labels, back to that which settling compares with
	settling  *Settling

	labelling sync.Mutex // held from the look at a page's label until the new one is stored

	training sync.Mutex
	learner  *learn.Learner // kept between trainings, since it has read its sample
	goal     learn.Goal     // the learner's
}

// New makes a Teacher.
func New(service *control.Service) *Teacher {
	return &Teacher{service: service, records: service.Records(), held: map[string]hold{}, skipped: map[store.ID]bool{}}
}
