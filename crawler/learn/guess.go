package learn

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/forage/forage/classify"
)

// guess is a label that a page probably has.
type guess struct {
	page  *page
	label string
	trust float32 // above 0, and at most 1
}

// fewOthers is how many pages the user must label Other before the learner stops looking for such pages itself.
const fewOthers = 10

// labelCounts counts the user's labels in the sample.
type labelCounts struct {
	all, crawled, others int
	kinds                []string // the labels but Other, sorted
}

func (s *sample) countLabels() labelCounts {
	var c labelCounts
	kinds := map[string]bool{}
	for _, p := range s.pages {
		if p.label == "" {
			continue
		}
		if c.all++; p.seq != 0 {
			c.crawled++
		}
		if p.label == Other {
			c.others++
		} else {
			kinds[p.label] = true
		}
	}
	c.kinds = slices.Sorted(maps.Keys(kinds))
	return c
}

// namesKinds reports whether the user has made up labels of their own.
func (c *labelCounts) namesKinds() bool {
	return slices.ContainsFunc(c.kinds, func(kind string) bool { return kind != Relevant })
}

// subject names the one kind of page that the user has shown without showing what it is not, if there is one.
func (c *labelCounts) subject(goal *Goal) string {
	switch {
	case goal.hasSubject():
		return Relevant
	case goal.Fixed == nil && len(c.kinds) == 1 && c.others < fewOthers:
		return c.kinds[0]
	}
	return ""
}

// hintWorth is the most relevance that a page gets for only mentioning the topic. Until a page on the topic is found,
// such mentions are all that there is to steer by.
const hintWorth = 0.4

// guessSubject splits the sample into the pages on the subject and the rest, and sets their relevance.
func (l *Learner) guessSubject(m *Model, name string) []guess {
	pages := l.sample.pages
	clues, hints := make([]clue, len(pages)), make([]float32, len(pages))
	topics := map[string][]int32{}
	for i, p := range pages {
		switch {
		case p.label != "":
			clues[i] = clue{known: true, anchor: one(p.label == name), aside: p.label != name && m.targets.has(p.label)}
		case p.link.Seed && len(m.goal.Seeds) > 0:
			clues[i] = clue{known: true, anchor: 1}
		case m.goal.Topic != "":
			if topics[p.language] == nil {
				topics[p.language] = l.sample.numbers(m.analyzer.Words(nil, m.goal.Topic, p.language))
			}
			hints[i] = prominence(p.words, topics[p.language])
			clues[i] = topicClue(hints[i])
		}
	}
	var guesses []guess
	for i, chance := range l.sample.subject().chances(clues) {
		p := pages[i]
		p.relevance = max(chance, hintWorth*hints[i])
		switch {
		case p.label != "":
		case chance > 0.5:
			guesses = append(guesses, guess{p, name, 2*chance - 1})
		case chance < 0.5:
			guesses = append(guesses, guess{p, Other, 1 - 2*chance})
		}
	}
	return guesses
}

// Self-training takes this share of the pages that get each label, the surest first. Most of a crawl is Other, in more
// ways than any examples show, so that label takes more.
const (
	sureShare      = 0.3
	sureOtherShare = 0.6
)

// guessLabels gives the crawled pages whose labels are surest: first to a classifier of the user's labels alone, and
// then to one that has also seen those guesses, and so knows the crawl's own sites.
func (l *Learner) guessLabels(ctx context.Context, m *Model, counts labelCounts) ([]guess, error) {
	var err error
	if l.teacher == nil {
		if l.teacher, err = l.fit(ctx, m, nil); l.teacher == nil {
			return nil, err
		}
	}
	var strangers map[*page]bool
	if counts.others < fewOthers {
		strangers = l.sample.strangers(counts.kinds)
	}
	guesses := l.surest(m, l.teacher, strangers)
	if len(guesses) == 0 || counts.all > maxGuesses { // so many labels leave a second round little to add
		return guesses, nil
	}
	pupil, err := l.fit(ctx, m, guesses)
	if pupil == nil {
		return nil, err
	}
	return l.surest(m, pupil, strangers), nil
}

func (l *Learner) surest(m *Model, classifier *classify.Model, strangers map[*page]bool) []guess {
	var guesses []guess
	labels := classifier.Labels()
	byLabel := make([][]guess, len(labels))
	for _, p := range l.sample.pages {
		if strangers[p] {
			guesses = append(guesses, guess{p, Other, 1})
		} else if p.label == "" {
			chances := classifier.Predict(m.termsOf(p))
			best := slices.Index(chances, slices.Max(chances))
			byLabel[best] = append(byLabel[best], guess{p, labels[best], float32(chances[best])})
		}
	}
	for i, some := range byLabel {
		slices.SortStableFunc(some, func(a, b guess) int { return cmp.Compare(b.trust, a.trust) })
		share := float32(sureShare)
		if labels[i] == Other {
			share = sureOtherShare
		}
		guesses = append(guesses, some[:int(share*float32(len(some)))]...)
	}
	return guesses
}

// A page is a stranger if its chance of sharing a subject with the examples of any one label is under this.
const strangerChance = 0.3

// strangers finds the pages that are like the examples of none of some labels.
func (s *sample) strangers(kinds []string) map[*page]bool {
	const mostKinds = 12 // each costs a pass over the sample; more are taken in groups
	subject, clues, nearest := s.subject(), make([]clue, len(s.pages)), make([]float32, len(s.pages))
	for group := range slices.Chunk(kinds, 1+len(kinds)/mostKinds) {
		for i, p := range s.pages {
			own := slices.Contains(group, p.label)
			clues[i] = clue{known: p.label != "", anchor: one(own), aside: p.label != "" && !own}
		}
		for i, chance := range subject.chances(clues) {
			nearest[i] = max(nearest[i], chance)
		}
	}
	strangers := map[*page]bool{}
	for i, p := range s.pages {
		strangers[p] = p.label == "" && nearest[i] < strangerChance
	}
	return strangers
}
