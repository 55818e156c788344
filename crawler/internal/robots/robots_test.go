package robots

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

const anyone = "User-agent: *\n"

func TestAllows(t *testing.T) {
	for name, tc := range map[string]struct{ file, open, closed string }{
		"nothing":            {"", "/ /x", ""},
		"a page of HTML":     {"<html><p>Disallow: /\n", "/", ""},
		"prefix":             {anyone + "Disallow: /fish", "/ /Fish /a/fish /fis", "/fish /fishing /fish/x /fish?x"},
		"robots.txt itself":  {anyone + "Disallow: /", "/robots.txt", "/ ?q /robots.txt.bak"},
		"empty rule":         {anyone + "Disallow:\nAllow:", "/ /x", ""},
		"longest wins":       {anyone + "Disallow: /p\nAllow: /p/q\nDisallow: /p/q/r", "/p/q /p/q/s", "/p /p/q/r"},
		"allow wins a tie":   {anyone + "Disallow: /x*\nAllow: /xy", "/xy", "/xz"},
		"length as written":  {anyone + "Disallow: /*.*.z\nAllow: /papers/", "/papers/a.b.z", "/a.b.z"},
		"home page alone":    {anyone + "Allow: /$\nDisallow: /", "/", "/secret/ /?x //"},
		"anchored wildcard":  {anyone + "Disallow: /old/*.zip$", "/new/old/a.zip /old/a.zip?v /old/azip /^/old/a.zip", "/old/a.zip /old/a.zip/b.zip"},
		"leading wildcard":   {anyone + "Disallow: *sort=", "/list", "/list?sort=up"},
		"signs as they are":  {anyone + "Disallow: /$5\nDisallow: /%2a\nDisallow: /(x)+", "/5 /x /xx", "/$5 /%245 /* /(x)+"},
		"encodings":          {anyone + "Disallow: /%7ejo\nDisallow: /пч\nDisallow: /a b\nDisallow: /c|d", "/a", "/~jo /%7Ejo /%d0%bf%D1%87 /a%20b /c%7Cd /c|d"},
		"encoded delimiters": {anyone + "Disallow: /x/y\nDisallow: /q%3F", "/x%2Fy /q?", "/x/y /q%3f"},
		"stray percent":      {anyone + "Disallow: /9%\nDisallow: /\xe9", "/9", "/9% /9%25 /%E9"},
		"slips":              {"useragent: *\nDisallow /a\ndisalow: /b\nDisallow: c\nDisallow: https://a.test/d", "/e", "/a /b /c /d"},
		"bad lines":          {"Disallow: /a\n???\n" + anyone + "Crawl-delay: x\n\xff\nDisallow: /b#c", "/a", "/b"},
		"line ends":          {"\ufeffUSER-AGENT\t: *\rDisallow:/a\r\n\r\n  Disallow: /b  ", "/c", "/a /b"},
		"our group alone":    {anyone + "Disallow: /a\nUser-agent: forage/2\nDisallow: /b\n" + anyone + "Disallow: /c", "/a /c", "/b"},
		"our groups merge":   {"User-agent: Forage\nDisallow: /a\nUser-agent: x\nDisallow: /b\nUser-agent: y\nUser-agent: FORAGE\nDisallow: /c", "/b", "/a /c"},
		"our empty group":    {anyone + "Disallow: /\nUser-agent: Forage", "/", ""},
		"similar names":      {"User-agent: Forager\nUser-agent: Forage-News\nUser-agent: Fo\nDisallow: /a\n" + anyone + "Disallow: /b", "/a", "/b"},
	} {
		rules := Parse([]byte(tc.file))
		for want, paths := range map[bool]string{true: tc.open, false: tc.closed} {
			for path := range strings.FieldsSeq(paths) {
				if got, rule := rules.Allows("https://a.test:8443" + path); got != want {
					t.Errorf("%s: %s allowed = %v by %q", name, path, got, rule)
				}
			}
		}
	}
}

func TestAllowsNamesTheRule(t *testing.T) {
	if _, rule := Parse([]byte(anyone + "disallow:/é*  # why")).Allows("/%C3%A9"); rule != "Disallow: /é*" {
		t.Errorf("rule = %q", rule)
	}
	if ok, _ := new(Rules).Allows("/"); !ok {
		t.Error("the zero Rules refuse")
	}
}

// globs is the RFC's matching, written the slow and obvious way.
func globs(pattern, path string) bool {
	switch {
	case pattern == "":
		return true
	case pattern == "$":
		return path == ""
	case pattern[0] == '*':
		return globs(pattern[1:], path) || (path != "" && globs(pattern, path[1:]))
	default:
		return path != "" && pattern[0] == path[0] && globs(pattern[1:], path[1:])
	}
}

func TestAgreesWithAPlainReadingOfTheRFC(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		path := rapid.StringMatching(`/[ab/.?]{0,5}`).Draw(t, "path")
		file, longest, want := anyone, -1, true
		for _, pattern := range rapid.SliceOf(rapid.StringMatching(`/[ab/.?*]{0,4}\$?`)).Draw(t, "patterns") {
			allow := rapid.Bool().Draw(t, "allow")
			file += map[bool]string{true: "Allow: ", false: "Disallow: "}[allow] + pattern + "\n"
			if globs(pattern, path) && (len(pattern) > longest || (len(pattern) == longest && allow)) {
				longest, want = len(pattern), allow
			}
		}
		if got, rule := Parse([]byte(file)).Allows(path); got != want {
			t.Fatalf("allowed = %v by %q", got, rule)
		}
	})
}

func TestDelay(t *testing.T) {
	for file, want := range map[string]time.Duration{
		anyone + "Crawl-delay: 2":          2 * time.Second,
		anyone + "Crawl-delay: 0,5":        time.Second / 2,
		anyone + "crawl-delay: 10 Seconds": 10 * time.Second,
		anyone + "Crawl-delay: 1e30":       maxDelay,
		anyone + "Crawl-delay: -1":         0,
		anyone + "Crawl-delay: NaN":        0,
		"Crawl-delay: 9\n" + anyone:        0,

		anyone + "Crawl-delay: 9\nDisallow: /a\nUser-agent: Forage\nDisallow: /b": 0,
		anyone + "Crawl-delay: 1\nUser-agent: slow\nCrawl-delay: 600":             time.Second,
		"User-agent: slow\nCrawl-delay: 600\n" + anyone + "Disallow: /a":          0,
	} {
		if got := Parse([]byte(file)).Delay; got != want {
			t.Errorf("%q: delay = %v, want %v", file, got, want)
		}
	}
}

func TestSitemapLinesBelongToNoGroup(t *testing.T) {
	got := Parse([]byte("Sitemap: https://a.test/1.xml\nUser-agent: other\nsitemap:/2.xml\nSitemap: /2.xml\nSitemap:")).Sitemaps
	if !slices.Equal(got, []string{"https://a.test/1.xml", "/2.xml"}) {
		t.Errorf("sitemaps = %q", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("Disallow: /a*b$\nAllow: /%7e\xff\nCrawl-delay: 1e999\nSitemap: x", "/a%b^")
	f.Add("Disallow: *$*$\nUser-agent: Forage\nAllow: http://", "")
	f.Fuzz(func(t *testing.T, file, path string) {
		rules := Parse([]byte(anyone + file))
		ok, rule := rules.Allows("/" + path)
		if rules.Delay < 0 || (!ok && !strings.HasPrefix(rule, "Disallow: ")) {
			t.Fatalf("delay %v; allowed = %v by %q", rules.Delay, ok, rule)
		}
		if once := canonical(path); canonical(once) != once {
			t.Fatalf("%q is not canonical", once)
		}
	})
}

func manyRules(n int) []byte {
	file := []byte(anyone)
	for i := range n / 2 {
		file = fmt.Appendf(file, "Disallow: /private/%d/\nDisallow: /*?filter%[1]d=*&sort$\n", i)
	}
	return file
}

func BenchmarkParse(b *testing.B) {
	file := manyRules(200)
	b.ReportAllocs()
	for b.Loop() {
		Parse(file)
	}
}

func BenchmarkAllows(b *testing.B) {
	rules := Parse(manyRules(200))
	b.ReportAllocs()
	for b.Loop() {
		rules.Allows("https://a.test/articles/2020/how-to-keep-bees?page=2")
	}
}
