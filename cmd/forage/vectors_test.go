package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/forage/forage/classify/vectors/vectorstest"
)

// TestScriptWithVectors gives its scripts two small English models, as $MODEL and $OTHER, and the first in the cache
// too, as maker/hobbies.
func TestScriptWithVectors(t *testing.T) {
	t.Parallel()
	const commit = "0123456789012345678901234567890123456789"
	model := vectorstest.WriteEncoder(t, "bees honey hive queen", "trains rail engine steam", "the which would")
	other := vectorstest.Write(t, "bees trains")
	cache := t.TempDir()
	repo := filepath.Join(cache, "models--maker--hobbies")
	for _, err := range []error{
		os.CopyFS(filepath.Join(repo, "snapshots", commit), os.DirFS(model)),
		os.Mkdir(filepath.Join(repo, "refs"), 0o755),
		os.WriteFile(filepath.Join(repo, "refs", "main"), []byte(commit), 0o644),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	runScripts(t, "testdata/vectors", "MODEL="+model, "OTHER="+other, "CACHE="+cache)
}
