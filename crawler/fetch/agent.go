package fetch

import (
	"runtime/debug"
	"strings"
)

// module is Forage's import path, and so its address on the web.
const module = "github.com/forage/forage"

// release is the version of a packaged program. python/hatch_build.py has the linker set it.
var release string

// Version is the version of Forage that the running program was built from, or 0.0.0-devel if the build recorded none.
func Version() string {
	if release != "" {
		return release
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(build.Deps, &build.Main) {
			if version, tagged := strings.CutPrefix(m.Version, "v"); m.Path == module && tagged {
				return version
			}
		}
	}
	return "0.0.0-devel"
}

// userAgent tells a site's owner what is asking, and whom to write to.
func userAgent(own, contact string) string {
	// In a header's comment, these would end it or escape what follows.
	contact = strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`).Replace(strings.TrimSpace(contact))
	switch {
	case own == "" && contact == "":
		return "Forage/" + Version() + " (+https://" + module + ")"
	case own == "":
		return "Forage/" + Version() + " (+https://" + module + "; " + contact + ")"
	case contact == "":
		return own
	default:
		return own + " (" + contact + ")"
	}
}
