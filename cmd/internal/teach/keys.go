package teach

import (
	"context"
	"slices"

	"github.com/forage/forage/store"
)

const noteKeys = "label keys"

// Keys gives the crawl's labels in the order of their number keys. A label keeps its place for as long as the crawl has
// it. The place of one that is gone is empty, until a new label takes it.
func (t *Teacher) Keys(ctx context.Context) ([]string, error) {
	v, err := t.service.View(ctx)
	if err != nil {
		return nil, err
	}
	choices := v.Choices()
	keys, err := store.EditNote(ctx, t.records, noteKeys, func(keys *[]string) {
		for i, label := range *keys {
			if !slices.Contains(choices, label) {
				(*keys)[i] = ""
			}
		}
		for _, label := range choices {
			switch free := slices.Index(*keys, ""); {
			case slices.Contains(*keys, label):
			case free >= 0:
				(*keys)[free] = label
			default:
				*keys = append(*keys, label)
			}
		}
	})
	if len(keys) > 0 { // a crawl that cannot be written to gains no labels, so its keys need no saving
		err = nil
	}
	return keys, err
}
