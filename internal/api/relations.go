package api

import (
	"context"
	"errors"

	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

// relate starts or ends a follow, an approval or a block.
func (s *Server) relate(act func(context.Context, *model.Caller, string, bool) (bool, tier.Position, error), on bool) handler {
	return func(x *exchange) error {
		user, err := x.userQuery("toUserId")
		if err != nil {
			return err
		}
		changed, position, err := act(s.ctx, x.caller, user, on)
		if err != nil {
			return err
		}
		x.sendWritten(position, changed)
		return nil
	}
}

func (s *Server) relationStatus(x *exchange) error {
	user, err := x.userQuery("toUserId")
	if err != nil {
		return err
	}
	relation, err := x.read.Relation(user)
	if err != nil {
		return err
	}
	return s.sendValue(x, x.read.Source(), relation)
}

func (s *Server) userCounts(x *exchange) error {
	user, err := x.userQuery("userId")
	if err != nil {
		return err
	}
	counts, err := x.read.UserCounts(user)
	if err != nil {
		return err
	}
	return s.sendValue(x, x.read.Source(), countsOutput(counts))
}

func (s *Server) people(followers bool) handler {
	return func(x *exchange) error {
		limit, err := x.numberQuery("limit", feed.DefaultSize)
		if err != nil {
			return err
		}
		offset, err := x.numberQuery("offset", 0)
		if err != nil {
			return err
		}
		if offset < 0 {
			return model.Invalid(model.ReasonInvalid, "offset", "offset must not be negative")
		}
		user, err := x.userQuery("userId")
		if err != nil {
			return err
		}
		profiles, next, err := x.read.People(feed.PeopleQuery{
			UserID: user, Followers: followers, Cursor: x.query("cursor"), Offset: offset, Limit: limit,
		})
		switch {
		case errors.Is(err, feed.ErrBadCursor):
			return model.Invalid(model.ReasonBadCursor, "cursor", "cursor must be a %s of this list", nextCursorHeader)
		case errors.Is(err, feed.ErrTooDeep):
			return model.PastLimit(model.ReasonTooDeep, "offset", feed.MaxDepth, "offset must not pass %d: go deeper with cursor, from an answer's %s header", feed.MaxDepth, nextCursorHeader)
		case err != nil:
			return err
		}
		// The answer is a bare array, so the cursor has no place in it.
		if next != "" {
			x.setHeader(nextCursorHeader, next)
		}
		return s.sendValue(x, x.read.Source(), profiles)
	}
}
