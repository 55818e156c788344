package session

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/extract"
)

// checkSecrets makes sure that each secret of an earlier run has been given again, or dropped.
func (p *plan) checkSecrets(context.Context) error {
	var missing []error
	if slices.Contains(p.Spec.Headers, crawler.Redaction) {
		missing = append(missing, &SecretError{Setting: "header"})
	}
	if p.Spec.Cookies == crawler.Redaction {
		missing = append(missing, &SecretError{Setting: "cookies"})
	}
	if strings.HasPrefix(p.Spec.Fetch.Proxy, crawler.Redaction) {
		missing = append(missing, &SecretError{Setting: "proxy"})
	}
	if strings.HasPrefix(p.Spec.Search, crawler.Redaction) {
		missing = append(missing, &SecretError{Setting: "search"})
	}
	return errors.Join(missing...)
}

// readHeaders gives each header its host, and makes sure that no login of an earlier run is missing.
func (p *plan) readHeaders(context.Context) error {
	seeds := p.Spec.Seeds
	first := "HOST"
	if len(seeds) > 0 {
		first = extract.Host(seeds[0])
	}
	oneHost := len(seeds) > 0 && !slices.ContainsFunc(seeds, func(seed string) bool { return extract.Host(seed) != first })
	headers := slices.Concat(p.Spec.Fetch.Headers, p.logins)
	for _, typed := range p.Spec.Headers {
		header, err := fetch.ParseHeader(typed)
		if err == nil && header.Host == "" && !oneHost {
			err = fmt.Errorf(`the seeds span several hosts, or there are none; name the one that gets it, as in "%s=%s: value"`, first, header.Name)
		}
		if err != nil {
			return &SettingError{"header", err}
		}
		header.Host = cmp.Or(header.Host, first)
		headers = append(headers, header)
	}
	p.Options.Fetch.Headers = headers

	authorized := map[string]bool{}
	for _, header := range headers {
		authorized[header.Host] = authorized[header.Host] || header.Name == "Authorization"
		if header.Name == "Authorization" || header.Name == "Cookie" {
			p.Options.Scope.LoggedIn = true
		}
	}
	var missing []error
	for _, host := range p.Spec.Logins {
		if !authorized[host] {
			missing = append(missing, &SecretError{Setting: "header", Login: host})
		}
	}
	for _, login := range p.logins {
		p.Spec.Logins = append(p.Spec.Logins, login.Host)
	}
	p.Spec.Logins = slices.Compact(slices.Sorted(slices.Values(p.Spec.Logins)))
	return errors.Join(missing...)
}

// basicLogin gives the Authorization value for the credentials in a URL, or "" if it has none.
func basicLogin(typed string) string {
	if !strings.Contains(typed, "@") {
		return ""
	}
	if !strings.Contains(typed, "://") {
		typed = "https://" + typed
	}
	parsed, err := whatwg.Parse(typed)
	if err != nil || parsed.Username()+parsed.Password() == "" {
		return ""
	}
	login := parsed.Username() + ":" + parsed.Password()
	if plain, err := url.PathUnescape(login); err == nil {
		login = plain
	}
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(login))
}
