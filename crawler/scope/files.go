package scope

import (
	"path"
	"strings"

	"github.com/forage/forage/extract/readers"
	"github.com/forage/forage/store"
)

// Reads reports whether a link that leads to a reader's kind of document is read. If not, it is listed as a file.
// A feed or a sitemap is read only where the user named it: a site links to one from every page, and for every tag.
func (s *Scope) Reads(r *readers.Reader, link *store.Link) bool {
	if r.IsList() {
		return link.Seed || link.Depth == 0
	}
	return !s.rules.NoPDF || r.Type() != readers.PDF
}

// StaysAFile reports whether a link that its server said to be a file would be one again.
func (s *Scope) StaysAFile(link *store.Link) bool {
	if link.State != store.File || !strings.Contains(link.Reason.Kind, "/") {
		return false
	}
	r := readers.For(link.Reason.Kind)
	return r == nil || !s.Reads(r, link)
}

// fileKind recognises a file by the ending of its name, which saves a request. Endings that also close the names of
// ordinary pages, such as .js, .com and .sh, are left for the response's content type to decide.
func (s *Scope) fileKind(a address) (kind string, ok bool) {
	name := a.path[strings.LastIndexByte(a.path, '/')+1:]
	// A wiki's page about a file, or a CGI program such as LISTSERV's wa.exe.
	if strings.Contains(name, ":") || a.query != "" && strings.EqualFold(path.Ext(name), ".exe") {
		return "", false
	}
	extension := strings.ToLower(path.Ext(name))
	if r := readers.ForExtension(extension); r != nil && s.Reads(r, &store.Link{Depth: store.Unreached}) {
		return "", false
	}
	switch extension {
	case ".pdf", ".ps", ".eps", ".dvi", ".doc", ".docx", ".odt", ".rtf", ".epub", ".mobi",
		".xls", ".xlsx", ".ods", ".ppt", ".pptx", ".odp":
		return "document", true
	case ".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif", ".svg", ".bmp", ".tif", ".tiff", ".ico", ".heic", ".psd":
		return "image", true
	case ".mp3", ".wav", ".ogg", ".flac", ".m4a", ".aac", ".opus",
		".mp4", ".m4v", ".mpg", ".mpeg", ".mov", ".avi", ".mkv", ".webm", ".wmv", ".flv":
		return "audio or video", true
	case ".zip", ".gz", ".tgz", ".tar", ".bz2", ".xz", ".zst", ".7z", ".rar":
		return "archive", true
	case ".exe", ".msi", ".dmg", ".apk", ".deb", ".rpm", ".iso", ".jar", ".whl", ".woff", ".woff2", ".ttf", ".otf":
		return "software", true
	}
	return "", false
}
