package learn_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// world is a generated web, whose sites have menus and footers and mix their subjects, and a crawl of it.
type world struct {
	*testing.T
	web   *replay.Web
	store store.Store
	model *learn.Model
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	return worldOf(t, 1)
}

func worldOf(t *testing.T, seed uint64) *world {
	s := store.Memory()
	t.Cleanup(func() { s.Close() })
	return &world{T: t, web: replay.Generate(replay.WebOptions{Seed: seed, Pages: 400, Sites: 8, Words: 150}), store: s}
}

func (w *world) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w *world) crawl(pages int, goal learn.Goal, seeds ...string) {
	w.Helper()
	o := crawler.Options{Seeds: seeds, Goal: goal, MaxPages: pages, Delay: crawler.NoDelay, Workers: 1}
	o.Fetch.Transport = w.web
	_, err := crawler.Run(w.Context(), w.store, o)
	w.must(err)
	w.model, err = learn.Load(w.Context(), w.store)
	w.must(err)
}

func (w *world) label(name string, urls ...string) {
	for _, url := range urls {
		w.must(w.store.PutLabels(w.Context(), []store.Label{{URL: url, Label: name}}))
	}
}

// retrain is what a command does after a label: a new learner, which knows only the store.
func (w *world) retrain() {
	goal, err := learn.LoadGoal(w.Context(), w.store)
	w.must(err)
	w.model, err = learn.NewLearner(w.store, goal).Train(w.Context())
	w.must(err)
}

func (w *world) pages() []store.Record {
	pages, err := w.store.ScanPages(w.Context(), 0, 1000, store.WithLink|store.WithFeatures|store.WithResponse)
	w.must(err)
	return pages
}

func (w *world) urls(subject string) (urls []string) {
	for _, r := range w.pages() {
		if w.web.Label(r.Page.URL) == subject {
			urls = append(urls, r.Page.URL)
		}
	}
	return urls
}

// wantF1 checks that the model gives a label to the pages on a subject, and to no others.
func (w *world) wantF1(label, subject string, least float64) {
	w.Helper()
	if f1 := w.f1(label, subject); f1 < least {
		w.Errorf("%q has F1 %.2f for the pages on %s, want at least %.2f", label, f1, subject, least)
	}
}

func (w *world) f1(label, subject string) float64 {
	var both, either float64
	for _, r := range w.pages() {
		verdict, _ := w.model.Label(&r)
		if said, is := verdict.Label == label, w.web.Label(r.Page.URL) == subject; said && is {
			both += 2
		} else if said || is {
			either++
			w.Logf("%s is %s, and is called %s at %.2f", r.Page.URL, w.web.Label(r.Page.URL), verdict.Label, verdict.Score)
		}
	}
	return both / max(both+either, 1)
}

func (w *world) wantHarvest(subject string, least float64) {
	w.Helper()
	if found, exist := len(w.urls(subject)), w.web.Counts()[subject]; float64(found) < least*float64(exist) {
		w.Errorf("%d pages fetched hold %d of the %d on %s, want a share of %.2f", len(w.pages()), found, exist, subject, least)
	}
}

const bees = "beekeeping"

// Seeds that all lie in one folder may mean that folder, so one web can mislead.
func TestSeedsOfOneSiteTeachTheSubjectAndNotTheSite(t *testing.T) {
	t.Parallel()
	const webs = 4
	var mean float64
	for draw := range uint64(webs) {
		w := worldOf(t, 1+draw)
		var seeds []string
		for url, label := range w.web.Pages() {
			if label == bees && len(seeds) < 5 && (seeds == nil || extract.Host(url) == extract.Host(seeds[0])) {
				seeds = append(seeds, url)
			}
		}
		w.crawl(3*w.web.Counts()[bees], learn.Goal{}, seeds...)
		w.wantHarvest(bees, 0.7)
		mean += w.f1(learn.Relevant, bees) / webs
		elsewhere := func(url string) bool { return w.web.Label(url) == bees && extract.Host(url) != extract.Host(seeds[0]) }
		if slices.ContainsFunc(w.web.Examples(bees, w.web.Counts()[bees]), elsewhere) && !slices.ContainsFunc(w.urls(bees), elsewhere) {
			t.Errorf("in web %d, no wanted page was found on another site", draw)
		}
	}
	if mean < 0.8 {
		t.Errorf("the mean F1 is %.2f", mean)
	}
}

func TestLabelsStayRightAfterTheWantedPagesRunOut(t *testing.T) {
	w := newWorld(t)
	w.crawl(0, learn.Goal{}, w.web.Examples(bees, 1)...)
	w.wantHarvest(bees, 1)
	w.wantF1(learn.Relevant, bees, 0.7)
}

func TestWordsLeadAwayFromAnUnrelatedSeed(t *testing.T) {
	w := newWorld(t)
	seed := w.web.Examples(w.web.Subjects()[1], 1)
	w.crawl(4*w.web.Counts()[bees], learn.Goal{Topic: w.web.Topic(bees)}, seed...)
	w.wantHarvest(bees, 0.7)
	w.wantF1(learn.Relevant, bees, 0.8)
}

func TestPagesLikeNoExampleAreOther(t *testing.T) {
	for _, labels := range []int{1, 2} {
		t.Run(strings.Repeat("label ", labels), func(t *testing.T) {
			w := newWorld(t)
			subjects := w.web.Subjects()[:labels]
			for _, subject := range subjects {
				w.label(subject, w.web.Examples(subject, 5)...)
			}
			w.crawl(200, learn.Goal{Targets: []string{bees}}, w.web.Seeds(bees, 2)...)
			w.wantHarvest(bees, 0.7)
			w.wantF1(bees, bees, 0.7)
			if !slices.Contains(w.model.Classifier().Labels(), learn.Other) {
				t.Errorf("the labels are %v, with no other", w.model.Classifier().Labels())
			}
		})
	}
}

func TestTheUsersLabelsOutweighGuesses(t *testing.T) {
	w := newWorld(t)
	w.crawl(200, learn.Goal{}, w.web.Examples(bees, 5)...)
	others := slices.Clone(w.web.Subjects()[1:])
	slices.SortFunc(others, func(a, b string) int { return len(w.urls(b)) - len(w.urls(a)) })
	overruled := w.urls(bees)[6]
	w.label("also", w.urls(others[0])[:5]...)
	w.label(learn.Other, overruled)
	w.retrain()

	w.wantF1("also", others[0], 0.65)
	w.wantF1(learn.Relevant, bees, 0.8)
	if got, want := w.model.Targets(), []string{"also", learn.Relevant}; !slices.Equal(got, want) {
		t.Errorf("the targets are %v, want %v", got, want)
	}
	for next := uint64(0); ; {
		var err error
		next, err = learn.Relabel(t.Context(), w.store, w.model, next, 64)
		if w.must(err); next == 0 {
			break
		}
	}
	for _, r := range w.pages() {
		if v := r.Page.Verdict; v.Model != w.model.Version() || w.model.Stale(&r) {
			t.Fatalf("%s is still as model %d left it", r.Page.URL, v.Model)
		} else if r.Page.URL == overruled && (v.Label != learn.Other || !v.ByUser || v.Wanted) {
			t.Errorf("the page that the user called other has verdict %+v", v)
		}
	}
}

// worldWithModel is a new world, and the classifier that an earlier crawl of so many of its pages left.
func worldWithModel(t *testing.T, pages int) (*world, []byte) {
	teacher := newWorld(t)
	teacher.crawl(pages, learn.Goal{}, teacher.web.Examples(bees, 5)...)
	file, err := teacher.model.Classifier().MarshalBinary()
	teacher.must(err)
	s := store.Memory()
	t.Cleanup(func() { s.Close() })
	return &world{T: t, web: teacher.web, store: s}, file
}

func TestAFixedClassifierStaysWhileLinksAreLearned(t *testing.T) {
	w, file := worldWithModel(t, 100)
	w.crawl(4*w.web.Counts()[bees], learn.Goal{Fixed: file}, w.web.Seeds(bees, 1)...)
	w.wantHarvest(bees, 0.7)
	after, err := w.model.Classifier().MarshalBinary()
	if w.must(err); w.model.Version() < 3 || !slices.Equal(after, file) {
		t.Errorf("after %d trainings the classifier changed: %t", w.model.Version(), !slices.Equal(after, file))
	}
}

func TestLabelsCorrectAFixedClassifier(t *testing.T) {
	w, file := worldWithModel(t, 200)
	w.crawl(200, learn.Goal{Fixed: file}, w.web.Seeds(bees, 1)...)
	other := slices.MaxFunc(w.web.Subjects()[1:], func(a, b string) int { return len(w.urls(a)) - len(w.urls(b)) })
	taught := w.urls(other)[:12]
	w.label("also", taught...)
	w.retrain()
	w.wantF1("also", other, 0.65)
	w.wantF1(learn.Relevant, bees, 0.8)

	w.label("", taught...)
	w.retrain()
	if labels := w.model.Classifier().Labels(); slices.Contains(labels, "also") {
		t.Errorf("a label that was taken back is still among %v", labels)
	}
}

func TestEveryMethodCanCrawl(t *testing.T) {
	for name, method := range map[string]classify.Options{
		"knn": {Method: classify.MethodKNN}, "bayes": {Method: classify.MethodBayes}, "tree": {Method: classify.MethodTree},
		"paper": {Features: classify.FeaturesPaper, Reduce: classify.ReduceFeatures, Space: classify.SpaceFlat},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.crawl(60, learn.Goal{Method: method}, w.web.Examples(bees, 5)...)
			w.wantF1(learn.Relevant, bees, 0.75)
			if got := w.model.Classifier().Options(); got.Method != method.WithDefaults().Method || got.Space != method.WithDefaults().Space {
				t.Errorf("the classifier was trained with %+v", got)
			}
		})
	}
}

func TestAStoredModelScoresAndExplainsLikeTheOneTrained(t *testing.T) {
	w := newWorld(t)
	w.crawl(40, learn.Goal{}, w.web.Examples(bees, 3)...)
	w.retrain()
	loaded, err := learn.Load(t.Context(), w.store)
	w.must(err)
	links, err := w.store.Queue(t.Context(), "", 100)
	if w.must(err); len(links) < 10 {
		t.Fatalf("only %d links are queued", len(links))
	}
	links[0].Given = 0.999
	for _, link := range links {
		score := w.model.ScoreLink(&link)
		if again := loaded.ScoreLink(&link); again != score || score < link.Given {
			t.Errorf("%s scores %v, and %v once stored; it was given %v", link.URL, score, again, link.Given)
		}
		var odds float64
		for _, e := range loaded.ExplainLink(&link) {
			odds += e.Weight
		}
		if explained := 1 / (1 + math.Exp(-odds)); math.Abs(explained-float64(score)) > 0.01 {
			t.Errorf("%s scores %v, but its evidence adds up to %v", link.URL, score, explained)
		}
	}
}

// articles are short pages that share their plain words, each with its title's words twice in its text.
func articles(language, plain string, titles ...string) (docs []*extract.Doc) {
	for i, title := range titles {
		text := fmt.Sprintf("%s. %s %s. item%c%c", title, plain, title, 'a'+i%26, 'a'+i/26)
		doc := extract.FromText(fmt.Sprintf("http://a.test/%d", i), title, text)
		doc.Language = language
		docs = append(docs, doc)
	}
	return docs
}

func relevantTitles(t *testing.T, topic string, docs []*extract.Doc) (titles []string) {
	t.Helper()
	model, err := learn.FromPages(t.Context(), learn.Goal{Topic: topic}, docs)
	if err != nil {
		t.Fatal(err)
	}
	relevant := slices.Index(model.Classifier().Labels(), learn.Relevant)
	for _, doc := range docs {
		if model.Predict(doc)[relevant] > 0.5 {
			titles = append(titles, doc.Title)
		}
	}
	return titles
}

func TestATopicOfTwoWordsIsNotItsCommonerWord(t *testing.T) {
	titles := []string{"Gaussian blur filter", "Motion blur filter", "Lens blur filter"}
	for name := range strings.FieldsSeq("Noise Edge Ripple Mosaic Emboss Cartoon Plasma Waves Shadow Sepia Spiral Grid") {
		titles = append(titles, name+" filter", name+" menu", name+" brush")
	}
	got := relevantTitles(t, "blur filters", articles("en", "Open an image and choose the command.", titles...))
	if !slices.Equal(got, titles[:3]) {
		t.Errorf("relevant: %q", got)
	}
}

func TestASubjectMayHaveOnePage(t *testing.T) {
	titles := strings.Fields("Backup Printing Quotas Routing Kernel Packages Firewall Desktop Mail Accounts Logging Booting")
	got := relevantTitles(t, "backup", articles("en", "Edit the file and restart the service.", titles...))
	if !slices.Equal(got, titles[:1]) {
		t.Errorf("relevant: %q", got)
	}
}

func TestAJoiningWordFindsNoPagesOfAMistakenLanguage(t *testing.T) {
	const plain = "Edite el archivo y reinicie el servicio y el sistema y la red."
	docs := articles("es", plain, strings.Fields("Cortafuegos Impresión Cuotas Núcleo Paquetes Escritorio Correo Cuentas")...)
	for i, doc := range articles("en", "", "Reloj y hora y fecha", "Discos y cintas y copias", "Teclado y ratón y pantalla") {
		doc.URL = fmt.Sprint("http://a.test/en/", i)
		docs = append(docs, doc)
	}
	if got := relevantTitles(t, "cortafuegos y seguridad", docs); !slices.Equal(got, []string{"Cortafuegos"}) {
		t.Errorf("relevant: %q", got)
	}
}

func TestEveryPageMayBeOnTheSubject(t *testing.T) {
	var titles []string
	for name := range strings.FieldsSeq("Spring Summer Autumn Winter Garden Forest Meadow Orchard Valley Island City Farm") {
		titles = append(titles, name+" honey bees", name+" bees and their honey")
	}
	if got := relevantTitles(t, "honey bees", articles("en", "Notes from the year.", titles...)); len(got) < len(titles) {
		t.Errorf("%d of %d pages are relevant", len(got), len(titles))
	}
}
