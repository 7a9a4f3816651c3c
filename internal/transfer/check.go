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

// The groups of input.checks. An item's data is its record's kind, and then what its comment says.
const (
	// checkPosts is by post id, with the author if the line is the post itself, or a takedown's record.
	checkPosts = iota
	// checkComments is by comment id, with the record that defines or names it.
	checkComments
	// checkLimits is by userKey, with the user's id, a NUL, and what they pin, follow, block or join.
	checkLimits
)

// claimBatch ids are looked up in the database at a time.
const claimBatch = 4096

// addChecks notes what can be judged only once the whole input has been read.
func (in *input) addChecks(record *store.Record, at place) error {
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
		if err := in.checks.add(sortKey{checkPosts, record.PostID, at}, named); err != nil {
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
	return in.checks.add(sortKey{checkLimits, userKey(record.User), at}, append(append(append(data, record.User...), 0), object...))
}

// checker judges lines against each other and against the database.
type checker struct {
	*input
	db *store.Store
	// posts and comments are those noted and not yet judged. More lines may follow for the last one.
	posts    []named
	comments []namedComment
	// held is what is pinned, followed, blocked or joined, by kind and user, for the users whose userKey is heldKey.
	held    map[string]map[string]bool
	heldKey int64

	// first is the fault with the earliest place.
	first   error
	firstAt place
	faults  int
}

// named is what the input says about the id of one post or comment. A place is zero if there is no such line.
type named struct {
	id                 int64
	author             string
	defined, mentioned place
	deleted            bool
	takedown           *model.Takedown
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
		case checkLimits:
			c.countTowardLimit(items.key, items.data)
			continue
		case checkPosts:
			err = c.notePost(ctx, items.key, store.Kind(items.data[0]), items.data[1:])
		default:
			err = c.noteComment(ctx, items.key, unpackRecord(items.data[1:]))
		}
		if bar.add(1); err != nil {
			return err
		}
	}
	if items.err != nil {
		return items.err
	}
	for _, judge := range []func(context.Context) error{c.judgePosts, c.judgeComments, c.judgeSpaces, c.judgeKinds, c.orderThreads} {
		if err := judge(ctx); err != nil {
			return err
		}
	}
	if c.faults > 1 {
		return fmt.Errorf("%w\nThere are %d faults in all", c.first, c.faults)
	}
	return c.first
}

func (c *checker) refuse(at place, format string, args ...any) {
	if c.faults++; c.first == nil || at < c.firstAt {
		c.first, c.firstAt = c.fault(at, fmt.Errorf(format, args...)), at
	}
}

// repeat leaves out a line whose id an earlier one has.
func (c *checker) repeat(kind store.Kind, at place) {
	c.repeated.add(at)
	c.repeats[kind]++
}

// notePost adds a line to what is known of its post. Lines come in the order of post ids.
func (c *checker) notePost(ctx context.Context, key sortKey, kind store.Kind, data []byte) error {
	if len(c.posts) == 0 || c.posts[len(c.posts)-1].id != key.key {
		if len(c.posts) == claimBatch {
			if err := c.judgePosts(ctx); err != nil {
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
		if p.mentioned == 0 {
			p.mentioned = key.place
		}
	case p.defined == 0:
		p.defined, p.author = key.place, string(data)
	case p.author == string(data):
		c.repeat(store.KindPost, key.place)
	default:
		c.refuse(key.place, "post %d already has another author, %s (%s)", p.id, quote(p.author), c.describe(p.defined))
	}
	return nil
}

// judgePosts checks the posts that were noted against the database.
func (c *checker) judgePosts(ctx context.Context) error {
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
			c.refuse(p.mentioned, "post %d is neither in the input nor in the database", p.id)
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
		if objects[object] = true; len(objects) > limit {
			c.refuse(key.place, "user %s "+what, quote(user), limit)
		}
	}
}
