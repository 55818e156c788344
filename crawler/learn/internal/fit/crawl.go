package main

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/forage/forage/crawler/internal/frontier"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// crawl is a task under way. It takes the best link each time, and trains nearly as often as a real crawl with a budget does.
type crawl struct {
	*task
	records *records
	learner *learn.Learner
	model   *learn.Model
	queue   []*store.Link
	asked   map[string]int // by host
	dice    *rand.Rand

	fetched        int // of the wanted pages
	counted, found int // pages that count toward the horizon, and the wanted among them
	outcome
}

// outcome is how a crawl went, and what can be learned from it.
type outcome struct {
	Found, F1, Precision, Recall float64

	Sure        tally   // whether each page with a score of 0.9 or more is wanted
	Error, Held tally   // of each estimate of coverage, and whether its interval held the truth
	DryAt       int     // the pages at which it was first dry, or else its last
	DryWith     float64 // the share of the wanted pages that it had then

	Steps []step
	Cases cases
}

type tally struct{ Sum, Count float64 }

func (t *tally) add(x float64) { t.Sum, t.Count = t.Sum+x, t.Count+1 }

// score sets F1 and its parts. With no page to find, each that is called wanted counts against it.
func (o *outcome) score(said, right, wanted float64) {
	o.F1, o.Precision, o.Recall = 2*right/(said+wanted), right/max(said, 1), right/max(wanted, 1)
	if wanted == 0 {
		o.F1 = 1 / (1 + said)
	}
}

// step is a fetch, as it can be replayed.
type step struct {
	ID        store.ID
	Relevance float32
}

func (t *task) newRecords() *records {
	r := &records{task: t, links: map[store.ID]*store.Link{}, labels: t.examples, mapped: map[string]bool{}}
	for _, url := range t.start {
		r.links[store.IDOf(url)] = &store.Link{ID: store.IDOf(url), URL: url, Seed: true}
	}
	return r
}

func (t *task) run(ctx context.Context) (outcome, error) {
	c := &crawl{task: t, records: t.newRecords(), asked: map[string]int{}, dice: rand.New(rand.NewPCG(1, 1)), outcome: outcome{Cases: cases{}}}
	c.learner = learn.NewLearner(c.records, t.goal)
	var err error
	if c.model, err = learn.Initial(t.goal); err != nil {
		return c.outcome, err
	}
	for _, url := range t.start {
		c.fetch(c.records.links[store.IDOf(url)])
	}
	for len(c.Steps) < t.pages && len(c.queue) > 0 {
		if err := c.train(ctx); err != nil {
			return c.outcome, err
		}
		c.noteOutlook()
		lead := learn.Lead(len(c.Steps))
		if c.counted < t.horizon {
			c.noteLinks(1)
			lead += lead / 2
		} else {
			c.noteLinks(lateWorth)
			lead *= lateLead
		}
		for range min(lead, t.pages-len(c.Steps)) {
			if len(c.queue) > 0 {
				c.fetch(c.takeBest())
			}
		}
	}
	c.Found = float64(c.found) / float64(max(min(len(t.wanted), t.horizon), 1))
	c.learner.Settle()
	if err := c.train(ctx); err != nil {
		return c.outcome, err
	}
	if c.DryAt == 0 {
		c.DryAt, c.DryWith = len(c.Steps), c.coverage()
	}
	c.scoreLabels()
	return c.outcome, nil
}

func (c *crawl) coverage() float64 { return float64(c.fetched) / float64(max(len(c.wanted), 1)) }

// noteOutlook compares the model's outlook with the truth.
func (c *crawl) noteOutlook() {
	o := c.model.Outlook()
	if o.State == learn.Nothing || len(c.wanted) == 0 {
		return
	}
	if o.State == learn.Dry && c.DryAt == 0 {
		c.DryAt, c.DryWith = len(c.Steps), c.coverage()
	}
	if len(c.Steps) > settledPages {
		const slack = 0.02 // an interval does not reach 1
		c.Error.add(math.Abs(o.Coverage - c.coverage()))
		c.Held.add(float64(num.One(o.Low <= c.coverage() && c.coverage() <= o.High+slack)))
	}
	c.Cases.add(c.learner.CoverageLesson(), 0, 0, float32(c.coverage()), num.Sqrt(float32(len(c.Steps))))
}

// Past the horizon, trainings are rarer, since they change little, and the choice of links counts for less.
const (
	lateLead  = 5
	lateWorth = 0.5
)

func (c *crawl) train(ctx context.Context) (err error) {
	if c.judged {
		c.askJudge()
	}
	if c.model, err = c.learner.Train(ctx); err != nil {
		return err
	}
	for _, link := range c.queue {
		link.Score = c.model.ScoreLink(link)
	}
	return nil
}

func byScore(a, b *store.Link) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Depth, b.Depth), cmp.Compare(a.ID, b.ID))
}

func (c *crawl) takeBest() *store.Link {
	best := slices.MinFunc(c.queue, byScore)
	if len(c.Steps)%frontier.ExploreEvery == frontier.ExploreEvery-1 {
		leader := extract.Host(best.URL)
		if others := slices.DeleteFunc(slices.Clone(c.queue), func(link *store.Link) bool { return extract.Host(link.URL) == leader }); len(others) > 0 {
			prospect := func(link *store.Link) float64 { return frontier.Prospect(link.Score, c.asked[extract.Host(link.URL)]) }
			best = slices.MinFunc(others, func(a, b *store.Link) int { return cmp.Or(cmp.Compare(prospect(b), prospect(a)), byScore(a, b)) })
		}
	}
	c.queue = slices.DeleteFunc(c.queue, func(link *store.Link) bool { return link == best })
	return best
}

func (c *crawl) fetch(link *store.Link) {
	record := c.records.record(link.ID)
	onSubject := c.model.OnSubject(&record)
	if len(c.Steps) > settledPages && !c.ignored[link.ID] {
		c.Cases.add(c.model.VerdictLesson(&record), 0, 0, num.One(c.wanted[link.ID]), 1)
	}
	c.asked[extract.Host(link.URL)]++
	c.fetched += int(num.One(c.wanted[link.ID]))
	c.Steps = append(c.Steps, step{link.ID, onSubject})
	c.records.fetch(link.ID, onSubject, func(found *store.Link) {
		if found.Score == 0 {
			c.queue = append(c.queue, found)
		}
		found.Score = c.model.ScoreLink(found)
	})
	if c.counts(link.ID) && c.counted < c.horizon {
		c.counted++
		c.found += int(num.One(c.wanted[link.ID]))
	}
}

// settledPages is the size from which a crawl's verdicts on new pages are like those of a long one.
const settledPages = 60

func (c *crawl) counts(id store.ID) bool { return !c.records.links[id].Seed && !c.ignored[id] }

// scoreLabels takes F1 against all the wanted pages if the task has a budget to find them in, or else against those fetched.
func (c *crawl) scoreLabels() {
	var said, right, fetched float64
	for _, id := range c.records.order {
		if !c.counts(id) {
			continue
		}
		record := c.records.record(id)
		verdict, _ := c.model.Label(&record)
		wanted := float64(num.One(c.wanted[id]))
		if fetched += wanted; verdict.Wanted {
			said, right = said+1, right+wanted
		}
		if !verdict.ByJudge {
			c.Cases.add(c.model.VerdictLesson(&record), 0, 0, float32(wanted), 1)
			if verdict.Relevance >= 0.9 {
				c.Sure.add(wanted)
			}
		}
	}
	if c.pages > 2*len(c.wanted)+len(c.start) {
		fetched = float64(len(c.wanted))
	}
	c.score(said, right, fetched)
}

// The simulated judge answers so many questions in a crawl, more of them early, and is wrong on one in so many.
const (
	judgeBudget = 200
	judgeErrs   = 10
)

func (c *crawl) askJudge() {
	due := int(judgeBudget*num.Sqrt(float32(len(c.Steps))/float32(c.pages))) - len(c.records.labels)
	if c.model.Classifier() == nil || len(c.Steps) < 20 {
		return
	}
	doubts := map[store.ID]float32{}
	var ids []store.ID
	for _, id := range c.records.order {
		record := c.records.record(id)
		if verdict, _ := c.model.Label(&record); !verdict.ByJudge {
			ids, doubts[id] = append(ids, id), max(verdict.Relevance, 1-verdict.Relevance)
		}
	}
	slices.SortStableFunc(ids, func(a, b store.ID) int { return cmp.Compare(doubts[a], doubts[b]) })
	for _, id := range ids[:min(max(due, 0), len(ids)/4)] {
		label := learn.Other
		if c.wanted[id] != (c.dice.IntN(judgeErrs) == 0) {
			label = learn.Relevant
		}
		c.records.labels = append(c.records.labels, store.Label{URL: c.records.links[id].URL, Label: label, Source: store.FromJudge})
	}
}
