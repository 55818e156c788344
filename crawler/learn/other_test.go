package learn

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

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
