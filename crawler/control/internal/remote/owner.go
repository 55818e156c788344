package remote

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/rpc"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/forage/forage/store"
)

// lastAnswer is how long an owner that is closing waits for a client to read its answer.
const lastAnswer = 2 * time.Second

// claim is the one call that is no method of store.Records: it asks the owner to give up the folder.
const claim = "Claim"

// owner is an open folder whose records are served on its socket.
type owner struct {
	store.Store
	dir     string
	stop    context.CancelFunc
	serving sync.WaitGroup
}

// Own opens a folder and keeps it until Close, taking it from a command if one has it.
func Own(ctx context.Context, dir string, create bool) (own store.Store, err error) {
	err = retry(ctx, dir, func() error {
		s, inUse := store.Open(dir, create)
		if inUse == nil {
			own = serve(s, dir, nil)
		}
		if !errors.Is(inUse, store.ErrInUse) {
			return inUse
		}
		c := client{dir: dir}
		defer c.close()
		granted, err := send[bool](ctx, &c, claim, none{})
		switch {
		case err != nil:
			return err
		case !granted:
			return inUse
		}
		return errNoOwner
	})
	return own, err
}

// serve answers other processes until the owner is closed. yield gives up the folder; it is nil if the owner keeps it.
func serve(s store.Store, dir string, yield func()) *owner {
	ctx, stop := context.WithCancel(context.Background())
	o := &owner{Store: s, dir: dir, stop: stop}
	listener, err := listen(dir)
	if err != nil {
		// Some file systems hold no sockets, which is no reason not to crawl. A command's hold is too brief to warn of.
		level := slog.LevelWarn
		if yield != nil {
			level = slog.LevelDebug
		}
		slog.Log(ctx, level, "no other process can reach the crawl while this one has it", "folder", dir, "cause", err)
		return o
	}
	server := newServer(s, yield)
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	o.serving.Go(func() {
		for ctx.Err() == nil {
			conn, err := listener.Accept()
			if err == nil {
				o.serving.Go(func() { answer(ctx, server, conn) })
			} else if ctx.Err() == nil {
				time.Sleep(retryEvery) // out of file descriptors for now
			}
		}
	})
	return o
}

func newServer(records store.Records, yield func()) *rpc.Server {
	// Registering fails only for a type with no fit method, and a handler has one.
	server := rpc.NewServer()
	for _, register := range methods {
		_ = register(server, records)
	}
	_ = server.RegisterName(claim, handler[none, bool](func(none) (bool, error) {
		if yield != nil {
			go yield() // it waits for the calls under way, of which this is one
		}
		return yield != nil, nil
	}))
	return server
}

// answer serves a connection until the client hangs up, or until ctx ends and the calls under way are answered.
func answer(ctx context.Context, server *rpc.Server, conn net.Conn) {
	forget := context.AfterFunc(ctx, func() {
		_ = conn.SetReadDeadline(time.Now())
		_ = conn.SetWriteDeadline(time.Now().Add(lastAnswer))
	})
	defer forget()
	server.ServeConn(conn)
}

// Close finishes the calls under way, and then closes the store.
func (o *owner) Close() error {
	o.stop()
	o.serving.Wait()
	_ = os.RemoveAll(filepath.Dir(socketPath(o.dir))) // the next owner clears what is left
	return o.Store.Close()
}
