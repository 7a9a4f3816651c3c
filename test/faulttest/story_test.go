package faulttest

import (
	"strings"
	"testing"
	"time"
)

// A story is a made-up history. Its writes go to node 0, at a time that moves only when told to.
type story struct {
	*model
	now           time.Time
	seq           uint64
	ann, bob, cat *user
	// p holds five public posts by ann, oldest first, which every node is bound to show.
	p []*post
}

func newStory() *story {
	s := &story{model: newModel(), now: time.Unix(1_800_000_000, 0)}
	s.ann, s.bob, s.cat = s.newUser(), s.newUser(), s.newUser()
	s.users = []*user{s.ann, s.bob, s.cat}
	for range 5 {
		s.p = append(s.p, s.create(s.ann))
	}
	s.wait(2 * time.Second)
	return s
}

func (s *story) wait(d time.Duration) { s.now = s.now.Add(d) }

// on is the window of a read without a position.
func (s *story) on(node int) window { return s.readWindow(node, 0, s.now) }

func (s *story) ack(change proposal) {
	s.seq++
	change.confirm(s.seq)
	s.acknowledge(0, s.seq, s.now)
}

func (s *story) create(author *user) *post {
	p := s.addPost(author)
	p.id, p.published = "id-"+p.name, int64(p.serial)
	p.publishing = span{s.seq, s.seq + 1}
	s.ack(p.state.propose(postState{revision: 1, text: 1, body: 1, live: true, visible: "public"}))
	return p
}

func (s *story) send(p *post, edit func(*postState)) proposal {
	state := p.state.latest()
	state.revision++
	edit(&state)
	return p.state.propose(state)
}

func (s *story) change(p *post, edit func(*postState)) { s.ack(s.send(p, edit)) }

func hide(s *postState)    { s.visible = "private" }
func pinIt(s *postState)   { s.pinned = true }
func rewrite(s *postState) { s.text, s.body = s.revision, s.revision }

func (s *story) react(p *post, kind reaction, by *user) {
	s.ack(p.reaction(kind, by).propose(s.next()))
}

func (s *story) relate(a, b *user, edit func(r *relation, side int)) {
	between, side := s.pair(a, b)
	r := between.state.latest()
	edit(&r, side)
	s.ack(between.state.propose(r))
}

func following(r *relation, side int) { r.follows[side].state = approved }
func blocking(r *relation, side int)  { r.blocks[side] = true }

// show is the post's latest state as an item, with no reactions.
func show(p *post) item {
	s := p.state.latest()
	return item{
		ID: p.id, Title: p.title(s), Tags: s.tags, Visible: s.visible, Status: "published", IsTop: s.pinned,
		PublishTime: time.UnixMicro(p.published), AuthorID: p.author.name, AuthorNickname: p.author.name, Space: s.space.String(),
	}
}

func pageOf(hasMore bool, posts ...*post) page {
	got := page{HasMore: hasMore, HeadCursor: "head"}
	if hasMore {
		got.NextCursor = "next"
	}
	for _, p := range posts {
		got.Items = append(got.Items, show(p))
	}
	return got
}

// page is a page of the story's first posts, by their indexes.
func (s *story) page(hasMore bool, indexes ...int) page {
	var posts []*post
	for _, i := range indexes {
		posts = append(posts, s.p[i])
	}
	return pageOf(hasMore, posts...)
}

// walk checks pages on node 0 up to the first that is wrong.
func (s *story) walk(k *walk, pages ...page) error {
	for _, got := range pages {
		if err := k.check(s.on(0), got); err != nil {
			return err
		}
	}
	return nil
}

func wrongIn(w window, viewer *user, it item) error {
	_, err := w.checkItem(viewer, it)
	return err
}

// expect takes the start of the violation's text, or "" for none.
func expect(t *testing.T, want string, err error) {
	t.Helper()
	if want == "" && err != nil || want != "" && (err == nil || !strings.HasPrefix(err.Error(), want)) {
		t.Errorf("got the violation %v, want %q", err, want)
	}
}
