package faulttest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tierfeed/tierfeed/test/apptest"
)

const (
	maxNodes = 3
	// allowedLag is how long another node, and anyone else's count, may be behind.
	allowedLag = time.Second
)

// model is all that has been written, and when each node became bound to show it.
type model struct {
	users  []*user
	posts  []*post
	spaces []*space
	pairs  map[[2]*user]*pair
	// serial numbers users, posts, comments, spaces and reactions in the order they were made.
	serial int
	// newestPublished is the latest publish time seen in any answer.
	newestPublished int64
	// settled says that the background jobs must have ended: erased users' reactions, comments and
	// follows are gone, and authors' totals follow their posts' spaces.
	settled bool

	// The highest position acknowledged by any node, by each, and more than allowedLag ago.
	acked     uint64
	ackedBy   [maxNodes]uint64
	aged      uint64
	youngAcks []ack
}

type ack struct {
	at  time.Time
	seq uint64
}

// A user who is nil is an anonymous reader.
type user struct {
	name, token string
	admin       bool
	state       fact[userState]
	read        fact[readMark]
	// busy is set while an operation writes as or about the user.
	busy bool
	// switching is set while it is unknown whether the user approves follows.
	switching bool
}

type userState struct {
	suspended, erased, approves bool
	renames                     int
}

type pair struct {
	state fact[relation]
	busy  bool
}

// relation is indexed by the side of the user who acts.
type relation struct {
	follows [2]follow
	blocks  [2]bool
}

func (r relation) blocked() bool { return r.blocks[0] || r.blocks[1] }

type followState int

const (
	unfollowed followState = iota
	requested
	plain
	approved
)

type follow struct {
	state followState
	// made is set for a plain follow.
	made *span
}

func (f follow) held() bool { return f.state >= plain }

// opens is whether it lets its holder see a post for followers.
func (f follow) opens(p *post) verdict {
	if f.state == plain {
		return f.made.before(p.publishing)
	}
	return surely(f.state == approved)
}

// A space is closed while only its members may read it.
type space struct {
	name          string
	closed        fact[bool]
	members       map[*user]*fact[bool]
	busy, created bool
}

func (s *space) String() string {
	if s == nil {
		return ""
	}
	return s.name
}

func (s *space) member(u *user) *fact[bool] {
	if s.members[u] == nil {
		s.members[u] = &fact[bool]{}
	}
	return s.members[u]
}

type reaction int

const (
	like reaction = iota
	fav
)

type post struct {
	name   string
	serial int
	author *user
	state  fact[postState]
	// reactions are zero while not held, and else rise with the time they were made.
	reactions [2]map[*user]*fact[int]
	// id and published are learnt from the first answer that shows them.
	id        string
	published int64
	// publishedAfter is the newest publish time that was known when this post's was asked for.
	publishedAfter int64
	publishing     span
	comments       []*comment
	// firstLikes holds, for each other user who may ever have liked it, a position by which they had.
	firstLikes  map[*user]uint64
	likesNotice likesNotice
}

// postState is zero until the post is created. Text and body are the revisions that last set them.
type postState struct {
	revision, text, body      int
	live, draft, pinned, down bool
	visible, image            string
	tags                      []string
	space                     *space
}

// A comment's parent is what it answers, and root its top-level comment. Both are nil for one of those.
type comment struct {
	// id is learnt from the first answer that shows it.
	name, id     string
	serial       int
	post         *post
	author       *user
	parent, root *comment
	state        fact[commentState]
}

// commentState is zero until the comment is created. Text is the revision that last set it.
type commentState struct {
	revision, text int
	live, down     bool
}

func (s commentState) stands() bool { return s.live && !s.down }

func (c *comment) content(s commentState) string { return fmt.Sprintf("%s says %d", c.name, s.text) }

func (c *comment) gone() bool { return !c.state.latest().live || c.author.gone() || c.post.gone() }

func (c *comment) replies() []*comment {
	return slices.DeleteFunc(slices.Clone(c.post.comments), func(other *comment) bool { return other.root != c })
}

func newModel() *model { return &model{pairs: map[[2]*user]*pair{}} }

func (m *model) next() int {
	m.serial++
	return m.serial
}

func (m *model) newUser() *user { return &user{name: fmt.Sprint("u", m.next())} }

func (m *model) addPost(author *user) *post {
	p := &post{serial: m.next(), author: author, reactions: [2]map[*user]*fact[int]{{}, {}}, publishedAfter: m.newestPublished}
	p.name, p.firstLikes = fmt.Sprint("p", p.serial), map[*user]uint64{}
	m.posts = append(m.posts, p)
	return p
}

func (m *model) addComment(p *post, author *user, parent *comment) *comment {
	c := &comment{serial: m.next(), post: p, author: author, parent: parent}
	c.name = fmt.Sprint("c", c.serial)
	if parent != nil {
		c.root = cmp.Or(parent.root, parent)
	}
	p.comments = append(p.comments, c)
	return c
}

func (m *model) addSpace() *space {
	s := &space{name: fmt.Sprint("s", m.next()), members: map[*user]*fact[bool]{}}
	m.spaces = append(m.spaces, s)
	return s
}

// find returns the first that fits, or nil.
func find[T any](among []*T, fits func(*T) bool) *T {
	if i := slices.IndexFunc(among, fits); i >= 0 {
		return among[i]
	}
	return nil
}

func (m *model) userNamed(name string) *user {
	return find(m.users, func(u *user) bool { return u.name == name })
}

func (m *model) postByID(id string) *post {
	return find(m.posts, func(p *post) bool { return p.id == id && id != "" })
}

func (p *post) commentByID(id string) *comment {
	return find(p.comments, func(c *comment) bool { return c.id == id })
}

// pair returns what stands between two users, and the first one's side of it.
func (m *model) pair(a, b *user) (between *pair, side int) {
	key := [2]*user{a, b}
	if b.name < a.name {
		key, side = [2]*user{b, a}, 1
	}
	if m.pairs[key] == nil {
		m.pairs[key] = &pair{}
	}
	return m.pairs[key], side
}

func (p *post) reaction(kind reaction, by *user) *fact[int] {
	if p.reactions[kind][by] == nil {
		p.reactions[kind][by] = &fact[int]{}
	}
	return p.reactions[kind][by]
}

func (p *post) title(s postState) string   { return fmt.Sprintf("%s title %d", p.name, s.text) }
func (p *post) content(s postState) string { return fmt.Sprintf("%s 正文 %d", p.name, s.body) }
func (p *post) gone() bool                 { return !p.state.latest().live || p.author.gone() }
func (u *user) gone() bool                 { return u.state.latest().erased }

func (u *user) nickname(s userState) string {
	if s.renames == 0 {
		return u.name
	}
	return fmt.Sprintf("%s renamed %d", u.name, s.renames)
}

func (u *user) String() string {
	if u == nil {
		return "anonymous"
	}
	return u.name
}

// imageBytes is what is uploaded to an address, so that no copy has to be kept.
func imageBytes(address string) string { return string(apptest.MarkedPNG(address)) }

// acknowledge notes that a node has answered a write with a position.
func (m *model) acknowledge(node int, seq uint64, now time.Time) {
	m.acked, m.ackedBy[node] = max(m.acked, seq), max(m.ackedBy[node], seq)
	m.youngAcks = append(m.youngAcks, ack{now, seq})
}

// readWindow is for a read about to be sent to a node, which carries a position unless that is zero.
func (m *model) readWindow(node int, carried uint64, now time.Time) window {
	for len(m.youngAcks) > 0 && now.Sub(m.youngAcks[0].at) > allowedLag {
		m.aged, m.youngAcks = max(m.aged, m.youngAcks[0].seq), m.youngAcks[1:]
	}
	return window{model: m, floor: max(m.aged, carried, m.ackedBy[node]), countFloor: max(m.aged, carried), settled: m.settled}
}

// begin is the span of a write that is about to be sent.
func (m *model) begin() span { return span{after: m.acked, by: unconfirmed} }

// writeWindow is for a write about to be sent, which every node decides on the database's state.
func (m *model) writeWindow() window {
	return window{model: m, floor: m.acked, countFloor: m.acked, settled: m.settled}
}

// forget drops history, what was deleted, and erased users. Nothing may be in flight or lagging.
// A post that comes back after this is caught as unknown.
func (m *model) forget() {
	m.posts = slices.DeleteFunc(m.posts, (*post).gone)
	m.users = slices.DeleteFunc(m.users, (*user).gone)
	maps.DeleteFunc(m.pairs, func(key [2]*user, _ *pair) bool { return key[0].gone() || key[1].gone() })
	for _, u := range m.users {
		u.state.compact()
		u.read.compact()
	}
	for _, between := range m.pairs {
		between.state.compact()
	}
	for _, s := range m.spaces {
		s.closed.compact()
		for u, member := range s.members {
			if member.compact(); !member.latest() || u.gone() {
				delete(s.members, u)
			}
		}
	}
	for _, p := range m.posts {
		p.state.compact()
		p.forgetComments()
		for _, reactions := range p.reactions {
			for by, held := range reactions {
				if held.compact(); by.gone() || held.latest() == 0 {
					delete(reactions, by)
				}
			}
		}
	}
	m.settled = false
}

// forgetComments keeps a deleted comment while it has replies.
func (p *post) forgetComments() {
	kept := map[*comment]bool{}
	for _, c := range p.comments {
		if c.state.compact(); c.gone() {
			c.state.base.live = false
		} else {
			kept[c], kept[c.root] = true, true
		}
	}
	p.comments = slices.DeleteFunc(p.comments, func(c *comment) bool { return !kept[c] })
}
