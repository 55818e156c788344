package extract

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestBearings(t *testing.T) {
	own := placeOf("https://www.a.example/people/ann/index.html")
	for url, want := range map[string]string{
		"https://www.a.example/people/ann":             "front page in the same folder",
		"https://www.a.example/people/ann/cv.html?x=/": "file in the same folder",
		"https://www.a.example/people/ann/bees/":       "front page one folder down",
		"https://www.a.example/people/":                "front page one folder up",
		"https://www.a.example/people/anna/":           "front page in a sister folder",
		"https://www.a.example/":                       "front page at the root",
		"https://www.a.example/news/today.html":        "file in another branch",
		"https://shop.a.example/people/ann/":           "front page on a sister host",
		"https://b.example/people/ann/":                "front page on another site",
	} {
		other := placeOf(url)
		if bearing, _ := own.bearing(other); other.kind()+" "+bearing != want {
			t.Errorf("%s is a %s %s, want a %s", url, other.kind(), bearing, want)
		}
	}
}

func TestPathThatEchoesTheTitle(t *testing.T) {
	a := NewAnalyzer(Rules{})
	for url, want := range map[string]string{
		"https://a.example/~amiller/":          "last part is in the title of a front page",
		"https://a.example/~amiller/talk.html": "last part is not in the title of a file",
	} {
		if shape := spelled(a, FromText(url, "Ann Miller", "Welcome"), BlockShape); shape[want] != 1 {
			t.Errorf("%s lacks %q: %v", url, want, shape)
		}
	}
}

func TestCloseAmountsShareATerm(t *testing.T) {
	shared := func(a, b int) (n int) {
		c := NewAnalyzer(Rules{}).collector("en")
		c.amount("links", a)
		c.amount("links", b)
		return 4 - len(c.terms().IDs)
	}
	if got := []int{shared(9, 15), shared(15, 16), shared(15, 32)}; !slices.Equal(got, []int{2, 1, 0}) {
		t.Errorf("shared terms: %v", got)
	}
}

func TestPairsStopInALongText(t *testing.T) {
	d := FromText("", "", "honey bee "+strings.Repeat("wax ", pairedWords)+"steam train")
	if text := spelled(NewAnalyzer(Rules{}), d, BlockText); text["honey bee"] != 1 || text["train"] != 1 || text["steam train"] != 0 {
		t.Errorf("got %v, want every word but only the early pairs", text)
	}
}

type kinds map[string][]string

func (k kinds) Concepts(word string) []string { return k[word] }

func TestConceptsExtendTheChosenComponents(t *testing.T) {
	rules := Rules{Paper: true, Thesaurus: kinds{"geese": {"bird"}}}
	rules.Semantic[ComponentTitle] = true
	a, d := NewAnalyzer(rules), FromText("", "Geese", "Geese")
	if got, want := spelled(a, d, BlockTitle), map[string]int{"gees": 1, "bird": 1}; !maps.Equal(got, want) {
		t.Errorf("the title has %v, want %v", got, want)
	}
	if got := spelled(a, d, BlockText); len(got) != 1 || rules.Stamp() == (Rules{Paper: true}).Stamp() {
		t.Errorf("the text has %v; want it as it was, under another stamp", got)
	}
}
