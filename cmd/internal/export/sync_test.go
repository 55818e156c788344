package export_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	. "github.com/forage/forage/cmd/internal/crawltest"
	"github.com/forage/forage/cmd/internal/export"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/store"
)

// manual is a crawl whose pages a test writes.
type manual struct {
	store.Store
	tb testing.TB
}

func newManual(tb testing.TB) manual { return manual{store.Memory(), tb} }

// put stores a page that has a heading for each section. With none, the page is gone.
func (m manual) put(page int, sections ...string) {
	url := fmt.Sprint(Home, page)
	visit := store.Visit{ID: store.IDOf(url), URL: url, At: time.Now(), State: store.Failed, Gone: true, Reason: store.Reason{Kind: "HTTP 410"}}
	if len(sections) > 0 {
		var body []byte
		for _, section := range sections {
			name, edit, _ := strings.Cut(section, ":")
			body = fmt.Appendf(body, "<h2>%s</h2><p>%s Page %d tells of %[1]s at some length, as a manual does, and then it goes on to tell of it a second time over.", name, edit, page)
		}
		response := store.Response{Status: 200, Header: http.Header{"Content-Type": {"text/html"}}, Body: body}
		visit = store.Visit{ID: visit.ID, URL: url, At: visit.At, State: store.Stored, Response: response, Page: &store.Page{Print: response.Doc(url).Fingerprint()}}
	}
	Must(m.Revisit(m.tb.Context(), time.Now().Add(time.Hour)))
	Must(m.Add(m.tb.Context(), []store.Addition{{URL: url, Score: 1}}))
	Must(m.Commit(m.tb.Context(), store.Batch{Visits: []store.Visit{visit}}, func(*store.Link) {}))
}

type synced struct{ Op, ID, URL, Content string }

func chunkRequest(size int) export.Request {
	return export.Request{Format: tabular.JSONL, Fields: tabular.Fields{Names: []string{"url"}, Content: tabular.ContentMarkdown, Chunk: size}}
}

// export writes the rows, with a sync if it is given a file.
func (m manual) export(e export.Request, file string) (rows []synced, err error) {
	if file != "" {
		e.Sync = Must(tabular.OpenSync(file))
		defer e.Sync.Close()
	}
	var out bytes.Buffer
	if _, err = New(m).Export(m.tb.Context(), &out, e); err == nil && file != "" {
		err = e.Sync.Commit()
	}
	for line := range bytes.Lines(out.Bytes()) {
		rows = append(rows, synced{})
		Check(m.tb, json.Unmarshal(line, &rows[len(rows)-1]))
	}
	return rows, err
}

func TestAnIndexThatFollowsASyncEqualsAFullExport(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		m, file, index := newManual(t), filepath.Join(t.TempDir(), "state"), map[string]string{}
		request := chunkRequest(rapid.SampledFrom([]int{0, 60, 400}).Draw(r, "chunk"))
		for range 4 {
			for range rapid.IntRange(0, 4).Draw(r, "edits") {
				sections := rapid.SliceOfN(rapid.SampledFrom([]string{"hives", "hives:Edited.", "wax", "honey"}), 0, 3)
				m.put(rapid.IntRange(0, 4).Draw(r, "page"), sections.Draw(r, "sections")...)
			}
			for _, row := range Must(m.export(request, file)) {
				_, held := index[row.ID]
				switch {
				case row.Op == "upsert":
					index[row.ID] = row.URL + row.Content
				case row.Op == "delete" && held:
					delete(index, row.ID)
				default:
					r.Fatalf("the index cannot apply %+v", row)
				}
			}
			var full []string
			for _, row := range Must(m.export(request, "")) {
				full = append(full, row.URL+row.Content)
			}
			slices.Sort(full)
			if held := slices.Sorted(maps.Values(index)); !slices.Equal(held, full) {
				r.Fatalf("the index has %q, and the export %q", held, full)
			}
			if again := Must(m.export(request, file)); len(again) > 0 {
				r.Fatalf("with no change, the sync gave %+v", again)
			}
		}
	})
}

func TestASyncSendsOnlyTheSectionsThatChanged(t *testing.T) {
	m, file, request := newManual(t), filepath.Join(t.TempDir(), "state"), chunkRequest(400)
	m.put(1, "hives", "wax", "honey")
	first := Must(m.export(request, file))
	older := Must(os.ReadFile(file))

	m.put(1, "swarms", "hives", "wax:Edited.")
	rows := Must(m.export(request, file))
	Want(t, "rows", len(rows), 3)
	Want(t, "the new section", strings.HasPrefix(rows[0].Content, "## swarms"), true)
	Want(t, "the edited one", []string{rows[1].Op, rows[1].ID}, []string{"upsert", first[1].ID})
	Want(t, "the one that went", rows[2], synced{Op: "delete", ID: first[2].ID, URL: Home + "1"})

	Check(t, os.WriteFile(file, older, 0o600))
	Want(t, "rows from an older copy of the file", Must(m.export(request, file)), rows)
}

func TestASyncFileThatDoesNotFitIsRefused(t *testing.T) { synctest.Test(t, refusesSyncFiles) }

func refusesSyncFiles(t *testing.T) {
	m, file := newManual(t), filepath.Join(t.TempDir(), "state")
	m.put(1, "hives")
	fork := newManual(t)
	Check(t, store.Copy(t.Context(), m.Store, fork.Store, func(float64) {}))
	fork.put(3, "honey")
	m.put(2, "wax")
	Must(m.export(chunkRequest(400), file))
	whole := Must(os.ReadFile(file))
	time.Sleep(time.Hour)
	other := newManual(t)
	other.put(1, "hives")

	refused := func(m manual, e export.Request, state []byte, cause string) {
		t.Helper()
		Check(t, os.WriteFile(file, state, 0o600))
		rows, err := m.export(e, file)
		if !errors.As(err, new(*tabular.SyncError)) || !strings.Contains(err.Error(), cause) || len(rows) > 0 {
			t.Errorf("got %d rows and %v; want a refusal with %q", len(rows), err, cause)
		}
		Want(t, "the file is as it was", bytes.Equal(Must(os.ReadFile(file)), state), true)
	}
	refused(other, chunkRequest(400), whole, "another crawl")
	refused(fork, chunkRequest(400), whole, "a copy of this one")
	refused(m, chunkRequest(500), whole, "chunk was 400 and is now 500")
	german := chunkRequest(400)
	german.Selection = inspect.Selection{Filter: tabular.Filter{Languages: []string{"de"}}}
	refused(m, german, whole, "languages was not given and is now [de]")
	refused(m, chunkRequest(400), []byte("url,label\n"), "no sync file")
	for size := range whole {
		refused(m, chunkRequest(400), whole[:size], "damaged")
	}
	flipped := bytes.Clone(whole)
	flipped[len(flipped)-6] ^= 1
	refused(m, chunkRequest(400), flipped, "damaged")
}
