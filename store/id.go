package store

import (
	"github.com/cespare/xxhash/v2"

	"github.com/forage/forage/extract"
)

// IDOf identifies a normalised URL.
func IDOf(url string) ID {
	return max(ID(xxhash.Sum64String(extract.Key(url))), 1)
}
