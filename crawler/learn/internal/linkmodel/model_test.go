package linkmodel

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/params"
	"github.com/forage/forage/crawler/learn/internal/template"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

var setting = Setting{Analyzer: extract.NewAnalyzer(extract.Rules{}), Templates: &template.Set{}}

func onBees() Model {
	term := func(word string) extract.Term { return setting.Analyzer.Words(nil, word, "en")[0] }
	return Prior(FromWords, "en", []Cue{{term("bees"), 1}, {term("wasps"), -1}})
}

func linkTo(href, anchor string) *store.Link {
	doc := extract.Parse("http://a.test/", nil, []byte(`<html lang=en><p><a href="`+href+`">`+anchor+`</a>`))
	found := Found(doc, setting.Analyzer, 0)[0]
	found.Referral.From = store.IDOf(doc.URL)
	return &store.Link{ID: found.ID, URL: found.URL, Depth: 1, Referrals: []store.Referral{found.Referral}}
}

func TestEveryFeatureHasItsFittedWeightAndNoOtherIsKept(t *testing.T) {
	for _, way := range []Way{FromWords, FromSeeds, FromLabels} {
		for _, aim := range []string{aimWanted, aimLeads} {
			r := (&Model{Way: way}).regression(aim)
			missing := slices.DeleteFunc(slices.Clone(r.Features), func(key string) bool { _, ok := params.Fitted[r.Name][key]; return ok })
			if len(missing) > 0 || len(params.Fitted[r.Name]) != len(r.Features) {
				t.Errorf("%s has %d weights for %d features, and lacks %v", r.Name, len(params.Fitted[r.Name]), len(r.Features), missing)
			}
		}
	}
}

func TestTheUsersWordsOrderLinksBeforeAnythingIsLearned(t *testing.T) {
	m := onBees()
	chance := func(href, anchor string) float32 { return m.Chance(linkTo(href, anchor), setting) }
	plain := chance("/notes", "Notes")
	for _, named := range []float32{chance("/notes", "Bees"), chance("/bees", "Notes"), chance("/%62ees", "Notes")} {
		if named <= plain {
			t.Errorf("a link that names the topic has %.3f, and one that does not %.3f", named, plain)
		}
	}
	if ruledOut := chance("/notes", "Wasps"); ruledOut > plain/10 {
		t.Errorf("a link that is ruled out has %.3f, beside %.3f", ruledOut, plain)
	}
}

func TestTheEvidenceAddsUpToTheScore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, word := onBees(), rapid.SampledFrom([]string{"bees", "notes", "2020", "honey-bees"})
		link := linkTo("/"+word.Draw(t, "folder")+"/"+word.Draw(t, "name"), word.Draw(t, "anchor"))
		var sum float64
		for _, e := range m.Explain(link, setting) {
			sum += e.Weight
		}
		if want := float64(num.Odds(m.Score(link, setting))); math.Abs(sum-want) > 0.1 {
			t.Fatalf("the evidence sums to %.2f, want %.2f", sum, want)
		}
	})
}
