// Package kv is what the store asks of a database: ordered rows that change atomically, and leases on hosts.
//
// The rules of a crawl are written once, above this line. Badger, PostgreSQL and memory stand below it. They know
// the tables, and what little store.Rows tells them of a row, and none of the rules.
package kv

import (
	"context"
	"errors"
)

// Format is the version of the rows' layout. It grows with any change that older code would misread.
const Format = 3

// The errors that package store passes on.
var (
	ErrInUse       = errors.New("in use by another forage process")
	ErrNoCrawl     = errors.New("holds no crawl")
	ErrNotACrawl   = errors.New("holds something other than a crawl")
	ErrNewerFormat = errors.New("was written by a newer Forage")
	ErrDiskFull    = errors.New("the disk is nearly full")
	ErrReadOnly    = errors.New("cannot be written")
	ErrDamaged     = errors.New("is damaged")
	ErrClosed      = errors.New("the store is closed")
)

// Table is a kind of row. It is the first byte of the row's key.
type Table byte

// The tables, each with what its keys hold after that byte.
const (
	Meta      Table = iota + 1 // a fixed name
	Notes                      // the note's name
	Labels                     // link id
	Examples                   // link id
	Hosts                      // host hash
	Sites                      // site hash
	Links                      // link id
	Queue                      // host hash, falling score, depth, link id
	Edges                      // target id, source id
	Prints                     // a text's hash, one band of its simhash, or the Seq of a page that has copies
	Pages                      // Seq
	Features                   // Seq
	Responses                  // Seq
	Model                      // the number of a piece
	Letters                    // the Address of the process that it is for, and what makes it unique
	Due                        // when a link is to be asked for again, link id
)

// The range of the tables.
const (
	FirstTable = Meta
	LastTable  = Due
)

func (t Table) String() string {
	return [...]string{
		"meta", "notes", "labels", "examples", "hosts", "sites", "links", "queue", "edges", "prints", "pages", "features", "responses", "model",
		"letters", "due",
	}[t-FirstTable]
}

// Bulky reports whether the table's values are large, and seldom written twice.
func (t Table) Bulky() bool {
	return t == Examples || t == Features || t == Responses || t == Model || t == Letters
}

// The layout of the Queue table, which a backend may cache.
const (
	QueuePrefixSize = 1 + 8 // the rows of one host share so much
	QueueKeySize    = QueuePrefixSize + 4 + 2 + 8
	Present         = "\x01" // the value of a row whose key says it all
)

// Row is a key with its value. A stored value is never empty: writing an empty one deletes the row.
type Row struct {
	Key, Value []byte
	Guard      Guard
}

// Lost is what a backend reads in the place of a value that fails its checksum.
func Lost() []byte { return []byte{} }

// IsLost tells Lost from a value, and from nil, which is no row.
func IsLost(value []byte) bool { return value != nil && len(value) == 0 }

// Range selects up to Limit rows whose keys start with Prefix, which names at least the table.
type Range struct {
	Prefix []byte
	From   []byte // the least key, itself starting with Prefix; nil is the first
	Limit  int

	// Settled ends a range of Pages before the first number that an update under way has taken.
	Settled bool
}

// Start is the least key of the range.
func (r Range) Start() []byte {
	if r.From != nil {
		return r.From
	}
	return r.Prefix
}

// After is the least key above key.
func After(key []byte) []byte { return append(key[:len(key):len(key)], 0) }

// Reader reads one consistent state. Callers may keep what it returns, but not change it.
// Both methods take many questions at once, since each call may be a round trip.
type Reader interface {
	// Get gives the value of each key, or nil.
	Get(keys [][]byte) ([][]byte, error)
	// Scan gives the rows of each range, in the order of their keys.
	Scan(ranges []Range) ([][]Row, error)
}

// Tx is the Reader of an update.
type Tx interface {
	Reader
	// Meet says what the worker has of the hosts held. In the same round trip, that of a Sharer says who merges the
	// links of the hosts linked and, if asked, collects this process's letters.
	Meet(worker string, held, linked []string, collect bool) (Meeting, error)
}

// Changes is all that an update writes.
type Changes struct {
	Rows    []Row // each key once
	Offers  []Offer
	Worker  string // who made the changes, and so need not be told of them
	Durable bool   // on disk before the update returns, and not a second later
	Bulk    bool   // grows the crawl, so it is the first to be refused when the disk fills
}

// Backend is a database. It is safe for concurrent use.
type Backend interface {
	// View calls read, perhaps more than once.
	View(ctx context.Context, read func(Reader) error) error
	// Update calls change, perhaps more than once, and writes what its last call returned: once, and whole or not
	// at all. The updates of a process take turns; see Sharer for those of several.
	Update(ctx context.Context, change func(Tx) (Changes, error)) error

	// Lease renews a worker's leases and grants it more.
	Lease(ctx context.Context, request Request) (Grant, error)
	// Workers lists the live workers, oldest first.
	Workers(ctx context.Context) ([]Worker, error)

	Close() error
}
