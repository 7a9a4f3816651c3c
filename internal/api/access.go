package api

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/tierfeed/tierfeed/internal/post"
	"github.com/tierfeed/tierfeed/tier"
)

// access is who may call a route.
type access uint8

const (
	// open routes never look at a token.
	open access = iota
	// anyone may call without a token, but not with a bad one.
	anyone
	// reader needs a token.
	reader
	// writer needs a token, and counts towards the write limit.
	writer
	admin
	// scraper is an admin or the holder of a metrics token.
	scraper
)

// admit finds out who is calling, and refuses those whom the route is not for.
func (s *Server) admit(x *exchange, need access) error {
	if need == open {
		return nil
	}
	token, err := bearerToken(x)
	if err != nil {
		return err
	}
	if token != nil {
		if need <= reader && s.resume(x, token) {
			return nil
		}
		if x.caller, err = s.Verifier.Verify(token, x.http.Time()); err != nil {
			return err
		}
	}
	switch caller := x.caller; {
	case caller == nil && need == anyone:
		return nil
	case caller == nil:
		return post.Unauthorized("this route needs a token: send Authorization: Bearer <JWT>")
	case caller.Metrics && need != scraper:
		return s.forbid(x, "a metrics token opens /metrics only")
	case need >= admin && !caller.Admin && !caller.Metrics:
		return s.forbid(x, "this route is for admins")
	case need == writer && !caller.Admin:
		return s.limiter.take(caller.ID, x.http.Time())
	}
	return nil
}

// forbid refuses a caller's role, unless their token is no good at all.
func (s *Server) forbid(x *exchange, reason string) error {
	return cmp.Or(s.refuseErased(x), post.Forbidden("%s", reason))
}

// refuseErased checks the caller as far as the database lets it. It is for answers that show
// nobody's data: refusals, and the monitoring that is needed most in an outage.
func (s *Server) refuseErased(x *exchange) error {
	if s.Cache.Stats().LogDown {
		return nil
	}
	ctx, cancel := context.WithTimeout(s.ctx, 500*time.Millisecond)
	defer cancel()
	err := s.Reader.Begin(ctx, &x.reading, x.http.Time(), tier.Position{})
	if err == nil {
		err = x.reading.SignIn(x.caller)
	}
	if refusal, ok := errors.AsType[*post.Error](err); ok && refusal.Code == post.CodeUnauthorized {
		return err
	}
	return nil
}

// resume takes up the session of a token that has read before, which settles all about it in one
// lookup. The read starts first, so that the session is as fresh as the rest.
func (s *Server) resume(x *exchange, token []byte) bool {
	if s.start(x) == nil {
		x.caller = x.reading.Resume(s.Verifier.Fingerprint(token), x.http.Time())
		x.signedIn = x.caller != nil
	}
	return x.signedIn
}

// bearerToken is nil if the request has none.
func bearerToken(x *exchange) ([]byte, error) {
	const scheme = "Bearer "
	credentials := x.header("Authorization")
	if credentials == "" {
		return nil, nil
	}
	if len(credentials) < len(scheme) || !strings.EqualFold(credentials[:len(scheme)], scheme) {
		return nil, post.Unauthorized("the Authorization header must be Bearer <JWT>")
	}
	token := strings.TrimLeft(credentials[len(scheme):], " ")
	if token == "" {
		return nil, post.Unauthorized("the Authorization header holds no token")
	}
	return bytesOf(token), nil
}
