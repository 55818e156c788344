package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"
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
	sent   atomic.Int64
	err    error
}

func (p *guardedPipe) Write(data []byte) (int, error) {
	if p.err != nil {
		return 0, p.err
	}
	p.buffer = append(p.buffer[:0], data...)
	p.sent.Store(0)
	done := make(chan error, 1)
	go func() { done <- p.send() }()
	p.err = p.await(done)
	return int(p.sent.Load()), p.err
}

func (p *guardedPipe) send() error {
	const piece = 8 << 10 // so that a slow reader is seen to make progress
	for chunk := range slices.Chunk(p.buffer, piece) {
		n, err := p.pipe.Write(chunk)
		p.sent.Add(int64(n))
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *guardedPipe) await(done <-chan error) error {
	select {
	case err := <-done:
		return err
	case <-p.due:
	}
	for {
		before := p.sent.Load()
		select {
		case err := <-done:
			return err
		case <-time.After(pipePatience):
		}
		if p.sent.Load() == before {
			return errNobodyReads
		}
	}
}
