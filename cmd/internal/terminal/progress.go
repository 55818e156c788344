package terminal

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	redrawEvery = 100 * time.Millisecond
	logEvery    = 5 * time.Second
	eraseLine   = "\r\x1b[K"
)

// Progress shows how a long job is going: as one live line on a terminal, and as a plain line every few seconds
// anywhere else. It is safe for concurrent use.
type Progress struct {
	out     io.Writer
	columns func() int // nil unless out is a terminal

	mu    sync.Mutex
	line  string // on the screen now
	shown time.Time
}

// NewProgress returns a Progress that writes to out.
func NewProgress(out io.Writer) *Progress {
	p := &Progress{out: out, shown: time.Now()}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		p.columns = func() int {
			if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
				return columns
			}
			return 80
		}
	}
	return p
}

// Update offers a new progress line. Call it as often as you like.
func (p *Progress) Update(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch since := time.Since(p.shown); {
	case p.columns == nil && since >= logEvery:
		fmt.Fprintln(p.out, Clean(line))
	case p.columns != nil && since >= redrawEvery:
		p.draw(line)
	default:
		return
	}
	p.shown = time.Now()
}

// Say prints a line that stays, above the live one.
func (p *Progress) Say(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	line := p.line
	p.draw("")
	fmt.Fprintln(p.out, Clean(message))
	p.draw(line)
}

// Clear takes the live line off the screen.
func (p *Progress) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.draw("")
}

func (p *Progress) draw(line string) {
	if line == p.line {
		return
	}
	// The last column stays empty, since some terminals wrap as soon as it is written.
	fmt.Fprint(p.out, eraseLine+Fit(line, p.columns()-1))
	p.line = line
}
