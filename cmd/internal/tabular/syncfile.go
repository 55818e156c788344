package tabular

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/forage/forage/store"
)

// A sync file is gzipped JSON Lines: a syncHeader, and then a syncedPage for each page that has rows, in the order of
// their numbers. The checksum of gzip shows any damage.
const syncFormat = 1

type syncHeader struct {
	Format   int            `json:"forage_sync"`
	Began    time.Time      `json:"began"` // when the crawl stored its first page, which tells it from others and not from its copies
	Settings map[string]any `json:"settings"`
}

type syncedPage struct {
	Seq  uint64            `json:"seq"`
	URL  string            `json:"url"`
	Rows map[string]uint64 `json:"rows"` // hashes, by id
}

// Sync is the file that holds the ids and hashes of the rows that an index has. Start it, write a Table with it,
// Commit it once that output is whole, and always Close it.
type Sync struct {
	Upserts, Deletes, Unchanged int // rows

	path string
	last syncReader
	next *File
}

// OpenSync prepares the next state of a file that need not exist yet.
func OpenSync(path string) (*Sync, error) {
	next, err := CreateAtomic(path)
	if err != nil {
		return nil, err
	}
	if !next.Replaces() {
		return nil, errors.Join(fmt.Errorf("%s is no plain file, so it cannot keep what a sync gave", path), next.Close())
	}
	next.Gzip()
	return &Sync{path: path, next: next}, nil
}

// SyncError refuses a sync file that does not fit the export.
type SyncError struct{ Path, Cause string }

func (e *SyncError) Error() string { return e.Path + " " + e.Cause }

// Start reads the file through, and gives a *SyncError unless it is whole, of this crawl and of the same settings.
// Those are structs, whose fields are compared as JSON.
func (s *Sync) Start(ctx context.Context, records store.Records, settings ...any) error {
	header, err := newSyncHeader(ctx, records, settings)
	if err != nil {
		return err
	}
	if err := s.record(header); err != nil {
		return err
	}
	old, err := s.last.open(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if s.last.page.Seq != 0 && !old.Began.Equal(header.Began) {
		return &SyncError{s.path, "is of another crawl, which began at " + old.Began.Local().Format(time.DateTime)}
	}
	if differences := differences(old.Settings, header.Settings); differences != "" {
		return &SyncError{s.path, "was written with other filters or fields: " + differences}
	}
	if err := s.checkPages(ctx, records); err != nil {
		return err
	}
	_, err = s.last.open(s.path)
	return err
}

func newSyncHeader(ctx context.Context, records store.Records, settings []any) (syncHeader, error) {
	header := syncHeader{Format: syncFormat}
	for _, part := range settings {
		encoded, err := json.Marshal(part)
		if err == nil {
			err = json.Unmarshal(encoded, &header.Settings)
		}
		if err != nil {
			return header, err
		}
	}
	// A setting that is not used is left out, so that a release which adds one still takes the file.
	maps.DeleteFunc(header.Settings, func(_ string, value any) bool { return value == nil || reflect.ValueOf(value).IsZero() })
	first, err := records.ScanPages(ctx, 0, 1, 0)
	if len(first) > 0 {
		header.Began = cmp.Or(first[0].Page.FirstAt, first[0].Page.ChangedAt)
	}
	return header, err
}

func differences(then, now map[string]any) string {
	show := func(value any) string {
		if value == nil {
			return "not given"
		}
		return fmt.Sprint(value)
	}
	names := slices.Concat(slices.Collect(maps.Keys(then)), slices.Collect(maps.Keys(now)))
	slices.Sort(names)
	var found []string
	for _, name := range slices.Compact(names) {
		if !reflect.DeepEqual(then[name], now[name]) {
			found = append(found, fmt.Sprintf("%s was %s and is now %s", strings.ToLower(name), show(then[name]), show(now[name])))
		}
	}
	return strings.Join(found, "; ")
}

// checkPages reads to the end of the file. It refuses one whose pages have other numbers in the crawl, as they do
// where two copies of a crawl have each gone on.
func (s *Sync) checkPages(ctx context.Context, records store.Records) error {
	var heads []store.Record
	for s.last.page.Seq != 0 {
		page := s.last.page
		for len(heads) > 0 && heads[0].Page.Seq < page.Seq {
			heads = heads[1:]
		}
		if len(heads) == 0 {
			var err error
			if heads, err = records.ScanPages(ctx, page.Seq-1, 1000, 0); err != nil {
				return err
			}
		}
		if len(heads) > 0 && heads[0].Page.Seq == page.Seq && heads[0].Page.ID != store.IDOf(page.URL) {
			return &SyncError{s.path, "is of another crawl, or of a copy of this one that has since fetched other pages"}
		}
		if err := s.last.advance(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sync) record(line any) error { return json.NewEncoder(s.next).Encode(line) }

// Commit replaces the file with the state after this sync.
func (s *Sync) Commit() error {
	s.last.close() // Windows replaces no file that is open.
	return s.next.Commit()
}

// Close leaves the file as it was, unless it was committed.
func (s *Sync) Close() error {
	s.last.close()
	return s.next.Close()
}

// syncReader reads a sync file a page at a time.
type syncReader struct {
	path  string
	file  *os.File
	lines *json.Decoder
	page  syncedPage // zero at the end
}

// open goes to the first page.
func (r *syncReader) open(path string) (header syncHeader, err error) {
	r.close()
	*r = syncReader{path: path}
	if r.file, err = os.Open(path); err != nil {
		return header, err
	}
	unzipped, err := gzip.NewReader(r.file)
	if err == nil {
		r.lines = json.NewDecoder(unzipped)
		err = r.lines.Decode(&header)
	}
	switch {
	case errors.Is(err, io.EOF):
		return header, &SyncError{path, "is empty, so it is damaged or is no sync file"}
	case err != nil || header.Format == 0:
		return header, &SyncError{path, "is damaged, or is no sync file"}
	case header.Format > syncFormat:
		return header, &SyncError{path, "was written by a newer Forage"}
	}
	return header, r.advance()
}

func (r *syncReader) advance() error {
	previous := r.page.Seq
	r.page = syncedPage{}
	err := r.lines.Decode(&r.page)
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		return &SyncError{r.path, "is damaged: it is cut off"}
	case err != nil:
		return &SyncError{r.path, "is damaged: " + err.Error()}
	case r.page.Seq <= previous:
		return &SyncError{r.path, "is damaged: its pages are out of order"}
	}
	return nil
}

func (r *syncReader) close() {
	if r.file != nil {
		_ = r.file.Close() // It was only read.
		r.file = nil
	}
}
