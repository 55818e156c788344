package learn

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/extract"
)

const (
	guessWeight = 0.3 // of a guessed label, beside 1 for the user's
	maxGuesses  = 500
	// fewOthers is how many pages the user must label Other before the learner stops looking for such pages itself.
	fewOthers = 10
)

// teacher guesses labels for the pages that have none. It knows only what the user said.
type teacher struct {
	classifier *classify.Model // trained on the user's labels alone
}

// guess is a label that a page probably has.
type guess struct {
	page   *page
	label  string
	chance float32
}

// learnPages gives each page of the sample its relevance, and m a new classifier if one is due. A classifier costs far
// more than a link model and ages more slowly, so it waits until the pages have grown by a quarter.
func (l *Learner) learnPages(ctx context.Context, m *Model, stored, labelled int) error {
	due := m.goal.Fixed == nil && (l.taughtOn == 0 || 4*(stored-l.taughtOn) >= l.taughtOn+labelled)
	var guesses []guess
	var err error
	name := l.subjectLabel()
	if name != "" {
		guesses = l.guessSubject(m, name)
	} else if due {
		if guesses, err = l.guessLabels(ctx, m); err != nil {
			return err
		}
	}
	if due {
		if err := l.teach(ctx, m, guesses); err != nil {
			return err
		}
		l.taughtOn = stored
	}
	if name != "" && slices.Equal(m.Targets(), []string{name}) {
		return nil
	}
	for _, p := range l.sample.pages {
		if p.judgedBy != l.classifiers || name != "" {
			v, _ := m.verdict(p.id, m.termsOf(p))
			p.relevance, p.class, p.judgedBy = v.Relevance, v.Label, l.classifiers
		}
	}
	return ctx.Err()
}

func (m *Model) termsOf(p *page) extract.Terms {
	return m.withInLinks(p.features.Terms, &p.link, p.language)
}

// labelCounts counts the user's labels in the sample.
func (s *sample) labelCounts() map[string]int {
	counts := map[string]int{}
	for _, p := range s.pages {
		if p.label != "" {
			counts[p.label]++
		}
	}
	return counts
}

// subjectLabel names the one kind of page that the user has shown without showing what it is not, if there is one.
func (l *Learner) subjectLabel() string {
	if l.goal.hasSubject() {
		return Relevant
	}
	counts := l.sample.labelCounts()
	others := counts[Other]
	delete(counts, Other)
	if l.goal.Fixed == nil && len(counts) == 1 && others < fewOthers {
		for name := range counts {
			return name
		}
	}
	return ""
}

// guessSubject splits the sample into the pages on the subject and the rest.
func (l *Learner) guessSubject(m *Model, name string) []guess {
	s := &l.sample
	var topic []int32
	for _, word := range m.topicWords() {
		topic = append(topic, s.vocabulary.find(uint32(word)))
	}
	given := make([]float32, len(s.pages))
	for i, p := range s.pages {
		switch {
		case p.label == name, p.label == "" && p.link.Seed && len(m.goal.Seeds) > 0:
			given[i] = 1
		case p.label != "":
			given[i] = -1
		default:
			given[i] = aboutTopic(p, topic)
		}
	}
	var guesses []guess
	for i, chance := range newSubject(s.pages, len(s.vocabulary.Keys)).chances(given) {
		p := s.pages[i]
		p.relevance = chance
		switch {
		case p.label != "":
		case chance >= 0.5:
			guesses = append(guesses, guess{p, name, chance})
		default:
			guesses = append(guesses, guess{p, Other, 1 - chance})
		}
	}
	return guesses
}

// guessLabels gives the crawled pages that a classifier of the user's labels is surest of.
func (l *Learner) guessLabels(ctx context.Context, m *Model) ([]guess, error) {
	if l.teacher.classifier == nil {
		var err error
		if l.teacher.classifier, err = l.fit(ctx, m, nil); l.teacher.classifier == nil {
			return nil, err
		}
	}
	labels := l.teacher.classifier.Labels()
	byLabel := make([][]guess, len(labels))
	for _, p := range l.sample.pages {
		if p.label == "" {
			chances := l.teacher.classifier.Predict(m.termsOf(p))
			best := slices.Index(chances, slices.Max(chances))
			byLabel[best] = append(byLabel[best], guess{p, labels[best], float32(chances[best])})
		}
	}
	var guesses []guess
	for _, some := range byLabel {
		slices.SortStableFunc(some, func(a, b guess) int { return cmp.Compare(b.chance, a.chance) })
		guesses = append(guesses, some[:len(some)/6]...)
	}
	return guesses, nil
}

// teach gives m a classifier trained on the user's labels and some guesses.
func (l *Learner) teach(ctx context.Context, m *Model, guesses []guess) error {
	slices.SortFunc(guesses, func(a, b guess) int { return cmp.Compare(a.page.id, b.page.id) })
	classifier, err := l.fit(ctx, m, guesses[:min(len(guesses), maxGuesses)])
	if err != nil {
		return err
	}
	l.classifiers++
	if m.classifier, m.learned.Classifier = classifier, nil; classifier != nil {
		m.learned.Classifier, err = classifier.MarshalBinary()
	}
	return err
}

// fit trains a classifier. It returns nil if there is too little to train on.
func (l *Learner) fit(ctx context.Context, m *Model, guesses []guess) (*classify.Model, error) {
	// A page with no words is like nothing that was asked for. That one example lets a single label be learned.
	examples := []classify.Example{{Label: Other, Weight: guessWeight}}
	if m.goal.Topic != "" {
		examples = append(examples, classify.Example{Label: Relevant, Terms: m.analyzer.Terms(extract.FromText("", m.goal.Topic, m.goal.Topic))})
	}
	for _, p := range l.sample.pages {
		if p.label != "" {
			examples = append(examples, classify.Example{Terms: m.termsOf(p), Label: p.label})
		}
	}
	for _, g := range guesses {
		examples = append(examples, classify.Example{Terms: m.termsOf(g.page), Label: g.label, Weight: guessWeight * float64(g.chance)})
	}
	o := m.goal.Method
	o.Quick, o.Keep = true, slices.Concat(o.Keep, m.topicWords())
	if m.goal.hasSubject() && len(m.Labels) == 0 {
		o.BlockWeights = subjectBlocks()
	}
	classifier, err := classify.Train(ctx, examples, o)
	if errors.Is(err, classify.ErrOneLabel) || errors.Is(err, classify.ErrNoTerms) {
		return nil, nil
	}
	return classifier, err
}

// subjectBlocks leave only a page's own words. Its markup, its URL and its neighbours tell its site, not its subject.
func subjectBlocks() map[extract.Block]float64 {
	weights := map[extract.Block]float64{}
	for b := range extract.Block(extract.NumBlocks) {
		if b != extract.BlockText && b != extract.BlockLead && b != extract.BlockTitle && b != extract.BlockAnchors {
			weights[b] = 0
		}
	}
	return weights
}
