package api

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

func spaces(x *exchange, paging feed.Paging) (page feed.Page[feed.Space], err error) {
	mine, err := x.flagQuery("mine")
	if err != nil {
		return page, err
	} else if mine && x.caller == nil {
		return page, errNoToken
	}
	return x.read.Spaces(mine, paging)
}

func (s *Server) space(x *exchange) error {
	if err := model.CheckSpaceID("id", x.param); err != nil {
		return err
	}
	space, err := x.read.Space(x.param)
	if err != nil {
		return err
	}
	return s.sendValue(x, x.read.Source(), space)
}

func members(x *exchange, paging feed.Paging) (page feed.Page[feed.Member], err error) {
	if err := model.CheckSpaceID("id", x.param); err != nil {
		return page, err
	}
	return x.read.Members(x.param, paging)
}

func (s *Server) putSpace(x *exchange) error {
	var in struct {
		Name        *string         `json:"name"`
		Description *string         `json:"description"`
		Read        *string         `json:"read"`
		Write       *string         `json:"write"`
		Custom      *jsontext.Value `json:"custom"`
	}
	if err := s.readStrict(x, &in); err != nil {
		return err
	}
	fields := model.SpaceFields{Name: in.Name, Description: in.Description, Read: in.Read, Write: in.Write, Custom: customText(in.Custom)}
	space, position, err := s.Writer.PutSpace(s.ctx, x.caller, strings.Clone(x.param), fields)
	if err != nil {
		return err
	}
	x.sendWritten(position, feed.ShowSpace(space))
	return nil
}

func (s *Server) deleteSpace(x *exchange) (tier.Position, error) {
	return s.Writer.DeleteSpace(s.ctx, x.caller, strings.Clone(x.param))
}

func (s *Server) putMember(x *exchange) (none tier.Position, err error) {
	var in struct {
		Role *string `json:"role"`
	}
	if err := s.readStrict(x, &in); err != nil {
		return none, err
	}
	var role *model.Role
	if in.Role != nil {
		role = new(model.Role)
		if *role, err = model.ParseRole(*in.Role); err != nil {
			return none, err
		}
	}
	user, err := s.newUserID(x, x.second)
	if err != nil {
		return none, err
	}
	return s.Writer.SetMember(s.ctx, x.caller, strings.Clone(x.param), user, role)
}

func (s *Server) removeMember(x *exchange) (tier.Position, error) {
	return s.Writer.SetMember(s.ctx, x.caller, strings.Clone(x.param), strings.Clone(x.second), new(model.NoRole))
}
