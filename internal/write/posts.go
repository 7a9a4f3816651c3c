package write

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/tierfeed/tierfeed/internal/change"
	"github.com/tierfeed/tierfeed/internal/post"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

const receiptLife = 24 * time.Hour

// CreatePost makes a post. Repeated with the same key, if one is given, it returns the same post.
func (w *Writer) CreatePost(ctx context.Context, c *post.Caller, fields post.Fields, draft bool, idempotencyKey string) (int64, tier.Position, error) {
	if err := fields.Check(); err != nil {
		return 0, tier.Position{}, err
	}
	p := post.Post{Access: post.Access{Visible: post.Public, Draft: draft}}
	fields.Apply(&p, w.links)
	if err := p.CheckTitled(); err != nil {
		return 0, tier.Position{}, err
	}
	var content string
	if fields.Content != nil {
		content = *fields.Content
	}
	if idempotencyKey == "" {
		return askAs(ctx, w, c, func(u *unit, me actor) (int64, error) { return u.createPost(me, p, content) })
	}

	request, err := json.Marshal([]any{fields, draft})
	if err != nil {
		return 0, tier.Position{}, err
	}
	name, asked := digest([]byte(idempotencyKey)), digest(request)
	return askAs(ctx, w, c, func(u *unit, me actor) (int64, error) {
		receipt, err := u.tx.Receipt(u.ctx, me.Num, name)
		if err != nil {
			return 0, err
		}
		if receipt.Expires > u.after(0) {
			if receipt.Request != asked {
				return 0, post.Refuse(post.CodeConflict, "this Idempotency-Key was used with another body")
			}
			return receipt.Post, nil
		}
		id, err := u.createPost(me, p, content)
		if err != nil {
			return 0, err
		}
		return id, u.tx.SetReceipt(u.ctx, store.Receipt{Author: me.Num, Name: name, Request: asked, Post: id, Expires: u.after(receiptLife)})
	})
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func (u *unit) createPost(me actor, p post.Post, content string) (id int64, err error) {
	if showsPinned(&p) {
		if err := u.checkRoomToPin(me.Num); err != nil {
			return 0, err
		}
	}
	if err := u.enrol(me); err != nil {
		return 0, err
	}
	p.Author, p.Revision = me.Num, 1
	if p.ID, err = u.tx.NextPostID(u.ctx, u.now); err != nil {
		return 0, err
	}
	if p.Num, err = u.tx.NextPost(u.ctx); err != nil {
		return 0, err
	}
	if p.CreateTime, err = u.nextTime(); err != nil {
		return 0, err
	}
	if !p.Draft {
		p.PublishTime = p.CreateTime
	}
	if err := u.tx.InsertPosts(u.ctx, &p); err != nil {
		return 0, err
	}
	if content != "" {
		if err := u.tx.SetBody(u.ctx, p.ID, content); err != nil {
			return 0, err
		}
	}
	if err := u.renew(p.Author, p.UploadKeys(content)); err != nil {
		return 0, err
	}
	u.tx.Emit(change.Post(p.ID)...)
	u.gain(p.Author, 1, share(p.Access, post.Counts{}))
	return p.ID, u.moveEntries(nil, entriesOf(&p))
}

// EditPost sets those of a post's fields that are given.
func (w *Writer) EditPost(ctx context.Context, c *post.Caller, id int64, fields post.Fields) (tier.Position, error) {
	if err := fields.Check(); err != nil {
		return tier.Position{}, err
	}
	return w.doAs(ctx, c, func(u *unit, me actor) error {
		before, err := u.ownPost(me, id)
		if err != nil {
			return err
		}
		after := *before
		fields.Apply(&after, w.links)
		if err := after.CheckTitled(); err != nil {
			return err
		}
		return u.revise(before, after, fields.Content)
	})
}

// PublishPost publishes a draft, and leaves any other post as it is.
func (w *Writer) PublishPost(ctx context.Context, c *post.Caller, id int64) (tier.Position, error) {
	return w.doAs(ctx, c, func(u *unit, me actor) error {
		before, err := u.ownPost(me, id)
		if err != nil {
			return err
		}
		after := *before
		after.Draft = false
		if err := after.CheckTitled(); err != nil {
			return err
		}
		return u.revise(before, after, nil)
	})
}

// DeletePost deletes a post for good. What refers to it is cleaned up afterwards.
func (w *Writer) DeletePost(ctx context.Context, c *post.Caller, id int64) (tier.Position, error) {
	position, err := w.doAs(ctx, c, func(u *unit, me actor) error {
		p, refusal := u.ownPost(me, id)
		if refusal == nil {
			return u.deletePost(p)
		}
		if !errors.Is(refusal, post.ErrNoPost) || me.Num == 0 {
			return refusal
		}
		if author, err := u.tx.DeletedBy(u.ctx, id); err != nil || author != me.Num {
			return cmp.Or(err, refusal)
		}
		return nil
	})
	if err == nil {
		w.cleanUpSoon.ring()
	}
	return position, err
}

// revise stores a post's new state and content, if they are new, with all that follows from them.
func (u *unit) revise(before *post.Post, after post.Post, content *string) (err error) {
	var oldText, newText string
	if content != nil {
		bodies, err := u.tx.Bodies(u.ctx, []int64{after.ID})
		if err != nil {
			return err
		}
		oldText, newText = bodies[after.ID].Content, *content
	}
	if oldText == newText && samePost(*before, after) {
		return nil
	}
	if showsPinned(&after) && !showsPinned(before) {
		if err := u.checkRoomToPin(after.Author); err != nil {
			return err
		}
	}
	if before.Draft && !after.Draft {
		if after.PublishTime, err = u.nextTime(); err != nil {
			return err
		}
	}
	after.Revision++
	u.tx.Emit(change.Post(after.ID)...)
	if err := u.tx.UpdatePost(u.ctx, &after); err != nil {
		return err
	}
	if oldText != newText {
		if err := u.tx.SetBody(u.ctx, after.ID, newText); err != nil {
			return err
		}
	}
	if err := u.renew(after.Author, before.UploadKeys(oldText), after.UploadKeys(newText)); err != nil {
		return err
	}
	return u.relist(before, &after)
}

func samePost(a, b post.Post) bool {
	// An empty slice may or may not be nil.
	sameLists := slices.Equal(a.Tags, b.Tags) && slices.Equal(a.Images, b.Images)
	b.Tags, b.Images = a.Tags, a.Images
	return sameLists && reflect.DeepEqual(a, b)
}

// relist moves a changed post among the lists, and into or out of its author's totals.
func (u *unit) relist(before, after *post.Post) error {
	if before.Listed() != after.Listed() {
		counts, err := u.tx.Counts(u.ctx, []int64{after.ID})
		if err != nil {
			return err
		}
		u.gain(after.Author, -1, share(before.Access, counts[after.ID]))
		u.gain(after.Author, 1, share(after.Access, counts[after.ID]))
	}
	was, is := entriesOf(before), entriesOf(after)
	return u.moveEntries(without(was, is), without(is, was))
}

// deletePost is for an owner who stays, and whose other images the post may name.
func (u *unit) deletePost(p *post.Post) error {
	bodies, err := u.tx.Bodies(u.ctx, []int64{p.ID})
	if err != nil {
		return err
	}
	if err := u.renew(p.Author, p.UploadKeys(bodies[p.ID].Content)); err != nil {
		return err
	}
	return u.deletePosts([]*post.Post{p})
}

func (u *unit) deletePosts(posts []*post.Post) error {
	ids := make([]int64, len(posts))
	for i, p := range posts {
		ids[i] = p.ID
	}
	counts, err := u.tx.Counts(u.ctx, ids)
	if err != nil {
		return err
	}
	var entries []store.ListEntry
	for _, p := range posts {
		entries = append(entries, entriesOf(p)...)
		u.gain(p.Author, -1, share(p.Access, counts[p.ID]))
		u.tx.Emit(change.Post(p.ID)...)
		if counts[p.ID] != (post.Counts{}) {
			u.tx.Emit(change.Count(p.ID, post.Counts{}))
		}
	}
	if err := u.tx.DeletePosts(u.ctx, ids); err != nil {
		return err
	}
	return u.moveEntries(entries, nil)
}

func entriesOf(p *post.Post) []store.ListEntry {
	lists, rank := p.Lists()
	entries := make([]store.ListEntry, len(lists))
	for i, list := range lists {
		entries[i] = store.ListEntry{List: list, Entry: change.Entry{Rank: rank, ID: p.ID, Mark: p.Mark()}}
	}
	return entries
}

func without[T comparable](all, unwanted []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return slices.Contains(unwanted, item) })
}

// showsPinned reports whether a post takes one of its author's pinned places. A draft doesn't yet.
func showsPinned(p *post.Post) bool { return p.Pinned && !p.Draft }

func (u *unit) checkRoomToPin(author int64) error {
	pinned, err := u.tx.Top(u.ctx, post.PinnedList(author), post.MaxPinned)
	if err == nil && len(pinned) >= post.MaxPinned {
		err = post.Invalid("isTop: a user can have at most %d pinned posts", post.MaxPinned)
	}
	return err
}
