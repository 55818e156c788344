package fetch

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
)

// Blame says how far a failure reaches.
type Blame uint8

// Whose fault a failure is.
const (
	BlamePage    Blame = iota // other pages of the host may be fine
	BlameHost                 // other hosts may be fine
	BlameNetwork              // ours: a dead proxy, no route, no file descriptors
)

// The kinds of Error, in words fit to show.
const (
	kindBadURL      = "bad URL"
	KindPrivate     = "private address"
	kindProxy       = "proxy"
	KindNoSuchHost  = "no such host"
	kindLookup      = "name lookup"
	kindNetwork     = "network"
	KindConnect     = "cannot connect"
	kindCertificate = "certificate"
	KindTLS         = "TLS"
	KindTimeout     = "timeout"
	KindConnection  = "connection lost"
	kindBadResponse = "bad response"
	KindTooLarge    = "too large"
	KindTooSlow     = "too slow"
	kindRender      = "render"
)

// An Error says why a request got no response. It holds no secret.
type Error struct {
	Kind    string
	Passing bool // trying again later may succeed
	Blame   Blame
	Connect bool // no connection was made
	Err     error
}

func (e *Error) Error() string { return e.Kind + ": " + e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// describe finds the real cause of a failed request.
func describe(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		if e.Op == "parse" {
			return &Error{Kind: kindBadURL, Err: e.Err}
		}
		err = e.Err // The caller knows the URL.
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		switch op.Op {
		case "proxyconnect":
			return &Error{Kind: kindProxy, Passing: true, Blame: BlameNetwork, Connect: true, Err: fmt.Errorf("cannot reach it: %w", op.Err)}
		case "socks connect":
			return describeSOCKS(op)
		case "dial":
			return describeDial(op)
		}
	}
	return describeExchange(err)
}

func describeSOCKS(op *net.OpError) *Error {
	e := &Error{Kind: kindProxy, Passing: true, Blame: BlameHost, Connect: true, Err: op.Err}
	if strings.Contains(op.Err.Error(), "authentication") {
		e.Passing, e.Blame = false, BlameNetwork
	}
	return e
}

func describeDial(op *net.OpError) *Error {
	e := &Error{Kind: KindConnect, Passing: true, Blame: BlameHost, Connect: true, Err: op}
	lookup, _ := errors.AsType[*net.DNSError](op)
	to, _ := op.Addr.(*net.TCPAddr)
	switch {
	case lookup != nil && lookup.IsNotFound:
		e.Kind, e.Passing, e.Err = KindNoSuchHost, false, fmt.Errorf("%s has no address", lookup.Name)
	case lookup != nil:
		e.Kind, e.Err = kindLookup, lookup
	case op.Timeout():
		e.Kind = KindTimeout
	case errors.Is(op, syscall.EMFILE), errors.Is(op, syscall.ENETDOWN),
		// Many sound networks have no route to IPv6.
		errors.Is(op, syscall.ENETUNREACH) && to != nil && to.IP.To4() != nil:
		e.Kind, e.Blame = kindNetwork, BlameNetwork
	}
	return e
}

var errUnknownAuthority = errors.New("it is signed by an unknown authority, or the server left out an intermediate one; " +
	"to trust that authority, set SSL_CERT_FILE to a PEM file of its certificate")

// describeExchange covers what goes wrong once connected. net/http gives some of
// these no type, so their words have to do.
func describeExchange(err error) *Error {
	if e, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		if _, unknown := errors.AsType[x509.UnknownAuthorityError](e.Err); unknown {
			return &Error{Kind: kindCertificate, Blame: BlameHost, Err: errUnknownAuthority}
		}
		return &Error{Kind: kindCertificate, Blame: BlameHost, Err: e.Err}
	}
	switch text := err.Error(); {
	case errors.Is(err, context.DeadlineExceeded):
		return &Error{Kind: KindTimeout, Passing: true, Blame: BlameHost, Err: errors.New("no answer within the time limit")}
	case isTimeout(err):
		return &Error{Kind: KindTimeout, Passing: true, Blame: BlameHost, Err: err}
	case strings.Contains(text, "response headers exceeded"), strings.Contains(text, "header list larger"):
		return &Error{Kind: KindTooLarge, Err: fmt.Errorf("the headers are over the limit of %d KiB", maxHeaderBytes>>10)}
	case errors.Is(err, http.ErrSchemeMismatch), strings.Contains(text, "tls: "):
		return &Error{Kind: KindTLS, Blame: BlameHost, Err: err}
	case strings.Contains(text, "malformed"), strings.Contains(text, "Content-Length"), strings.Contains(text, "transfer encoding"):
		return &Error{Kind: kindBadResponse, Err: err}
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the server closed it before the end of its answer")
	}
	return &Error{Kind: KindConnection, Passing: true, Blame: BlameHost, Err: err}
}

func isTimeout(err error) bool {
	e, ok := errors.AsType[net.Error](err)
	return ok && e.Timeout()
}
