package wish

import (
	"regexp"
	"slices"
	"strings"
)

// Listings says how far a wish is for the pages that list other pages.
type Listings int

// The degrees.
const (
	NoListings   Listings = iota
	SomeListings          // "tag pages about bees": those on the subject are wanted too
	OnlyListings          // "category and archive pages": it names no other subject
)

var (
	listingWords = strings.Fields(`tag tags category categories archive archives list lists listing listings overview overviews
		etiqueta etiquetas categoría categorías archivo archivos listado listados kategorie kategorien archiv archive schlagwort
		schlagwörter übersicht übersichten catégorie catégories étiquettes liste listes categoria categorie categorias 标签 分类 归档`)
	listingPages = regexp.MustCompile(`(?i)\b(?:(?:tag|category|archive|listing|overview|index|list)[ -]pages?|pages (?:that|which) list)\b`)
)

// AskedListings reads a wish for listings. "Category theory" and "web archives" are none.
func AskedListings(text string) Listings {
	words := Words(text)
	others := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(listingWords, word) })
	naming := len(words) - len(others)
	saysPages := listingPages.MatchString(text)
	switch {
	case naming > len(others) && (naming > 1 || saysPages):
		return OnlyListings
	case saysPages:
		return SomeListings
	default:
		return NoListings
	}
}
