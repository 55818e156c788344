package learn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/forage/forage/classify/vectors/vectorstest"
	"github.com/forage/forage/extract/feed"
	"github.com/forage/forage/store"
)

var blogSubjects = []string{
	"birds feather nest wing beak song migration egg", "engine piston clutch brake garage diesel axle tyre",
	"bread flour yeast oven crust dough knead loaf", "guitar chord string amplifier tuning fret solo pick",
	"garden compost seedling weed hedge spade bulb lawn",
}

const blogPosts = 60

func postURL(host string, i int) string { return fmt.Sprintf("http://%s/post/%d", host, 1000+i) }

// putBlog stores a blog that is filed by date. Post i is on subject i % 5, and each page lists ten.
func (d *desk) putBlog(host string) {
	dice := rand.New(rand.NewPCG(2, 2))
	var listing strings.Builder
	for i := range blogPosts {
		words := strings.Fields(blogSubjects[i%len(blogSubjects)])
		var text strings.Builder
		for range 60 {
			fmt.Fprintf(&text, "%s day%c ", words[dice.IntN(len(words))], 'a'+dice.IntN(26))
		}
		title := fmt.Sprintf("Some thoughts on the %s and the %s", words[1+i%7], words[1+(i/7)%7])
		d.put(postURL(host, i), fmt.Sprintf("<title>%s</title><main><p>On %s: %s</main>", title, words[0], &text))
		fmt.Fprintf(&listing, "<h2><a href=%s>%s</a></h2><p>%d May 2020<p>%.40s...", postURL(host, i), title, 1+i%28, &text)
		if i%10 == 9 {
			d.put(fmt.Sprintf("http://%s/page/%d/", host, i/10), "<title>Blog</title>"+listing.String())
			listing.Reset()
		}
	}
}

func (d *desk) wantBirdPosts(host string) {
	d.Helper()
	for i := range blogPosts {
		if v := d.verdict(postURL(host, i)); v.Wanted != (i%len(blogSubjects) == 0) {
			d.Errorf("post %d is %s at %.2f", i, v.Label, v.Score)
		}
	}
}

// putTag stores a tag page that lists the posts on birds.
func (d *desk) putTag(host, tag string) string {
	url, html := fmt.Sprintf("http://%s/tags/%s/", host, tag), fmt.Sprintf("<title>%s</title><h1>%[1]s</h1>", tag)
	for i := 0; i < blogPosts; i += len(blogSubjects) {
		html += fmt.Sprintf("<h2><a href=%s>Birds with %s number %d</a></h2><p>%d May 2020", postURL(host, i), tag, i, 1+i%28)
	}
	d.put(url, html)
	return url
}

func TestPostsAreLabelledByWhatTheySayWhereverTheyLie(t *testing.T) {
	for name, goal := range map[string]Goal{
		"words": {Topic: "birds"}, "a sentence": {Topic: "I want blog posts about birds."},
		"seeds": {Seeds: []string{postURL("a.test", 0), postURL("a.test", 5), postURL("a.test", 10)}},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, goal)
			d.putBlog("a.test")
			tag := d.putTag("a.test", "birds")
			d.train()
			d.wantBirdPosts("a.test")
			if v := d.verdict(tag); v.Wanted {
				t.Errorf("the tag page is %s at %.2f", v.Label, v.Score)
			}
		})
	}
}

func TestAddingASiteTakesNoPagesAway(t *testing.T) {
	d := newDesk(t, Goal{Topic: "birds"})
	d.putBlog("a.test")
	for i := range 150 {
		d.put(fmt.Sprintf("http://b.test/birds/%d", i), fmt.Sprintf("<title>Birds, part %d</title><p>%s <a href=/birds/%d>Next</a>",
			i, strings.Repeat(fmt.Sprintf("birds genus taxon clade key%c ", 'a'+i%26), 20), i+1))
	}
	d.train()
	d.wantBirdPosts("a.test")
}

func TestListingsAreWantedByThoseWhoAskForThem(t *testing.T) {
	for name, goal := range map[string]Goal{
		"in words": {Topic: "tag and category pages"}, "on a subject": {Topic: "tag pages about birds"},
		"by example": {Seeds: []string{"http://a.test/tags/nest/", "http://a.test/tags/wing/"}},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, goal)
			d.putBlog("a.test")
			d.putTag("a.test", "nest")
			d.putTag("a.test", "wing")
			tag := d.putTag("a.test", "birds")
			d.train()
			if v := d.verdict(tag); !v.Wanted {
				t.Errorf("the tag page is %s at %.2f", v.Label, v.Score)
			}
		})
	}
}

func TestAFeedsSummaryRaisesItsEntry(t *testing.T) {
	d := newDesk(t, Goal{Topic: "birds"})
	d.putBlog("a.test")
	d.train()
	list := feed.List{Pages: []feed.Entry{
		{URL: "http://a.test/post/1", Title: "Tuesday", Summary: "The birds were at the nest, and one had an egg."},
		{URL: "http://a.test/post/2", Title: "Friday", Summary: "The engine was in the garage, and had a new clutch."},
	}}
	var scores []float32
	for _, found := range d.model.Entries("http://a.test/feed", list) {
		scores = append(scores, d.model.ScoreLink(&store.Link{ID: found.ID, URL: found.URL, Depth: 1, Referrals: []store.Referral{found.Referral}}))
	}
	if scores[0] < 2*scores[1] {
		t.Errorf("the entries score %v", scores)
	}
}

func (d *desk) encodedPages() (n int) {
	records, err := d.store.ScanPages(d.Context(), 0, 1000, store.WithFeatures)
	d.must(err)
	for _, r := range records {
		n += min(len(r.Features.Sense), 1)
	}
	return n
}

func TestTheEncoderFindsPagesThatNeverUseTheWords(t *testing.T) {
	groups := append([]string{"ornithology " + blogSubjects[0]}, blogSubjects[1:]...)
	d := newDesk(t, Goal{Topic: "ornithology", Vectors: vectorstest.OpenEncoder(t, groups...)})
	d.putBlog("a.test")
	d.train()
	d.wantBirdPosts("a.test")
	if n := d.encodedPages(); n != blogPosts {
		t.Errorf("%d pages are stored with a vector, want the %d that are no listings", n, blogPosts)
	}

	goal := d.model.goal
	d.learner = NewLearner(d.store, goal)
	d.learner.SetHurry(Hurried) // so it can only read the stored ones
	d.train()
	d.wantBirdPosts("a.test")
}

func TestAHurriedLearnerDoesNotWaitForTheEncoder(t *testing.T) {
	d := newDesk(t, Goal{Topic: "birds", Vectors: vectorstest.OpenEncoder(t, blogSubjects...)})
	d.putBlog("a.test")
	d.learner = NewLearner(d.store, d.model.goal)
	d.learner.SetHurry(Hurried)
	d.learner.encoding.spent.Store(1 << 50)
	d.train()
	d.wantBirdPosts("a.test")
	if n := d.encodedPages(); n > 0 {
		t.Errorf("%d pages were encoded with no time for it", n)
	}
}

func TestAnOutlookFallsWithWhatIsPromised(t *testing.T) {
	p := prospects{pages: 400, wanted: 60, queued: 500, promised: 1, likely: 0.01}
	p.recent.Pages, p.last.Pages = 160, 50
	done := p.outlook()
	p.promised, p.likely, p.recent.Wanted, p.last.Wanted = 200, 100, 30, 10
	busy := p.outlook()
	if done.State != Dry || busy.State != Finding || busy.Coverage > 0.6 || busy.Low > busy.Coverage || busy.High < busy.Coverage {
		t.Errorf("with little promised the outlook is %+v, and with much %+v", done, busy)
	}
}

func TestALargeCrawlIsNoNearerItsEndForItsSize(t *testing.T) {
	at := func(pages float32) Outlook {
		p := prospects{pages: pages, wanted: 0.8 * pages, queued: 3 * pages, promised: pages, likely: pages / 2}
		p.recent.Add(0.8, mostRecent)
		p.last.Add(0.8, mostRecent/3)
		return p.outlook()
	}
	if small, large := at(2000), at(1_000_000); math.Abs(small.Coverage-large.Coverage) > 0.001 || large.Coverage > 0.6 {
		t.Errorf("with as much promised as fetched, 2,000 pages give %+v and a million %+v", small, large)
	}
}
