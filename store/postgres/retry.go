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
	// answerTimeout ends a round trip on a connection that died without a word. It grows with what is sent, by
	// slowestLink bytes a second.
	answerTimeout = 2 * time.Minute
	slowestLink   = 16 << 10
)

// SQLSTATE codes.
const (
	conflict         = "40001"
	deadlock         = "40P01"
	lockNotAvailable = "55P03"
	diskFull         = "53100"
	readOnly         = "25006"
)

// session is one try at a transaction. Statements are queued, and travel together.
type session struct {
	ctx   context.Context
	conn  *pgx.Conn
	batch *pgx.Batch
	err   error // the database's, as opposed to the caller's

	slot   int32             // whose lock the transaction holds, or 0
	upload int               // about how many bytes are queued
	seen   map[string][]part // the rows that an update has read, absent ones too
}

// begin starts a transaction, with settings that end with it. Every statement goes by an index, and a plan that was
// made while a table was small must not say otherwise.
func (s *session) begin(mode string) {
	s.queue(`BEGIN ISOLATION LEVEL ` + mode)
	s.queue(`SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
		set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true), set_config('jit', 'off', true),
		set_config('plan_cache_mode', 'force_generic_plan', true), set_config('lock_timeout', '2s', true)`)
}

// beginIn starts a transaction that writes, in a slot of a process.
func (s *session) beginIn(address, slot int32) {
	s.slot = slot
	s.begin(`READ COMMITTED`)
	s.queue(`SELECT pg_advisory_xact_lock($1, $2), set_config('idle_in_transaction_session_timeout', '10min', true)`, address, slot)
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
		ctx, cancel := context.WithTimeout(s.ctx, answerTimeout+time.Duration(s.upload/slowestLink)*time.Second)
		s.upload = 0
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
	s := &session{ctx: ctx, conn: conn.Conn()}
	if err = try(s); err == nil && s.batch != nil {
		s.ctx = b.closed
		go func() {
			defer conn.Release()
			_ = s.send() // try has left only the end of its transaction.
		}()
		return false, nil
	}
	defer conn.Release() // The pool drops a connection that is still in a transaction.
	if err == nil {
		return false, nil
	}
	failure := s.err
	s.batch, s.err = nil, nil
	s.queue(`ROLLBACK`)
	if s.send() == nil && code(failure) == lockNotAvailable {
		s.queue(evictStalled, kv.Term, b.address, s.slot)
		_ = s.send() // The next try shows whether it helped.
	}
	if failure == nil {
		return false, err
	}
	if code(failure) == readOnly && b.wasWritable { // A failover: a new connection may reach the new primary.
		_ = s.conn.Close(ctx)
	}
	_, short := errors.AsType[*shortOfNumbers](failure)
	return short || s.conn.IsClosed() || passing(code(failure)), b.explain(failure)
}

// evictStalled ends the transactions that the server waits on in vain: those of a process that sends no heartbeats,
// as after a suspension, and an earlier try in slot $3 of process $2, whose connection was lost. The server's own
// timeout misses one that stopped in the middle of a message. A worker on a slow link still beats, and is left alone.
var evictStalled = fmt.Sprintf(`
	SELECT pg_terminate_backend(pid) FROM pg_stat_activity
	WHERE datname = current_database() AND usename = current_user AND pid <> pg_backend_pid()
		AND wait_event_type = 'Client' AND state_change < clock_timestamp() - interval '5s'
		AND pid IN (
			SELECT pid FROM pg_locks WHERE granted AND locktype = 'advisory' AND objsubid = 2 AND objid::bigint BETWEEN %d AND %d
				AND ((classid::bigint, objid::bigint) = ($2, $3) OR classid::bigint NOT IN (
					SELECT address FROM forage.workers WHERE seen >= clock_timestamp() - $1::interval)))`, mainSlot, heartbeatSlot)

func code(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

// passing reports whether the same transaction may succeed later.
func passing(code string) bool {
	switch code {
	case conflict, deadlock, lockNotAvailable, // it met another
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
		case refusal.Code == "42P05" || refusal.Code == "26000":
			advice = "; behind a pooler, add default_query_exec_mode=cache_describe to the URL"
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
