package model

import "cmp"

// A thing is what can be reacted to, reported and taken down. It is named by a post's id, or by a
// comment's id negated, since the two may be equal.

// CommentThing turns a comment's id into its thing, and back.
func CommentThing(id int64) int64 { return -id }

// CommentState says whether a comment is shown. The numbers are stored.
type CommentState uint8

const (
	CommentPublic CommentState = iota
	CommentDown
	// CommentGone is a deleted comment. It keeps its row, without text, so that its replies stay under
	// it and its id is not used again.
	CommentGone
)

// Comment is a comment on a post, or a reply. Times are Unix microseconds.
type Comment struct {
	ID int64
	// Num is from the same series as a post's.
	Num  int64
	Post int64
	// Root is the top-level comment above a reply, and ReplyTo the one that it answers. Else both are zero.
	Root, ReplyTo int64
	// Author is zero once they are erased.
	Author               int64
	State                CommentState
	CreateTime, EditTime int64
	// Size is the bytes of Content and Custom, which a writer doesn't always load.
	Size int64
	Extras
	Content string
	// Custom is a compact JSON object, or empty.
	Custom string
}

// Thing names the comment among posts and comments.
func (c *Comment) Thing() int64 { return CommentThing(c.ID) }

// Shown reports whether the comment is listed. One that is deleted or taken down stays, without its
// text, while it has replies.
func (c *Comment) Shown(counts Counts) bool { return c.State == CommentPublic || counts.Comments > 0 }

// Entry is its entry in its thread, or among its root's replies.
func (c *Comment) Entry() Entry { return Entry{Rank: -c.CreateTime, ID: c.Thing()} }

// Places returns the places of a comment with these counts. Nil has none.
func (c *Comment) Places(counts Counts) (places []Place) {
	switch {
	case c == nil:
		return nil
	case !c.Shown(counts):
	case c.Root != 0:
		places = append(places, Place{ReplyList(c.Root), c.Entry()})
	default:
		places = append(places, Place{ThreadList(c.Post), c.Entry()})
		if c.State == CommentPublic && counts.Likes > 0 {
			places = append(places, Place{LikedList(c.Post), Entry{Rank: int64(counts.Likes), ID: c.Thing()}})
		}
	}
	if c.State == CommentDown {
		places = appendScoped(places, TakedownList, c.Takedown.Space, Entry{Rank: cmp.Or(c.Takedown.Time, c.CreateTime), ID: c.Thing()})
	}
	return places
}

// Deleted returns what is left of the comment once it is deleted.
func (c *Comment) Deleted() *Comment {
	return &Comment{ID: c.ID, Num: c.Num, Post: c.Post, Root: c.Root, ReplyTo: c.ReplyTo, Author: c.Author, State: CommentGone, CreateTime: c.CreateTime}
}

// CommentFields are the parts of a comment that its author sets. Nil leaves a part alone.
type CommentFields struct {
	Content *string
	// Custom is the text of a JSON object.
	Custom *string
	// Mentions are users' ids.
	Mentions *[]string
}

// Check refuses fields that are past a limit.
func (f CommentFields) Check() error {
	return cmp.Or(
		ifSet(f.Content, func(text string) error { return CheckText("content", text, MaxComment) }),
		ifSet(f.Custom, checkCustom),
		ifSet(f.Mentions, checkMentions),
	)
}

// TextBytes is how much text the fields hold.
func (f CommentFields) TextBytes() int {
	return Fields{Content: f.Content, Custom: f.Custom}.TextBytes()
}

// Apply sets the checked fields on c, but for the mentions.
func (f CommentFields) Apply(c *Comment) {
	set(&c.Content, f.Content)
	setCustom(&c.Custom, f.Custom)
	c.Size = int64(len(c.Content) + len(c.Custom))
}
