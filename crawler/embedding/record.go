package embedding

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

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

// RecordOf describes an open model.
func RecordOf(table *vectors.Table) Record {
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

// OtherModelError says that a crawl has learned with other vectors than those given, so the two do not compare.
type OtherModelError struct{ Recorded, Given Record }

func (e *OtherModelError) Error() string {
	if e.Recorded.Name == e.Given.Name {
		return fmt.Sprintf("began with the word vectors in %s, which have changed since", e.Recorded)
	}
	return fmt.Sprintf("began with the word vectors %s, and cannot go on with %s", e.Recorded, e.Given)
}

// Check gives an *OtherModelError unless the crawl can go on with a table, which may be nil.
func (r Record) Check(table *vectors.Table) error {
	if table == nil || r.Fingerprint == "" || r.Fingerprint == table.Fingerprint() {
		return nil
	}
	return &OtherModelError{r, RecordOf(table)}
}

// LoadRecord gives a crawl's Record.
func LoadRecord(ctx context.Context, records store.Records) (Record, error) {
	var r Record
	note, err := records.Note(ctx, noteRecord)
	if err == nil && len(note) > 0 {
		err = json.Unmarshal(note, &r)
	}
	if err != nil {
		return r, fmt.Errorf("reading which word vectors the crawl uses: %w", err)
	}
	return r, nil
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
	next := saved
	next.Idle = saved.Name != ""
	if table != nil {
		next = RecordOf(table)
	}
	if next == saved {
		return nil
	}
	note, err := json.Marshal(next)
	if err != nil {
		return err
	}
	return records.PutNote(ctx, noteRecord, note)
}

// Recorded opens a crawl's vectors for those who read the crawl, once and with no download. The zero value is ready,
// and safe for concurrent use.
type Recorded struct {
	mu     sync.Mutex
	record Record
	table  *vectors.Table
}

// Table gives the vectors of a crawl's record. It is nil if there are none, or this machine does not have them.
func (c *Recorded) Table(ctx context.Context, r Record) *vectors.Table {
	if r.Name == "" || r.Idle {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.record != r {
		c.record, c.table = r, nil
		if table, err := Open(ctx, r.Name, Options{}); err == nil && r.Check(table) == nil {
			c.table = table
		}
	}
	return c.table
}
