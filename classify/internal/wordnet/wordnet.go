// Package wordnet finds the concepts that an English noun stands for, in an installed copy of Princeton's WordNet.
//
// A Lexicon is the small part of WordNet that this takes. It has a text form, so that a model can carry it.
package wordnet

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// debianDir is where the package wordnet-base puts the database.
const debianDir = "/usr/share/wordnet"

// generations is how far up from a word's own concept the related ones go. Further up, all words are "entity".
const generations = 2

// ErrMissing means that there is no WordNet to read.
var ErrMissing = errors.New("--semantic needs WordNet")

// Lexicon maps nouns to concepts. It is immutable.
type Lexicon struct {
	text     string
	concepts map[string][]string
}

// Installed reads the WordNet in $WNSEARCHDIR, or else Debian's.
func Installed() (*Lexicon, error) {
	dir := cmp.Or(os.Getenv("WNSEARCHDIR"), debianDir)
	var files [3]string
	for i, name := range []string{"data.noun", "index.noun", "noun.exc"} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w, and %s has no %s: run `apt install wordnet-base`, or set WNSEARCHDIR to the dict folder of a copy",
				ErrMissing, dir, name)
		} else if err != nil {
			return nil, fmt.Errorf("reading WordNet: %w", err)
		}
		files[i] = string(content)
	}
	l := Parse(condense(files[0], files[1], files[2]))
	if len(l.concepts) == 0 {
		return nil, fmt.Errorf("%w, and the files in %s hold no nouns: install it again", ErrMissing, dir)
	}
	return l, nil
}

// Parse reads the text form: a noun and its concepts on each line. A line that starts with a space is a comment.
func Parse(text string) *Lexicon {
	l := &Lexicon{text, map[string][]string{}}
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) > 1 && line[0] != ' ' {
			l.concepts[fields[0]] = fields[1:]
		}
	}
	return l
}

// Text is the form that Parse reads. It opens with WordNet's licence, which must go with every copy.
func (l *Lexicon) Text() string { return l.text }

// Concepts lists the commonest sense of a lower-case noun and the senses that it is a kind of. The noun may be plural.
func (l *Lexicon) Concepts(word string) []string {
	if concepts, ok := l.concepts[word]; ok {
		return concepts
	}
	for _, rule := range [...][2]string{{"s", ""}, {"es", ""}, {"ies", "y"}, {"men", "man"}} {
		if stem, ok := strings.CutSuffix(word, rule[0]); ok && l.concepts[stem+rule[1]] != nil {
			return l.concepts[stem+rule[1]]
		}
	}
	return nil
}

// condense turns the database, whose files are described in wndb(5), into the text form.
func condense(data, index, exceptions string) string {
	var text strings.Builder
	senses := map[string]string{}
	write := func(word, sense string) {
		if concepts := related(data, sense, generations); concepts != nil {
			fmt.Fprintln(&text, word, strings.Join(concepts, " "))
		}
	}
	for line := range strings.Lines(index) {
		// lemma pos synset_cnt p_cnt [ptr_symbol...] sense_cnt tagsense_cnt synset_offset...
		fields := strings.Fields(line)
		if line[0] == ' ' {
			text.WriteString(line)
		} else if len(fields) > 6 && !strings.ContainsAny(fields[0], "_-.'/") {
			if n, err := strconv.Atoi(fields[2]); err == nil && 0 < n && n < len(fields) {
				senses[fields[0]] = fields[len(fields)-n]
				write(fields[0], senses[fields[0]])
			}
		}
	}
	for line := range strings.Lines(exceptions) {
		if forms := strings.Fields(line); len(forms) > 1 && senses[forms[0]] == "" {
			write(forms[0], senses[forms[1]])
		}
	}
	return text.String()
}

// related names the synset at an offset in data, and its hypernyms for some generations.
func related(data, offset string, generations int) []string {
	at, err := strconv.Atoi(offset)
	if err != nil || at < 0 || at >= len(data) {
		return nil
	}
	// synset_offset lex_filenum ss_type w_cnt word lex_id ... p_cnt [pointer_symbol synset_offset pos source/target...] | gloss
	line, _, _ := strings.Cut(data[at:], "|")
	fields := strings.Fields(line)
	if len(fields) < 5 || fields[0] != offset {
		return nil
	}
	// The first word and the lexicographer's file tell nearly all synsets apart, and people can read them.
	concepts := []string{strings.ToLower(fields[4]) + "#" + fields[1]}
	if up := slices.IndexFunc(fields, func(f string) bool { return f == "@" || f == "@i" }); generations > 0 && up > 0 && up+1 < len(fields) {
		concepts = append(concepts, related(data, fields[up+1], generations-1)...)
	}
	return concepts
}
