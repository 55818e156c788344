package scope

import (
	"context"
	"encoding/json"
	"fmt"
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
	return put(ctx, records, noteRules, rules)
}

// Load compiles the rules and edits that a crawl has stored.
func Load(ctx context.Context, records store.Records) (*Scope, error) {
	rules, err := store.ReadNote[Rules](ctx, records, noteRules)
	if err != nil {
		return nil, err
	}
	edits, err := store.ReadNote[Edits](ctx, records, noteEdits)
	if err != nil {
		return nil, err
	}
	return compile(rules, edits)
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

func put(ctx context.Context, records store.Records, name string, value Rules) error {
	data, err := json.Marshal(value)
	if err == nil {
		err = records.PutNote(ctx, name, data)
	}
	if err != nil {
		return fmt.Errorf("saving the crawl's %s: %w", name, err)
	}
	return nil
}
