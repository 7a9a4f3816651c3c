package api

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

// retryError is a refusal that ends after a known time.
type retryError struct {
	error
	after time.Duration
}

func (e *retryError) Unwrap() error { return e.error }

func statusOf(code model.Code) int {
	switch code {
	case model.CodeBadRequest:
		return fasthttp.StatusBadRequest
	case model.CodeUnauthorized:
		return fasthttp.StatusUnauthorized
	case model.CodeForbidden:
		return fasthttp.StatusForbidden
	case model.CodeNotFound:
		return fasthttp.StatusNotFound
	case model.CodeConflict:
		return fasthttp.StatusConflict
	case model.CodeGone:
		return fasthttp.StatusGone
	case model.CodeTooLarge:
		return fasthttp.StatusRequestEntityTooLarge
	case model.CodeRateLimited:
		return fasthttp.StatusTooManyRequests
	case model.CodeUnavailable:
		return fasthttp.StatusServiceUnavailable
	default:
		return fasthttp.StatusInternalServerError
	}
}

// fail replaces the answer with an error. A fault's details go to the log, never to the caller.
func (s *Server) fail(x *exchange, err error) {
	if x.BodyError() != nil {
		// Whatever the handler made of it, the cause is the body.
		err = x.BodyError()
	}
	refusal, refused := errors.AsType[*model.Error](err)
	if !refused {
		refusal = explainFailure(err)
		if s.faultLog.Allow() {
			// The route stands for the URL, whose query may hold a signature.
			s.Logger.Error("request failed", "request_id", strings.Clone(x.ID()), "route", x.endpoint.pattern, "error", err)
		}
	}

	x.counted = false
	x.http.Response.Reset()
	x.setHeader("Cache-Control", "no-store")
	switch refusal.Code {
	case model.CodeUnauthorized:
		x.setHeader("WWW-Authenticate", "Bearer")
	case model.CodeRateLimited, model.CodeUnavailable:
		wait := time.Second
		if retry, ok := errors.AsType[*retryError](err); ok {
			wait = retry.after
		}
		x.setHeader("Retry-After", strconv.Itoa(int((wait+time.Second-1)/time.Second)))
	}
	x.sendJSON(statusOf(refusal.Code), errorOutput{refusal.Code, refusal.Name, refusal.Field, refusal.Limit, refusal.Message})
}

type errorOutput struct {
	Code    model.Code `json:"code"`
	Reason  string     `json:"reason"`
	Field   string     `json:"field,omitzero"`
	Limit   int64      `json:"limit,omitzero"`
	Message string     `json:"message"`
}

// explainFailure tells outages and overload, which pass, from faults.
func explainFailure(err error) *model.Error {
	outage, marked := errors.AsType[*model.OutageError](err)
	switch {
	case errors.Is(err, tier.ErrBusy):
		return &model.Error{Reason: model.ReasonOverloaded, Message: "the server is busy: try again"}
	case marked && outage.Reason == model.ReasonImageStoreUnavailable:
		return &model.Error{Reason: outage.Reason, Message: "the image store is unavailable: try again"}
	case marked && outage.Reason == model.ReasonKeysUnavailable:
		return &model.Error{Reason: outage.Reason, Message: "the keys that verify tokens are unavailable: try again"}
	case marked, errors.Is(err, tier.ErrUnavailable), errors.Is(err, context.DeadlineExceeded):
		return &model.Error{Reason: model.ReasonDatabaseUnavailable, Message: "the database is unavailable: try again"}
	case errors.Is(err, tier.ErrClosed), errors.Is(err, context.Canceled):
		return &model.Error{Reason: model.ReasonShuttingDown, Message: "the node is shutting down"}
	default:
		return &model.Error{Reason: model.ReasonInternal, Message: "the server failed: its log has the details, under this answer's X-Request-Id"}
	}
}

// refuseUnread answers and counts a request that never reached a handler.
func (s *Server) refuseUnread(c *fasthttp.RequestCtx, refusal error) {
	s.fail(&exchange{http: c, endpoint: s.unknown}, refusal)
	s.unknown.meter.Observe(c.Response.StatusCode(), 0)
}
