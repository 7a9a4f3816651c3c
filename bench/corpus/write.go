package corpus

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"
)

const postEvery = 30 * time.Second

// record is any line of the import format.
type record struct {
	Type        string    `json:"type"`
	ID          string    `json:"id,omitzero"`
	Nickname    string    `json:"nickname,omitzero"`
	Avatar      string    `json:"avatar,omitzero"`
	Bio         string    `json:"bio,omitzero"`
	Author      string    `json:"author,omitzero"`
	Title       string    `json:"title,omitzero"`
	Description string    `json:"description,omitzero"`
	Content     string    `json:"content,omitzero"`
	Tags        []string  `json:"tags,omitzero"`
	ImgURLs     []string  `json:"imgUrls,omitzero"`
	Visible     string    `json:"visible,omitzero"`
	PublishTime time.Time `json:"publishTime,omitzero"`
	Post        int64     `json:"post,omitzero,string"`
	User        string    `json:"user,omitzero"`
	Target      string    `json:"target,omitzero"`
}

// WriteSite writes every record as JSON Lines. The newest post is from a minute ago.
func (c *Corpus) WriteSite(ctx context.Context, to io.Writer) error {
	w := &writer{ctx: ctx, out: bufio.NewWriterSize(to, 1<<20)}
	for user := 0; user < c.Users && w.err == nil; user++ {
		w.write(c.user(user))
	}
	c.writePosts(w, true)
	for user := 0; user < c.Users && w.err == nil; user++ {
		id := UserID(user)
		for _, target := range c.Blocks(user) {
			w.write(&record{Type: "block", User: id, Target: UserID(target)})
		}
		for _, target := range c.Follows(user) {
			w.write(&record{Type: "follow", User: id, Target: UserID(target)})
		}
		for _, reaction := range c.Reactions(user) {
			kind := "like"
			if reaction.Fav {
				kind = "fav"
			}
			w.write(&record{Type: kind, User: id, Post: PostID(reaction.Post)})
		}
	}
	return w.finish()
}

// WriteBarePosts writes only the posts, without their bodies.
func (c *Corpus) WriteBarePosts(ctx context.Context, to io.Writer) error {
	w := &writer{ctx: ctx, out: bufio.NewWriterSize(to, 1<<20)}
	c.writePosts(w, false)
	return w.finish()
}

func (c *Corpus) user(user int) *record {
	r := random(forUser, user)
	made := &record{Type: "user", ID: UserID(user), Nickname: capital(c.words[r.IntN(len(c.words))]), Bio: c.Text(r, 60)}
	if r.IntN(4) > 0 {
		made.Avatar = fmt.Sprintf("https://img.example.com/a/%08x.png", r.Uint32())
	}
	if r.IntN(2) == 0 {
		made.Tags = []string{c.Tag(Zipf(r, c.Tags))}
	}
	return made
}

func (c *Corpus) writePosts(w *writer, bodies bool) {
	end := time.Now().UTC().Truncate(time.Second).Add(-time.Minute)
	// Bodies shrink above a million posts, so that a larger site still fits a disk.
	paragraph := 1000 * FullPosts / max(c.Posts, FullPosts)
	for post := 0; post < c.Posts && w.err == nil; post++ {
		r := random(forPost, post)
		made := &record{
			Type: "post", ID: fmt.Sprint(PostID(post)), Author: UserID(c.Author(post)),
			Title: c.Text(r, 24), Description: c.Text(r, 64), Tags: c.tagsOf(post), Visible: c.Visible(post),
			PublishTime: end.Add(time.Duration(post-c.Posts)*postEvery + time.Duration(r.IntN(30_000))*time.Millisecond),
		}
		if r.IntN(2) == 0 {
			made.ImgURLs = []string{fmt.Sprintf("https://img.example.com/p/%016x.jpg", r.Uint64())}
		}
		if bodies {
			made.Content = "# " + made.Title + "\n\n" + c.Text(r, paragraph) + "\n\n" + c.Text(r, paragraph) + "\n"
		}
		w.write(made)
	}
}

// writer keeps its first error.
type writer struct {
	ctx context.Context
	out *bufio.Writer
	err error
}

func (w *writer) write(line *record) {
	if w.err == nil {
		w.err = w.ctx.Err()
	}
	if w.err == nil {
		w.err = json.MarshalWrite(w.out, line)
	}
	if w.err == nil {
		w.err = w.out.WriteByte('\n')
	}
}

func (w *writer) finish() error {
	if w.err != nil {
		return w.err
	}
	return w.out.Flush()
}
