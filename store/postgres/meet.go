package postgres

import (
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/forage/forage/store/internal/kv"
)

// One commit collects at most so many rows of letters, and about so many bytes.
const (
	maxLetters     = 256
	maxLetterBytes = 2 << 20
)

// ourLetters selects the letters to the process with address $1, whose keys are from $2 up to $3. A process that leads,
// or has no worker left, also gets those whose process is gone.
const ourLetters = `
	(SELECT * FROM forage.kv_letters WHERE key >= $2 AND key < $3 ORDER BY key)
	UNION ALL
	SELECT * FROM forage.kv_letters
	WHERE ($1 = (SELECT address FROM forage.workers ORDER BY since, token LIMIT 1) OR $1 NOT IN (SELECT address FROM forage.workers))
		AND key > '' AND substring(key FROM 2 FOR 8) <> ALL (ARRAY(SELECT int8send(address) FROM forage.workers) || int8send($1::integer))`

// mailbox gives the arguments of ourLetters.
func (b *backend) mailbox() []any {
	prefix := binary.BigEndian.AppendUint64([]byte{byte(kv.Letters)}, uint64(b.address))
	return []any{b.address, prefix, pastPrefix(prefix)}
}

type liveWorker struct {
	token   string
	address int32
}

type lease struct {
	holder  string
	changed bool
}

// Meet takes no lock. A commit that ends after its lease did is still whole, and the new holder hears of it.
func (t *tx) Meet(worker string, held, linked []string, collect bool) (meeting kv.Meeting, err error) {
	var live []liveWorker
	var w liveWorker
	query := t.queue(`SELECT token, address FROM forage.workers WHERE seen >= clock_timestamp() - $1::interval ORDER BY since, token`, kv.Term)
	forEach(query, []any{&w.token, &w.address}, func() { live = append(live, w) })

	var names [][]byte
	for _, host := range slices.Concat(held, linked) {
		names = append(names, []byte(host))
	}
	leases := map[string]lease{}
	var host []byte
	var l lease
	query = t.queue(`SELECT host, holder, changed FROM forage.leases WHERE host = ANY($1) AND holder || '' IS NOT NULL`, names)
	forEach(query, []any{&host, &l.holder, &l.changed}, func() { leases[string(host)] = l })

	letters, keys := map[string][]part{}, [][]byte(nil)
	if collect {
		t.collect(letters, &keys, `
			SELECT key, 0, version, value FROM (
				SELECT *, sum(octet_length(value)) OVER (ROWS UNBOUNDED PRECEDING) - octet_length(value) AS before
				FROM (`+ourLetters+` LIMIT $4) some_letters) sized
			WHERE before < $5`, append(t.backend.mailbox(), maxLetters, maxLetterBytes)...)
	}
	if err := t.send(); err != nil {
		return kv.Meeting{}, err
	}

	for _, key := range keys {
		t.note(key, letters[string(key)])
		meeting.Letters = append(meeting.Letters, kv.Row{Key: key, Value: letters[string(key)][0].value})
	}
	meeting.Holds = holds(t.backend.token(worker), held, leases, live)
	if slices.ContainsFunc(live, func(w liveWorker) bool { return w.address == t.backend.address }) {
		meeting.Mergers = mergers(t.backend.address, linked, leases, live)
	} else {
		meeting.More = len(keys) > 0
	}
	return meeting, nil
}

func holds(token string, hosts []string, leases map[string]lease, live []liveWorker) map[string]kv.Hold {
	alive := slices.ContainsFunc(live, func(w liveWorker) bool { return w.token == token })
	all := make(map[string]kv.Hold, len(hosts))
	for _, host := range hosts {
		switch l := leases[host]; {
		case !alive || l.holder != token:
		case l.changed:
			all[host] = kv.HeldChanged
		default:
			all[host] = kv.Held
		}
	}
	return all
}

// mergers gives a host's links to its holder. The hosts that nobody holds are dealt out among the workers.
func mergers(self int32, hosts []string, leases map[string]lease, live []liveWorker) map[string]kv.Address {
	addresses := make(map[string]int32, len(live))
	for _, w := range live {
		addresses[w.token] = w.address
	}
	elsewhere := map[string]kv.Address{}
	for _, host := range hosts {
		address, held := addresses[leases[host].holder]
		if !held {
			address = live[xxhash.Sum64String(host)%uint64(len(live))].address
		}
		if address != self {
			elsewhere[host] = kv.Address(address)
		}
	}
	return elsewhere
}
