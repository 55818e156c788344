package postgres

import (
	"context"
	_ "embed" // for views
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/forage/forage/store/internal/kv"
)

// lockClass is in every advisory lock. It spells "fora".
const lockClass = 1718579809

//go:embed views.sql
var views string

func tableName(table kv.Table) string { return "forage.kv_" + table.String() }

// inParts reports whether a table has rows that are kv.Summed. Those have a part for each lane that added to them.
func inParts(table kv.Table) bool { return table == kv.Meta || table == kv.Sites }

// leasesTable is as format 1 had it. Names are bytes, since text cannot hold every string.
const leasesTable = `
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
`

// coordination is the rest of the tables beside those of package kv.
const coordination = `
CREATE TABLE forage.workers (
	token   text PRIMARY KEY,
	name    bytea NOT NULL,
	since   timestamptz NOT NULL,
	seen    timestamptz NOT NULL,
	best    real NOT NULL,
	address integer NOT NULL,
	servers bytea,
	held    integer NOT NULL DEFAULT 0, -- hosts, at its last heartbeat,
	queued  integer NOT NULL DEFAULT 0  -- and those of them with queued links
);
CREATE TABLE forage.writers (
	address     integer,
	slot        integer,
	last_update bigint NOT NULL,
	PRIMARY KEY (address, slot)
);
-- An update locks the first lane that is free, and adds to that lane's part of each count. Lane 0 is for exact ones.
CREATE TABLE forage.lanes (lane integer PRIMARY KEY);
INSERT INTO forage.lanes SELECT generate_series(1, 1024);
-- Each number up to the last one minted is a page's, or is here.
CREATE TABLE forage.numbers (n bigint PRIMARY KEY);
CREATE TABLE forage.minted AS SELECT count(*) AS n FROM forage.kv_pages;

CREATE FUNCTION forage.expect(unchanged boolean) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
	IF NOT unchanged THEN
		RAISE serialization_failure USING MESSAGE = 'another update came first, so this one will run again';
	END IF;
END $$;

ALTER TABLE forage.kv_features  ALTER value SET STORAGE EXTERNAL; -- compressed already
ALTER TABLE forage.kv_responses ALTER value SET STORAGE EXTERNAL;
ALTER TABLE forage.kv_letters   ALTER value SET STORAGE EXTERNAL; -- soon gone
ALTER TABLE forage.kv_links SET (fillfactor = 85);
ALTER TABLE forage.kv_queue SET (autovacuum_vacuum_scale_factor = 0.02);
`

// replicable lets a publication take the two tables that have one row and no key. PostgreSQL would refuse to update them.
const replicable = `
DO $$ DECLARE name regclass; BEGIN
	FOR name IN
		SELECT oid FROM pg_class WHERE relnamespace = 'forage'::regnamespace AND relname IN ('format', 'minted') AND relreplident = 'd'
			AND pg_has_role(relowner, 'USAGE') AND current_setting('transaction_read_only') = 'off'
	LOOP
		EXECUTE format('ALTER TABLE %s REPLICA IDENTITY FULL', name);
	END LOOP;
END $$;
`

func plainTable(table kv.Table) string {
	return fmt.Sprintf("CREATE TABLE %s (key bytea PRIMARY KEY, value bytea NOT NULL);\n", tableName(table))
}

// schema is an empty crawl. It is made as an old one is upgraded, so that the two cannot differ.
func schema() string {
	var sql strings.Builder
	fmt.Fprintf(&sql, "CREATE TABLE forage.format AS SELECT %d AS version;\n", kv.Format)
	for table := kv.FirstTable; table <= kv.LastTable; table++ {
		sql.WriteString(plainTable(table))
	}
	return sql.String() + leasesTable + additions()
}

// additions is all that later formats add to plain tables of keys and values.
func additions() string {
	var sql strings.Builder
	for table := kv.FirstTable; table <= kv.LastTable; table++ {
		fmt.Fprintf(&sql, "ALTER TABLE %s ADD version integer NOT NULL DEFAULT 1", tableName(table))
		if inParts(table) {
			fmt.Fprintf(&sql, ", ADD lane integer NOT NULL DEFAULT 0, DROP CONSTRAINT kv_%s_pkey, ADD PRIMARY KEY (key, lane)", table)
		}
		sql.WriteString(typedTables[table].each("ADD NAME TYPE", 0) + ";\n")
	}
	return sql.String() + coordination + replicable + views
}

// schemaState is what a database has under the name forage.
type schemaState struct{ schemas, relations, version int }

func readSchema(ctx context.Context, tx pgx.Tx) (s schemaState, err error) {
	var formats int
	err = tx.QueryRow(ctx, `
		SELECT count(DISTINCT n.oid), count(c.oid), count(*) FILTER (WHERE c.relname = 'format')
		FROM pg_namespace n LEFT JOIN pg_class c ON c.relnamespace = n.oid WHERE n.nspname = 'forage'`,
	).Scan(&s.schemas, &s.relations, &formats)
	if err == nil && formats > 0 {
		err = tx.QueryRow(ctx, `SELECT version FROM forage.format`).Scan(&s.version)
	}
	return s, err
}

// settleSchema checks the schema's format, and creates or upgrades it in one transaction. Processes that start together take turns.
func (b *backend) settleSchema(ctx context.Context, conn *pgx.Conn, create bool) error {
	var refusal error
	err := pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, fmt.Sprintf(`SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = 0; SELECT pg_advisory_xact_lock(%d, 1)`, lockClass))
		if err != nil {
			return err
		}
		found, err := readSchema(ctx, tx)
		if err == nil && found.version > 0 && found.version <= kv.Format {
			_, err = tx.Exec(ctx, replicable)
		}
		switch {
		case err != nil || found.version == kv.Format:
		case found.version > kv.Format:
			refusal = fmt.Errorf("the crawl in %s %w (format %d; this one reads %d); upgrade Forage", b.place, kv.ErrNewerFormat, found.version, kv.Format)
		case found.version == 1:
			err = upgrade(ctx, tx)
		case found.version == 2:
			err = upgradeFromTwo(ctx, tx)
		case found.relations > 0:
			refusal = fmt.Errorf("the schema forage of %s %w; name another database", b.place, kv.ErrNotACrawl)
		case !create:
			refusal = fmt.Errorf("%s %w; start one with forage crawl --store", b.place, kv.ErrNoCrawl)
		case found.schemas > 0: // An administrator made it, for a user who may not.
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
