package judge

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/forage/forage/crawler/judge/ledger"
	"github.com/forage/forage/store"
)

// blindSpot is a pool whose least relevant quarter is mostly one folder, /tags/.
func blindSpot() (*surePages, map[store.ID]string) {
	var pool []store.Record
	urls := map[store.ID]string{}
	for i := range 400 {
		url := fmt.Sprintf("http://a.test/tags/%d/", i)
		if i%5 == 0 {
			url = fmt.Sprintf("http://a.test/part%d/%d.html", i%4, i)
		}
		page := store.Page{ID: store.IDOf(url), URL: url, Verdict: store.Verdict{Label: "other", Relevance: float32(i) / 1000}}
		pool, urls[page.ID] = append(pool, store.Record{Page: page}), url
	}
	return newSurePages(pool, func(store.Record) bool { return false }, rand.New(rand.NewPCG(1, 1))), urls
}

func passed(checks int) *ledger.Ledger {
	l := &ledger.Ledger{Model: "m"}
	for i := range checks {
		l.Answers = append(l.Answers, ledger.Answer{URL: fmt.Sprint("http://b.test/", i), Model: "m", Check: true, Label: "x", Wanted: true, Evidence: ledger.Pass})
	}
	return l
}

func TestAFolderThatTheClassifierIsWrongAboutIsTaughtAndNotHeldAgainstTheJudge(t *testing.T) {
	sure, urls := blindSpot()
	tags := func(ids []store.ID) int {
		return len(slices.DeleteFunc(ids, func(id store.ID) bool { return !strings.Contains(urls[id], "/tags/") }))
	}
	l := passed(0)
	if checks := sure.spotChecks(l, 10, 10); len(checks) != 5 || tags(checks) != 1 || sure.followUps(l, 10) != nil {
		t.Errorf("the first %d checks must go round the five folders, with nothing to follow up", len(checks))
	}
	l.Answers = append(l.Answers, ledger.Answer{URL: "http://a.test/tags/x/", Model: "m", Check: true, Label: "x", Wanted: true, Evidence: ledger.Strike})
	if checks := sure.spotChecks(l, 10, 10); len(checks) == 0 || tags(checks) != 0 {
		t.Error("the folder of a miss must sit out the next checks")
	}
	if asked := sure.followUps(l, 10); len(asked) != questionsAfterMiss || tags(asked) != questionsAfterMiss {
		t.Errorf("%d follow-ups, want %d, all in the folder of the miss", len(asked), questionsAfterMiss)
	}
	for range questionsAfterMiss {
		l.Answers = append(l.Answers, ledger.Answer{URL: "http://a.test/tags/y/", Model: "m", Label: "x"})
	}
	if asked := sure.followUps(l, 10); asked != nil {
		t.Errorf("%d more follow-ups of the same miss", len(asked))
	}
}

func TestAJudgeThatMayHavePassedByLuckIsCheckedOften(t *testing.T) {
	for passes, want := range map[int]int{6: 16, 12: 3} {
		sure, _ := blindSpot()
		if got := len(sure.spotChecks(passed(passes), 48, 48)); got != want {
			t.Errorf("after %d passes, %d of 48 questions are checks, want %d", passes, got, want)
		}
	}
}

func TestFolders(t *testing.T) {
	for url, want := range map[string]string{
		"http://a.test/":            "http://a.test/",
		"http://a.test/b.html":      "http://a.test/",
		"http://a.test/b/":          "http://a.test/",
		"http://a.test/b/c/":        "http://a.test/b/",
		"http://a.test/b/c?d=/e/f/": "http://a.test/b/",
	} {
		if got := folderOf(url); got != want {
			t.Errorf("folderOf(%s) = %s, want %s", url, got, want)
		}
	}
}

func TestALowScoreIsUnsureWhereMostPagesAreWantedAndTheJudgeRefusesSome(t *testing.T) {
	refusing := passed(2)
	refusing.Answers[0].Wanted = false
	for _, c := range []struct {
		wanted int // of 40
		judge  *ledger.Ledger
		unsure bool
	}{{30, refusing, true}, {30, passed(2), false}, {20, refusing, false}} {
		pool := make([]store.Record, 40)
		for i := range pool {
			pool[i].Page.Verdict = store.Verdict{Label: "other", Relevance: 0.01}
			if i < c.wanted {
				pool[i].Page.Verdict = store.Verdict{Label: "x", Relevance: 0.9, Wanted: true}
			}
		}
		sure := newSurePages(pool, func(store.Record) bool { return false }, rand.New(rand.NewPCG(1, 1)))
		if got := sure.unsure(c.judge, &pool[39]); got != c.unsure {
			t.Errorf("with %d of 40 wanted and the answers %+v, unsure = %v", c.wanted, c.judge.Answers, got)
		}
	}
}
