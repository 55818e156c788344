package learn

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// desk stores pages as a crawl would, but in the order that a test chooses.
type desk struct {
	testing.TB
	store   store.Store
	learner *Learner
	model   *Model
}

func newDesk(t testing.TB, goal Goal) *desk {
	d := &desk{TB: t, store: store.Memory()}
	t.Cleanup(func() { d.store.Close() })
	var err error
	d.model, err = Initial(goal)
	d.must(err)
	d.learner = NewLearner(d.store, goal)
	return d
}

func (d *desk) must(err error) {
	if d.Helper(); err != nil {
		d.Fatal(err)
	}
}

func (d *desk) put(url, html string) {
	_, err := d.store.Add(d.Context(), []store.Addition{{URL: url, Seed: slices.Contains(d.model.goal.Seeds, url)}})
	d.must(err)
	response := store.Response{Status: http.StatusOK, Header: http.Header{"Content-Type": {"text/html"}}, Body: []byte(html)}
	doc := response.Doc(url)
	r := d.model.Read(doc, d.link(url))
	visit := store.Visit{
		ID: store.IDOf(url), URL: url, State: store.Stored, Features: r.Features, Response: response, Found: r.Found,
		Page: &store.Page{Title: doc.Title, Language: doc.Language, Verdict: r.Verdict},
	}
	_, err = d.store.Commit(d.Context(), store.Batch{Visits: []store.Visit{visit}}, func(l *store.Link) { l.State = store.Queued })
	d.must(err)
}

func (d *desk) fetch(web *replay.Web, url string) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	d.must(err)
	response, err := web.RoundTrip(request)
	d.must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	d.must(err)
	d.put(url, string(body))
}

func (d *desk) train() {
	var err error
	d.model, err = d.learner.Train(d.Context())
	d.must(err)
}

func (d *desk) link(url string) *store.Link {
	links, err := d.store.Links(d.Context(), []store.ID{store.IDOf(url)})
	d.must(err)
	return &links[0]
}

func (d *desk) verdict(url string) store.Verdict {
	records, err := d.store.Pages(d.Context(), []store.ID{store.IDOf(url)}, store.WithLink|store.WithFeatures|store.WithResponse)
	d.must(err)
	verdict, _ := d.model.Label(&records[0])
	return verdict
}

func (d *desk) wantAhead(first, second string) {
	if a, b := d.model.ScoreLink(d.link(first)), d.model.ScoreLink(d.link(second)); a < 1.5*b {
		d.Helper()
		d.Errorf("%s scores %.3f, which is not well ahead of %s at %.3f", first, a, second, b)
	}
}

func TestNothingToLearnFrom(t *testing.T) {
	d := newDesk(t, Goal{Topic: "bees"})
	if d.train(); d.model != nil {
		t.Errorf("an empty crawl gave model %d", d.model.Version())
	}
}

func TestATopicOfStopWordsIsRefused(t *testing.T) {
	if _, err := Initial(Goal{Topic: "the and of"}); err == nil || !strings.Contains(err.Error(), "the and of") {
		t.Errorf("got %v, want an error that names the topic", err)
	}
}

func TestWhenEveryPageIsWantedAllAreCalledSo(t *testing.T) {
	web := replay.Generate(replay.WebOptions{Seed: 3, Pages: 600})
	urls := web.Examples("beekeeping", 50)
	d := newDesk(t, Goal{Seeds: urls[:3]})
	for _, url := range urls {
		d.fetch(web, url)
	}
	d.train()
	if missed := slices.DeleteFunc(slices.Clone(urls), func(url string) bool { return d.verdict(url).Wanted }); len(missed) > len(urls)/20 {
		t.Errorf("%d of %d pages on the seeds' subject are called other", len(missed), len(urls))
	}
}

func TestPagesThatBarelyDifferFromTheSeedAreWanted(t *testing.T) {
	for _, listing := range []string{"<h1>Flat to let</h1><p>Two rooms and a kitchen<p>%d", "<title>%d</title><h1>Flat to let</h1><p>Two rooms and a kitchen"} {
		for _, pages := range []int{1, 40} {
			d := newDesk(t, Goal{Seeds: []string{"http://a.test/0"}})
			for i := range pages {
				d.put(fmt.Sprint("http://a.test/", i), fmt.Sprintf(listing, i))
			}
			d.train()
			for i := range pages {
				if v := d.verdict(fmt.Sprint("http://a.test/", i)); v.Label != Relevant || d.model.Classifier() == nil {
					t.Fatalf("page %d of %d like %q has verdict %+v", i, pages, listing, v)
				}
			}
		}
	}
}

func TestATopicOnATinySite(t *testing.T) {
	for topic, site := range map[string][3]string{
		"bees beekeeping": {`<a href=/1>bees</a> <a href=/2>trains</a>`, "Beekeeping: bees make honey in the hive", "Trains run on rails"},
		"abejas colmenas": {
			`<html lang=es><a href=/1>abejas</a> <a href=/2>trenes</a>`,
			"<html lang=es>La abeja vive en la colmena, y las abejas hacen miel", "<html lang=es>Los trenes van por las vías",
		},
	} {
		d := newDesk(t, Goal{Topic: topic})
		for i, html := range site {
			d.put(fmt.Sprint("http://a.test/", i), html)
		}
		d.train()
		if on, off := d.verdict("http://a.test/1"), d.verdict("http://a.test/2"); !on.Wanted || off.Wanted {
			t.Errorf("%s: the page on it has verdict %+v, and the other %+v", topic, on, off)
		}
	}
}

func TestFromPagesJudgesALonePageByItsWords(t *testing.T) {
	for text, want := range map[string]bool{"Bees make honey in the hive.": true, "Trains run on rails.": false} {
		doc := extract.FromText("", "", text)
		model, err := FromPages(t.Context(), Goal{Topic: "bees honey"}, []*extract.Doc{doc})
		if err != nil {
			t.Fatal(err)
		}
		if p := model.Predict(doc)[slices.Index(model.Classifier().Labels(), Relevant)]; p > 0.5 != want {
			t.Errorf("%q is relevant with probability %.2f", text, p)
		}
	}
}

// A site that sells hives says so on every page, in markup that does not mark it as a menu.
func TestWhatASiteRepeatsDecidesNothing(t *testing.T) {
	const banner = `<div>Bees, hives and honey: beekeeping supplies for keepers of bees. <a href=/shop>Shop</a></div>`
	d := newDesk(t, Goal{Topic: "bees"})
	texts := []string{
		"Bees swarm in spring, and the bees leave with their queen. <a href=/swarm>Bees swarming</a>",
		"Bees store honey for winter, when the bees cluster.",
		"Our delivery vans run on Tuesdays.", "Refunds take five working days.", "We are hiring an accountant.",
	}
	for i, text := range texts {
		d.put(fmt.Sprint("http://a.test/", i), banner+"<p>"+text)
	}
	d.train()
	for i, text := range texts {
		if v := d.verdict(fmt.Sprint("http://a.test/", i)); v.Wanted != (i < 2) {
			t.Errorf("%q has verdict %+v", text, v)
		}
	}
	if !slices.ContainsFunc(d.model.ExplainLink(d.link("http://a.test/shop")), func(e Evidence) bool { return strings.Contains(e.Name, "menu") }) {
		t.Error("the banner's link is not seen as part of the template")
	}
	d.wantAhead("http://a.test/swarm", "http://a.test/shop")
}

// Indexes are never wanted, but each has led to wanted pages, and the notices never have.
func TestTunnellingIsLearned(t *testing.T) {
	d := newDesk(t, Goal{Targets: []string{"recipe"}})
	const sites = 12
	var labels []store.Label
	page := func(url, label, html string) {
		d.put(url, html)
		labels = append(labels, store.Label{URL: url, Label: label})
	}
	for i := range sites + 1 {
		site := fmt.Sprintf("http://s%d.test/", i)
		page(site, Other, "<p><a href=/x>Archive</a><p><a href=/y>Notices</a>")
		if i == sites {
			break
		}
		var list strings.Builder
		for j := range 6 {
			fmt.Fprintf(&list, "<li><a href=/x%d>%d</a>", j, j)
		}
		page(site+"x", Other, list.String())
		page(site+"y", Other, "Closed on Mondays")
		for j := range 6 {
			page(fmt.Sprint(site, "x", j), "recipe", fmt.Sprint("Bake the dough, batch ", i, j))
		}
	}
	d.must(d.store.PutLabels(t.Context(), labels))
	d.train()
	archive, notices := d.link(fmt.Sprintf("http://s%d.test/x", sites)), d.link(fmt.Sprintf("http://s%d.test/y", sites))
	if a, b := d.model.ScoreLink(archive), d.model.ScoreLink(notices); a < 1.5*b {
		t.Errorf("on a new site the archive scores %.3f, and the notices %.3f", a, b)
	}
}

func TestAListThatPaysRaisesItsOtherLinks(t *testing.T) {
	d := newDesk(t, Goal{Seeds: []string{"http://a.test/seed"}})
	var home strings.Builder
	for _, list := range []string{"a", "b"} {
		fmt.Fprintf(&home, "<ul class=%s>", list)
		for i := range 5 {
			fmt.Fprintf(&home, "<li><a href=/%s%d>more</a>", list, i)
		}
		home.WriteString("</ul>")
	}
	d.put("http://a.test/seed", "Bees gather nectar and pollen for the hive")
	d.put("http://a.test/", home.String())
	for i, word := range []string{"spring", "summer", "autumn", "winter"} {
		d.put(fmt.Sprint("http://a.test/a", i), "Bees gather nectar and pollen in "+word)
		d.put(fmt.Sprint("http://a.test/b", i), "Trains haul coal and steel in "+word)
	}
	d.train()
	if a, b := d.model.ScoreLink(d.link("http://a.test/a4")), d.model.ScoreLink(d.link("http://a.test/b4")); a < 1.2*b {
		t.Errorf("the last link of the good list scores %.3f, and that of the poor one %.3f", a, b)
	}
}

func TestTheSampleIsBoundedAndOutlivesItsLearner(t *testing.T) {
	goal := Goal{Seeds: []string{"http://a.test/bees/0"}}
	d := newDesk(t, goal)
	for i := range 5 {
		d.put(fmt.Sprint("http://a.test/bees/", i), fmt.Sprint("Bees gather nectar and pollen for hive ", strings.Repeat("x", i)))
	}
	d.train()
	const trains = sample.Size + 100
	for i := range trains {
		d.put(fmt.Sprint("http://a.test/", i), fmt.Sprint("Trains haul coal to yard ", i))
	}
	d.must(d.store.PutLabels(t.Context(), []store.Label{{URL: "http://a.test/123", Label: Other}}))
	d.learner = NewLearner(d.store, goal)
	d.train()
	s := d.learner.sample
	if len(s.Pages) > sample.Size {
		t.Errorf("the sample holds %d pages, over its bound of %d", len(s.Pages), sample.Size)
	}
	for _, url := range []string{"http://a.test/bees/0", "http://a.test/bees/4", "http://a.test/123", fmt.Sprint("http://a.test/", trains-1)} {
		if s.Page(store.IDOf(url)) == nil {
			t.Errorf("the sample lost %s", url)
		}
	}
	if !d.verdict("http://a.test/bees/4").Wanted || d.verdict("http://a.test/77").Wanted || d.model.Version() != 2 {
		t.Errorf("model %d confuses bees and trains", d.model.Version())
	}
}

func TestALabelFollowsRedirectsAndCanBeTakenBack(t *testing.T) {
	d := newDesk(t, Goal{Topic: "bees"})
	const old, page = "http://a.test/old", "http://a.test/new"
	_, err := d.store.Add(t.Context(), []store.Addition{{URL: old}})
	d.must(err)
	moved := store.Visit{ID: store.IDOf(old), URL: old, State: store.Redirected, Target: page}
	_, err = d.store.Commit(t.Context(), store.Batch{Visits: []store.Visit{moved}}, func(l *store.Link) { l.State = store.Queued })
	d.must(err)
	d.put(page, "Trains haul coal")
	for _, label := range []string{Relevant, ""} {
		d.must(d.store.PutLabels(t.Context(), []store.Label{{URL: old, Label: label}}))
		d.train()
		if v := d.verdict(page); v.ByUser != (label != "") || v.Wanted != (label != "") {
			t.Errorf("with label %q the verdict is %+v", label, v)
		}
	}
}

func FuzzAnyPageCanBeReadAndItsLinksScored(f *testing.F) {
	f.Add(`<title>Bees</title><nav><a href="/?a/b">é</a></nav>日本語のテキスト<a href=//b.test:81/x/></a>`)
	f.Add(`<frame src=a><meta http-equiv=refresh content="0;url=b"><a href=c><img alt=bees></a>`)
	m, err := Initial(Goal{Topic: "bees"})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, html string) {
		for _, found := range m.Read(extract.Parse("http://a.test/", nil, []byte(html)), &store.Link{}).Found {
			found.Referral.From = 1
			if score := m.ScoreLink(&store.Link{URL: found.URL, Referrals: []store.Referral{found.Referral}}); !(score > 0 && score <= 1) {
				t.Errorf("%s scores %v", found.URL, score)
			}
		}
	})
}

// fullDesk has more pages of 3,500 words than a sample holds.
func fullDesk(b *testing.B) *desk {
	web := replay.Generate(replay.WebOptions{Pages: sample.Size + 300, Words: 3500})
	d := newDesk(b, Goal{Seeds: web.Examples("beekeeping", 5)})
	for url := range web.Pages() {
		if d.fetch(web, url); d.model.Version() == 0 && d.link(url).Seq == 400 {
			d.train()
		}
	}
	d.train()
	_, err := Relabel(b.Context(), d.store, d.model, 0, 2*sample.Size)
	d.must(err)
	b.ReportAllocs()
	return d
}

func BenchmarkTrain(b *testing.B) {
	d := fullDesk(b)
	b.Run("links", func(b *testing.B) {
		for b.Loop() {
			d.train()
		}
	})
	b.Run("from the store", func(b *testing.B) {
		for b.Loop() {
			d.learner = NewLearner(d.store, d.learner.goal)
			d.train()
		}
	})
}

func BenchmarkScoreLink(b *testing.B) {
	d := fullDesk(b)
	pages, referrals := d.learner.sample.Pages, 0
	for i := 0; b.Loop(); i++ {
		link := &pages[i%len(pages)].Link
		d.model.ScoreLink(link)
		referrals += len(link.Referrals)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(referrals), "ns/referral")
}
