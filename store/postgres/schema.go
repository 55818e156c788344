package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/forage/forage/store/internal/kv"
)

// format is the version of the schema.
const format = 1

// The advisory locks. The first number spells "fora".
const (
	lockClass  = "1718579809"
	schemaLock = lockClass + ", 1"
	writerLock = lockClass + ", 2"
)

// coordination is the tables beside those of package kv. Names are bytes, since text cannot hold every string.
const coordination = `
CREATE TABLE forage.workers (
	token text PRIMARY KEY,
	name  bytea NOT NULL,
	since timestamptz NOT NULL,
	seen  timestamptz NOT NULL,
	best  real NOT NULL
);
CREATE TABLE forage.leases (
	host      bytea PRIMARY KEY,
	queued    boolean NOT NULL,
	best      real NOT NULL,
	failing   boolean NOT NULL,
	ready_at  timestamptz NOT NULL,
	holder    text,                           -- a worker's token
	abandoned boolean NOT NULL DEFAULT false,
	changed   boolean NOT NULL DEFAULT false, -- and the holder has yet to hear
	granted   bigint NOT NULL DEFAULT 0,      -- the holder's heartbeat that got it,
	told      bigint NOT NULL DEFAULT 0       -- and that last heard of a change, in case its answer is lost
) WITH (fillfactor = 50);
CREATE INDEX ON forage.leases (best DESC, host) WHERE holder IS NULL AND queued;
CREATE INDEX ON forage.leases (holder) WHERE holder IS NOT NULL;
CREATE TABLE forage.writers (
	process     text PRIMARY KEY,
	last_update bigint NOT NULL
);
ALTER TABLE forage.features  ALTER value SET STORAGE EXTERNAL; -- compressed already
ALTER TABLE forage.responses ALTER value SET STORAGE EXTERNAL;
ALTER TABLE forage.links SET (fillfactor = 85);
ALTER TABLE forage.queue SET (autovacuum_vacuum_scale_factor = 0.02);
`

func schema() string {
	var sql strings.Builder
	fmt.Fprintf(&sql, "CREATE TABLE forage.format AS SELECT %d AS version;\n", format)
	for table := kv.FirstTable; table <= kv.LastTable; table++ {
		fmt.Fprintf(&sql, "CREATE TABLE forage.%s (key bytea PRIMARY KEY, value bytea NOT NULL);\n", table)
	}
	return sql.String() + coordination
}

// settleSchema checks the schema's format, or creates it. Processes that start together take turns.
func (b *backend) settleSchema(ctx context.Context, create bool) error {
	var refusal error
	err := pgx.BeginTxFunc(ctx, b.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SET LOCAL lock_timeout = '1min'; SELECT pg_advisory_xact_lock(`+schemaLock+`)`); err != nil {
			return err
		}
		var schemas, relations, formats, version int
		err := tx.QueryRow(ctx, `
			SELECT count(DISTINCT n.oid), count(c.oid), count(*) FILTER (WHERE c.relname = 'format')
			FROM pg_namespace n LEFT JOIN pg_class c ON c.relnamespace = n.oid WHERE n.nspname = 'forage'`,
		).Scan(&schemas, &relations, &formats)
		if err == nil && formats > 0 {
			err = tx.QueryRow(ctx, `SELECT version FROM forage.format`).Scan(&version)
		}
		switch {
		case err != nil || version == format:
		case version > format:
			refusal = fmt.Errorf("the crawl in %s %w (format %d; this one reads %d); upgrade Forage", b.place, kv.ErrNewerFormat, version, format)
		case relations > 0:
			refusal = fmt.Errorf("the schema forage of %s %w; name another database", b.place, kv.ErrNotACrawl)
		case !create:
			refusal = fmt.Errorf("%s %w; start one with forage crawl --store", b.place, kv.ErrNoCrawl)
		case schemas > 0: // An administrator made it, for a user who may not.
			_, err = tx.Exec(ctx, schema())
		default:
			_, err = tx.Exec(ctx, "CREATE SCHEMA forage;\n"+schema())
		}
		return err
	})
	if err != nil {
		return b.explain(err)
	}
	return refusal
}
