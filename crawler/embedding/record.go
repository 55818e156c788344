package embedding

import (
	"context"
	"fmt"
	"strings"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/store"
)

const noteRecord = "embedding"

// Record says which word vectors a crawl uses. It is zero for a crawl that has never had any.
type Record struct {
	Name        string `json:"name"` // for Open: OWNER/MODEL@COMMIT, or a folder
	Fingerprint string `json:"fingerprint"`
	Idle        bool   `json:"idle,omitempty"` // the last run did without them
}

// recordOf describes an open model.
func recordOf(table *vectors.Table) Record {
	r := Record{Name: table.Dir(), Fingerprint: table.Fingerprint()}
	if cache, err := findCache(); err == nil {
		if s := cache.sourceOf(table.Dir()); s.repo != "" {
			r.Name = s.repo + "@" + s.revision
		}
	}
	return r
}

// String is the model's name, without a revision that goes without saying.
func (r Record) String() string {
	if s, err := parseSource(r.Name); err == nil && r.Name != "" {
		return s.String()
	}
	return r.Name
}

// Resolve gives the name to open when a crawl with this record is asked for a model. With no name, or its own
// model's without a revision, that is the very revision that it last used.
func (r Record) Resolve(name string) string {
	if r.Name == "" {
		return name
	}
	recorded, _ := parseSource(r.Name)
	asked, _ := parseSource(name)
	if name == "" || asked.repo != "" && asked.repo == recorded.repo && !strings.Contains(name, "@") {
		return r.Name
	}
	return name
}

// Change words what happens when the crawl goes on with a table, which may be nil. It is empty unless that is another
// model than the crawl has had so far.
func (r Record) Change(table *vectors.Table) string {
	if table == nil || r.Fingerprint == "" || r.Fingerprint == table.Fingerprint() {
		return ""
	}
	if given := recordOf(table); given.Name != r.Name {
		return fmt.Sprintf("The crawl changes its model from %s to %s.", r, given)
	}
	return fmt.Sprintf("The model %s has changed since the last run. The crawl goes on with it as it is now.", r)
}

// LoadRecord gives a crawl's Record.
func LoadRecord(ctx context.Context, records store.Records) (Record, error) {
	return store.ReadNote[Record](ctx, records, noteRecord)
}

// SaveRecord notes the table that a run uses, which may be nil.
func SaveRecord(ctx context.Context, records store.Records, table *vectors.Table) error {
	_, err := store.EditNote(ctx, records, noteRecord, func(r *Record) {
		r.Idle = r.Name != ""
		if table != nil {
			*r = recordOf(table)
		}
	})
	return err
}

// Table opens the vectors for those who read the crawl, with no download. It is nil if the last run had none, or this
// machine does not have them.
func (r Record) Table() *vectors.Table {
	if r.Name == "" || r.Idle {
		return nil
	}
	table, err := Open(context.Background(), r.Name, Options{})
	if err != nil || table.Fingerprint() != r.Fingerprint {
		return nil
	}
	return table
}
