package api

import (
	"github.com/valyala/fasthttp"

	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/httpd"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

const (
	sourceHeader     = "Tierfeed-Source"
	nextCursorHeader = "Tierfeed-Next-Cursor"
)

// exchange is one request and its answer. It is pooled, so that a cached read allocates nothing.
type exchange struct {
	httpd.Request
	// http is also a context, which ends as soon as a drain starts. Never pass it on as one.
	http     *fasthttp.RequestCtx
	endpoint *endpoint
	caller   *model.Caller
	// read is ready for use on the routes for anyone or a reader. See [Server.admit].
	read feed.Read
	// param and second are the path's wildcards. Like a header, they last only until the handler returns.
	param, second string
	// counted is set if the answer counts as a read in the metrics, by the deepest tier that it needed.
	counted bool
	source  tier.Source
	// scratch holds a header's value while it is built.
	scratch [96]byte
}

// header takes a name in canonical case.
func (x *exchange) header(name string) string {
	return httpd.Text(x.http.Request.Header.PeekCanonical(httpd.Bytes(name)))
}

func (x *exchange) setHeader(name, value string) {
	x.http.Response.Header.SetCanonical(httpd.Bytes(name), httpd.Bytes(value))
}

func (x *exchange) pathID() (int64, error) { return model.ParseID("id", x.param) }

// limited reports whether an admitted request counts towards the write limit.
func (x *exchange) limited() bool { return x.endpoint.access == writer && !x.caller.Moderator }

// openBody opens the body up to the route's limit, of which the handler keeps at most held bytes in memory.
func (x *exchange) openBody(held int64) (*httpd.Body, error) {
	return x.OpenBody(x.endpoint.maxBody, held)
}
