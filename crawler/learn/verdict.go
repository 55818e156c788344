package learn

import (
	"slices"

	"github.com/forage/forage/crawler/learn/internal/logistic"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/params"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/store"
)

// verdict labels a page. It calls predict for the classifier's own probabilities, if it needs them.
func (m *Model) verdict(id store.ID, link *store.Link, predict func() []float64) (store.Verdict, []float64) {
	var labels []string
	if m.classifier != nil {
		labels = m.classifier.Labels()
	}
	label := m.Labels.Of(id)
	v := store.Verdict{Model: m.Version(), Label: m.goal.given(label.Label, link), ByUser: label.Label != "" && !label.ByJudge, ByJudge: label.ByJudge}
	if v.Label != "" {
		probabilities := make([]float64, len(labels))
		if i := slices.Index(labels, v.Label); i >= 0 {
			probabilities[i] = 1
		}
		v.Score, v.Wanted = 1, m.targets.has(v.Label)
		v.Relevance = num.One(v.Wanted)
		return v, probabilities
	}
	if m.classifier == nil {
		return v, nil
	}
	probabilities := m.weighed(id, predict())
	for i, p := range probabilities {
		if float32(p) > v.Score {
			v.Label, v.Score = labels[i], float32(p)
		}
		if m.targets.has(labels[i]) {
			v.Relevance = min(v.Relevance+float32(p), 1)
		}
	}
	v.Wanted = m.targets.has(v.Label)
	return v, probabilities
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
var verdictFeatures = []string{"any page", "the classifier", "any page, once taught", "the classifier, once taught", "the teacher", "the teacher, once taught"}

const unseenFeatures = 4

// regression is the one that gives a verdict its log-odds from so many features.
func (o *opinions) regression(features int) params.Regression {
	if features == unseenFeatures {
		return params.Regression{Name: "verdicts on " + o.Of + ", outside the sample", Features: verdictFeatures[:features]}
	}
	return params.Regression{Name: "verdicts on " + o.Of, Features: verdictFeatures}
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

// FromNeighbours is what a page's place in the link graph, and its likeness to other pages, add to the log-odds of a
// label, beside what the classifier makes of the page alone. It is 0 where the teacher has no opinion.
func (m *Model) FromNeighbours(r *store.Record, label string) float64 {
	n := slices.Index(m.Opinions.Labels, label)
	if m.classifier == nil || n < 0 || !slices.Contains(m.classifier.Labels(), label) {
		return 0
	}
	predicted := m.classifier.Predict(m.Terms(r))[slices.Index(m.classifier.Labels(), label)]
	features := m.Opinions.features(r.Page.ID, n, predicted)
	return float64(m.Opinions.odds(features) - m.Opinions.odds(features[:unseenFeatures]))
}
