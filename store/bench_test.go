package store_test

import (
	"testing"

	"github.com/forage/forage/store"
	"github.com/forage/forage/store/storetest"
)

func BenchmarkCommit(b *testing.B) {
	storetest.Benchmark(b, func(b *testing.B) store.Store { return must(store.Open(b.TempDir(), true)) })
}

func BenchmarkOpenAndClose(b *testing.B) {
	dir := b.TempDir()
	for b.Loop() {
		must(0, must(store.Open(dir, true)).Close())
	}
}
