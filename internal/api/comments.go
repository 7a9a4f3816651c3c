package api

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/httpd"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

// thread answers a post's comments, or with replies a comment's.
func (s *Server) thread(replies bool) handler {
	return func(x *exchange) (err error) {
		query := feed.Query{Feed: feed.Replies, Subject: x.param}
		if _, err = x.pathID(); err != nil {
			return err
		}
		if query.Paging, err = parseCursorPaging(x.http.QueryArgs()); err == nil && !replies {
			err = parseThread(&query, x.http.QueryArgs())
		}
		if err != nil {
			return err
		}
		return s.sendList(x, query)
	}
}

func parseThread(query *feed.Query, args *fasthttp.Args) error {
	switch httpd.Text(args.Peek("sort")) {
	case "", "old":
		query.Feed = feed.OldComments
	case "new":
		query.Feed = feed.NewComments
	case "top":
		query.Feed = feed.TopComments
	default:
		return model.Invalid(model.ReasonInvalid, "sort", "sort must be old, new or top")
	}
	if query.Around = httpd.Text(args.Peek("around")); query.Around == "" {
		return nil
	} else if query.Cursor != "" || query.Feed == feed.TopComments {
		return model.Invalid(model.ReasonConflictingFields, "around", "around begins a walk with sort=old or sort=new, so it takes no cursor")
	}
	_, err := model.ParseID("around", query.Around)
	return err
}

type commentInput struct {
	Content  *string         `json:"content"`
	Mentions *shortList      `json:"mentions"`
	Custom   *jsontext.Value `json:"custom"`
}

// commentFields also counts the text against the caller's write limit.
func (s *Server) commentFields(x *exchange, in commentInput) (model.CommentFields, error) {
	fields := model.CommentFields{Content: in.Content, Mentions: (*[]string)(in.Mentions), Custom: customText(in.Custom)}
	return fields, s.chargeText(x, fields.TextBytes())
}

func (s *Server) createComment(x *exchange) error {
	var in struct {
		commentInput
		ReplyTo *idText `json:"replyTo"`
	}
	var replyTo int64
	post, err := x.pathID()
	if err == nil {
		err = s.readStrict(x, &in)
	}
	if err == nil && in.ReplyTo != nil {
		replyTo, err = model.ParseID("replyTo", string(*in.ReplyTo))
	}
	if err != nil {
		return err
	}
	fields, err := s.commentFields(x, in.commentInput)
	if err != nil {
		return err
	}
	created, position, err := s.Writer.CreateComment(s.ctx, x.caller, post, replyTo, fields, strings.Clone(x.header("Idempotency-Key")))
	if err != nil {
		return err
	}
	var comment []byte
	if created.Comment != nil {
		comment = s.Reader.NewComment(created.Comment, created.Author)
	} else if comment, err = s.readBack(x, created.ID, x.read.Comment); err != nil {
		return err
	}
	x.sendEncoded(fasthttp.StatusCreated, comment)
	x.setPosition(position)
	return nil
}

func (s *Server) editComment(x *exchange, id int64) (none tier.Position, err error) {
	var in commentInput
	if err := s.readStrict(x, &in); err != nil {
		return none, err
	}
	fields, err := s.commentFields(x, in)
	if err != nil {
		return none, err
	}
	return s.Writer.EditComment(s.ctx, x.caller, id, fields)
}

func (s *Server) deleteComment(x *exchange, id int64) (tier.Position, error) {
	return s.Writer.DeleteComment(s.ctx, x.caller, id)
}
