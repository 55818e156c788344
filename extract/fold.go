package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// folder returns the function that gives a word in lower case one spelling, where a language's writers use several.
func folder(language string) func(string) string {
	var own func(string) string
	switch language {
	case "de":
		own = foldGerman
	case "es":
		own = foldSpanish
	case "ro": // Snowball knows the older letters, with a cedilla.
		own = strings.NewReplacer("ș", "ş", "ț", "ţ").Replace
	case "ar":
		own = strings.NewReplacer("ی", "ي", "ک", "ك", "أ", "ا", "إ", "ا", "آ", "ا").Replace
	case "fa", "ur": // Arabic keyboards have other forms of these letters.
		own = strings.NewReplacer("ي", "ی", "ى", "ی", "ك", "ک", "ۀ", "ه", "أ", "ا", "إ", "ا").Replace
	}
	return func(word string) string { return apply(own, foldScript(word)) }
}

// foldScript evens out what varies in every language of a script: composed and decomposed accents, ligatures, wide
// and presentation forms, and the marks that only some texts have.
func foldScript(word string) string {
	if isASCII(word) {
		return word
	}
	// Compatibility forms such as ℃ may hold capitals.
	word = strings.Map(foldLetter, strings.ToLower(norm.NFKC.String(word)))
	if first, _ := utf8.DecodeRuneInString(word); unicode.Is(unicode.Cyrillic, first) {
		return strings.ReplaceAll(word, "\u0301", "") // marks of stress
	}
	return word
}

func foldLetter(c rune) rune {
	switch {
	case c == 'ё':
		return 'е'
	case c == 'ς':
		return 'σ'
	case unicode.Is(unicode.Greek, c): // capitals are written without accents
		base, _ := utf8.DecodeRuneInString(norm.NFD.String(string(c)))
		return base
	case c == 'ـ', '\u0591' <= c && c <= '\u0670' && unicode.Is(unicode.Mn, c): // stretching; Hebrew and Arabic vowels
		return -1
	case '٠' <= c && c <= '٩':
		return '0' + c - '٠'
	case '۰' <= c && c <= '۹':
		return '0' + c - '۰'
	}
	return c
}

// umlauts reads ae, oe and ue as URLs spell umlauts, but for the ue of Quelle, Frauen and neue.
var umlauts = strings.NewReplacer("ß", "ss", "que", "que", "aue", "aue", "eue", "eue", "ae", "ä", "oe", "ö", "ue", "ü")

func foldGerman(word string) string { return umlauts.Replace(word) }

// foldSpanish puts back the accent that Snowball needs to see the commonest suffix.
func foldSpanish(word string) string {
	if start, ok := strings.CutSuffix(word, "cion"); ok {
		return start + "ción"
	}
	return word
}

var ligatures = strings.NewReplacer("œ", "oe", "æ", "ae")

// withoutAccents leaves other scripts than Latin alone, and ñ, which is a letter of its own.
func withoutAccents(word string) string {
	if isASCII(word) {
		return word
	}
	return strings.Map(func(c rune) rune {
		if c != 'ñ' && unicode.Is(unicode.Latin, c) {
			c, _ = utf8.DecodeRuneInString(norm.NFD.String(string(c)))
		}
		return c
	}, ligatures.Replace(word))
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c >= utf8.RuneSelf })
}
