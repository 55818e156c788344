package linkmodel

import (
	"slices"
	"strings"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/store"
)

// directions are where the goal lies among word vectors. Both are nil without a table that knows the crawl's language.
type directions struct {
	Topic  vectors.Vector // of the user's words, at unit length
	Wanted vectors.Vector // from the mean page to the mean wanted one, at unit length
	Pull   float32        // what a page adds to Wanted, for each unit by which its yield is above the mean
}

func directionsOf(meanings *vectors.Table, topic string, pages []*sample.Page, yields []float32, base float32) directions {
	d := directions{Topic: meanings.Embed(topic), Wanted: make(vectors.Vector, meanings.Dim())}
	for i, p := range pages {
		d.Wanted.Add(p.Meaning, yields[i]-base)
	}
	// While few pages are wanted the direction is mostly chance, and stays short.
	d.Pull = 1 / (d.Wanted.Norm() + 0.5)
	d.Wanted.Scale(d.Pull)
	return d
}

// maxMeantWords is the most words of a link whose meaning is looked up.
const maxMeantWords = 14

// meantWords appends the words of a link's longest anchor, and of the last part of its URL, each once.
func meantWords(words []string, link *store.Link) []string {
	var anchor string
	for i := range link.Referrals {
		if text := link.Referrals[i].Source.Anchor; len(text) > len(anchor) {
			anchor = text
		}
	}
	path := strings.TrimSuffix(strings.TrimSuffix(sample.PathText(link.URL), ".html"), "/")
	for _, text := range []string{anchor, path[strings.LastIndexByte(path, '/')+1:]} {
		room := len(words) + maxMeantWords/2
		for word := range vectors.Words(text) {
			if len(words) == room {
				break
			}
			if !slices.ContainsFunc(words, func(known string) bool { return len(known) == len(word) && strings.EqualFold(known, word) }) {
				words = append(words, word)
			}
		}
	}
	return words
}

// meaningScale brings a cosine to the range of the other measures.
const meaningScale = 3

func (e *examiner) examineMeaning(link *store.Link) {
	d := &e.model.Directions
	if e.Vectors == nil || len(d.Wanted) != e.Vectors.Dim() {
		return
	}
	e.meaning = append(e.meaning[:0], make(vectors.Vector, len(d.Wanted))...)
	for _, word := range meantWords(make([]string, 0, maxMeantWords), link) {
		e.meaning.Add(e.Vectors.Word(word), 1)
	}
	scale := meaningScale / num.Sqrt(e.meaning.Dot(e.meaning)+0.1)
	wanted := e.meaning.Dot(d.Wanted)
	if e.ownPage != nil {
		wanted -= d.Pull * (e.own.Wanted - e.model.Base) * e.meaning.Dot(e.ownPage.Meaning)
	}
	e.measures[meansWanted], e.measures[meansTopic] = scale*wanted, scale*e.meaning.Dot(d.Topic)
}
