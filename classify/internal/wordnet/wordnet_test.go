package wordnet

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// miniature is a database in which each noun is a kind of the one before it.
func miniature() (data, index, exceptions string) {
	data, index = "  1 The licence\n", "  1 The licence\n"
	pointer := "000"
	for _, noun := range []string{"entity", "animal", "bird", "goose"} {
		offset := fmt.Sprintf("%08d", len(data))
		data += fmt.Sprintf("%s 05 n 01 %s 0 %s | a gloss\n", offset, noun, pointer)
		index += fmt.Sprintf("%s n 2 1 @ 2 1 %s 00000001\n", noun, offset)
		pointer = "001 @ " + offset + " n 0000"
	}
	return data, index, "geese goose\n"
}

func TestConcepts(t *testing.T) {
	dir := t.TempDir()
	data, index, exceptions := miniature()
	for name, content := range map[string]string{"data.noun": data, "index.noun": index, "noun.exc": exceptions} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("WNSEARCHDIR", dir)
	installed, err := Installed()
	if err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(installed.Text(), "  1 The licence\n") {
		t.Errorf("the text form lacks the licence: %q", installed.Text())
	}
	carried := Parse(installed.Text())
	for word, want := range map[string][]string{
		"goose":    {"goose#05", "bird#05", "animal#05"},
		"geese":    {"goose#05", "bird#05", "animal#05"},
		"animals":  {"animal#05", "entity#05"},
		"entities": {"entity#05"},
		"1":        nil,
		"fish":     nil,
	} {
		if got := carried.Concepts(word); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", word, got, want)
		}
	}
}

func TestAbsenceSaysHowToInstall(t *testing.T) {
	t.Setenv("WNSEARCHDIR", t.TempDir())
	if _, err := Installed(); !errors.Is(err, ErrMissing) || !strings.Contains(err.Error(), "wordnet-base") {
		t.Errorf("got %v", err)
	}
}

func FuzzCondense(f *testing.F) {
	data, index, exceptions := miniature()
	f.Add(data, index, exceptions)
	f.Add("", index, exceptions)
	f.Fuzz(func(t *testing.T, data, index, exceptions string) {
		for word, concepts := range Parse(condense(data, index, exceptions)).concepts {
			if len(concepts) == 0 {
				t.Errorf("%q is listed with no concept", word)
			}
		}
	})
}
