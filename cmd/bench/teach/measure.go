package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/cmd/internal/teach"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/store"
)

// scoreEvery is how many answers lie between two points of a curve.
const scoreEvery = 10

// result is one point of both curves.
type result struct {
	answers        int
	taught, random score
}

// score is in per cent.
type score struct{ accuracy, macroF1 float64 }

func (r *result) add(other result, weight float64) {
	r.answers = other.answers
	r.taught.add(other.taught, weight)
	r.random.add(other.random, weight)
}

func (s *score) add(other score, weight float64) {
	s.accuracy += weight * other.accuracy
	s.macroF1 += weight * other.macroF1
}

// guesses are the model's labels for the pages that the user has not labelled, by URL.
type guesses map[string]string

// pupil is a crawl that is being taught.
type pupil struct {
	*inspect.Service
	*teach.Teacher
}

func newPupil(records store.Records) pupil {
	s := inspect.New(records)
	return pupil{s, teach.New(s)}
}

// measure gives the curves of one draw of examples.
func (w *world) measure(ctx context.Context, draw int, log io.Writer) ([]result, error) {
	dice := rand.New(rand.NewPCG(uint64(draw), 1))
	crawl, twin := store.Memory(), store.Memory()
	defer crawl.Close()
	defer twin.Close()
	if err := w.crawl(ctx, crawl, dice); err != nil {
		return nil, err
	}
	if err := store.Copy(ctx, crawl, twin, func(float64) {}); err != nil {
		return nil, err
	}
	teacher, gambler := newPupil(crawl), newPupil(twin)
	start, err := w.guesses(ctx, teacher)
	if err != nil {
		return nil, err
	}
	unlabelled := slices.Sorted(maps.Keys(start))
	if len(unlabelled) <= 2*w.answers {
		return nil, fmt.Errorf("the crawl reached %d labelled pages, too few for %d answers", len(unlabelled), w.answers)
	}
	dice.Shuffle(len(unlabelled), func(i, j int) { unlabelled[i], unlabelled[j] = unlabelled[j], unlabelled[i] })

	taught, err := w.curve(ctx, teacher, w.every, func(int) error { return w.answerQuestion(ctx, teacher) })
	if err != nil {
		return nil, err
	}
	random, err := w.curve(ctx, gambler, scoreEvery, func(n int) error {
		_, err := gambler.Label(ctx, []control.Label{{URL: unlabelled[n], Label: w.Truth[store.IDOf(unlabelled[n])]}})
		return err
	})
	if err != nil {
		return nil, err
	}

	test := slices.DeleteFunc(unlabelled, func(url string) bool { return taught[len(taught)-1][url] == "" || random[len(random)-1][url] == "" })
	results := []result{{0, w.score(start, test), w.score(start, test)}}
	for i := range taught {
		results = append(results, result{min((i+1)*scoreEvery, w.answers), w.score(taught[i], test), w.score(random[i], test)})
	}
	last := results[len(results)-1]
	shown, err := teacher.Teaching(ctx)
	fmt.Fprintf(log, "draw %d, on %d pages: %.1f at first; %.1f by Teach, whose own estimate is %.0f to %.0f; %.1f at random\n",
		draw+1, len(test), results[0].taught.accuracy, last.taught.accuracy, 100*shown.Low, 100*shown.High, last.random.accuracy)
	return results, err
}

// curve gives the answers, and takes the model's guesses at each point.
func (w *world) curve(ctx context.Context, s pupil, retrainEvery int, answer func(n int) error) (points []guesses, err error) {
	for n := 1; n <= w.answers; n++ {
		if err := answer(n - 1); err != nil {
			return nil, err
		}
		isPoint := n%scoreEvery == 0 || n == w.answers
		if isPoint || n%retrainEvery == 0 {
			if _, err := s.Retrain(ctx); err != nil {
				return nil, err
			}
		}
		if isPoint {
			point, err := w.guesses(ctx, s)
			if err != nil {
				return nil, err
			}
			points = append(points, point)
		}
	}
	return points, nil
}

// answerQuestion skips the pages whose true labels are not known.
func (w *world) answerQuestion(ctx context.Context, s pupil) error {
	for {
		q, err := s.Question(ctx, teach.Asker{})
		if err != nil || q == nil {
			return cmp.Or(err, errors.New("no question is left"))
		}
		if label := w.Truth[store.IDOf(q.URL)]; label != "" {
			_, err = s.Answer(ctx, teach.Answer{URL: q.URL, Label: label, Guess: q.Guess, Check: q.Check})
			return err
		}
		if err := s.Skip(ctx, q.URL); err != nil {
			return err
		}
	}
}

func (w *world) guesses(ctx context.Context, s pupil) (guesses, error) {
	all := guesses{}
	for before := 0; ; {
		listing, err := s.Browse(ctx, inspect.Selection{}, before, 1000)
		if err != nil {
			return nil, err
		}
		for _, page := range listing.Pages {
			if page.LabelSource != "user" && w.Truth[store.IDOf(page.URL)] != "" {
				all[page.URL] = page.Label
			}
		}
		if before = listing.Before; before == 0 {
			return all, nil
		}
	}
}

func (w *world) score(said guesses, urls []string) score {
	report := classify.Measure(list.Map(urls, func(url string) classify.Outcome {
		return classify.Outcome{Truth: w.Truth[store.IDOf(url)], Guess: said[url]}
	}))
	return score{100 * report.Accuracy, 100 * report.MacroF1}
}
