package extract

import (
	"errors"
	"strings"
	"testing"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"pgregory.net/rapid"
)

func TestResolve(t *testing.T) {
	const base, token = "http://a.test/x/y/page?q=1", "0123456789abcdef0123456789abcdef"
	for ref, want := range map[string]string{
		"":                                 base,
		"#top":                             base,
		"z":                                "http://a.test/x/y/z",
		"../../../z":                       "http://a.test/z",
		"/a/%2e%2E/z":                      "http://a.test/z",
		"?b=2&a":                           "http://a.test/x/y/page?b=2&a",
		"/?/topic/1/":                      "http://a.test/?/topic/1/",
		"//b.test":                         "http://b.test/",
		" HTTP://B.test:80/o\nk ":          "http://b.test/ok",
		"/a #top":                          "http://a.test/a%20",
		`\a\b`:                             "http://a.test/a/b",
		"https://me:secret@b.test/":        "https://b.test/",
		"http://bücher.test/мёд?q=é":       "http://xn--bcher-kva.test/%D0%BC%D1%91%D0%B4?q=%C3%A9",
		"http://2130706434/":               "http://127.0.0.2/",
		"/p?utm_source=x":                  "http://a.test/p",
		"/p?b&UTM_medium=x&a=1&fbclid=y":   "http://a.test/p?b&a=1",
		"/p?PHPSESSID=1":                   "http://a.test/p",
		"/p;jsessionid=A1.node;v=2?a=1":    "http://a.test/p;v=2?a=1",
		"/p?t=4&sid=" + token:              "http://a.test/p?t=4",
		"/p?id=" + token:                   "http://a.test/p?id=" + token,
		"/p?sid=7&session_id=12&ref=main":  "http://a.test/p?sid=7&session_id=12&ref=main",
		"/p?sessionid=opening-keynote-202": "http://a.test/p?sessionid=opening-keynote-202",
		"/p?PHPSESSID=1;topic=5":           "http://a.test/p?topic=5",
	} {
		if got, err := Resolve(base, ref); got != want || err != nil {
			t.Errorf("Resolve(%q) = %q, %v; want %q", ref, got, err, want)
		}
	}
}

func TestRefusedURLs(t *testing.T) {
	for raw, want := range map[string]error{
		"mailto:a@b.test":  errNotHTTP,
		" javascript:go()": errNotHTTP,
		"http://[oops":     errMalformed,
		"/relative":        errMalformed,
		"http://a.test/" + strings.Repeat("é", maxURLLength/4): errURLTooLong,
		"http://a.test" + strings.Repeat("/a", maxPathParts+1): errURLTooLong,
		"http://a.test" + strings.Repeat(`\a`, maxPathParts+1): errURLTooLong,
	} {
		if _, err := Normalize(raw); !errors.Is(err, want) {
			t.Errorf("Normalize(%.30q): %v, want %v", raw, err, want)
		}
	}
}

func TestParseSeed(t *testing.T) {
	for typed, want := range map[string]string{
		" Example.test ":           "https://example.test/",
		"localhost:8080/a":         "https://localhost:8080/a",
		"127.0.0.1:81":             "https://127.0.0.1:81/",
		"a.test/?to=http://b.test": "https://a.test/?to=http://b.test",
		"http://a.test":            "http://a.test/",
		"":                         "",
		"two words":                "",
		"./seeds.txt":              "",
		"http//a.test":             "",
		"a.test,b.test":            "",
		"ftp://a.test":             "",
	} {
		if got, err := ParseSeed(typed); got != want || (err == nil) != (want != "") {
			t.Errorf("ParseSeed(%q) = %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestKey(t *testing.T) {
	for url, want := range map[string]string{"/%7eme": "/~me", "/a%2fb": "/a%2Fb", "/100%": "/100%25", "/a?": "/a", "/a?b?": "/a?b?"} {
		if got := Key("http://a.test" + url); got != "http://a.test"+want {
			t.Errorf("Key(%q) = %q, want %q", url, got, want)
		}
	}
	if n := testing.AllocsPerRun(10, func() { Key("http://a.test/a%2Fb") }); n > 0 {
		t.Errorf("a key that is spelled right already took %v allocations", n)
	}
}

func TestSite(t *testing.T) {
	for url, want := range map[string]string{
		"https://www.example.co.uk:81/a": "example.co.uk",
		"http://a.b.test./":              "b.test",
		"http://127.0.0.1:81/":           "127.0.0.1:81",
		"http://[::1]/":                  "[::1]",
		"http://localhost/":              "localhost",
	} {
		if got := Site(Host(url)); got != want {
			t.Errorf("site of %q = %q, want %q", url, got, want)
		}
	}
}

func TestCredentialsAreNotParsed(t *testing.T) {
	for _, start := range []string{"//", " ht\ntps:", `HTTP:/\/`} {
		if got := newResolver("").withoutCredentials(start + "me@x:secret@b.test/@c"); !strings.HasSuffix(got, "@b.test/@c") || strings.Contains(got, "me") {
			t.Errorf("after %q, %q is left", start, got)
		}
	}
}

// hrefOf spells an http or https URL without its credentials, and any other as nothing.
func hrefOf(u *whatwg.Url, err error) string {
	if err != nil || u.Scheme() != "http" && u.Scheme() != "https" {
		return ""
	}
	u.SetUsername("")
	u.SetPassword("")
	return u.Href(true)
}

func checkURLRules(t rapid.TB, base, ref string) {
	r := newResolver(base)
	if fast, ok := r.resolvePlain(ref); ok {
		if slow, err := r.resolveAny(ref); fast != slow {
			t.Fatalf("%q on %q: the short way gives %q, the standard %q, %v", ref, base, fast, slow, err)
		}
	}
	if parsed, err := whatwg.Parse(base); err == nil && strings.HasPrefix(base, "http") {
		r.parsed = parsed
		if want, got := hrefOf(parsed.Parse(ref)), hrefOf(parsed.Parse(r.withoutCredentials(ref))); got != want {
			t.Fatalf("%q on %q gives %q, and %q without its credentials", ref, base, want, got)
		}
	}
	url, err := r.resolve(ref)
	if err != nil {
		return
	}
	if again, err := Normalize(url); again != url {
		t.Fatalf("%q on %q gives %q, which normalises to %q, %v", ref, base, url, again, err)
	}
	if key := Key(url); Key(key) != key {
		t.Fatalf("the key of %q is not its own key", url)
	}
}

func TestURLRulesHoldForAnyLink(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom(strings.Split(
		`http://|https://|http:|https:|a.test|B|/|/|//|.|..|../|./|%2e|%7e|%|?|&|=|;|#|:|:80|:81|@|1|0x|-|xn--|é| |\|'|utm_a=1|;jsessionid=1`, "|")), 0, 7)
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			base := "http://a.test/" + strings.Join(pieces.Draw(t, "base"), "")
			checkURLRules(t, base, strings.Join(pieces.Draw(t, "ref"), ""))
		}
	})
}

func FuzzResolve(f *testing.F) {
	f.Add("http://a.test/x/y?q", "../z;jsessionid=1?utm_a=b&c")
	f.Add("https://127.0.0.1:81/", "//b.test/%7e")
	f.Add("https://000.0.0.\x80:/", "0")
	f.Fuzz(func(t *testing.T, base, ref string) { checkURLRules(t, base, ref) })
}

func BenchmarkResolve(b *testing.B) {
	for name, ref := range map[string]string{"plain": "../bees/Honey_bee.html", "standard": "../bees/Honey bee.html"} {
		b.Run(name, func(b *testing.B) {
			r := newResolver("https://a.test/wiki/insects/index.html")
			for b.Loop() {
				if _, err := r.resolve(ref); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestRoutesAndLongHosts(t *testing.T) {
	label := strings.Repeat("a", 63)
	for raw, want := range map[string]string{
		"http://a.test/?utm_source=x#/a b?c":               "http://a.test/#/a%20b?c",
		"http://a.test#!prices":                            "http://a.test/#!prices",
		"http://a.test/#/":                                 "http://a.test/",
		"http://a.test/#top":                               "http://a.test/",
		"http://" + label + ".test:81/":                    "http://" + label + ".test:81/",
		"http://" + label + "a.test/":                      "",
		"http://" + strings.Repeat(label+".", 4) + "test/": "",
	} {
		if got, _ := Normalize(raw); got != want {
			t.Errorf("%.40s: got %q", raw, got)
		}
	}
	if got, _ := Resolve("http://a.test/", "#/prices"); got != "http://a.test/" {
		t.Errorf("a link on a page that no browser ran leads to %s", got)
	}
}
