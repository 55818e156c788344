package learn

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/teacher"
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
	counts := countLabels(l.sample.Pages)
	due, subjects := l.classifierDue(stored, counts.all), m.subjects(&counts)
	// The teacher's opinion of a lone subject is fresher than the classifier's, until the user has taught that more.
	lone := len(subjects) == 1 && counts.crawled < trustedLabels && slices.Equal(m.Targets(), subjects)
	m.Steering.Cues = m.cues()
	m.Shunning = m.shunning(l.sample.Pages)
	if due {
		m.Opinions = opinions{}
	}
	var taught teaching
	if lone || len(m.stated()) > 0 || due && len(subjects) > 0 {
		if err := l.encode(ctx, m); err != nil {
			return err
		}
		taught = l.askTeacher(m, teacher.New(l.sample, &m.Templates), subjects, &counts)
	}
	if due {
		if err := l.learnClassifier(ctx, m, counts, taught); err != nil {
			return err
		}
		l.taughtOn, m.TaughtOn = stored, stored
	}
	for i, p := range l.sample.Pages {
		if lone {
			p.OnSubject, p.Class = taught.relevance(i, p.Language, 0), ""
			p.Relevance = taught.relevance(i, p.Language, m.shuns(subjects[0], p))
			continue
		}
		j := m.judge(p.ID, &p.Link, p.Features.Listing, func() []float64 { return l.predict(m, p) })
		p.Relevance, p.OnSubject, p.Class = j.Relevance, j.onSubject, j.Label
	}
	if due {
		m.learned.Keywords = keywordsOf(l.sample.Pages)
	}
	return ctx.Err()
}

// predict asks the classifier about a page of the sample, once.
func (l *Learner) predict(m *Model, p *sample.Page) []float64 {
	if p.JudgedBy != l.classifiers {
		p.Predicted, p.JudgedBy = m.classifier.Predict(m.termsOf(p)), l.classifiers
	}
	return slices.Clone(p.Predicted)
}

// learnClassifier gives m a new classifier, in the way that suits what the user gave.
func (l *Learner) learnClassifier(ctx context.Context, m *Model, counts labelCounts, taught teaching) error {
	stated, subjects := m.stated(), m.subjects(&counts)
	ofForm := slices.ContainsFunc(stated, func(label string) bool { return !slices.Contains(m.Shunning, label) })
	m.WordsOnly = len(stated) > 0 && counts.all < trustedLabels && !ofForm
	switch {
	case m.fixed != nil:
		return l.correct(ctx, m)
	case len(stated) > 0 || len(subjects) == 1:
		return l.teach(ctx, m, taught.guesses)
	}
	guesses, err := l.guessLabels(ctx, m, counts)
	if err != nil {
		return err
	}
	if len(subjects) > 0 && leavesPagesOut(l.sample.Pages, taught.likeness) {
		guesses = merge(taught.guesses, guesses)
	} else { // the labels cover the crawl, and the classifier tells them apart better than the teacher
		m.Opinions = opinions{}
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
	return m.goal.Fixed != nil || missed <= stored/100 || stored > sample.Size && missed <= stored/2
}

// Settle has the next Train make a classifier, due or not.
func (l *Learner) Settle() { l.taughtOn = 0 }

func (m *Model) termsOf(p *sample.Page) extract.Terms {
	return m.withInLinks(p.Features.Terms, &p.Link, p.Language)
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
	for _, p := range l.sample.Pages {
		if p.Label.Label != "" {
			examples = append(examples, classify.Example{Terms: m.termsOf(p), Label: p.Label.Label, Weight: float64(trustIn(p.Label))})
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
	var keep []extract.Term
	for _, label := range m.stated() {
		if text := m.wishes.text(label); text != "" {
			for _, language := range m.Languages {
				doc := extract.FromText("", text, text)
				doc.Language, keep = language, m.analyzer.Words(keep, text, language)
				examples = append(examples, classify.Example{Terms: m.analyzer.Terms(doc), Label: label, Weight: guessWeight})
			}
		}
	}
	for _, p := range l.sample.Pages {
		if label := m.goal.given(p.Label.Label, &p.Link); label != "" {
			examples = append(examples, classify.Example{Terms: m.termsOf(p), Label: label, Weight: float64(trustIn(p.Label))})
		}
	}
	weight := guessWeight / (1 + float64(countLabels(l.sample.Pages).crawled)/trustedLabels)
	for _, g := range someOf(guesses) {
		examples = append(examples, classify.Example{Terms: m.termsOf(g.page), Label: g.label, Weight: weight * float64(g.trust)})
	}
	if m.WordsOnly {
		for i := range examples {
			examples[i].Terms = wordsOf(examples[i].Terms)
		}
	}
	o := m.goal.method()
	o.Keep = slices.Concat(o.Keep, keep)
	classifier, err := classify.Train(ctx, examples, o)
	if errors.Is(err, classify.ErrOneLabel) || errors.Is(err, classify.ErrNoTerms) {
		return nil, nil
	}
	return classifier, err
}

// someOf picks at most maxGuesses, evenly within each label. A rare label keeps all of its own.
func someOf(guesses []guess) []guess {
	guesses = slices.Clone(guesses)
	slices.SortFunc(guesses, func(a, b guess) int { return cmp.Compare(a.page.ID, b.page.ID) })
	ranks, counts := make(map[*sample.Page]int, len(guesses)), map[string]int{}
	for _, g := range guesses {
		ranks[g.page] = counts[g.label]
		counts[g.label]++
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(ranks[a.page], ranks[b.page]) })
	return guesses[:min(len(guesses), maxGuesses)]
}

// wordsOf keeps the words that a page says. Its markup, its address and its turns of phrase tell its site, not its subject.
func wordsOf(terms extract.Terms) extract.Terms {
	room := len(terms.IDs) / 3
	words := extract.Terms{IDs: make([]extract.Term, 0, room), Counts: make([]uint8, 0, room)}
	for i, term := range terms.IDs {
		if b := term.Block(); term.IsWord() && (b == extract.BlockText || b == extract.BlockLead || b == extract.BlockTitle) || b == extract.BlockName {
			words.IDs, words.Counts = append(words.IDs, term), append(words.Counts, terms.Counts[i])
		}
	}
	return words
}
