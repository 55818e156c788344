package dashboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/service"
	"github.com/forage/forage/cmd/internal/steer"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/cmd/internal/teach"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/store"
)

// api serves a Service as JSON. A GET takes a query and changes nothing; a POST takes one JSON object.
type api struct {
	service *inspect.Service
	records store.Records
	teacher *teach.Teacher
	routes  map[string]route

	due     chan struct{}          // wakes retrain
	trouble atomic.Pointer[string] // why its last attempt gave no model, or nil

	targeting  sync.Mutex  // held while the targets are changed
	retargeted atomic.Bool // they have changed since the last training

	lists    *lists
	options  cached[crawler.Options]
	seeds    cached[steer.Seeds]
	changing sync.RWMutex // read-held during a POST, so that the server can wait for those under way

	where string         // the flag that names the crawl in a command
	crawl *service.Crawl // nil unless this process runs it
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
		Was   *string `json:"was"`
	}
	urlRequest struct {
		URL string `json:"url"`
	}
	urlsRequest struct {
		URLs []string `json:"urls"`
	}
	statusResponse struct {
		control.Status
		Keys     []string  `json:"keys"`
		Budget   budget    `json:"budget"`
		KeepsAll bool      `json:"keeps_all"`
		Began    time.Time `json:"began,omitzero"` // when the first page was stored, which tells this crawl from another
	}
	seedsResponse struct {
		steer.Seeds
		Troubles map[string]string `json:"troubles"` // by URL
	}
	questionResponse struct {
		Question *teach.Question `json:"question"`
		Keys     []string        `json:"keys"`
	}
	pagesResponse struct {
		inspect.Listing
		View string `json:"view"`
	}
)

func newAPI(s *inspect.Service, where string) *api {
	a := &api{service: s, records: s.Records(), teacher: teach.New(s), due: make(chan struct{}, 1), where: where}
	a.lists = newLists()
	a.routes = map[string]route{
		"status":    plain(a.status),
		"markup":    plain(s.Markup),
		"harvest":   plain(s.Harvest),
		"sites":     get(func(ctx context.Context, q query) ([]inspect.Site, error) { return s.Sites(ctx, cmp.Or(q.limit, 20)) }, "limit"),
		"queue":     get(func(ctx context.Context, q query) ([]inspect.Link, error) { return s.Queue(ctx, cmp.Or(q.limit, 20)) }, "limit"),
		"question":  get(a.question, "asker", "review"),
		"teaching":  plain(a.teaching),
		"pages":     get(a.pages, filtered("limit", "before", "view", "count", "asker", "question")...),
		"page":      get(func(ctx context.Context, q query) (inspect.Detail, error) { return s.Detail(ctx, q.url) }, "url"),
		"explain":   get(func(ctx context.Context, q query) (inspect.Explanation, error) { return s.Explain(ctx, q.url) }, "url"),
		"similar":   get(a.similar, "url", "limit", "among"),
		"hubs":      get(a.hubs, "limit", "on_topic"),
		"export":    {http.MethodGet, a.export},
		"answer":    post(a.answer),
		"label":     post(a.label),
		"skip":      post(func(ctx context.Context, r urlRequest) (urlRequest, error) { return r, a.teacher.Skip(ctx, r.URL) }),
		"want":      post(a.want),
		"seeds":     post(a.addSeeds),
		"seed-list": plain(a.listSeeds),
		"unseed":    post(a.removeSeed),
		"dismiss":   post(a.dismiss),
		"resume":    post(a.resume),
		"block":     post(a.block),
		"pause":     post(a.pause),
	}
	return a
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	route, ok := a.routes[strings.TrimPrefix(r.URL.Path, "/api/")]
	switch {
	case !ok:
		refuse(w, r, http.StatusNotFound, fmt.Sprintf("the API has no route %q", r.URL.Path))
	case r.Method != route.method:
		w.Header().Set("Allow", route.method)
		refuse(w, r, http.StatusMethodNotAllowed, fmt.Sprintf("%s takes %s", r.URL.Path, route.method))
	default:
		if r.Method == http.MethodPost {
			a.changing.RLock()
			defer a.changing.RUnlock()
		}
		err := route.serve(w, r)
		if conflict, ok := errors.AsType[control.ConflictError](err); ok {
			_ = respond(w, http.StatusConflict, map[string]string{"error": err.Error(), "label": conflict.Label}) // strings always encode
		} else if err != nil {
			refuse(w, r, statusOf(err), err.Error())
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
	if _, ok := errors.AsType[inspect.MissingError](err); ok {
		return http.StatusNotFound
	}
	return http.StatusInternalServerError
}

// refuse answers a program in JSON, and a person who opened the address in a sentence.
func refuse(w http.ResponseWriter, r *http.Request, status int, message string) {
	if strings.Contains(r.Header.Get("Accept"), "text/html") {
		http.Error(w, "Forage: "+message+".", status)
		return
	}
	_ = respond(w, status, map[string]string{"error": message}) // strings always encode
}

func respond(w http.ResponseWriter, status int, value any) error {
	data, err := tabular.SafeJSON(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(data, '\n')) // a client that has left needs no answer
	return nil
}

func (a *api) status(ctx context.Context) (response statusResponse, err error) {
	if response.Status, err = a.service.Status(ctx); err != nil {
		return response, err
	}
	if response.Keys, err = a.teacher.Keys(ctx); err != nil {
		return response, err
	}
	view, err := a.service.View(ctx)
	if err != nil {
		return response, err
	}
	response.KeepsAll = view.Goal.All
	first, err := a.records.ScanPages(ctx, 0, 1, 0)
	if err != nil {
		return response, err
	}
	if len(first) > 0 {
		response.Began = cmp.Or(first[0].Page.FirstAt, first[0].Page.ChangedAt)
	}
	response.Budget, err = a.budget(ctx)
	return response, err
}

func (a *api) question(ctx context.Context, q query) (response questionResponse, err error) {
	if response.Question, err = a.teacher.Question(ctx, teach.Asker{Name: q.asker, Review: q.review}); err == nil {
		response.Keys, err = a.teacher.Keys(ctx)
	}
	return response, err
}

// teaching also picks up labels that an earlier process saved and did not get to learn from.
func (a *api) teaching(ctx context.Context) (teachingResponse, error) {
	t, err := a.teacher.Teaching(ctx)
	response := teachingResponse{Teaching: t}
	if t.Behind {
		response.Trouble = a.trouble.Load()
		if response.Trouble == nil {
			a.wake()
		}
	}
	return response, err
}

type teachingResponse struct {
	teach.Teaching
	Trouble *string `json:"trouble,omitempty"` // why the model stays behind
}

func (a *api) pages(ctx context.Context, q query) (pagesResponse, error) {
	limit := cmp.Or(q.limit, 50)
	if q.count {
		limit = 0
	}
	view, name, err := a.pinned(ctx, q)
	if err != nil {
		return pagesResponse{}, err
	}
	chosen, err := q.selection(view.Targets)
	if err != nil {
		return pagesResponse{}, err
	}
	if q.question != "" {
		listing, err := listAnswers(ctx, view, q.question, chosen)
		return pagesResponse{listing, name}, err
	}
	listing, err := view.Browse(ctx, chosen, q.before, limit)
	return pagesResponse{listing, name}, err
}

func (a *api) similar(ctx context.Context, q query) (inspect.Similar, error) {
	return a.service.Similar(ctx, q.url, cmp.Or(q.limit, 10), q.among)
}

func (a *api) hubs(ctx context.Context, q query) (inspect.Hubs, error) {
	return a.service.Hubs(ctx, cmp.Or(q.limit, 10), q.onTopic)
}

func (a *api) answer(ctx context.Context, answer teach.Answer) (control.Labelled, error) {
	defer a.wake()
	return a.teacher.Answer(ctx, answer)
}

func (a *api) label(ctx context.Context, r labelRequest) (control.Labelled, error) {
	if r.Label == nil {
		return control.Labelled{}, badRequestf(`the field "label" is missing; an empty one takes a label back`)
	}
	defer a.wake()
	return a.service.Label(ctx, []control.Label{{URL: r.URL, Label: *r.Label, Was: r.Was}})
}

func (a *api) dismiss(ctx context.Context, _ struct{}) (control.Labelled, error) {
	defer a.wake()
	return a.service.Dismiss(ctx)
}

func (a *api) listSeeds(ctx context.Context) (seedsResponse, error) {
	counts, err := a.records.Counts(ctx)
	if err != nil {
		return seedsResponse{}, err
	}
	seeds, err := a.seeds.get(counts.Noted, func() (steer.Seeds, error) { return steer.ListSeeds(ctx, a.records, mostSeeds) })
	if err != nil {
		return seedsResponse{}, err
	}
	troubles, err := seeds.Troubles(ctx, a.records)
	return seedsResponse{seeds, troubles}, err
}

func (a *api) addSeeds(ctx context.Context, r urlsRequest) (steer.Added, error) {
	defer a.wake()
	added, err := steer.AddSeeds(ctx, a.records, r.URLs)
	if added.Queued > 0 && a.crawl != nil {
		a.crawl.Wake()
	}
	return added, err
}

func (a *api) removeSeed(ctx context.Context, r urlRequest) (urlRequest, error) {
	defer a.wake()
	return r, steer.RemoveSeed(ctx, a.records, r.URL)
}

func (a *api) block(ctx context.Context, r blockRequest) (steer.Blocked, error) {
	if r.Blocked == nil {
		return steer.Blocked{}, badRequestf(`the field "blocked" is missing; give true or false`)
	}
	done, err := steer.Block(ctx, a.records, r.Site, *r.Blocked)
	if err == nil && !done.Blocked && a.crawl != nil {
		a.crawl.Wake()
	}
	return done, err
}

func (a *api) pause(ctx context.Context, r pauseRequest) (pauseRequest, error) {
	if r.Paused == nil {
		return r, badRequestf(`the field "paused" is missing; give true or false`)
	}
	return r, steer.Pause(ctx, a.records, *r.Paused)
}
