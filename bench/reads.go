//go:build linux

package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/valyala/fasthttp"

	"github.com/tierfeed/tierfeed/bench/corpus"
)

// anonymous stands for a viewer with no token.
const anonymous = -1

// item is what is checked of a post in an answer.
type item struct {
	ID       int64    `json:"id,string"`
	AuthorID string   `json:"authorId"`
	Visible  string   `json:"visible"`
	Space    string   `json:"space"`
	Tags     []string `json:"tags"`
	Liked    bool     `json:"liked"`
	Faved    bool     `json:"faved"`
}

type page struct {
	Items      []item `json:"items"`
	HasMore    bool   `json:"hasMore"`
	NextCursor string `json:"nextCursor"`
	HeadCursor string `json:"headCursor"`
}

func (s *site) token(viewer int) string {
	if viewer == anonymous {
		return ""
	}
	return s.tokens[viewer]
}

// holds reports whether the viewer had the reaction when the site was made.
func (s *site) holds(viewer int, reaction corpus.Reaction) bool {
	if viewer != anonymous && s.reactions[viewer] == nil {
		s.reactions[viewer] = s.Reactions(viewer)
	}
	return slices.Contains(s.reactions[viewer], reaction)
}

// checkItem compares an item with the corpus. Only a like that a workload touched may be either way.
func (s *site) checkItem(viewer int, got item) error {
	post, known := s.Number(got.ID)
	liked, faved := known && s.holds(viewer, corpus.Reaction{Post: post}), known && s.holds(viewer, corpus.Reaction{Post: post, Fav: true})
	switch {
	case known && got.AuthorID != corpus.UserID(s.Author(post)):
		return fmt.Errorf("post %d has the author %s", got.ID, got.AuthorID)
	case got.Faved != faved, got.Liked != liked && !s.touched[like{viewer, got.ID}]:
		return fmt.Errorf("post %d shows user %d liked %t and faved %t", got.ID, viewer, got.Liked, got.Faved)
	}
	return nil
}

// list is a call for a page. Each item must belong, and a page must be full unless it is the last.
func (s *site) list(viewer int, path string, belongs func(item) bool) call {
	return call{path: "knowposts/" + path, token: s.token(viewer), check: func(body []byte) error {
		var got page
		if err := json.Unmarshal(body, &got); err != nil {
			return err
		}
		if got.Items == nil || got.HasMore && len(got.Items) < corpus.PageSize {
			return fmt.Errorf("the page has %d items", len(got.Items))
		}
		for _, it := range got.Items {
			if !belongs(it) {
				return fmt.Errorf("post %d does not belong on user %d's page", it.ID, viewer)
			}
			if err := s.checkItem(viewer, it); err != nil {
				return err
			}
		}
		return nil
	}}
}

func want[T comparable](what string, got, wanted T) error {
	if got != wanted {
		return fmt.Errorf("%s is %v, not %v", what, got, wanted)
	}
	return nil
}

// listOf is a check that a list has a full page, of items that each pass.
func listOf[T any](check func(T) error) func([]byte) error {
	return func(body []byte) error {
		var got struct {
			Items []T `json:"items"`
		}
		err := json.Unmarshal(body, &got)
		if err == nil && len(got.Items) < corpus.PageSize {
			err = fmt.Errorf("%w: it has %d items", errShortPage, len(got.Items))
		}
		for _, it := range got.Items {
			err = cmp.Or(err, check(it))
		}
		return err
	}
}

var errShortPage = errors.New("the page is not full")

// full makes a list's call refuse a last page that is short.
func full(c call) call {
	check, isFull := c.check, listOf(func(struct{}) error { return nil })
	c.check = func(body []byte) error { return cmp.Or(check(body), isFull(body)) }
	return c
}

// gzipped asks for gzip, and insists on it for all but a short answer.
func gzipped(c call) call {
	const short = 256
	check := c.check
	c.gzip, c.check = true, func(body []byte) error {
		plain, err := fasthttp.AppendGunzipBytes(nil, body)
		if err == nil {
			return check(plain)
		} else if len(body) < short {
			return check(body)
		}
		return err
	}
	return c
}

func isPublic(it item) bool { return it.Visible == "public" }

func writtenBy(users []int, it item) bool {
	author, err := strconv.Atoi(it.AuthorID[1:])
	return err == nil && slices.Contains(users, author)
}

// hotPage is the first page of the public feed. It holds the newest posts, or ones since published.
func (s *site) hotPage(viewer int) call {
	oldest := s.Newest(corpus.PageSize)[corpus.PageSize-1]
	return full(s.list(viewer, "feed", func(it item) bool {
		post, known := s.Number(it.ID)
		return isPublic(it) && (post >= oldest || !known)
	}))
}

func (s *site) publicPage(viewer int, query string) call {
	return full(s.list(viewer, "feed?"+query, func(it item) bool { return isPublic(it) && !writtenBy(s.Blocks(viewer), it) }))
}

func (s *site) tagPage(viewer int, tag, query string) call {
	return s.list(viewer, "feed?tag="+tag+query, func(it item) bool { return isPublic(it) && slices.Contains(it.Tags, tag) })
}

func (s *site) authorPage(viewer, author int, query string) call {
	return s.list(viewer, "feed?author="+corpus.UserID(author)+query, func(it item) bool { return isPublic(it) && writtenBy([]int{author}, it) })
}

func (s *site) ownPage(viewer int) call {
	return s.list(viewer, "mine", func(it item) bool { return writtenBy([]int{viewer}, it) })
}

func (s *site) favoritesPage(viewer int) call {
	return full(s.list(viewer, "favorites", func(it item) bool { return it.Faved }))
}

func (s *site) followingPage(viewer int) call {
	var followed []int
	return full(s.list(viewer, "following", func(it item) bool {
		if followed == nil {
			followed = s.Follows(viewer)
		}
		return (isPublic(it) || it.Visible == "followers") && writtenBy(followed, it)
	}))
}

func (s *site) detail(viewer, post int) call {
	id := corpus.PostID(post)
	return call{path: "knowposts/detail/" + strconv.FormatInt(id, 10), token: s.token(viewer), check: func(body []byte) error {
		var got item
		if err := json.Unmarshal(body, &got); err != nil {
			return err
		}
		if got.ID != id {
			return errors.New("the answer is another post")
		}
		return s.checkItem(viewer, got)
	}}
}

// somePost gives a different public post for each number, from all over the site.
func (s *site) somePost(number int) int {
	const prime = 104_729
	post := (number + 1) * prime % s.Posts
	if s.Visible(post) != "public" {
		return post - 1
	}
	return post
}

// crawler gives anonymous reads, by turns a post, an author and a tag. It repeats no URL until it
// has read nearly every post.
func (s *site) crawler() func() call {
	step, authors := 0, s.Users-corpus.FirstAuthor
	return func() call {
		step++
		switch n := step / 3; step % 3 {
		case 0:
			return s.detail(anonymous, s.somePost(n))
		case 1:
			return s.authorPage(anonymous, corpus.FirstAuthor+n%authors, "&size="+strconv.Itoa(corpus.PageSize+n/authors%30))
		default:
			return s.tagPage(anonymous, s.Tag(n%s.Tags), "&page="+strconv.Itoa(1+n/s.Tags%500))
		}
	}
}
