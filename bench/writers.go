//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/bench/load"
)

// A writeKind is a workload of writes.
type writeKind struct {
	name, label string
	script      func(*writers) load.Script
}

func writeKinds() []writeKind {
	return []writeKind{
		{"posts", "New posts", func(w *writers) load.Script { return w.post }},
		{"comments", "Comments on many posts", func(w *writers) load.Script { return w.comment }},
		{"edits", "Edits", func(w *writers) load.Script { return w.edit }},
		{"follows", "Follows", func(w *writers) load.Script { return w.follow }},
		{"likes", "Likes on many posts", func(w *writers) load.Script { return w.likes.next }},
		{"mixed", "Posts, comments, edits, follows and likes in turn", (*writers).mixed},
	}
}

// writers are the timed viewers, writing. Each of their requests changes something.
type writers struct {
	site   *site
	random *rand.Rand
	likes  *liker
	// step goes on from row to row, so that no write repeats an earlier one.
	step *int
}

func (l *lab) newWriters(s *site) *writers {
	return &writers{site: s, random: seeded(), likes: s.spreadLiker(), step: &l.writes}
}

func (w *writers) next() int {
	*w.step++
	return *w.step
}

func (w *writers) post() *load.Request {
	s, r := w.site, w.random
	title, tag := s.Text(r, 32), corpus.Zipf(r, s.Tags-1)
	return call{
		method: "POST", path: "knowposts", token: s.token(w.next() % corpus.Viewers), status: 201,
		body: fmt.Sprintf(`{"title":%q,"description":%q,"content":%q,"tags":[%q,%q]}`, title, s.Text(r, 64), s.Text(r, 1000), s.Tag(tag), s.Tag(tag+1)),
		check: func(body []byte) error {
			var got struct {
				Title string `json:"title"`
			}
			if err := into(&got)(body); err != nil || got.Title == title {
				return err
			}
			return errors.New("the answer is another post")
		},
	}.request()
}

func (w *writers) comment() *load.Request {
	s, step := w.site, w.next()
	return s.comment(step%corpus.Viewers, corpus.PostID(s.somePost(step)), s.Text(w.random, commentSize), "").request()
}

func (w *writers) edit() *load.Request {
	s, step := w.site, w.next()
	post := w.random.IntN(s.Posts/8)*8 + 1 // These are the viewers'.
	return call{
		method: "PATCH", path: fmt.Sprint("knowposts/", corpus.PostID(post)), token: s.token(s.Author(post)), status: 204,
		body: fmt.Sprintf(`{"description":"%d %s"}`, step, s.Text(w.random, 64)),
	}.request()
}

// follow joins two viewers, which the corpus never does. It counts only if it changed something.
func (w *writers) follow() *load.Request {
	step := w.next()
	actor := step % corpus.Viewers
	target := (actor + 1 + step/corpus.Viewers%(corpus.Viewers-1)) % corpus.Viewers
	request := call{method: "POST", path: "relation/follow?toUserId=" + corpus.UserID(target), token: w.site.token(actor)}.request()
	request.Then = func(body []byte) bool { return bytes.HasPrefix(body, []byte("true")) }
	return request
}

func (w *writers) mixed() load.Script {
	kinds, turn := []load.Script{w.post, w.comment, w.edit, w.follow, w.likes.next}, 0
	return func() *load.Request {
		turn++
		return kinds[turn%len(kinds)]()
	}
}
