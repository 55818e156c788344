package scope

import (
	"maps"
	"slices"
	"strings"

	"github.com/forage/forage/extract"
)

// placeOf is a URL's host and path, without what http, https and www. add.
func placeOf(url string) string { return withoutWWW(extract.Host(url)) + split(url).path }

// folderOf is a place up to its last slash. A name right under the root, such as /docs, is itself the folder, since the
// root would be the whole host.
func folderOf(place string) string {
	last := strings.LastIndexByte(place, '/')
	if name := place[last+1:]; name != "" && !strings.Contains(name, ".") && last == strings.IndexByte(place, '/') {
		return place + "/"
	}
	return place[:last+1]
}

// foldersOf gives the folders that a Path scope covers. A seed that has landed on itself with a slash was a folder.
func foldersOf(seeds, landings []string) map[string]bool {
	folders, landed := map[string]bool{}, map[string]bool{}
	for _, url := range landings {
		landed[placeOf(url)] = true
		folders[folderOf(placeOf(url))] = true
	}
	for _, url := range seeds {
		if place := placeOf(url); !landed[place+"/"] {
			folders[folderOf(place)] = true
		}
	}
	return folders
}

// Folders lists those of a Path scope, each as a host and a path.
func (s *Scope) Folders() []string { return slices.Sorted(maps.Keys(s.folders)) }

// outsideFolders reports whether a Path scope leaves a URL out. It does not narrow a host of AlsoHosts.
func (s *Scope) outsideFolders(url string) bool {
	if s.rules.Mode != Path {
		return false
	}
	place := placeOf(url) + "/"
	for i := range len(place) {
		if place[i] == '/' && s.folders[place[:i+1]] {
			return false
		}
	}
	return !s.rules.Names(extract.Host(url))
}

// Lands reports whether a seed's redirect changes the scope, and so belongs in Edits.Landings. It does so only inside
// the seed's own domain.
func (s *Scope) Lands(seed, target string) bool {
	host := extract.Host(target)
	if extract.Site(host) != extract.Site(extract.Host(seed)) || s.Blocks(host) || slices.Contains(s.edits.Landings, target) {
		return false
	}
	_, out := s.Excludes(host)
	return out || s.outsideFolders(target) || s.rules.Mode == Path && placeOf(target) == placeOf(seed)+"/"
}
