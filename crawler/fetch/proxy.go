package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// ChooseProxy returns what gives a URL its proxy, or nil for none. A variable that cannot be used is an error: net/http
// would pass over it, and send directly what the user meant to go through a proxy.
func ChooseProxy(given string) (func(*url.URL) *url.URL, error) {
	if given != "" {
		proxy, err := parseProxy("the proxy", given)
		return func(*url.URL) *url.URL { return proxy }, err
	}
	plain, plainErr := proxyInEnvironment("HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy")
	secure, secureErr := proxyInEnvironment("HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy")
	config := httpproxy.Config{HTTPProxy: plain, HTTPSProxy: secure, NoProxy: httpproxy.FromEnvironment().NoProxy}
	choose := config.ProxyFunc()
	return func(u *url.URL) *url.URL {
		proxy, _ := choose(u) // It fails only if told that it runs under CGI.
		return proxy
	}, cmp.Or(plainErr, secureErr)
}

// proxyInEnvironment reads the first of the variables that is set.
func proxyInEnvironment(variables ...string) (string, error) {
	i := slices.IndexFunc(variables, func(name string) bool { return strings.TrimSpace(os.Getenv(name)) != "" })
	if i < 0 {
		return "", nil
	}
	proxy, err := parseProxy("the proxy in "+variables[i], os.Getenv(variables[i]))
	if err != nil {
		return "", err
	}
	return proxy.String(), nil
}

// parseProxy calls the address by a name in its errors, and never quotes it: it may hold a password.
func parseProxy(name, raw string) (*url.URL, error) {
	raw = strings.TrimSpace(raw)
	if !strings.Contains(raw, "://") {
		raw = "http://" + raw
	}
	u, err := url.Parse(raw)
	// A stray "@" means that a password with a "/", "?" or "#" was read as the host.
	if err != nil || u.Hostname() == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return nil, errors.New(name + " is not a URL: write it as http://HOST:PORT, and percent-encode any user name and password")
	}
	if !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme) {
		return nil, errors.New(name + " has a scheme that is not supported: use http, https or socks5")
	}
	return u, nil
}

func checkTunnel(_ context.Context, proxy *url.URL, _ *http.Request, response *http.Response) error {
	if response.StatusCode == http.StatusOK {
		return nil
	}
	return proxyRefusal(proxy, response.StatusCode)
}

func proxyRefusal(proxy *url.URL, status int) *Error {
	if status == http.StatusProxyAuthRequired {
		return &Error{Kind: kindProxy, Blame: BlameNetwork, Connect: true,
			Err: fmt.Errorf("%s wants a user name and password (407): give it as %s://USER:PASSWORD@%[1]s", proxy.Host, proxy.Scheme)}
	}
	return &Error{Kind: kindProxy, Blame: BlameHost, Connect: true, Passing: status >= 500 || status == http.StatusTooManyRequests,
		Err: fmt.Errorf("%s did not connect to the host: %d %s", proxy.Host, status, http.StatusText(status))}
}
