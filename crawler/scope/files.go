package scope

import (
	"path"
	"strings"
)

// fileKind recognises a file by the ending of its name, which saves a request. Endings that also close the names of
// ordinary pages, such as .js, .com and .sh, are left for the response's content type to decide.
func fileKind(a address) (kind string, ok bool) {
	name := a.path[strings.LastIndexByte(a.path, '/')+1:]
	// A wiki's page about a file, or a CGI program such as LISTSERV's wa.exe.
	if strings.Contains(name, ":") || a.query != "" && strings.EqualFold(path.Ext(name), ".exe") {
		return "", false
	}
	switch strings.ToLower(path.Ext(name)) {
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
