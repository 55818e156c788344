package wire

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestListsOfFewHashesShareNoRoom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := rapid.OneOf(rapid.SliceOfN(rapid.Uint32(), 0, 12), rapid.SliceOfN(rapid.Uint32(), 250, 260))
		want := rapid.SliceOfN(list, 1, 8).Draw(t, "lists")
		var w Writer
		for _, hashes := range want {
			PutHashes(&w, hashes)
		}
		read := func(data []byte) (lists [][]uint32, err error) {
			r := Read(data)
			for range want {
				lists = append(lists, r.FewHashes())
			}
			return lists, r.Err()
		}
		got, err := read(w)
		for _, hashes := range got {
			_ = append(hashes, 1) // It must not reach the next list.
		}
		if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("got %v, %v", got, err)
		}
		if _, err := read(w[:rapid.IntRange(0, len(w)-1).Draw(t, "cut")]); err == nil {
			t.Error("lists that are cut short were read")
		}
	})
}
