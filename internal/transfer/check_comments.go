package transfer

import (
	"cmp"
	"context"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// addCommentChecks notes a line about a comment, and a reply under its parent too.
func (in *input) addCommentChecks(record *store.Record, at inputLine) error {
	brief := store.Record{Kind: record.Kind, PostID: record.PostID, CommentID: record.CommentID}
	var parent int64
	switch record.Kind {
	case store.KindComment:
		brief.User, brief.Comment = record.User, &model.Comment{State: record.Comment.State}
		parent = record.Comment.ReplyTo
	case store.KindTakedown:
		brief = *record
	default:
	}
	in.packed = packRecord(append(in.packed[:0], byte(record.Kind)), &brief)
	in.idChecks++
	// One that answers itself is refused with the longer cycles.
	if err := in.checks.add(sortKey{groupComments, record.CommentID, at}, in.packed); err != nil || parent == 0 || parent == record.CommentID {
		return err
	}
	in.idChecks++
	return in.checks.add(sortKey{groupComments, parent, at}, in.packed)
}

type namedComment struct {
	named
	post int64
	// claims are the first line that takes the comment to be under some post, and the first that
	// takes it to be under another. If any line is wrong, the first wrong one is among them.
	claims [2]claim
}

type claim struct {
	post int64
	at   inputLine
}

// noteComment adds a line to what is known of a comment. Lines come in the order of comment ids.
func (c *checker) noteComment(ctx context.Context, key sortKey, line store.Record) error {
	if len(c.comments) == 0 || c.comments[len(c.comments)-1].id != key.key {
		if len(c.comments) == lookupBatch {
			if err := c.checkNotedComments(ctx); err != nil {
				return err
			}
		}
		c.comments = append(c.comments, namedComment{named: named{id: key.key}})
	}
	n := &c.comments[len(c.comments)-1]
	if line.Kind != store.KindComment || line.CommentID != n.id {
		n.noteReference(line, key.line)
		return nil
	}
	n.deleted = n.deleted || line.Comment.State == model.CommentGone
	switch {
	case n.defined == 0:
		n.defined, n.post, n.author = key.line, line.PostID, line.User
	case line.PostID != n.post:
		c.refuse(key.line, "comment %d is already under another post, %d (%s)", n.id, n.post, c.describe(n.defined))
	case differ(line.User, n.author):
		c.refuse(key.line, "comment %d already has another author, %s (%s)", n.id, quote(n.author), c.describe(n.defined))
	default:
		c.dropRepeat(store.KindComment, key.line)
	}
	return nil
}

// differ reports whether two authors are both known, and not the same.
func differ(a, b string) bool { return a != "" && b != "" && a != b }

func (n *namedComment) noteReference(line store.Record, at inputLine) {
	n.referenced = cmp.Or(n.referenced, at)
	if line.Kind == store.KindTakedown {
		n.noteTakedown(line)
	}
	switch {
	case line.PostID == 0:
	case n.claims[0].at == 0:
		n.claims[0] = claim{line.PostID, at}
	case n.claims[1].at == 0 && line.PostID != n.claims[0].post:
		n.claims[1] = claim{line.PostID, at}
	}
}

// checkNotedComments checks the comments that were noted against the database.
func (c *checker) checkNotedComments(ctx context.Context) error {
	ids := make([]int64, len(c.comments))
	for i, n := range c.comments {
		ids[i] = n.id
	}
	stored, err := c.db.CommentHeads(ctx, ids)
	if err != nil {
		return err
	}
	var nums []int64
	for _, comment := range stored {
		nums = append(nums, comment.Author)
	}
	authors, err := c.db.Profiles(ctx, nums)
	if err != nil {
		return err
	}
	for _, n := range c.comments {
		c.checkComment(n, stored[n.id].Post, authors[stored[n.id].Author].ID)
	}
	c.comments = c.comments[:0]
	return ctx.Err()
}

// checkComment takes the post and the author that the database has for the comment, if any.
func (c *checker) checkComment(n namedComment, post int64, author string) {
	switch {
	case n.defined == 0 && post == 0:
		c.refuse(n.referenced, "comment %d is neither in the input nor in the database", n.id)
		return
	case n.defined == 0:
	case post != 0 && post != n.post:
		c.refuse(n.defined, "comment %d is already under another post, %d, in the database", n.id, post)
	case differ(author, n.author):
		c.refuse(n.defined, "comment %d already has another author, %s, in the database", n.id, quote(author))
	case n.deleted:
		c.deleted.add(n.defined)
	case n.takedown != nil:
		c.takenDown[n.defined] = n.takedown
	}
	post = cmp.Or(post, n.post)
	for _, claim := range n.claims {
		if claim.at != 0 && claim.post != post {
			c.refuse(claim.at, "comment %d is under post %d, not under this line's post %d", n.id, post, claim.post)
		}
	}
}
