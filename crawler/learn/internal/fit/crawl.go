package main

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/store"
)

// crawl is a task under way. It takes the best link each time, and trains as often as a real crawl with a budget does.
type crawl struct {
	*task
	records *records
	learner *learn.Learner
	model   *learn.Model
	queue   []*store.Link
	dice    *rand.Rand

	counted, found int // pages that count toward the horizon, and the wanted among them
	outcome
}

// outcome is how a crawl went, and what can be learned from it.
type outcome struct {
	Found, F1 float64
	Sure      tally // the pages that got a score of 0.9 or more
	Steps     []step
	Cases     cases
}

type tally struct{ Right, All float64 }

// step is a fetch, as it can be replayed.
type step struct {
	ID        store.ID
	Relevance float32
}

func (t *task) newRecords() *records {
	r := &records{web: t.web, links: map[store.ID]*store.Link{}, labels: t.examples, hidden: t.hidden}
	for _, url := range t.start {
		r.links[store.IDOf(url)] = &store.Link{ID: store.IDOf(url), URL: url, Seed: true}
	}
	return r
}

func (t *task) run(ctx context.Context) (outcome, error) {
	c := &crawl{task: t, records: t.newRecords(), dice: rand.New(rand.NewPCG(1, 1)), outcome: outcome{Cases: cases{}}}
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
		lead := learn.Lead(len(c.Steps))
		if c.counted < t.horizon {
			c.noteLinks()
		} else {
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
	c.scoreLabels()
	return c.outcome, nil
}

// lateLead is how many times rarer trainings are past the horizon, where they change little.
const lateLead = 4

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
	c.queue = slices.DeleteFunc(c.queue, func(link *store.Link) bool { return link == best })
	return best
}

func (c *crawl) fetch(link *store.Link) {
	record := c.records.record(link.ID)
	verdict, _ := c.model.Label(&record)
	if len(c.Steps) > settledPages && !c.ignored[link.ID] {
		c.Cases.add(c.model.VerdictLesson(&record), 0, 0, num.One(c.wanted[link.ID]), 1)
	}
	c.Steps = append(c.Steps, step{link.ID, verdict.Relevance})
	c.records.fetch(link.ID, verdict.Relevance, func(found *store.Link) {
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
				c.Sure = tally{c.Sure.Right + wanted, c.Sure.All + 1}
			}
		}
	}
	if c.pages > 2*len(c.wanted)+len(c.start) {
		fetched = float64(len(c.wanted))
	}
	if c.F1 = 2 * right / (said + fetched); len(c.wanted) == 0 {
		c.Found, c.F1 = 1, 1/(1+said)
	}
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
