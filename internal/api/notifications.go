package api

import (
	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

func (s *Server) notifications(x *exchange) error {
	paging, err := parseCursorPaging(x.http.QueryArgs())
	if err != nil {
		return err
	}
	return s.sendList(x, feed.Query{Feed: feed.Notifications, Paging: paging})
}

func (s *Server) unread(x *exchange) error { return s.sendList(x, feed.Query{Feed: feed.Unread}) }

func (s *Server) readNotifications(x *exchange) (none tier.Position, err error) {
	var in struct {
		UpTo string `json:"upTo"`
	}
	if err := s.readJSON(x, &in); err != nil {
		return none, err
	} else if in.UpTo == "" {
		return none, model.Invalid(model.ReasonRequired, "upTo", "upTo is required: the headCursor of the notifications")
	}
	upTo, err := feed.NotificationHead(in.UpTo)
	if err != nil {
		return none, model.Invalid(model.ReasonBadCursor, "upTo", "upTo must be a headCursor of the notifications")
	}
	return s.Writer.ReadNotifications(s.ctx, x.caller, upTo)
}
