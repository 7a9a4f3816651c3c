package modeltest

import (
	"maps"
	"slices"
)

// These ids are users with roles, but for proxied, for whom the service acts.
const (
	anonymous = ""
	moderator = "moderator"
	admin     = "admin"
	service   = "service"
	proxied   = "proxied"
)

const maxPinned = 20

// object is a JSON object as encoding/json decodes it.
type object = map[string]any

// world is the model: all that a site holds, in plain maps. Posts, comments and uploads go by
// numbers of the test's own, since the site chooses their ids. Copies share what is behind a
// pointer, so that is changed only through the edit… methods.
type world struct {
	// kinds are the reactions that the site shows by name: none without the flag.
	kinds    []string
	users    map[string]*user
	posts    map[int]*post
	comments map[int]*comment
	spaces   map[string]*space
	follows  map[pair]follow
	// requests and blocks hold readings of the clock of the user who has the list.
	requests, blocks map[pair]int64
	receipts         map[receiptKey]receipt
	images           map[int]image
	// reports are in the order of their times.
	reports []report
	// clock orders the spaces and the moderators' pins.
	clock int64
}

type user struct {
	// profile holds nickname, avatar, bio, tagJson and approveFollows. An avatar may be an upload.
	profile           object
	suspended, erased bool
	// clock orders the user's drafts, favs, follows, requests, blocks and spaces.
	clock int64
}

type post struct {
	author string
	// fields holds the post fields as they were sent. An image may be an upload.
	fields         object
	draft, deleted bool
	// takedown is the reason, or nil if the post has no takedown of its own.
	takedown          any
	lockedByModerator bool
	// featured is a reading of the world's clock while a moderator has the post pinned.
	featured int64
	// drafted is a reading of the author's clock.
	drafted   int64
	reactions reactions
	// readBeforeBlock has those whose follow had opened the post when a block ended it.
	readBeforeBlock map[string]bool
	// audience has those who have followed the author since before the post was published.
	audience map[string]bool
	// commented has every comment that the post ever had.
	commented map[int]bool
}

type comment struct {
	post, root, replyTo int
	author              string
	// fields holds content and custom.
	fields          object
	edited, deleted bool
	takedown        any
	reactions       reactions
}

type space struct {
	// fields holds name, description, read, write and custom.
	fields  object
	members map[string]membership
	// made is a reading of the world's clock. The space's own orders its members.
	made, clock int64
}

// reactions gives a fav a reading of its user's clock, and the other kinds 1.
type reactions map[reaction]int64

// upload stands for the address that the site gave to an image.
type upload int

type (
	pair     struct{ from, to string }
	reaction struct{ user, kind string }
	follow   struct {
		ofFollower, ofFollowed int64
		approved               bool
	}
	membership struct {
		role            string
		ofSpace, ofUser int64
	}
	receiptKey struct{ user, key string }
	receipt    struct {
		post   int
		fields object
	}
	// image belongs to post 0 if it is an avatar.
	image struct {
		owner string
		post  int
	}
	// target is a post, or a comment and its post.
	target struct{ post, comment int }
	report struct {
		target
		user, author, reason string
		copy                 any
		closed               bool
	}
)

func newWorld(kinds []string) *world {
	return &world{
		kinds: kinds, users: map[string]*user{}, posts: map[int]*post{}, comments: map[int]*comment{}, spaces: map[string]*space{},
		follows: map[pair]follow{}, requests: map[pair]int64{}, blocks: map[pair]int64{},
		receipts: map[receiptKey]receipt{}, images: map[int]image{}, reports: []report{},
	}
}

func (w *world) clone() *world {
	return &world{
		w.kinds, maps.Clone(w.users), maps.Clone(w.posts), maps.Clone(w.comments), maps.Clone(w.spaces), maps.Clone(w.follows),
		maps.Clone(w.requests), maps.Clone(w.blocks), maps.Clone(w.receipts), maps.Clone(w.images), slices.Clone(w.reports), w.clock,
	}
}

func (w *world) editPost(n int) *post {
	p := *w.posts[n]
	p.fields, p.reactions = maps.Clone(p.fields), maps.Clone(p.reactions)
	p.audience, p.commented = maps.Clone(p.audience), maps.Clone(p.commented)
	p.readBeforeBlock = maps.Clone(p.readBeforeBlock)
	w.posts[n] = &p
	return &p
}

func (w *world) editComment(n int) *comment {
	c := *w.comments[n]
	c.fields, c.reactions = maps.Clone(c.fields), maps.Clone(c.reactions)
	w.comments[n] = &c
	return &c
}

func (w *world) editUser(id string) *user {
	u := *w.users[id]
	u.profile = maps.Clone(u.profile)
	w.users[id] = &u
	return &u
}

func (w *world) editSpace(id string) *space {
	s := *w.spaces[id]
	s.fields, s.members = maps.Clone(s.fields), maps.Clone(s.members)
	w.spaces[id] = &s
	return &s
}

func (w *world) tick(id string) int64 {
	u := w.editUser(id)
	u.clock++
	return u.clock
}

func (w *world) known(id string) bool { return w.users[id] != nil && !w.users[id].erased }

func (w *world) suspended(id string) bool { return w.users[id] != nil && w.users[id].suspended }

func (w *world) exists(n int) bool { return w.posts[n] != nil && !w.posts[n].deleted }

func (w *world) down(p *post) bool { return p.takedown != nil || w.suspended(p.author) }

func (w *world) blocking(from, to string) bool { return w.blocks[pair{from, to}] != 0 }

func (w *world) blocked(a, b string) bool { return w.blocking(a, b) || w.blocking(b, a) }

func (w *world) following(from, to string) bool { return w.follows[pair{from, to}].ofFollower != 0 }

func (w *world) requested(from, to string) bool { return w.requests[pair{from, to}] != 0 }

// role is "" for someone who is not in the space.
func (w *world) role(id, space string) string {
	if w.spaces[space] == nil {
		return ""
	}
	return w.spaces[space].members[id].role
}

func (w *world) closed(space string) bool {
	return w.spaces[space] != nil && w.spaces[space].fields["read"] == "members"
}

func (p *post) is(visible string) bool { return p.fields["visible"] == visible }

func (p *post) pinned() bool { return p.fields["isTop"] == true }

func (p *post) locked() bool { return p.fields["locked"] == true }

func (p *post) space() string {
	id, _ := p.fields["space"].(string)
	return id
}

// live reports whether a comment is neither missing, deleted nor taken down.
func (c *comment) live() bool { return c != nil && !c.deleted && c.takedown == nil }

func (r reactions) has(user, kind string) bool { return r[reaction{user, kind}] != 0 }

func (r reactions) count(kind string) (count float64) {
	for held := range r {
		if held.kind == kind {
			count++
		}
	}
	return count
}

// reactionsTo is nil for what does not exist.
func (w *world) reactionsTo(t target) reactions {
	switch {
	case t.comment != 0 && w.comments[t.comment] != nil:
		return w.comments[t.comment].reactions
	case t.comment == 0 && w.exists(t.post):
		return w.posts[t.post].reactions
	}
	return nil
}

func (w *world) authorOf(t target) string {
	if t.comment != 0 {
		return w.comments[t.comment].author
	}
	return w.posts[t.post].author
}
