package disk

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"os"
	"slices"

	"github.com/dgraph-io/badger/v4/fb"
	"github.com/dgraph-io/badger/v4/pb"
	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/badger/v4/y"
	"google.golang.org/protobuf/proto"
)

// This file reads Badger's tables without Badger, which trusts a length before it checks it and so panics on damage.
// A table is blocks, then their index and its length, then the index's checksum and its length. A block is entries,
// then their offsets and their number, then a checksum and its length.

// tableFile is what a table was found to hold.
type tableFile struct {
	readable bool   // its index is whole
	version  uint64 // the highest of its rows
	holes    []hole
}

// hole is the keys that a damaged block may have held, both ends included.
type hole struct {
	from, to []byte // to is nil if the block was the table's last
	version  uint64 // no row of it was newer
}

func (h hole) reaches(key []byte) bool { return h.to == nil || bytes.Compare(key, h.to) <= 0 }

// cutTail splits data that ends with a part and that part's length.
func cutTail(data []byte) (rest, tail []byte) {
	end := len(data) - 4
	if end < 0 || int64(binary.BigEndian.Uint32(data[end:])) > int64(end) {
		return nil, nil
	}
	start := end - int(binary.BigEndian.Uint32(data[end:]))
	return data[:start], data[start:end]
}

func sumHolds(data, sum []byte) bool {
	var stored pb.Checksum
	if len(data) == 0 || proto.Unmarshal(sum, &stored) != nil {
		return false
	}
	return stored.Algo == pb.Checksum_CRC32C && stored.Sum == uint64(crc32.Checksum(data, castagnoli))
}

// readTable checks a table, and calls use with each whole block.
func readTable(data []byte, use func(block []byte)) tableFile {
	rest, sum := cutTail(data)
	blocks, raw := cutTail(rest)
	if !sumHolds(raw, sum) {
		return tableFile{}
	}
	index := fb.GetRootAsTableIndex(raw, 0)
	found := tableFile{readable: true, version: index.MaxVersion()}
	var at fb.BlockOffset
	for i := range index.OffsetsLength() {
		index.Offsets(&at, i)
		end := min(int(at.Offset())+int(at.Len()), len(blocks))
		if block, sum := cutTail(blocks[min(int(at.Offset()), end):end]); sumHolds(block, sum) {
			use(block)
			continue
		}
		h := hole{from: slices.Clone(y.ParseKey(at.KeyBytes())), version: found.version}
		if i+1 < index.OffsetsLength() {
			index.Offsets(&at, i+1)
			h.to = slices.Clone(y.ParseKey(at.KeyBytes()))
		}
		found.holes = append(found.holes, h)
	}
	return found
}

// checkTable reads a table through a buffer, which one call leaves to the next.
func checkTable(path string, buffer *bytes.Buffer) (tableFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return tableFile{}, unlessMissing(err)
	}
	defer file.Close()
	buffer.Reset()
	if info, err := file.Stat(); err == nil {
		buffer.Grow(int(info.Size()) + bytes.MinRead)
	}
	if _, err := buffer.ReadFrom(file); err != nil && !isUnreadable(err) {
		return tableFile{}, err
	}
	return readTable(buffer.Bytes(), func([]byte) {}), nil
}

// healTable gives a table of the whole blocks of another, or nil if there are none.
func healTable(data []byte) []byte {
	defaults := tuned("")
	builder := table.NewTableBuilder(table.Options{
		TableSize: uint64(len(data)), BlockSize: defaults.BlockSize, BloomFalsePositive: defaults.BloomFalsePositive,
	})
	defer builder.Close()
	readTable(data, func(block []byte) {
		count := int(binary.BigEndian.Uint32(block[len(block)-4:]))
		entries, offsets := block[:len(block)-4-4*count], block[len(block)-4-4*count:]
		var first []byte
		for i := range count {
			entry := entries
			if i+1 < count {
				entry = entries[:binary.NativeEndian.Uint32(offsets[4*i+4:])]
			}
			entry = entry[binary.NativeEndian.Uint32(offsets[4*i:]):]
			// An entry has how much of its key is that of the block's first, the length of the rest, the rest and the value.
			shared, own := binary.NativeEndian.Uint16(entry), int(binary.NativeEndian.Uint16(entry[2:]))
			key := slices.Concat(first[:shared], entry[4:4+own])
			if i == 0 {
				first = key
			}
			var value y.ValueStruct
			value.Decode(entry[4+own:])
			builder.Add(key, value, 0)
		}
	})
	return builder.Finish()
}
