package extract

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/irish"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/tamil"
	"github.com/blevesearch/snowballstem/turkish"
	"github.com/kljensen/snowball/english"
	"github.com/kljensen/snowball/french"
	"github.com/kljensen/snowball/hungarian"
	"github.com/kljensen/snowball/norwegian"
	"github.com/kljensen/snowball/russian"
	"github.com/kljensen/snowball/spanish"
	"github.com/kljensen/snowball/swedish"
)

// otherLanguage keys the stemmer of the languages that have none of their own. It keeps words whole.
const otherLanguage = "*"

// stemmer takes an unknown language for English.
func (r Rules) stemmer(language string) *stemmer {
	switch language {
	case "":
		language = "en"
	case "nb", "nn":
		language = "no"
	}
	table := stemmers
	if r.Version3 {
		table = version3Stemmers
	}
	if s, ok := table()[language]; ok {
		return s
	}
	return table()[otherLanguage]
}

// baseStemmers are those of kljensen/snowball, with its stop words.
func baseStemmers() map[string]*stemmer {
	whole := func(stem func(string, bool) string) func(string) string {
		return func(word string) string { return stem(word, true) }
	}
	return map[string]*stemmer{
		"en":          {stem: stemEnglish, isStop: english.IsStopWord},
		"es":          {stem: whole(spanish.Stem), isStop: spanish.IsStopWord},
		"fr":          {stem: whole(french.Stem), isStop: french.IsStopWord},
		"hu":          {stem: whole(hungarian.Stem), isStop: hungarian.IsStopWord},
		"no":          {stem: whole(norwegian.Stem), isStop: norwegian.IsStopWord},
		"ru":          {stem: whole(russian.Stem), isStop: russian.IsStopWord},
		"sv":          {stem: whole(swedish.Stem), isStop: swedish.IsStopWord},
		otherLanguage: {},
	}
}

var version3Stemmers = sync.OnceValue(func() map[string]*stemmer { return salted(baseStemmers(), 1) })

var stemmers = sync.OnceValue(func() map[string]*stemmer {
	all := baseStemmers()
	of := func(language string) *stemmer {
		if all[language] == nil {
			all[language] = &stemmer{}
		}
		return all[language]
	}
	for language, algorithm := range map[string]func(*snowballstem.Env) bool{
		"ar": arabic.Stem, "da": danish.Stem, "de": german.Stem, "fi": finnish.Stem, "ga": irish.Stem, "it": italian.Stem,
		"nl": dutch.Stem, "pt": portuguese.Stem, "ro": romanian.Stem, "ta": tamil.Stem, "tr": turkish.Stem,
	} {
		of(language).stem = func(word string) string {
			env := snowballstem.NewEnv(word)
			algorithm(env)
			return env.Current()
		}
	}
	// In these languages an accent makes no other letter, and URLs, capitals and haste leave it out.
	for language := range strings.FieldsSeq("ca en es fr ga gl it nl pt ro") {
		of(language).plain = withoutAccents
	}
	of("tr").plain = strings.NewReplacer("ı", "i").Replace // I is the capital of both
	for language := range strings.FieldsSeq("ar be bg bn el fa he hi hy ja ka ko mk ru ta th uk ur zh") {
		of(language).ascii = all["en"]
	}
	lists := stopWordLists()
	for language := range lists {
		of(language)
	}
	for language, s := range all {
		s.fold = folder(language)
		s.addStopWords(lists[language])
	}
	return salted(all, 16)
})

// salted numbers the stemmers. The numbers must stay under 128, and be no other table's.
func salted(all map[string]*stemmer, first uint64) map[string]*stemmer {
	for i, language := range slices.Sorted(maps.Keys(all)) {
		all[language].salt = first + uint64(i)
	}
	return all
}

//go:embed stopwords.txt
var stopWordsFile string

func stopWordLists() map[string][]string {
	lists := map[string][]string{}
	for line := range strings.Lines(stopWordsFile) {
		if fields := strings.Fields(line); len(fields) > 0 && fields[0] != "#" {
			lists[fields[0]] = append(lists[fields[0]], fields[1:]...)
		}
	}
	return lists
}

func (s *stemmer) addStopWords(words []string) {
	if len(words) == 0 {
		return
	}
	set := make(map[string]bool, len(words))
	for _, word := range words {
		set[s.fold(word)] = true
	}
	own := s.isStop
	s.isStop = func(word string) bool { return set[word] || own != nil && own(word) }
}
