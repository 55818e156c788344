package disk_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/forage/forage/store"
	"github.com/forage/forage/store/storetest"
)

// TestPageWithAnyPartTornIsQueuedAgain has a power cut take a page's features, its response, both or neither.
func TestPageWithAnyPartTornIsQueuedAgain(t *testing.T) {
	const pages, stamp = 8, 0x0123456789abcd00
	ctx := t.Context()
	h := &history{t: t, dir: filepath.Join(t.TempDir(), "crawl"), onDisk: map[string][]byte{}}
	h.open()
	defer h.Close()
	var batch store.Batch
	var parts [][]byte // that are torn, each by some bytes that only it has
	for n := range pages {
		must(h.Add(ctx, []store.Addition{{URL: urlOf(n)}}))
		v := store.Visit{ID: store.IDOf(urlOf(n)), URL: urlOf(n), State: store.Stored, Page: &store.Page{}}
		v.Features.Stamp = stamp + uint64(n)
		v.Response.Body = fmt.Appendf(nil, "body %d", n)
		batch.Visits = append(batch.Visits, v)
		if n&1 != 0 {
			parts = append(parts, binary.LittleEndian.AppendUint64(nil, v.Features.Stamp))
		}
		if n&2 != 0 {
			parts = append(parts, v.Response.Body)
		}
	}
	must(h.Commit(ctx, batch, queueAll))

	dir := h.image(false)
	pack := must(filepath.Glob(filepath.Join(dir, "*", "*.pack")))[0]
	data := must(os.ReadFile(pack))
	for _, part := range parts {
		data = bytes.Replace(data, part, make([]byte, len(part)), 1)
	}
	must(0, os.WriteFile(pack, data, 0o600))

	s := must(store.Open(dir, false))
	defer s.Close()
	storetest.Audit(t, s)
	for n, v := range batch.Visits {
		want := store.Queued
		if n%4 == 0 {
			want = store.Stored
		}
		if got := must(s.Links(ctx, []store.ID{v.ID}))[0].State; got != want {
			t.Errorf("page %d has state %d, want %d", n, got, want)
		}
	}
}

// Features that replace others are synced first, or a power cut could take a page that had been saved.
func TestRevisedFeaturesAreSyncedBeforeTheirRow(t *testing.T) {
	ctx, id := t.Context(), store.IDOf(urlOf(0))
	h := &history{t: t, dir: filepath.Join(t.TempDir(), "crawl"), onDisk: map[string][]byte{}}
	h.open()
	defer h.Close()
	must(h.Add(ctx, []store.Addition{{URL: urlOf(0)}}))
	must(h.Commit(ctx, store.Batch{Visits: []store.Visit{{ID: id, URL: urlOf(0), State: store.Stored, Page: &store.Page{}}}}, queueAll))
	pack := must(filepath.Glob(filepath.Join(h.dir, "*", "*.pack")))[0]
	if h.onDisk[pack] != nil {
		t.Error("a new page waited for the disk")
	}
	must(0, h.Revise(ctx, []store.Revision{{ID: id, Features: &store.Features{Stamp: 2}}}))
	if !bytes.Equal(h.onDisk[pack], readFile(pack)) {
		t.Error("the pack was not synced")
	}
}
