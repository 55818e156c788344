package markup

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/forage/forage/extract/markup/internal/vocabulary"
)

// shape says how a property's values make a field. The vocabulary lets any property have any number of them, so these
// go by what the properties mean.
type shape uint8

const (
	asWritten shape = iota // a list if there are several
	single                 // the first, since further ones repeat it or belong to something else
	list
	keywords // a list, which may be written with commas
	steps    // a list of texts
	pictures // a list of URLs
	pointer  // the URL of an item that says nothing more about this one
	skipped
)

func (s shape) isList() bool { return s == list || s == keywords || s == steps || s == pictures }

func shapeOf(name string) shape {
	switch name {
	case "name", "headline", "title", "description", "url", "price", "priceCurrency", "ratingValue",
		"prepTime", "cookTime", "totalTime", "duration":
		return single
	case "sameAs", "recipeCategory", "recipeCuisine", "articleSection", "genre", "openingHours", "suitableForDiet":
		return list
	case "keywords":
		return keywords
	case "recipeIngredient", "recipeInstructions", "step", "supply", "tool":
		return steps
	case "image", "photo", "thumbnail", "thumbnailUrl", "screenshot":
		return pictures
	case "logo", "mainEntityOfPage", "primaryImageOfPage", "isPartOf", "breadcrumb":
		return pointer
	case "potentialAction":
		return skipped
	}
	switch rangeOf(name) {
	case vocabulary.Date, vocabulary.Boolean:
		return single
	default:
		return asWritten
	}
}

// rangeOf also takes for numbers the properties that may be any text, but are meant for arithmetic.
func rangeOf(name string) vocabulary.Range {
	switch name {
	case "price", "lowPrice", "highPrice", "ratingValue", "bestRating", "worstRating", "latitude", "longitude", "position":
		return vocabulary.Number
	}
	_, r := vocabulary.Property(name)
	return r
}

// holdsLinks reports whether a link that is marked as this property stands for its target.
func holdsLinks(name string) bool {
	return rangeOf(name) == vocabulary.URL || name == "item" || name == "availability" || name == "itemCondition"
}

// standsForName reports whether a text is written where an item belongs, as in "author": "Kim".
func standsForName(name, text string) bool {
	return rangeOf(name) == vocabulary.Named && !isAbsolute(text)
}

func isAbsolute(text string) bool {
	return strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://")
}

// clean spells a value as its property's range has it. One that does not fit stays as it is.
func (p *Page) clean(name, text string) (string, Kind) {
	text = strings.TrimSpace(text)
	if isAbsolute(text) && strings.Contains(text, "://schema.org/") { // a member of an enumeration, such as InStock
		text = lastName(text)
	}
	switch rangeOf(name) {
	case vocabulary.Number:
		if number, ok := numberOf(text); ok {
			return number, Number
		}
	case vocabulary.Boolean:
		if truth, err := strconv.ParseBool(text); err == nil {
			return strconv.FormatBool(truth), Boolean
		}
	case vocabulary.Date:
		text = cmp.Or(dateOf(text), text)
	case vocabulary.URL:
		if strings.ContainsAny(text, "/.") && !strings.ContainsAny(text, " \n") && name != "license" || strings.HasPrefix(text, "/") {
			text = p.resolve(text)
		}
	default:
	}
	if name == "name" || name == "headline" {
		text = oneLine(text)
	}
	return text, Text
}

// The ways in which sites write numbers. A point alone is always the decimal one, as schema.org asks.
var (
	plainNumber   = regexp.MustCompile(`^-?(\d{1,15}|[1-9]\d{0,2}(,\d{3}){1,4})(\.\d{1,20})?$`)
	decimalCommas = regexp.MustCompile(`^-?(\d{1,15}|\d{1,3}([. ]\d{3}){1,4}),\d{1,20}$`)
)

// numberOf reads a number, which may have the sign of a currency beside it.
func numberOf(text string) (string, bool) {
	text = strings.TrimFunc(text, func(c rune) bool { return c == ' ' || unicode.Is(unicode.Sc, c) })
	switch {
	case plainNumber.MatchString(text):
		text = strings.ReplaceAll(text, ",", "")
	case decimalCommas.MatchString(text):
		text = strings.NewReplacer(".", "", " ", "", ",", ".").Replace(text)
	default:
		return "", false
	}
	number, err := strconv.ParseFloat(text, 64)
	return strconv.FormatFloat(number, 'f', -1, 64), err == nil
}

// dateOf rewrites a date in one of the forms that cannot be misread. It gives "" for any other, such as 01/05/2024.
func dateOf(text string) string {
	const local = "2006-01-02T15:04:05"
	iso := strings.Replace(strings.ReplaceAll(text, "/", "-"), " ", "T", 1)
	for _, form := range []struct {
		text, out string
		layouts   []string
	}{
		{iso, time.RFC3339, []string{local + "Z07:00", local + "Z0700", local + " Z0700", local + " Z07:00", "2006-01-02T15:04Z07:00"}},
		{text, time.RFC3339, []string{time.RFC1123Z}},
		{iso, local, []string{local, "2006-01-02T15:04"}},
		{text, time.DateOnly, []string{"20060102", "January 2, 2006", "Jan 2, 2006", "2 January 2006", "2 Jan 2006", time.RFC1123}},
		{strings.SplitN(iso, "T", 2)[0], time.DateOnly, []string{"2006-1-2"}},
		{iso, "2006-01", []string{"2006-1"}},
		{iso, "2006", []string{"2006"}},
	} {
		for _, layout := range form.layouts {
			if t, err := time.Parse(layout, form.text); err == nil && t.Year() > 1 && t.Unix() != 0 {
				return t.Format(form.out)
			}
		}
	}
	return ""
}
