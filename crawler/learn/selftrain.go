package learn

import (
	"cmp"
	"context"
	"slices"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/crawler/learn/internal/sample"
)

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
	if l.ofLabels == nil {
		if l.ofLabels, err = l.fit(ctx, m, nil); l.ofLabels == nil {
			return nil, err
		}
	}
	guesses, err := l.withMissing(ctx, m, l.surest(m, l.ofLabels), counts)
	if err != nil {
		return nil, err
	}
	if len(guesses) == 0 || counts.all > maxGuesses { // so many labels leave a second round little to add
		return guesses, nil
	}
	pupil, err := l.fit(ctx, m, guesses)
	if pupil == nil {
		return nil, err
	}
	return l.surest(m, pupil), nil
}

// withMissing asks the pages' words alone for the labels that no page was guessed to have. Examples from other sites
// differ from the crawl's own pages in markup and length, and may do so more than they differ from each other.
func (l *Learner) withMissing(ctx context.Context, m *Model, guesses []guess, counts labelCounts) ([]guess, error) {
	const sure = 0.7
	missing := slices.DeleteFunc(slices.Clone(counts.kinds), func(kind string) bool {
		return slices.ContainsFunc(guesses, func(g guess) bool { return g.label == kind })
	})
	if len(missing) == 0 || counts.crawled >= trustedLabels {
		return guesses, nil
	}
	byWords := *m
	byWords.WordsOnly = true
	classifier, err := l.fit(ctx, &byWords, nil)
	if classifier == nil {
		return guesses, err
	}
	claimed, labels := map[*sample.Page]bool{}, classifier.Labels()
	var more []guess
	for _, p := range l.sample.Pages {
		chances := classifier.Predict(wordsOf(p.Features.Terms))
		best := slices.Index(chances, slices.Max(chances))
		if p.Label.Label != "" || !slices.Contains(missing, labels[best]) || m.shuns(labels[best], p) > 0.5 {
			continue
		}
		claimed[p] = true
		if chances[best] >= sure {
			more = append(more, guess{p, labels[best], float32(chances[best])})
		}
	}
	if len(more) == 0 {
		return guesses, nil
	}
	return append(slices.DeleteFunc(guesses, func(g guess) bool { return claimed[g.page] }), more...), nil
}

func (l *Learner) surest(m *Model, classifier *classify.Model) []guess {
	var guesses []guess
	labels := classifier.Labels()
	byLabel := make([][]guess, len(labels))
	for _, p := range l.sample.Pages {
		if p.Label.Label == "" {
			chances := classifier.Predict(m.termsOf(p))
			best := slices.Index(chances, slices.Max(chances))
			if m.shuns(labels[best], p) > 0.5 {
				continue
			}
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
