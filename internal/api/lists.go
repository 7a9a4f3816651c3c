package api

import (
	"strings"

	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/httpd"
	"github.com/tierfeed/tierfeed/internal/model"
)

func (s *Server) list(kind feed.Feed) handler {
	return func(x *exchange) error {
		query, err := parseList(kind, x.http.QueryArgs())
		if err != nil {
			return err
		}
		return s.sendList(x, query)
	}
}

func (s *Server) sendList(x *exchange, query feed.Query) error {
	answer, err := x.read.List(query)
	if err != nil {
		return explainCursor(err, query.Paging)
	}
	return s.sendAnswer(x, &answer)
}

// paged answers a list that takes only a size and a cursor.
func paged[T any](s *Server, read func(*exchange, feed.Paging) (T, error)) handler {
	return func(x *exchange) error {
		paging, err := parseCursorPaging(x.http.QueryArgs())
		if err != nil {
			return err
		}
		page, err := read(x, paging)
		if err != nil {
			return explainCursor(err, paging)
		}
		return s.sendValue(x, x.read.Source(), page)
	}
}

// pagedRead is paged for a list that has no parameter of its own.
func pagedRead[T any](s *Server, read func(*feed.Read, feed.Paging) (T, error)) handler {
	return paged(s, func(x *exchange, paging feed.Paging) (T, error) { return read(&x.read, paging) })
}

func (s *Server) batch(x *exchange) error {
	var ids []int64
	for _, list := range x.http.QueryArgs().PeekMulti("ids") {
		for text := range strings.FieldsFuncSeq(httpd.Text(list), func(r rune) bool { return r == ',' }) {
			id, err := model.ParseID("each of ids", strings.TrimSpace(text))
			if err != nil {
				return err
			}
			ids = append(ids, id)
		}
	}
	if len(ids) > feed.MaxBatch {
		return model.PastLimit(model.ReasonTooMany, "ids", feed.MaxBatch, "ids holds more than %d ids", feed.MaxBatch)
	}
	answer, err := x.read.Batch(ids)
	if err != nil {
		return err
	}
	return s.sendAnswer(x, &answer)
}
