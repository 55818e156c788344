package store

import "github.com/forage/forage/store/internal/kv"

// BackendOf lets a test put itself between the rules and their backend.
func BackendOf(s Store) kv.Backend { return s.rules().backend }
