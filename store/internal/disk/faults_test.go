package disk_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/internal/disk"
	"github.com/forage/forage/store/internal/local"
	"github.com/forage/forage/store/storetest"
)

var faults = flag.Int("faults", 30, "how many faults TestFaults tries")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

const (
	sector  = 4096
	webSize = 400
)

// history is a crawl that is being written, and all that it has been told.
type history struct {
	t    *testing.T
	dice *rand.Rand
	dir  string
	db   *disk.DB
	store.Store

	onDisk         map[string][]byte // each file, as it was when it was last synced
	latest, synced map[string]int    // each page's edition
	labels         map[string]string
	model          int
}

func urlOf(n int) string { return fmt.Sprintf("http://h%d.test/%d", n%5, n) }

func linksOf(url string) (links []string) {
	dice := rand.New(rand.NewPCG(uint64(store.IDOf(url)), 0))
	for _, n := range dice.Perm(webSize)[:8] {
		links = append(links, urlOf(n))
	}
	return links
}

func bodyOf(url string, edition int) (body []byte) {
	for _, link := range linksOf(url) {
		body = fmt.Appendf(body, `<a href="%s">on</a>`, link)
	}
	dice := rand.New(rand.NewPCG(uint64(store.IDOf(url)), uint64(edition)))
	for range 200 {
		body = fmt.Appendf(body, " %x", dice.Uint64())
	}
	return body
}

func queueAll(l *store.Link) { l.State, l.Score = store.Queued, 0.5 }

func (h *history) open() {
	h.db = must(disk.OpenWatched(h.dir, func(path string) { h.onDisk[path] = readFile(path) }))
	h.Store = must(store.New(h.t.Context(), local.New(h.db, nil), h.dir))
}

// readFile leaves out most of the zeros that a log is made with.
func readFile(path string) (data []byte) {
	if filepath.Ext(path) != ".mem" && filepath.Ext(path) != ".vlog" {
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) { // a table that was just compacted
			return nil
		}
		return must(data, err)
	}
	file := must(os.Open(path))
	defer file.Close()
	block, zeros := make([]byte, sector), make([]byte, sector)
	for {
		n, _ := io.ReadFull(file, block)
		data = append(data, block[:n]...)
		if bytes.Equal(block[:n], zeros[:n]) {
			return data[:min(len(bytes.TrimRight(data, "\x00"))+32, len(data))]
		}
	}
}

func (h *history) visit() {
	var batch store.Batch
	for _, l := range must(h.Queue(h.t.Context(), "", 1+h.dice.IntN(12))) {
		h.latest[l.URL]++
		edition := h.latest[l.URL]
		v := store.Visit{ID: l.ID, URL: l.URL, State: store.Stored, At: time.Unix(1e9, 0)}
		v.Page = &store.Page{Title: strconv.Itoa(edition), Print: extract.Fingerprint{Exact: h.dice.Uint64()}}
		v.Response = store.Response{Status: 200, Body: bodyOf(l.URL, edition)}
		for _, link := range linksOf(l.URL) {
			v.Features.Out = append(v.Features.Out, store.IDOf(link))
			v.Found = append(v.Found, store.Found{ID: store.IDOf(link), URL: link})
		}
		batch.Visits = append(batch.Visits, v)
	}
	must(h.Commit(h.t.Context(), batch, queueAll))
}

// step does one thing that a crawl does.
func (h *history) step() {
	ctx := h.t.Context()
	switch draw := h.dice.IntN(40); {
	case draw < 2:
		url := urlOf(h.dice.IntN(webSize))
		h.labels[url] = strconv.Itoa(h.dice.Int())
		must(0, h.PutLabels(ctx, []store.Label{{URL: url, Label: h.labels[url]}}))
	case draw < 3:
		h.model++
		must(0, h.PutModel(ctx, h.model, bodyOf("model", h.model)))
	case draw < 5:
		must(0, h.db.Sync())
	case draw < 6:
		must(0, h.db.Reclaim())
		return
	case draw < 7:
		must(h.Revisit(ctx, time.Now()))
		return
	default:
		h.visit()
		return
	}
	h.synced = maps.Clone(h.latest)
}

func filesIn(dir string) (paths []string) {
	must(0, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// sizesIn gives the size of each file of a folder that is in use.
func sizesIn(dir string) map[string]int64 {
	sizes := map[string]int64{}
	for _, path := range filesIn(dir) {
		if info, err := os.Stat(path); err == nil {
			sizes[path] = info.Size()
		}
	}
	return sizes
}

// atOneMoment reads a folder again until no file has come, gone or grown meanwhile. Badger compacts when it likes, and
// a copy made across a compaction is no state that a crash could leave.
func atOneMoment(dir string) map[string][]byte {
	for {
		sizes, files := sizesIn(dir), map[string][]byte{}
		for path := range sizes {
			files[path] = readFile(path)
		}
		if maps.Equal(sizes, sizesIn(dir)) {
			return files
		}
	}
}

// image copies the folder as a kill would leave it or, with cut, as a power cut might: in the logs and the packs, each
// sector that was written since the last sync is there or not, by chance. Badger syncs its other files as it writes them.
func (h *history) image(cut bool) string {
	dir := filepath.Join(filepath.Dir(h.dir), "image")
	must(0, os.RemoveAll(dir))
	files := atOneMoment(h.dir)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		data := files[path]
		if ext := filepath.Ext(path); cut && (ext == ".mem" || ext == ".pack") {
			old := slices.Concat(h.onDisk[path], make([]byte, len(data)))
			kept := []float64{0, 0.5, 0.95, 1}[h.dice.IntN(4)]
			for at := 0; at < len(data); at += sector {
				if h.dice.Float64() >= kept {
					copy(data[at:min(at+sector, len(data))], old[at:])
				}
			}
			if ext == ".pack" && h.dice.IntN(2) == 0 {
				data = data[:len(h.onDisk[path])+h.dice.IntN(len(data)-len(h.onDisk[path])+1)]
			}
		}
		target := filepath.Join(dir, must(filepath.Rel(h.dir, path)))
		must(0, os.MkdirAll(filepath.Dir(target), 0o700))
		must(0, os.WriteFile(target, data, 0o600))
	}
	return dir
}

// harm damages one file of a folder. Half of the time, a small file is as likely to be chosen as a large one.
func harm(dice *rand.Rand, dir, kind string) string {
	paths := slices.DeleteFunc(filesIn(dir), func(path string) bool { return must(os.Stat(path)).Size() == 0 })
	path := paths[dice.IntN(len(paths))]
	if dice.IntN(2) == 0 {
		large := slices.DeleteFunc(paths, func(p string) bool { return !slices.Contains([]string{".sst", ".mem", ".pack"}, filepath.Ext(p)) })
		path = large[dice.IntN(len(large))]
	}
	data := must(os.ReadFile(path))
	at := dice.IntN(len(data))
	switch kind {
	case "flipped bit":
		data[at] ^= 1 << dice.IntN(8)
	case "zeroed sector":
		clear(data[at/sector*sector : min(at/sector*sector+sector, len(data))])
	case "lost end":
		data = data[:at]
	case "lost file":
		must(0, os.Remove(path))
		return path
	}
	must(0, os.WriteFile(path, data, 0o600))
	return fmt.Sprint(path, " at ", at)
}

// read checks what an export of a folder would give: no wrong row, and none missing in silence. least is the oldest
// edition that each page may be in.
func (h *history) read(dir string, least map[string]int) (damage store.Damage, missing []string, err error) {
	ctx := h.t.Context()
	s, err := store.Open(dir, false)
	survivors := &store.Survivors{Records: s}
	if errors.Is(err, store.ErrDamaged) {
		survivors, err = store.Salvage(ctx, dir)
	}
	if err != nil {
		return damage, nil, err
	}
	defer survivors.Close()
	found := maps.Clone(least)
	for _, r := range must(survivors.ScanPages(ctx, 0, 10*webSize, store.WithLink|store.WithFeatures|store.WithResponse)) {
		url, edition := r.Page.URL, must(strconv.Atoi(r.Page.Title))
		if edition < least[url] || !bytes.Equal(r.Response.Body, bodyOf(url, edition)) || len(r.Features.Out) != 8 || r.Link.URL != url {
			return damage, nil, fmt.Errorf("%s is wrong: edition %d, and at least %d was saved", url, edition, least[url])
		}
		delete(found, url)
	}
	labels := map[string]string{}
	for _, l := range must(survivors.Labels(ctx)) {
		labels[l.URL] = l.Label
	}
	version, model, err := survivors.Model(ctx)
	damage = survivors.Damage()
	switch {
	case err != nil:
	case !maps.Equal(labels, h.labels):
		err = errors.New("the labels changed")
	case version > 0 && !bytes.Equal(model, bodyOf("model", version)):
		err = errors.New("the model is wrong")
	case !damage.Any() && (len(found) > 0 || version != h.model):
		err = fmt.Errorf("%d pages or the model are missing in silence", len(found))
	}
	return damage, slices.Collect(maps.Keys(found)), err
}

// repair checks that a folder can be made whole, with the pages that it named in its queue.
func (h *history) repair(dir string) error {
	ctx := h.t.Context()
	var damage store.Damage
	s, err := store.Open(dir, false)
	if errors.Is(err, store.ErrDamaged) {
		damage, err = store.Rebuild(ctx, dir)
	} else if err == nil {
		if damage, err = store.Repair(ctx, s); err == nil && !damage.Any() {
			defer s.Close()
			return h.isWhole(s)
		}
		must(0, s.Close())
	}
	if err != nil {
		return err
	}
	if s, err = store.Open(dir, false); err != nil {
		return err
	}
	defer s.Close()
	for _, url := range damage.Pages {
		if must(s.Links(ctx, []store.ID{store.IDOf(url)}))[0].State != store.Queued {
			return fmt.Errorf("%s is lost and not queued", url)
		}
	}
	return h.isWhole(s)
}

// isWhole checks that a crawl knows every link on its pages, agrees with itself, and passes store.Check.
func (h *history) isWhole(s store.Store) error {
	var out []store.ID
	for _, r := range must(s.ScanPages(h.t.Context(), 0, 10*webSize, store.WithFeatures)) {
		out = append(out, r.Features.Out...)
	}
	slices.Sort(out)
	if slices.ContainsFunc(must(s.Links(h.t.Context(), slices.Compact(out))), func(l store.Link) bool { return l.State == store.Unknown }) {
		return errors.New("a page has lost a link")
	}
	storetest.Audit(h.t, s)
	return nil
}

// TestFaults strikes crawls that are revisiting, labelling, training and reclaiming space, in up to four runs.
func TestFaults(t *testing.T) {
	kinds := []string{"kill", "power cut", "flipped bit", "zeroed sector", "lost end", "lost file"}
	const perCrawl = 30
	tried, reported, saved := map[string]int{}, map[string]int{}, map[string]float64{}
	var h *history
	for n := range *faults {
		if n%perCrawl == 0 {
			h = &history{
				t: t, dice: rand.New(rand.NewPCG(uint64(n), 1)), dir: filepath.Join(t.TempDir(), "crawl"),
				onDisk: map[string][]byte{}, latest: map[string]int{}, labels: map[string]string{},
			}
			h.open()
			must(h.Add(t.Context(), []store.Addition{{URL: urlOf(0), Seed: true}}))
			h.visit()
		}
		for range 4 {
			h.step()
		}
		closed := n%8 == 7 && n%perCrawl > 1
		if closed {
			must(0, h.Close())
			h.synced = maps.Clone(h.latest)
		}
		kind := kinds[h.dice.IntN(len(kinds))]
		dir, least, where := h.image(kind == "power cut"), h.synced, ""
		if kind == "kill" {
			least = h.latest
		} else if kind != "power cut" {
			where = harm(h.dice, dir, kind)
		}
		damage, missing, err := h.read(dir, least)
		if err == nil && where == "" && damage.Any() {
			err = fmt.Errorf("it was taken for damage: %+v", damage)
		}
		if err == nil {
			err = h.repair(dir)
		}
		if err != nil {
			t.Errorf("fault %d, %s %s: %v", n, kind, where, err)
		}
		tried[kind]++
		saved[kind] += 1 - float64(len(missing))/float64(max(len(least), 1))
		if damage.Any() {
			reported[kind]++
		}
		if closed {
			h.open()
		}
		if n%perCrawl == perCrawl-1 || n == *faults-1 {
			must(0, h.Close())
		}
	}
	for _, kind := range kinds {
		t.Logf("%-13s tried %3d, reported as damage %3d, pages still read %.1f%%", kind, tried[kind], reported[kind], 100*saved[kind]/float64(tried[kind]))
	}
}
