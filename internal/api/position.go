package api

import (
	"cmp"
	"context"
	"strings"

	"github.com/tierfeed/tierfeed/internal/httpd"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

const (
	positionHeader = "Tierfeed-Position"
	positionCookie = "tierfeed_position"
)

// setPosition hands the client the position that its later reads must reach.
func (x *exchange) setPosition(position tier.Position) {
	text := position.String()
	x.setHeader(positionHeader, text)
	x.setHeader("Set-Cookie", positionCookie+"="+text+x.endpoint.cookieAttributes)
}

// cookieAttributes keep the cookie from other applications on the host, another site's among them.
func cookieAttributes(links model.Links) string {
	attributes := "; HttpOnly; SameSite=Lax; Path=" + cmp.Or(links.Path(), "/") + "; Max-Age=10"
	if strings.HasPrefix(links.PublicURL, "https:") {
		attributes += "; Secure"
	}
	return attributes
}

// beginRead begins an anonymous read, from a state at least as new as the positions that the request carries.
func (s *Server) beginRead(ctx context.Context, x *exchange) error {
	// The id of a live event is a position with more after a dot.
	sent, _, _ := strings.Cut(x.header(positionHeader), ".")
	at := tier.ParsePosition(sent)
	// Wait for each. The later one alone won't do: it is ignored if the log doesn't reach it.
	if cookie := tier.ParsePosition(httpd.Text(x.http.Request.Header.Cookie(positionCookie))); cookie.Seq != 0 && cookie != at {
		if err := s.Reader.Begin(ctx, &x.read, x.Arrived, cookie); err != nil || at.Seq == 0 {
			return err
		}
	}
	return s.Reader.Begin(ctx, &x.read, x.Arrived, at)
}

// readAsCaller begins the caller's read on a route where [Server.admit] does not.
func (s *Server) readAsCaller(ctx context.Context, x *exchange) error {
	if err := s.beginRead(ctx, x); err != nil {
		return err
	}
	return x.read.SignIn(x.caller)
}
