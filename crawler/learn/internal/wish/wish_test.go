package wish

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSplit(t *testing.T) {
	for topic, want := range map[string]string{
		"bees":                                   "bees",
		"replication, but not release notes":     "replication | release notes",
		"Soups BUT NO fish or shellfish":         "Soups | fish | shellfish",
		"trains except for trams, metros":        "trains | trams | metros",
		"birds (excluding owls) of Europe":       "birds of Europe | owls",
		"Tides, but not tables. Also the moon.":  "Tides, Also the moon. | tables",
		`python -snake -"monty python"`:          "python | snake | monty python",
		"step-by-step guides for -40 degrees":    "step-by-step guides for -40 degrees",
		"exceptions and nothing but notes":       "exceptions and nothing but notes",
		"except release notes":                   " | release notes",
		"node, but not node.js 0.10 or versions": "node | node.js 0.10 | versions",
	} {
		wanted, not := Split(topic)
		if got := strings.Join(append([]string{wanted}, not...), " | "); got != want {
			t.Errorf("%q is read as %q, want %q", topic, got, want)
		}
	}
}

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"I want pages about keeping bees.":              "keeping bees",
		"Find documentation on PL/Perl":                 "pl perl plperl",
		"how-to guides":                                 "guides howto",
		"Ich suche Seiten über die Sicherung von Daten": "sicherung daten",
		"Busco artículos sobre la ciencia":              "ciencia",
		"Find blog posts that talk about bees":          "bees",
		"conference talks":                              "conference talks",
		"我想找关于电影的文章，比如影评和评论。":                           "电影 影评 评论",
		"die casting":                                   "die casting",
		"documentation":                                 "documentation",
		"the and of":                                    "",
	} {
		if got := strings.Join(Words(text), " "); got != want {
			t.Errorf("%q has the words %q, want %q", text, got, want)
		}
	}
}

func TestAskedListings(t *testing.T) {
	for text, want := range map[string]Listings{
		"category theory": NoListings, "web archives": NoListings, "lists": NoListings, "database indexes": NoListings,
		"tag pages about bees": SomeListings, "tag and archive pages": OnlyListings,
	} {
		if got := AskedListings(text); got != want {
			t.Errorf("%q asks for %d, want %d", text, got, want)
		}
	}
}

func TestItems(t *testing.T) {
	for text, want := range map[string]string{
		"Bees, wasps, and fire ants.":                   "[[bees] [wasps] [fire ants]]",
		"I want pages about bees or wasps":              "[[bees] [wasps]]",
		"Busco artículos sobre la ciencia y tecnología": "[[ciencia] [tecnología]]",
		"bees wasps ants":                               "[]",
		"bees, their kinds and how they live":           "[]",
	} {
		if got := fmt.Sprint(Items(text)); got != want {
			t.Errorf("%q has the items %s, want %s", text, got, want)
		}
	}
}

func TestEveryWordIsWantedOrRuledOut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfDistinct(rapid.StringMatching(`q[a-z]{3}`), rapid.ID).Draw(t, "words")
		var topic []string
		for _, word := range words {
			topic = append(topic, rapid.SampledFrom([]string{"", "", "-", "but not ", "except ", "or ", ". "}).Draw(t, "before")+word)
		}
		wanted, not := Split(strings.Join(topic, " "))
		read := Words(wanted + " " + strings.Join(not, " "))
		for _, word := range words {
			if !slices.Contains(read, word) {
				t.Fatalf("%q is lost from %q", word, topic)
			}
		}
	})
}
