package store_test

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/forage/forage/store"
	"github.com/forage/forage/store/internal/kv"
	"github.com/forage/forage/store/storetest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestMemory(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return store.Memory() })
}

func TestAnyHistoryAgreesWithASimpleModel(t *testing.T) { storetest.Histories(t) }

func TestBadger(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return must(store.Open(t.TempDir(), true)) })
}

func TestExpiry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { storetest.Expiry(t, store.Memory(), time.Sleep) })
}

func TestReopen(t *testing.T) {
	dir := t.TempDir()
	s := must(store.Open(dir, true))
	storetest.Fill(t, s)
	want := storetest.Dump(t, s)
	// Closing without leaving is what a kill looks like to the leases.
	for _, run := range []struct{ abandoned, leave bool }{{false, false}, {true, true}, {false, true}} {
		grant := must(s.Heartbeat(t.Context(), store.Heartbeat{Worker: "w", Want: 10}))
		if len(grant.Hosts) != 2 || grant.Hosts[0].Abandoned != run.abandoned {
			t.Fatalf("run %+v got the hosts %+v", run, grant.Hosts)
		}
		must(s.Heartbeat(t.Context(), store.Heartbeat{Worker: "w", Leave: run.leave}))
		must(0, s.Close())
		if _, err := s.Counts(t.Context()); !errors.Is(err, store.ErrClosed) {
			t.Fatalf("a read after Close: %v", err)
		}
		s = must(store.Open(dir, false))
	}
	defer s.Close()
	if storetest.Dump(t, s) != want {
		t.Error("the crawl changed while it was closed")
	}
}

func TestUnchangedPageIsNotStoredAgain(t *testing.T) {
	const url = "http://a.test/"
	dir, body := t.TempDir(), make([]byte, 10_000)
	must(rand.Read(body))
	s := must(store.Open(dir, true))
	defer s.Close()
	must(s.Add(t.Context(), []store.Addition{{URL: url}}))
	for i, c := range []struct {
		header string
		copies int
	}{{"Date", 1}, {"Date", 1}, {"Etag", 2}} {
		response := store.Response{Body: body, Header: http.Header{c.header: {strconv.Itoa(i)}}}
		visit := store.Visit{ID: store.IDOf(url), URL: url, State: store.Stored, Page: &store.Page{}, Response: response}
		must(s.Commit(t.Context(), store.Batch{Visits: []store.Visit{visit}}, nil))
		must(s.Revisit(t.Context(), time.Now()))
		if size := must(os.Stat(must(filepath.Glob(filepath.Join(dir, "*", "*.pack")))[0])).Size(); int(size)/len(body) != c.copies {
			t.Errorf("after fetch %d, %d bytes are stored", i, size)
		}
	}
}

var errInjected = errors.New("injected failure")

// faulty fails one read or write of its updates, when its countdown reaches zero.
type faulty struct {
	kv.Backend
	countdown int
}

func (f *faulty) tick() error {
	if f.countdown--; f.countdown == 0 {
		return errInjected
	}
	return nil
}

func (f *faulty) Update(ctx context.Context, change func(kv.Tx) (kv.Changes, error)) error {
	return f.Backend.Update(ctx, func(tx kv.Tx) (kv.Changes, error) {
		changes, err := change(faultyTx{tx, f})
		return changes, errors.Join(err, f.tick())
	})
}

type faultyTx struct {
	kv.Tx
	*faulty
}

func (tx faultyTx) Get(keys [][]byte) ([][]byte, error) {
	if err := tx.tick(); err != nil {
		return nil, err
	}
	return tx.Tx.Get(keys)
}

func filled(t *testing.T) store.Store {
	s := store.Memory()
	storetest.Fill(t, s)
	return s
}

func TestVisitIsWholeOrAbsent(t *testing.T) {
	reference := filled(t)
	absent := storetest.Dump(t, reference)
	must(storetest.Step(t, reference))
	whole := storetest.Dump(t, reference)

	for n := 1; ; n++ {
		s := must(store.New(t.Context(), &faulty{store.BackendOf(filled(t)), n}, "memory"))
		_, err := storetest.Step(t, s)
		if err == nil && n > 3 {
			return
		}
		if !errors.Is(err, errInjected) || storetest.Dump(t, s) != absent {
			t.Fatalf("failure %d gave %v, or left a trace", n, err)
		}
		if must(storetest.Step(t, s)); storetest.Dump(t, s) != whole {
			t.Fatalf("after failure %d the visit is not whole", n)
		}
	}
}

func TestInterruptedCopyIsNoCrawl(t *testing.T) {
	source := filled(t)
	for n := 3; ; n++ { // The first two are the mark's own read and write.
		backend := store.BackendOf(store.Memory())
		err := store.Copy(t.Context(), source, must(store.New(t.Context(), &faulty{backend, n}, "there")), func(float64) {})
		copied, openErr := store.New(t.Context(), backend, "there")
		if err == nil {
			if n < 10 || openErr != nil || storetest.Dump(t, copied) != storetest.Dump(t, source) {
				t.Fatalf("the copy that got past %d failures is not whole: %v", n, openErr)
			}
			return
		}
		if !errors.Is(openErr, store.ErrPartialCopy) {
			t.Fatalf("opening after failure %d: %v", n, openErr)
		}
	}
}
