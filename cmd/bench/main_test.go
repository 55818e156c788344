package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// archive writes a site on which each of 20 pages on bees links to the next and to five on trains.
func archive(t *testing.T) settings {
	var warc, labels strings.Builder
	page := func(path, html string) {
		message := fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%s", len(html), html)
		fmt.Fprintf(&warc, "WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: http://a.test/%s\r\nWARC-Date: 2020-01-01T00:00:00Z\r\n"+
			"Content-Type: application/http;msgtype=response\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", path, len(message), message)
	}
	labels.WriteString("url,label,seed\n")
	for i := range 20 {
		var html strings.Builder
		fmt.Fprintf(&html, "<p>Bees make honey in hive %d. <a href=/b%d>More bees</a><p>", i, i+1)
		for j := range 5 {
			fmt.Fprintf(&html, "<a href=/t%d-%d>Train</a> %d ", i, j, i)
			page(fmt.Sprintf("t%d-%d", i, j), fmt.Sprintf("Trains haul coal on line %d %d", i, j))
		}
		page(fmt.Sprint("b", i), html.String())
		fmt.Fprintf(&labels, "http://a.test/b%d,bees,%s\n", i, map[bool]string{true: "yes", false: "no"}[i == 0])
	}
	labels.WriteString("http://a.test/b1,honey,no\n") // a page may have two labels
	dir := t.TempDir()
	s := settings{targets: []string{"bees"}, scope: "web", seeds: 1, compare: "baselines"}
	s.WARC, s.Labels, s.SVG = filepath.Join(dir, "a.warc"), filepath.Join(dir, "a.csv"), filepath.Join(dir, "a.svg")
	s.Examples, s.Draws = 1, 1
	for path, content := range map[string]string{s.WARC: warc.String(), s.Labels: labels.String()} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func TestTheBaselinesBracketForage(t *testing.T) {
	s := archive(t)
	var out strings.Builder
	if err := run(t.Context(), s, &out); err != nil {
		t.Fatal(err)
	}
	for _, row := range []string{`Perfect knowledge +(1|0\.[7-9])`, `Forage +(1|0\.[4-9])`, `Breadth first +0\.[12]`} {
		if !regexp.MustCompile(row).MatchString(out.String()) {
			t.Errorf("no row matches %s in\n%s", row, &out)
		}
	}
	var picture struct {
		Curves []struct{} `xml:"polyline"`
	}
	svg, err := os.ReadFile(s.SVG)
	if err != nil || xml.Unmarshal(svg, &picture) != nil || len(picture.Curves) != 4 {
		t.Errorf("the picture has %d curves (%v):\n%s", len(picture.Curves), err, svg)
	}
}

func TestAnUnknownTargetIsNamed(t *testing.T) {
	s := archive(t)
	s.targets = []string{"wasps"}
	if err := run(t.Context(), s, &strings.Builder{}); err == nil || !strings.Contains(err.Error(), `"wasps"`) {
		t.Errorf("got %v", err)
	}
}
