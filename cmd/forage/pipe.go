package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"
)

// pipePatience is how long a command that is due to stop waits for a pipe's reader to take some more.
const pipePatience = 3 * time.Second

var errNobodyReads = errors.New("its reader has stopped reading, and it is time to stop")

// A stopSignal is closed when a command is due to stop: at a signal, or when its time is up.
type stopSignal struct {
	due  chan struct{}
	once sync.Once
}

// stopping is that of this process.
var stopping = &stopSignal{due: make(chan struct{})}

func (s *stopSignal) raise() { s.once.Do(func() { close(s.due) }) }

// guard keeps a pipe that nobody reads from holding up a command that is due to stop. Any other writer is returned as it is.
func (s *stopSignal) guard(w io.Writer) io.Writer {
	file, isFile := w.(*os.File)
	if !isFile {
		return w
	}
	info, err := file.Stat()
	if err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 {
		return w
	}
	return &guardedPipe{pipe: w, due: s.due}
}

// A guardedPipe writes in a goroutine that it can abandon, since an inherited pipe takes no deadline.
type guardedPipe struct {
	pipe   io.Writer
	due    <-chan struct{}
	buffer []byte // an abandoned write still reads it
	err    error
}

func (p *guardedPipe) Write(data []byte) (n int, err error) {
	const piece = 32 << 10 // so that a slow reader is seen to make progress
	for chunk := range slices.Chunk(data, piece) {
		if p.err == nil {
			p.buffer = append(p.buffer[:0], chunk...)
			p.err = p.send()
		}
		if p.err != nil {
			break
		}
		n += len(chunk)
	}
	return n, p.err
}

func (p *guardedPipe) send() error {
	done := make(chan error, 1)
	go func() {
		_, err := p.pipe.Write(p.buffer)
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-p.due:
	}
	select {
	case err := <-done:
		return err
	case <-time.After(pipePatience):
		return errNobodyReads
	}
}
