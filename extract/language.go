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
// The main text decides, and the top of the page only where that says nothing.
func languageOf(d *Doc, declared string) string {
	declared = primaryLanguage(declared)
	if sample := sampleOf(d); sample != "" {
		if language := languageIn(sample, declared); language != "" {
			return language
		}
	}
	return languageIn(d.Title+"\n"+d.Text[:min(len(d.Text), sampleSize)], declared)
}

// sampleSize is how many bytes a language is told from.
const sampleSize = 800

func languageIn(sample, declared string) string {
	sample = withoutBorrowings(sample)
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

// withoutBorrowings drops the Latin letters from a sample that is in fair part Chinese, Japanese or Korean. Their
// characters say as much as several letters, so a few borrowed names would outnumber them.
func withoutBorrowings(sample string) string {
	const firstWide = 0x3040 // where kana begin
	wide := 0
	for _, c := range sample {
		if c >= firstWide && unicode.IsLetter(c) {
			wide += utf8.RuneLen(c)
		}
	}
	if 4*wide < len(sample) {
		return sample
	}
	return strings.Map(func(c rune) rune {
		if c < utf8.RuneSelf {
			return ' '
		}
		return c
	}, sample)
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

// sampleOf takes pieces at even steps through the page's core, so that no one quotation or notice decides.
func sampleOf(d *Doc) string {
	const (
		pieces  = 4
		minCore = 80 // A few words say less than the whole page does.
	)
	core := coreOf(d)
	total := 0
	for _, i := range core {
		total += proseSize(d.Segments[i])
	}
	if total < minCore {
		return ""
	}
	var sample strings.Builder
	sample.Grow(2 * sampleSize)
	sample.WriteString(d.Title + "\n")
	step := max(total, sampleSize) / pieces
	at := 0 // in the core's prose
	for _, i := range core {
		text := d.TextOf(d.Segments[i])[:proseSize(d.Segments[i])]
		for text != "" {
			n := min(len(text), step-at%step)
			if wanted := sampleSize/pieces - at%step; wanted > 0 {
				sample.WriteString(text[:min(n, wanted)])
				sample.WriteByte('\n')
			}
			at += n
			text = text[n:]
		}
	}
	return sample.String()
}

// proseSize is the size of a segment, or 0 if it is code, or too short to be a phrase.
func proseSize(s Segment) int {
	const minPhrase = 25
	if s.Code || s.size() < minPhrase {
		return 0
	}
	return s.size()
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
