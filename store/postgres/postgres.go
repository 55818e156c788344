// Package postgres keeps a crawl in PostgreSQL, so that processes on many machines can share it.
//
// The crawl is the schema "forage" of the database that a URL names. Writers take turns under one advisory lock, which
// is what makes budgets exact; leases run on the database's clock. A call waits out a restart or a dropped connection,
// and a write is applied once even if its answer is lost. No error shows the password.
package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/forage/forage/store"
)

// ErrBadURL says that a URL cannot name a database.
var ErrBadURL = errors.New("not a PostgreSQL URL")

const connectTimeout = 10 * time.Second

// backend is a kv.Backend.
type backend struct {
	pool    *pgxpool.Pool
	place   string // the database, for messages
	process string // tells this process from all others, whatever its workers are called
	closed  context.Context
	close   context.CancelFunc

	turn    chan struct{} // held for an update, so that this process has one under way at most
	updates int64

	mu    sync.Mutex // held for a Lease
	beats int64
	since map[string]time.Time // when the database enrolled each of this process's workers
}

// Open joins the crawl in a database. With create, it starts one if there is none. What the URL leaves out comes from
// the PG* variables and the password file, as for psql.
func Open(ctx context.Context, url string, create bool) (store.Store, error) {
	config, err := parse(url)
	if err != nil {
		return nil, err
	}
	c := config.ConnConfig
	b := &backend{
		place:   fmt.Sprintf("database %q at %s", c.Database, net.JoinHostPort(c.Host, strconv.Itoa(int(c.Port)))),
		process: rand.Text(), turn: make(chan struct{}, 1), since: map[string]time.Time{},
	}
	if b.pool, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config); err != nil {
		return nil, b.explain(err)
	}
	if err := b.settleSchema(ctx, create); err != nil {
		b.pool.Close()
		return nil, err
	}
	b.closed, b.close = context.WithCancel(context.Background())
	return store.New(ctx, b, b.place)
}

// parse never quotes the URL: where it is malformed, any part of it may be the password.
func parse(url string) (*pgxpool.Config, error) {
	const form = "write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE"
	scheme, rest, _ := strings.Cut(url, "://")
	if scheme != "postgres" && scheme != "postgresql" {
		return nil, fmt.Errorf("%w: %s", ErrBadURL, form)
	}
	if at := strings.LastIndexByte(rest, '@'); at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, fmt.Errorf("%w: in a name or password, write @ as %%40, / as %%2F, ? as %%3F and # as %%23", ErrBadURL)
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("%w: %s, and check its parameters, the files they name and the PG* variables", ErrBadURL, form)
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if !strings.Contains(url, "pool_max_conns=") {
		config.MaxConns = 4 // By default it is one a core, and many workers would use up the server's.
	}
	if config.ConnConfig.RuntimeParams["application_name"] == "" {
		config.ConnConfig.RuntimeParams["application_name"] = "forage"
	}
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		// Every statement goes by an index. A plan made while a table was small must not say otherwise.
		_, err := conn.Exec(ctx, `SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
			SET plan_cache_mode = force_generic_plan; SET lock_timeout = '1s'`)
		return err
	}
	return config, nil
}

// Close ends the calls that are waiting for the database.
func (b *backend) Close() error {
	if b.closed.Err() != nil {
		return nil
	}
	b.close()
	b.turn <- struct{}{}
	defer func() { <-b.turn }()
	if b.updates > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_, _ = b.pool.Exec(ctx, `DELETE FROM forage.writers WHERE process = $1`, b.process) // If it stays, it does no harm.
	}
	b.pool.Close()
	return nil
}
