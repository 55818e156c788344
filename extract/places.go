package extract

import (
	"path"
	"strings"
)

// place is where a page stands in its site's folders. How two linked pages stand to each other carries over from
// one site to the next, where their URLs' words do not: a person's home page has its own pages below it, and is
// listed from another branch.
type place struct {
	host, folder string
	file         string // empty for a folder's front page
}

func placeOf(url string) place {
	host, target := splitURL(withoutFolders(url))
	target, _, _ = strings.Cut(target, "?")
	folder, file := path.Split(unescape(target))
	switch {
	case strings.HasPrefix(file, "index."):
		file = ""
	case file != "" && !strings.Contains(file, "."):
		folder, file = folder+file+"/", ""
	}
	return place{host, folder, file}
}

func (p place) kind() string {
	if p.file == "" {
		return "front page"
	}
	return "file"
}

// bearing says where other lies, seen from p: exactly, and then roughly.
func (p place) bearing(other place) (exact, rough string) {
	const above, beside, below, elsewhere = "above:", "beside:", "below:", "elsewhere:"
	if p.host != other.host {
		if Site(p.host) == Site(other.host) {
			return "on a sister host", elsewhere
		}
		return "on another site", elsewhere
	}
	shared := 0
	for i := 0; i < min(len(p.folder), len(other.folder)) && p.folder[i] == other.folder[i]; i++ {
		if p.folder[i] == '/' {
			shared++
		}
	}
	up, down := min(strings.Count(p.folder, "/")-shared, 2), min(strings.Count(other.folder, "/")-shared, 2)
	switch {
	case up == 0 && down == 0:
		return "in the same folder", beside
	case up == 0:
		return [...]string{"one folder down", "further down"}[down-1], below
	case shared == 1:
		return [...]string{"at the root", "in another branch"}[min(down, 1)], elsewhere
	case down == 0:
		return [...]string{"one folder up", "further up"}[up-1], above
	}
	return [2][2]string{{"in a sister folder", "under a sister folder"}, {"in an aunt folder", "in a cousin folder"}}[up-1][down-1], elsewhere
}

func outPlaces(c *collector, d *Doc) {
	own := placeOf(d.URL)
	for i := range d.Links {
		other := placeOf(d.Links[i].URL)
		bearing, _ := own.bearing(other)
		c.named(other.kind(), bearing)
		if other.file != "" {
			c.named(strings.ToLower(path.Ext(other.file)), bearing)
		}
	}
	if len(d.Links) == 0 {
		c.name("no links")
	}
}

func inPlaces(c *collector, own place, in []InLink) {
	for _, l := range in {
		other := placeOf(l.URL)
		bearing, _ := own.bearing(other)
		c.named(other.kind(), bearing)
		c.named(own.kind(), "linked from a", other.kind(), bearing)
	}
}

// inContexts keeps a title above the page apart from the same title elsewhere. The first tells what the page is part
// of, and the second what kind of list it is on.
func inContexts(c *collector, own place, in []InLink) {
	for _, l := range in {
		_, side := own.bearing(placeOf(l.URL))
		c.wordsAfter(side, l.Title)
	}
}
