package terminal

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestCleanLeavesOnlyText(t *testing.T) {
	for text, want := range map[string]string{
		"Bienen & 蜂":              "Bienen & 蜂",
		"a\x1b[2Jb\x07":           "a[2Jb",
		"a\u009b2Jb":              "a2Jb",
		"a\x9b2Jb":                "a\ufffd2Jb",
		"one\r\ntwo\tthree":       "one  two three",
		"safe\u202egpj.exe\u2028": "safegpj.exe ",
	} {
		if got := Clean(text); got != want {
			t.Errorf("Clean(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestFitNeverOverflows(t *testing.T) {
	widthOf := func(text string) (n int) {
		for _, r := range text {
			n += runeWidth(r)
		}
		return n
	}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("ab é蜂\x1b"))).Draw(t, "text")
		columns := rapid.IntRange(0, 20).Draw(t, "columns")
		got := Fit(text, columns)
		if widthOf(got) > columns || !utf8.ValidString(got) || widthOf(Clean(text)) <= columns && got != Clean(text) {
			t.Fatalf("Fit(%q, %d) = %q", text, columns, got)
		}
	})
}

func TestCount(t *testing.T) {
	for n, want := range map[int]string{0: "0 pages", 1: "1 page", 999: "999 pages", 1234567: "1,234,567 pages", -123: "-123 pages"} {
		if got := Count(n, "page"); got != want {
			t.Errorf("Count(%d) = %q, want %q", n, got, want)
		}
	}
}

func TestLogGetsAPlainLineEveryFewSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := NewProgress(&out)
		for second := range 12 {
			p.Update(Count(second, "page"))
			time.Sleep(time.Second)
		}
		p.Say("done\x1b")
		p.Clear()
		if got, want := out.String(), "5 pages\n10 pages\ndone\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestTerminalGetsOneLiveLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := NewProgress(&out)
		p.columns = func() int { return 8 }
		time.Sleep(time.Second)
		p.Update("1,200 pages")
		p.Update("too soon")
		p.Say("a notice")
		p.Clear()
		if got, want := strings.ReplaceAll(out.String(), eraseLine, "|"), "|1,200 …|a notice\n|1,200 …|"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
