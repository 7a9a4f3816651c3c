package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const pageSize = 1000

var (
	errNotFound = errors.New("not found")
	errGone     = errors.New("the cursor has expired, or a restore undid it")
)

// site calls tierfeed. Only its requests for events carry the token.
type site struct {
	address, token string
	// position makes whichever node answers show the events that were read.
	position string
}

type event struct{ Type, PostID, UserID, SpaceID string }

type list[T any] struct {
	Items      []T
	NextCursor string
}

type post struct{ Title, Description, Body, AuthorID, Space, Visible, ContentURL string }

// events waits some seconds for those after a cursor. An empty cursor asks for the oldest.
func (s *site) events(ctx context.Context, after string, wait int) (page list[event], err error) {
	query := url.Values{"size": {strconv.Itoa(pageSize)}, "wait": {strconv.Itoa(wait)}}
	if after != "" {
		query.Set("after", after)
	}
	err = s.getJSON(ctx, "events?"+query.Encode(), s.token, &page)
	return page, err
}

// feed adds the ids in the public feed, or in an author's or a space's.
func (s *site) feed(ctx context.Context, field, value string, ids map[string]bool) error {
	query := url.Values{"size": {"50"}}
	if field != "" {
		query.Set(field, value)
	}
	for {
		var page list[struct{ ID string }]
		if err := s.getJSON(ctx, "knowposts/feed?"+query.Encode(), "", &page); err != nil && !errors.Is(err, errNotFound) {
			return err
		}
		for _, item := range page.Items {
			ids[item.ID] = true
		}
		if page.NextCursor == "" {
			return nil
		}
		query.Set("cursor", page.NextCursor)
	}
}

// publicPost gives errNotFound for an unlisted post too, which anyone may read but nobody should find.
func (s *site) publicPost(ctx context.Context, id string) (p post, err error) {
	if err := s.getJSON(ctx, "knowposts/detail/"+id, "", &p); err != nil {
		return p, err
	}
	if p.Visible != "public" {
		return p, errNotFound
	}
	if p.ContentURL == "" {
		return p, nil
	}
	if p.ContentURL[0] == '/' {
		p.ContentURL = s.address + p.ContentURL
	}
	body, err := s.get(ctx, p.ContentURL, "")
	p.Body = string(body)
	return p, err
}

func (s *site) getJSON(ctx context.Context, path, token string, into any) error {
	body, err := s.get(ctx, s.address+"/api/v1/"+path, token)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}

func (s *site) get(ctx context.Context, address, token string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Tierfeed-Position", s.position)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	s.position = cmp.Or(answer.Header.Get("Tierfeed-Position"), s.position)
	body, err := io.ReadAll(answer.Body)
	switch answer.StatusCode {
	case http.StatusOK:
		return body, err
	case http.StatusNotFound:
		return nil, errNotFound
	case http.StatusGone:
		return nil, errGone
	}
	return nil, fmt.Errorf("GET %s: %s: %s", address, answer.Status, body)
}
