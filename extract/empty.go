package extract

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// IsShell reports whether the page is an empty shell that its scripts would fill: it has some, and next to no text or
// links of its own.
func (d *Doc) IsShell() bool {
	const maxText, maxLinks = 100, 2
	if d.Markup.Scripts == 0 {
		return false
	}
	size, links := 0, 0
	for _, s := range d.Segments {
		// A plea to turn scripts on is no content.
		if text := d.TextOf(s); s.Region.IsContent() && (len(text) > 300 || !strings.Contains(strings.ToLower(text), "javascript")) {
			if size += len(text); size > maxText {
				return false
			}
		}
	}
	for _, l := range d.Links {
		if l.Region.IsContent() {
			links++
		}
	}
	return links <= maxLinks
}

// IsNotFound reports whether the page only says that there is no such page. It would rather miss one than take a
// real page for one: the page must be short, and either its title or first heading says that and nothing else, or it
// says so of its own path.
func (d *Doc) IsNotFound() bool {
	const maxText = 600
	size, first := 0, ""
	for _, s := range d.Segments {
		if !s.Region.IsContent() {
			continue
		}
		if size += s.End - s.Start; size > maxText {
			return false
		}
		if first == "" && (s.Heading || len(d.Segments) == 1) {
			first = d.TextOf(s)
		}
	}
	parts := strings.FieldsFunc(strings.ReplaceAll(d.Title, " - ", "|"), func(c rune) bool { return strings.ContainsRune("|–—·", c) })
	return saysNotFound(first) || slices.ContainsFunc(parts, saysNotFound) || d.saysPathIsMissing()
}

var notFound = regexp.MustCompile(`(?i)not (be )?found|n.t (be found|find|exist)|not (find|exist)|no such (page|file)|` +
	`nicht gefunden|introuvable|no encontrad|não encontrad|non trovat|niet gevonden|не найден|見つかりません|不存在`)

func (d *Doc) saysPathIsMissing() bool {
	address, err := url.Parse(d.URL)
	if err != nil || len(address.Path) < 2 {
		return false
	}
	said := d.Title + "\n" + d.Text
	rest := strings.NewReplacer(address.Path, "", address.EscapedPath(), "").Replace(said)
	return len(rest) < len(said) && notFound.MatchString(rest)
}

// saysNotFound does not go by "404" alone, which may be the number of a room, a course or a page.
func saysNotFound(line string) bool {
	var words []string
	for s := (wordScanner{text: strings.ToLower(line)}); s.next(); {
		switch word := s.word(); word {
		case "404", "error", "oops", "sorry", "http", "the", "this", "that", "requested", "was", "fehler", "erreur", "ошибка":
		default:
			words = append(words, word)
		}
	}
	switch strings.Join(words, " ") {
	case "not found", "page not found", "file not found", "document not found", "url not found", "no such page",
		"page does not exist", "page doesn t exist", "page cannot be found", "page can t be found",
		"page could not be found", "we can t find page", "we couldn t find page",
		"seite nicht gefunden", "page introuvable", "page non trouvée", "página no encontrada", "página não encontrada",
		"pagina non trovata", "pagina niet gevonden", "страница не найдена":
		return true
	case "":
		return strings.Contains(line, "404") && strings.Contains(strings.ToLower(line), "error")
	}
	return strings.HasSuffix(line, "ページが見つかりません") || strings.HasSuffix(line, "页面不存在")
}
