package main

import (
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"
)

func TestAPipeIsGivenUpOnlyWhenItIsTimeAndNobodyReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		defer reader.Close()
		stop, began := &stopSignal{due: make(chan struct{})}, time.Now()
		go func() {
			time.Sleep(time.Hour)
			stop.raise()
			for range 2 {
				time.Sleep(time.Second)
				_, _ = reader.Read(make([]byte, 1<<20))
			}
		}()
		n, err := (&guardedPipe{pipe: writer, due: stop.due}).Write(make([]byte, 1<<20))
		if took := time.Since(began); n == 0 || !errors.Is(err, errNobodyReads) || took != time.Hour+2*pipePatience {
			t.Errorf("%d bytes and %v, after %v", n, err, took)
		}
	})
}
