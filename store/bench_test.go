package store_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/forage/forage/store"
	"github.com/forage/forage/store/storetest"
)

func BenchmarkCommit(b *testing.B) {
	storetest.Benchmark(b, func(b *testing.B) (store.Store, func() int64) {
		dir := b.TempDir()
		return must(store.Open(dir, true)), func() (bytes int64) {
			for _, file := range must(filepath.Glob(filepath.Join(dir, "*", "*"))) {
				bytes += must(os.Stat(file)).Size()
			}
			return bytes
		}
	})
}

func BenchmarkOpenAndClose(b *testing.B) {
	dir := b.TempDir()
	for b.Loop() {
		must(0, must(store.Open(dir, true)).Close())
	}
}
