package api

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/valyala/fasthttp"

	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

const entityType = "knowpost"

// react gives a reaction or takes it back. An empty kind is named by the request. flag is the answer's name for held.
func (s *Server) react(kind, flag string, held bool) handler {
	answers := map[bool][]byte{}
	for _, changed := range []bool{false, true} {
		answers[changed] = fmt.Appendf(nil, `{"changed":%t,%q:%t}`, changed, flag, held)
	}
	return func(x *exchange) error {
		var in struct {
			EntityType string `json:"entityType"`
			EntityID   idText `json:"entityId"`
			Kind       string `json:"kind"`
		}
		if err := s.readJSON(x, &in); err != nil {
			return err
		}
		if in.EntityType != entityType && in.EntityType != "comment" {
			return model.Invalid(model.ReasonInvalid, "entityType", "entityType must be %s or comment", entityType)
		}
		thing, err := model.ParseID("entityId", string(in.EntityID))
		if err != nil {
			return err
		} else if in.EntityType != entityType {
			thing = model.CommentThing(thing)
		}
		changed, position, err := s.Writer.React(s.ctx, x.caller, thing, cmp.Or(kind, in.Kind), held)
		if err != nil {
			return err
		}
		x.setPosition(position)
		x.sendEncoded(fasthttp.StatusOK, answers[changed])
		return nil
	}
}

func (s *Server) reactionKinds(x *exchange) error {
	return s.sendValue(x, tier.FromMemory, struct {
		Groups [][]string `json:"groups"`
	}{s.Kinds.Groups})
}

func likers(x *exchange, paging feed.Paging) (page feed.Page[feed.Profile], err error) {
	id, err := x.pathID()
	if err != nil {
		return page, err
	}
	return x.read.Likers(id, paging)
}

func (s *Server) counts(x *exchange) error {
	id, err := x.pathID()
	if err != nil {
		return err
	}
	counts, err := x.read.Counts(id)
	if err != nil {
		return err
	}
	type reactions struct {
		Like uint32 `json:"like"`
		Fav  uint32 `json:"fav"`
	}
	return s.sendValue(x, x.read.Source(), struct {
		EntityType string    `json:"entityType"`
		EntityID   string    `json:"entityId"`
		Counts     reactions `json:"counts"`
	}{entityType, strconv.FormatInt(id, 10), reactions{counts.Likes, counts.Favs}})
}
