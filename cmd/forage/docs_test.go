package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// manualPages gives the text of each page by its path.
func manualPages(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"../../*.md", "../../docs/*.md", "../../docs/guides/*.md"} {
		paths, err := filepath.Glob(pattern)
		if err != nil || len(paths) == 0 {
			t.Fatalf("no pages at %s: %v", pattern, err)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			pages[path] = string(text)
		}
	}
	return pages
}

var (
	markdownLink    = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]+))?\)`)
	markdownHeading = regexp.MustCompile(`(?m)^#+ (.+)`)
	notInAnchor     = regexp.MustCompile(`[^\pL\pN -]`)
)

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(page string) (anchors []string) {
	for _, heading := range markdownHeading.FindAllStringSubmatch(page, -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manualPages(t)
	for path, text := range pages {
		for _, link := range markdownLink.FindAllStringSubmatch(text, -1) {
			target, anchor := path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if anchor != "" && !slices.Contains(anchorsOf(pages[target]), anchor) {
				t.Errorf("%s: %s has no heading #%s", path, target, anchor)
			}
		}
	}
}

func TestTheManualsCommandsHaveTheirFlags(t *testing.T) {
	command, flag := regexp.MustCompile("(?m)(?:^|`|[|&] )forage ([a-z]+)([^`|&\n]*)"), regexp.MustCompile(` --([a-z-]+)`)
	root := withHelpAll(rootCommand())
	root.InitDefaultCompletionCmd()
	for path, text := range manualPages(t) {
		for _, line := range command.FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", ""), -1) {
			cmd, _, err := root.Find(line[1:2])
			if err != nil {
				t.Errorf("%s: %v", path, err)
				continue
			}
			cmd.InitDefaultHelpFlag()
			for _, name := range flag.FindAllStringSubmatch(line[2], -1) {
				if cmd.Flag(name[1]) == nil {
					t.Errorf("%s: forage %s has no --%s", path, line[1], name[1])
				}
			}
		}
	}
}
