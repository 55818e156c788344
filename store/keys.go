package store

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/forage/forage/store/internal/kv"
)

// The rows of the Meta table.
const (
	metaCounts  = "counts"
	metaModel   = "model"
	metaCopying = "copying"
)

func numberKey[N ~uint64](table kv.Table, n N) []byte {
	return binary.BigEndian.AppendUint64(append(make([]byte, 0, 9), byte(table)), uint64(n))
}

func nameKey(table kv.Table, name string) []byte { return append([]byte{byte(table)}, name...) }

// hashKey keeps the key of a host or site short, whatever its name.
func hashKey(table kv.Table, name string) []byte { return numberKey(table, xxhash.Sum64String(name)) }

// lastID is the id that a key ends with.
func lastID(key []byte) ID { return ID(binary.BigEndian.Uint64(key[len(key)-8:])) }

// queueKey sorts a host's links best first, then shallowest first. The bits of floats above zero sort as they do.
func queueKey(host string, score float32, depth int, id ID) []byte {
	key := append(make([]byte, 0, kv.QueueKeySize), byte(kv.Queue))
	key = binary.BigEndian.AppendUint64(key, xxhash.Sum64String(host))
	key = binary.BigEndian.AppendUint32(key, ^math.Float32bits(score))
	key = binary.BigEndian.AppendUint16(key, uint16(min(depth, math.MaxUint16)))
	return binary.BigEndian.AppendUint64(key, uint64(id))
}

func queueScore(key []byte) float32 {
	return math.Float32frombits(^binary.BigEndian.Uint32(key[kv.QueuePrefixSize:]))
}

// dueKey sorts links by when they are due, in Unix milliseconds.
func dueKey(due int64, id ID) []byte {
	return binary.BigEndian.AppendUint64(numberKey(kv.Due, uint64(due)), uint64(id))
}

func dueTime(key []byte) time.Time { return time.UnixMilli(int64(binary.BigEndian.Uint64(key[1:]))) }

// above selects the rows of a table keyed by number whose number is above n.
func above[N ~uint64](table kv.Table, n N, limit int) kv.Range {
	return kv.Range{Prefix: []byte{byte(table)}, From: kv.After(numberKey(table, n)), Limit: limit}
}
