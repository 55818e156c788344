package learn

import (
	"testing"

	"github.com/forage/forage/crawler/learn/internal/table"
)

func TestOneListingBesideOtherExamplesDoesNotAskForListings(t *testing.T) {
	for examples, shows := range map[table.Tally]bool{
		{}:                     false,
		{Wanted: 1, Pages: 1}:  true,
		{Wanted: 1, Pages: 2}:  false,
		{Wanted: 2, Pages: 5}:  true,
		{Wanted: 2, Pages: 50}: false,
	} {
		if showsListings(examples) != shows {
			t.Errorf("%+v shows listings: %t", examples, !shows)
		}
	}
}
