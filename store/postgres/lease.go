package postgres

import (
	"context"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/forage/forage/store/internal/kv"
)

// token is what a worker's leases are held under.
func (b *backend) token(worker string) string {
	return strconv.Itoa(int(b.address)) + "/" + hex.EncodeToString([]byte(worker))
}

// post records the offers of an update that the holder of token made.
func (s *session) post(offers []kv.Offer, token string) {
	if len(offers) == 0 {
		return
	}
	slices.SortFunc(offers, func(a, b kv.Offer) int { return strings.Compare(a.Host, b.Host) }) // All lock in one order.
	var hosts, changed, released [][]byte
	var queued, failing []bool
	var best []float32
	var ready []time.Time
	for _, o := range offers {
		host := []byte(o.Host)
		hosts, queued, best = append(hosts, host), append(queued, o.Queued), append(best, o.Best)
		if failing = append(failing, o.Failing); !o.Failing {
			o.ReadyAt = time.Time{} // It is of no use, and would have the row written again.
		}
		ready = append(ready, o.ReadyAt)
		if o.Changed {
			changed = append(changed, host)
		}
		if o.Release {
			released = append(released, host)
		}
	}
	// This locks each row, changed or not. So a host is leased either before it, and is marked below, or after the commit.
	s.queue(`
		INSERT INTO forage.leases AS l (host, queued, best, failing, ready_at)
		SELECT * FROM unnest($1::bytea[], $2::boolean[], $3::real[], $4::boolean[], $5::timestamptz[])
		ON CONFLICT (host) DO UPDATE SET queued = excluded.queued, best = excluded.best, failing = excluded.failing, ready_at = excluded.ready_at
		WHERE (l.queued, l.best, l.failing, l.ready_at) <> (excluded.queued, excluded.best, excluded.failing, excluded.ready_at)`,
		hosts, queued, best, failing, ready)
	if changed != nil {
		s.queue(`UPDATE forage.leases SET changed = true WHERE host = ANY($1) AND holder <> $2 AND NOT changed`, changed, token)
	}
	if released != nil {
		s.queue(`UPDATE forage.leases SET `+vacate+`, abandoned = false WHERE host = ANY($1)`, released)
	}
}

const vacate = `holder = NULL, changed = false, granted = 0, told = 0`

// The statements of a heartbeat. They skip the rows that a commit has locked, and get them next time.
const (
	reapDead = `
		WITH dead AS (
			DELETE FROM forage.workers WHERE token = ANY(ARRAY(
				SELECT token FROM forage.workers WHERE seen < now() - $1::interval FOR UPDATE SKIP LOCKED))
			RETURNING token)
		UPDATE forage.leases SET ` + vacate + `, abandoned = true WHERE holder = ANY(ARRAY(SELECT token FROM dead))`

	renew = `
		INSERT INTO forage.workers AS w VALUES ($1, $2, now(), now(), $3, $4, $5)
		ON CONFLICT (token) DO UPDATE SET seen = now(), best = $3, servers = coalesce($5, w.servers) RETURNING since`

	tellChanges = `
		UPDATE forage.leases SET changed = false, told = $2 WHERE host = ANY(ARRAY(
			SELECT host FROM forage.leases WHERE holder = $1 AND changed FOR UPDATE SKIP LOCKED))`

	// takeHosts takes the best hosts that are resting, or the best that are not, up to what the worker wants and its share.
	takeHosts = `
		UPDATE forage.leases SET holder = $1, granted = $2 WHERE host = ANY(ARRAY(
			SELECT host FROM forage.leases WHERE holder IS NULL AND queued AND (failing AND ready_at > now()) = $5
			ORDER BY best DESC, host
			LIMIT (
				SELECT greatest(0, least(
					$3::bigint - count(*) FILTER (WHERE granted = $2),
					(SELECT ($4::bigint + count(*) - 1) / count(*) FROM forage.workers) - count(*) FILTER (WHERE queued)))
				FROM forage.leases WHERE holder = $1)
			FOR UPDATE SKIP LOCKED))`

	readNews = `
		SELECT host, granted = $2, abandoned, told = $2 FROM forage.leases
		WHERE holder = $1 AND (granted = $2 OR told = $2) ORDER BY best DESC, host`

	// countHeld spares each heartbeat from counting the leases of all the other workers.
	countHeld = `
		UPDATE forage.workers SET (held, queued) = (SELECT count(*), count(*) FILTER (WHERE queued) FROM forage.leases WHERE holder = $1)
		WHERE token = $1`

	survey = `
		SELECT
			(SELECT count(*) FROM forage.workers),
			coalesce((SELECT token = $1 FROM forage.workers ORDER BY since, token LIMIT 1), false),
			(SELECT coalesce(sum(queued), 0) FROM forage.workers),
			greatest(0,
				(SELECT best FROM forage.leases WHERE holder IS NULL AND queued AND NOT failing ORDER BY best DESC LIMIT 1),
				(SELECT max(best) FROM forage.workers WHERE token <> $1))`
)

// Lease is one round trip, and waits for no update. A repeated try gives the answer that was lost.
func (b *backend) Lease(ctx context.Context, request kv.Request) (grant kv.Grant, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.beats++
	token := b.token(request.Worker)
	var since time.Time
	var held int
	err = b.retry(ctx, func(s *session) error {
		grant = kv.Grant{}
		s.beginIn(b.address, heartbeatSlot)
		s.queue(evictStalled+` AND EXISTS (SELECT FROM forage.workers WHERE seen < now() - $1::interval)`, kv.Term, 0, 0)
		s.queue(reapDead, kv.Term)
		scan(s.queue(renew, token, append([]byte{}, request.Worker...), request.Best, b.address, request.Servers), &since)
		if request.Leave {
			s.queue(`UPDATE forage.leases SET `+vacate+`, abandoned = false WHERE holder = $1`, token)
			s.queue(`DELETE FROM forage.workers WHERE token = $1`, token)
		} else {
			s.lease(request, token, b.beats, &grant)
			scan(s.queue(`SELECT EXISTS (`+ourLetters+`)`, b.mailbox()...), &grant.Mail)
		}
		scan(s.queue(survey, token), &grant.Workers, &grant.Leader, &held, &grant.Best)
		s.queue(`COMMIT`)
		return s.send()
	})
	if err != nil {
		return kv.Grant{}, err
	}
	known, enrolled := b.since[request.Worker]
	grant.Expired, grant.Free = enrolled && !known.Equal(since), max(request.Hosts-held, 0)
	if b.since[request.Worker] = since; request.Leave {
		delete(b.since, request.Worker)
	}
	return grant, nil
}

func (s *session) lease(request kv.Request, token string, beat int64, grant *kv.Grant) {
	s.queue(tellChanges, token, beat)
	if request.Want > 0 {
		s.queue(takeHosts, token, beat, request.Want, request.Hosts, false)
		s.queue(takeHosts, token, beat, request.Want, request.Hosts, true)
	}
	s.queue(countHeld, token)
	var host []byte
	var granted, abandoned, told bool
	forEach(s.queue(readNews, token, beat), []any{&host, &granted, &abandoned, &told}, func() {
		if granted {
			grant.Leases = append(grant.Leases, kv.Lease{Host: string(host), Abandoned: abandoned})
		} else if told {
			grant.Changed = append(grant.Changed, string(host))
		}
	})
}

func (b *backend) Workers(ctx context.Context) (workers []kv.Worker, err error) {
	err = b.retry(ctx, func(s *session) error {
		query := s.queue(`
			SELECT name, since, servers, held FROM forage.workers
			WHERE seen >= now() - $1::interval ORDER BY since, token`, kv.Term)
		workers = nil
		var w kv.Worker
		var name []byte
		forEach(query, []any{&name, &w.Since, &w.Servers, &w.Hosts}, func() {
			w.Name = string(name)
			workers = append(workers, w)
		})
		return s.send()
	})
	return workers, err
}
