// Package listing tells the pages that mainly list other pages: tag pages, archives, "page 3", tables of contents.
//
// It reads a page's form and none of its words, so it works in any language. The chance is a logistic regression on
// Measures, whose weights crawler/learn/internal/fit writes.
package listing

import (
	_ "embed"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/forage/forage/extract"
)

// Keys name the Measures, in their order.
var Keys = []string{
	"bias", "text", "linked", "entries", "long-entries", "headed-entries", "headed-share", "doubled-links", "unbroken",
	"unbroken-share", "teasers", "dated-lines", "paged", "home", "declares-item", "declares-list", "no-titles",
}

//go:embed fitted.json
var fitted []byte

var weights = func() []float32 {
	var byKey map[string]float32
	if err := json.Unmarshal(fitted, &byKey); err != nil {
		panic(err) // the file is built in
	}
	ordered := make([]float32, len(Keys))
	for i, key := range Keys {
		ordered[i] = byKey[key]
	}
	return ordered
}()

// Chance is the chance that a page is a listing. It is surer of a page whose site's template has been taken out.
func Chance(doc *extract.Doc) float32 {
	measures := Measures(doc)
	if measures == nil {
		return 0
	}
	var odds float32
	for i, value := range measures {
		odds += weights[i] * value
	}
	return float32(1 / (1 + math.Exp(float64(-odds))))
}

// Measures describe a page's form, in the order of Keys. They are nil for a page that lists nothing at all.
func Measures(doc *extract.Doc) []float32 {
	f := formOf(doc)
	if f.entries == 0 {
		return nil
	}
	_, path := splitOrigin(doc.URL)
	return []float32{
		1, size(f.text), share(f.linked, f.text), size(f.entries), size(f.longEntries), size(f.headedEntries),
		share(f.headedEntries, f.headings), size(f.doubled), size(f.unbroken), share(f.unbroken, f.text), size(f.teasers),
		size(f.dated), one(isPaged(path)), one(isHome(path)),
		one(declares(doc, itemTypes)), one(declares(doc, listTypes)), one(f.longEntries+f.headedEntries == 0),
	}
}

// What pages say that they are, in schema.org and OpenGraph. Many templates say the same on every page.
var (
	itemTypes = []string{"article", "Article", "BlogPosting", "NewsArticle", "TechArticle", "Recipe", "Product", "Event", "Review"}
	listTypes = []string{"website", "blog", "Blog", "CollectionPage", "ItemList", "SearchResultsPage"}
)

func declares(doc *extract.Doc, types []string) bool {
	return slices.ContainsFunc(doc.Markup.Types, func(t string) bool { return slices.Contains(types, t) })
}

func isHome(path string) bool { return path == "/" || strings.HasPrefix(path, "/index.") }

// isPaged reports whether an address ends in a small number that stands alone, as in /page/3/ and ?p=3.
func isPaged(path string) bool {
	const mostDigits = 2
	path = strings.TrimSuffix(strings.TrimSuffix(path, "index.html"), "/")
	rest := strings.TrimRight(path, "0123456789")
	digits := len(path) - len(rest)
	return digits > 0 && digits <= mostDigits && (strings.HasSuffix(rest, "/") || strings.HasSuffix(rest, "="))
}

func size(n int) float32 { return float32(math.Log1p(float64(n))) }

func share(part, whole int) float32 { return min(float32(part)/float32(whole+1), 1) }

func one(yes bool) float32 {
	if yes {
		return 1
	}
	return 0
}
