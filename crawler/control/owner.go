package control

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"time"

	"github.com/forage/forage/store"
)

// lastAnswer is how long an owner that is closing waits for a client to read its answer.
const lastAnswer = 2 * time.Second

// owner is an open folder whose records are served on its socket.
type owner struct {
	store.Store
	dir     string
	yield   func(until <-chan struct{}) // gives up the folder; nil if the owner keeps it
	stop    context.CancelFunc
	serving sync.WaitGroup
}

// serve answers other processes until the owner is closed. A file system that cannot hold a socket is no reason not
// to crawl: there, the folder serves one process at a time.
func serve(s store.Store, dir string, yield func(until <-chan struct{})) *owner {
	ctx, stop := context.WithCancel(context.Background())
	o := &owner{Store: s, dir: dir, yield: yield, stop: stop}
	l, err := listen(dir)
	if err != nil {
		return o
	}
	context.AfterFunc(ctx, func() { _ = l.Close() })
	o.serving.Go(func() {
		for ctx.Err() == nil {
			if c, err := l.Accept(); err == nil {
				o.serving.Go(func() { o.answer(ctx, newConn(c)) })
			} else {
				_ = sleep(ctx, retryEvery) // closed, or out of file descriptors for now
			}
		}
	})
	return o
}

// Close finishes the calls under way, and then closes the store.
func (o *owner) Close() error {
	o.stop()
	o.serving.Wait()
	_ = os.RemoveAll(filepath.Dir(socketPath(o.dir))) // the next owner clears what is left
	return o.Store.Close()
}

func (o *owner) answer(ctx context.Context, c *conn) {
	forget := context.AfterFunc(ctx, func() {
		_ = c.SetReadDeadline(time.Now())
		_ = c.SetWriteDeadline(time.Now().Add(lastAnswer))
	})
	defer forget()
	for {
		var method string
		if c.in.Decode(&method) != nil {
			break
		}
		if method == claim && o.yield != nil && forget() {
			go o.giveWay(c) // not counted as serving, since it waits for Close
			return
		}
		if o.answerCall(context.WithoutCancel(ctx), c, method) != nil {
			break
		}
	}
	_ = c.Close()
}

// giveWay gives up the folder, and keeps off it until the claimant hangs up: by then it has the folder, or is dead.
func (o *owner) giveWay(claimant *conn) {
	defer claimant.Close()
	settled := make(chan struct{})
	defer close(settled)
	o.yield(settled)
	if claimant.send(failure{}, nil) == nil {
		_, _ = io.Copy(io.Discard, claimant)
	}
}

// answerCall reads the arguments of a call and answers it. An error means that the connection is of no more use.
func (o *owner) answerCall(ctx context.Context, c *conn, name string) error {
	if name == claim && o.yield == nil {
		return c.send(failureOf(store.ErrInUse), nil)
	}
	method, ok := reflect.TypeFor[store.Records]().MethodByName(name)
	if !ok || method.Type.NumIn() == 0 {
		return fmt.Errorf("no call named %q", name)
	}
	args := make([]any, method.Type.NumIn()-1)
	for i := range args {
		arg := reflect.New(method.Type.In(i + 1))
		if err := c.in.DecodeValue(arg); err != nil {
			return err
		}
		args[i] = arg.Elem().Interface()
	}
	results, err := invoke(ctx, o.Store, name, args)
	return c.send(failureOf(err), results)
}

// invoke calls a method that takes a context first and returns an error last.
func invoke(ctx context.Context, records store.Records, method string, args []any) ([]any, error) {
	in := []reflect.Value{reflect.ValueOf(ctx)}
	for _, arg := range args {
		in = append(in, reflect.ValueOf(arg))
	}
	out := reflect.ValueOf(records).MethodByName(method).Call(in)
	if err, failed := out[len(out)-1].Interface().(error); failed {
		return nil, err
	}
	results := make([]any, len(out)-1)
	for i := range results {
		results[i] = out[i].Interface()
	}
	return results, nil
}
