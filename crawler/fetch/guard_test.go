package fetch

import (
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"
)

// Addresses other than the tests' own servers are put to the predicates alone.

func TestPrivateAddresses(t *testing.T) {
	for want, list := range map[bool]string{
		true: `127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.1.1 100.64.0.1 100.127.255.255
			192.0.0.8 198.19.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fc00::1 fd12::1 fec0::1 ff02::1
			::ffff:127.0.0.1 ::ffff:100.64.0.1 ::127.0.0.1 ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1`,
		false: `192.0.2.1 203.0.113.9 172.32.0.1 100.128.0.1 2001:db8::1 ::ffff:192.0.2.1 64:ff9b::c000:201 2002:c000:201::`,
	} {
		for text := range strings.FieldsSeq(list) {
			address := netip.AddrPortFrom(netip.MustParseAddr(text), 80).String()
			if refused := refusePrivate("tcp", address, nil) != nil; refused != want {
				t.Errorf("%s: refused = %v", address, refused)
			}
		}
	}
}

func TestPrivateSpellings(t *testing.T) {
	c := newClient(t, Options{})
	for want, list := range map[bool]string{
		true: `localhost LocalHost:8080 localhost. a.localhost localhost.localdomain ip6-localhost ｌｏｃａｌｈｏｓｔ %6cocalhost
			127.0.0.1 127.0.0.1. 127.1 2130706433 0x7f000001 0X7F.1 0177.0.0.1 0 0x 127。0。0。1 ①②⑦.0.0.1 a.test@127.0.0.1 127.0.0.1\@a.test
			[::1] [::1]:80 [0:0:0:0:0:ffff:7f00:1] [fe80::1%25eth0] ::1`,
		false: `a.test localhost.a.test notlocalhost 127.0.0.1.a.test 192.0.2.1 3221225985 [2001:db8::1] bücher.test 127.0.0.1@a.test`,
	} {
		for host := range strings.FieldsSeq(list) {
			if got := c.Refuses("http://" + host + "/"); got != want {
				t.Errorf("%s: refused = %v", host, got)
			}
		}
	}
}

func TestEverySpellingOfAnAddressIsJudgedAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := uint32(rapid.SampledFrom([]int{0, 10, 100, 127, 169, 172, 192, 203}).Draw(t, "first"))<<24 | rapid.Uint32Max(1<<24-1).Draw(t, "rest")
		b := [4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)}
		addr := netip.AddrFrom4(b)
		for _, name := range []string{
			fmt.Sprint(n), fmt.Sprintf("%#x", n), fmt.Sprintf("0%o.%#x.%d", b[0], b[1], n&0xffff),
			"::ffff:" + addr.String(), "64:ff9b::" + addr.String(),
		} {
			if isPrivateName(name) != isPrivate(addr) {
				t.Fatalf("%s is not judged as %s", name, addr)
			}
		}
	})
}

func TestOnlyTheTrustedHostAndPortMayBePrivate(t *testing.T) {
	var reached atomic.Int32
	trusted := serve(t, func(http.ResponseWriter, *http.Request) {})
	other := serve(t, func(http.ResponseWriter, *http.Request) { reached.Add(1) })
	c := newClient(t, Options{})
	c.Trust(trusted + "/seed")
	get(t, c, trusted+"/page")
	if e := getError(t, c, other); e.Kind != KindPrivate || e.Passing {
		t.Error(e)
	}
	// A name that resolves to loopback gets past the spelling, and is stopped at the dial.
	byName := strings.Replace(other, "http://127.0.0.1", "localhost", 1)
	if _, err := c.network.dialer.dial(t.Context(), "tcp4", byName); err == nil || describe(err).Kind != KindPrivate {
		t.Errorf("dialling %s: %v", byName, err)
	}
	if reached.Load() != 0 {
		t.Error("the other server was reached")
	}
	get(t, newClient(t, Options{AllowPrivate: true}), other)
}

func TestTheProxyIsExemptButLendsThatToNoPage(t *testing.T) {
	var asked atomic.Int32
	proxy := serve(t, func(http.ResponseWriter, *http.Request) { asked.Add(1) })
	t.Setenv("HTTP_PROXY", proxy)
	t.Setenv("http_proxy", proxy)
	t.Setenv("NO_PROXY", "none.test")
	t.Setenv("no_proxy", "none.test")
	port := proxy[strings.LastIndexByte(proxy, ':'):]
	for _, c := range []*Client{newClient(t, Options{Proxy: proxy}), newClient(t, Options{})} {
		get(t, c, "http://a.test/")
		for _, url := range []string{proxy, "http://localhost" + port, "http://2130706433" + port} {
			if e := getError(t, c, url); e.Kind != KindPrivate {
				t.Errorf("%s: %v", url, e)
			}
		}
	}
	if asked.Load() != 2 {
		t.Errorf("the proxy was asked %d times", asked.Load())
	}
}

func FuzzURL(f *testing.F) {
	for _, seed := range []string{"http://a.test/100%?a|b", "https://u:p@[::1]:8//x#y", `http://a.test\b`, "http://0x7f.1?"} {
		f.Add(seed)
	}
	g := newGuard(false)
	f.Fuzz(func(t *testing.T, raw string) {
		u, err := parseAsWritten(raw)
		if err != nil {
			return
		}
		_, _, target := splitURL(raw)
		if g.refuses(endpointOf(u.Scheme, u.Host)) != g.refuses(endpointOfURL(raw)) {
			t.Fatal("Refuses and Get disagree")
		}
		if sent := originForm(u).RequestURI(); !strings.HasSuffix(sent, target) || strings.ContainsAny(sent[len(sent)-len(target):], " \r\n") {
			t.Fatalf("sent as %q", sent)
		}
	})
}

func BenchmarkRefuses(b *testing.B) {
	c := newClient(b, Options{})
	b.ReportAllocs()
	for b.Loop() {
		c.Refuses("https://www.a.test/some/page?with=query")
	}
}
