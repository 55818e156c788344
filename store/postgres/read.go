package postgres

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"

	"github.com/forage/forage/store"
	"github.com/forage/forage/store/internal/kv"
)

// part is a row as it was read, or one lane's part of a row that is kv.Summed.
type part struct {
	lane, version int32
	value         []byte
}

// total gives the value of a row that has these parts, or nil.
func total(key []byte, parts []part) []byte {
	switch len(parts) {
	case 0:
		return nil
	case 1:
		return parts[0].value
	}
	values := make([][]byte, len(parts))
	for i := range parts {
		values[i] = parts[i].value
	}
	return store.Rows{}.Sum(key, nil, values...)
}

func (b *backend) View(ctx context.Context, read func(kv.Reader) error) error {
	return b.retry(ctx, func(s *session) error {
		s.begin(`REPEATABLE READ READ ONLY`)
		if err := read(s); err != nil {
			return err
		}
		s.queue(`COMMIT`) // What was read is true whether or not this arrives, so nobody waits for it.
		return nil
	})
}

func selectFrom(table kv.Table) string {
	if inParts(table) {
		return `SELECT key, lane, version, value FROM ` + tableName(table)
	}
	return `SELECT key, 0, version, value FROM ` + tableName(table)
}

// collect has the parts that a statement selects put into found, and their keys, each once, appended to keys.
func (s *session) collect(found map[string][]part, keys *[][]byte, sql string, args ...any) {
	var key []byte
	var p part
	forEach(s.queue(sql, args...), []any{&key, &p.lane, &p.version, &p.value}, func() {
		if keys != nil && found[string(key)] == nil {
			*keys = append(*keys, key)
		}
		found[string(key)] = append(found[string(key)], p)
	})
}

func (s *session) Get(keys [][]byte) ([][]byte, error) {
	var byTable [kv.LastTable + 1][][]byte
	for _, key := range keys {
		byTable[key[0]] = append(byTable[key[0]], key)
	}
	found := make(map[string][]part, len(keys))
	for table, keys := range byTable {
		if keys != nil {
			s.collect(found, nil, selectFrom(kv.Table(table))+` WHERE key = ANY($1)`, keys)
		}
	}
	if err := s.send(); err != nil {
		return nil, err
	}
	values := make([][]byte, len(keys))
	for i, key := range keys {
		values[i] = total(key, found[string(key)])
		s.note(key, found[string(key)])
	}
	return values, nil
}

// note keeps what an update first saw of a row.
func (s *session) note(key []byte, parts []part) {
	if _, seen := s.seen[string(key)]; s.seen != nil && !seen {
		s.seen[string(key)] = parts
	}
}

// firstTaken is the key of the first page number, within the range and below some page's, that an update had locked
// and had not ended when the snapshot was taken. A row's xmax is the low 32 bits of its last locker's id.
var firstTaken = fmt.Sprintf(`(
	SELECT '\x%02x'::bytea || int8send(n)
	FROM forage.numbers, (SELECT s, pg_snapshot_xmax(s)::text::bigint AS now FROM pg_current_snapshot() s) snapshot
	WHERE n > $4 AND n < (SELECT forage.number_of(key) FROM forage.kv_pages ORDER BY key DESC LIMIT 1) AND xmax <> 0
		AND NOT pg_visible_in_snapshot((now + ((xmax::text::bigint - now + 2147483648) & 4294967295) - 2147483648)::text::xid8, s)
	ORDER BY n LIMIT 1)`, byte(kv.Pages))

func (s *session) Scan(ranges []kv.Range) ([][]kv.Row, error) {
	found, keys := make([]map[string][]part, len(ranges)), make([][][]byte, len(ranges))
	for i, r := range ranges {
		table, args := kv.Table(r.Prefix[0]), []any{r.Start(), pastPrefix(r.Prefix), r.Limit}
		where := ` WHERE key >= $1 AND key < $2 ORDER BY key LIMIT $3`
		if inParts(table) {
			where = ` WHERE key = ANY(ARRAY(SELECT DISTINCT key FROM ` + tableName(table) + where + `)) ORDER BY key`
		} else if r.Settled {
			where = ` WHERE key >= $1 AND key < least($2, ` + firstTaken + `) ORDER BY key LIMIT $3`
			args = append(args, numberOf(r.Start()))
		}
		found[i] = map[string][]part{}
		s.collect(found[i], &keys[i], selectFrom(table)+where, args...)
	}
	if err := s.send(); err != nil {
		return nil, err
	}
	rows := make([][]kv.Row, len(ranges))
	for i := range ranges {
		for _, key := range keys[i] {
			rows[i] = append(rows[i], kv.Row{Key: key, Value: total(key, found[i][string(key)])})
		}
	}
	return rows, nil
}

// numberOf gives the number that follows the table in a key.
func numberOf(key []byte) int64 { return int64(binary.BigEndian.Uint64(key[1:])) }

// pastPrefix is the least key above all that start with prefix. No table's byte is 0xff, so there is one.
func pastPrefix(prefix []byte) []byte {
	past := bytes.Clone(prefix)
	for past[len(past)-1] == 0xff {
		past = past[:len(past)-1]
	}
	past[len(past)-1]++
	return past
}

func keysOf(rows []kv.Row) [][]byte {
	keys := make([][]byte, len(rows))
	for i, row := range rows {
		keys[i] = row.Key
	}
	return keys
}
