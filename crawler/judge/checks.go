package judge

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/forage/forage/crawler/judge/ledger"
	"github.com/forage/forage/store"
)

const (
	// One question in this many is a spot check. Most come early, since a coin that has passed by luck spoils the corpus.
	checkUnprovenEvery = 3
	checkProvenEvery   = 16

	wantedEvery = 4 // of a proven judge, one spot check in this many is of a page that is surely wanted
	sureShare   = 4 // the classifier is sure of one page in this many, at either end

	surelyUnwanted = 0.1 // the relevance under which a judge that wants a page is held to be wrong

	// A classifier can be sure and wrong about a whole kind of page, and pages of a kind share a folder. So spot checks
	// go round the folders, and a folder with a miss sits out so many turns. It gets so many plain questions instead.
	turnsAfterMiss     = 4
	questionsAfterMiss = 3
)

// surePages are those that the classifier is sure of, and that the judge has not been sent.
type surePages struct {
	least []store.Record // the least relevant, shuffled
	best  []store.Record // the most relevant, from the lowest up
	dice  *rand.Rand

	mostWanted bool // the classifier wants most of the pool
}

func newSurePages(pool []store.Record, taken func(store.Record) bool, dice *rand.Rand) *surePages {
	pool = slices.DeleteFunc(slices.Clone(pool), func(r store.Record) bool { return r.Page.Verdict.Label == "" })
	slices.SortStableFunc(pool, func(a, b store.Record) int { return cmp.Compare(a.Page.Verdict.Relevance, b.Page.Verdict.Relevance) })
	least := slices.DeleteFunc(slices.Clone(pool[:len(pool)/sureShare]), taken)
	dice.Shuffle(len(least), func(i, j int) { least[i], least[j] = least[j], least[i] })
	slices.SortStableFunc(least, func(a, b store.Record) int { // the surely unwanted go first
		return cmp.Compare(max(a.Page.Verdict.Relevance, surelyUnwanted), max(b.Page.Verdict.Relevance, surelyUnwanted))
	})
	mostWanted := len(pool) > 0 && pool[(len(pool)-1)/2].Page.Verdict.Wanted
	best := slices.DeleteFunc(pool[len(pool)/sureShare:], func(r store.Record) bool { return taken(r) || !r.Page.Verdict.Wanted })
	return &surePages{least: least, best: best[len(best)-(len(best)+sureShare-1)/sureShare:], dice: dice, mostWanted: mostWanted}
}

// unsure reports whether a judge may be right to want one of the least relevant pages. A page is scored beside the rest,
// so where most are wanted, a low score only says that it is less so. That is no excuse for a judge that wants every page.
func (s *surePages) unsure(l *ledger.Ledger, r *store.Record) bool {
	refused := func(a ledger.Answer) bool { return a.Model == l.Model && a.Label != "" && !a.Wanted }
	return r.Page.Verdict.Relevance >= surelyUnwanted || s.mostWanted && slices.ContainsFunc(l.Answers, refused)
}

// spotChecks takes those that are due in a round of n questions, as far as there is room. Most are of pages with the
// least relevance. Until the judge has called any page wanted, each round also has the page with the most.
func (s *surePages) spotChecks(l *ledger.Ledger, n, room int) (ids []store.ID) {
	passes, noneWanted := l.Due(l.Model)
	if noneWanted && len(s.best) > 0 {
		ids = append(ids, take(&s.best, len(s.best)-1))
	}
	asked, proven, every := len(l.Answers), l.Proven(l.Model), checkUnprovenEvery
	if proven {
		every = checkProvenEvery
	}
	turns := turnsTaken(l)
	due := min(max(passes, (asked+n)/every-asked/every), room)
	for len(ids) < due && len(s.least) > 0 {
		if proven && len(s.best) > 0 && s.dice.IntN(wantedEvery) == 0 {
			ids = append(ids, take(&s.best, s.dice.IntN(len(s.best))))
			continue
		}
		next := 0
		for i := range s.least {
			if turns[folderOf(s.least[i].Page.URL)] < turns[folderOf(s.least[next].Page.URL)] {
				next = i
			}
		}
		turns[folderOf(s.least[next].Page.URL)]++
		ids = append(ids, take(&s.least, next))
	}
	return ids
}

// turnsTaken counts the spot checks by folder.
func turnsTaken(l *ledger.Ledger) map[string]int {
	turns := map[string]int{}
	for _, a := range l.Answers {
		if a.Check && a.Model == l.Model {
			turns[folderOf(a.URL)]++
			if a.Evidence < 0 {
				turns[folderOf(a.URL)] += turnsAfterMiss
			}
		}
	}
	return turns
}

// followUps takes up to n pages beside those that the judge called wanted in a spot check. Their answers are labels.
func (s *surePages) followUps(l *ledger.Ledger, n int) (ids []store.ID) {
	owed := map[string]int{}
	for _, a := range l.Answers {
		switch folder := folderOf(a.URL); {
		case a.Model != l.Model:
		case a.Evidence < 0 && a.Wanted:
			owed[folder] = questionsAfterMiss
		case !a.Check:
			owed[folder]--
		}
	}
	for i := len(s.least) - 1; i >= 0 && len(ids) < n; i-- {
		if folder := folderOf(s.least[i].Page.URL); owed[folder] > 0 {
			owed[folder]--
			ids = append(ids, take(&s.least, i))
		}
	}
	return ids
}

func take(from *[]store.Record, i int) store.ID {
	id := (*from)[i].Page.ID
	*from = slices.Delete(*from, i, i+1)
	return id
}

// folderOf is a URL without its query and its last name. A home page is its own.
func folderOf(url string) string {
	url, _, _ = strings.Cut(url, "?")
	if strings.Count(url, "/") > 3 { // a home page has three
		url = strings.TrimSuffix(url, "/")
	}
	return url[:strings.LastIndexByte(url, '/')+1]
}
