package store

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/forage/forage/store/internal/kv"
	"github.com/forage/forage/store/internal/wire"
)

func (c *crawl) Labels(ctx context.Context) ([]Label, error) {
	return view(ctx, c, func(t *txn) (labels []Label) {
		var rows []labelRow
		each(&t.loader, kv.Labels, readLabel, func(l labelRow) { rows = append(rows, l) })
		slices.SortFunc(rows, func(a, b labelRow) int { return cmp.Or(a.At.Compare(b.At), a.order-b.order) })
		for _, row := range rows {
			labels = append(labels, row.Label)
		}
		return labels
	})
}

func (c *crawl) LabelsOf(ctx context.Context, ids []ID) ([]Label, error) {
	return view(ctx, c, func(t *txn) []Label {
		rows := t.labelRows()
		for _, id := range ids {
			rows.want(id)
		}
		labels := make([]Label, len(ids))
		for i, id := range ids {
			labels[i] = rows.get(id).Label
		}
		return labels
	})
}

func (t *txn) labelRows() table[ID, labelRow] {
	return newTable(&t.loader, func(id ID) []byte { return numberKey(kv.Labels, id) }, readLabel)
}

func (c *crawl) PutLabels(ctx context.Context, labels []Label) error {
	return c.update(ctx, func(t *txn) {
		t.out.Durable = true
		rows := t.labelRows()
		for _, label := range labels {
			rows.want(IDOf(label.URL))
		}
		for _, label := range labels {
			id := IDOf(label.URL)
			if label.replaces(rows.get(id).Label) {
				t.editCounts().Labelled++
				*rows.edit(id) = labelRow{label, t.counts().Labelled}
			}
		}
		rows.save(&t.out, func(w *wire.Writer, l *labelRow) {
			if l.Label.Label != "" {
				putLabel(w, l)
			}
		})
	})
}

// replaces tells whether storing l in the place of old is both allowed and a change.
func (l Label) replaces(old Label) bool {
	switch {
	case old.Label == "":
		return l.Label != ""
	case old.Source == FromUser && l.Source != FromUser:
		return false
	}
	return l.Label != old.Label || l.Source != old.Source
}

func (c *crawl) Examples(ctx context.Context, after ID, limit int) ([]Example, error) {
	return view(ctx, c, func(t *txn) (examples []Example) {
		for _, row := range t.scan(above(kv.Examples, after, max(limit, 0)))[0] {
			examples = append(examples, decode(&t.loader, row, readExample))
		}
		return examples
	})
}

func (c *crawl) PutExamples(ctx context.Context, examples []Example) error {
	z := compressor{tight: c.shared()}
	for group := range slices.Chunk(examples, 256) {
		values := make([][]byte, len(group))
		for i := range group {
			values[i] = encodeExample(&group[i], &z)
		}
		err := c.update(ctx, func(t *txn) {
			for i := range group {
				t.examples.want(IDOf(group[i].URL))
			}
			for i := range group {
				t.putExample(IDOf(group[i].URL), values[i])
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *txn) putExample(id ID, value []byte) {
	if !bytes.Equal(*t.examples.get(id), value) {
		*t.examples.edit(id) = value
		t.editCounts().Labelled++
	}
}
