package api

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/tierfeed/tierfeed/internal/httpd"
	"github.com/tierfeed/tierfeed/internal/model"
)

// access is who may call a route.
type access uint8

const (
	// open routes never look at a token, or admit their callers themselves.
	open access = iota
	// anyone may call without a token, unless the site is for members only, but not with a bad one.
	anyone
	// holder is as anyone, on every site: the address is what gives access.
	holder
	// reader needs a token.
	reader
	// writer needs a token, and counts towards the write limit.
	writer
	moderator
	admin
	service
	// scraper is an admin or the holder of a metrics token.
	scraper
)

// userHeader names the user for whom a service acts.
const userHeader = "Tierfeed-User"

const erasedCheckTimeout = 500 * time.Millisecond

var errNoToken = model.Refuse(model.ReasonNoToken, "this route needs a token: send Authorization: Bearer <JWT>")

var errNotService = model.Invalid(model.ReasonRoleRequired, userHeader, "%s needs a token with the role service", userHeader)

// admit finds out who is calling, and refuses those whom the route is not for. On the routes for
// anyone, a holder or a reader, it also begins the request's read.
func (s *Server) admit(x *exchange, need access) error {
	if need == open {
		return nil
	}
	token, err := bearerToken(x)
	switch {
	case err != nil:
		return err
	case token == nil && x.header(userHeader) != "":
		return errNotService
	case token == nil && (need == holder || need == anyone && !s.MembersOnly):
		return s.beginRead(s.ctx, x)
	case token == nil:
		return errNoToken
	case need == anyone || need == holder || need == reader:
		return s.admitReader(x, token, need)
	default:
		return s.verify(x, token, need)
	}
}

// admitReader resumes the session of a token that has read before, which takes one lookup, and
// verifies any other. The read begins first, so that the session is as fresh as the rest.
func (s *Server) admitReader(x *exchange, token []byte, need access) error {
	unavailable := s.beginRead(s.ctx, x)
	if unavailable == nil {
		fingerprint := s.Verifier.Fingerprint(token)
		if user := x.header(userHeader); user != "" {
			fingerprint = s.Verifier.DelegatedFingerprint(fingerprint, user)
		}
		if x.caller = x.read.Resume(fingerprint, x.Arrived); x.caller != nil {
			return nil
		}
	}
	// A bad token is refused as such even in an outage.
	if err := cmp.Or(s.verify(x, token, need), unavailable); err != nil {
		return err
	}
	return x.read.SignIn(x.caller)
}

// verify sets the caller, if the token is good and its role may use the route.
func (s *Server) verify(x *exchange, token []byte, need access) (err error) {
	if x.caller, err = s.Verifier.Verify(token, x.Arrived); err != nil {
		return model.Outage(model.ReasonKeysUnavailable, err)
	}
	if user := x.header(userHeader); user != "" {
		if !x.caller.Service {
			return cmp.Or(s.refuseErased(x), errNotService)
		} else if x.caller, err = s.Verifier.Delegate(x.caller, userHeader, user); err != nil {
			return err
		}
	}
	switch caller := x.caller; {
	case caller.Metrics && need != scraper:
		return s.forbid(x, "a metrics token opens /metrics only")
	case need == moderator && !caller.Moderator:
		return s.forbid(x, "this route is for moderators and admins")
	case need == service && !caller.Service:
		return s.forbid(x, "this route is for tokens with the role service")
	case (need == admin || need == scraper) && !caller.Admin && !caller.Metrics:
		return s.forbid(x, "this route is for admins")
	}
	return nil
}

// forbid answers 403, or 401 if the caller was erased.
func (s *Server) forbid(x *exchange, reason string) error {
	return cmp.Or(s.refuseErased(x), model.Refuse(model.ReasonRoleRequired, "%s", reason))
}

// refuseErased refuses an erased user's token, but lets it pass if the database can't tell. It is for
// answers that show nobody's data: refusals, and the monitoring that is needed most in an outage.
func (s *Server) refuseErased(x *exchange) error {
	if s.Cache.Stats().LogDown {
		return nil
	}
	ctx, cancel := context.WithTimeout(s.ctx, erasedCheckTimeout)
	defer cancel()
	err := s.readAsCaller(ctx, x)
	if refusal, ok := errors.AsType[*model.Error](err); ok && refusal.Code == model.CodeUnauthorized {
		return err
	}
	return nil
}

// bearerToken is nil if the request has none.
func bearerToken(x *exchange) ([]byte, error) {
	const scheme = "Bearer "
	credentials := x.header("Authorization")
	if credentials == "" {
		return nil, nil
	}
	if len(credentials) < len(scheme) || !strings.EqualFold(credentials[:len(scheme)], scheme) {
		return nil, model.Refuse(model.ReasonBadToken, "the Authorization header must be Bearer <JWT>")
	}
	token := strings.TrimLeft(credentials[len(scheme):], " ")
	if token == "" {
		return nil, model.Refuse(model.ReasonBadToken, "the Authorization header holds no token")
	}
	return httpd.Bytes(token), nil
}
