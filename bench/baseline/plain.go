package baseline

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/valyala/fasthttp"

	"github.com/tierfeed/tierfeed/internal/auth"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

// plain answers the timed requests straight from tierfeed's tables. It caches only tokens, and
// neither batches its writes nor keeps a change log.
type plain struct {
	ctx      context.Context
	store    *store.Store
	sql      *statements
	verifier *auth.Verifier
	lastPost atomic.Int64
}

func newPlain(ctx context.Context, database store.Options, tokens auth.Options) (fasthttp.RequestHandler, error) {
	cache, err := tier.New(ctx, tier.Options{MaxBytes: 64 << 20})
	if err != nil {
		return nil, err
	}
	p := &plain{ctx: ctx}
	p.lastPost.Store(time.Now().UnixMicro())
	if p.verifier, err = auth.NewVerifier(ctx, tokens, cache); err != nil {
		return nil, err
	}
	if p.store, err = store.Open(ctx, database); err != nil {
		return nil, err
	}
	if p.sql, err = prepare(ctx, database); err != nil {
		return nil, err
	}
	// This is tierfeed's level.
	return fasthttp.CompressHandlerLevel(p.handle, 3), nil
}

func (p *plain) handle(c *fasthttp.RequestCtx) {
	answer, err := p.route(c)
	switch body, isBody := answer.(model.Body); {
	case err != nil:
	case answer == nil:
		c.SetStatusCode(fasthttp.StatusNoContent)
	case isBody:
		c.SetContentType("text/plain; charset=utf-8")
		c.SetBodyString(body.Content)
	default:
		c.SetContentType("application/json")
		err = json.MarshalWrite(c, answer)
	}
	if err != nil {
		c.Error(err.Error(), fasthttp.StatusInternalServerError)
	}
}

func (p *plain) route(c *fasthttp.RequestCtx) (answer any, err error) {
	var caller *model.Caller
	if token, ok := bytes.CutPrefix(c.Request.Header.Peek("Authorization"), []byte("Bearer ")); ok {
		if caller, err = p.verifier.Verify(token, c.Time()); err != nil {
			return nil, err
		}
	}
	path := strings.TrimPrefix(string(c.Path()), "/api/v1/")
	switch path {
	case "/readyz":
		return "ok", nil
	case "knowposts/feed", "knowposts/mine":
		return p.list(caller, path == "knowposts/mine", c.QueryArgs())
	case "notifications/unread":
		return p.unread(caller)
	case "knowposts":
		c.SetStatusCode(fasthttp.StatusCreated)
		return p.create(caller, c.PostBody())
	case "relation/follow":
		return p.follow(caller, string(c.QueryArgs().Peek("toUserId")))
	case "action/like", "action/unlike":
		return p.like(caller, c.PostBody(), path == "action/like")
	}
	path, isThread := strings.CutSuffix(path, "/comments")
	path, isBody := strings.CutSuffix(path, "/content")
	id, err := model.ParseID("id", path[strings.LastIndexByte(path, '/')+1:])
	switch {
	case err != nil:
		return nil, err
	case isBody:
		return p.body(caller, id)
	case isThread && c.IsGet():
		return p.thread(caller, id)
	case isThread:
		c.SetStatusCode(fasthttp.StatusCreated)
		return p.comment(caller, id, c.PostBody())
	case c.IsPatch():
		return nil, p.edit(caller, id, c.PostBody())
	case c.IsGet():
		return p.detail(caller, id)
	default:
		return nil, errors.New("plain has no such route")
	}
}
