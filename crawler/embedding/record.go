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
// model's without a revision, that is the very revision that it began with.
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

// Check makes sure that the crawl can go on with a table, which may be nil: what it learned with one does not compare
// with another. The error completes "the crawl".
func (r Record) Check(table *vectors.Table) error {
	if table == nil || r.Fingerprint == "" || r.Fingerprint == table.Fingerprint() {
		return nil
	}
	if given := recordOf(table); given.Name != r.Name {
		return fmt.Errorf("began with the word vectors %s, and cannot go on with %s", r, given)
	}
	return fmt.Errorf("began with the word vectors in %s, which have changed since", r)
}

// LoadRecord gives a crawl's Record.
func LoadRecord(ctx context.Context, records store.Records) (Record, error) {
	return store.ReadNote[Record](ctx, records, noteRecord)
}

// SaveRecord notes the table that a run uses, which may be nil. It refuses another than the crawl began with.
func SaveRecord(ctx context.Context, records store.Records, table *vectors.Table) error {
	saved, err := LoadRecord(ctx, records)
	if err != nil {
		return err
	}
	if err := saved.Check(table); err != nil {
		return fmt.Errorf("the crawl %w", err)
	}
	_, err = store.EditNote(ctx, records, noteRecord, func(r *Record) {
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
	if err != nil || r.Check(table) != nil {
		return nil
	}
	return table
}
