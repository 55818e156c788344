package store

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/forage/forage/store/internal/kv"
)

// NoteSwap is a change to a note that holds only if the note is still as it was read.
type NoteSwap struct {
	Name     string
	Old, New []byte
}

func (c *crawl) Note(ctx context.Context, name string) ([]byte, error) {
	return view(ctx, c, func(t *txn) []byte { return bytes.Clone(t.getOne(nameKey(kv.Notes, name))) })
}

func (c *crawl) PutNote(ctx context.Context, name string, value []byte) error {
	return c.update(ctx, func(t *txn) {
		if !bytes.Equal(t.getOne(nameKey(kv.Notes, name)), value) {
			t.setNote(name, value)
		}
	})
}

func (c *crawl) SwapNote(ctx context.Context, swap NoteSwap) (swapped bool, err error) {
	err = c.update(ctx, func(t *txn) {
		swapped = bytes.Equal(t.getOne(nameKey(kv.Notes, swap.Name)), swap.Old)
		if swapped {
			t.setNote(swap.Name, swap.New)
		}
	})
	return swapped, err
}

func (t *txn) setNote(name string, value []byte) {
	t.out.set(nameKey(kv.Notes, name), value)
	t.out.Durable = true
	t.editCounts().Noted++
}

// ReadNote reads a note that holds JSON. One that is absent gives the zero value.
func ReadNote[T any](ctx context.Context, records Records, name string) (T, error) {
	value, _, err := readNote[T](ctx, records, name)
	return value, err
}

func readNote[T any](ctx context.Context, records Records, name string) (value T, data []byte, err error) {
	data, err = records.Note(ctx, name)
	if err == nil && len(data) > 0 {
		err = json.Unmarshal(data, &value)
	}
	if err != nil {
		err = fmt.Errorf("reading the crawl's %s: %w", name, err)
	}
	return value, data, err
}

// EditNote changes a note that holds JSON, and gives its new value. No other process's edit is lost: if one comes in
// between, change is called again.
func EditNote[T any](ctx context.Context, records Records, name string, change func(*T)) (T, error) {
	for {
		value, old, err := readNote[T](ctx, records, name)
		if err != nil {
			return value, err
		}
		change(&value)
		data, err := json.Marshal(value)
		done := bytes.Equal(data, old)
		if err == nil && !done {
			done, err = records.SwapNote(ctx, NoteSwap{Name: name, Old: old, New: data})
		}
		if err != nil {
			return value, fmt.Errorf("saving the crawl's %s: %w", name, err)
		}
		if done {
			return value, nil
		}
	}
}
