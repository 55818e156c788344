package learn

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/forage/forage/classify/vectors/vectorstest"
	"github.com/forage/forage/store"
)

// The words of a small manual's chapters. The first of each names it.
var chapters = map[string]string{
	"backup":  "backup restore archive snapshot dump recovery tape copy nightly",
	"printer": "printer paper toner queue spool duplex tray driver cartridge",
	"network": "network router packet address subnet gateway cable switch firewall",
	"release": "release notes fixed version regression upgrade changed bug patch",
}

const chapterPages = 8

func chapterURL(host, chapter string, i int) string {
	return fmt.Sprintf("http://%s/%s-%d", host, chapter, i)
}

// putManual stores a manual whose pages link to the next and the last. Every page has the site's own words, and extra.
func (d *desk) putManual(host string, extra func(chapter string) string, names ...string) {
	dice := rand.New(rand.NewPCG(1, 1))
	for _, chapter := range names {
		words := strings.Fields(chapters[chapter])
		for i := range chapterPages {
			var text strings.Builder
			for range 40 {
				fmt.Fprintf(&text, "%s %s ", words[dice.IntN(len(words))], []string{"system", "option", "file", "user"}[dice.IntN(4)])
			}
			d.put(chapterURL(host, chapter, i), fmt.Sprintf(`<title>%s %s</title><p>%s %s<p><a href=%s>Previous</a> <a href=%s>Next</a>`,
				words[0], words[1+i], &text, extra(chapter), chapterURL(host, chapter, i-1), chapterURL(host, chapter, i+1)))
		}
	}
}

func nothing(string) string { return "" }

// wantLabels checks the label of every page of some chapters.
func (d *desk) wantLabels(host string, want map[string]string) {
	d.Helper()
	for chapter, label := range want {
		for i := range chapterPages {
			if v := d.verdict(chapterURL(host, chapter, i)); v.Label != label {
				d.Errorf("page %d on %s is %s at %.2f, want %s", i, chapter, v.Label, v.Score, label)
			}
		}
	}
}

func TestASubjectIsToldFromTheRestOfItsSite(t *testing.T) {
	d := newDesk(t, Goal{Topic: "I am looking for pages about backup in the Zorb manual."})
	d.putManual("a.test", func(string) string { return "Zorb manual" }, "backup", "printer", "release")
	d.putManual("b.test", nothing, "network")
	d.train()
	d.wantLabels("a.test", map[string]string{"backup": Relevant, "printer": Other, "release": Other})
	d.wantLabels("b.test", map[string]string{"network": Other})
}

func TestEachItemOfAListIsWanted(t *testing.T) {
	d := newDesk(t, Goal{Topic: "backup, restore and printers"})
	d.putManual("a.test", nothing, "backup", "release")
	d.putManual("b.test", nothing, "printer", "network")
	d.train()
	d.wantLabels("a.test", map[string]string{"backup": Relevant, "release": Other})
	d.wantLabels("b.test", map[string]string{"printer": Relevant, "network": Other})
}

func TestWhatIsRuledOutIsOther(t *testing.T) {
	for _, goal := range []Goal{{Topic: "backup, but not release notes"}, {Topic: "backup -release"}, {Topic: "backup", Not: []string{"release notes"}}} {
		d := newDesk(t, goal)
		d.putManual("a.test", func(chapter string) string {
			return map[string]string{"release": strings.Repeat("backup restore ", 10)}[chapter]
		}, "backup", "printer", "release")
		d.put("http://a.test/", "<p><a href=/x>Backup release notes</a><p><a href=/y>Backup plans</a>")
		d.train()
		d.wantLabels("a.test", map[string]string{"backup": Relevant, "printer": Other, "release": Other})
		d.wantAhead("http://a.test/y", "http://a.test/x")
	}
}

func TestDescribedLabelsNeedNoExamples(t *testing.T) {
	d := newDesk(t, Goal{Describe: []string{"saving=backup and restore", "printing = printers and paper"}})
	d.putManual("a.test", nothing, "backup", "printer", "network")
	d.train()
	d.wantLabels("a.test", map[string]string{"backup": "saving", "printer": "printing", "network": Other})
	if got := d.model.Targets(); !slices.Equal(got, []string{"printing", "saving"}) {
		t.Errorf("the targets are %v", got)
	}
}

func TestWhenNothingMatchesNothingIsRelevant(t *testing.T) {
	d := newDesk(t, Goal{Topic: "sailing yachts"})
	d.putManual("a.test", func(chapter string) string { return map[string]string{"network": "plain sailing"}[chapter] }, "backup", "printer", "network")
	d.train()
	d.wantLabels("a.test", map[string]string{"backup": Other, "printer": Other, "network": Other})
}

func TestGoalsThatSayNothingAreRefused(t *testing.T) {
	for cause, goal := range map[string]Goal{
		"only rules things out": {Topic: "except release notes"},
		"nearly every page":     {Topic: "bees", Not: []string{"the"}},
		"needs a label":         {Describe: []string{"guides"}},
		"at most":               {Topic: "bees", Not: slices.Repeat([]string{"wasps"}, maxExclusions+1)},
	} {
		if _, err := Initial(goal); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v gives %v, want an error with %q", goal, err, cause)
		}
	}
	if _, err := Initial(Goal{Topic: "except release notes", Seeds: []string{"http://a.test/"}}); err != nil {
		t.Errorf("an exclusion with a seed: %v", err)
	}
}

func TestOneNewLabelTakesOnlyItsOwnPage(t *testing.T) {
	d := newDesk(t, Goal{Topic: "backup"})
	d.putManual("a.test", nothing, "backup", "printer", "network")
	stray := chapterURL("a.test", "backup", chapterPages)
	d.put(stray, "<title>backup tape</title>"+chapters["backup"])
	d.must(d.store.PutLabels(t.Context(), []store.Label{{URL: stray, Label: "tapes"}}))
	d.train()
	d.wantLabels("a.test", map[string]string{"backup": Relevant})
}

func TestTakingLabelsBackRestoresTheVerdicts(t *testing.T) {
	d := newDesk(t, Goal{Topic: "backup"})
	d.putManual("a.test", nothing, "backup", "printer", "network")
	page, labelled := chapterURL("a.test", "printer", 0), chapterURL("a.test", "printer", 1)
	var relevance []float32
	for _, label := range []string{"", Relevant, ""} {
		d.must(d.store.PutLabels(t.Context(), []store.Label{{URL: labelled, Label: label}}))
		d.train()
		relevance = append(relevance, d.verdict(page).Relevance)
	}
	if relevance[1] <= relevance[0] || relevance[2] != relevance[0] {
		t.Errorf("before, with and after a label on its neighbour, a page's relevance is %v", relevance)
	}
}

func TestTheJudgesLabelsAreItsOwn(t *testing.T) {
	d := newDesk(t, Goal{Topic: "backup"})
	d.putManual("a.test", nothing, "backup", "printer")
	page := chapterURL("a.test", "printer", 0)
	d.must(d.store.PutLabels(t.Context(), []store.Label{{URL: page, Label: Relevant, Source: store.FromJudge}}))
	d.train()
	if v := d.verdict(page); !v.ByJudge || v.ByUser || !v.Wanted {
		t.Errorf("the verdict is %+v", v)
	}
}

func TestAPageWithoutTheWordsIsCarriedByItsChapter(t *testing.T) {
	d := newDesk(t, Goal{Topic: "backup"})
	d.putManual("a.test", nothing, "backup", "printer", "network")
	const text = "<title>Limits</title><p>Each system has an option for it. <a href=%s>Previous</a>"
	inside, outside := chapterURL("a.test", "backup", chapterPages), chapterURL("a.test", "printer", chapterPages)
	d.put(inside, fmt.Sprintf(text, chapterURL("a.test", "backup", chapterPages-1)))
	d.put(outside, fmt.Sprintf(text, chapterURL("a.test", "printer", chapterPages-1)))
	d.train()
	if in, out := d.verdict(inside).Relevance, d.verdict(outside).Relevance; in < 3*out {
		t.Errorf("the same page has relevance %.3f in the wanted chapter, and %.3f in another", in, out)
	}
}

func TestAnUntriedHostComesBeforeABarrenOne(t *testing.T) {
	d := newDesk(t, Goal{Topic: "backup"})
	for _, seed := range []string{"http://a.test/", "http://b.test/"} {
		_, err := d.store.Add(t.Context(), []store.Addition{{URL: seed, Seed: true}})
		d.must(err)
		d.put(seed, "<p><a href=/more>More</a>")
	}
	d.putManual("a.test", nothing, "printer", "network")
	d.train()
	if untried, barren := d.model.ScoreLink(d.link("http://b.test/more")), d.model.ScoreLink(d.link("http://a.test/more")); untried <= barren {
		t.Errorf("the untried host's link scores %.3f, and the barren one's %.3f", untried, barren)
	}
}

func TestUntilAnythingIsFoundTheTopicsLanguageLeads(t *testing.T) {
	d := newDesk(t, Goal{Topic: "Quiero artículos sobre las abejas y la miel"})
	for host, language := range map[string]string{"a.test": "en", "b.test": "en", "c.test": "en", "d.test": "es"} {
		for i, subject := range []string{"tango", "radio", "hotel", "golf"} {
			d.put(fmt.Sprintf("http://%s/%d", host, i), fmt.Sprintf("<html lang=%s><p>%s %s <a href=/more/%d>Plus</a>", language, subject, host, i))
		}
	}
	d.train()
	d.wantAhead("http://d.test/more/0", "http://a.test/more/0")
}

func TestTwoWordsFindALinkThatSpellsThemAsOne(t *testing.T) {
	d := newDesk(t, Goal{Topic: "time zones"})
	d.put("http://a.test/", "<ul><li><a href=/1>Build time</a><li><a href=/2>Timezones</a><li><a href=/3>Time zones</a></ul>")
	d.train()
	score := func(path string) float32 { return d.model.ScoreLink(d.link("http://a.test" + path)) }
	if half, joined, apart := score("/1"), score("/2"), score("/3"); joined < apart || apart < 1.2*half {
		t.Errorf("one of the words scores %.3f, both as one %.3f, and both apart %.3f", half, joined, apart)
	}
}

func TestInitialsCountOnlyWhereTheSiteBearsThemOut(t *testing.T) {
	score := func(chapterWithInitials string) float64 {
		d := newDesk(t, Goal{Topic: "backup archive snapshot"})
		d.putManual("a.test", func(chapter string) string { return map[string]string{chapterWithInitials: "BAS"}[chapter] }, "backup", "printer", "network")
		d.put("http://a.test/", "<ul><li><a href=/1>BAS</a><li><a href=/2>XYZ</a></ul>")
		d.train()
		for _, evidence := range d.model.ExplainLink(d.link("http://a.test/1")) {
			if evidence.Name == "its anchor or URL names what is wanted" {
				return evidence.Weight
			}
		}
		return 0
	}
	if meant, byChance := score("backup"), score("printer"); meant <= 0 || byChance != 0 {
		t.Errorf("the initials weigh %.2f where they stand for the words, and %.2f where they do not", meant, byChance)
	}
}

// putChapter stores a folder's own page, and below it pages that share only its words.
func (d *desk) putChapter(folder, title, words string) (urls []string) {
	d.put("http://a.test/"+folder+"/", fmt.Sprintf("<title>%s</title><p>%s", title, title))
	for i, word := range strings.Fields("alpha bravo charlie delta echo foxtrot golf hotel") {
		urls = append(urls, fmt.Sprintf("http://a.test/%s/%d", folder, i))
		d.put(urls[i], fmt.Sprintf("<title>%s</title><p>%s %s", word, strings.Repeat(words+" ", 5), word))
	}
	return urls
}

func TestAFolderThatIsNamedForTheTopicSpeaksForItsPages(t *testing.T) {
	d := newDesk(t, Goal{Topic: "memory management"})
	d.putManual("a.test", nothing, "printer", "network")
	inside, beside := d.putChapter("one", "Memory Management", "slab swap cache"), d.putChapter("two", "Power Management", "volt sleep cache")
	d.train()
	if in, out := d.verdict(inside[0]).Relevance, d.verdict(beside[0]).Relevance; in < 2*out || out > 0.5 {
		t.Errorf("a page has relevance %.3f in the named folder, and %.3f in another", in, out)
	}
}

func TestAFolderIsNotNamedByAWordAmongManyOrByAQuery(t *testing.T) {
	for title, other := range map[string]string{"Notes on bees, cars and travel": "", "Notes": "http://a.test/blog/?tag=bees/"} {
		d := newDesk(t, Goal{Topic: "bees"})
		d.putManual("a.test", nothing, "printer", "network")
		posts := d.putChapter("blog", title, "engine wheel brake")
		if other != "" {
			d.put(other, "<title>Bees</title><p>Bees")
		}
		d.train()
		if v := d.verdict(posts[0]); v.Label != Other {
			t.Errorf("under %q, a post on cars is %s at %.2f", title, v.Label, v.Score)
		}
	}
}

func TestAFoldersPageDoesNotNameTheTopicIndex(t *testing.T) {
	d := newDesk(t, Goal{Topic: "indexes"})
	d.put("http://a.test/", "<p><a href=/one/index.html>More</a> <a href=/two/indexes.html>More</a>")
	d.train()
	d.wantAhead("http://a.test/two/indexes.html", "http://a.test/one/index.html")
}

func TestWordVectorsRaiseALinkWithUnseenWords(t *testing.T) {
	d := newDesk(t, Goal{Topic: "bird", Vectors: vectorstest.Open(t, "bird albatross", "engine piston")})
	d.put("http://a.test/", "<title>Index</title><p><a href=/1>Albatross</a><p><a href=/2>Piston</a>")
	d.train()
	chance := func(url string) float32 { return d.model.Steering.Chance(d.link(url), d.model.setting()) }
	if near, far := chance("http://a.test/1"), chance("http://a.test/2"); near < 1.5*far {
		t.Errorf("the link that is near in meaning has a chance of %v, and the other %v", near, far)
	}
	if !slices.ContainsFunc(d.model.ExplainLink(d.link("http://a.test/1")), func(e Evidence) bool { return e.Weight > 0 && strings.Contains(e.Name, "(Albatross") }) {
		t.Error("the evidence does not name the word that counted")
	}
}
