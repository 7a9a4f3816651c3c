package api

import (
	"errors"
	"math"
	"strconv"

	"github.com/valyala/fasthttp"

	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/httpd"
	"github.com/tierfeed/tierfeed/internal/model"
)

// query returns a copy of a query parameter.
func (x *exchange) query(name string) string { return string(x.http.QueryArgs().Peek(name)) }

func (x *exchange) userQuery(name string) (string, error) {
	id := x.query(name)
	return id, model.CheckUserID(name, id)
}

func (x *exchange) numberQuery(name string, absent int) (int, error) {
	if !x.http.QueryArgs().Has(name) {
		return absent, nil
	}
	return parseNumber(name, x.query(name))
}

// parseNumber brings a huge number within 32 bits, where limits can be checked without overflow.
func parseNumber(name, text string) (int, error) {
	number, err := strconv.Atoi(text)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, model.Invalid(model.ReasonInvalid, name, "%s must be a whole number", name)
	}
	return min(max(number, math.MinInt32), math.MaxInt32), nil
}

// parseList reads a list's parameters. The query's strings point into the request.
func parseList(kind feed.Feed, args *fasthttp.Args) (query feed.Query, err error) {
	query = feed.Query{Feed: kind, Paging: feed.Paging{Size: feed.DefaultSize}}
	space, inSpace := "", false
	for name, raw := range args.All() {
		switch value := httpd.Text(raw); string(name) {
		case "size":
			query.Size, err = parseNumber("size", value)
		case "page":
			query.Page, err = parsePage(value)
		case "cursor":
			query.Cursor = value
		case "since":
			query.Since = value
		case "tag", "author", "sort":
			if kind == feed.Public {
				err = narrow(&query, httpd.Text(name), value)
			}
		case "space":
			if kind == feed.Public {
				space, inSpace = value, true
			}
		case "status":
			if kind == feed.Mine {
				query.Feed, err = parseStatus(value)
			}
		}
		if err != nil {
			return query, err
		}
	}
	if inSpace {
		if query.Feed == feed.Tag || query.Feed == feed.Author {
			return query, model.Invalid(model.ReasonConflictingFields, "space", "space goes with sort, but not with tag or author")
		}
		if query.Subject, err = space, model.CheckSpaceID("space", space); err != nil {
			return query, err
		}
	}
	return query, checkList(&query)
}

func checkList(q *feed.Query) error {
	switch {
	case q.Page != 0 && (q.Cursor != "" || q.Since != ""), q.Cursor != "" && q.Since != "":
		return model.Refuse(model.ReasonConflictingFields, "give only one of page, cursor and since")
	case !q.WithinDepth():
		return model.PastLimit(model.ReasonTooDeep, "page", feed.MaxDepth, "page × size must not pass %d: go deeper with cursor, from an answer's nextCursor", feed.MaxDepth)
	case q.Feed == feed.Tag:
		return model.CheckTag("tag", q.Subject)
	case q.Feed == feed.Author:
		return model.CheckUserID("author", q.Subject)
	case (q.Feed == feed.Hot || q.Feed == feed.Active) && q.Since != "":
		return model.Invalid(model.ReasonConflictingFields, "since", "since works only on lists that are newest first, and sort=%s is not", q.Feed)
	}
	return nil
}

// explainCursor words the feed's refusals of a list's cursor.
func explainCursor(err error, paging feed.Paging) error {
	switch {
	case errors.Is(err, feed.ErrBadCursor) && paging.Since != "":
		return model.Invalid(model.ReasonBadCursor, "since", "since must be a headCursor of this list")
	case errors.Is(err, feed.ErrBadCursor):
		return model.Invalid(model.ReasonBadCursor, "cursor", "cursor must be a nextCursor of this list")
	case errors.Is(err, feed.ErrCursorExpired):
		return model.Invalid(model.ReasonCursorExpired, "cursor", "cursor is of a ranking that is more than an hour old: start again from the first page")
	}
	return err
}

// parsePaging is parseList for a list that is no feed, and has no since.
func parsePaging(args *fasthttp.Args) (feed.Paging, error) {
	// The favorites have no parameter of their own.
	query, err := parseList(feed.Favorites, args)
	if err == nil && query.Since != "" {
		err = model.Invalid(model.ReasonInvalid, "since", "this list has no since")
	}
	return query.Paging, err
}

// parseCursorPaging is parsePaging for a list that has no page numbers either.
func parseCursorPaging(args *fasthttp.Args) (feed.Paging, error) {
	paging, err := parsePaging(args)
	if err == nil && paging.Page > 1 {
		err = model.Invalid(model.ReasonInvalid, "page", "this list takes cursor, not page")
	}
	return paging, err
}

// flagQuery reads a parameter that is true or false, and false if it is absent.
func (x *exchange) flagQuery(name string) (bool, error) {
	switch x.query(name) {
	case "true":
		return true, nil
	case "", "false":
		return false, nil
	}
	return false, model.Invalid(model.ReasonInvalid, name, "%s must be true or false", name)
}

func parsePage(text string) (int, error) {
	page, err := parseNumber("page", text)
	if err == nil && page < 1 {
		return 0, model.Invalid(model.ReasonInvalid, "page", "page starts at 1")
	}
	return page, err
}

// narrow turns the public feed into one of its variants.
func narrow(query *feed.Query, name, value string) error {
	switch {
	case query.Feed != feed.Public:
		return model.Refuse(model.ReasonConflictingFields, "give only one of tag, author and sort")
	case name == "tag":
		query.Feed, query.Subject = feed.Tag, value
	case name == "author":
		query.Feed, query.Subject = feed.Author, value
	case value == "hot":
		query.Feed = feed.Hot
	case value == "active":
		query.Feed = feed.Active
	default:
		return model.Invalid(model.ReasonInvalid, "sort", "sort must be hot or active; leave it out for newest first")
	}
	return nil
}

func parseStatus(text string) (feed.Feed, error) {
	switch text {
	case "published":
		return feed.Mine, nil
	case "draft":
		return feed.Drafts, nil
	}
	return feed.Mine, model.Invalid(model.ReasonInvalid, "status", "status must be published or draft")
}
