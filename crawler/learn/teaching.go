package learn

import (
	"slices"
	"strings"

	"github.com/forage/forage/crawler/learn/internal/linkmodel"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/teacher"
	"github.com/forage/forage/crawler/learn/internal/wish"
)

// teaching is what the teacher makes of the sample.
type teaching struct {
	guesses  []guess
	likeness []float32 // by page, its best chance by its own evidence alone

	first teacher.Opinion // of the first subject that is wanted
	given []teacher.Given

	rareLanguage string // the topic's, if most pages are in another
}

// judgeTrust is what a label of the judge's counts for, beside 1 for the user's.
const judgeTrust = 0.8

func trustIn(label sample.Label) float32 {
	if label.ByJudge {
		return judgeTrust
	}
	return 1
}

// askTeacher has each subject judged. It gives m its opinions and their cues.
func (l *Learner) askTeacher(m *Model, t *teacher.Teacher, subjects []string, counts *labelCounts) (taught teaching) {
	pages := l.sample.Pages
	for _, p := range pages {
		p.Mentions = 0
	}
	taught.likeness = make([]float32, len(pages))
	ruledOut, cues := l.ruledOut(m, t)
	chances, stated := make([][]float32, len(subjects)), len(m.stated())
	for n, label := range subjects {
		subject := teacher.Subject{Given: m.given(pages, label), RuledOut: ruledOut, Listings: !slices.Contains(m.Shunning, label)}
		l.word(m, &subject, m.wishes.byLabel[label], m.wishes.phrases[label])
		subject.OfAKind = n >= stated
		opinion := t.Judge(&subject)
		for i, chance := range opinion.Own {
			taught.likeness[i] = max(taught.likeness[i], chance)
		}
		if label == Relevant {
			l.widenByItems(m, t, subject, opinion.Chances)
		}
		if m.wishes.listings[label] == wish.OnlyListings {
			for i, p := range pages {
				opinion.Chances[i] = p.Features.Listing * (1 - ruledOut[i])
			}
		}
		if chances[n] = opinion.Chances; m.targets.has(label) {
			if taught.given == nil {
				taught.first, taught.given = opinion, subject.Given
			}
			cues = appendCues(cues, opinion.Cues, 1)
			for i, mentions := range opinion.Mentions {
				pages[i].Mentions = max(pages[i].Mentions, mentions)
			}
		}
	}
	if m.wishes.language != m.Languages[0] {
		taught.rareLanguage = m.wishes.language
	}
	m.Steering.Cues = append(cues, m.Steering.Cues...) // the first for a term counts
	yieldToKinds(chances[:stated], chances[stated:], subjects[stated:], counts)
	if stated > 0 {
		m.Opinions = newOpinions(pages, subjects[:stated], chances[:stated], counts.crawled, ofSubjects)
	} else {
		m.Opinions = newOpinions(pages, subjects, chances, counts.crawled, ofKinds)
	}
	taught.guess(m, pages, subjects, chances)
	return taught
}

// word gives a subject the user's words, and the phrase that they make.
func (l *Learner) word(m *Model, subject *teacher.Subject, words []string, phrase string) {
	var spelled []string
	subject.Words, spelled = m.termsOfWords(words)
	subject.Typed = len(strings.Fields(phrase))
	subject.Sense, subject.Unrelated, subject.Central = l.senseOf(phrase), l.unrelated(), l.centrality(spelled, phrase)
	subject.Types = teacher.TypesNamed(words, m.analyzer)
	subject.Pairs, subject.Aliases = nil, nil
	for _, language := range m.Languages {
		subject.Aliases = teacher.AppendAliases(subject.Aliases, words, m.analyzer, language)
		for i := 1; i < len(words); i++ {
			subject.Pairs = append(subject.Pairs, m.analyzer.Pairs(words[i-1], words[i], language)...)
		}
	}
}

// widenByItems raises the chances of the pages that are on one item of a topic that is a list. Judged as a whole, such a
// topic settles on the item that has the most pages, or on the few pages that have them all.
func (l *Learner) widenByItems(m *Model, t *teacher.Teacher, whole teacher.Subject, chances []float32) {
	item, ofWhole := whole, slices.Clone(chances)
	item.Given = slices.Clone(whole.Given)
	for i, given := range item.Given {
		if given.Wanted { // for which item is not known
			item.Given[i] = teacher.Given{Aside: true}
		}
	}
	for _, words := range m.wishes.items {
		l.word(m, &item, words, strings.Join(words, " "))
		item.Together = len(words) > 1
		for i, chance := range t.Judge(&item).Chances {
			// An item alone may have another sense, so the whole topic must not have dismissed the page.
			chances[i] = max(chances[i], min(chance, num.Chance((num.Odds(chance)+num.Odds(ofWhole[i]))/2+itemOdds)))
		}
	}
}

// itemOdds is added to the mean of a page's log-odds by an item and by the whole topic.
const itemOdds = 3

// ruledOut gives each page the chance that an exclusion covers it, and the exclusions' cues.
func (l *Learner) ruledOut(m *Model, t *teacher.Teacher) (chances []float32, cues []linkmodel.Cue) {
	pages := len(l.sample.Pages)
	chances = make([]float32, pages)
	for _, words := range m.wishes.not {
		exclusion := teacher.Subject{Given: make([]teacher.Given, pages)}
		l.word(m, &exclusion, words, strings.Join(words, " "))
		opinion := t.Judge(&exclusion)
		for i, chance := range opinion.Chances {
			chances[i] = max(chances[i], num.Chance(2*num.Odds(chance)+1))
		}
		cues = appendCues(cues, opinion.Cues, -1/float32(len(words)))
	}
	return chances, cues
}

func appendCues(cues []linkmodel.Cue, more []teacher.Cue, scale float32) []linkmodel.Cue {
	for _, c := range more {
		cues = append(cues, linkmodel.Cue{Term: c.Term, Weight: scale * c.Weight})
	}
	return cues
}

// given tells what is known of each page, as it bears on one label.
func (m *Model) given(pages []*sample.Page, label string) []teacher.Given {
	all := make([]teacher.Given, len(pages))
	for i, p := range pages {
		switch given := m.goal.given(p.Label.Label, &p.Link); {
		case given == "":
		case given != label && m.targets.has(given) && m.targets.has(label) && len(m.stated()) > 0: // they may well share a subject
			all[i].Aside = true
		default:
			all[i] = teacher.Given{Trust: trustIn(p.Label), Wanted: given == label}
		}
	}
	return all
}

// A label that the user made up has half its claim on the pages of a stated subject with this many examples.
const halfClaim = 2.5

// yieldToKinds settles who gets a page that is both on a stated subject and like the examples of a made-up label.
// The made-up one is the more particular, but one or two examples do not show where it ends.
func yieldToKinds(stated, kinds [][]float32, names []string, counts *labelCounts) {
	for k, kind := range kinds {
		examples := float32(counts.ofKind[names[k]])
		claim := examples * examples / (examples*examples + halfClaim*halfClaim)
		for _, subject := range stated {
			for i := range kind {
				kind[i] *= 1 - subject[i]*(1-claim)
				subject[i] *= 1 - claim*kind[i]
			}
		}
	}
}

// guess gives a page the subject that it is on, or Other if it is on none. One that is on several is left to the classifier.
func (t *teaching) guess(m *Model, pages []*sample.Page, subjects []string, chances [][]float32) {
	ofPage := make([]float32, len(subjects))
	for i, p := range pages {
		for n := range subjects {
			ofPage[n] = chances[n][i]
		}
		best := slices.Index(ofPage, slices.Max(ofPage))
		chance := ofPage[best]
		ofPage[best] = 0
		switch given := m.goal.given(p.Label.Label, &p.Link); {
		case given != "":
		case chance >= 0.5 && m.shuns(subjects[best], p) > 0.5: // its words are the subject's, and would teach the classifier amiss
		case chance < 0.5:
			t.guesses = append(t.guesses, guess{p, Other, 1 - chance})
		case slices.Max(ofPage) < max(0.5, chance-clearLead):
			t.guesses = append(t.guesses, guess{p, subjects[best], chance})
		}
	}
}

// clearLead is how much likelier a page must be on one subject than on another to be guessed for it.
const clearLead = 0.25

// Links are steered by a softer opinion than pages are labelled by: a near miss is a better sign than a far one.
const (
	steerSharpness = 0.6
	steerOdds      = 0.3
)

// Until a page on the topic is found, hints are all that there is to steer by. A page gets at most this much relevance
// for mentioning the topic, and this much for being in the topic's language where most pages are not.
const (
	hintWorth     = 0.4
	languageWorth = 0.2
)

// relevance is what a page is worth as a sign of more, by the first subject, given how surely it is a shunned listing.
func (t *teaching) relevance(page int, language string, shunned float32) float32 {
	chance, given := t.first.Chances[page], t.given[page]
	chance = num.Chance(steerSharpness*num.Odds(chance) + steerOdds)
	if t.first.Mentions != nil {
		chance = max(chance, hintWorth*t.first.Mentions[page])
	}
	chance *= 1 - shunned
	if language != "" && language == t.rareLanguage { // a site's first page is often a listing, and tells its language as well
		chance = max(chance, languageWorth)
	}
	return chance + given.Trust*(num.One(given.Wanted)-chance)
}
