package embedding

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// receipt has the CRC-32 of each file of a snapshot, taken when the file matched the hub's checksum. It is compared
// at every opening, since that is several times quicker than SHA-256, and needs no hub.
type receipt map[string]uint32

// DamagedError says that a file in the cache is not what was downloaded.
type DamagedError struct{ Name, File string }

func (e *DamagedError) Error() string {
	return fmt.Sprintf("the cached %s of %s is damaged", e.File, e.Name)
}

func (c cache) receiptPath(repo, commit string) string {
	return c.path(repo, ".forage-"+commit+".json")
}

// keep writes the receipt of a snapshot whose files have just been checked. It also gives the snapshot a ref of its
// own: "hf cache prune" deletes those that have none, and main may move on while a crawl still uses this one.
func (c cache) keep(repo string, r release) error {
	sums := receipt{}
	for _, f := range r.files {
		sum, err := checksum(filepath.Join(c.snapshot(repo, r.commit), f.name))
		if err != nil {
			return err
		}
		sums[f.name] = sum
	}
	if err := c.putRef(source{repo: repo, revision: "forage-" + r.commit}, r.commit); err != nil {
		return err
	}
	return c.write(repo, c.receiptPath(repo, r.commit), func(part *os.File) error { return json.NewEncoder(part).Encode(sums) })
}

// verify checks a snapshot. One that is not pinned and has no receipt, because another program fetched it, passes.
func (c cache) verify(s source) error {
	dir := c.snapshot(s.repo, s.revision)
	var sums receipt
	if data, err := os.ReadFile(c.receiptPath(s.repo, s.revision)); err == nil {
		_ = json.Unmarshal(data, &sums) // A damaged receipt is as none.
	}
	changed := sums.firstChanged(dir)
	switch {
	case len(sums) > 0 && changed == "":
		return nil
	case s.isPinned():
		return c.verifyPinned(s)
	case changed != "":
		return &DamagedError{s.String(), changed}
	}
	return nil
}

func (c cache) verifyPinned(s source) error {
	for _, f := range pinned[s.repo].files {
		if !f.isAt(filepath.Join(c.snapshot(s.repo, s.revision), f.name)) {
			return &DamagedError{s.String(), f.name}
		}
	}
	_ = c.keep(s.repo, pinned[s.repo]) // The cache may be read-only.
	return nil
}

func (r receipt) firstChanged(dir string) string {
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if sum, err := checksum(filepath.Join(dir, name)); err != nil || sum != r[name] {
			return name
		}
	}
	return ""
}

func checksum(path string) (uint32, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, file)
	return sum.Sum32(), err
}
