package dashboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/control/export"
	"github.com/forage/forage/crawler/control/steer"
	"github.com/forage/forage/crawler/control/teach"
	"github.com/forage/forage/store/corpus"
)

// api serves a Service as JSON. A GET takes a query and changes nothing; a POST takes one JSON object.
type api struct {
	service   *control.Service
	wheel     *steer.Wheel
	teacher   *teach.Teacher
	retrainer *retrainer
	routes    map[string]route
}

type route struct {
	method string
	serve  func(http.ResponseWriter, *http.Request) error
}

type (
	pauseRequest struct {
		Paused *bool `json:"paused"`
	}
	blockRequest struct {
		Site    string `json:"site"`
		Blocked *bool  `json:"blocked"`
	}
	labelRequest struct {
		URL   string  `json:"url"`
		Label *string `json:"label"`
	}
	urlRequest struct {
		URL string `json:"url"`
	}
	urlsRequest struct {
		URLs []string `json:"urls"`
	}
	questionResponse struct {
		Question *teach.Question `json:"question"`
	}
)

func newAPI(s *control.Service) *api {
	teacher := teach.New(s)
	a := &api{service: s, wheel: steer.New(s.Records()), teacher: teacher, retrainer: newRetrainer(teacher)}
	a.routes = map[string]route{
		"status":   get(plain(s.Status)),
		"harvest":  get(plain(s.Harvest)),
		"sites":    get(limited(s.Sites)),
		"queue":    get(limited(s.Queue)),
		"question": get(plain(a.question)),
		"teaching": get(plain(a.teaching)),
		"pages":    get(a.pages),
		"page":     get(byURL(s.Detail)),
		"explain":  get(byURL(s.Explain)),
		"similar":  get(a.similar),
		"hubs":     get(a.hubs),
		"export":   {http.MethodGet, a.export},
		"answer":   post(a.answer),
		"label":    post(a.label),
		"skip":     post(func(ctx context.Context, r urlRequest) (urlRequest, error) { return r, teacher.Skip(ctx, r.URL) }),
		"seeds":    post(func(ctx context.Context, r urlsRequest) (steer.Added, error) { return a.wheel.AddSeeds(ctx, r.URLs) }),
		"block":    post(a.block),
		"pause":    post(a.pause),
	}
	return a
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	route, ok := a.routes[strings.TrimPrefix(r.URL.Path, "/api/")]
	switch {
	case !ok:
		refuse(w, http.StatusNotFound, fmt.Sprintf("the API has no route %q", r.URL.Path))
	case r.Method != route.method:
		w.Header().Set("Allow", route.method)
		refuse(w, http.StatusMethodNotAllowed, fmt.Sprintf("%s takes %s", r.URL.Path, route.method))
	default:
		if err := route.serve(w, r); err != nil {
			refuse(w, statusOf(err), err.Error())
		}
	}
}

func statusOf(err error) int {
	if bad, ok := errors.AsType[requestError](err); ok {
		return cmp.Or(bad.status, http.StatusBadRequest)
	}
	if _, ok := errors.AsType[control.InputError](err); ok {
		return http.StatusBadRequest
	}
	if _, ok := errors.AsType[control.MissingError](err); ok {
		return http.StatusNotFound
	}
	return http.StatusInternalServerError
}

func refuse(w http.ResponseWriter, status int, message string) {
	_ = respond(w, status, map[string]string{"error": message}) // strings always encode
}

func respond(w http.ResponseWriter, status int, value any) error {
	data, err := corpus.SafeJSON(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(data, '\n')) // a client that has left needs no answer
	return nil
}

func (a *api) question(ctx context.Context) (questionResponse, error) {
	q, err := a.teacher.Question(ctx)
	return questionResponse{q}, err
}

// teaching also picks up labels that an earlier process saved and did not get to learn from.
func (a *api) teaching(ctx context.Context) (teachingResponse, error) {
	t, err := a.teacher.Teaching(ctx)
	response := teachingResponse{Teaching: t}
	if t.Behind {
		response.Trouble = a.retrainer.lastTrouble()
		if response.Trouble == "" {
			a.retrainer.wake()
		}
	}
	return response, err
}

type teachingResponse struct {
	teach.Teaching
	Trouble string `json:"trouble,omitempty"` // why the model stays behind
}

func (a *api) pages(q *query) func(context.Context) (control.Listing, error) {
	selection, before, limit := q.selection(), q.count("before", 0, 0, mostPages), q.limit(50)
	return func(ctx context.Context) (control.Listing, error) {
		return a.service.Browse(ctx, selection, before, limit)
	}
}

func (a *api) similar(q *query) func(context.Context) (control.Similar, error) {
	url, limit, among := q.required("url"), q.limit(10), q.count("among", 0, 0, mostPages)
	return func(ctx context.Context) (control.Similar, error) { return a.service.Similar(ctx, url, limit, among) }
}

func (a *api) hubs(q *query) func(context.Context) (control.Hubs, error) {
	limit, onTopic := q.limit(10), q.flag("on_topic")
	return func(ctx context.Context) (control.Hubs, error) { return a.service.Hubs(ctx, limit, onTopic) }
}

func (a *api) answer(ctx context.Context, answer teach.Answer) (teach.Labelled, error) {
	defer a.retrainer.wake()
	return a.teacher.Answer(ctx, answer)
}

func (a *api) label(ctx context.Context, r labelRequest) (teach.Labelled, error) {
	if r.Label == nil {
		return teach.Labelled{}, badRequestf(`the field "label" is missing; an empty one takes a label back`)
	}
	defer a.retrainer.wake()
	return a.teacher.Label(ctx, []teach.Label{{URL: r.URL, Label: *r.Label}})
}

func (a *api) block(ctx context.Context, r blockRequest) (_ blockRequest, err error) {
	if r.Blocked == nil {
		return r, badRequestf(`the field "blocked" is missing; give true or false`)
	}
	r.Site, err = a.wheel.Block(ctx, r.Site, *r.Blocked)
	return r, err
}

func (a *api) pause(ctx context.Context, r pauseRequest) (pauseRequest, error) {
	if r.Paused == nil {
		return r, badRequestf(`the field "paused" is missing; give true or false`)
	}
	return r, a.wheel.Pause(ctx, *r.Paused)
}

func (a *api) export(w http.ResponseWriter, r *http.Request) error {
	q := parseQuery(r)
	e := export.Request{What: cmp.Or(q.text("what"), export.Pages), Selection: q.selection(), Fields: corpus.ExportFields()}
	e.Fields.Components, e.Fields.Content = q.flag("components"), q.text("content")
	format := q.text("format")
	if err := q.finish(); err != nil {
		return err
	}
	if format == "" && e.What == export.Labels {
		format = string(corpus.CSV)
	}
	var err error
	if e.Format, err = corpus.ChooseFormat(format, "", corpus.JSONL); err != nil {
		return badRequestf("%w", err)
	}
	view, err := a.service.View(r.Context())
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
