package api

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/post"
	"github.com/tierfeed/tierfeed/tier"
)

const reportsTimeout = 4 * time.Second

func (s *Server) takeDown(down bool) postAct {
	return func(x *exchange, id int64) (tier.Position, error) {
		return s.Writer.TakeDown(s.ctx, x.caller, id, down)
	}
}

func (s *Server) editUser(x *exchange) error {
	var in struct {
		profileInput
		Suspended *bool `json:"suspended"`
	}
	if err := s.readJSON(x, &in); err != nil {
		return err
	}
	profile, position, err := s.Writer.EditUser(s.ctx, x.caller, strings.Clone(x.param), post.ProfileFields(in.profileInput), in.Suspended)
	if err != nil {
		return err
	}
	x.sendWritten(position, s.show(profile))
	return nil
}

func (s *Server) eraseUser(x *exchange) error {
	position, err := s.Writer.EraseUser(s.ctx, x.caller, strings.Clone(x.param))
	if err != nil {
		return err
	}
	x.sendDone(position)
	return nil
}

type reportOutput struct {
	PostID int64  `json:"postId,string"`
	UserID string `json:"userId"`
	Reason string `json:"reason"`
	Time   string `json:"time"`
}

type reportPage struct {
	Items      []reportOutput `json:"items"`
	Page       int            `json:"page"`
	Size       int            `json:"size"`
	HasMore    bool           `json:"hasMore"`
	NextCursor *string        `json:"nextCursor"`
}

// reports come straight from the database. A cursor is the time of the last report shown.
func (s *Server) reports(x *exchange) error {
	query, err := parseList(feed.Favorites, x.http.QueryArgs())
	if err != nil {
		return err
	}
	page := reportPage{Page: max(query.Page, 1), Size: feed.ClampSize(query.Size)}
	var before int64
	switch {
	case query.Since != "" || (query.Page != 0 && query.Cursor != ""):
		return post.Invalid("reports take either page or cursor")
	case page.Page > feed.MaxDepth/page.Size:
		return post.Invalid("page × size is past %d: use cursor", feed.MaxDepth)
	case query.Cursor != "":
		page.Page = 0
		if before, err = strconv.ParseInt(query.Cursor, 36, 64); err != nil || before <= 0 {
			return post.Invalid("cursor is not a nextCursor of this list")
		}
	}
	if _, err := s.begin(x); err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(s.ctx, reportsTimeout)
	defer cancel()
	end := max(page.Page, 1) * page.Size
	reports, err := s.Store.Reports(ctx, before, end+1)
	if err != nil {
		return err
	}
	if page.HasMore = len(reports) > end; page.HasMore {
		reports = reports[:end]
		page.NextCursor = new(strconv.FormatInt(reports[end-1].Time, 36))
	}
	for _, report := range reports[min(end-page.Size, len(reports)):] {
		page.Items = append(page.Items, reportOutput{report.PostID, report.UserID, report.Reason, post.FormatTime(report.Time)})
	}
	return s.sendValue(x, tier.FromLoader, page)
}
