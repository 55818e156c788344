package store

import (
	"reflect"
	"testing"

	"github.com/forage/forage/store/internal/kv"
)

// The fields are found by reflection, so that a count which is added later cannot be left out of the sum.
func TestEveryCountAddsUp(t *testing.T) {
	times := func(n int) Counts {
		c := Counts{Labels: map[string]int{"a": n}, States: map[State]int{Failed: n}, Reasons: map[State]map[string]int{Failed: {"b": n}}}
		value := reflect.ValueOf(&c).Elem()
		for i, field := range reflect.VisibleFields(value.Type()) {
			if field.Type.Kind() == reflect.Int {
				value.FieldByIndex(field.Index).SetInt(int64(n * (i + 1)))
			}
		}
		return c
	}
	row := func(n int) []byte { return encode(new(times(n)), putCounts) }
	want := times(2 + 7 - 13)
	want.LastPage = times(13).LastPage
	if got, _ := tryDecode(Rows{}.Sum([]byte(kv.CountsKey), row(13), row(2), nil, row(7)), readCounts); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}
