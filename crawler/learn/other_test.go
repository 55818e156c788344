package learn

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/store"
)

func TestPagesOfATypeNeedShareNoSubject(t *testing.T) {
	d, dice := newDesk(t, Goal{}), rand.New(rand.NewPCG(1, 1))
	types := []string{"thread", "product"}
	url := func(i int) string { return fmt.Sprintf("http://site%d.test/%s/", i, types[i%2]) }
	for i := range 100 {
		var words strings.Builder
		for range 80 {
			fmt.Fprintf(&words, "%co%cu%c ", 'b'+dice.IntN(20), 'b'+dice.IntN(20), 'k'+dice.IntN(4))
		}
		d.put(url(i), fmt.Sprintf("<div class=%s>%s</div>", types[i%2], &words))
		if i < 40 {
			d.must(d.store.PutLabels(t.Context(), []store.Label{{URL: url(i), Label: types[i%2]}}))
		}
	}
	d.train()
	for i := 40; i < 100; i++ {
		if v := d.verdict(url(i)); v.Label != types[i%2] {
			t.Errorf("%s is called %s", url(i), v.Label)
		}
	}
}

func TestOnlyMoreUnlikePagesThanTheExamplesHaveAreASignOfOtherTypes(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 1))
	for strangers, want := range map[int]bool{0: false, 100: true} {
		var pages []*sample.Page
		var likeness []float32
		for i := range 240 + strangers {
			p, x := &sample.Page{}, 0.2+0.8*dice.Float32()
			if i < 40 {
				p.Label.Label = "course"
			} else if i >= 240 {
				x /= 5
			}
			pages, likeness = append(pages, p), append(likeness, x)
		}
		if got := leavesPagesOut(pages, likeness); got != want {
			t.Errorf("with %d pages of no label beside 200 that are like the examples, got %v", strangers, got)
		}
	}
}
