package store

import (
	"encoding/binary"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store/internal/kv"
	"github.com/forage/forage/store/internal/wire"
)

// A letter is news of links, for the process that merges their hosts. It is stored with the visit that it comes from,
// and deleted by the commit that merges it, so it counts exactly once. A row of the Letters table is a run of them.
type letter struct {
	from   ID   // the page or sitemap that the links were found on
	again  bool // it had been fetched before
	found  []Found
	scores []newScore
}

// newScore is what a sweep made of a queued link. It holds only while the link has the score that the sweep saw.
type newScore struct {
	id       ID
	from, to float32
}

// maxLetter is the most links in a letter, and maxLetters about the most bytes in a row of them.
const (
	maxLetter  = 1000
	maxLetters = 256 << 10
)

// mail is the letters that a transaction reads and writes.
type mail struct {
	mergers map[string]kv.Address // of the hosts whose links are not this process's to merge
	in      []letter
	more    bool
	out     map[kv.Address]*wire.Writer
}

// meet says what the worker has of the hosts held. It also finds out who merges the hosts of some URLs, and may collect
// letters.
func (t *txn) meet(worker string, held []string, urls iter.Seq[string], collect bool) map[string]kv.Hold {
	_, shared := t.reader.(kv.SharedTx)
	linked := map[string]bool{}
	if shared && urls != nil {
		for url := range urls {
			linked[extract.Host(url)] = true
		}
	}
	meeting, err := t.reader.(kv.Tx).Meet(worker, held, slices.Collect(maps.Keys(linked)), collect)
	t.fail(err)
	if !shared && collect && t.counts().Unmerged > 0 { // The crawl was copied from a database.
		meeting.Letters = t.scan(kv.Range{Prefix: []byte{byte(kv.Letters)}, Limit: bulkyStep})[0]
		meeting.More = len(meeting.Letters) == bulkyStep
	}
	t.mail.mergers, t.mail.more = meeting.Mergers, meeting.More
	for _, row := range meeting.Letters {
		t.mail.in = append(t.mail.in, decode(&t.loader, row, readLetters)...)
		t.out.set(row.Key, nil)
		t.unmerged--
	}
	return meeting.Holds
}

// mergerOf gives the process that merges the link of a URL, unless that is this one.
func (t *txn) mergerOf(url string) (to kv.Address, elsewhere bool) {
	if len(t.mail.mergers) == 0 {
		return 0, false
	}
	to, elsewhere = t.mail.mergers[extract.Host(url)]
	return to, elsewhere
}

// sendFound writes to the processes that merge some of the links on a page, and returns the others.
func (t *txn) sendFound(from ID, found []Found, again bool) (own []Found) {
	if len(t.mail.mergers) == 0 {
		return found
	}
	theirs := map[kv.Address][]Found{}
	for _, f := range found {
		if to, elsewhere := t.mergerOf(f.URL); elsewhere {
			theirs[to] = append(theirs[to], f)
		} else {
			own = append(own, f)
		}
	}
	for to, all := range theirs {
		for some := range slices.Chunk(all, maxLetter) {
			t.send(to, letter{from: from, again: again, found: some})
		}
	}
	return own
}

// sendScores writes the new scores to the processes that merge their links, and returns the links that are left.
func (t *txn) sendScores(moves []move) (own []ID) {
	theirs := map[kv.Address][]newScore{}
	for _, m := range moves {
		if to, elsewhere := t.mergerOf(m.url); elsewhere && m.onlyScore {
			theirs[to] = append(theirs[to], m.newScore)
		} else {
			own = append(own, m.id)
		}
	}
	for to, scores := range theirs {
		t.send(to, letter{scores: scores})
	}
	return own
}

func (t *txn) send(to kv.Address, l letter) {
	if t.mail.out == nil {
		t.mail.out = map[kv.Address]*wire.Writer{}
	}
	if t.mail.out[to] == nil {
		t.mail.out[to] = new(wire.Writer)
	}
	if putLetter(t.mail.out[to], &l); len(*t.mail.out[to]) > maxLetters {
		t.post(to)
	}
}

// post makes a row of the letters to a process. Its key sorts by the time.
func (t *txn) post(to kv.Address) {
	key := binary.BigEndian.AppendUint64(numberKey(kv.Letters, to), uint64(time.Now().UnixMicro()))
	t.out.set(binary.BigEndian.AppendUint64(key, rand.Uint64()), *t.mail.out[to])
	delete(t.mail.out, to)
	t.unmerged++
}

// closeMail posts the letters that are left, and counts what came and went.
func (t *txn) closeMail() {
	for to := range t.mail.out {
		t.post(to)
	}
	if t.unmerged != 0 {
		t.editCounts().Unmerged += t.unmerged
		t.unmerged = 0
	}
}

// lettersName lists the links that the collected letters speak of.
func (t *txn) lettersName() (ids []ID) {
	for _, l := range t.mail.in {
		ids = append(ids, l.from)
		for i := range l.found {
			ids = append(ids, l.found[i].ID)
			t.wantHostOf(l.found[i].URL)
		}
		for _, s := range l.scores {
			ids = append(ids, s.id)
		}
	}
	return ids
}

// wantHostOf reads early the row that settle may need, where a later read would cost a round trip.
func (t *txn) wantHostOf(url string) {
	if _, shared := t.reader.(kv.SharedTx); shared {
		t.hosts.want(extract.Host(url))
	}
}

// mergeLetters applies the collected letters, whoever merges their hosts by now.
func (c *commit) mergeLetters() {
	for _, l := range c.mail.in {
		if len(l.found) > 0 {
			c.addFound(c.link(l.from), l.found, l.again)
		}
		for _, s := range l.scores {
			if link := c.link(s.id); link.State == Queued && link.Score == s.from {
				c.links.edit(s.id)
				link.Score = s.to
			}
		}
	}
}

func putLetter(w *wire.Writer, l *letter) {
	w.Uint64(uint64(l.from))
	w.Flags(l.again)
	w.Int(len(l.found))
	for i := range l.found {
		w.Uint64(uint64(l.found[i].ID))
		w.Text(l.found[i].URL)
		putReferral(w, &l.found[i].Referral)
	}
	w.Int(len(l.scores))
	for _, s := range l.scores {
		w.Uint64(uint64(s.id))
		w.Float(s.from)
		w.Float(s.to)
	}
}

func readLetters(r *wire.Reader) (letters []letter) {
	r.Share()
	for len(letters) == 0 || len(r.Rest()) > 0 {
		l := letter{from: ID(r.Uint64())}
		r.Flags(&l.again)
		l.found = wire.List(r, 32, func(r *wire.Reader) Found { return Found{ID: ID(r.Uint64()), URL: r.Text(), Referral: readReferral(r)} })
		l.scores = wire.List(r, 16, func(r *wire.Reader) newScore {
			return newScore{id: ID(r.Uint64()), from: r.Float(), to: r.Float()}
		})
		letters = append(letters, l)
	}
	return letters
}
