package tabular

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// filesWriter writes each page to HOST/PATH.md, with its other fields as YAML front matter.
//
// It replaces only a file that an earlier export wrote for the same URL. Any other name that is taken, or would be on
// a file system that ignores case, gets a hash of the URL added. No name and no symbolic link leads out of the root.
type filesWriter struct {
	out     *File
	columns []column[Row]
	encoder jsonEncoder
}

func newFilesWriter(w io.Writer, columns []column[Row]) (Writer[Row], error) {
	out, ok := w.(*File)
	if !ok || out.folder == nil {
		return nil, errors.New("the format files needs a folder to write to")
	}
	front := plainColumns()[:2] // url and title
	for _, c := range columns {
		if c.kind == kindCells || !slices.Contains([]string{"url", "title", "content"}, c.name) {
			front = append(front, c)
		}
	}
	out.written = map[uint64]uint64{}
	return &filesWriter{out: out, columns: front}, nil
}

func (w *filesWriter) Write(row *Row) error {
	// JSON is YAML, but for two characters.
	file := []byte("---\n")
	cells := slices.Collect(cellsOf(w.columns, row))
	if slices.ContainsFunc(cells[2:], func(c cell) bool { return c.Name == "title" }) { // A record or a selector has its own.
		cells = slices.Delete(cells, 1, 2)
	}
	for _, c := range cells {
		var err error
		if file, err = w.encoder.append(append(file, c.Name+": "...), c.Value); err != nil {
			return fmt.Errorf("field %s: %w", c.Name, err)
		}
		file = append(file, '\n')
	}
	file = bytes.ReplaceAll(bytes.ReplaceAll(file, []byte("\ufffe"), []byte("\ufffd")), []byte("\uffff"), []byte("\ufffd"))
	shown, _, _ := frontMatter(bytes.NewReader(file))
	name := w.freeName(row.URL, shown)
	return w.out.failure(w.put(name, append(file, "---\n\n"+row.Content+"\n"...)))
}

func (w *filesWriter) Close() error { return nil }

// frontMatter gives the URL by which a writer's file is known, and its label if it has one. A file that opens otherwise has neither.
func frontMatter(file io.Reader) (url, label string, ok bool) {
	lines := bufio.NewScanner(file)
	field := func(name string, value *string) bool {
		quoted, found := strings.CutPrefix(lines.Text(), name+": ")
		return found && json.Unmarshal([]byte(quoted), value) == nil
	}
	if !lines.Scan() || lines.Text() != "---" || !lines.Scan() || !field("url", &url) {
		return "", "", false
	}
	for lines.Scan() && lines.Text() != "---" {
		field("label", &label)
	}
	return url, label, true
}

func frontMatterIn(folder *os.Root, name string) (url, label string, ok bool) {
	file, err := folder.Open(name)
	if err != nil {
		return "", "", false
	}
	defer file.Close()
	return frontMatter(file)
}

// freeName names the file of a URL, which its front matter spells as shown.
func (w *filesWriter) freeName(url, shown string) string {
	stem := stemOf(url)
	names := []string{stem, stem + hashSuffix(url)}
	if exists, ours := w.look(names[1], shown); exists && ours { // A page keeps its file when the plain name falls free.
		slices.Reverse(names)
	}
	for try := 0; ; try++ {
		name := fmt.Sprintf("%s-%d", stem, len(w.out.written)+try) // The input has one URL many times, or none.
		if try < len(names) {
			name = names[try]
		}
		if _, taken := w.out.written[nameKey(name)]; taken {
			continue
		}
		if exists, ours := w.look(name, shown); !exists || ours {
			w.out.written[nameKey(name)] = xxhash.Sum64String(name)
			return name + ".md"
		}
	}
}

func nameKey(name string) uint64 { return xxhash.Sum64String(cases.Fold().String(name)) }

func hashSuffix(url string) string { return fmt.Sprintf("-%08x", uint32(xxhash.Sum64String(url))) }

// look says whether a name is in use, and by an earlier file for the URL. One that cannot be looked at counts as free,
// so that writing it tells why.
func (w *filesWriter) look(stem, url string) (exists, ours bool) {
	info, err := w.out.folder.Lstat(stem + ".md")
	if err != nil || !info.Mode().IsRegular() {
		return err == nil, false
	}
	earlier, _, ok := frontMatterIn(w.out.folder, stem+".md")
	return true, ok && earlier == url
}

// put gives a file its name only once it is whole.
func (w *filesWriter) put(name string, data []byte) error {
	root := w.out.folder
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	part := path.Join(path.Dir(name), ".forage-"+rand.Text()[:8]+".part")
	err := root.WriteFile(part, data, 0o666)
	if err == nil {
		err = root.Rename(part, name)
	}
	if err != nil {
		_ = root.Remove(part)
	}
	return err
}

// stemOf is the path for a URL, without its ending.
func stemOf(address string) string {
	const maxFolderBytes = 120 // Deeper folders are left out, since Windows allows 260 characters in all.
	address, _, _ = strings.Cut(address, "#")
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	address, query, _ := strings.Cut(address, "?")
	parts := strings.Split(strings.TrimLeft(address, "/"), "/")
	if len(parts) == 1 {
		parts = append(parts, "")
	}
	last := cmp.Or(parts[len(parts)-1], "index")
	if query != "" {
		last += "?" + query
	}
	var stem string
	for _, part := range parts[:len(parts)-1] {
		if len(stem) < maxFolderBytes {
			folder := nameOf(part)
			if strings.HasSuffix(strings.ToLower(folder), ".md") { // It could be the name of a page's file.
				folder += "_"
			}
			stem += folder + "/"
		}
	}
	return stem + nameOf(last)
}

const maxNameBytes = 100

// deviceName matches what Windows takes for a device, whatever ending it has.
var deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³])(\.|$)`)

// nameOf makes a name that every file system takes, that is not hidden, and that no shell takes for an option or a command.
func nameOf(part string) string {
	if plain, err := url.PathUnescape(part); err == nil {
		part = plain
	}
	name := strings.Map(func(c rune) rune {
		if unicode.In(c, unicode.L, unicode.M, unicode.N) || strings.ContainsRune("-.,+=@", c) {
			return c
		}
		return '_'
	}, norm.NFC.String(part))
	name = strings.ToValidUTF8(name[:min(len(name), maxNameBytes)], "")
	if name == "" || name[0] == '.' || name[0] == '-' || deviceName.MatchString(name) {
		name = "_" + name
	}
	if strings.HasSuffix(name, ".") {
		name += "_"
	}
	return name
}

// CreateFolder starts an output of the format Files. The folder may exist. Each file in it is whole, but they appear one by one.
func CreateFolder(dir string) (*File, error) {
	f := &File{name: dir}
	err := os.Mkdir(dir, 0o777)
	if err == nil || errors.Is(err, fs.ErrExist) {
		f.folder, err = os.OpenRoot(dir)
	}
	if err != nil {
		return nil, f.failure(err)
	}
	return f, nil
}
