package remote

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/forage/forage/store"
	"github.com/forage/forage/store/storetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newFolder makes a crawl that nobody has open.
func newFolder(t *testing.T, name string) string {
	t.Helper()
	at := filepath.Join(t.TempDir(), name)
	s := must(Own(t.Context(), at, true))
	check(t, s.PutNote(t.Context(), "greeting", []byte("hello")))
	check(t, s.Close())
	return at
}

func wantNote(t *testing.T, records store.Records, name, want string) {
	t.Helper()
	if got, err := records.Note(t.Context(), name); err != nil || string(got) != want {
		t.Fatalf("note %q = %q, %v; want %q", name, got, err, want)
	}
}

func TestClientSeesWhatTheOwnerSees(t *testing.T) {
	for name, dir := range map[string]string{"short path": "c", "long path": strings.Repeat("long", 50)} {
		t.Run(name, func(t *testing.T) {
			ctx, at := t.Context(), newFolder(t, dir)
			crawl := must(Own(ctx, at, false))
			defer crawl.Close()
			client := must(Open(ctx, at))
			defer client.Close()

			const url = "http://a.test/"
			must(client.Add(ctx, []store.Addition{{URL: url, Score: 0.5}}))
			check(t, client.PutModel(ctx, 1, []byte("weights")))
			ids := []store.ID{store.IDOf(url), 7}
			if got, want := must(client.Links(ctx, ids)), must(crawl.Links(ctx, ids)); got[0].URL != url || !reflect.DeepEqual(got, want) {
				t.Errorf("links through the socket = %+v, want %+v", got, want)
			}
			if version, data, err := client.Model(ctx); version != 1 || string(data) != "weights" || err != nil {
				t.Errorf("model = %d, %q, %v", version, data, err)
			}
			if err := client.PutModel(ctx, 1, nil); !errors.Is(err, store.ErrStaleModel) {
				t.Errorf("putting an old model: %v, want ErrStaleModel", err)
			}
			wantNote(t, client, "absent", "")
		})
	}
}

// overSocket is a store whose Records are a client's. The rest, one level deeper, is the owner's.
type overSocket struct {
	store.Records
	owned
}

type owned struct{ store.Store }

func (s overSocket) Close() error { return errors.Join(s.Records.Close(), s.owned.Close()) }

func TestTheStoresContractHoldsOverTheSocket(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store {
		dir := t.TempDir()
		own := serve(store.Memory(), dir, nil)
		return overSocket{&folder{dir: dir, client: client{dir: dir}}, owned{own}}
	})
}

func TestACallThatIsNotUnderstoodIsReported(t *testing.T) {
	dir := t.TempDir()
	own := serve(store.Memory(), dir, nil)
	defer own.Close()
	f := &folder{dir: dir, client: client{dir: dir}}
	defer f.Close()
	for _, name := range []string{"Unheard", "Links"} {
		_, err := method[string, int]{name: name}.call(t.Context(), f, "no list of ids")
		if err == nil || !strings.Contains(err.Error(), "did not understand "+name) {
			t.Errorf("%s: %v", name, err)
		}
	}
	wantNote(t, f, "absent", "")
}

func TestSocketIsItsOwnersAlone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no mode bits")
	}
	at := newFolder(t, "c")
	crawl := must(Own(t.Context(), at, false))
	defer crawl.Close()
	for _, path := range []string{socketPath(at), filepath.Dir(socketPath(at))} {
		if mode := must(os.Stat(path)).Mode().Perm(); mode&0o077 != 0 {
			t.Errorf("%s has mode %v", path, mode)
		}
	}
}

func TestSecondCrawlIsRefused(t *testing.T) {
	at := newFolder(t, "c")
	crawl := must(Own(t.Context(), at, false))
	defer crawl.Close()
	if _, err := Own(t.Context(), at, true); !errors.Is(err, store.ErrInUse) {
		t.Fatalf("second Own: %v, want ErrInUse", err)
	}
	wantNote(t, crawl, "greeting", "hello")
}

func TestSocketOfADeadProcessIsReplaced(t *testing.T) {
	at := newFolder(t, "c")
	check(t, must(listen(at)).Close()) // leaves the socket behind, as kill -9 does
	first := must(Open(t.Context(), at))
	defer first.Close()
	second := must(Open(t.Context(), at))
	defer second.Close()
	wantNote(t, second, "greeting", "hello")
}

func TestMissingFolderIsNotMade(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "none")
	if _, err := Open(t.Context(), dir); !errors.Is(err, store.ErrNoCrawl) {
		t.Errorf("Open: %v, want ErrNoCrawl", err)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("Open made the folder")
	}
}

func TestCommandsWorkOnWhileCrawlsComeAndGo(t *testing.T) {
	ctx, at := t.Context(), newFolder(t, "c")
	const commands = 3
	done, written := make(chan struct{}), make([]int, commands)
	wrote := make(chan struct{})
	var group errgroup.Group
	for i := range commands {
		records := must(Open(ctx, at))
		group.Go(func() error {
			defer records.Close()
			for ; ; written[i]++ {
				select {
				case <-done:
					return nil
				default:
				}
				label := store.Label{URL: fmt.Sprintf("http://a.test/%d/%d", i, written[i]), Label: "x"}
				if err := records.PutLabels(ctx, []store.Label{label}); err != nil {
					return err
				}
				select {
				case wrote <- struct{}{}:
				default:
				}
			}
		})
	}
	awaitWrite := func() {
		for range commands + 1 { // Each command may yet tell of one that was stored before.
			select {
			case <-wrote:
			case <-time.After(time.Minute):
				t.Fatal("the commands have stopped writing")
			}
		}
	}
	for range 3 {
		crawl := must(Own(ctx, at, false))
		awaitWrite()
		check(t, crawl.Close())
		awaitWrite()
	}
	close(done)
	check(t, group.Wait())

	records := must(Open(ctx, at))
	defer records.Close()
	if got, want := len(must(records.Labels(ctx))), written[0]+written[1]+written[2]; got != want {
		t.Errorf("%d labels are stored, but %d were acknowledged", got, want)
	}
}
