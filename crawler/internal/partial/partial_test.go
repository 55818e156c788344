package partial

import (
	"fmt"
	"testing"

	"github.com/forage/forage/store"
)

func TestTheRecordIsBoundedAndForgetsWhatIsReadWhole(t *testing.T) {
	crawl := store.Memory()
	after := func(read ...Loss) Record {
		if err := new(Keeper).Note(t.Context(), crawl, read); err != nil {
			t.Fatal(err)
		}
		record, err := Load(t.Context(), crawl)
		if err != nil {
			t.Fatal(err)
		}
		return record
	}
	after(Loss{"a", "cut"}, Loss{"b", "cut"}, Loss{URL: "c"})
	if got := after(Loss{"a", "torn"}, Loss{URL: "b"}); got.Count() != 1 || got.Named[0] != (Loss{"a", "torn"}) {
		t.Errorf("got %+v", got)
	}
	var many []Loss
	for i := range 2 * mostNamed {
		many = append(many, Loss{fmt.Sprint(i), "cut"})
	}
	if got := after(many...); len(got.Named) != mostNamed || got.Count() != 1+len(many) {
		t.Errorf("%d named of %d", len(got.Named), got.Count())
	}
}
