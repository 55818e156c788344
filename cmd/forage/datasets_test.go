package main

import "testing"

func TestScriptWithHuggingFaceDatasets(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata/datasets", "PYTHON="+testPython(t), "HF_HUB_OFFLINE=1")
}
