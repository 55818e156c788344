package main

import (
	"os"
	"path/filepath"
	"testing"
)

// testPython gives a Python that has the libraries which Forage is tested against, or else skips the test.
func testPython(t *testing.T) string {
	t.Helper()
	const missing = "FORAGE_TEST_PYTHON names no Python with the packages of .ci/requirements.txt"
	python := os.Getenv("FORAGE_TEST_PYTHON")
	if python == "" && os.Getenv("CI") == "true" {
		t.Fatal(missing)
	} else if python == "" {
		t.Skip(missing)
	}
	return python
}

func TestScriptWithPythonsMCPClient(t *testing.T) {
	t.Parallel()
	python := testPython(t)
	agent, err := filepath.Abs("testdata/mcp/agent.py")
	if err != nil {
		t.Fatal(err)
	}
	runScripts(t, "testdata/mcp", "PYTHON="+python, "AGENT="+agent)
}
