package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/judge/internal/chat"
	"github.com/forage/forage/crawler/judge/ledger"
	"github.com/forage/forage/store"
)

// atOnce is how many requests are under way, which few rate limits mind.
const atOnce = 4

// exchange is one question of a round, and what came of it.
type exchange struct {
	question
	response store.Response
	entry    ledger.Answer

	sent  bool // and not to be sent again
	reply chat.Reply
	err   error
}

// round asks up to n questions, within a limit on the budget spent. It gives the exchanges that it attempted.
func (r *Run) round(ctx context.Context, v *control.View, n, limit int) ([]exchange, error) {
	examples, err := examplesOf(ctx, v)
	if err != nil {
		return nil, err
	}
	questions, err := choose(ctx, v, &r.ledger, examples, n)
	if err != nil || len(questions) == 0 {
		return nil, err
	}
	b, err := newBrief(ctx, v, examples)
	if err != nil {
		return nil, err
	}
	exchanges, err := r.enter(ctx, questions, limit)
	if err != nil {
		return nil, err
	}
	r.send(ctx, b, exchanges)
	for i := range exchanges {
		e := &exchanges[i]
		e.entry.Label, e.entry.Reason = b.parse(e.reply.Text)
		if e.entry.Label != "" {
			e.entry.Wanted = slices.Contains(v.Targets, e.entry.Label)
			e.entry.Evidence = e.evidence(e.entry.Label)
		}
	}
	// What was paid for is kept, even after an interrupt.
	keep, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	return exchanges, r.edit(keep, func(l *ledger.Ledger) { settle(l, exchanges) })
}

// enter writes the questions into the ledger, but for those that another worker entered first.
func (r *Run) enter(ctx context.Context, questions []question, limit int) (entered []exchange, err error) {
	var exchanges []exchange
	for _, q := range questions {
		url, response, err := responseOf(ctx, r.crawl.Records, q.page)
		if err != nil {
			return nil, err
		}
		if url != "" {
			entry := ledger.Answer{URL: url, Model: r.judge.model, At: time.Now().UTC(), Check: q.check, Known: q.known, Unsure: q.check && q.unsure, Guess: q.guess}
			exchanges = append(exchanges, exchange{question: q, response: response, entry: entry})
		}
	}
	r.ledger, err = ledger.Edit(ctx, r.crawl.Records, func(l *ledger.Ledger) {
		entered = nil
		sent := sentPages(l)
		for _, e := range exchanges {
			if !sent[e.page] && l.Spent() < limit {
				entered = append(entered, e)
				l.Answers = append(l.Answers, e.entry)
			}
		}
	})
	return entered, err
}

// send makes the requests. After one that the server could not take, it begins no more.
func (r *Run) send(ctx context.Context, b brief, exchanges []exchange) {
	var group errgroup.Group
	group.SetLimit(atOnce)
	var halted atomic.Bool
	for i := range exchanges {
		group.Go(func() error {
			if halted.Load() || ctx.Err() != nil {
				return nil
			}
			e := &exchanges[i]
			e.reply, e.err = r.judge.ask(ctx, b, b.about(e.entry.URL, e.response))
			cause := chat.CauseOf(e.err)
			e.sent = !cause.Passing() && !cause.Lasting()
			e.entry.Unanswered = cause != "" || e.err == nil && strings.TrimSpace(e.reply.Text) == ""
			if cause != "" && !cause.OfOnePage() {
				halted.Store(true)
			}
			return nil
		})
	}
	_ = group.Wait() // each exchange holds its own error
}

// settle puts the answers in the place of their entries, and frees the entries that cost nothing.
func settle(l *ledger.Ledger, exchanges []exchange) {
	l.Trouble = ""
	for _, e := range exchanges {
		i := slices.IndexFunc(l.Answers, func(a ledger.Answer) bool { return a.URL == e.entry.URL && a.Model == e.entry.Model })
		switch {
		case i < 0:
		case e.sent:
			l.Answers[i] = e.entry
		default:
			l.Answers = slices.Delete(l.Answers, i, i+1)
		}
		l.TokensIn += e.reply.TokensIn
		l.TokensOut += e.reply.TokensOut
	}
	if failed := failureOf(exchanges); failed != nil {
		l.Trouble = failed.Error()
	}
}

// nonsense is the cause where a reply came, but holds no label.
const nonsense chat.Cause = "gives no usable label"

// failureOf says why a round went wrong, or is nil. A single page that is refused or gets nonsense is no such case.
func failureOf(exchanges []exchange) *chat.Error {
	var unusable *chat.Error
	labelled := false
	for _, e := range exchanges {
		failed, ok := errors.AsType[*chat.Error](e.err)
		switch {
		case ok && !failed.Cause.OfOnePage():
			return failed
		case ok:
			unusable = failed
		case e.entry.Label != "":
			labelled = true
		case e.sent && e.err == nil:
			unusable = &chat.Error{Cause: nonsense, Detail: fmt.Sprintf("it replied %q", control.Clip(oneLine(e.reply.Text), 80))}
		}
	}
	if labelled {
		return nil
	}
	return unusable
}
