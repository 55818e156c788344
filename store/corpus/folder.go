package corpus

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// standIn is the site that a folder is parsed as, since only web links are extracted. No such host can exist.
const standIn = "http://folder.invalid/"

// folder is a tree of HTML files. A page's URL is its file: URL.
type folder struct {
	dir    string   // absolute
	files  []string // below dir, with slashes
	others int      // files that are no HTML
}

// isHTMLFile goes by the name or else by the content, since a mirror names its files as the site did.
func isHTMLFile(file string) bool {
	if hasHTMLName(file) {
		return true
	}
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer f.Close()
	opening, _ := io.ReadAll(io.LimitReader(f, htmlOpening)) // what cannot be read is no page
	return opensAsHTML(opening)
}

func hasHTMLName(file string) bool {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(file), ".gz"))
	return slices.Contains([]string{".html", ".htm", ".xhtml", ".shtml"}, extension)
}

// addHTML adds a folder of HTML files, or one such file.
func (in *Input) addHTML(name string) error {
	root, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	f := folder{dir: root}
	if info, err := os.Stat(root); err == nil && !info.IsDir() {
		f = folder{dir: filepath.Dir(root), files: []string{filepath.Base(root)}}
	} else if err := fs.WalkDir(os.DirFS(root), ".", f.list); err != nil {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	if len(f.files) == 0 {
		return fmt.Errorf("%s is no crawl and holds no HTML files; to read WARC files or records in it, name them", name)
	}
	if in.options.ForWARC {
		return fmt.Errorf("%s: %w", name, errNoResponse)
	}
	in.sources = append(in.sources, source{name: name, items: f.items})
	return nil
}

// list passes over hidden files, such as the ._ twins that macOS leaves in archives.
func (f *folder) list(file string, entry fs.DirEntry, err error) error {
	hidden := file != "." && strings.HasPrefix(path.Base(file), ".")
	switch {
	case err != nil:
		return err
	case hidden && entry.IsDir():
		return fs.SkipDir
	case hidden || entry.Type()&^fs.ModeSymlink != 0:
	case isHTMLFile(filepath.Join(f.dir, file)):
		f.files = append(f.files, file)
	default:
		f.others++
	}
	return nil
}

func (f *folder) items(context.Context) iter.Seq2[item, error] {
	base := strings.TrimSuffix(fileURL(f.dir), "/") + "/"
	return func(yield func(item, error) bool) {
		for range f.others {
			if !yield(item{skip: errNotAPage}, nil) {
				return
			}
		}
		for _, file := range f.files {
			relative := escapePath(strings.TrimSuffix(file, ".gz"))
			it := item{url: base + relative}
			it.Response, it.skip = readHTML(filepath.Join(f.dir, filepath.FromSlash(file)))
			response := it.Response
			it.read = func() *extract.Doc { return relocate(response.Doc(standIn+relative), base) }
			for _, alias := range f.aliases(base, relative) {
				if !yield(item{url: alias, redirect: it.url}, nil) {
					return
				}
			}
			if !yield(it, nil) {
				return
			}
		}
	}
}

func escapePath(p string) string { return (&url.URL{Path: p}).EscapedPath() }

// fileURL names a file by its path. A relative path stays relative, and is one of the file's aliases.
func fileURL(file string) string {
	slashed := path.Clean(filepath.ToSlash(file))
	if filepath.IsAbs(file) {
		return "file:///" + escapePath(strings.TrimLeft(slashed, "/"))
	}
	return "file:" + escapePath(slashed)
}

// asLinked undoes the escapes that escapePath makes and a browser does not.
var asLinked = strings.NewReplacer("%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*", "%5B", "[", "%5D", "]")

// aliases are the other names by which links and label files know a file: the folder that it is the index of, and its
// path read as a web address, which is right for a mirror and is also what a label file makes of most plain paths.
func (f *folder) aliases(base, relative string) []string {
	own := escapePath(filepath.Base(f.dir)) + "/"
	paths, aliases := []string{relative}, []string{"file:" + relative, "file:" + own + relative}
	if linked := asLinked.Replace(relative); linked != relative {
		paths, aliases = append(paths, linked), append(aliases, base+linked)
	}
	if dir, file := path.Split(relative); strings.HasPrefix(file, "index.") {
		paths = append(paths, dir)
		aliases = append(aliases, base+dir, strings.TrimSuffix(base+dir, "/"))
	}
	for _, p := range paths {
		for _, prefix := range []string{"http://", "https://", "http://" + own, "https://" + own} {
			if alias, err := extract.Normalize(prefix + p); err == nil {
				aliases = append(aliases, alias)
			}
		}
	}
	return aliases
}

func readHTML(file string) (store.Response, error) {
	f, err := os.Open(file)
	if err != nil {
		return store.Response{}, cause(err)
	}
	defer f.Close()
	r, err := gunzip(f)
	if err != nil {
		return store.Response{}, err
	}
	body, err := io.ReadAll(io.LimitReader(r, maxBody+1))
	if len(body) > maxBody {
		return store.Response{}, errTooLarge
	}
	// A file has no header to name its charset. Whatever else it looks like, it was chosen as HTML.
	_, parameters, _ := strings.Cut(mimetype.Detect(body).String(), ";")
	contentType := strings.TrimSuffix("text/html;"+parameters, ";")
	return store.Response{Status: http.StatusOK, Header: http.Header{"Content-Type": {contentType}}, Body: body}, cause(err)
}

// relocate moves a page and its links from the stand-in site to the folder.
func relocate(doc *extract.Doc, base string) *extract.Doc {
	move := func(url *string) {
		if rest, ok := strings.CutPrefix(*url, standIn); ok {
			*url = base + rest
		}
	}
	move(&doc.URL)
	move(&doc.Canonical)
	for i := range doc.Links {
		move(&doc.Links[i].URL)
	}
	return doc
}
