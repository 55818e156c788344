package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// set is one entry of a suite's file: a web, and the things to look for in it. Files are named within the data folder.
type set struct {
	Name       string
	Archive    string             // WARC files with commas between them, or else
	Folder     string             // HTML files, which are served as http://manual.test/, or else
	Texts      string             // gzipped JSON Lines of text and label
	Generated  *replay.WebOptions // or else a generated web, whose first subjects are the targets
	Kinds      []string           // with Pool, the labels that get examples; by default all
	Labels     string             // rows of url, label and seed, which may be yes or ignore
	Pool       string             // COLUMN=VALUE: those rows are no part of the web, and give the examples
	Start      []string
	StartLabel string         // start from the pages with this label
	Pages      int            // the budget; by default twice the wanted pages
	Draws      int            // of seeds or examples
	Weight     float32        // what each of its tasks counts for in the fit; 0 means 1
	Judged     bool           // also crawl from the sentence with a judge
	Model      string         // english, multilingual, or by default none
	Ways       string         // of asking, with commas between them; by default all
	EachSite   int            // crawl alone each site that has so many wanted pages, and not the whole web
	Beside     *regexp.Regexp // the sites, among a target's starts, that are all on its subject and count neither way
	Shuffled   int            // crawl a copy with random links, of so many pages
	Listings   *regexp.Regexp // the addresses of its listings, if the form of a listing is fitted on it
	TargetFile string
	Targets    []target
}

// target is a thing to look for. Its pages are those that pass its patterns, or else those with its name as their label.
type target struct {
	Name, Words, Sentence          string
	Start                          []string
	URL, Opening, ListedBy, Ignore *regexp.Regexp
}

// task is one crawl.
type task struct {
	set, way, name  string
	key             string // tells it from all others
	model           string
	encoder         *vectors.Encoder
	senses          *senses
	listings        *regexp.Regexp
	web             *web
	goal            learn.Goal
	start           []string
	examples        []store.Label // of pages that are hidden from the crawl
	hidden          map[store.ID]bool
	wanted, ignored map[store.ID]bool // the first pages apart
	horizon, pages  int               // the share found is of the first so many pages; the crawl ends after so many
	judged          bool
	atRest          bool // its web is small enough to be classified whole
	open            bool // its examples leave out most kinds of page
	weight          float32
}

// mostAtRest is as many pages as a new learner reads without skipping any.
const mostAtRest = 850

func readJSON[T any](path string) (value T, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	return value, err
}

func readSuite(path, data string, wanted func(set string) bool) (tasks []*task, err error) {
	sets, err := readJSON[[]set](path)
	if err != nil {
		return nil, err
	}
	webs := map[string]*web{}
	for _, s := range sets {
		if !wanted(s.Name) {
			continue
		}
		w, err := s.open(data, webs)
		if err != nil {
			return nil, err
		}
		some, err := s.tasks(w, data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Name, err)
		}
		for i, t := range some {
			t.weight, t.model, t.listings = cmp.Or(s.Weight, 1), cmp.Or(s.Model, "none"), s.Listings
			t.key = fmt.Sprint(s.Name, s.Archive, s.Folder, s.Generated, s.Kinds, t.model, t.name, t.way, i)
			t.atRest = (s.Folder != "" || s.Shuffled > 0) && len(t.web.Pages) <= mostAtRest
		}
		tasks = append(tasks, slices.DeleteFunc(some, func(t *task) bool { return !among(s.Ways)(t.way) })...)
	}
	return tasks, nil
}

// open reads the set's web, unless it is among those that are open.
func (s *set) open(data string, webs map[string]*web) (_ *web, err error) {
	if s.Generated != nil {
		const targets = 3
		generated := replay.Generate(*s.Generated)
		subjects := generated.Subjects()
		for i, subject := range subjects[:targets] {
			s.Targets = append(s.Targets, target{Name: subject, Words: generated.Topic(subject), Start: generated.Examples(subjects[i+1], 1)})
		}
		if s.Pool != "" {
			s.Kinds = subjects[:targets]
		}
		return readGenerated(generated)
	}
	name := cmp.Or(s.Texts, s.Folder, s.Archive)
	var paths []string
	for file := range strings.SplitSeq(name, ",") {
		paths = append(paths, filepath.Join(data, file))
	}
	switch {
	case webs[name] != nil:
	case s.Texts != "":
		webs[name], err = readTexts(paths[0])
	case s.Folder != "":
		webs[name], err = readFolder(paths[0])
	default:
		webs[name], err = readArchives(paths)
	}
	return webs[name], err
}

func (s *set) tasks(w *web, data string) (tasks []*task, err error) {
	var rows []corpus.Labelled
	if s.Labels != "" {
		if rows, err = corpus.ReadTopics(filepath.Join(data, s.Labels)); err != nil {
			return nil, err
		}
	}
	if s.Generated != nil && s.Pool != "" {
		for i, url := range w.where(func(*page) bool { return true }) {
			rows = append(rows, corpus.Labelled{URL: url, Label: w.Pages[store.IDOf(url)].Label, Columns: map[string]string{"fifth": fmt.Sprint(i % 5)}})
		}
	}
	if s.TargetFile != "" {
		if s.Targets, err = readJSON[[]target](filepath.Join(data, s.TargetFile)); err != nil {
			return nil, err
		}
	}
	for _, t := range s.Targets {
		switch {
		case s.Pool != "":
			tasks = append(tasks, s.fromExamples(w, &t, rows)...)
		case s.EachSite > 0:
			tasks = append(tasks, s.onEachSite(w, t, t.truth(w, rows))...)
		case s.Beside != nil:
			tasks = append(tasks, s.besideAnother(w, t, t.truth(w, rows))...)
		case s.Shuffled > 0:
			tasks = append(tasks, s.onShuffled(w, t, t.truth(w, rows))...)
		default:
			tasks = append(tasks, s.fromSeedsAndWords(w, &t, t.truth(w, rows))...)
		}
	}
	return tasks, nil
}

// onEachSite makes tasks of single sites, as most users bring them.
func (s *set) onEachSite(w *web, t target, all truth) (tasks []*task) {
	name := t.Name
	for _, start := range t.Start {
		host := extract.Host(start)
		wanted := slices.DeleteFunc(slices.Clone(all.wanted), func(url string) bool { return extract.Host(url) != host })
		if len(wanted) >= s.EachSite {
			t.Name, t.Start = name+" on "+host, []string{start}
			site := w.part(func(p *page) bool { return extract.Host(p.Record.Page.URL) == host })
			tasks = append(tasks, s.fromSeedsAndWords(site, &t, truth{wanted: wanted, ignored: all.ignored})...)
		}
	}
	return tasks
}

// besideAnother makes tasks of ordinary sites that are crawled with one that is all on the subject.
func (s *set) besideAnother(w *web, t target, all truth) []*task {
	started := func(url string) bool {
		return slices.ContainsFunc(t.Start, func(start string) bool { return extract.Host(start) == extract.Host(url) })
	}
	sites := w.part(func(p *page) bool { return started(p.Record.Page.URL) })
	others := sites.where(func(p *page) bool { return s.Beside.MatchString(p.Record.Page.URL) })
	wanted := slices.DeleteFunc(all.wanted, func(url string) bool { return !started(url) })
	return s.fromSeedsAndWords(sites, &t, truth{wanted: wanted, ignored: append(all.ignored, others...)})
}

// onShuffled makes tasks of a copy in which no link or list groups the wanted pages. They are at most a third of it.
func (s *set) onShuffled(w *web, t target, all truth) []*task {
	wanted := shuffled(all.wanted, t.Name, 0)
	wanted = wanted[:min(len(wanted), s.Shuffled/(3+len(t.Name)%8))]
	known := idsOf(slices.Concat(all.wanted, all.ignored))
	others := shuffled(w.where(func(p *page) bool { return !known[p.Record.Page.ID] }), t.Name, 0)[:s.Shuffled-len(wanted)]
	kept := idsOf(slices.Concat(wanted, others))
	t.Start = others[:3]
	return s.fromSeedsAndWords(w.part(func(p *page) bool { return kept[p.Record.Page.ID] }).shuffled(), &t, truth{wanted: wanted})
}

type truth struct{ wanted, ignored, seeds []string }

func (t *target) truth(w *web, rows []corpus.Labelled) (truth truth) {
	for _, row := range rows {
		switch seed := row.Columns["seed"]; {
		case row.Label != t.Name:
		case seed == "ignore":
			truth.ignored = append(truth.ignored, row.URL)
		case seed == "yes":
			truth.seeds = append(truth.seeds, row.URL)
			fallthrough
		default:
			truth.wanted = append(truth.wanted, row.URL)
		}
	}
	if truth.wanted != nil {
		return truth
	}
	matches := func(pattern *regexp.Regexp, text string) bool { return pattern == nil || pattern.MatchString(text) }
	listed, linked := map[store.ID]bool{}, map[store.ID]bool{}
	for _, p := range w.Pages {
		lists := matches(t.ListedBy, p.Record.Page.URL)
		for _, found := range p.Found {
			linked[found.ID], listed[found.ID] = true, listed[found.ID] || lists && found.Referral.Region.IsContent()
		}
	}
	truth.wanted = w.where(func(p *page) bool {
		if t.URL == nil && t.Opening == nil {
			return p.Label == t.Name
		}
		return linked[p.Record.Page.ID] && (t.ListedBy == nil || listed[p.Record.Page.ID]) && matches(t.URL, p.Record.Page.URL) && matches(t.Opening, p.Opening)
	})
	truth.ignored = w.where(func(p *page) bool {
		url := p.Record.Page.URL
		return t.Ignore != nil && t.Ignore.MatchString(url) && !slices.Contains(truth.wanted, url)
	})
	return truth
}

func idsOf(urls []string) map[store.ID]bool {
	ids := map[store.ID]bool{}
	for _, url := range urls {
		ids[store.IDOf(url)] = true
	}
	return ids
}

func shuffled[T any](items []T, name string, draw int) []T {
	items = slices.Clone(items)
	rand.New(rand.NewPCG(uint64(table.Hash(name)), uint64(draw))).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// seedCounts is how many seeds each draw has.
var seedCounts = []int{5, 2, 5, 1, 10}

// The seeds of this draw are all from one part of one host, though the wanted pages may not be.
const oneHostDraw = 2

func (s *set) fromSeedsAndWords(w *web, t *target, truth truth) (tasks []*task) {
	add := func(way string, goal learn.Goal, start []string, reach int) *task {
		k := &task{set: s.Name, way: way, name: t.Name, web: w, goal: goal, start: start, wanted: idsOf(truth.wanted), ignored: idsOf(truth.ignored)}
		k.start = slices.DeleteFunc(slices.Clone(start), func(url string) bool { return w.Pages[store.IDOf(url)] == nil })
		for id := range idsOf(start) {
			delete(k.wanted, id)
		}
		k.pages = cmp.Or(s.Pages, len(start)+2*len(k.wanted))
		k.horizon = min(reach*len(k.wanted), k.pages-len(start))
		tasks = append(tasks, k)
		return k
	}
	for draw := 0; draw < s.Draws && truth.wanted != nil; draw++ {
		seeds := truth.seeds
		if draw > 0 || seeds == nil {
			seeds = shuffled(truth.wanted, t.Name, draw)
			if host := extract.Host(seeds[0]); draw == oneHostDraw && s.Texts == "" {
				seeds = slices.DeleteFunc(seeds, func(url string) bool { return extract.Host(url) != host })
				slices.Sort(seeds)
			}
			seeds = seeds[:min(seedCounts[draw%len(seedCounts)], len(seeds), len(truth.wanted)/2)]
		}
		way := "seeds"
		if draw > 0 {
			way = "other seeds"
		}
		add(way, learn.Goal{Seeds: seeds}, seeds, 1)
	}
	start := s.Start
	if t.Start != nil {
		start = t.Start
	}
	if t.Words != "" {
		add("words", learn.Goal{Topic: t.Words}, start, 2)
	}
	if t.Sentence != "" {
		add("sentence", learn.Goal{Topic: t.Sentence}, start, 2)
		if s.Judged {
			add("judged", learn.Goal{Topic: t.Sentence}, start, 2).judged = true
		}
	}
	return tasks
}

const examplesOfEach = 20

func (s *set) fromExamples(w *web, t *target, rows []corpus.Labelled) (tasks []*task) {
	label := t.Name
	column, value, _ := strings.Cut(s.Pool, "=")
	for draw := range s.Draws {
		k := &task{set: s.Name, way: "examples", name: label, web: w, goal: learn.Goal{Targets: []string{label}}, hidden: map[store.ID]bool{}, wanted: map[store.ID]bool{}}
		k.start = slices.Clone(t.Start)
		taken := map[string]int{}
		for _, row := range shuffled(rows, "", draw) {
			switch id := store.IDOf(row.URL); {
			case w.Pages[id] == nil, slices.Contains(k.start, row.URL):
			case row.Columns[column] == value:
				if k.hidden[id], taken[row.Label] = true, taken[row.Label]+1; taken[row.Label] <= examplesOfEach && (s.Kinds == nil || slices.Contains(s.Kinds, row.Label)) {
					k.examples = append(k.examples, store.Label{URL: row.URL, Label: row.Label})
				}
			case row.Label == s.StartLabel:
				k.start = append(k.start, row.URL)
			case row.Label == label:
				k.wanted[id] = true
			}
		}
		k.horizon, k.pages, k.open = len(k.wanted), cmp.Or(s.Pages, len(k.start)+len(k.wanted)), s.Kinds != nil
		tasks = append(tasks, k)
	}
	return tasks
}
