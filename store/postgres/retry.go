package postgres

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/forage/forage/store/internal/kv"
)

const (
	// patience is how long a call waits for a database that is away.
	patience = 15 * time.Minute
	// answerTimeout ends a round trip on a connection that died without a word.
	answerTimeout = 2 * time.Minute
	// stall is how long a process may keep the others waiting while the database hears nothing from it.
	// It is well under kv.Term, so that they do not lose their leases for it.
	stall = "5s"
)

// SQLSTATE codes.
const (
	lockNotAvailable = "55P03"
	diskFull         = "53100"
)

// session is one try at a transaction. Statements are queued, and travel together.
type session struct {
	ctx   context.Context
	conn  *pgx.Conn
	batch *pgx.Batch
	err   error // the database's, as opposed to the caller's
}

func (s *session) queue(sql string, args ...any) *pgx.QueuedQuery {
	if s.batch == nil {
		s.batch = new(pgx.Batch)
	}
	return s.batch.Queue(sql, args...)
}

// scan has the one row of a statement read into targets.
func scan(query *pgx.QueuedQuery, targets ...any) {
	query.QueryRow(func(row pgx.Row) error { return row.Scan(targets...) })
}

// forEach has each row of a statement read into targets, and then use called.
func forEach(query *pgx.QueuedQuery, targets []any, use func()) {
	query.Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, targets, func() error { use(); return nil })
		return err
	})
}

// send makes one round trip.
func (s *session) send() error {
	batch := s.batch
	if s.batch = nil; s.err == nil && batch != nil {
		ctx, cancel := context.WithTimeout(s.ctx, answerTimeout)
		defer cancel()
		s.err = s.conn.SendBatch(ctx, batch).Close()
	}
	return s.err
}

// retry runs try until it succeeds, fails for a reason that will not pass, or patience ends.
func (b *backend) retry(ctx context.Context, try func(*session) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(b.closed, cancel)()
	var giveUp time.Time
	for pause := 10 * time.Millisecond; b.closed.Err() == nil; pause = min(2*pause, time.Second) {
		if err := ctx.Err(); err != nil {
			return err
		}
		again, err := b.attempt(ctx, try)
		if giveUp.IsZero() {
			giveUp = time.Now().Add(patience)
		}
		if err == nil || ctx.Err() == nil && (!again || time.Now().After(giveUp)) {
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	return kv.ErrClosed
}

func (b *backend) attempt(ctx context.Context, try func(*session) error) (again bool, err error) {
	conn, err := b.pool.Acquire(ctx)
	if err != nil {
		return code(err) == "" || passing(code(err)), b.explain(err)
	}
	defer conn.Release() // The pool drops a connection that is still in a transaction.
	s := &session{ctx: ctx, conn: conn.Conn()}
	if err = try(s); err == nil {
		return false, nil
	}
	failure := s.err
	s.batch, s.err = nil, nil
	s.queue(`ROLLBACK`)
	if s.send() == nil && code(failure) == lockNotAvailable {
		s.queue(evictStalled)
		_ = s.send() // The next try shows whether it helped.
	}
	if failure == nil {
		return false, err
	}
	return s.conn.IsClosed() || passing(code(failure)), b.explain(failure)
}

// evictStalled ends the transaction of a worker that was suspended or cut off while it held the crawl's locks.
// The server's own timeout misses one that stopped in the middle of a message.
const evictStalled = `
	SELECT pg_terminate_backend(pid) FROM pg_stat_activity
	WHERE datname = current_database() AND usename = current_user
		AND wait_event_type = 'Client' AND state_change < clock_timestamp() - interval '` + stall + `'
		AND pid IN (
			SELECT pid FROM pg_locks WHERE granted AND (
				locktype = 'advisory' AND (classid, objid) = (` + writerLock + `)
				OR relation = 'forage.workers'::regclass AND mode = 'RowExclusiveLock'))`

func code(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

// passing reports whether the same transaction may succeed later.
func passing(code string) bool {
	switch code {
	case "40001", "40P01", lockNotAvailable, // it met another
		"57P01", "57P02", "57P03", "25P03", // the server stopped, is starting, or ended the session
		"53300": // too many connections
		return true
	}
	return strings.HasPrefix(code, "08") // connection exceptions
}

// explain turns a failure into one line that names the database, the cause and what to do.
func (b *backend) explain(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		advice := ""
		switch {
		case refusal.Code == diskFull:
			return fmt.Errorf("%s: %w; make room on the server and run the command again", b.place, kv.ErrDiskFull)
		case strings.HasPrefix(refusal.Code, "28"):
			advice = "; check the user and password in the URL, in PGUSER and PGPASSWORD, or in ~/.pgpass"
		case refusal.Code == "3D000":
			advice = "; create it with createdb"
		case refusal.Code == "42501":
			advice = "; have the user granted CREATE on the database, or made the owner of the schema forage"
		}
		return fmt.Errorf("%s: %s%s", b.place, refusal.Message, advice)
	}
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("%s cannot be reached: %w; check the address, and that PostgreSQL is running", b.place, cause.Err)
	}
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	return fmt.Errorf("%s: %s", b.place, strings.Join(strings.Fields(err.Error()), " "))
}
