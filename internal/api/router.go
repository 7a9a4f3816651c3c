package api

import (
	"net/url"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/tierfeed/tierfeed/internal/metrics"
)

type handler func(*exchange) error

// route is a method and a path with at most one {wildcard} segment.
type route struct {
	pattern string
	access  access
	handle  handler
}

// endpoint is a route made ready for matching. A wildcard lies between head and tail.
type endpoint struct {
	route
	method     string
	head, tail string
	meter      *metrics.Route
}

type router struct {
	exact map[string][]*endpoint
	wild  []*endpoint
}

func (r *router) add(rt route, meter *metrics.Route) {
	method, path, _ := strings.Cut(rt.pattern, " ")
	e := &endpoint{route: rt, method: method, meter: meter}
	head, rest, wild := strings.Cut(path, "{")
	if !wild {
		r.exact[path] = append(r.exact[path], e)
		return
	}
	e.head = head
	_, e.tail, _ = strings.Cut(rest, "}")
	r.wild = append(r.wild, e)
}

// find returns the endpoint, or nil, and the wildcard's text. It takes the path as it was sent,
// since a user's id may hold an escaped slash.
func (r *router) find(method, path string) (*endpoint, string) {
	if method == fasthttp.MethodHead {
		method = fasthttp.MethodGet
	}
	for _, e := range r.exact[path] {
		if e.method == method {
			return e, ""
		}
	}
	for _, e := range r.wild {
		if e.method != method {
			continue
		}
		rest, starts := strings.CutPrefix(path, e.head)
		segment, ends := strings.CutSuffix(rest, e.tail)
		if !starts || !ends || segment == "" || strings.Contains(segment, "/") {
			continue
		}
		if text, err := url.PathUnescape(segment); err == nil {
			return e, text
		}
	}
	return nil, ""
}
