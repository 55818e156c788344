package postgres

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// ErrBadURL says that a URL cannot name a database.
var ErrBadURL = errors.New("not a PostgreSQL URL")

const (
	connectTimeout = 10 * time.Second
	// connections is enough for a commit, a heartbeat and the reads beside them. By default it is one a core, and many
	// workers would use up the server's.
	connections = 6
)

// parse never quotes the URL: where it is malformed, any part of it may be the password.
func parse(url string) (*pgxpool.Config, error) {
	const form = "write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE"
	scheme, rest, _ := strings.Cut(url, "://")
	if scheme != "postgres" && scheme != "postgresql" {
		return nil, fmt.Errorf("%w: %s", ErrBadURL, form)
	}
	if at := strings.LastIndexByte(rest, '@'); at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, fmt.Errorf("%w: in a name or password, write @ as %%40, / as %%2F, ? as %%3F and # as %%23", ErrBadURL)
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("%w: %s, and check its parameters, the files they name and the PG* variables", ErrBadURL, form)
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if !strings.Contains(url, "pool_max_conns=") {
		config.MaxConns = connections
	}
	if err := applyLibpq(&config.ConnConfig.Config); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadURL, err)
	}
	return config, nil
}

// applyLibpq sees to the parameters that are libpq's own and that pgx does not know, and would send to the server.
func applyLibpq(config *pgconn.Config) error {
	take := func(name string) string {
		defer delete(config.RuntimeParams, name)
		return config.RuntimeParams[name]
	}
	config.RuntimeParams["client_encoding"] = "UTF8" // Go's strings are, whatever the database holds.
	// These only tune what Forage does not use, or does its own way.
	for _, name := range []string{
		"gssdelegation", "gsslib", "load_balance_hosts", "sslcompression", "tcp_user_timeout",
	} {
		take(name)
	}
	// To pass over these would be less safe than the user asked.
	for _, name := range []string{"requirepeer", "requiressl", "sslcrl", "sslcrldir"} {
		if value := take(name); value != "" && value != "0" {
			return fmt.Errorf("its parameter %s is not supported", name)
		}
	}
	if take("gssencmode") == "require" {
		return errors.New("gssencmode=require is not supported; use sslmode to encrypt")
	}
	if fallback := take("fallback_application_name"); config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = cmp.Or(fallback, "forage")
	}
	if address := take("hostaddr"); address != "" {
		config.LookupFunc = func(context.Context, string) ([]string, error) { return strings.Split(address, ","), nil }
	}
	return errors.Join(limitTLS(config, take("ssl_min_protocol_version"), take("ssl_max_protocol_version")), keepAlive(config, take))
}

func limitTLS(config *pgconn.Config, least, most string) error {
	versions := map[string]uint16{"": 0, "TLSv1": tls.VersionTLS10, "TLSv1.1": tls.VersionTLS11, "TLSv1.2": tls.VersionTLS12, "TLSv1.3": tls.VersionTLS13}
	lowest, knownLeast := versions[least]
	highest, knownMost := versions[most]
	if !knownLeast || !knownMost {
		return errors.New("a version of TLS is written as TLSv1.2 or TLSv1.3")
	}
	all := []*tls.Config{config.TLSConfig}
	for _, fallback := range config.Fallbacks {
		all = append(all, fallback.TLSConfig)
	}
	for _, settings := range all {
		if settings != nil {
			settings.MinVersion, settings.MaxVersion = lowest, highest
		}
	}
	return nil
}

func keepAlive(config *pgconn.Config, take func(name string) string) error {
	given := map[string]int{"keepalives": 1}
	for _, name := range []string{"keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count"} {
		if value := take(name); value != "" {
			n, err := strconv.Atoi(value)
			if err != nil || n < 0 {
				return fmt.Errorf("its parameter %s must be a number", name)
			}
			given[name] = n
		}
	}
	dialer := &net.Dialer{Timeout: config.ConnectTimeout, KeepAlive: -1, KeepAliveConfig: net.KeepAliveConfig{
		Enable:   given["keepalives"] != 0,
		Idle:     time.Duration(given["keepalives_idle"]) * time.Second,
		Interval: time.Duration(given["keepalives_interval"]) * time.Second,
		Count:    given["keepalives_count"],
	}}
	config.DialFunc = dialer.DialContext
	return nil
}
