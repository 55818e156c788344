package learn

import (
	"slices"

	"github.com/forage/forage/crawler/learn/internal/logistic"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/params"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// judgement is what a model makes of one page.
type judgement struct {
	store.Verdict
	probabilities []float64 // in the order of the classifier's labels
	onSubject     float32   // its relevance, were it no listing: a list of wanted pages speaks for its links
}

// judge labels a page. It calls predict for the classifier's own probabilities, if it needs them.
func (m *Model) judge(id store.ID, link *store.Link, listing float32, predict func() []float64) judgement {
	var labels []string
	if m.classifier != nil {
		labels = m.classifier.Labels()
	}
	label := m.Labels.Of(id)
	j := judgement{Verdict: store.Verdict{Model: m.Version(), Label: m.goal.given(label.Label, link), ByUser: label.Label != "" && !label.ByJudge, ByJudge: label.ByJudge}}
	if j.Label != "" {
		j.probabilities = make([]float64, len(labels))
		if i := slices.Index(labels, j.Label); i >= 0 {
			j.probabilities[i] = 1
		}
		j.Score, j.Wanted = 1, m.targets.has(j.Label)
		j.Relevance, j.onSubject = num.One(j.Wanted), num.One(j.Wanted)
		return j
	}
	if m.classifier == nil {
		return j
	}
	j.probabilities = m.weighed(id, predict())
	j.onSubject = m.relevance(j.probabilities)
	j.probabilities = m.unlisted(listing, j.probabilities)
	best := slices.Index(j.probabilities, slices.Max(j.probabilities))
	j.Label, j.Score, j.Relevance = labels[best], float32(j.probabilities[best]), m.relevance(j.probabilities)
	j.Wanted = m.targets.has(j.Label)
	return j
}

// relevance is the probability of any target.
func (m *Model) relevance(probabilities []float64) (sum float32) {
	for i, label := range m.classifier.Labels() {
		sum += num.One(m.targets.has(label)) * float32(probabilities[i])
	}
	return min(sum, 1)
}

// opinions are the teacher's, of the sample's pages. The classifier reads a page alone, and the teacher has seen its
// neighbours too, so a verdict weighs the two where it has both.
type opinions struct {
	Of     string
	Labels []string
	Pages  table.Index // by the low halves of the ids
	High   []uint32    // their high halves
	Odds   [][]float32 // by label, then by page

	Taught       float32 // from 0, toward 1 as more of the crawl's pages are labelled
	Seen, Unseen logistic.Weights
}

// What opinions are of. Each has its own fitted weights.
const (
	ofSubjects = "subjects"
	ofKinds    = "kinds"
)

// verdictFeatures are those of a page that the teacher has seen. Any other has only the first unseenFeatures.
var verdictFeatures = []string{"level.bias", "classifier.odds", "level.taught", "classifier.taught", "teacher.odds", "level.teacher-taught"}

const unseenFeatures = 4

// regression is the one that gives a verdict its log-odds from so many features.
func (o *opinions) regression(features int) params.Regression {
	if features == unseenFeatures {
		return params.Regression{Name: "verdicts." + o.Of + ".unsampled", Features: verdictFeatures[:features]}
	}
	return params.Regression{Name: "verdicts." + o.Of, Features: verdictFeatures}
}

func newOpinions(pages []*sample.Page, labels []string, chances [][]float32, labelled int, of string) opinions {
	o := opinions{Of: of, Labels: labels, Odds: make([][]float32, len(labels)), Taught: float32(labelled) / float32(labelled+trustedLabels)}
	o.Seen.Dense, o.Unseen.Dense = o.regression(len(verdictFeatures)).Weights(), o.regression(unseenFeatures).Weights()
	for i, p := range pages {
		if int(o.Pages.Add(uint32(p.ID))) != len(o.High) {
			continue
		}
		o.High = append(o.High, uint32(p.ID>>32))
		for n := range labels {
			o.Odds[n] = append(o.Odds[n], num.Odds(chances[n][i]))
		}
	}
	return o
}

// mostOdds bounds what the classifier can say alone, since some methods are sure of everything.
const mostOdds = 8

// features are a page's verdictFeatures for the nth label, given the classifier's probability.
func (o *opinions) features(id store.ID, n int, predicted float64) []float32 {
	classifier := num.Clamp(num.Odds(float32(predicted)), -mostOdds, mostOdds)
	features := append(make([]float32, 0, len(verdictFeatures)), 1, classifier, o.Taught, o.Taught*classifier)
	if i := o.Pages.Find(uint32(id)); i >= 0 && o.High[i] == uint32(id>>32) {
		features = append(features, o.Odds[n][i], o.Taught*o.Odds[n][i])
	}
	return features
}

func (o *opinions) odds(features []float32) float32 {
	if len(features) == len(verdictFeatures) {
		return o.Seen.Odds(features, nil)
	}
	return o.Unseen.Odds(features, nil)
}

// weighed turns the classifier's probabilities for a page into a verdict's, in place.
func (m *Model) weighed(id store.ID, probabilities []float64) []float64 {
	labels, o := m.classifier.Labels(), &m.Opinions
	if len(o.Labels) == 0 {
		return probabilities
	}
	const least = 1e-9 // so that the other labels can share what is left
	var stated, rest float64
	for i, label := range labels {
		if n := slices.Index(o.Labels, label); n >= 0 {
			probabilities[i] = float64(num.Chance(o.odds(o.features(id, n, probabilities[i]))))
			stated += probabilities[i]
		} else {
			rest += probabilities[i] + least
		}
	}
	for i, label := range labels {
		if slices.Contains(o.Labels, label) {
			probabilities[i] /= max(stated, 1)
		} else {
			probabilities[i] = (probabilities[i] + least) / rest * max(1-stated, 0)
		}
	}
	return probabilities
}

// Steps are a page's probabilities, in the order of Classifier().Labels(), as each kind of evidence joins the last.
type Steps struct {
	Empty  []float64 // of a page with no terms
	Own    []float64 // by its terms
	Taught []float64 // with the teacher's opinion: its match with the goal, and the pages that it is like or is linked with
	Final  []float64 // and with its being a listing
}

// Steps shows how Guess comes about. The model must have a classifier.
func (m *Model) Steps(r *store.Record) Steps {
	id, predicted := r.Page.ID, m.classifier.Predict(m.Terms(r))
	untaught := *m
	untaught.Opinions.Odds = slices.Repeat([][]float32{make([]float32, len(m.Opinions.High))}, len(m.Opinions.Labels))
	steps := Steps{
		Empty:  untaught.weighed(id, m.classifier.Predict(extract.Terms{})),
		Own:    untaught.weighed(id, slices.Clone(predicted)),
		Taught: m.weighed(id, predicted),
	}
	steps.Final = m.unlisted(r.Features.Listing, slices.Clone(steps.Taught))
	return steps
}
