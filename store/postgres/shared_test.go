package postgres_test

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/forage/forage/store"
	"github.com/forage/forage/store/postgres"
	"github.com/forage/forage/store/postgres/pgtest"
	"github.com/forage/forage/store/storetest"
)

func openMany(t *testing.T, url string, n int) (stores []store.Store) {
	for range n {
		stores = append(stores, open(t, url))
	}
	return stores
}

func crawl(t *testing.T, server *databases) {
	storetest.Crawl(t, openMany(t, server.emptyCrawl(t), 4)...)
}

func letters(t *testing.T, server *databases) {
	url := server.emptyCrawl(t)
	storetest.Letters(t, open(t, url), open(t, url), func(from store.Store) store.Store {
		home := store.Memory()
		must(0, store.Copy(t.Context(), from, home, func(float64) {}))
		return home
	})
}

func sideBySide(t *testing.T, server *databases) {
	url := server.emptyCrawl(t)
	storetest.SideBySide(t, open(t, url), open(t, url))
}

func siteBudget(t *testing.T, server *databases) {
	storetest.SiteBudget(t, openMany(t, server.emptyCrawl(t), 4)...)
}

// table gives the rows of a query as text, a line each.
func table(t *testing.T, url, sql string) string {
	t.Helper()
	conn := must(pgx.Connect(t.Context(), url))
	defer conn.Close(t.Context())
	var text strings.Builder
	rows := must(conn.Query(t.Context(), sql, pgx.QueryExecModeSimpleProtocol))
	for rows.Next() {
		fmt.Fprintln(&text, must(rows.Values())...)
	}
	if rows.Err() != nil {
		t.Fatalf("%s: %v", sql, rows.Err())
	}
	return text.String()
}

func pooler(t *testing.T, server *databases) {
	url := strings.Replace(server.emptyCrawl(t), server.Addr, server.Pooler(t, 2), 1)
	storetest.Crawl(t, openMany(t, url+"&keepalives_idle=30&gssencmode=disable", 3)...)
	if got := table(t, url, "SHOW enable_seqscan"); got != "on\n" {
		t.Errorf("the pool's next client has enable_seqscan %s", got)
	}
}

// viewsAgree compares the views with what the store says.
func viewsAgree(t *testing.T, url string, s store.Store) {
	t.Helper()
	var pages, links, labels strings.Builder
	for _, r := range must(s.ScanPages(t.Context(), 0, 100, store.WithFeatures)) {
		p := r.Page
		fmt.Fprintln(&pages, p.Seq, p.URL, p.Verdict.Label, p.Verdict.Wanted, p.FetchedAt.Unix())
		fmt.Fprintln(&links, p.URL, len(r.Features.Out))
	}
	for _, l := range must(s.Labels(t.Context())) {
		fmt.Fprintln(&labels, l.URL, l.Label, l.Source)
	}
	counts := must(s.Counts(t.Context()))
	for sql, want := range map[string]string{
		`SELECT number, url, coalesce(label, ''), wanted, floor(extract(epoch FROM fetched_at))::bigint FROM forage.pages ORDER BY 1`: pages.String(),
		`SELECT url, (SELECT count(*) FROM forage.links WHERE from_url = url) FROM forage.pages ORDER BY number`:                      links.String(),
		`SELECT url, label, source FROM forage.labels ORDER BY labelled_at`:                                                           labels.String(),
		`SELECT count(*), count(DISTINCT host) FROM forage.queue`:                                                                     fmt.Sprintln(counts.Queued, counts.Hosts),
		`SELECT count(*) FROM forage.urls WHERE state = 'redirected'`:                                                                 fmt.Sprintln(counts.States[store.Redirected]),
	} {
		if got := table(t, url, sql); got != want || want == "" {
			t.Errorf("%s gave\n%swant\n%s", sql, got, want)
		}
	}
}

func views(t *testing.T, server *databases) {
	url := server.emptyCrawl(t)
	s := open(t, url)
	storetest.Fill(t, s)
	viewsAgree(t, url, s)
	examples := regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllSubmatch(must(os.ReadFile("../../docs/scaling.md")), -1)
	if len(examples) == 0 {
		t.Error("the docs show no query")
	}
	for _, example := range examples {
		table(t, url, string(example[1]))
	}
}

// asFormatOne turns a crawl that was just copied in, and so has each row in one part, into one of the first release.
const asFormatOne = `
	ALTER SCHEMA forage RENAME TO newer;
	CREATE SCHEMA forage;
	CREATE TABLE forage.format AS SELECT 1 AS version;
	DO $$ DECLARE name text; BEGIN
		FOREACH name IN ARRAY '{meta,notes,labels,examples,hosts,sites,links,queue,edges,prints,pages,features,responses,model}'::text[] LOOP
			EXECUTE format('CREATE TABLE forage.%s (key bytea PRIMARY KEY, value bytea NOT NULL)', name);
			EXECUTE format('INSERT INTO forage.%s SELECT key, value FROM newer.kv_%1$s', name);
		END LOOP;
	END $$;
	ALTER TABLE newer.leases SET SCHEMA forage;
	CREATE TABLE forage.workers (token text PRIMARY KEY, name bytea NOT NULL, since timestamptz NOT NULL, seen timestamptz NOT NULL, best real NOT NULL);
	CREATE TABLE forage.writers (process text PRIMARY KEY, last_update bigint NOT NULL);
	INSERT INTO forage.workers VALUES ('old', 'old', now(), now(), 0);
	UPDATE forage.leases SET holder = 'old';
	DROP SCHEMA newer CASCADE`

// upgrade drops the connection at each message of an upgrade in turn, which is what a kill does.
func upgrade(t *testing.T, server *databases) {
	url, relay, source := server.Database(t), newRelay(t, server.Addr), store.Memory()
	storetest.Fill(t, source)
	must(0, store.Copy(t.Context(), source, open(t, url), func(float64) {}))
	pgtest.Exec(t, url, asFormatOne)
	if _, err := postgres.Open(t.Context(), url, false); err == nil || !strings.Contains(err.Error(), "older Forage") {
		t.Fatalf("with an old worker at work: %v", err)
	}
	pgtest.Exec(t, url, "UPDATE forage.workers SET seen = seen - interval '1 minute'")
	n := 1
	for ; table(t, url, "SELECT version FROM forage.format") == "1\n"; n += 2 {
		table(t, url, "SELECT key, value FROM forage.pages") // The old Forage could still read it.
		relay.cutDuring(n, func() {
			if s, err := postgres.Open(t.Context(), relay.url(url), false); err == nil {
				must(0, s.Close())
			}
		})
	}
	s := open(t, url)
	if n < 20 || storetest.Dump(t, s) != storetest.Dump(t, source) {
		t.Fatalf("after cuts up to message %d, the crawl changed", n)
	}
	viewsAgree(t, url, s)
	if grant := must(s.Heartbeat(t.Context(), store.Heartbeat{Worker: "new", Want: 9})); len(grant.Hosts) != grant.Totals.Hosts {
		t.Errorf("the old worker's hosts did not pass on: %+v", grant)
	}
	must(storetest.Step(t, s))
	if _, want := afterStep(t); storetest.Dump(t, s) != want {
		t.Error("the crawl does not go on as it would have")
	}
}

func repair(t *testing.T, server *databases) {
	url := server.emptyCrawl(t)
	s := open(t, url)
	storetest.Fill(t, s)
	first := must(s.ScanPages(t.Context(), 0, 1, 0))[0].Page
	pgtest.Exec(t, url, `DELETE FROM forage.kv_responses WHERE forage.number_of(key) = 1; UPDATE forage.kv_sites SET value = '\xff'`)
	if _, err := s.Pages(t.Context(), []store.ID{first.ID}, store.WithResponse); !errors.Is(err, store.ErrDamaged) {
		t.Errorf("reading a page with no response: %v", err)
	}
	if damage := must(store.Repair(t.Context(), s)); len(damage.Pages) != 1 || damage.Pages[0] != first.URL {
		t.Errorf("the repair found %+v", damage)
	}
	storetest.Audit(t, s)
	budget := must(s.Counts(t.Context())).Pages + 1
	visit := store.Visit{ID: first.ID, URL: first.URL, State: store.Stored, Page: &store.Page{}}
	if receipt := must(s.Commit(t.Context(), store.Batch{Visits: []store.Visit{visit}, MaxPages: budget}, nil)); len(receipt.Pages) != 1 {
		t.Error("the lost page's place in the budget was not given back")
	}
}

// stalls has two processes go silent while they have a crawl to themselves, where the server's own timeout does not
// apply. One still sends heartbeats, as on a slow link.
func stalls(t *testing.T, server *databases) {
	done := make(chan error)
	for _, beating := range []bool{false, true} {
		url := server.emptyCrawl(t)
		s, address := open(t, url), "7"
		if beating {
			must(open(t, url).Heartbeat(t.Context(), store.Heartbeat{Worker: "slow"}))
			pgtest.Exec(t, url, "UPDATE forage.workers SET seen = seen + interval '1 hour'")
			address = "(SELECT address FROM forage.workers)"
		}
		silent := must(pgx.Connect(t.Context(), url))
		defer silent.Close(t.Context())
		must(silent.Exec(t.Context(), "BEGIN; SELECT pg_advisory_xact_lock("+address+", 1718579809); SELECT FROM forage.lanes FOR UPDATE"))
		go func() { done <- s.PutNote(t.Context(), "note", []byte("written")) }()
		go func() {
			time.Sleep(7 * time.Second)
			for !beating && must(s.Note(t.Context(), "note")) == nil {
				time.Sleep(100 * time.Millisecond)
			}
			if _, err := silent.Exec(t.Context(), "COMMIT"); (err == nil) != beating {
				t.Errorf("with heartbeats (%t), the silent one's commit gave %v", beating, err)
			}
			done <- nil
		}()
	}
	for range 4 {
		must(0, <-done)
	}
}

func upgradeFromTwo(t *testing.T, server *databases) {
	url, source := server.Database(t), store.Memory()
	storetest.Fill(t, source)
	must(0, store.Copy(t.Context(), source, open(t, url), func(float64) {}))
	pgtest.Exec(t, url, "DROP TABLE forage.kv_due; UPDATE forage.format SET version = 2")
	s := open(t, url)
	if queued := must(s.Refresh(t.Context(), time.Now(), 0)); queued == 0 || table(t, url, "SELECT version FROM forage.format") != "3\n" {
		t.Errorf("after the upgrade, a refresh queued %d links", queued)
	}
}
