package fetch

import (
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

// mirror answers with the request's X-Key and cookies, and sets the cookie in its query.
func mirror(w http.ResponseWriter, r *http.Request) {
	if r.URL.RawQuery != "" {
		w.Header().Set("Set-Cookie", r.URL.RawQuery)
	}
	fmt.Fprint(w, r.Header.Get("X-Key"), r.Header.Get("Cookie"))
}

func TestSecretsGoToTheirOwnHostAlone(t *testing.T) {
	c := newClient(t, Options{
		Transport: standIn(mirror),
		Headers:   []Header{{"A.test", "X-Key", "a"}, {"b.test", "X-Key", "b"}, {"c.test:8443", "X-Key", "c"}},
		Cookies: []Cookie{
			{Domain: "d.test", Subdomains: true, Path: "/", Name: "wide", Value: `{"a":1,"b":"c d"}`},
			{Domain: "e.test", Path: "/in", Name: "narrow", Value: "1"},
			{Domain: "e.test", Path: "/", Secure: true, Name: "secure", Value: "1"},
			{Domain: "e.test", Path: "/", Name: "stale", Value: "1", Expires: time.Unix(1, 0)},
			{Domain: "test", Subdomains: true, Path: "/", Name: "everywhere", Value: "1"},
		},
	})
	for _, seed := range []string{"https://a.test/", "http://b.test:8080/", "https://www.d.test/"} {
		c.Trust(seed)
	}
	for url, want := range map[string]string{
		"https://a.test/x": "a", "http://a.test/": "", "https://a.test:444/": "", "https://www.a.test/": "", "https://a.test.z.test/": "",
		"http://b.test:8080/": "b", "https://b.test/": "b", "http://b.test:81/": "",
		"https://c.test:8443/": "c", "https://c.test/": "",
		"https://x.d.test/": `wide={"a":1,"b":"c d"}`, "http://x.d.test/": "", "https://xd.test/": "",
		"http://e.test/in/x": "narrow=1", "https://e.test/": "secure=1", "https://x.e.test/in": "",
	} {
		if got := string(get(t, c, url).Body); got != want {
			t.Errorf("%s got %q, want %q", url, got, want)
		}
	}
}

func TestResponseHeaderHoldsNoSecret(t *testing.T) {
	c := newClient(t, Options{
		Headers: []Header{{"a.test", "Authorization", "Bearer hunter2hunter2"}, {"a.test", "Accept-Language", "en"}},
		Transport: standIn(func(w http.ResponseWriter, _ *http.Request) {
			for name, value := range map[string]string{"Set-Cookie": "id=1", "X-Seen": "token hunter2hunter2", "Content-Language": "en"} {
				w.Header().Set(name, value)
			}
		}),
	})
	if r := get(t, c, "http://a.test/"); !reflect.DeepEqual(r.Header, http.Header{"Content-Language": {"en"}}) || !r.SetCookie {
		t.Errorf("%+v", r)
	}
}

func TestJarIsBoundedAndKeepsTheUsersCookies(t *testing.T) {
	c := newClient(t, Options{Transport: standIn(mirror), Cookies: []Cookie{{Domain: "home.test", Path: "/", Name: "id", Value: "given"}}})
	cookies := func(host string) string { return string(get(t, c, "http://"+host+"/").Body) }

	get(t, c, "http://home.test/?id=renewed")
	for i := range maxCookieSites + 1 {
		c.jar.set(Cookie{Domain: fmt.Sprintf("s%d.test", i), Path: "/", Name: "n", Value: fmt.Sprint(i)})
	}
	if got := cookies("s0.test") + "|" + cookies("s1.test") + "|" + cookies("home.test"); got != "|n=1|id=renewed" {
		t.Errorf("after many sites: %s", got)
	}

	get(t, c, "http://fat.test/?session=1")
	for i := range 2 * maxSiteCookies {
		get(t, c, fmt.Sprintf("http://home.test/?c%d=1", i))
		get(t, c, fmt.Sprintf("http://fat.test/?c%d=%s", i, strings.Repeat("x", 3000)))
		if got := len(cookies("fat.test")); got == 0 || got > 8190 {
			t.Fatalf("%d bytes of cookies, which servers refuse", got)
		}
		get(t, c, fmt.Sprintf("http://s1.test/?counter=%d", i))
	}
	if got := cookies("home.test"); !strings.HasPrefix(got, "id=renewed") || !strings.HasSuffix(got, fmt.Sprint(2*maxSiteCookies-1, "=1")) || strings.Count(got, ";") > maxSiteCookies {
		t.Errorf("after many cookies: %s", got)
	}
	if got := cookies("fat.test"); !strings.HasPrefix(got, "session=1;") {
		t.Errorf("after large cookies: %.40s", got)
	}
	if got := cookies("s1.test"); got != fmt.Sprint("n=1; counter=", 2*maxSiteCookies-1) {
		t.Errorf("after replacing one cookie many times: %s", got)
	}
}

func TestACookieInAHeaderGivesWayToItsRenewal(t *testing.T) {
	c := newClient(t, Options{Transport: standIn(mirror), Headers: []Header{{"a.test", "Cookie", "id=first; theme=dark"}}})
	get(t, c, "http://a.test/?id=renewed")
	if got := string(get(t, c, "http://a.test/").Body); got != "theme=dark; id=renewed" {
		t.Errorf("it sent %q", got)
	}
}

func TestParseHeader(t *testing.T) {
	for flag, want := range map[string]Header{
		"x-key:v":                         {"", "X-Key", "v"},
		"Cookie: a=b; c=d:e":              {"", "Cookie", "a=b; c=d:e"},
		"Cookie:a=b:c":                    {"", "Cookie", "a=b:c"},
		"Cookie:1=b:c":                    {"", "Cookie", "1=b:c"},
		"A.test = Authorization: Basic =": {"a.test", "Authorization", "Basic ="},
		"127.0.0.1:8080=X-Key: v":         {"127.0.0.1:8080", "X-Key", "v"},
		"localhost:8080=X-Key: v":         {"localhost:8080", "X-Key", "v"},
		"[::1]:80=X-Key: v":               {"[::1]:80", "X-Key", "v"},
		"https://bücher.test/=X-Key: v":   {"xn--bcher-kva.test", "X-Key", "v"},
	} {
		if got, err := ParseHeader(flag); got != want || err != nil {
			t.Errorf("%q: got %+v, %v", flag, got, err)
		}
	}
	for _, flag := range []string{"hunter2", "Bearer hunter2: x", "a.test=hunter2", "X-Key: hunter2\r\nHost: b", ": hunter2"} {
		if _, err := ParseHeader(flag); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", flag, err)
		}
	}
	if _, err := New(Options{Headers: []Header{{Name: "X-Key", Value: "v"}}}); err == nil {
		t.Error("a header for no host was accepted")
	}
}

const cookiesTxt = "# Netscape HTTP Cookie File\n\n" +
	".a.test\tTRUE\t/\tTRUE\t4102444800\tid\tx y=\n" +
	"#HttpOnly_b.test\tFALSE\t/in\tFALSE\t0\tempty\t\n"

func TestReadCookiesAsTheyAreSaved(t *testing.T) {
	want := []Cookie{
		{Domain: "a.test", Subdomains: true, Path: "/", Secure: true, Expires: time.Unix(4102444800, 0), Name: "id", Value: "x y="},
		{Domain: "b.test", Path: "/in", HTTPOnly: true, Name: "empty"},
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cookiesTxt)
	for name, text := range map[string]string{
		"clean":      cookiesTxt,
		"BOM":        "\ufeff" + cookiesTxt,
		"UTF-16":     utf16,
		"CRLF":       strings.ReplaceAll(cookiesTxt, "\n", "\r\n"),
		"CR":         strings.ReplaceAll(cookiesTxt, "\n", "\r"),
		"spaces":     strings.ReplaceAll(cookiesTxt, "\t", "   "),
		"trimmed":    strings.TrimSpace(cookiesTxt),
		"indented":   strings.ReplaceAll(cookiesTxt, "\n", "\n \t"),
		"more tabs":  strings.ReplaceAll(cookiesTxt, "\n", "\t\t\n"),
		"other case": strings.NewReplacer("TRUE", "true", "a.test", "A.Test", "HttpOnly", "httponly", "00\t", "00.25\t").Replace(cookiesTxt),
	} {
		if got, err := ReadCookies(strings.NewReader(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestReadCookiesNamesTheCauseAndNoValue(t *testing.T) {
	for text, want := range map[string][]string{
		"id=hunter2\n" + cookiesTxt + "a.test\thunter2\t/\tTRUE\t0\tid\tx\n": {"line 1: want domain", "line 6: the second"},
		"a.test\tTRUE\t/\tTRUE\thunter2\tid\tx":                              {"line 1", "expiry"},
		`[{"name": "id", "value": "hunter2"}]`:                               {"JSON", "Netscape"},
		"# nothing\n":                                                        {"no cookies"},
		strings.Repeat("hunter2", maxCookieFileBytes/7+1):                    {"MiB"},
	} {
		_, err := ReadCookies(strings.NewReader(text))
		if wantAll(t, fmt.Sprint(err), want...); strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("%v echoes a value", err)
		}
	}
}

func FuzzUsersSecrets(f *testing.F) {
	f.Add(cookiesTxt)
	f.Add("a.test:80=X-Key: v")
	f.Add("a.test TRUE / TRUE 1e999 a b\x00")
	f.Fuzz(func(t *testing.T, text string) {
		var o Options
		o.Cookies, _ = ReadCookies(strings.NewReader(text))
		if h, err := ParseHeader(text); err == nil {
			h.Host = "a.test"
			o.Headers = []Header{h}
		}
		o.Workers, o.Transport = 1, standIn(func(_ http.ResponseWriter, r *http.Request) {
			if strings.ContainsAny(fmt.Sprint(r.Header), "\r\n\x00") {
				t.Errorf("sent %q", r.Header)
			}
		})
		get(t, newClient(t, o), "https://a.test/")
	})
}

func TestCookiesAreTakenAsClientsMust(t *testing.T) {
	for _, tc := range []struct{ set, want string }{
		{`seen={"ok":1}; Path=/`, `seen={"ok":1}`}, {`a="b c"`, `a="b c"`}, {`cart[1] = x\y, z ;`, `cart[1]=x\y, z`}, {"név=é", "név=é"},
		{"a=1; Domain=.A.test", "a=1"}, {"a=1; domain = b.test", ""}, {"a=1; Domain=test", ""}, {"a=1; path = /else", ""}, {"no value", ""},
		{"a=1; Expires=Thu, 01-Jan-70 00:00:01 GMT", ""}, {"a=1; expires=Sunday, 6-November-1994 8:49:37 +0000", ""},
		{"a=1; Expires=Sun Nov  6 08:49:37 1994", ""}, {"a=1; Expires=never", "a=1"}, {"a=1; Expires=Fri, 01 Jan 2100 00:00:00 GMT", "a=1"},
		{"a=1; Max-Age=0", ""}, {"a=1; Max-Age=99999999999999; Expires=Thu, 01 Jan 1970 00:00:01 GMT", "a=1"},
	} {
		c := newClient(t, Options{Workers: 1, Transport: standIn(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Set-Cookie", tc.set)
			fmt.Fprint(w, r.Header.Get("Cookie"))
		})})
		get(t, c, "http://www.a.test/")
		if got := string(get(t, c, "http://www.a.test/").Body); got != tc.want {
			t.Errorf("after %q it sent %q", tc.set, got)
		}
	}
}

func TestALoginGoesOnlyWhereItIsMeant(t *testing.T) {
	c := newClient(t, Options{
		Transport: standIn(mirror), LogsIn: func(host string) bool { return host == "docs.a.test" },
		Cookies: []Cookie{{Domain: "a.test", Subdomains: true, Path: "/", Name: "id", Value: "1"}},
	})
	if docs, mail := get(t, c, "http://docs.a.test/").Body, get(t, c, "http://mail.a.test/").Body; string(docs) != "id=1" || len(mail) > 0 {
		t.Errorf("docs got %q, and mail %q", docs, mail)
	}
}
