package postgres

import (
	"bytes"
	"context"
	"slices"

	"github.com/forage/forage/store/internal/kv"
)

// maxStatement is about the most bytes of rows in one statement, far below the protocol's limit of a gigabyte.
const maxStatement = 32 << 20

func tableName(key []byte) string { return "forage." + kv.Table(key[0]).String() }

func (b *backend) View(ctx context.Context, read func(kv.Reader) error) error {
	return b.retry(ctx, func(s *session) error {
		s.queue(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`)
		if err := read(s); err != nil {
			return err
		}
		s.queue(`COMMIT`)
		_ = s.send() // What was read is true whether or not this arrives.
		return nil
	})
}

// Update numbers each update and records the number with its rows. When the answer to a commit is lost,
// the next try learns from that record whether it took effect.
func (b *backend) Update(ctx context.Context, change func(kv.Tx) (kv.Changes, error)) error {
	select {
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	b.updates++
	inDoubt := false
	return b.retry(ctx, func(s *session) error {
		s.queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
		s.queue(`SELECT set_config('idle_in_transaction_session_timeout', '` + stall + `', true), pg_advisory_xact_lock(` + writerLock + `)`)
		done := false
		if inDoubt {
			scan(s.queue(`SELECT EXISTS (SELECT FROM forage.writers WHERE process = $1 AND last_update = $2)`, b.process, b.updates), &done)
			if err := s.send(); err != nil {
				return err
			}
		}
		if !done {
			changes, err := change(tx{s, b})
			if err != nil {
				return err
			}
			b.write(s, changes)
			inDoubt = true
		}
		s.queue(`COMMIT`)
		return s.send()
	})
}

func (b *backend) write(s *session, changes kv.Changes) {
	if len(changes.Rows) == 0 {
		return
	}
	rows := changes.Rows
	slices.SortFunc(rows, func(a, b kv.Row) int { return bytes.Compare(a.Key, b.Key) })
	for len(rows) > 0 {
		n := 0
		for size := 0; n < len(rows) && rows[n].Key[0] == rows[0].Key[0] && size < maxStatement; n++ {
			size += len(rows[n].Key) + len(rows[n].Value)
		}
		s.writeTable(rows[:n])
		rows = rows[n:]
	}
	s.post(changes.Offers, b.token(changes.Worker))
	s.queue(`INSERT INTO forage.writers VALUES ($1, $2) ON CONFLICT (process) DO UPDATE SET last_update = $2`, b.process, b.updates)
}

func (s *session) writeTable(rows []kv.Row) {
	var gone, keys, values [][]byte
	for _, row := range rows {
		if len(row.Value) == 0 {
			gone = append(gone, row.Key)
		} else {
			keys, values = append(keys, row.Key), append(values, row.Value)
		}
	}
	table := tableName(rows[0].Key)
	if gone != nil {
		s.queue(`DELETE FROM `+table+` WHERE key = ANY($1)`, gone)
	}
	if keys != nil {
		s.queue(`INSERT INTO `+table+` SELECT * FROM unnest($1::bytea[], $2::bytea[])
			ON CONFLICT (key) DO UPDATE SET value = excluded.value`, keys, values)
	}
}

func (s *session) Get(keys [][]byte) ([][]byte, error) {
	var byTable [kv.LastTable + 1][][]byte
	for _, key := range keys {
		byTable[key[0]] = append(byTable[key[0]], key)
	}
	found := make(map[string][]byte, len(keys))
	for _, keys := range byTable {
		if keys != nil {
			var row kv.Row
			query := s.queue(`SELECT key, value FROM `+tableName(keys[0])+` WHERE key = ANY($1)`, keys)
			forEach(query, []any{&row.Key, &row.Value}, func() { found[string(row.Key)] = row.Value })
		}
	}
	if err := s.send(); err != nil {
		return nil, err
	}
	values := make([][]byte, len(keys))
	for i, key := range keys {
		values[i] = found[string(key)]
	}
	return values, nil
}

func (s *session) Scan(ranges []kv.Range) ([][]kv.Row, error) {
	found := make([][]kv.Row, len(ranges))
	for i, r := range ranges {
		var row kv.Row
		query := s.queue(`SELECT key, value FROM `+tableName(r.Prefix)+` WHERE key >= $1 AND key < $2 ORDER BY key LIMIT $3`,
			r.Start(), pastPrefix(r.Prefix), r.Limit)
		forEach(query, []any{&row.Key, &row.Value}, func() { found[i] = append(found[i], row) })
	}
	return found, s.send()
}

// pastPrefix is the least key above all that start with prefix. No table's byte is 0xff, so there is one.
func pastPrefix(prefix []byte) []byte {
	past := bytes.Clone(prefix)
	for past[len(past)-1] == 0xff {
		past = past[:len(past)-1]
	}
	past[len(past)-1]++
	return past
}
