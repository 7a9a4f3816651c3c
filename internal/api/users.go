package api

import (
	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

// profileInput converts to model.ProfileFields.
type profileInput struct {
	Nickname       *string `json:"nickname"`
	Avatar         *string `json:"avatar"`
	Bio            *string `json:"bio"`
	TagJSON        *string `json:"tagJson"`
	ApproveFollows *bool   `json:"approveFollows"`
}

func (s *Server) me(x *exchange) error {
	profile, exists, err := x.read.Me()
	if err != nil {
		return err
	}
	source := x.read.Source()
	if !exists {
		var position tier.Position
		if profile, position, err = s.Writer.EnsureUser(s.ctx, x.caller); err != nil {
			return err
		}
		source = tier.FromLoader
		x.setPosition(position)
	}
	return s.sendValue(x, source, struct {
		feed.Profile
		Role string `json:"role"`
	}{s.Reader.ShowProfile(profile), x.caller.Role()})
}

func (s *Server) editProfile(x *exchange) error {
	var in profileInput
	if err := s.readJSON(x, &in); err != nil {
		return err
	}
	profile, position, err := s.Writer.EditProfile(s.ctx, x.caller, model.ProfileFields(in))
	if err != nil {
		return err
	}
	x.sendWritten(position, s.Reader.ShowProfile(profile))
	return nil
}

// countsOutput converts from model.UserCounts.
type countsOutput struct {
	Followings int64 `json:"followings"`
	Followers  int64 `json:"followers"`
	Posts      int64 `json:"posts"`
	Likes      int64 `json:"likedPosts"`
	Favs       int64 `json:"favedPosts"`
}

// user answers a profile with its counters. A moderator, as such, also learns whether they are suspended.
func (s *Server) user(moderating bool) handler {
	return func(x *exchange) error {
		if err := model.CheckUserID("userId", x.param); err != nil {
			return err
		}
		user, counts, err := x.read.User(x.param, moderating)
		if err != nil {
			return err
		}
		out := struct {
			feed.Profile
			countsOutput
			Suspended *bool `json:"suspended,omitzero"`
		}{s.Reader.ShowProfile(user.Profile), countsOutput(counts), nil}
		if moderating {
			out.Suspended = &user.Suspended
		}
		return s.sendValue(x, x.read.Source(), out)
	}
}
