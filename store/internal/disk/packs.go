package disk

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/forage/forage/store/internal/kv"
	"github.com/forage/forage/store/internal/wire"
)

// packedTables have large values that are read whole and seldom replaced. Those go to packs, and Badger keeps only
// where they are, so that its compactions never copy them.
var packedTables = []kv.Table{kv.Examples, kv.Features, kv.Responses, kv.Model}

func isPacked(table kv.Table) bool { return slices.Contains(packedTables, table) }

// A pack is a file of records that is only appended to. A record is the lengths of its key (2 bytes) and its value
// (4), the key, the value, and the checksum of those two.
const (
	packSize     = 64 << 20
	packName     = "%06d.pack"
	recordHeader = 2 + 4
)

// place is where a record is.
type place struct {
	pack         int
	offset, size int64
	replacedAt   uint64 // the version at which the value took the place of another, or 0; moving it does not change this
}

func (p place) encode() []byte {
	var w wire.Writer
	w.Int(p.pack)
	w.Int(int(p.offset))
	w.Int(int(p.size))
	w.Int(int(p.replacedAt))
	return w
}

func readPlace(value []byte) place {
	r := wire.Read(value)
	return place{pack: r.Int(), offset: int64(r.Int()), size: int64(r.Int()), replacedAt: uint64(r.Int())}
}

// packs is the packs of a folder. Anyone may read and sync; appending, flushing and rotating are for the writer.
type packs struct {
	dir   string
	fsync func(*os.File) error

	last   int   // the highest number of a pack
	end    int64 // of that pack, or packSize if it takes no more
	total  int64 // bytes in all packs
	buffer *bufio.Writer

	mu   sync.Mutex // guards file and full
	file *os.File   // the last pack, once it has been written to
	full []*os.File // earlier ones, until the next sync; a commit does not wait for that
}

// openPacks goes on with the last pack only if it ends where it was last synced, so that no record follows a torn one.
func openPacks(dir string, synced place, fsync func(*os.File) error) (*packs, error) {
	p := &packs{dir: dir, fsync: fsync, last: synced.pack, end: packSize, buffer: bufio.NewWriterSize(nil, 256<<10)}
	sizes, err := p.sizes()
	for n, size := range sizes {
		p.last = max(p.last, n)
		p.total += size
	}
	if size, found := sizes[p.last]; found && p.last == synced.pack && size == synced.offset {
		p.end = size
	}
	return p, err
}

func (p *packs) path(n int) string { return filepath.Join(p.dir, fmt.Sprintf(packName, n)) }

func (p *packs) sizes() (map[int]int64, error) {
	entries, err := os.ReadDir(p.dir)
	if err != nil {
		return nil, unlessMissing(err)
	}
	sizes := map[int]int64{}
	for _, entry := range entries {
		var n int
		if _, err := fmt.Sscanf(entry.Name(), "%d.pack", &n); err != nil || entry.Name() != fmt.Sprintf(packName, n) {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			return nil, err
		}
		sizes[n] = info.Size()
	}
	return sizes, nil
}

// append adds a record, which can be read after flush.
func (p *packs) append(row kv.Row) (place, error) {
	if p.file == nil || p.end >= packSize {
		if err := p.openLast(); err != nil {
			return place{}, err
		}
	}
	at := place{pack: p.last, offset: p.end, size: int64(recordHeader + len(row.Key) + len(row.Value) + crc32.Size)}
	header := binary.LittleEndian.AppendUint16(nil, uint16(len(row.Key)))
	header = binary.LittleEndian.AppendUint32(header, uint32(len(row.Value)))
	sum := binary.LittleEndian.AppendUint32(nil, checksum(row.Key, row.Value))
	for _, part := range [][]byte{header, row.Key, row.Value, sum} {
		_, _ = p.buffer.Write(part) // The buffer keeps its error for flush.
	}
	p.end += at.size
	p.total += at.size
	return at, nil
}

// openLast opens the pack to append to, which is a new one if the last is full.
func (p *packs) openLast() error {
	if err := p.flush(); err != nil {
		return err
	}
	if p.end >= packSize {
		p.last++
		p.end = 0
	}
	if err := os.MkdirAll(p.dir, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(p.path(p.last), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.file != nil {
		p.full = append(p.full, p.file)
	}
	p.file = file
	p.buffer.Reset(file)
	return errors.Join(syncDir(p.dir), syncDir(filepath.Dir(p.dir)))
}

// flush gives up on a pack that could not be written, since its end is then unknown.
func (p *packs) flush() error {
	err := p.buffer.Flush()
	if err != nil {
		p.buffer.Reset(p.file)
		p.end = packSize
	}
	return err
}

func (p *packs) sync() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, file := range p.full {
		err = errors.Join(err, p.fsync(file), file.Close())
	}
	p.full = nil
	if p.file == nil {
		return err
	}
	return errors.Join(err, p.fsync(p.file))
}

func (p *packs) close() error {
	if p.file == nil {
		return nil
	}
	err := errors.Join(p.flush(), p.sync())
	p.mu.Lock()
	defer p.mu.Unlock()
	err = errors.Join(err, p.file.Close())
	p.file = nil
	return err
}

// packReader reads records with one pack open at a time, since a large crawl has more than a process may keep open.
type packReader struct {
	packs *packs
	pack  int
	file  *os.File // nil if none is open
}

func (r *packReader) close() {
	if r.file != nil {
		_ = r.file.Close() // It was only read.
		r.file = nil
	}
}

// read gives a record's value, or kv.Lost.
func (r *packReader) read(key []byte, at place) ([]byte, error) {
	if r.file == nil || r.pack != at.pack {
		r.close()
		file, err := os.Open(r.packs.path(at.pack))
		if errors.Is(err, fs.ErrNotExist) {
			return kv.Lost(), nil
		} else if err != nil {
			return nil, err
		}
		r.pack, r.file = at.pack, file
	}
	record := make([]byte, at.size)
	if _, err := r.file.ReadAt(record, at.offset); isUnreadable(err) {
		return kv.Lost(), nil
	} else if err != nil {
		return nil, err
	}
	stored, value, ok := splitRecord(record)
	if !ok || !bytes.Equal(stored, key) {
		return kv.Lost(), nil
	}
	return value, nil
}

// read is for a lone record.
func (p *packs) read(key []byte, at place) ([]byte, error) {
	r := packReader{packs: p}
	defer r.close()
	return r.read(key, at)
}

// isUnreadable tells a file that is cut short, or on a bad sector, from an error that may pass.
func isUnreadable(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, syscall.EIO) }

func recordSize(header []byte) int {
	return recordHeader + int(binary.LittleEndian.Uint16(header)) + int(binary.LittleEndian.Uint32(header[2:])) + crc32.Size
}

func splitRecord(record []byte) (key, value []byte, ok bool) {
	if len(record) < recordHeader || recordSize(record) != len(record) {
		return nil, nil, false
	}
	split, end := recordHeader+int(binary.LittleEndian.Uint16(record)), len(record)-crc32.Size
	key, value = record[recordHeader:split], record[split:end:end]
	return key, value, len(key) > 0 && checksum(key, value) == binary.LittleEndian.Uint32(record[end:])
}

// newest gives the place of the last whole record of each key. It reads a pack up to its first bad record.
func (p *packs) newest() (map[string]place, error) {
	sizes, err := p.sizes()
	if err != nil {
		return nil, err
	}
	places := map[string]place{}
	for n := range sizes {
		data, err := os.ReadFile(p.path(n))
		if err != nil && !isUnreadable(err) {
			return nil, err
		}
		for offset := 0; offset+recordHeader <= len(data); {
			record := data[offset:min(offset+recordSize(data[offset:]), len(data))]
			key, _, ok := splitRecord(record)
			if !ok {
				break
			}
			if n >= places[string(key)].pack {
				places[string(key)] = place{pack: n, offset: int64(offset), size: int64(len(record))}
			}
			offset += len(record)
		}
	}
	return places, nil
}
