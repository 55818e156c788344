// Package teach chooses the pages to ask the user about, takes their answers, and says what those have done.
package teach

import (
	"sync"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/store"
)

// Teacher teaches one crawl. It is safe for concurrent use.
type Teacher struct {
	service *inspect.Service
	records store.Records

	asking  sync.Mutex
	held    map[string]hold // by asker
	skipped map[store.ID]bool
	asked   []string // the sites of the pages that were answered or skipped

	comparing sync.Mutex
	compared  *inspect.View // the newest that change covers
	change    *Change
	past      []*inspect.View // one for each number of labels, back to that which settling compares with
	settling  *Settling
}

// New makes a Teacher.
func New(service *inspect.Service) *Teacher {
	return &Teacher{service: service, records: service.Records(), held: map[string]hold{}, skipped: map[store.ID]bool{}}
}
