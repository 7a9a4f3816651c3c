package api

import (
	"strconv"
	"strings"

	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/post"
	"github.com/tierfeed/tierfeed/tier"
)

// begin returns the request's read, as its caller if it has one.
func (s *Server) begin(x *exchange) (*feed.Read, error) {
	err := s.start(x)
	if err == nil && x.caller != nil && !x.signedIn {
		err = x.reading.SignIn(x.caller)
		x.signedIn = err == nil
	}
	return &x.reading, err
}

// start begins the read, once, from a state at least as new as the positions that the request carries.
func (s *Server) start(x *exchange) error {
	if x.started {
		return x.startErr
	}
	x.started = true
	at := tier.ParsePosition(x.header(positionHeader))
	// Wait for each. The later one alone won't do: it is ignored if the log doesn't reach it.
	if cookie := tier.ParsePosition(textOf(x.http.Request.Header.Cookie(positionCookie))); cookie.Seq != 0 && cookie != at {
		x.startErr = s.Reader.Begin(s.ctx, &x.reading, x.http.Time(), cookie)
		if x.startErr != nil || at.Seq == 0 {
			return x.startErr
		}
	}
	x.startErr = s.Reader.Begin(s.ctx, &x.reading, x.http.Time(), at)
	return x.startErr
}

func (s *Server) list(kind feed.Feed) handler {
	return func(x *exchange) error {
		query, err := parseList(kind, x.http.QueryArgs())
		if err != nil {
			return err
		}
		read, err := s.begin(x)
		if err != nil {
			return err
		}
		answer, err := read.List(query)
		if err != nil {
			return err
		}
		return s.sendAnswer(x, read.Source(), &answer)
	}
}

func (s *Server) batch(x *exchange) error {
	var ids []int64
	for text := range strings.FieldsFuncSeq(x.query("ids"), func(r rune) bool { return r == ',' }) {
		id, err := post.ParseID("each of ids", strings.TrimSpace(text))
		if err != nil {
			return err
		}
		ids = append(ids, id)
	}
	read, err := s.begin(x)
	if err != nil {
		return err
	}
	answer, err := read.Batch(ids)
	if err != nil {
		return err
	}
	return s.sendAnswer(x, read.Source(), &answer)
}

// beginPost starts a read of the post that the path names.
func (s *Server) beginPost(x *exchange) (read *feed.Read, id int64, err error) {
	if id, err = x.postID(); err == nil {
		read, err = s.begin(x)
	}
	return read, id, err
}

func (s *Server) detail(x *exchange) error {
	read, id, err := s.beginPost(x)
	if err != nil {
		return err
	}
	answer, err := read.Detail(id)
	if err != nil {
		return err
	}
	return s.sendAnswer(x, read.Source(), &answer)
}

func (s *Server) content(x *exchange) error {
	if err := s.dropCaller(x); err != nil {
		return err
	}
	read, id, err := s.beginPost(x)
	if err != nil {
		return err
	}
	content, restricted, err := read.Body(id, string(x.http.URI().QueryString()))
	if err != nil {
		return err
	}
	x.setInert()
	return s.sendRead(x, read.Source(), textType, bytesOf(content), restricted)
}

// dropCaller is for routes where the URL alone gives access. An erased user's token is still refused.
func (s *Server) dropCaller(x *exchange) (err error) {
	if x.caller != nil {
		_, err = s.begin(x)
		x.caller = nil
	}
	return err
}

// setInert keeps a browser from running what a user uploaded.
func (x *exchange) setInert() {
	x.setHeader("X-Content-Type-Options", "nosniff")
	x.setHeader("Content-Security-Policy", "sandbox")
}

func (s *Server) counts(x *exchange) error {
	read, id, err := s.beginPost(x)
	if err != nil {
		return err
	}
	counts, err := read.Counts(id)
	if err != nil {
		return err
	}
	type reactions struct {
		Like uint32 `json:"like"`
		Fav  uint32 `json:"fav"`
	}
	return s.sendValue(x, read.Source(), struct {
		EntityType string    `json:"entityType"`
		EntityID   string    `json:"entityId"`
		Counts     reactions `json:"counts"`
	}{entityType, strconv.FormatInt(id, 10), reactions{counts.Likes, counts.Favs}})
}
