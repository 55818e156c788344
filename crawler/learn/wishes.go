package learn

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/forage/forage/crawler/learn/internal/wish"
	"github.com/forage/forage/extract"
)

// The limits on what a goal says in words. Each exclusion and each description costs some passes over the sample.
const (
	maxWishWords  = 200
	maxExclusions = 20
)

// wishes are a goal's texts, each reduced to the words that name its subject.
type wishes struct {
	byLabel  map[string][]string
	phrases  map[string]string        // by label: the text less its framing, for the encoder
	listings map[string]wish.Listings // by label
	items    [][]string               // of a topic that is a list
	not      [][]string

	language string // of the topic, if its words tell
}

func (w *wishes) text(label string) string { return strings.Join(w.byLabel[label], " ") }

func (g *Goal) wishes() (w wishes, err error) {
	w.byLabel, w.phrases, w.listings = map[string][]string{}, map[string]string{}, map[string]wish.Listings{}
	topic, not := wish.Split(g.Topic)
	switch {
	case topic != "":
		if w.byLabel[Relevant], err = wordsIn("topic", topic); err != nil {
			return w, err
		}
		w.phrases[Relevant], w.listings[Relevant] = wish.Phrase(topic), wish.AskedListings(topic)
		w.items, w.language = wish.Items(topic), extract.LanguageOfPhrase(topic)
	case g.Topic != "" && len(g.Seeds) == 0:
		return w, fmt.Errorf("the topic %q only rules things out: say what is wanted too, or give seeds that show it", g.Topic)
	}
	for label, text := range g.Descriptions() {
		if label == "" || text == "" {
			return w, errors.New(`a description needs a label and what it means, such as "tutorial=step-by-step guides"`)
		}
		if g.ByExamples {
			continue
		}
		wanted, _ := wish.Split(text)
		words, err := wordsIn("description", wanted)
		if err != nil {
			return w, err
		}
		w.byLabel[label] = append(w.byLabel[label], words...)
		w.phrases[label] = strings.TrimSpace(w.phrases[label] + " " + wish.Phrase(wanted))
		w.listings[label] = max(w.listings[label], wish.AskedListings(wanted))
	}
	if not = slices.Concat(not, g.Not); len(not) > maxExclusions || len(g.Describe) > maxSubjects {
		return w, fmt.Errorf("a goal can have at most %d exclusions and %d descriptions", maxExclusions, maxSubjects)
	}
	for _, text := range not {
		words, err := wordsIn("exclusion", text)
		if err != nil {
			return w, err
		}
		// In "python, but not python 2", the topic's own word rules nothing out.
		if words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(w.byLabel[Relevant], word) }); len(words) > 0 {
			w.not = append(w.not, words)
		}
	}
	if words := w.byLabel[Other]; words != nil {
		w.not = append(w.not, words)
		delete(w.byLabel, Other)
	}
	return w, nil
}

func wordsIn(what, text string) ([]string, error) {
	switch words := wish.Words(text); {
	case len(words) == 0:
		return nil, fmt.Errorf("the %s %q has only words that nearly every page has: name the subject itself", what, text)
	case len(words) > maxWishWords:
		return nil, fmt.Errorf("the %s %.30q... has %d different words, and the limit is %d: say it in a sentence or two", what, text, len(words), maxWishWords)
	default:
		return words, nil
	}
}

// NamesSubject reports whether the goal says in words what is wanted, so that its seeds are only where to start.
func (g *Goal) NamesSubject() bool {
	topic, _ := wish.Split(g.Topic)
	for label := range g.Descriptions() {
		if label != Other && !g.ByExamples {
			return true
		}
	}
	return topic != ""
}

// NamedLabels are the labels that the goal's words and seeds bring, sorted.
func (g *Goal) NamedLabels() (labels []string) {
	if g.All || g.Topic != "" || len(g.Seeds) > 0 {
		labels = append(labels, Relevant, Other)
	}
	for label := range g.Descriptions() {
		if labels = append(labels, label); !g.ByExamples {
			labels = append(labels, Other)
		}
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// Descriptions yields each label that is described, with what it means.
func (g *Goal) Descriptions() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, description := range g.Describe {
			label, text, _ := strings.Cut(description, "=")
			if label = strings.TrimSpace(label); strings.EqualFold(label, Other) || strings.EqualFold(label, Relevant) {
				label = strings.ToLower(label)
			}
			if !yield(label, strings.TrimSpace(text)) {
				return
			}
		}
	}
}

// Understood says how the goal's words were read, a line for each subject and exclusion.
func (g *Goal) Understood() (lines []string) {
	w, err := g.wishes()
	if err != nil {
		return nil
	}
	for _, label := range slices.Sorted(maps.Keys(w.byLabel)) {
		lines = append(lines, fmt.Sprintf("%s means: %s", label, strings.Join(w.byLabel[label], ", ")))
	}
	for _, words := range w.not {
		lines = append(lines, "ruled out: "+strings.Join(words, " "))
	}
	return lines
}

// Outdated reports whether the model should be trained again before it is relied on: the goal's exclusions or
// descriptions have changed since, or an earlier release made it.
func (m *Model) Outdated() bool {
	return m.Version() > 0 && m.Understood != m.goal.understanding()
}

// understanding is never empty.
func (g *Goal) understanding() string { return fmt.Sprintln(modelFormat, g.Understood()) }

// stated lists the labels whose meaning the goal gives by words or seeds.
func (m *Model) stated() []string {
	if m.goal.Fixed != nil {
		return nil
	}
	labels := slices.Sorted(maps.Keys(m.wishes.byLabel))
	if len(m.goal.Seeds) > 0 && !slices.Contains(labels, Relevant) {
		labels = append(labels, Relevant)
	}
	return labels
}

const mainLanguages = 3

// termsOfWords gives each word its terms. A few words do not tell their language, so they are read in each of the
// crawl's. A word between two others that is a stop word in a main one only joins them: it would find no subject,
// but the pages whose language was mistaken.
func (m *Model) termsOfWords(words []string) (terms [][]extract.Term, spelled []string) {
	for i, word := range words {
		var readings [][]extract.Term
		for _, language := range m.Languages {
			readings = append(readings, m.analyzer.Words(nil, word, language))
		}
		if i > 0 && i < len(words)-1 && slices.ContainsFunc(readings[:min(len(readings), mainLanguages)], func(r []extract.Term) bool { return len(r) == 0 }) {
			continue
		}
		if all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(readings...)))); len(readings[0]) > 1 {
			terms = slices.AppendSeq(terms, slices.Chunk(all, 1)) // a script without spaces has several words in one run
		} else {
			terms = append(terms, all)
		}
		spelled = append(spelled, slices.Repeat([]string{word}, len(terms)-len(spelled))...)
	}
	return terms, spelled
}
