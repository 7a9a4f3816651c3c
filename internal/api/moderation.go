package api

import (
	"strings"

	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

// A space's moderator has no role in their token, so the reader and the writer decide who moderates what.

// A thingOf turns the id in a path into a thing.
type thingOf func(id int64) int64

func postThing(id int64) int64 { return id }

func (s *Server) readReason(x *exchange) (string, error) {
	var in struct {
		Reason string `json:"reason"`
	}
	err := s.readJSON(x, &in)
	return in.Reason, err
}

func (s *Server) report(thing thingOf) handler {
	return s.onID(func(x *exchange, id int64) (none tier.Position, err error) {
		reason, err := s.readReason(x)
		if err != nil {
			return none, err
		}
		return s.Writer.Report(s.ctx, x.caller, thing(id), reason)
	})
}

func (s *Server) moderate(thing thingOf, action model.Action) handler {
	return s.onID(func(x *exchange, id int64) (none tier.Position, err error) {
		reason, err := s.readReason(x)
		if err != nil {
			return none, err
		}
		return s.Writer.Moderate(s.ctx, x.caller, thing(id), action, reason)
	})
}

func (s *Server) reports(x *exchange) error {
	paging, err := parsePaging(x.http.QueryArgs())
	if err != nil {
		return err
	}
	status := x.query("status")
	if status != "" && status != "open" && status != "closed" {
		return model.Invalid(model.ReasonInvalid, "status", "status must be open or closed")
	}
	page, err := x.read.Reports(status != "closed", paging)
	if err != nil {
		return explainCursor(err, paging)
	}
	return s.sendValue(x, x.read.Source(), page)
}

func (s *Server) oneReport(x *exchange) error {
	id, err := x.pathID()
	if err != nil {
		return err
	}
	report, err := x.read.Report(id)
	if err != nil {
		return err
	}
	return s.sendValue(x, x.read.Source(), report)
}

func suspendedUsers(x *exchange, paging feed.Paging) (feed.Page[feed.User], error) {
	page, err := x.read.Suspended(paging)
	if err == nil && x.query("suspended") != "true" {
		err = model.Invalid(model.ReasonRequired, "suspended", "only the suspended users are listed: send suspended=true")
	}
	return page, err
}

func audit(x *exchange, paging feed.Paging) (page feed.Page[feed.Act], err error) {
	var user string
	if x.http.QueryArgs().Has("userId") {
		if user, err = x.userQuery("userId"); err != nil {
			return page, err
		}
	}
	return x.read.Audit(user, paging)
}

// newUserID refuses an id in a path that a moderator's write must not make a user of.
func (s *Server) newUserID(x *exchange, id string) (string, error) {
	if !x.caller.Moderator {
		return strings.Clone(id), nil
	}
	return strings.Clone(id), s.Verifier.CheckNewID("userId", id)
}

func (s *Server) editUser(x *exchange) error {
	var in struct {
		profileInput
		Suspended *bool  `json:"suspended"`
		Reason    string `json:"reason"`
	}
	if err := s.readStrict(x, &in); err != nil {
		return err
	}
	id, err := s.newUserID(x, x.param)
	if err != nil {
		return err
	}
	user, position, err := s.Writer.EditUser(s.ctx, x.caller, id, model.ProfileFields(in.profileInput), in.Suspended, in.Reason)
	if err != nil {
		return err
	}
	x.sendWritten(position, feed.User{Profile: s.Reader.ShowProfile(user.Profile), Suspended: user.Suspended})
	return nil
}

func (s *Server) eraseUser(x *exchange) (none tier.Position, err error) {
	reason, err := s.readReason(x)
	if err != nil {
		return none, err
	}
	return s.Writer.EraseUser(s.ctx, x.caller, strings.Clone(x.param), reason)
}
