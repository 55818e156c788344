package main

import (
	"cmp"
	"testing"

	"github.com/forage/forage/cmd/internal/terminal"
)

func TestErrorsShowNoCredentials(t *testing.T) {
	for message, want := range map[string]string{
		`seed "ftp://ann:s3cret@a.test/": no`: `seed "ftp://***@a.test/": no`,
		`seed "ann:s3cret@a.test": no`:        `seed "***@a.test": no`,
		`http://ann:s3/c@ret@a.test/`:         `http://***@a.test/`,
		`https://token@a.test/x`:              `https://***@a.test/x`,
		`postgres://h/d?password=s3cret&a=b`:  `postgres://h/d?password=***&a=b`,
		`https://a.test/@ann: HTTP 404`:       "",
		`http://a.test:8080/@ann: HTTP 404`:   "",
		`"mailto:ann@a.test" is no page`:      "",
	} {
		if got, want := hideCredentials(message), cmp.Or(want, message); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSuggestedCommandsSurviveAShell(t *testing.T) {
	for text, want := range map[string]string{
		"crawl-2":               "crawl-2",
		"my crawl":              "'my crawl'",
		"it's":                  `'it'\''s'`,
		"http://a.test/?a=$(b)": "'http://a.test/?a=$(b)'",
	} {
		if got := terminal.ShellWord(text); got != want {
			t.Errorf("terminal.ShellWord(%q) = %s, want %s", text, got, want)
		}
	}
}
