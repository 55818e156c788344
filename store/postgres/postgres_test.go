package postgres_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/forage/forage/store"
	"github.com/forage/forage/store/postgres"
	"github.com/forage/forage/store/postgres/pgtest"
	"github.com/forage/forage/store/storetest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t *testing.T, url string) store.Store {
	t.Helper()
	s, err := postgres.Open(t.Context(), url, true)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { must(0, s.Close()) })
	return s
}

// TestPostgres shares one server between its parts, since a server takes a while to start.
func TestPostgres(t *testing.T) {
	server := &databases{Server: pgtest.Start(t)}
	for name, test := range map[string]func(*testing.T, *databases){
		"contract": contract, "expiry": expiry, "processes": processes, "refusals": refusals, "environment": environment,
		"restart": restart, "cut commits": cutCommits, "cut heartbeats": cutHeartbeats, "stalls": stalls,
		"crawl": crawl, "letters": letters, "side by side": sideBySide, "site budget": siteBudget, "pooler": pooler,
		"views": views, "upgrade": upgrade, "upgrade from 2": upgradeFromTwo,
		"repair": repair, "published, in Latin-1": publishedInLatin1, "failover": failover,
	} {
		t.Run(name, func(t *testing.T) { test(t, server) })
	}
}

// eachTable runs a statement for each table of a crawl that updates change. In it, %1$I is the table's name.
func eachTable(statement string) string {
	return `DO $$ DECLARE name text; BEGIN
		FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'forage' AND tablename NOT IN ('format', 'lanes') LOOP
			EXECUTE format('` + statement + `', name);
		END LOOP;
	END $$;`
}

// databases is a PostgreSQL that keeps the crawls of finished tests, since to empty one costs far less than to make one.
type databases struct {
	*pgtest.Server
	idle []string
}

// emptyCrawl gives the URL of a database whose crawl is empty, or is yet to be made. The test must open it.
func (s *databases) emptyCrawl(t *testing.T) string {
	if len(s.idle) == 0 {
		s.idle = append(s.idle, s.Database(t))
	}
	url := s.idle[0]
	s.idle = s.idle[1:]
	t.Cleanup(func() {
		pgtest.Exec(t, url, eachTable("DELETE FROM forage.%1$I")+"INSERT INTO forage.minted VALUES (0)")
		s.idle = append(s.idle, url)
	})
	return url
}

func contract(t *testing.T, server *databases) {
	storetest.Run(t, func(t *testing.T) store.Store { return open(t, server.emptyCrawl(t)) })
}

func expiry(t *testing.T, server *databases) {
	url := server.emptyCrawl(t)
	storetest.Expiry(t, open(t, url), func(d time.Duration) {
		pgtest.Exec(t, url, "UPDATE forage.workers SET seen = seen - interval '"+d.String()+"'")
	})
}

func processes(t *testing.T, server *databases) {
	url, stores := server.Database(t), make([]store.Store, 6)
	var starts errgroup.Group
	for i := range stores {
		starts.Go(func() (err error) {
			stores[i], err = postgres.Open(t.Context(), url, true)
			return err
		})
	}
	must(0, starts.Wait())
	storetest.Contend(t, stores...)
	for _, s := range stores {
		must(0, s.Close())
	}
}

func refusals(t *testing.T, server *databases) {
	empty, newer, other := server.Database(t), server.Database(t), server.Database(t)
	open(t, newer)
	pgtest.Exec(t, newer, "UPDATE forage.format SET version = version + 1")
	pgtest.Exec(t, other, "CREATE SCHEMA forage; CREATE TABLE forage.recipes ()")
	withPassword := func(password string) string { return strings.Replace(empty, pgtest.Password, password, 1) }
	for _, c := range []struct {
		url    string
		create bool
		is     error
		says   string
	}{
		{empty, false, store.ErrNoCrawl, "forage crawl"},
		{newer, true, store.ErrNewerFormat, "upgrade"},
		{other, true, store.ErrNotACrawl, "another database"},
		{server.URL("missing"), true, nil, "createdb"},
		{withPassword("wrong-sesame"), true, nil, "PGPASSWORD"},
		{strings.Replace(empty, server.Addr, "127.0.0.1:1", 1), true, nil, "cannot be reached"},
		{withPassword("1/sesame"), true, postgres.ErrBadURL, "%2F"},
		{withPassword("x@sesame"), true, postgres.ErrBadURL, "%40"},
		{withPassword("sesame%zz"), true, postgres.ErrBadURL, "write it as"},
		{empty + "&password=sesame&connect_timeout=soon", true, postgres.ErrBadURL, "parameters"},
		{empty + "&gssencmode=require", true, postgres.ErrBadURL, "gssencmode"},
		{empty + "&keepalives_idle=soon", true, postgres.ErrBadURL, "keepalives_idle"},
		{empty + "&keepalives=1&keepalives_count=3&tcp_user_timeout=900&hostaddr=127.0.0.1&ssl_min_protocol_version=TLSv1.3", false, store.ErrNoCrawl, "forage crawl"},
		{"host=127.0.0.1 password=sesame", true, postgres.ErrBadURL, "write it as"},
		{empty, false, store.ErrNoCrawl, "forage crawl"}, // None of the above has changed it.
	} {
		_, err := postgres.Open(t.Context(), c.url, c.create)
		if err == nil || c.is != nil && !errors.Is(err, c.is) || !strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%s gave %v", c.url, err)
		}
	}
}

func environment(t *testing.T, server *databases) {
	config := must(pgx.ParseConfig(server.emptyCrawl(t)))
	host, port, _ := strings.Cut(server.Addr, ":")
	passfile := filepath.Join(t.TempDir(), "pgpass")
	must(0, os.WriteFile(passfile, []byte("*:*:*:postgres:"+pgtest.Password+"\n"), 0o600))
	for name, value := range map[string]string{
		"PGHOST": host, "PGPORT": port, "PGUSER": "postgres", "PGDATABASE": config.Database, "PGPASSFILE": passfile, "PGPASSWORD": "",
	} {
		t.Setenv(name, value)
	}
	storetest.Fill(t, open(t, "postgres://"))
	if must(open(t, config.ConnString()).Counts(t.Context())).Pages == 0 {
		t.Error("the crawl is not in the database that the variables name")
	}
}

// afterStep is the receipt of storetest.Step and the crawl that it leaves, when nothing goes wrong.
func afterStep(t *testing.T) (store.Receipt, string) {
	s := store.Memory()
	storetest.Fill(t, s)
	return must(storetest.Step(t, s)), storetest.Dump(t, s)
}

func restart(t *testing.T, server *databases) {
	s := open(t, server.emptyCrawl(t))
	storetest.Fill(t, s)
	server.Stop()
	var commit errgroup.Group
	commit.Go(func() error {
		_, err := storetest.Step(t, s)
		return err
	})
	impatient, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := s.Counts(impatient)
	server.Resume()
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a read with a deadline gave %v", err)
	}
	must(0, commit.Wait())
	if _, want := afterStep(t); storetest.Dump(t, s) != want {
		t.Error("the crawl is not whole after a restart")
	}
}

// cutCommits drops the connection at each message of a commit in turn, on its way there or back.
func cutCommits(t *testing.T, server *databases) {
	wantReceipt, want := afterStep(t)
	url, relay := server.emptyCrawl(t), newRelay(t, server.Addr)
	s := open(t, relay.url(url))
	storetest.Fill(t, s)
	pgtest.Exec(t, url, "CREATE SCHEMA filled;"+eachTable("CREATE TABLE filled.%1$I AS TABLE forage.%1$I"))
	direct := must(pgx.Connect(t.Context(), url))
	defer direct.Close(t.Context())
	for n := 0; ; n++ { // The first round prepares the statements, and is not cut.
		var receipt store.Receipt
		cut := relay.cutDuring(n, func() { receipt = must(storetest.Step(t, s)) })
		if !reflect.DeepEqual(receipt, wantReceipt) || storetest.Dump(t, s) != want {
			t.Fatalf("after a cut at message %d the commit was not applied once: %+v", n, receipt)
		}
		if !cut && n < 6 {
			t.Fatalf("a commit of only %d messages", n)
		} else if !cut {
			return
		}
		must(direct.Exec(t.Context(), eachTable("DELETE FROM forage.%1$I; INSERT INTO forage.%1$I TABLE filled.%1$I")))
	}
}

func cutHeartbeats(t *testing.T, server *databases) {
	relay := newRelay(t, server.Addr)
	s := open(t, relay.url(server.emptyCrawl(t)))
	storetest.Fill(t, s)
	for n, cut := 0, true; cut; n++ { // The first round prepares the statements, and is not cut.
		var grant store.Grant
		cut = relay.cutDuring(n, func() { grant = must(s.Heartbeat(t.Context(), store.Heartbeat{Worker: "w", Want: 1})) }) || n == 0
		if workers := must(s.Workers(t.Context())); len(grant.Hosts) != 1 || workers[0].Hosts != 1 || grant.Expired {
			t.Fatalf("after a cut at message %d: granted %+v, and the database has %+v", n, grant, workers)
		}
		must(s.Heartbeat(t.Context(), store.Heartbeat{Worker: "w", Leave: true}))
	}
}

func BenchmarkCommit(b *testing.B) {
	server := pgtest.Start(b)
	storetest.Benchmark(b, func(b *testing.B) (store.Store, func() int64) {
		url := server.Database(b)
		return must(postgres.Open(b.Context(), url, true)), func() (bytes int64) {
			conn := must(pgx.Connect(b.Context(), url))
			defer conn.Close(b.Context())
			must(0, conn.QueryRow(b.Context(), "SELECT sum(pg_total_relation_size(relid))::bigint FROM pg_stat_user_tables").Scan(&bytes))
			return bytes
		}
	})
}

func publishedInLatin1(t *testing.T, server *databases) {
	pgtest.Exec(t, server.URL("postgres"), "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
	url := server.URL("latin")
	open(t, url)
	pgtest.Exec(t, url, "ALTER TABLE forage.minted REPLICA IDENTITY DEFAULT; CREATE PUBLICATION everything FOR ALL TABLES") // as format 2 began
	s := open(t, url+"&client_encoding=latin1")
	storetest.Fill(t, s)
	must(0, s.PutLabels(t.Context(), []store.Label{{URL: "http://z.test/", Label: "café 蜂"}}))
	if shown := table(t, url+"&client_encoding=UTF8", "SELECT label FROM forage.labels WHERE url = 'http://z.test/'"); shown != "café ?\n" {
		t.Errorf("the view shows %q", shown)
	}
	if !strings.Contains(storetest.Dump(t, s), "café 蜂") {
		t.Error("the label has changed")
	}
}

func failover(t *testing.T, server *databases) {
	url := server.Database(t)
	s, name := open(t, url), must(pgx.ParseConfig(url)).Database
	pgtest.Exec(t, server.URL("postgres"), "ALTER DATABASE "+name+" SET default_transaction_read_only = on")
	pgtest.Exec(t, server.URL("postgres"), "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '"+name+"'")
	if err := open(t, url).PutNote(t.Context(), "a", []byte("b")); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("a write to what was read-only from the start gave %v", err)
	}
	var write errgroup.Group
	write.Go(func() error { return s.PutNote(t.Context(), "a", []byte("b")) })
	time.Sleep(300 * time.Millisecond)
	pgtest.Exec(t, server.URL("postgres"), "ALTER DATABASE "+name+" RESET default_transaction_read_only")
	must(0, write.Wait())
}
