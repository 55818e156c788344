package corpus

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errNotUTF8 = errors.New(`the text is not UTF-8; save the file as UTF-8 ("CSV UTF-8" in a spreadsheet)`)

// textFile is a file of lines being read, with the faults found so far, so that one run can report them all.
type textFile struct {
	name   string
	r      *bufio.Reader
	head   []byte // its first lines, to tell its format by
	faults []error
	more   int // faults past maxFaults
}

// maxFaults keeps the wrong file altogether from filling a terminal.
const maxFaults = 100

// openText gives r as UTF-8 lines. It may be compressed, and UTF-16 if it has a byte-order mark.
func openText(r io.Reader, name string) (*textFile, error) {
	unzipped, err := decompress(r)
	if err != nil {
		return nil, &DamageError{name, "at its start", err}
	}
	text := bufio.NewReaderSize(transform.NewReader(unzipped, unicode.BOMOverride(transform.Nop)), maxPreamble)
	head, err := text.Peek(maxPreamble)
	if len(head) == 0 && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("cannot read %s: %w", name, cause(err))
	}
	if bytes.HasPrefix(head, []byte(zipMagic)) {
		return nil, fmt.Errorf("%s is a workbook or a zip file; unpack it, or save it as CSV", name)
	}
	if bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(head, '\r') >= 0 {
		text = bufio.NewReaderSize(macLines{text}, maxPreamble)
		head, _ = text.Peek(maxPreamble) // the error comes again with the lines
	}
	return &textFile{name: name, r: text, head: bytes.Clone(head)}, nil
}

// macLines reads lines that end in a carriage return alone, as "CSV (Macintosh)" has them.
type macLines struct{ r io.Reader }

func (m macLines) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	for i, b := range p[:n] {
		if b == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}

// isJSON tells JSON Lines, and a JSON array, from lists and tables.
func (f *textFile) isJSON() bool {
	for line := range bytes.Lines(f.head) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			return line[0] == '{' || string(line) == "[" || bytes.HasPrefix(line, []byte("[{"))
		}
	}
	return false
}

// lines yields each line that is neither blank nor a comment, trimmed, with its number.
func (f *textFile) lines(yield func(int, string) bool) {
	for n := 1; ; n++ {
		raw, err := readLine(f.r, maxBody)
		if err != nil && !errors.Is(err, io.EOF) {
			f.broke(n, err)
			return
		}
		switch line := bytes.TrimSpace(raw); {
		case len(line) == 0 || line[0] == '#':
		case !utf8.Valid(line):
			f.fault(n, errNotUTF8)
		case !yield(n, string(line)):
			return
		}
		if err != nil {
			return
		}
	}
}

func (f *textFile) fault(line int, err error) {
	if len(f.faults) >= maxFaults {
		f.more++
		return
	}
	f.faults = append(f.faults, fmt.Errorf("%s, line %d: %w", f.name, line, err))
}

// broke records that the file cannot be read from a line on.
func (f *textFile) broke(line int, err error) {
	f.faults = append(f.faults, &DamageError{f.name, fmt.Sprintf("at line %d", line), err})
}

// err reports the faults, one a line.
func (f *textFile) err() error {
	if f.more > 0 {
		return errors.Join(errors.Join(f.faults...), fmt.Errorf("%s: %d more lines are bad", f.name, f.more))
	}
	return errors.Join(f.faults...)
}

// quote shows a user's or a page's text in a message: escaped, and short.
func quote(s string) string {
	const most = 120
	if len(s) > most {
		s = strings.ToValidUTF8(s[:most], "") + "..."
	}
	return fmt.Sprintf("%q", s)
}
