package transfer

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// The groups of input.checks. Sorting brings together all the lines about one post, comment or user.
// An item's data is one byte for its record's kind, and then what is described here.
const (
	// groupPosts is by post id, with the author if the line is the post itself, or a takedown's record.
	groupPosts = iota
	// groupComments is by comment id, with the record that defines or names it.
	groupComments
	// groupLimits is by userKey, with the user's id, a NUL, and what they pin, follow, block or join.
	groupLimits
)

// lookupBatch ids are looked up in the database at a time.
const lookupBatch = 4096

// addChecks notes what can be checked only once the whole input has been read.
func (in *input) addChecks(record *store.Record, at inputLine) error {
	// An act, and a report with its copy and author, outlive what they are about.
	if record.Kind == store.KindAudit || record.Report != nil && record.Report.Copy != nil && record.PostID != 0 && record.Target != "" {
		return nil
	}
	in.namedSpaces.note(record, at)
	in.namedKinds.note(record, at)
	in.packed = append(in.packed[:0], byte(record.Kind))
	data := in.packed
	if record.PostID != 0 && (record.CommentID == 0 || record.Kind == store.KindComment) {
		named := data
		switch record.Kind {
		case store.KindPost:
			named = append(named, record.User...)
		case store.KindTakedown:
			named = packRecord(named, record)
		}
		in.idChecks++
		if err := in.checks.add(sortKey{groupPosts, record.PostID, at}, named); err != nil {
			return err
		}
	}
	if record.CommentID != 0 {
		return in.addCommentChecks(record, at)
	}
	object := record.Target
	switch {
	case record.Kind == store.KindPost && record.Post.Pinned && !record.Post.Draft:
		object = strconv.FormatInt(record.PostID, 10)
	case record.Kind == store.KindMember:
		object = record.Space
	case record.Kind != store.KindFollow && record.Kind != store.KindBlock:
		return nil
	}
	return in.checks.add(sortKey{groupLimits, userKey(record.User), at}, append(append(append(data, record.User...), 0), object...))
}

// checker checks lines against each other and against the database.
type checker struct {
	*input
	db *store.Store
	// posts and comments are those noted and not yet checked. More lines may follow for the last one.
	posts    []named
	comments []namedComment
	// held is what is pinned, followed, blocked or joined, by kind and user, for the users whose userKey is heldKey.
	held    map[string]map[string]bool
	heldKey int64

	// first is the fault with the earliest line.
	first   error
	firstAt inputLine
	faults  int
}

// named is what the input says about one post or comment. defined is the line that adds it, and
// referenced the first that only refers to it. Each is zero if there is none.
type named struct {
	id                  int64
	author              string
	defined, referenced inputLine
	deleted             bool
	takedown            *model.Takedown
}

// noteTakedown keeps the first.
func (n *named) noteTakedown(record store.Record) {
	if n.takedown == nil {
		n.takedown = &model.Takedown{Time: record.Time, Reason: record.Text}
	}
}

func (in *input) check(ctx context.Context, db *store.Store, progress io.Writer) error {
	bar := newBar(progress, "Checking", in.idChecks, countItems)
	defer bar.close()
	c := checker{input: in, db: db, held: map[string]map[string]bool{}}
	items := in.checks.merge()
	for ; !items.done; items.advance() {
		var err error
		switch items.key.group {
		case groupLimits:
			c.countTowardLimit(items.key, items.data)
			continue
		case groupPosts:
			err = c.notePost(ctx, items.key, store.Kind(items.data[0]), items.data[1:])
		default:
			err = c.noteComment(ctx, items.key, unpackRecord(items.data[1:]))
		}
		bar.add(1)
		if err != nil {
			return err
		}
	}
	if items.err != nil {
		return items.err
	}
	for _, check := range []func(context.Context) error{c.checkNotedPosts, c.checkNotedComments, c.checkSpaces, c.checkKinds, c.orderThreads} {
		if err := check(ctx); err != nil {
			return err
		}
	}
	if c.faults > 1 {
		return fmt.Errorf("%w\nThere are %d faults in all", c.first, c.faults)
	}
	return c.first
}

func (c *checker) refuse(at inputLine, format string, args ...any) {
	c.faults++
	if c.first == nil || at < c.firstAt {
		c.first, c.firstAt = c.fault(at, fmt.Errorf(format, args...)), at
	}
}

// dropRepeat leaves out a line whose id an earlier one has.
func (c *checker) dropRepeat(kind store.Kind, at inputLine) {
	c.repeated.add(at)
	c.repeats[kind]++
}

// notePost adds a line to what is known of its post. Lines come in the order of post ids.
func (c *checker) notePost(ctx context.Context, key sortKey, kind store.Kind, data []byte) error {
	if len(c.posts) == 0 || c.posts[len(c.posts)-1].id != key.key {
		if len(c.posts) == lookupBatch {
			if err := c.checkNotedPosts(ctx); err != nil {
				return err
			}
		}
		c.posts = append(c.posts, named{id: key.key})
	}
	switch p := &c.posts[len(c.posts)-1]; {
	case kind == store.KindDeletion:
		p.deleted = true
	case kind != store.KindPost:
		if kind == store.KindTakedown {
			p.noteTakedown(unpackRecord(data))
		}
		if p.referenced == 0 {
			p.referenced = key.line
		}
	case p.defined == 0:
		p.defined, p.author = key.line, string(data)
	case p.author == string(data):
		c.dropRepeat(store.KindPost, key.line)
	default:
		c.refuse(key.line, "post %d already has another author, %s (%s)", p.id, quote(p.author), c.describe(p.defined))
	}
	return nil
}

// checkNotedPosts checks the posts that were noted against the database.
func (c *checker) checkNotedPosts(ctx context.Context) error {
	ids := make([]int64, len(c.posts))
	for i, p := range c.posts {
		ids[i] = p.id
	}
	heads, deletions, err := c.lookUp(ctx, ids)
	if err != nil {
		return err
	}
	for _, p := range c.posts {
		head, present := heads[p.id]
		switch _, deleted := deletions[p.id]; {
		case p.defined == 0 && !p.deleted && !present && !deleted:
			c.refuse(p.referenced, "post %d is neither in the input nor in the database", p.id)
		case p.defined != 0 && head.By.ID != "" && head.By.ID != p.author:
			c.refuse(p.defined, "post %d already has another author, %s, in the database", p.id, quote(head.By.ID))
		case p.defined != 0 && p.takedown != nil:
			c.takenDown[p.defined] = p.takedown
		}
	}
	c.posts = c.posts[:0]
	return ctx.Err()
}

// lookUp loads what the site knows of some sorted post ids.
func (c *checker) lookUp(ctx context.Context, ids []int64) (heads map[int64]store.Head, deletions map[int64]store.Deletion, err error) {
	if len(ids) == 0 {
		return nil, nil, nil
	}
	// Most ids of a first import lie where there are no others, which one look shows.
	first, err := c.db.FirstPostFrom(ctx, ids[0])
	if err != nil || first == 0 {
		return nil, nil, err
	}
	from, _ := slices.BinarySearch(ids, first)
	if heads, err = c.db.Heads(ctx, ids[from:]); err == nil {
		deletions, err = c.db.Deletions(ctx, slices.DeleteFunc(ids[from:], func(id int64) bool { return heads[id].ID != 0 }))
	}
	return heads, deletions, err
}

// countTowardLimit refuses the line with which the input alone takes a user past a limit.
func (c *checker) countTowardLimit(key sortKey, data []byte) {
	if key.key != c.heldKey {
		c.heldKey = key.key
		clear(c.held)
	}
	limit, what := model.MaxPinned, "pins more than %d posts"
	switch store.Kind(data[0]) {
	case store.KindFollow:
		limit, what = model.MaxFollows, "follows more than %d users"
	case store.KindBlock:
		limit, what = model.MaxBlocks, "blocks more than %d users"
	case store.KindMember:
		limit, what = model.MaxJoined, "is a member of more than %d spaces"
	default:
	}
	user, object, _ := strings.Cut(string(data[1:]), "\x00")
	holder := string(data[:1+len(user)])
	if c.held[holder] == nil {
		c.held[holder] = map[string]bool{}
	}
	if objects := c.held[holder]; len(objects) <= limit {
		objects[object] = true
		if len(objects) > limit {
			c.refuse(key.line, "user %s "+what, quote(user), limit)
		}
	}
}
