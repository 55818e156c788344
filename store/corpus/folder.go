package corpus

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// standIn is the site that a folder is parsed as, since only web links are extracted. No such host can exist.
const standIn = "http://folder.invalid/"

// folder is a tree of documents. A page's URL is its file: URL.
type folder struct {
	dir    string     // absolute
	files  []document // their paths are below dir, with slashes
	others int        // files that are no documents
	single bool       // the user named one file, so it is an error if that cannot be read
}

// addDocuments adds a folder of documents, or one such file.
func (in *Input) addDocuments(name string) error {
	root, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	f := folder{dir: root}
	if info, err := os.Stat(root); err == nil && !info.IsDir() {
		f = folder{dir: filepath.Dir(root), files: []document{{path: filepath.Base(root), mediaType: documentType(root)}}, single: true}
	} else if err := fs.WalkDir(os.DirFS(root), ".", f.list); err != nil {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	if len(f.files) == 0 {
		return fmt.Errorf("%s is no crawl and holds no HTML or PDF files; to read WARC files or records in it, name them", name)
	}
	if in.options.ForWARC {
		return fmt.Errorf("%s: %w", name, ErrNoResponse)
	}
	in.addSource(name, f.items)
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
	default:
		if mediaType := documentType(filepath.Join(f.dir, file)); mediaType != "" {
			f.files = append(f.files, document{path: file, mediaType: mediaType})
		} else {
			f.others++
		}
	}
	return nil
}

func (f *folder) items(ctx context.Context, emit func(item)) error {
	for range f.others {
		emit(item{skip: errNotAPage})
	}
	base := strings.TrimSuffix(fileURL(f.dir), "/") + "/"
	files := func(_ context.Context, emit func(document)) error {
		for _, file := range f.files {
			if info, err := os.Stat(filepath.Join(f.dir, file.path)); err == nil {
				file.bytes = int(info.Size())
			}
			emit(file)
		}
		return nil
	}
	read := func(d document) (item, error) { return f.item(ctx, base, d) }
	return mapFrom(ctx, files, read, func(it item) {
		for _, alias := range f.aliases(base, strings.TrimPrefix(it.url, base)) {
			emit(item{url: alias, redirect: it.url})
		}
		emit(it)
	})
}

func (f *folder) item(ctx context.Context, base string, d document) (item, error) {
	relative := escapePath(strings.TrimSuffix(d.path, ".gz"))
	d.path = filepath.Join(f.dir, filepath.FromSlash(d.path))
	it := d.item(ctx, base+relative)
	if f.single && it.skip != nil {
		return it, fmt.Errorf("cannot read %s: %w", d.path, it.skip)
	}
	it.read = func(response store.Response) *extract.Doc { return relocate(response.Doc(standIn+relative), base) }
	return it, nil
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
