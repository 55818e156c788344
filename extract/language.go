package extract

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/abadojack/whatlanggo"
)

// languageOf believes a page's declared language unless its words speak against it, as they do where a template
// says "en" over any text. Counting the commonest words settles most pages, and spares them the slow detector.
func languageOf(d *Doc, declared string) string {
	declared = primaryLanguage(declared)
	sample := sampleOf(d)
	words, english, foreign := 0, 0, 0
	for s := (wordScanner{text: sample}); s.next(); words++ {
		switch word := s.word(); {
		case isEnglishMarker(word):
			english++
		case isForeignMarker(word) || utf8.RuneCountInString(word) < len(word):
			foreign++
		}
	}
	switch {
	case english > 2*foreign && (declared == "" || english >= 5 && english*10 >= words):
		return "en"
	case declared != "" && declared != "en", foreign <= english, foreign*12 < words:
		return declared
	}
	return detect(sample, declared)
}

// unprofiled are languages that the detector has no profile for, and so takes for a neighbour: Slovak for Czech.
var unprofiled = []string{"ca", "eu", "ga", "gl", "is", "sk"}

// detect goes by trigrams, and by stop words where those are in doubt or cannot know the language.
func detect(sample, declared string) string {
	guess := whatlanggo.Detect(sample)
	language := guess.Lang.Iso6391()
	switch {
	case guess.Lang == whatlanggo.Pes: // The detector names a variety, which has no code of two letters.
		language = "fa"
	case guess.Lang == whatlanggo.Ydd:
		language = "yi"
	case language == "cs" && strings.ContainsAny(sample, "ľôäŕĺ") && !strings.ContainsAny(sample, "řěů"):
		language = "sk"
	}
	if guess.Script == unicode.Latin {
		words := distinctWords(sample)
		best, stops := mostStopWords(words)
		lead := stops - Rules{}.stemmer(language).countStops(words)
		switch {
		case stops < 4:
		case guess.IsReliable():
			if lead > 1 && stops > len(words)/6 && slices.Contains(unprofiled, best) {
				return best
			}
		case lead == 0 && language != "":
			return language
		case lead > 1 && stops > len(words)/10:
			return best
		}
	}
	if guess.IsReliable() || declared == "" && guess.Confidence > 0.3 {
		return language
	}
	return declared
}

// primaryLanguage reads "pt" out of "pt-BR". A list of languages declares none.
func primaryLanguage(tag string) string {
	tag = strings.ToLower(strings.TrimSpace(tag))
	if len(tag) < 2 || !isLetter(tag[0]) || !isLetter(tag[1]) || strings.Contains(tag, ",") ||
		len(tag) > 2 && tag[2] != '-' && tag[2] != '_' {
		return ""
	}
	return tag[:2]
}

// sampleOf takes a little from the longest segment on, which is more likely prose than the page's first lines are.
func sampleOf(d *Doc) string {
	const size = 800
	if len(d.Text) <= size {
		return d.Title + "\n" + d.Text
	}
	var longest Segment
	for _, s := range d.Segments {
		if s.Region.IsContent() && s.End-s.Start > longest.End-longest.Start {
			longest = s
		}
	}
	start := min(longest.Start, len(d.Text)-size)
	return d.Text[start : start+size]
}

// isEnglishMarker knows words that are common in English and rare in other languages.
func isEnglishMarker(word string) bool {
	switch word {
	case "the", "The", "and", "of", "to", "with", "that", "this", "This", "from", "you", "your", "are", "have", "which",
		"it", "or", "not", "they", "their", "his", "be", "can":
		return true
	}
	return false
}

// isForeignMarker knows common words of the other languages that are written mostly in ASCII.
func isForeignMarker(word string) bool {
	switch word {
	case "de", "la", "el", "los", "las", "que", "en", "y", "del", "por", "con", "una", "para", "le", "les", "des", "et",
		"un", "une", "du", "est", "dans", "der", "die", "das", "und", "ist", "mit", "von", "den", "ein", "zu", "il", "di",
		"che", "da", "em", "um", "os", "het", "een", "van", "op", "och", "att", "og", "det", "som", "er", "til", "av",
		"az", "egy", "ja", "na", "se", "je", "nie", "ve", "bir", "dan", "yang", "ya", "wa", "ang", "ng",
		"untuk", "tidak", "dengan", "eta", "ez":
		return true
	}
	return false
}
