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

// maxSubjects is the most labels that are followed as subjects. Each costs some passes over the sample.
const maxSubjects = 24

// subjects lists the labels whose pages must be told from a rest that the user has not shown, if there are any.
func (c *labelCounts) subjects(goal *Goal) []string {
	switch {
	case goal.hasSubject():
		kinds := slices.DeleteFunc(slices.Clone(c.kinds), func(kind string) bool { return kind == Relevant })
		return append([]string{Relevant}, kinds[:min(len(kinds), maxSubjects)]...)
	case goal.Fixed == nil && c.others < fewOthers && len(c.kinds) <= maxSubjects:
		return c.kinds
	}
	return nil
}

// guessSubjects gives a page the label whose examples it is like, or Other if it is like none. A page that is like
// those of several labels is left to the classifier. It sets each page's relevance to its chance for the first label.
// Unlike counts the user's examples that it would have called Other.
func (l *Learner) guessSubjects(m *Model, labels []string) (guesses []guess, unlike tally) {
	pages, subject := l.sample.pages, l.sample.subject()
	best, second, alike := make([]guess, len(pages)), make([]float32, len(pages)), make([]bool, len(pages))
	for n, label := range labels {
		clues := l.clues(m, label)
		chances, odds := subject.chances(clues)
		for i, chance := range chances {
			alike[i] = alike[i] || odds[i] > 0
			if n == 0 {
				pages[i].relevance = max(widen(chance), hintWorth*clues[i].mention)
			}
			if second[i] = max(second[i], min(chance, best[i].trust)); chance >= best[i].trust {
				best[i] = guess{pages[i], label, chance}
			}
		}
	}
	for i, g := range best {
		switch given := m.goal.given(g.page.label, &g.page.link); {
		case given == Other:
		case given != "":
			unlike = tally{unlike.Wanted + one(!alike[i]), unlike.Pages + 1}
		case g.trust < 0.5:
			guesses = append(guesses, guess{g.page, Other, 1 - g.trust})
		case g.trust > 0.5 && second[i] < 0.5:
			guesses = append(guesses, g)
		}
	}
	return guesses, unlike
}

// Links are steered by a softer opinion than pages are labelled by: a near miss is a better sign than a far one.
const (
	steerSharpness = 0.6
	steerOdds      = 0.5
)

func widen(chance float32) float32 { return sigmoid(steerSharpness*log(chance/(1-chance)) + steerOdds) }

// hintWorth is the most relevance that a page gets for only mentioning the topic. Until a page on the topic is found,
// such mentions are all that there is to steer by.
const hintWorth = 0.4

// clues tells what the user has said of each page of the sample, as it bears on one label.
func (l *Learner) clues(m *Model, label string) []clue {
	clues := make([]clue, len(l.sample.pages))
	if label == Relevant && m.goal.Topic != "" {
		clues = l.sample.topicClues(m)
	}
	for i, p := range l.sample.pages {
		if given := m.goal.given(p.label, &p.link); given != "" {
			// Two wanted labels may well share a subject.
			aside := given != label && m.targets.has(given) && m.targets.has(label)
			clues[i] = clue{known: true, anchor: one(given == label), aside: aside}
		}
	}
	return clues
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
	guesses := l.surest(m, l.teacher)
	if len(guesses) == 0 || counts.all > maxGuesses { // so many labels leave a second round little to add
		return guesses, nil
	}
	pupil, err := l.fit(ctx, m, guesses)
	if pupil == nil {
		return nil, err
	}
	return l.surest(m, pupil), nil
}

func (l *Learner) surest(m *Model, classifier *classify.Model) []guess {
	var guesses []guess
	labels := classifier.Labels()
	byLabel := make([][]guess, len(labels))
	for _, p := range l.sample.pages {
		if p.label == "" {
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
