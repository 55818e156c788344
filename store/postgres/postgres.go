// Package postgres keeps a crawl in PostgreSQL, so that processes on many machines can share it.
//
// The crawl is the schema "forage" of the database that a URL names. Its views are for users to query; its tables are
// the store's own. Updates run side by side, as kv.Sharer describes, and leases run on the database's clock. A call
// waits out a restart or a dropped connection, and a write is applied once even if its answer is lost. Nothing outlasts
// a transaction on a connection, so a pooler may stand between. No error shows the password.
package postgres

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/forage/forage/store"
	"github.com/forage/forage/store/internal/kv"
)

// backend is a kv.Sharer.
type backend struct {
	pool        *pgxpool.Pool
	place       string // the database, for messages
	address     int32  // tells this process from all others, whatever its workers are called
	wasWritable bool   // when it was opened
	closed      context.Context
	close       context.CancelFunc

	main, aside *writer

	mu    sync.Mutex // held for a Lease
	beats int64
	since map[string]time.Time // when the database enrolled each of this process's workers
}

var _ kv.Sharer = (*backend)(nil)

// Open joins the crawl in a database. With create, it starts one if there is none. What the URL leaves out comes from
// the PG* variables and the password file, as for psql. A crawl of the first release is upgraded.
func Open(ctx context.Context, url string, create bool) (store.Store, error) {
	config, err := parse(url)
	if err != nil {
		return nil, err
	}
	c := config.ConnConfig
	b := &backend{
		place:   fmt.Sprintf("database %q at %s", c.Database, net.JoinHostPort(c.Host, strconv.Itoa(int(c.Port)))),
		address: 1 + rand.Int32N(1<<31-1),
		main:    newWriter(mainSlot),
		aside:   newWriter(asideSlot),
		since:   map[string]time.Time{},
	}
	if err := b.prepare(ctx, c, create); err != nil {
		return nil, err
	}
	if b.pool, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config); err != nil {
		return nil, b.explain(err)
	}
	b.closed, b.close = context.WithCancel(context.Background())
	return store.New(ctx, b, b.place)
}

// prepare settles the schema, and sets config to name no prepared statements if a pooler stands between.
func (b *backend) prepare(ctx context.Context, config *pgx.ConnConfig, create bool) error {
	first := config.Copy()
	first.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	conn, err := pgx.ConnectConfig(ctx, first)
	if err != nil {
		return b.explain(err)
	}
	defer conn.Close(context.WithoutCancel(ctx))
	const probe = `SELECT pg_backend_pid(), current_setting('transaction_read_only') = 'off'`
	var pid uint32
	if err := conn.QueryRow(ctx, probe, pgx.QueryExecModeSimpleProtocol).Scan(&pid, &b.wasWritable); err != nil {
		return b.explain(err)
	}
	// A pooler makes up the process id that a client is told on connecting.
	if pid != conn.PgConn().PID() && config.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	return b.settleSchema(ctx, conn, create)
}

// Close ends the calls that are waiting for the database.
func (b *backend) Close() error {
	if b.closed.Err() != nil {
		return nil
	}
	b.close()
	wrote := false
	for _, w := range []*writer{b.main, b.aside} {
		w.turn <- struct{}{}
		wrote = wrote || w.updates > 0
		<-w.turn
	}
	if wrote {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_, _ = b.pool.Exec(ctx, `DELETE FROM forage.writers WHERE address = $1`, b.address) // If it stays, it does no harm.
	}
	b.pool.Close()
	return nil
}
