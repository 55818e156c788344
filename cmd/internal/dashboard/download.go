package dashboard

import (
	"archive/zip"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/forage/forage/cmd/internal/export"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/tabular"
	schema "github.com/forage/forage/extract/markup"
)

func (a *api) export(w http.ResponseWriter, r *http.Request) error {
	q, err := parseQuery(r, filtered("what", "format", "components", "content", "records", "view"))
	if err != nil {
		return err
	}
	e := export.Request{What: cmp.Or(q.what, export.Pages), Fields: tabular.ExportFields()}
	if q.records != "" {
		schemaType, err := schema.ParseType(q.records)
		if err != nil {
			return badRequestf("%w", err)
		}
		e.Fields = tabular.RecordFields(schemaType)
	}
	e.Fields.Components, e.Fields.Content = q.components, q.content
	if q.format == "" && e.What == export.Labels {
		q.format = string(tabular.CSV)
	}
	if e.Format, err = tabular.ChooseFormat(q.format, "", tabular.JSONL); err != nil {
		return badRequestf("%w", err)
	}
	view, _, err := a.pinned(r.Context(), q)
	if err != nil {
		return err
	}
	if e.Selection, err = q.selection(view.Targets); err != nil {
		return err
	}
	out := &download{ResponseWriter: w, name: fileName(e)}
	if err := write(r.Context(), view, out, e); err != nil {
		if out.begun {
			panic(http.ErrAbortHandler) // the browser then shows a failed download, and not a short file
		}
		return err
	}
	out.begin()
	return nil
}

// write is export.Write, but that the format files gives a zip of the folder that it would fill.
func write(ctx context.Context, view *inspect.View, w io.Writer, e export.Request) error {
	if e.Format != tabular.Files || e.What != export.Pages {
		_, err := export.Write(ctx, view, w, e)
		return err
	}
	dir, err := os.MkdirTemp("", "forage-download-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	folder, err := tabular.CreateFolder(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	e.Fields.Content = cmp.Or(e.Fields.Content, tabular.ContentMarkdown)
	e.Fields.ForPieces(tabular.Files)
	if _, err := export.Write(ctx, view, folder, e); err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	if err := archive.AddFS(os.DirFS(dir)); err != nil {
		return err
	}
	return archive.Close()
}

func fileName(e export.Request) string {
	switch {
	case e.What == export.Model:
		return "crawl.model"
	case e.Format == tabular.Files:
		return e.What + ".zip"
	case e.Format == tabular.WARC:
		return e.What + ".warc.gz"
	}
	return cmp.Or(e.Fields.Records, e.What) + "." + string(e.Format)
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
