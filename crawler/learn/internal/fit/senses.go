package main

import (
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/learn/internal/sense"
)

// senses holds the vectors of the pages that any crawl has fetched. Encoding them would otherwise be most of a fit's time.
type senses struct {
	lock   sync.RWMutex
	byText map[uint64][]byte
	added  bool
}

func (s *senses) of(encoder *vectors.Encoder, text string) []byte {
	key := xxhash.Sum64String(encoder.Fingerprint()) ^ xxhash.Sum64String(text) + sense.Tokens
	s.lock.RLock()
	stored := s.byText[key]
	s.lock.RUnlock()
	if stored == nil {
		stored = sense.Encode(encoder, text)
		s.lock.Lock()
		defer s.lock.Unlock()
		s.byText[key], s.added = stored, true
	}
	return stored
}

// load reads a value that save wrote. It leaves the value alone if there is no such file.
func load[T any](path string, value *T) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	return gob.NewDecoder(file).Decode(value)
}

func save[T any](path string, value T) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(file).Encode(value), file.Close())
}
