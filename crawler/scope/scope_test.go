package scope_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

func compile(t testing.TB, rules scope.Rules) *scope.Scope {
	t.Helper()
	rules.Seeds = []string{"https://www.bees.example/start"}
	s, err := scope.New(rules)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestCheck(t *testing.T) {
	two := 2
	for _, c := range []struct {
		rules scope.Rules
		url   string
		depth int
		want  string // the reason's kind, or empty for a queued link
	}{
		{scope.Rules{}, "http://elsewhere.example/", 1, ""},
		{scope.Rules{Mode: scope.Domain}, "http://shop.bees.example:8080/", 1, ""},
		{scope.Rules{Mode: scope.Domain}, "http://notbees.example/", 1, "scope"},
		{scope.Rules{Mode: scope.Host}, "http://bees.example/", 1, ""},
		{scope.Rules{Mode: scope.Host}, "http://shop.bees.example/", 1, "scope"},
		{scope.Rules{Mode: scope.Host, AlsoHosts: []string{"*.Wasps.example"}}, "http://a.wasps.example:81/", 1, ""},
		{scope.Rules{Mode: scope.Host, AlsoHosts: []string{"*.wasps.example"}}, "http://wasps.example/", 1, ""},
		{scope.Rules{Mode: scope.Host, AlsoHosts: []string{"*.wasps.example"}}, "http://badwasps.example/", 1, "scope"},
		{scope.Rules{Allow: []string{"/docs/", "/faq"}}, "http://bees.example/faq", 1, ""},
		{scope.Rules{Allow: []string{"/docs/"}}, "http://bees.example/shop", 1, "allow"},
		{scope.Rules{Allow: []string{"/docs/"}, Deny: []string{"old"}}, "http://bees.example/docs/old", 1, "deny"},
		{scope.Rules{MaxDepth: &two}, "http://bees.example/a", 2, ""},
		{scope.Rules{MaxDepth: &two}, "http://bees.example/a", 3, "depth"},

		{scope.Rules{}, "http://bees.example/hive.PDF?download=1", 1, ""},
		{scope.Rules{NoPDF: true}, "http://bees.example/hive.PDF?download=1", 1, "document"},
		{scope.Rules{}, "http://bees.example/view?file=hive.pdf", 1, ""},
		{scope.Rules{}, "http://bees.example/wiki/Node.js", 1, ""},
		{scope.Rules{}, "http://bees.example/wiki/File:Hive.jpg", 1, ""},
		{scope.Rules{}, "http://bees.example/cgi-bin/wa.exe?A2=BEE-L", 1, ""},
		{scope.Rules{}, "http://archive.zip/", 1, ""},

		{scope.Rules{}, "http://bees.example/logout", 1, ""},
		{scope.Rules{LoggedIn: true}, "http://bees.example/users/sign_out", 1, "log-out"},
		{scope.Rules{LoggedIn: true}, "http://bees.example/index.php?title=Special:UserLogout", 1, "log-out"},
		{scope.Rules{LoggedIn: true}, "http://bees.example/catalog-outlet/design-office", 1, ""},

		{scope.Rules{}, "http://bees.example/more/more/more/", 3, ""},
		{scope.Rules{}, "http://bees.example/more/more/more/more/", 4, "growing path"},
		{scope.Rules{}, "http://bees.example/x/a/b/a/b/a/b/a/b/page", 4, "growing path"},
		{scope.Rules{}, "http://bees.example/hive/hive/tree/main/hive/hive/x", 4, ""},
		{scope.Rules{}, "http://bees.example/verse/1/1/1/1/1", 4, ""},
		{scope.Rules{}, "http://bees.example/s?f=a&f=b&f=c&f=d&f=e", 4, "growing query"},
		{scope.Rules{}, "http://bees.example/s?a=1&b=2&c=3&d=4&e=5&f=6", 4, ""},
		{scope.Rules{}, "http://bees.example/in?next=%25252Fa%2525252Fb", 4, "growing query"},
	} {
		state, reason := compile(t, c.rules).Check(c.url, c.depth)
		if reason.Kind != c.want || (state == store.Queued) != (c.want == "") {
			t.Errorf("%+v: %s at depth %d is in state %v for %q, want %q", c.rules, c.url, c.depth, state, reason.Kind, c.want)
		}
	}
}

func TestCalendars(t *testing.T) {
	s, far := compile(t, scope.Rules{}), strconv.Itoa(time.Now().Year()+5)
	for _, c := range []struct {
		from, to string
		depth    int
		want     store.State
	}{
		{"/events/" + far + "/04", "/events/" + far + "/05", 30, store.Trap},
		{"/cal?month=12&year=1989", "/cal?month=1&year=" + far, 30, store.Trap},
		{"/cal?d=1975-05-02", "/cal?d=1975-05-01", 30, store.Trap},
		{"/1975/05/31", "/1975/06/", 30, store.Trap},
		{"/1865/04/14/", "/1865/04/15/", 3, store.Queued},
		{"/archive", "/1865/04/", 30, store.Queued},
		{"/1865/04/", "/1865/04/15/", 30, store.Queued},
		{"/films?year=1985&page=7", "/films?year=1985&page=8", 30, store.Queued},
		{"/1975/06/", "/1975/05/the-first-hive", 30, store.Queued},
		{"/2015/06/", "/2015/05/", 30, store.Queued},
	} {
		from := store.Referral{Source: extract.InLink{URL: "http://bees.example" + c.from}}
		link := &store.Link{URL: "http://bees.example" + c.to, Depth: c.depth, Referrals: []store.Referral{from}}
		if state, _ := s.CheckLink(link); state != c.want {
			t.Errorf("from %s to %s at depth %d: state %v, want %v", c.from, c.to, c.depth, state, c.want)
		}
	}
}

func TestNumberedPagesAreNoTrap(t *testing.T) {
	s := compile(t, scope.Rules{})
	stepped := []store.Referral{{Source: extract.InLink{URL: "http://bees.example/2015/05/"}}}
	for _, form := range []string{"/page/%d", "/item/%d/", "/list?page=%d", "/p?id=%d&lang=en", "/%d.html"} {
		for n := range 10_001 {
			url := "http://bees.example" + fmt.Sprintf(form, n)
			if state, reason := s.CheckLink(&store.Link{URL: url, Depth: n, Referrals: stepped}); state != store.Queued {
				t.Fatalf("%s: %v", url, reason)
			}
		}
	}
}

func TestBadRulesAreNamed(t *testing.T) {
	for rule, rules := range map[string]scope.Rules{
		"scope":     {Mode: "site"},
		"allow":     {Allow: []string{"("}},
		"deny":      {Deny: []string{"*"}},
		"also-host": {AlsoHosts: []string{"https://a.example/"}},
	} {
		if _, err := scope.New(rules); err == nil || !strings.HasPrefix(err.Error(), rule) {
			t.Errorf("%s: %v", rule, err)
		}
	}
}

func TestAWiderModeAdmitsMore(t *testing.T) {
	modes := []*scope.Scope{compile(t, scope.Rules{Mode: scope.Host}), compile(t, scope.Rules{Mode: scope.Domain}), compile(t, scope.Rules{})}
	rapid.Check(t, func(t *rapid.T) {
		url := rapid.StringMatching(`https?://(www\.|shop\.)?(bees|wasps)\.example(:81)?(/[a-c1]{0,2}){1,7}(\?[a-c]=1)?`).Draw(t, "url")
		admitted := false
		for _, s := range modes {
			state, _ := s.Check(url, 1)
			if admitted && state != store.Queued {
				t.Fatalf("a wider scope turned %s down", url)
			}
			admitted = state == store.Queued
		}
	})
}

func TestEditsOutliveRules(t *testing.T) {
	ctx, crawl := t.Context(), store.Memory()
	defer crawl.Close()
	if err := scope.Edit(ctx, crawl, func(e *scope.Edits) { e.Seeds, e.Blocked = []string{"http://wasps.example/"}, []string{"bees.example"} }); err != nil {
		t.Fatal(err)
	}
	if err := scope.Save(ctx, crawl, scope.Rules{Mode: scope.Domain, Seeds: []string{"http://bees.example/"}}); err != nil {
		t.Fatal(err)
	}
	s, err := scope.Load(ctx, crawl)
	if err != nil {
		t.Fatal(err)
	}
	for url, want := range map[string]string{"http://a.wasps.example/": "", "http://a.bees.example/": "blocked", "http://ants.example/": "scope"} {
		if _, reason := s.Check(url, 1); reason.Kind != want {
			t.Errorf("%s: %q, want %q", url, reason.Kind, want)
		}
	}
}

func TestLogOutAnchor(t *testing.T) {
	link := &store.Link{Referrals: []store.Referral{{Source: extract.InLink{Anchor: "Sign out"}}}}
	if state, _ := compile(t, scope.Rules{LoggedIn: true}).CheckLink(link); state != store.Outside {
		t.Error("a crawl that is logged in would sign out")
	}
	if state, _ := compile(t, scope.Rules{}).CheckLink(link); state != store.Queued {
		t.Error("a crawl that is not logged in has no session to lose")
	}
}

// walk follows a chain of pages until the maze stops it, and returns how many it fetched.
func walk(limit int, url, text func(int) string, repeat store.Repeat) int {
	maze, link := scope.NewMaze(), &store.Link{}
	for n := range limit {
		link = &store.Link{ID: store.IDOf(url(n)), URL: url(n), Referrals: []store.Referral{{From: link.ID, Source: extract.InLink{URL: link.URL}}}}
		if _, trapped := maze.Traps(link); trapped {
			return n
		}
		maze.Saw(link, &extract.Doc{Text: text(n)}, repeat)
	}
	return limit
}

func TestMaze(t *testing.T) {
	numbered := func(n int) string { return fmt.Sprintf("http://bees.example/p?id=%d", n) }
	month := func(n int) string { return fmt.Sprintf("http://bees.example/cal?m=%d-%02d", 2025-n/12, 12-n%12) }
	filters := func(n int) string { return fmt.Sprintf("http://bees.example/s?a%d=1&b=1&c=1", n) }
	offset := func(n int) string { return fmt.Sprintf("http://bees.example/calendar?offset=%d", n) }
	grid := func(n int) string { return fmt.Sprintf("http://bees.example/s?a=%d&b=%d&c=%d", n%10, n/10%10, n/100) }
	portal := func(n int) string {
		if n > 0 && n < 40 {
			return fmt.Sprintf("http://bees.example/index.php?option=tool&task%d=1", n)
		}
		return fmt.Sprintf("http://bees.example/index.php?option=content&view=article&id=%d", n)
	}
	listed := func(n int) string { // lists and articles, whose ids are the same numbers
		if n < 40 {
			return portal(n)
		}
		return fmt.Sprintf("http://bees.example/index.php?option=content&view=%s&id=%d", []string{"list", "article"}[n%2], n/2+3*(1-n%2))
	}
	threads := func(n int) string {
		if n < 40 {
			return portal(n)
		}
		return fmt.Sprintf("http://bees.example/index.php?option=forum&id=%d&start=%d", n/10, n%10*20)
	}
	dice := rand.New(rand.NewPCG(1, 2))
	verse := func(int) string { // new sentences of old words, under a long menu
		text := []byte(strings.Repeat("menu\n", 500))
		for range 25 {
			text = fmt.Appendf(text, "word%d ", dice.IntN(300))
		}
		return string(text)
	}
	prices := func(int) string {
		text := []byte("Honey:")
		for range 10 {
			text = fmt.Appendf(text, " %.2f", 99*dice.Float64())
		}
		return string(text)
	}
	sameGoods := func(n int) string { return fmt.Sprintf("hive%d\nsmoker%d\nveil%d", n%7, n%11, n%13) }
	emptyMonth := func(n int) string { return fmt.Sprintf("%s %d: no events", time.Month(12-n%12), 2025-n/12) }
	sameButNumber := func(n int) string { return fmt.Sprintf("Item %d is in stock", n) }
	diary := func(n int) string { return "That month: " + strings.Repeat("buzz ", n) }
	for _, c := range []struct {
		name     string
		fetched  int
		from, to int
	}{
		{"duplicates", walk(300, numbered, diary, store.ExactDuplicate), 2, 5},
		{"an empty calendar", walk(300, month, emptyMonth, store.Original), 24, 60},
		{"filters", walk(300, filters, diary, store.Original), 20, 40},
		{"a calendar with no dates", walk(300, offset, emptyMonth, store.Original), 24, 60},
		{"the same filters with other values", walk(1000, grid, sameGoods, store.Original), 64, 120},
		{"book, chapter and verse", walk(1000, grid, sameButNumber, store.Original), 1000, 1000},
		{"a whole site behind one address", walk(1000, portal, sameGoods, store.Original), 1000, 1000},
		{"verses in common words", walk(1000, grid, verse, store.Original), 1000, 1000},
		{"articles that share their ids with lists", walk(300, listed, verse, store.Original), 300, 300},
		{"threads of several pages", walk(300, threads, verse, store.Original), 300, 300},
		{"each month's prices", walk(150, month, prices, store.Original), 150, 150},
		{"a monthly archive", walk(300, month, diary, store.Original), 300, 300},
		{"numbered pages", walk(10_000, numbered, sameButNumber, store.NearDuplicate), 10_000, 10_000},
	} {
		if c.fetched < c.from || c.fetched > c.to {
			t.Errorf("%s: fetched %d pages, want %d to %d", c.name, c.fetched, c.from, c.to)
		}
	}
}

// explore crawls a site breadth first, from /shop, and returns how many pages it fetched.
func explore(limit int, links func(path string) []string) (fetched int) {
	const origin = "http://bees.example"
	maze, known := scope.NewMaze(), map[string]bool{}
	for queue := []*store.Link{{URL: origin + "/shop"}}; len(queue) > 0 && fetched < limit; queue = queue[1:] {
		link, doc := queue[0], &extract.Doc{Text: "the same goods"}
		if _, trapped := maze.Traps(link); trapped {
			continue
		}
		for _, path := range links(strings.TrimPrefix(link.URL, origin)) {
			if doc.Links = append(doc.Links, extract.Link{URL: origin + path}); !known[path] {
				known[path] = true
				queue = append(queue, &store.Link{URL: origin + path, Referrals: []store.Referral{{Source: extract.InLink{URL: link.URL}}}})
			}
		}
		maze.Saw(link, doc, store.Original)
		fetched++
	}
	return fetched
}

func TestFiltersInThePath(t *testing.T) {
	values := strings.Fields("ash birch cedar deep eight flat glass heavy iron jute kit light mesh new oak pine")
	shop := func(separator, name string, sorted bool) func(string) []string {
		return func(path string) (links []string) {
			chosen := slices.DeleteFunc(strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '+' }), func(part string) bool { return !slices.Contains(values, part) })
			for _, value := range values {
				if next := append(slices.Clone(chosen), value); !slices.Contains(chosen, value) {
					if sorted {
						slices.Sort(next)
					}
					links = append(links, "/shop/"+name+strings.Join(next, separator+name))
				}
			}
			return links
		}
	}
	tree := func(levels ...[]string) func(string) []string {
		return func(path string) (links []string) {
			if depth := strings.Count(path, "/") - 1; depth < len(levels) {
				for _, part := range levels[depth] {
					links = append(links, path+"/"+part)
				}
			}
			return links
		}
	}
	numbers := strings.Fields("1 2 3 4 5 6 7 8 9 10")
	for _, c := range []struct {
		name     string
		fetched  int
		from, to int
	}{
		{"in any order", explore(2000, shop("/", "", false)), 257, 350},
		{"sorted", explore(2000, shop("/", "", true)), 137, 400},
		{"joined", explore(2000, shop("+", "", true)), 137, 400},
		{"with names", explore(2000, shop("/", "kind/", true)), 17, 400},
		{"book, chapter and verse", explore(2000, tree(numbers, numbers, numbers)), 1111, 1111},
		{"versions, languages and pages", explore(2000, tree(strings.Fields("v1 v2 v3 v4 v5"), strings.Fields("en de fr es it"), values)), 431, 431},
	} {
		if c.fetched < c.from || c.fetched > c.to {
			t.Errorf("%s: fetched %d pages, want %d to %d", c.name, c.fetched, c.from, c.to)
		}
	}
}
