package disk

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dgraph-io/badger/v4"
	"pgregory.net/rapid"

	"github.com/forage/forage/store/internal/kv"
	"github.com/forage/forage/store/internal/local"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// generation is a write that sets the same n rows to one number. A large one needs the journal.
func generation(number uint64, n int) kv.Changes {
	changes := kv.Changes{Bulk: true}
	for i := range n {
		value := append(binary.BigEndian.AppendUint64(nil, number), make([]byte, 3000)...)
		changes.Rows = append(changes.Rows, kv.Row{Key: binary.BigEndian.AppendUint32([]byte{byte(kv.Links), byte(n)}, uint32(i)), Value: value})
	}
	return changes
}

const small, large = 10, 600

func scanRows(rows local.Rows, r kv.Range) (found []kv.Row) {
	must(0, rows.View(func(reader kv.Reader) error {
		found = must(reader.Scan([]kv.Range{r}))[0]
		return nil
	}))
	return found
}

func sameRows(a, b []kv.Row) bool {
	return slices.EqualFunc(a, b, func(x, y kv.Row) bool { return bytes.Equal(x.Key, y.Key) && bytes.Equal(x.Value, y.Value) })
}

// generationOf gives the number in the rows of generation, or 0 if there are none, and fails unless they agree.
func generationOf(t *testing.T, db *DB, n int) uint64 {
	t.Helper()
	rows := scanRows(db, kv.Range{Prefix: []byte{byte(kv.Links), byte(n)}, Limit: math.MaxInt})
	if len(rows) == 0 {
		return 0
	}
	for _, row := range rows {
		if len(rows) != n || !bytes.Equal(row.Value, rows[0].Value) {
			t.Fatalf("a write of %d rows is there in part", n)
		}
	}
	return binary.BigEndian.Uint64(rows[0].Value)
}

func TestLargeWriteIsWholeOrAbsent(t *testing.T) {
	dir, injected := t.TempDir(), errors.New("injected failure")
	db, last := must(Open(dir, true)), uint64(0)
	for n := uint64(1); ; n++ {
		countdown, update := n, db.update
		db.update = func(change func(*badger.Txn) error) error {
			if countdown--; countdown == 0 {
				return injected
			}
			return update(change)
		}
		err := db.Write(generation(n, large))
		if db.View(func(kv.Reader) error { return nil }) == nil {
			generationOf(t, db, large)
		}
		must(0, db.Close())
		db = must(Open(dir, false))
		got := generationOf(t, db, large)
		if got != n && (last != 0 || got != 0) { // From the seal on, every try takes effect.
			t.Fatalf("after failure %d the folder has generation %d", n, got)
		}
		last = got
		if err == nil && n > 5 {
			break
		} else if !errors.Is(err, injected) {
			t.Fatalf("failure %d gave %v", n, err)
		}
	}
	must(0, db.Close())
}

func TestAJournalWithAChunkLostIsNotApplied(t *testing.T) {
	for _, lost := range []int{0, 1, 10} {
		dir := t.TempDir()
		db, journal := must(Open(dir, true)), journalOf(generation(1, large).Rows)
		must(0, db.writeInParts(slices.Delete(journal, lost, lost+1)))
		must(0, db.Close())
		db = must(Open(dir, false))
		if generationOf(t, db, large) != 0 || scanRows(db, kv.Range{Prefix: []byte{journalTable}, Limit: 1}) != nil {
			t.Errorf("without chunk %d, the journal was applied or kept", lost)
		}
		must(0, db.Close())
	}
}

func TestLongRowsNeedNoValueLog(t *testing.T) {
	dir, random := t.TempDir(), rand.NewChaCha8([32]byte{})
	db, rows := must(Open(dir, true)), make([]kv.Row, 5) // The longest of them need the journal.
	all := kv.Range{Prefix: []byte{byte(kv.Links)}, Limit: math.MaxInt}
	for _, size := range []int{pieceSize, pieceSize + 1, 4 * pieceSize, 1, 2*pieceSize + 1} {
		for i := range rows {
			rows[i] = kv.Row{Key: []byte{byte(kv.Links), byte(i)}, Value: make([]byte, size)}
			must(random.Read(rows[i].Value))
		}
		must(0, db.Write(kv.Changes{Rows: rows}))
		if !reflect.DeepEqual(scanRows(db, all), rows) {
			t.Fatalf("rows of %d bytes came back changed", size)
		}
	}
	must(0, db.Close())
	db = must(Open(dir, false)) // which deletes the value logs
	defer db.Close()
	if !reflect.DeepEqual(scanRows(db, all), rows) {
		t.Error("the rows went with the value log")
	}
}

func TestSpaceIsGivenBackWhileSnapshotsRead(t *testing.T) {
	const pages, size = 40, 50_000
	db, random := must(Open(t.TempDir(), true)), rand.NewChaCha8([32]byte{})
	defer db.Close()
	all := kv.Range{Prefix: []byte{byte(kv.Responses)}, Limit: math.MaxInt}
	rows := make([]kv.Row, pages)
	replace := func(n int) {
		for i := range n {
			rows[i] = kv.Row{Key: []byte{byte(kv.Responses), byte(i)}, Value: make([]byte, size)}
			must(random.Read(rows[i].Value))
		}
		must(0, db.Write(kv.Changes{Rows: rows[:n]}))
	}
	replace(pages)
	for range 4 {
		before, reclaimed := slices.Clone(rows), make(chan error)
		must(0, db.View(func(old kv.Reader) error {
			replace(pages * 3 / 4)
			go func() { reclaimed <- db.reclaim() }()
			for range 20 {
				if !reflect.DeepEqual(must(old.Scan([]kv.Range{all}))[0], before) {
					t.Fatal("a snapshot lost its values")
				}
			}
			return nil
		}))
		must(0, <-reclaimed)
		var total int64
		for _, bytes := range must(db.packs.sizes()) {
			total += bytes
		}
		if total > pages*size*5/4 || !reflect.DeepEqual(scanRows(db, all), rows) {
			t.Fatalf("the packs take %d bytes for %d, or the values changed", total, pages*size)
		}
	}
}

func TestSpareFollowsItsTableAndStaysSmall(t *testing.T) {
	db, dice := newDB(t.TempDir()), rand.New(rand.NewPCG(1, 2))
	rewrites := 0
	db.fsync = func(file *os.File) error {
		if filepath.Ext(file.Name()) == ".new" {
			rewrites++
		}
		return nil
	}
	defer must(db.open(true)).Close()
	want := map[string][]byte{}
	for i := range 300 {
		row := kv.Row{Key: []byte{byte(kv.Labels), byte(dice.IntN(20))}, Value: bytes.Repeat([]byte{byte(i)}, 1000)}
		if want[string(row.Key)] = row.Value; i%7 == 6 {
			row.Value = nil
			delete(want, string(row.Key))
		}
		must(0, db.Write(kv.Changes{Rows: []kv.Row{row}}))
		if got, size := db.readSpare(kv.Labels); !reflect.DeepEqual(got, want) || size > 2*leastSpareRoom {
			t.Fatalf("after write %d the spare differs, or takes %d bytes", i, size)
		}
	}
	if rewrites > 6 {
		t.Errorf("the spare was written anew %d times", rewrites)
	}
}

func TestRowDamagedAfterOpeningIsLost(t *testing.T) {
	dir, row := t.TempDir(), kv.Row{Key: []byte{byte(kv.Links), 1}, Value: []byte("the only value")}
	db := must(Open(dir, true))
	must(0, db.Write(kv.Changes{Rows: []kv.Row{row}}))
	must(0, db.Close())
	db = must(Open(dir, false))
	defer db.Close()
	path := must(filepath.Glob(filepath.Join(db.index, "*.sst")))[0]
	file := must(os.OpenFile(path, os.O_WRONLY, 0))
	defer file.Close()
	must(file.WriteAt([]byte("T"), int64(bytes.Index(must(os.ReadFile(path)), row.Value))))
	if got := scanRows(db, kv.Range{Prefix: row.Key, Limit: 1}); !kv.IsLost(got[0].Value) {
		t.Errorf("got %q", got)
	}
}

// TestKill kills a writer at random moments, from before it makes its folder on. FORAGE_TEST_KILLS says how often.
func TestKill(t *testing.T) {
	if dir := os.Getenv("FORAGE_TEST_VICTIM"); dir != "" {
		fmt.Println(0)
		db := must(Open(dir, true))
		db.Start()
		for n := generationOf(t, db, small) + 1; ; n++ {
			if n%50 == 0 {
				must(0, db.Write(generation(n, large)))
			}
			must(0, db.Write(generation(n, small)))
			fmt.Println(n)
		}
	}
	kills, err := strconv.Atoi(os.Getenv("FORAGE_TEST_KILLS"))
	if err != nil {
		kills = 6
	}
	dir, dice := filepath.Join(t.TempDir(), "crawl"), rand.New(rand.NewPCG(1, 2))
	for i := range kills {
		victim := exec.Command(os.Args[0], "-test.run=^TestKill$")
		victim.Env = append(os.Environ(), "FORAGE_TEST_VICTIM="+dir)
		lines := bufio.NewScanner(must(victim.StdoutPipe()))
		must(0, victim.Start())
		lines.Scan()
		time.Sleep(time.Duration(dice.IntN(min(5+30*i, 150))) * time.Millisecond)
		must(0, victim.Process.Kill())
		var acknowledged uint64
		for lines.Scan() {
			acknowledged = must(strconv.ParseUint(lines.Text(), 10, 64))
		}
		if _ = victim.Wait(); victim.ProcessState.Exited() && runtime.GOOS != "windows" {
			t.Fatalf("the writer ended by itself: %v", victim.ProcessState)
		}
		db := must(Open(dir, true))
		if generationOf(t, db, small) < acknowledged || generationOf(t, db, large) < acknowledged/50*50 {
			t.Fatalf("kill %d lost write %d", i, acknowledged)
		}
		must(0, db.Close())
	}
}

func write(path, text string) {
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, []byte(text), 0o600))
}

func listing(dir string) (names []string) {
	must(0, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		names = append(names, path)
		return err
	}))
	return names
}

func TestWhatAFolderHolds(t *testing.T) {
	ours := fmt.Sprintf(formatLine, kv.Format)
	for name, c := range map[string]struct {
		files  map[string]string
		create bool
		want   error
	}{
		"nothing":              {nil, false, kv.ErrNoCrawl},
		"a system's own file":  {map[string]string{"crawl/.DS_Store": "x"}, true, nil},
		"other files":          {map[string]string{"crawl/thesis.tex": "x"}, true, kv.ErrNotACrawl},
		"another's Badger":     {map[string]string{"crawl/badger/000001.vlog": ""}, true, kv.ErrNotACrawl},
		"a file in its place":  {map[string]string{"crawl": "x"}, true, kv.ErrNotACrawl},
		"a newer format":       {map[string]string{"crawl/" + formatFile: fmt.Sprintf(formatLine, kv.Format+1)}, true, kv.ErrNewerFormat},
		"an unreadable format": {map[string]string{"crawl/" + formatFile: "x"}, true, kv.ErrNotACrawl},
		"a start cut short":    {map[string]string{"crawl/" + formatFile: ""}, false, nil},
		"empty logs":           {map[string]string{"crawl/" + formatFile: ours, "crawl/badger/00001.mem": "", "crawl/badger/000001.vlog": ""}, false, nil},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			for path, text := range c.files {
				write(filepath.Join(root, path), text)
			}
			before := listing(root)
			db, err := Open(filepath.Join(root, "crawl"), c.create)
			if !errors.Is(err, c.want) {
				t.Fatalf("got %v", err)
			}
			if err == nil {
				must(0, db.Close())
			} else if after := listing(root); !reflect.DeepEqual(after, before) {
				t.Errorf("the refusal left %q", after)
			}
		})
	}
}

func TestOneOwner(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "crawl")
	db := must(Open(dir, true))
	if _, err := Open(dir, true); !errors.Is(err, kv.ErrInUse) {
		t.Errorf("a second Open gave %v", err)
	}
	for _, path := range []string{dir, filepath.Join(dir, badgerDir), filepath.Join(dir, formatFile)} {
		if mode := must(os.Stat(path)).Mode(); mode&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, mode)
		}
	}
	must(0, db.Close())
	must(0, must(Open(dir, false)).Close())
}

func TestEraseTakesOnlyACrawlThatIsNotInUse(t *testing.T) {
	dir := t.TempDir()
	db := must(Open(dir, true))
	must(0, db.Write(generation(1, small)))
	if err := Erase(dir); !errors.Is(err, kv.ErrInUse) || generationOf(t, db, small) != 1 {
		t.Errorf("erasing a crawl in use gave %v", err)
	}
	must(0, db.Close())

	notes, leftover := filepath.Join(dir, "notes.txt"), filepath.Join(dir, badgerDir+".erased", "000001.vlog")
	write(notes, "mine")
	write(leftover, "of an erasure that was killed")
	must(0, Erase(dir))
	if got, want := listing(dir), []string{dir, filepath.Join(dir, formatFile), notes}; !reflect.DeepEqual(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
	must(0, Erase(dir))
	db = must(Open(dir, false))
	if generationOf(t, db, small) != 0 {
		t.Error("the rows outlived the erasure")
	}
	must(0, db.Close())

	other := t.TempDir()
	write(filepath.Join(other, badgerDir, "000001.vlog"), "another program's")
	if err := Erase(other); !errors.Is(err, kv.ErrNotACrawl) || len(listing(other)) != 3 {
		t.Errorf("erasing what is no crawl gave %v and left %q", err, listing(other))
	}
}

func TestFillingDisk(t *testing.T) {
	dir, room := filepath.Join(t.TempDir(), "new", "crawl"), uint64(roomToOpen-1)
	open := func(create bool) (*DB, error) {
		db := newDB(dir)
		db.free = func(at string) (uint64, error) {
			have, err := freeSpace(at)
			if strings.HasPrefix(at, filepath.Dir(filepath.Dir(dir))) {
				have = room
			}
			return have, err
		}
		return db.open(create)
	}
	if _, err := open(true); !errors.Is(err, kv.ErrDiskFull) {
		t.Fatalf("opening on a full disk gave %v", err)
	}
	room = roomToGrow - 1
	db := must(open(true))
	if err := db.Write(generation(1, small)); !errors.Is(err, kv.ErrDiskFull) || generationOf(t, db, small) != 0 {
		t.Fatalf("growing on a filling disk gave %v", err)
	}
	must(0, db.Write(kv.Changes{Rows: []kv.Row{{Key: []byte{byte(kv.Notes)}, Value: []byte("why it stopped")}}}))
	room = roomToGrow
	must(0, db.Write(generation(1, small)))
	log := must(filepath.Glob(filepath.Join(db.index, "*.mem")))[0]
	unfinished := must(os.ReadFile(log))
	must(0, db.Close())

	room = 0
	for _, killed := range []bool{false, true} {
		if killed {
			write(log, string(unfinished))
		}
		before := listing(dir)
		db = must(open(false))
		db.Start()
		if err := db.Write(generation(2, small)); !errors.Is(err, kv.ErrDiskFull) || generationOf(t, db, small) != 1 || db.scratch != killed {
			t.Errorf("on a full disk, after a kill (%t), a write gave %v, or a read failed", killed, err)
		}
		must(0, db.Close())
		if !reflect.DeepEqual(listing(dir), before) || killed && exists(db.index) {
			t.Error("reading changed the folder, or left its copy")
		}
	}
}

func TestWritesAreSyncedSoon(t *testing.T) {
	db := must(Open(t.TempDir(), true))
	defer db.Close()
	db.Start()
	must(0, db.Write(generation(1, small)))
	for deadline := time.Now().Add(time.Minute); readLedger(db.index).Version == 0; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("no sync came")
		}
	}
}

func queueKey(host uint64, place int) []byte {
	key := binary.BigEndian.AppendUint64([]byte{byte(kv.Queue)}, host)
	return binary.BigEndian.AppendUint64(append(key, make([]byte, 6)...), uint64(place))
}

func queueOf(host uint64, limit int) kv.Range {
	return kv.Range{Prefix: queueKey(host, 0)[:kv.QueuePrefixSize], Limit: limit}
}

// TestHeadsAgreeWithMemory also reads from snapshots that a write has overtaken.
func TestHeadsAgreeWithMemory(t *testing.T) {
	db, host := must(Open(t.TempDir(), true)), uint64(0)
	defer db.Close()
	rapid.Check(t, func(t *rapid.T) {
		host++
		var memory local.Memory
		for range 8 {
			var changes kv.Changes
			first, stride, value := rapid.IntRange(0, 2*maxHead).Draw(t, "first"), rapid.IntRange(1, 2).Draw(t, "stride"), rapid.SampledFrom([]string{kv.Present, kv.Present, ""}).Draw(t, "value")
			for i := range rapid.SampledFrom([]int{1, 5, maxHead + 1}).Draw(t, "rows") {
				changes.Rows = append(changes.Rows, kv.Row{Key: queueKey(host, first+i*stride), Value: []byte(value)})
			}
			r := queueOf(host, rapid.SampledFrom([]int{1, 8, maxHead, 4 * maxHead}).Draw(t, "limit"))
			must(0, db.View(func(old kv.Reader) error {
				must(0, db.Write(changes))
				if !sameRows(must(old.Scan([]kv.Range{r}))[0], scanRows(&memory, r)) {
					t.Fatal("a snapshot saw a later write")
				}
				return nil
			}))
			must(0, memory.Write(changes))
			if got, want := scanRows(db, r), scanRows(&memory, r); !sameRows(got, want) {
				t.Fatalf("got %d rows, want %d, or others", len(got), len(want))
			}
		}
	})
}

// BenchmarkQueueFront takes links from the front of a queue. Its cost must not depend on how many went before.
func BenchmarkQueueFront(b *testing.B) {
	for _, gone := range []int{0, 50_000} {
		b.Run(fmt.Sprint("tombstones=", gone), func(b *testing.B) {
			db := must(Open(b.TempDir(), true))
			defer db.Close()
			var changes kv.Changes
			for i := range gone + 1 {
				changes.Rows = append(changes.Rows, kv.Row{Key: queueKey(1, i)})
			}
			for next := gone + 1; b.Loop(); next++ {
				changes.Rows = append(changes.Rows, kv.Row{Key: queueKey(1, next), Value: []byte(kv.Present)})
				must(0, db.Write(changes))
				changes.Rows = []kv.Row{{Key: scanRows(db, queueOf(1, 8))[0].Key}}
			}
		})
	}
}

func TestRecentRowsAreNeverStale(t *testing.T) {
	var cache recent
	truth, dice, hits := map[string][]byte{}, rand.New(rand.NewPCG(1, 2)), 0
	for i := range 40_000 { // Enough for several generations.
		key := binary.BigEndian.AppendUint16(nil, uint16(dice.IntN(6000)))
		if dice.IntN(3) == 0 {
			value := binary.BigEndian.AppendUint32(make([]byte, dice.IntN(maxRecentValue*9/8)), uint32(i))
			if i%10 == 0 {
				value = nil
			}
			truth[string(key)] = value
			row := kv.Row{Key: key}
			if value != nil {
				row = seal(key, value, whole)
			}
			cache.apply([]kv.Row{row})
		} else if got := cache.get(key); got == nil {
			cache.keep(key, truth[string(key)])
		} else if hits++; !bytes.Equal(got, truth[string(key)]) {
			t.Fatalf("step %d read a stale row", i)
		}
	}
	if hits == 0 || cache.old == nil {
		t.Errorf("%d hits, or no second generation", hits)
	}
}

func TestSpaceThatAKillLeftIsGivenBack(t *testing.T) {
	dir := t.TempDir()
	row := kv.Row{Key: []byte{byte(kv.Responses), 1}, Value: make([]byte, 2*minReclaim)}
	db := must(Open(dir, true))
	must(db.packs.append(row)) // and its row is never committed
	must(0, db.Close())

	db = must(Open(dir, true))
	defer db.Close()
	row.Value = []byte("a page")
	must(0, db.Write(kv.Changes{Rows: []kv.Row{row}}))
	must(0, db.reclaim())
	if db.packs.total > 100 {
		t.Errorf("the packs take %d bytes", db.packs.total)
	}
}

func TestClosingOnAFullDiskWritesNoTableUntilThereIsRoom(t *testing.T) {
	var room atomic.Uint64
	room.Store(roomToGrow)
	db := newDB(t.TempDir())
	db.free = func(string) (uint64, error) { return room.Load(), nil }
	must(0, must(db.open(true)).Write(kv.Changes{Rows: []kv.Row{{Key: []byte{byte(kv.Notes)}, Value: []byte("a note")}}}))
	room.Store(0)
	must(0, db.Close())
	if tables := must(filesOf(db.index, ".sst")); len(tables) > 0 {
		t.Errorf("it wrote %v", tables)
	}
	room.Store(roomToGrow)
	again, err := Open(db.dir, false)
	for ; errors.Is(err, kv.ErrInUse); again, err = Open(db.dir, false) {
		time.Sleep(syncEvery / 10)
	}
	defer must(again, err).Close()
	if notes := must(again.rowsOf(kv.Notes)); len(notes) != 1 {
		t.Errorf("notes = %v", notes)
	}
}
