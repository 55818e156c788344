package store

import (
	"bytes"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store/internal/kv"
	"github.com/forage/forage/store/internal/wire"
)

// codec is one kind of value: a sample, and a function that reads one and writes it again.
type codec struct {
	sample  []byte
	rewrite func([]byte) ([]byte, error)
}

func codecOf[V any](sample V, put func(*wire.Writer, *V), read func(*wire.Reader) V) codec {
	encode := func(v V) (w wire.Writer) {
		put(&w, &v)
		return w
	}
	return codec{encode(sample), func(data []byte) ([]byte, error) {
		r := wire.Read(data)
		v := read(&r)
		return encode(v), r.Err()
	}}
}

func codecs() []codec {
	now, in := time.Unix(1e9, 5), extract.InLink{URL: "u", Anchor: "a"}
	response := Response{Status: 200, Header: http.Header{"A": {"b"}}, Body: bytes.Repeat([]byte("body"), 20)}
	return []codec{
		codecOf(Link{URL: "u", State: Queued, Seed: true, Referrals: []Referral{{From: 1, Source: in, Context: []uint32{1}}}},
			func(w *wire.Writer, l *Link) { putLink(w, l); putReferrals(w, l.Referrals) },
			func(r *wire.Reader) (l Link) { readLink(r, &l); l.Referrals = readReferrals(r); return l }),
		codecOf(Page{ID: 1, Title: "t", FetchedAt: now}, putPage, readPage),
		codecOf(Features{Terms: extract.Terms{IDs: []extract.Term{1}, Counts: []uint8{1}}, Out: []ID{2}},
			func(w *wire.Writer, f *Features) { *w = encodeFeatures(f) }, readFeatures),
		codecOf(Example{URL: "u", Response: response, InLinks: []extract.InLink{in}},
			func(w *wire.Writer, e *Example) { *w = encodeExample(e, new(compressor)) }, readExample),
		codecOf(response, func(w *wire.Writer, r *Response) { *w = encodeResponse(r, &compressor{tight: true}) }, readResponse),
		codecOf(labelRow{Label{URL: "u", Label: "l", At: now}, 1}, putLabel, readLabel),
		codecOf(hostRow{Pace: Pace{Host: "h", Delay: time.Hour}, queued: 1}, putHost, readHost),
		codecOf(Site{Name: "s", Pages: 1}, putSite, readSite),
		codecOf(Counts{Labels: map[string]int{"a": 1, "b": 2}, States: map[State]int{Read: 1}}, putCounts, readCounts),
		codecOf([]letter{{from: 1, found: []Found{{ID: 2, URL: "u"}}, scores: []newScore{{id: 3, to: 1}}}},
			func(w *wire.Writer, all *[]letter) {
				for i := range *all {
					putLetter(w, &(*all)[i])
				}
			}, readLetters),
		codecOf(bucket{{1, 2}}, putBucket, readBucket),
	}
}

// FuzzCodec shows that any bytes are either refused or read as a value that then survives writing and reading.
func FuzzCodec(f *testing.F) {
	all := codecs()
	for i, c := range all {
		f.Add(uint8(i), c.sample)
	}
	f.Fuzz(func(t *testing.T, kind uint8, data []byte) {
		c := all[int(kind)%len(all)]
		once, err := c.rewrite(data)
		if err != nil {
			return
		}
		if twice, err := c.rewrite(once); err != nil || !bytes.Equal(once, twice) {
			t.Fatalf("%x became %x, then %x (%v)", data, once, twice, err)
		}
	})
}

func TestCodecRefusesWhatIsCutShort(t *testing.T) {
	for i, c := range codecs() {
		if again, err := c.rewrite(c.sample); err != nil || !bytes.Equal(again, c.sample) {
			t.Errorf("codec %d changed its sample: %v", i, err)
		}
		for n := range len(c.sample) {
			if _, err := c.rewrite(c.sample[:n]); err == nil {
				t.Errorf("codec %d read %d bytes of %d", i, n, len(c.sample))
			}
		}
	}
}

func TestDamagedRowIsAnError(t *testing.T) {
	s := Memory()
	err := s.rules().update(t.Context(), func(tx *txn) { tx.out.set(numberKey(kv.Links, ID(1)), []byte{byte(Queued), 200}) })
	if err != nil {
		t.Fatal(err)
	}
	if _, err := s.Links(t.Context(), []ID{1}); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

// These bytes are a label as the first release stored it, before labels had a source.
func TestLabelWithNoSourceIsTheUsers(t *testing.T) {
	r := wire.Read([]byte{1, 'u', 1, 'l', 7, 0, 3})
	want := labelRow{Label{URL: "u", Label: "l", At: time.Unix(7, 0).UTC(), Source: FromUser}, 3}
	if got := readLabel(&r); got != want || r.Err() != nil {
		t.Errorf("got %+v, %v; want %+v", got, r.Err(), want)
	}
}
