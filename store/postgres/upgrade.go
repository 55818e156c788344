package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/forage/forage/store/internal/kv"
)

var errOldWorkers = errors.New("its crawl needs an upgrade, and workers of an older Forage are at work on it; stop them, " +
	"and if they were killed, wait 15 seconds")

// upgrade turns format 1 into today's. It is one transaction, so a kill undoes it. An older Forage that still has the
// crawl open fails at its next statement, since no table has the name and the columns that it knew.
func upgrade(ctx context.Context, tx pgx.Tx) error {
	// Its writers took turns under this lock.
	if _, err := tx.Exec(ctx, fmt.Sprintf(`SELECT pg_advisory_xact_lock(%d, 2); LOCK forage.workers`, lockClass)); err != nil {
		return err
	}
	if err := refuseOldWorkers(ctx, tx); err != nil {
		return err
	}
	var sql strings.Builder
	for table := kv.FirstTable; table <= kv.Model; table++ {
		fmt.Fprintf(&sql, "ALTER TABLE forage.%[1]s RENAME TO kv_%[1]s; ALTER INDEX forage.%[1]s_pkey RENAME TO kv_%[1]s_pkey;\n", table)
	}
	fmt.Fprintf(&sql, `
		DROP TABLE forage.workers, forage.writers;
		UPDATE forage.leases SET %s, abandoned = true WHERE holder IS NOT NULL;
		UPDATE forage.format SET version = %d;
		SET LOCAL enable_seqscan = off;`, vacate, kv.Format)
	if _, err := tx.Exec(ctx, sql.String()+plainTable(kv.Letters)+plainTable(kv.Due)+additions()); err != nil {
		return err
	}
	for table := range typedTables {
		if err := fillColumns(&session{ctx: ctx, conn: tx.Conn()}, table); err != nil {
			return err
		}
	}
	return nil
}

// upgradeFromTwo adds the table of what is due. The rows of format 2 are read as they are.
func upgradeFromTwo(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, `LOCK forage.workers`); err != nil {
		return err
	}
	if err := refuseOldWorkers(ctx, tx); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, plainTable(kv.Due)+fmt.Sprintf(`
		ALTER TABLE %s ADD version integer NOT NULL DEFAULT 1;
		UPDATE forage.format SET version = %d`, tableName(kv.Due), kv.Format))
	return err
}

func refuseOldWorkers(ctx context.Context, tx pgx.Tx) error {
	var working bool
	err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM forage.workers WHERE seen >= clock_timestamp() - $1::interval)`, kv.Term).Scan(&working)
	if err == nil && working {
		return errOldWorkers
	}
	return err
}

// fillColumns sets the typed columns of a table from its packed values.
func fillColumns(s *session, table kv.Table) error {
	t := typedTables[table]
	update := fmt.Sprintf(`UPDATE %s t SET version = 1 %s FROM unnest($1::bytea[] %s) AS u (key %s) WHERE t.key = u.key`,
		tableName(table), t.each("NAME = u.NAME::TYPE", 0), t.each("ARRAY", 1), t.each("NAME", 0))
	for next := (kv.Range{Prefix: []byte{byte(table)}, Limit: 2048}); ; {
		found, err := s.Scan([]kv.Range{next})
		if err != nil || len(found[0]) == 0 {
			return err
		}
		keys := keysOf(found[0])
		s.queue(update, append([]any{keys}, t.arrays(s.conn, found[0])...)...) // It goes with the next read.
		next.From = kv.After(keys[len(keys)-1])
	}
}
