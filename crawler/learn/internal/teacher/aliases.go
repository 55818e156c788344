package teacher

import (
	"slices"
	"unicode/utf8"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/extract"
)

// Alias is one term that a site may have for several of the user's words: "filesystems" for "file systems", or "GUI" for
// "graphical user interface". A use of it counts as a use of each.
type Alias struct {
	term     extract.Term
	parts    []extract.Term
	initials bool
}

// mostInitials is the longest acronym that is looked for.
const mostInitials = 4

// AppendAliases adds those of some words, as a language reads them, that are not in the list yet.
func AppendAliases(aliases []Alias, words []string, analyzer *extract.Analyzer, language string) []Alias {
	add := func(spelling string, parts []string, ofInitials bool) {
		terms := analyzer.Words(nil, spelling, language)
		if len(terms) != 1 || slices.ContainsFunc(aliases, func(a Alias) bool { return a.term == terms[0] }) {
			return
		}
		alias := Alias{term: terms[0], initials: ofInitials}
		for _, part := range parts {
			alias.parts = analyzer.Words(alias.parts, part, language)
		}
		if len(alias.parts) == len(parts) {
			aliases = append(aliases, alias)
		}
	}
	initials := make([]rune, len(words))
	for i, word := range words {
		initials[i], _ = utf8.DecodeRuneInString(word)
	}
	for i := range len(words) - 1 {
		add(words[i]+words[i+1], words[i:i+2], false)
		for end := i + 2; end <= min(len(words), i+mostInitials); end++ {
			add(string(initials[i:end]), words[i:end], true)
		}
	}
	return aliases
}

// joinAliases moves each page's uses of the aliases, which follow those of the words, onto the words. It gives for each
// alias the words that it stands for.
func (q *query) joinAliases(words [][]extract.Term, aliases []Alias) (meant [][]int) {
	meant = make([][]int, len(aliases))
	for a, alias := range aliases {
		for w, terms := range words {
			if slices.ContainsFunc(alias.parts, func(part extract.Term) bool { return slices.Contains(terms, part) }) {
				meant[a] = append(meant[a], w)
			}
		}
		if alias.initials && !q.goesWith(len(words)+a, meant[a]) {
			meant[a] = nil
		}
	}
	for i, uses := range q.uses {
		for a, u := range uses[len(words):] {
			for _, w := range meant[a] {
				uses[w].join(u)
			}
		}
		q.uses[i] = uses[:len(words)]
	}
	return meant
}

// goesWith reports whether the pages that use an alias mostly use all of some words too, and far more often than other
// pages do. Initials may spell anything by chance.
func (q *query) goesWith(alias int, words []int) bool {
	const mostly = 0.6
	var with, all table.Tally
	for _, uses := range q.uses {
		whole := num.One(!slices.ContainsFunc(words, func(w int) bool { return !uses[w].occurs() }))
		all.Add(whole, 1)
		if uses[alias].occurs() || uses[alias].path {
			with.Add(whole, 1)
		}
	}
	return with.Rate(0, 1) >= max(mostly, (1+all.Rate(0, 1))/2)
}
