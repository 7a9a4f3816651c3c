package httpd

import (
	"net/url"
	"strings"

	"github.com/valyala/fasthttp"
)

// Router finds the T for a method and a path.
type Router[T any] struct {
	base  string
	exact map[string][]route[T]
	wild  []route[T]
}

// route has its wildcard, if any, between head and tail. A second one ends the path, after middle.
type route[T any] struct {
	method, head, middle, tail string
	target                     *T
}

// NewRouter makes a Router that takes each path with or without a base such as "/feed" before it,
// since a proxy may or may not strip that. The base may be empty.
func NewRouter[T any](base string) *Router[T] {
	return &Router[T]{base: base, exact: map[string][]route[T]{}}
}

// Add takes a method and a path with a wildcard segment or none, as in "GET /posts/{id}". A second
// wildcard must end the path.
func (r *Router[T]) Add(pattern string, target *T) {
	method, path, _ := strings.Cut(pattern, " ")
	head, rest, wild := strings.Cut(path, "{")
	if !wild {
		r.exact[path] = append(r.exact[path], route[T]{method: method, target: target})
		return
	}
	added := route[T]{method: method, head: head, target: target}
	_, added.tail, _ = strings.Cut(rest, "}")
	if middle, _, second := strings.Cut(added.tail, "{"); second {
		added.middle, added.tail = middle, ""
	}
	r.wild = append(r.wild, added)
}

// Find returns the target, or nil, and the wildcards' text. It takes the path as it was sent, since
// a wildcard may hold an escaped slash.
func (r *Router[T]) Find(method, path string) (target *T, first, second string) {
	if method == fasthttp.MethodHead {
		method = fasthttp.MethodGet
	}
	if rest, based := strings.CutPrefix(path, r.base); based && r.base != "" {
		if target, first, second = r.match(method, rest); target != nil {
			return target, first, second
		}
	}
	return r.match(method, path)
}

func (r *Router[T]) match(method, path string) (target *T, first, second string) {
	for _, candidate := range r.exact[path] {
		if candidate.method == method {
			return candidate.target, "", ""
		}
	}
	for i := range r.wild {
		candidate := &r.wild[i]
		if candidate.method != method {
			continue
		}
		rest, starts := strings.CutPrefix(path, candidate.head)
		rest, ok := strings.CutSuffix(rest, candidate.tail)
		if !starts || !ok {
			continue
		}
		if second = ""; candidate.middle != "" {
			rest, second, _ = strings.Cut(rest, candidate.middle)
			second, ok = segment(second)
		}
		if first, valid := segment(rest); valid && ok {
			return candidate.target, first, second
		}
	}
	return nil, "", ""
}

func segment(escaped string) (text string, ok bool) {
	text, err := url.PathUnescape(escaped)
	return text, err == nil && escaped != "" && !strings.Contains(escaped, "/")
}
