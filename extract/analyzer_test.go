package extract

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"

	"github.com/kljensen/snowball/english"
	"pgregory.net/rapid"
)

// spelled returns the counts of one block by spelling.
func spelled(a *Analyzer, d *Doc, b Block) map[string]int {
	terms, spellings, counts := a.Terms(d), a.Spell(d, nil), map[string]int{}
	for i, id := range terms.IDs {
		if id.Block() == b {
			counts[spellings[id]] += int(terms.Counts[i])
		}
	}
	return counts
}

func split(text string) (words []string) {
	for s := (wordScanner{text: text}); s.next(); {
		words = append(words, s.word())
	}
	return words
}

func TestWordsOfAnyScript(t *testing.T) {
	for text, want := range map[string]string{
		"l'été—très_chaud 2x":       "l été très chaud 2x",
		"蜜蜂の巣、花":                    "蜜蜂 蜂の の巣 花",
		"Go言語とC":                    "Go 言語 語と C",
		"ผึ้งบิน":                   "ผึ้ง งบิ บิน",
		"मधुमक्खी का छत्ता":         "मधुमक्खी का छत्ता",
		"eightchr sixteenchars1234": "eightchr sixteenchars1234",
	} {
		if got := strings.Join(split(text), " "); got != want {
			t.Errorf("%q splits into %q, want %q", text, got, want)
		}
	}
}

func TestScannerAgreesWithFields(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`([\x00-\x7féЖ—]|[a-zA-Z0-9]{1,20})*`).Draw(t, "text")
		want := strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
		if got := split(text); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestEnglishShortCutChangesNoStem(t *testing.T) {
	endings := strings.Fields("s ed ing y e li al ful ll er ator ion ant ent ic ism ness ous ive able ment at iz um or ish est ship a o")
	rapid.Check(t, func(t *rapid.T) {
		root := rapid.StringMatching(`[a-z]{0,3}(gener|nation|hop|sky|y|[a-z]{1,6})`).Draw(t, "root")
		for _, ending := range append(endings, "") {
			if got, want := stemEnglish(root+ending), english.Stem(root+ending, true); got != want {
				t.Fatalf("%q stems to %q, want %q", root+ending, got, want)
			}
		}
	})
}

func TestPagesAreStemmedInTheirLanguage(t *testing.T) {
	a := NewAnalyzer(Rules{})
	for language, forms := range map[string]string{"en": "the Hives hive", "fr": "des chevaux cheval", "ru": "и Пчелы пчелами", "es": "las abejas abeja"} {
		if words := a.Words(nil, forms, language); len(words) != 2 || words[0] != words[1] {
			t.Errorf("%q in %s gave %v, want one term twice", forms, language, words)
		}
	}
	if words := a.Words(nil, "Hives hive", "pl"); words[0] == words[1] {
		t.Error("an English stem came out of the cache for Polish")
	}
}

func TestPaperTerms(t *testing.T) {
	got := spelled(NewAnalyzer(Rules{Paper: true}), parse("<p>The 12 bees go swarming<p>Bees"), BlockText)
	if want := map[string]int{"bee": 2, "swarm": 1}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPhrasesStayOnTheirLine(t *testing.T) {
	c := NewAnalyzer(Rules{}).collector("en")
	c.spellings = map[Term]string{}
	c.begin(BlockText).phrases("The 12 bees\nswarming")
	got := slices.Sorted(maps.Values(c.spellings))
	if want := []string{"00", "00 bee", "bee", "swarm", "the", "the 00"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestComponents(t *testing.T) {
	d := parse(`<title>The hives</title><h1>Bees</h1><a href="/caf%C3%A9s">Bees swarming</a>`)
	got := fmt.Sprint(NewAnalyzer(Rules{}).Components(d, []InLink{{URL: "https://b.test/links"}}))
	want := "{map[dir:1 page:1 test:1] map[bee:1 swarm:1] map[bee:1 hive:1] map[bee:2 swarm:1] map[b:1 link:1 test:1] map[cafe:1 test:1]}"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestCounterAgreesWithAMap(t *testing.T) {
	var c counter
	for _, n := range []int{100_000, 10, 20_000, 10} { // It grows, and is used again.
		c.reset()
		want := map[Term]int{}
		for i := range n {
			term := Term(hashBytes(fmt.Sprint(i % (n/2 + 1))))
			if i%10 == 0 {
				term = 0
			}
			c.add(term)
			want[term] = min(want[term]+1, 255)
		}
		terms, got := c.terms(), map[Term]int{}
		for i, id := range terms.IDs {
			got[id] += int(terms.Counts[i])
		}
		if !maps.Equal(got, want) || len(terms.IDs) != len(want) {
			t.Errorf("%d terms were miscounted", n)
		}
	}
}

func TestTermsDoNotDependOnWhatCameBefore(t *testing.T) {
	shared := NewAnalyzer(Rules{})
	var group sync.WaitGroup
	for seed := range uint64(4) {
		group.Go(func() {
			d := parse(generatedPage(seed))
			if !reflect.DeepEqual(shared.Terms(d), NewAnalyzer(Rules{}).Terms(d)) {
				t.Errorf("page %d has other terms in a shared Analyzer", seed)
			}
		})
	}
	group.Wait()
}

func FuzzTerms(f *testing.F) {
	f.Add("<title>Ünï 蜜蜂</title><p class=a1>The bees' 3 hives<a href=/%ff%20x>ผึ้ง</a>", "en")
	f.Add("пчёлы ÿ İ", "ru")
	f.Add("méhek és kaptárak", "hu")
	analyzers := []*Analyzer{NewAnalyzer(Rules{}), NewAnalyzer(Rules{Paper: true})}
	f.Fuzz(func(t *testing.T, source, language string) {
		d, in := parse(source), []InLink{{URL: pageURL, Title: source, Anchor: source}}
		d.Language = language
		for _, a := range analyzers {
			terms, spellings := a.Terms(d).Join(a.InLinkTerms(d.URL, in, language)), a.Spell(d, in)
			if len(spellings) != len(terms.IDs) || !slices.IsSortedFunc(terms.IDs, func(a, b Term) int { return int(a.Block()) - int(b.Block()) }) {
				t.Fatalf("terms must be unique, spelled and in the order of their blocks: %v, %v", terms.IDs, spellings)
			}
			for _, word := range a.Words(nil, d.Text, language) {
				if !slices.Contains(terms.IDs, word) {
					t.Fatalf("word %v is not among the page's terms", word)
				}
			}
		}
	})
}
