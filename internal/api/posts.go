package api

import (
	"errors"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

type postInput struct {
	Title       *string         `json:"title"`
	Description *string         `json:"description"`
	Content     *string         `json:"content"`
	Tags        *shortList      `json:"tags"`
	ImgURLs     *shortList      `json:"imgUrls"`
	Visible     *string         `json:"visible"`
	IsTop       *bool           `json:"isTop"`
	Custom      *jsontext.Value `json:"custom"`
	Space       *string         `json:"space"`
	Mentions    *shortList      `json:"mentions"`
	Locked      *bool           `json:"locked"`
	// TagID is part of ZhiGuang's requests, and is dropped.
	TagID jsontext.Value `json:"tagId"`
}

// postFields also counts the text against the caller's write limit.
func (s *Server) postFields(x *exchange, in postInput) (model.Fields, error) {
	fields := model.Fields{
		Title: in.Title, Description: in.Description, Content: in.Content,
		Tags: (*[]string)(in.Tags), Images: (*[]string)(in.ImgURLs), Pinned: in.IsTop, Custom: customText(in.Custom),
		Space: in.Space, Mentions: (*[]string)(in.Mentions), Locked: in.Locked,
	}
	if in.Visible != nil {
		visible, err := model.ParseVisibility(*in.Visible)
		if err != nil {
			return fields, err
		}
		fields.Visible = &visible
	}
	return fields, s.chargeText(x, fields.TextBytes())
}

func customText(custom *jsontext.Value) *string {
	if custom == nil {
		return nil
	}
	return new(string(*custom))
}

// chargeText counts a write's text against its caller's limit.
func (s *Server) chargeText(x *exchange, bytes int) error {
	if !x.limited() {
		return nil
	}
	return s.limiter.takeText(x.caller.ID, bytes, time.Now())
}

type idOutput struct {
	ID int64 `json:"id,string"`
}

// one answers the post or comment that the path names.
func (s *Server) one(read func(*feed.Read, int64) (feed.Answer, error)) handler {
	return func(x *exchange) error {
		id, err := x.pathID()
		if err != nil {
			return err
		}
		answer, err := read(&x.read, id)
		if err != nil {
			return err
		}
		return s.sendAnswer(x, &answer)
	}
}

func (s *Server) createPost(x *exchange) error {
	var in struct {
		postInput
		Draft bool `json:"draft"`
	}
	if err := s.readStrict(x, &in); err != nil {
		return err
	}
	fields, err := s.postFields(x, in.postInput)
	if err != nil {
		return err
	}
	created, position, err := s.Writer.CreatePost(s.ctx, x.caller, fields, in.Draft, strings.Clone(x.header("Idempotency-Key")))
	if err != nil {
		return err
	}
	var detail []byte
	if created.Post != nil {
		detail = s.Reader.NewPostDetail(x.caller, created.Post, created.Author, created.Space)
	} else if detail, err = s.readBack(x, created.ID, x.read.Detail); err != nil {
		return err
	}
	x.sendEncoded(fasthttp.StatusCreated, detail)
	x.setPosition(position)
	return nil
}

// readBack reads the post or comment that an earlier request with the same Idempotency-Key made. The
// writer has brought this node up to date, so the read shows it unless it has been deleted.
func (s *Server) readBack(x *exchange, id int64, read func(int64) (feed.Answer, error)) ([]byte, error) {
	if err := s.readAsCaller(s.ctx, x); err != nil {
		return nil, err
	}
	answer, err := read(id)
	switch {
	case errors.Is(err, model.ErrNoPost), errors.Is(err, model.ErrNoComment):
		return encode(idOutput{id}), nil
	case err != nil:
		return nil, err
	}
	return answer.Append(nil), nil
}

func (s *Server) createDraft(x *exchange) error {
	created, position, err := s.Writer.CreatePost(s.ctx, x.caller, model.Fields{}, true, strings.Clone(x.header("Idempotency-Key")))
	if err != nil {
		return err
	}
	x.sendWritten(position, idOutput{created.ID})
	return nil
}

// idAct is a write to the post or comment that the path names, answered with 204.
type idAct func(x *exchange, id int64) (tier.Position, error)

func (s *Server) onID(act idAct) handler {
	return done(func(x *exchange) (none tier.Position, err error) {
		id, err := x.pathID()
		if err != nil {
			return none, err
		}
		return act(x, id)
	})
}

func (s *Server) editPost(x *exchange, id int64) (none tier.Position, err error) {
	var in struct {
		postInput
		Revision *int64 `json:"revision"`
	}
	if err := s.readStrict(x, &in); err != nil {
		return none, err
	}
	fields, err := s.postFields(x, in.postInput)
	if err != nil {
		return none, err
	}
	fields.Revision = in.Revision
	return s.Writer.EditPost(s.ctx, x.caller, id, fields)
}

func (s *Server) setTop(x *exchange, id int64) (none tier.Position, err error) {
	var in struct {
		IsTop    *bool  `json:"isTop"`
		Revision *int64 `json:"revision"`
	}
	if err := s.readJSON(x, &in); err != nil {
		return none, err
	}
	if in.IsTop == nil {
		return none, model.Invalid(model.ReasonRequired, "isTop", "isTop is required")
	}
	return s.Writer.EditPost(s.ctx, x.caller, id, model.Fields{Pinned: in.IsTop, Revision: in.Revision})
}

func (s *Server) setVisibility(x *exchange, id int64) (none tier.Position, err error) {
	var in struct {
		Visible  string `json:"visible"`
		Revision *int64 `json:"revision"`
	}
	if err := s.readJSON(x, &in); err != nil {
		return none, err
	}
	visible, err := model.ParseVisibility(in.Visible)
	if err != nil {
		return none, err
	}
	return s.Writer.EditPost(s.ctx, x.caller, id, model.Fields{Visible: &visible, Revision: in.Revision})
}

func (s *Server) publishPost(x *exchange, id int64) (none tier.Position, err error) {
	var in struct {
		Revision *int64 `json:"revision"`
	}
	if err := s.readJSON(x, &in); err != nil {
		return none, err
	}
	return s.Writer.PublishPost(s.ctx, x.caller, id, in.Revision)
}

func (s *Server) deletePost(x *exchange, id int64) (tier.Position, error) {
	return s.Writer.DeletePost(s.ctx, x.caller, id)
}
