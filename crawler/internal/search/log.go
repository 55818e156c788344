package search

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/forage/forage/store"
)

const (
	// Source stands for the page that a result was found on.
	Source = "search:"

	// MaxQueries is how many answers a crawl asks for, over all its runs.
	MaxQueries = 50
	// maxPages is how far one query is paged through, and only while each page brings new links.
	maxPages = 3
	// Engines want every word of a query, so a later one has few: some that hold it to the subject, and one that is new.
	subjectWords = 2
	// maxFailures is how many failed queries a Log keeps.
	maxFailures = 5

	noteLog = "searches"
)

// A Query is one request to a server, and what came of it.
type Query struct {
	Text    string    `json:"query"`
	Page    int       `json:"page"` // from 1
	At      time.Time `json:"at"`
	Results int       `json:"results"`
	Queued  int       `json:"queued"` // of the results, those that were new and in scope
	Error   string    `json:"error,omitempty"`
}

// A Log is the queries of a crawl, oldest first.
type Log []Query

// Load gives a crawl's Log.
func Load(ctx context.Context, records store.Records) (Log, error) {
	return store.ReadNote[Log](ctx, records, noteLog)
}

// Record adds a query to a crawl's Log.
func Record(ctx context.Context, records store.Records, q Query) error {
	_, err := store.EditNote(ctx, records, noteLog, func(log *Log) {
		*log = append(*log, q)
		if len(*log)-len(log.answered()) > maxFailures {
			oldest := slices.IndexFunc(*log, Query.failed)
			*log = slices.Delete(*log, oldest, oldest+1)
		}
	})
	return err
}

func (q Query) failed() bool { return q.Error != "" }

func (l Log) answered() Log { return slices.DeleteFunc(slices.Clone(l), Query.failed) }

// Subject is what a crawl looks for. Any part may be empty.
type Subject struct {
	Text    string   // as the user put it, less what that rules out
	Words   []string // those of Text that name the subject, in lower case
	Learned []string // from the wanted pages, the most typical first
}

// Next chooses a query that has had no answer yet: the text, then its words, then two of them with each learned word,
// and last the further pages of those that paid. One that found nothing while engines were failing waits for the others.
func (l Log) Next(s Subject) (Query, bool) {
	answered := l.answered()
	if len(answered) >= MaxQueries {
		return Query{}, false
	}
	open := slices.DeleteFunc(slices.Concat(s.firstPages(), answered.furtherPages()), func(q Query) bool {
		return q.Text == "" || slices.ContainsFunc(answered, q.repeats)
	})
	if len(open) == 0 {
		return Query{}, false
	}
	return slices.MinFunc(open, func(a, b Query) int { return l.lastInVain(a) - l.lastInVain(b) }), true
}

func (q Query) repeats(other Query) bool {
	return q.Page == other.Page && strings.EqualFold(q.Text, other.Text)
}

// lastInVain is where the log last has the query finding nothing while engines were failing, or -1.
func (l Log) lastInVain(q Query) int {
	for i, asked := range slices.Backward(l) {
		if q.repeats(asked) && strings.HasPrefix(asked.Error, enginesFailed) {
			return i
		}
	}
	return -1
}

func (s Subject) firstPages() []Query {
	keywords, learned := s.Words, s.Learned
	queries := []Query{newQuery(strings.Fields(s.Text)...), newQuery(keywords...)}

	// The subject is the topic's words that the wanted pages bear out, then its others, then the learned ones.
	subject := slices.DeleteFunc(slices.Clone(learned), func(word string) bool { return !slices.Contains(keywords, word) })
	for _, word := range slices.Concat(keywords, learned) {
		if !slices.Contains(subject, word) {
			subject = append(subject, word)
		}
	}
	subject = subject[:min(len(subject), subjectWords)]
	for _, word := range learned {
		if !slices.Contains(subject, word) {
			queries = append(queries, newQuery(append(slices.Clone(subject), word)...))
		}
	}
	return append(queries, newQuery(subject...))
}

// newQuery takes off the signs that would make a word a command to the server: to change its engine, language or time
// limit, or to send the query elsewhere.
func newQuery(words ...string) Query {
	plain := make([]string, len(words))
	for i, word := range words {
		plain[i] = strings.TrimLeft(word, "!?:<")
	}
	return Query{Text: strings.Join(strings.Fields(strings.Join(plain, " ")), " "), Page: 1}
}

func (l Log) furtherPages() (queries []Query) {
	for _, q := range l {
		if q.Queued > 0 && q.Page < maxPages {
			queries = append(queries, Query{Text: q.Text, Page: q.Page + 1})
		}
	}
	return queries
}
