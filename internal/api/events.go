package api

import (
	"context"
	"errors"
	"time"

	"github.com/tierfeed/tierfeed/internal/events"
	"github.com/tierfeed/tierfeed/internal/model"
)

const (
	defaultEvents, maxEvents = 100, 1000
	maxWaitSeconds           = 30
)

type eventsOutput struct {
	Items      []events.Output `json:"items"`
	NextCursor string          `json:"nextCursor"`
}

func (s *Server) events(x *exchange) error {
	size, err := x.rangeQuery("size", defaultEvents, 1, maxEvents)
	if err != nil {
		return err
	}
	wait, err := x.rangeQuery("wait", 0, 0, maxWaitSeconds)
	if err != nil {
		return err
	}
	if err := s.readAsCaller(s.ctx, x); err != nil {
		return err
	}
	cursor, err := s.eventsCursor(x)
	if err != nil {
		return err
	}
	read, err := s.awaitEvents(x, cursor, size, time.Duration(wait)*time.Second)
	if errors.Is(err, events.ErrGone) {
		return model.Invalid(model.ReasonCursorGone, "after", "after is older than the events that are kept, or a restore undid it: read the site again, and start without it")
	} else if err != nil {
		return err
	}
	if len(read) > 0 {
		cursor = read[len(read)-1].Cursor
		x.setHeader(positionHeader, cursor.Position.String())
	}
	x.setHeader("Cache-Control", "no-store")
	x.http.SetContentType(jsonType)
	return x.Send(encode(eventsOutput{events.Outputs(read), cursor.String()}))
}

func (x *exchange) rangeQuery(name string, absent, least, most int) (int, error) {
	number, err := x.numberQuery(name, absent)
	if err == nil && (number < least || number > most) {
		err = model.PastLimit(model.ReasonInvalid, name, int64(most), "%s must be from %d to %d", name, least, most)
	}
	return number, err
}

func (s *Server) eventsCursor(x *exchange) (events.Cursor, error) {
	after := x.query("after")
	if after == "" {
		return s.Events.Oldest(s.ctx)
	}
	cursor, ok := events.ParseCursor(after)
	if !ok {
		return cursor, model.Invalid(model.ReasonBadCursor, "after", "after must be a nextCursor of events, or an event's id")
	}
	return cursor, nil
}

// awaitEvents stops waiting when the node drains.
func (s *Server) awaitEvents(x *exchange, after events.Cursor, size int, wait time.Duration) ([]events.Event, error) {
	follower := s.Events.Follow(after)
	read, err := follower.Poll(s.ctx, size)
	if err != nil || len(read) > 0 || wait == 0 {
		return read, err
	}
	ctx, cancel := context.WithTimeout(s.ctx, wait)
	defer cancel()
	go func(draining <-chan struct{}) {
		select {
		case <-draining:
			cancel()
		case <-ctx.Done():
		}
	}(x.http.Done())
	if read, err = follower.Next(ctx, size); ctx.Err() != nil {
		err = nil
	}
	return read, err
}
