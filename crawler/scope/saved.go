package scope

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/forage/forage/store"
)

const (
	noteRules = "scope"
	noteEdits = "scope edits"
)

// Edits are the changes made to a scope while the crawl runs. They outlive a change of Rules.
type Edits struct {
	Seeds    []string // added seeds
	Landings []string // where seeds redirected to, inside their own domains
	Blocked  []string // names, each with the hosts under it
	Removed  []string `json:",omitempty"` // of the Rules' seeds; their hosts stay in scope
}

// Kept gives the seeds that were not removed, in a new slice.
func (e Edits) Kept(seeds []string) []string {
	return slices.DeleteFunc(slices.Clone(seeds), func(seed string) bool { return slices.Contains(e.Removed, seed) })
}

// Save stores a crawl's rules, for Load.
func Save(ctx context.Context, records store.Records, rules Rules) error {
	data, err := json.Marshal(rules)
	if err != nil {
		return fmt.Errorf("saving the crawl's scope: %w", err)
	}
	before, err := records.Note(ctx, noteRules)
	if err != nil || bytes.Equal(before, data) { // with its seeds, it may be large
		return err
	}
	return records.PutNote(ctx, noteRules, data)
}

// Load compiles the rules and edits that a crawl has stored.
func Load(ctx context.Context, records store.Records) (*Scope, error) {
	return Reload(ctx, records, nil)
}

// Reload is Load, but gives back the last scope, which may be nil, if nothing has changed since.
func Reload(ctx context.Context, records store.Records, last *Scope) (*Scope, error) {
	data, err := records.Note(ctx, noteRules)
	if err != nil {
		return nil, err
	}
	edits, err := LoadEdits(ctx, records)
	if err != nil {
		return nil, err
	}
	hash := xxhash.Sum64(data)
	var rules Rules
	switch {
	case last != nil && last.stored == hash && reflect.DeepEqual(last.edits, edits):
		return last, nil
	case len(data) > 0:
		if err := json.Unmarshal(data, &rules); err != nil {
			return nil, fmt.Errorf("reading the crawl's scope: %w", err)
		}
	}
	s, err := compile(rules, edits)
	if err == nil {
		s.stored = hash
	}
	return s, err
}

// LoadEdits gives the edits that a crawl has stored.
func LoadEdits(ctx context.Context, records store.Records) (Edits, error) {
	return store.ReadNote[Edits](ctx, records, noteEdits)
}

// Edit changes a crawl's edits. A running crawl follows within a second. change may be called more than once.
func Edit(ctx context.Context, records store.Records, change func(*Edits)) error {
	_, err := store.EditNote(ctx, records, noteEdits, change)
	return err
}

// Rules gives the rules that the scope was compiled with.
func (s *Scope) Rules() Rules { return s.rules }

// Edits gives the edits that the scope was compiled with.
func (s *Scope) Edits() Edits { return s.edits }

// Digest is the same for scopes that admit the same URLs for the same reasons.
func (s *Scope) Digest() uint64 {
	rules, edits := s.rules, s.edits
	if rules.Mode == "" || rules.Mode == Web {
		rules.Seeds, edits.Seeds, edits.Landings = nil, nil, nil
	}
	hash := xxhash.New()
	_ = json.NewEncoder(hash).Encode(struct { //nolint:errchkjson // strings and numbers always encode
		Rules Rules
		Edits Edits
	}{rules, edits})
	return hash.Sum64()
}
