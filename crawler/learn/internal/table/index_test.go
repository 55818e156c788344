package table

import (
	"testing"

	"pgregory.net/rapid"
)

func TestAnIndexNumbersKeysAsAMapWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var x Index
		numbers := map[uint32]int32{}
		for _, key := range rapid.SliceOf(rapid.Uint32Range(0, 300)).Draw(t, "keys") {
			want, known := numbers[key]
			if found := x.Find(key); known && found != want || !known && found != -1 {
				t.Fatalf("find(%d) = %d", key, found)
			}
			if !known {
				numbers[key] = int32(len(numbers))
			}
			if got := x.Add(key); got != numbers[key] {
				t.Fatalf("add(%d) = %d, want %d", key, got, numbers[key])
			}
		}
	})
}
