// Package dashboard serves a crawl to a browser: a page to watch, teach and browse it, the JSON API under that page,
// and Prometheus metrics.
//
// Every route needs the token, and a request from a foreign Host or Origin is refused. The page is embedded, loads
// nothing from other hosts, and shows what was crawled as text alone.
package dashboard

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/forage/forage/cmd/internal/inspect"
)

//go:embed assets
var embedded embed.FS

// Options say where a dashboard listens, and with which token.
type Options struct {
	Where string // the flag that names the crawl in a command, after a space; empty for the default folder

	host, port string
	token      string
}

// ParseOptions reads an address: a port, which is on loopback, or a host and a port. An empty token means a random one.
func ParseOptions(address, token string) (Options, error) {
	host, port, err := net.SplitHostPort(address)
	if !strings.Contains(address, ":") {
		host, port, err = "", address, nil
	}
	if _, bad := strconv.ParseUint(port, 10, 16); err != nil || bad != nil {
		return Options{}, fmt.Errorf("the dashboard's address %q is neither a port nor a host and port such as 127.0.0.1:7330", address)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	if token == "" {
		token = strings.ToLower(rand.Text())
	} else if !regexp.MustCompile(`^[\w-]{16,200}$`).MatchString(token) {
		return Options{}, errors.New("the dashboard's token must be 16 to 200 letters, digits, hyphens or underscores")
	}
	return Options{host: host, port: port, token: token}, nil
}

// Server is a dashboard that has its port.
type Server struct {
	options  Options
	listener net.Listener
}

// Listen takes the port, so that one in use is known before any work begins. Close the server when done.
func Listen(o Options) (*Server, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(o.host, o.port))
	if err != nil {
		return nil, fmt.Errorf("cannot serve the dashboard: %w; name another port, or port 0 for any free one", err)
	}
	_, o.port, _ = net.SplitHostPort(listener.Addr().String())
	return &Server{o, listener}, nil
}

// URL is the dashboard's address, with the token.
func (s *Server) URL() string {
	host := s.options.host
	if ip, err := netip.ParseAddr(host); err == nil && ip.IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, s.options.port) + "/" + s.options.token + "/"
}

// Close gives the port back.
func (s *Server) Close() { _ = s.listener.Close() }

// Serve answers until ctx ends, and then returns nil.
func (s *Server) Serve(ctx context.Context, service *inspect.Service) error {
	return s.serve(ctx, newAPI(service, s.options.Where))
}

func (s *Server) serve(ctx context.Context, api *api) error {
	group, ctx := errgroup.WithContext(ctx)
	server := &http.Server{
		Handler:           newGuard(s.options, routes(api)),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	group.Go(func() error {
		if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
			return fmt.Errorf("serving the dashboard: %w", err)
		}
		return nil
	})
	group.Go(func() error {
		api.retrain(ctx)
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 500*time.Millisecond)
		defer cancel()
		if server.Shutdown(grace) != nil { // a browser may hold a connection that it has not used yet
			_ = server.Close()
		}
		api.changing.Lock() // an answer that has arrived is stored before the crawl is closed
		return nil
	})
	return group.Wait()
}

func routes(a *api) http.Handler {
	assets, _ := fs.Sub(embedded, "assets") // the name is a valid path
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServerFS(assets))
	mux.Handle("/api/", a)
	mux.Handle("/metrics", metrics(a.service))
	return mux
}
