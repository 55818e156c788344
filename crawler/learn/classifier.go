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
	// guessWeight is what a guessed label counts for at most, beside 1 for the user's.
	guessWeight = 0.3
	// Guesses count half once the user has labelled this many of the crawl's own pages.
	trustedLabels = 50
	maxGuesses    = 500
)

// learnPages gives each page of the sample its relevance, and m a new classifier if one is due.
func (l *Learner) learnPages(ctx context.Context, m *Model, stored int) error {
	counts := l.sample.countLabels()
	due := l.classifierDue(stored, counts.all)
	subjects := counts.subjects(&m.goal)
	// A lone subject's own opinion is fresher than the classifier's, until the user has taught that more than it knows.
	lone := len(subjects) == 1 && counts.crawled < trustedLabels && slices.Equal(m.Targets(), subjects)
	var guesses []guess
	var unlike tally
	if lone || due && len(subjects) > 0 {
		guesses, unlike = l.guessSubjects(m, subjects)
	}
	if due {
		if err := l.learnClassifier(ctx, m, counts, guesses, unlike); err != nil {
			return err
		}
		l.taughtOn, m.TaughtOn = stored, stored
	}
	if lone {
		return ctx.Err()
	}
	for _, p := range l.sample.pages {
		if p.judgedBy != l.classifiers {
			v, _ := m.verdict(p.id, &p.link, m.termsOf(p))
			p.relevance, p.class, p.judgedBy = v.Relevance, v.Label, l.classifiers
		}
	}
	return ctx.Err()
}

// learnClassifier gives m a new classifier, in the way that suits what the user gave.
func (l *Learner) learnClassifier(ctx context.Context, m *Model, counts labelCounts, bySubject []guess, unlike tally) error {
	m.WordsOnly = m.goal.hasSubject() && counts.all < trustedLabels && !counts.namesKinds()
	subjects := counts.subjects(&m.goal)
	switch {
	case m.fixed != nil:
		return l.correct(ctx, m)
	case m.goal.hasSubject():
		return l.teach(ctx, m, withoutDoubts(bySubject))
	case len(subjects) == 1:
		return l.teach(ctx, m, bySubject)
	}
	guesses, err := l.guessLabels(ctx, m, counts)
	if err != nil {
		return err
	}
	if len(subjects) > 0 {
		guesses = merge(strangers(bySubject, len(l.sample.pages)-counts.all, unlike), guesses)
	}
	return l.teach(ctx, m, guesses)
}

// classifierDue waits for the pages to grow by a fifth, and later by half: a classifier costs far more than a link
// model, and ages more slowly.
func (l *Learner) classifierDue(stored, labelled int) bool {
	wait := (l.taughtOn + labelled/2) / 5
	if l.taughtOn > maxGuesses {
		wait = min(l.taughtOn/2, max(l.taughtOn/20, 5000))
	}
	return l.taughtOn == 0 || stored-l.taughtOn >= wait
}

// Settled reports whether a crawl of so many pages may end on this model, or should have one more classifier first.
// The last pages of a small crawl are its hardest, and a classifier that has not seen them labels them worst.
func (m *Model) Settled(stored int) bool {
	missed := stored - m.TaughtOn
	return m.goal.Fixed != nil || missed <= stored/100 || stored > samplePages && missed <= stored/2
}

// Settle has the next Train make a classifier, due or not.
func (l *Learner) Settle() { l.taughtOn = 0 }

func (m *Model) termsOf(p *page) extract.Terms {
	return m.withInLinks(p.features.Terms, &p.link, p.language)
}

// teach gives m a classifier trained on the user's labels and some guesses.
func (l *Learner) teach(ctx context.Context, m *Model, guesses []guess) error {
	classifier, err := l.fit(ctx, m, guesses)
	if err != nil {
		return err
	}
	l.classifiers++
	if m.classifier, m.learned.Classifier = classifier, nil; classifier != nil {
		m.learned.Classifier, err = classifier.MarshalBinary()
	}
	return err
}

// correct gives m the classifier that the user gave, as corrected by their labels since.
func (l *Learner) correct(ctx context.Context, m *Model) (err error) {
	var examples []classify.Example
	var rest []guess
	for _, p := range l.sample.pages {
		if p.label != "" {
			examples = append(examples, classify.Example{Terms: m.termsOf(p), Label: p.label})
		} else {
			rest = append(rest, guess{page: p})
		}
	}
	l.classifiers++
	if m.classifier, m.learned.Classifier = m.fixed, nil; len(examples) == 0 {
		return nil
	}
	var steady []extract.Terms
	for _, g := range someOf(rest) {
		steady = append(steady, m.termsOf(g.page))
	}
	if m.classifier, err = m.fixed.Correct(ctx, examples, steady); err == nil {
		m.learned.Classifier, err = m.classifier.MarshalBinary()
	}
	return err
}

// fit trains a classifier on the user's labels and some guesses. It returns nil if that is too little to train on.
func (l *Learner) fit(ctx context.Context, m *Model, guesses []guess) (*classify.Model, error) {
	// A page with no words is like nothing that was asked for. That one example lets a single label be learned.
	examples := []classify.Example{{Label: Other, Weight: guessWeight}}
	if topic := m.goal.Topic; topic != "" {
		for _, language := range m.Languages {
			doc := extract.FromText("", topic, topic)
			doc.Language = language
			examples = append(examples, classify.Example{Terms: m.analyzer.Terms(doc), Label: Relevant, Weight: guessWeight})
		}
	}
	for _, p := range l.sample.pages {
		if label := m.goal.given(p.label, &p.link); label != "" {
			examples = append(examples, classify.Example{Terms: m.termsOf(p), Label: label})
		}
	}
	weight := guessWeight / (1 + float64(l.sample.countLabels().crawled)/trustedLabels)
	for _, g := range someOf(guesses) {
		examples = append(examples, classify.Example{Terms: m.termsOf(g.page), Label: g.label, Weight: weight * float64(g.trust)})
	}
	if m.WordsOnly {
		for i := range examples {
			examples[i].Terms = wordsOf(examples[i].Terms)
		}
	}
	o := m.goal.Method
	o.Quick, o.Keep = true, slices.Concat(o.Keep, m.stems(m.goal.Topic))
	classifier, err := classify.Train(ctx, examples, o)
	if errors.Is(err, classify.ErrOneLabel) || errors.Is(err, classify.ErrNoTerms) {
		return nil, nil
	}
	return classifier, err
}

// someOf picks at most maxGuesses, evenly within each label. A rare label keeps all of its own.
func someOf(guesses []guess) []guess {
	guesses = slices.Clone(guesses)
	slices.SortFunc(guesses, func(a, b guess) int { return cmp.Compare(a.page.id, b.page.id) })
	ranks, counts := make(map[*page]int, len(guesses)), map[string]int{}
	for _, g := range guesses {
		ranks[g.page] = counts[g.label]
		counts[g.label]++
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(ranks[a.page], ranks[b.page]) })
	return guesses[:min(len(guesses), maxGuesses)]
}

// wordsOf keeps the words that a page says. Its markup, its URL and its turns of phrase tell its site, not its subject.
func wordsOf(terms extract.Terms) extract.Terms {
	room := len(terms.IDs) / 3
	words := extract.Terms{IDs: make([]extract.Term, 0, room), Counts: make([]uint8, 0, room)}
	for i, term := range terms.IDs {
		if b := term.Block(); term.IsWord() && (b == extract.BlockText || b == extract.BlockLead || b == extract.BlockTitle) {
			words.IDs, words.Counts = append(words.IDs, term), append(words.Counts, terms.Counts[i])
		}
	}
	return words
}
