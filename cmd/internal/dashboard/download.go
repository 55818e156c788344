package dashboard

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/forage/forage/crawler/control/export"
	"github.com/forage/forage/store/corpus"
)

func (a *api) export(w http.ResponseWriter, r *http.Request) error {
	q, err := parseQuery(r, filtered("what", "format", "components", "content", "view"))
	if err != nil {
		return err
	}
	e := export.Request{What: cmp.Or(q.what, export.Pages), Selection: q.Selection, Fields: corpus.ExportFields()}
	e.Fields.Components, e.Fields.Content = q.components, q.content
	if q.format == "" && e.What == export.Labels {
		q.format = string(corpus.CSV)
	}
	if e.Format, err = corpus.ChooseFormat(q.format, "", corpus.JSONL); err != nil {
		return badRequestf("%w", err)
	}
	view, _, err := a.pinned(r.Context(), q.view)
	if err != nil {
		return err
	}
	out := &download{ResponseWriter: w, name: fileName(e)}
	if _, err := export.Write(r.Context(), view, out, e); err != nil {
		if out.begun {
			panic(http.ErrAbortHandler) // the browser then shows a failed download, and not a short file
		}
		return err
	}
	out.begin()
	return nil
}

func fileName(e export.Request) string {
	switch {
	case e.What == export.Model:
		return "crawl.model"
	case e.Format == corpus.WARC:
		return e.What + ".warc.gz"
	}
	return e.What + "." + string(e.Format)
}

// download sends its headers with the first byte, so that an export which is refused can still say why.
type download struct {
	http.ResponseWriter
	name  string
	begun bool
}

func (d *download) begin() {
	if !d.begun {
		d.begun = true
		d.Header().Set("Content-Type", "application/octet-stream")
		d.Header().Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", d.name))
	}
}

func (d *download) Write(p []byte) (int, error) {
	d.begin()
	return d.ResponseWriter.Write(p)
}
