package configs

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/forage/forage/crawler/session"
)

// published are the flags that decide what a crawl finds and can hold no secret: no path, header or server's address.
var published = []string{
	"topic", "not", "describe", "all", "target", "scope", "allow", "deny", "also-host", "sitemaps", "no-pdf", "order", "purpose",
	"max-pages", "max-relevant", "max-time", "max-depth", "max-pages-per-site", "min-link-score", "stop-below",
	"delay", "render", "judge", "judge-budget",
}

// PublicArguments gives those of a forage crawl that would do as a saved one did, fit for anyone to read.
// A word in capitals stands for what only the user has.
func PublicArguments(saved session.Spec) (arguments []string) {
	const maxSeeds = 100
	for _, seed := range saved.Seeds {
		arguments = append(arguments, withoutKeys(seed))
	}
	if len(arguments) > maxSeeds {
		arguments = []string{"--seeds=SEEDS"}
	}
	method := MethodFlags(&saved.Goal.Method)
	settingsOf(saved.Stored()).Flags().VisitAll(func(flag *pflag.Flag) {
		isPublished := slices.Contains(published, flag.Name) || method.Lookup(flag.Name) != nil
		if !isPublished || flag.Value.String() == flag.DefValue {
			return
		}
		for _, value := range valuesOf(flag) {
			if flag.Value.Type() == "bool" && value == "true" {
				arguments = append(arguments, "--"+flag.Name)
			} else {
				arguments = append(arguments, "--"+flag.Name+"="+value)
			}
		}
	})
	for _, private := range []struct {
		argument string
		given    bool
	}{
		{"--search=SEARCH_URL", saved.Search != ""},
		{"--model=MODEL", saved.Goal.Fixed != nil},
		{"--replay=ARCHIVE", len(saved.Replay) > 0},
		{"--header=HEADER", len(saved.Headers) > 0},
		{"--cookies=COOKIES", saved.Cookies != ""},
	} {
		if private.given {
			arguments = append(arguments, private.argument)
		}
	}
	return arguments
}

var (
	namesKey = regexp.MustCompile(`(?i)key|token|secret|pass|pwd|auth|sig|session|code|ticket|credential`)
	// looksRandom matches a long run of letters and digits, which no word or date is.
	looksRandom = regexp.MustCompile(`[A-Za-z0-9]{20}`)
)

// withoutKeys hides the parts of a URL that may open it to whoever has them.
func withoutKeys(seed string) string {
	u, err := url.Parse(seed)
	if err != nil {
		return "SEED"
	}
	u.User = nil
	hide := func(parts []string) []string {
		for i, part := range parts {
			name, value, hasValue := strings.Cut(part, "=")
			switch {
			case hasValue && (namesKey.MatchString(name) || looksRandom.MatchString(value)):
				parts[i] = name + "=KEY"
			case looksRandom.MatchString(name) && strings.ContainsAny(name, "0123456789"):
				parts[i] = "KEY"
			}
		}
		return parts
	}
	u.RawQuery = strings.Join(hide(strings.Split(u.RawQuery, "&")), "&")
	u.Path = strings.Join(hide(strings.Split(u.Path, "/")), "/")
	u.Fragment = strings.Join(hide(strings.Split(u.Fragment, "&")), "&")
	return u.String()
}
