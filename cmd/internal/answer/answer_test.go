package answer_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/classify/vectors/vectorstest"
	"github.com/forage/forage/cmd/internal/answer"
	. "github.com/forage/forage/cmd/internal/crawltest"
	"github.com/forage/forage/cmd/internal/export"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/store"
)

const filler = "The club meets on the first Monday of each month, and visitors are always welcome to come along and listen. "

var pages = map[string]string{
	"/swarms": `<title>Swarms</title><h1>Swarms</h1><p>` + filler + `<h2 id="catching">Catching one</h2>` +
		`<p>Shake the swarm from its branch into a box, and leave the box in the shade until the evening, when the scouts are home.`,
	"/shade":  `<title>Siting</title><p>A hive likes shade at noon. A swarm may settle near it. ` + filler,
	"/1997":   `<title>Records</title><p>The harvest of 1997 was the best, as our C++ program shows. To be or not to be. ` + filler,
	"/2004":   `<title>More records</title><p>The harvest of 2004 was poor, as our C program shows. ` + filler,
	"/long":   `<title>Minutes</title><p>` + strings.Repeat(filler, 700) + `<p>Propolis seals the cracks. <p>` + strings.Repeat(filler, 333),
	"/trains": `<title>Colony news</title><p>The colony has a new engine for its train. ` + filler,
	"/wax":    `<title>Colony notes</title><p>The colony has a new queen for its honey. ` + filler,
	"/stings": `<title>Ouch</title><p>The first aid for a sting is to scrape the barb out at once. ` + filler,
	"/page/2": `<title>Archive</title>` + entries("First aid for a sting", "Our summer outing", "A talk on moths", "The autumn fair"),
	"/de":     `<html lang=de><title>Bienen</title><p>Die Bienen sammeln den Nektar auf den Wiesen, und die Königin legt ihre Eier in die Waben.`,
}

// entries lists posts as a blog's archive does.
func entries(titles ...string) (html string) {
	for i, title := range titles {
		html += fmt.Sprintf(`<h2><a href="/posts/%d">%s</a></h2><p>2024-05-1%[1]d<p><a href="/posts/%[1]d">Read more</a>`, i, title)
	}
	return html
}

type site struct{}

func (site) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	if page, ok := pages[r.URL.Path]; ok {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, page)
	} else {
		http.NotFound(w, r)
	}
	return w.Result(), nil
}

var club = sync.OnceValue(func() store.Store {
	var seeds []string
	for _, path := range slices.Sorted(maps.Keys(pages)) {
		seeds = append(seeds, Home+path[1:])
	}
	return CrawlOn(store.Memory(), crawler.Options{Seeds: seeds, Goal: learn.Goal{All: true}, Breadth: true}, site{})
})

func ask(tb testing.TB, crawl store.Store, r answer.Request) ([]answer.Answer, error) {
	r.Limit = cmp.Or(r.Limit, 10)
	found, err := answer.Find(tb.Context(), Must(inspect.New(crawl).View(tb.Context())), r)
	return found.Answers, err
}

func paths(answers []answer.Answer) []string {
	return list.Map(answers, func(a answer.Answer) string { return strings.TrimPrefix(a.URL, Home) })
}

func TestTheBestPageComesWithItsPassage(t *testing.T) {
	answers := Must(ask(t, club(), answer.Request{Question: "How do I catch swarms in the shade?"}))
	Want(t, "pages", paths(answers), []string{"swarms", "shade"})
	best := answers[0]
	Want(t, "its place", []any{best.Headings, best.SectionURL}, []any{[]string{"Swarms", "Catching one"}, Home + "swarms#catching"})
	Want(t, "its passage", strings.HasPrefix(best.Passage, "Catching one\nShake the swarm"), true)
}

func TestWhatStoredTermsCannotTell(t *testing.T) {
	for question, want := range map[string][]string{
		"harvest 2004":            {"2004", "1997"},
		"1997":                    {"1997"},
		"C++":                     {"1997"},
		"propolis":                {"long"},
		`"seals the cracks"`:      {"long"},
		`swarm “in the shade”`:    {"swarms"},
		`"shade the"`:             {},
		`"like shade"`:            {},
		`"to be or not to be"`:    {"1997"},
		`biene "die waben`:        {"de"},
		"sourdough":               {},
		"sourdough bread tin box": {},
	} {
		Want(t, question, paths(Must(ask(t, club(), answer.Request{Question: question}))), want)
	}
}

func TestMeaningRanksPagesWhoseWordsTie(t *testing.T) {
	groups := []string{"bee honey queen", "rail train engine"}
	for _, table := range []*vectors.Table{vectorstest.Open(t, groups...), vectorstest.OpenEncoder(t, groups...)} {
		Want(t, "bee", paths(Must(ask(t, club(), answer.Request{Question: `"colony" bee`, Vectors: table}))), []string{"wax", "trains"})
		Want(t, "rail", paths(Must(ask(t, club(), answer.Request{Question: `"colony" rail`, Vectors: table}))), []string{"trains", "wax"})
	}
}

func TestAPageComesBeforeTheListThatLeadsToIt(t *testing.T) {
	Want(t, "pages", paths(Must(ask(t, club(), answer.Request{Question: "first aid for a sting"}))), []string{"stings", "page/2"})
}

func TestAWordThatIsNearInMeaningCoversPartOfTheQuestion(t *testing.T) {
	score := func(groups ...string) float64 {
		return Must(ask(t, club(), answer.Request{Question: `"propolis" gaps`, Vectors: vectorstest.Open(t, groups...)}))[0].Score
	}
	if near, far := score("gaps cracks", "propolis", "rail"), score("gaps rail", "propolis", "cracks"); near < far+0.1 {
		t.Errorf("%v with a word like the missing one, and %v with none", near, far)
	}
}

func TestAQuestionWithNothingToLookForIsRefused(t *testing.T) {
	for _, question := range []string{"", " ?! ", `""`, "what is the", strings.Repeat("bee ", 301)} {
		for _, crawl := range []store.Store{club(), store.Memory()} {
			if _, err := ask(t, crawl, answer.Request{Question: question}); !errors.As(err, new(control.InputError)) {
				t.Errorf("%.20q gave %v", question, err)
			}
		}
	}
}

func TestFiltersAndLimitsOnlyTakeAnswersAway(t *testing.T) {
	counts := map[string]int{}
	for _, row := range Rows(t, New(WebCrawl()), export.Request{}) {
		for word := range strings.FieldsSeq(row.Text) {
			if len(word) > 5 {
				counts[word]++
			}
		}
	}
	commonest := slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })
	all := Must(ask(t, WebCrawl(), answer.Request{Question: commonest, Limit: WebPages}))
	if len(all) < 10 || !slices.IsSortedFunc(all, func(a, b answer.Answer) int { return cmp.Compare(b.Score, a.Score) }) {
		t.Fatalf("%d answers, or not best first", len(all))
	}
	for _, limit := range []int{1, 7, 40} {
		Want(t, "the first", paths(Must(ask(t, WebCrawl(), answer.Request{Question: commonest, Limit: limit}))), paths(list.First(all, limit)))
	}
	request := answer.Request{Question: commonest, Selection: inspect.Selection{Site: all[3].Page.Site}}
	request.Labels = []string{all[3].Page.Label}
	chosen := Must(ask(t, WebCrawl(), request))
	if len(chosen) == 0 || slices.ContainsFunc(chosen, func(a answer.Answer) bool { return a.Page.Site != request.Site || a.Page.Label != request.Labels[0] }) {
		t.Errorf("with filters: %v", paths(chosen))
	}
}

func TestAnyQuestionIsAnsweredOrRefused(t *testing.T) {
	piece := rapid.OneOf(rapid.SampledFrom([]string{`"`, " ", "swarm", "the", "1", "(", `\`, "+", "蜂", "\xff"}), rapid.StringN(0, 3, -1))
	rapid.Check(t, func(r *rapid.T) {
		request := answer.Request{Question: strings.Join(rapid.SliceOfN(piece, 0, 8).Draw(r, "pieces"), "")}
		request.Languages = []string{"de"}
		answers, err := ask(t, club(), request)
		if err != nil && !errors.As(err, new(control.InputError)) || slices.ContainsFunc(answers, func(a answer.Answer) bool { return !(a.Score >= 0 && a.Score <= 1) }) {
			r.Fatalf("%+v, %v", answers, err)
		}
	})
}

// BenchmarkFind asks a crawl of 10,000 generated pages, by words alone.
func BenchmarkFind(b *testing.B) {
	web := replay.Generate(replay.WebOptions{Pages: 10_000})
	subject := web.Subjects()[0]
	crawl := CrawlOn(store.Memory(), crawler.Options{Seeds: web.Seeds(subject, 3), Goal: learn.Goal{All: true}, Breadth: true}, web)
	for b.Loop() {
		Must(ask(b, crawl, answer.Request{Question: web.Topic(subject)}))
	}
}
