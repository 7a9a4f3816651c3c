package live

import (
	"slices"
	"unsafe"

	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

// commit is what streams need of one commit.
type commit struct {
	tier.Position
	// prev is the token of the commit before.
	prev uint64
	// news are told one by one, and again to a stream that resumes. They are the same on every node.
	news []news
	// touched is what has a new state. A stream that resumes is told the present state instead.
	touched []key
}

type newsKind uint8

const (
	// postEntered may have entered some lists.
	postEntered newsKind = iota
	postEdited
	commentAdded
	// listsOpened means that any number of posts may have entered lists.
	listsOpened
	siteImported
)

// news is one thing that a commit did which streams may hear of. A commit has none or several.
type news struct {
	kind          newsKind
	post, comment int64
	moves         []move
	opening       *opening
}

// move is a post's entry in a list after a commit. Before has no mark if the post was not in the list.
type move struct {
	list          model.List
	before, after model.Entry
}

// opening is a change of access, such as a follow, after which a viewer's lists may show older posts.
type opening struct {
	// user is empty for everyone.
	user string
	// source, if set, is the author or space whose posts they are. Only that and following gain them.
	source *feed.Watch
	// space, if set, is one that has changed. That counts only if anyone may now read it.
	space string
}

func (o *opening) affects(w feed.Watch) bool {
	return o.source == nil || w.Feed == feed.Following || w == *o.source
}

// newCommit takes what happened from a commit's events. Its changes add what no event says: which
// lists a post entered, who was notified, and whose access or counts are no longer the same.
func newCommit(from tier.Commit, events []model.Event) commit {
	c := commit{Position: from.Position, prev: from.Prev}
	moves := map[int64][]move{}
	for _, e := range events {
		if e.Type == model.PostPublished || e.Type == model.PostUpdated || e.Type == model.PostRestored {
			moves[e.Post] = nil
		}
	}
	for _, change := range from.Changes {
		if touched, ok := keyOf(change); ok {
			c.touched = append(c.touched, touched)
		} else if len(moves) > 0 && change.Collection() == model.TopicLists {
			addMove(moves, change)
		}
	}
	for _, e := range events {
		c.addNews(e, moves)
	}
	return c
}

func addMove(moves map[int64][]move, change tier.Change) {
	entry, inserted, _ := tier.EntryOf[int64](change)
	known, named := moves[entry.ID]
	if !named || entry.Mark == 0 {
		return
	}
	list := tier.KeyOf[model.List](change)
	at := slices.IndexFunc(known, func(m move) bool { return m.list == list })
	if at < 0 {
		at, known = len(known), append(known, move{list: list})
		if !inserted {
			known[at].before = entry
		}
		moves[entry.ID] = known
	}
	known[at].after = entry
	if !inserted {
		known[at].after = model.Entry{}
	}
}

func (c *commit) addNews(e model.Event, moves map[int64][]move) {
	open := func(o opening) { c.news = append(c.news, news{kind: listsOpened, opening: &o}) }
	switch e.Type {
	case model.PostPublished, model.PostUpdated, model.PostRestored, model.PostTakenDown:
		entered := slices.DeleteFunc(moves[e.Post], func(m move) bool {
			return m.after.Mark == 0 || model.AccessOf(m.before) == model.AccessOf(m.after)
		})
		delete(moves, e.Post)
		if len(entered) > 0 {
			c.news = append(c.news, news{kind: postEntered, post: e.Post, moves: entered})
		}
		c.news = append(c.news, news{kind: postEdited, post: e.Post})
	case model.CommentCreated, model.CommentRestored:
		c.news = append(c.news, news{kind: commentAdded, post: e.Post, comment: e.Comment})
	case model.FollowCreated, model.FollowUpdated:
		open(opening{user: e.Author, source: &feed.Watch{Feed: feed.Author, Subject: e.User}})
	case model.MemberCreated:
		open(opening{user: e.User, source: &feed.Watch{Feed: feed.Public, Subject: e.Space}})
	case model.BlockDeleted:
		open(opening{user: e.Actor})
		open(opening{user: e.User})
	case model.UserRestored:
		open(opening{})
	case model.SpaceUpdated:
		open(opening{space: e.Space})
	case model.SiteImported:
		c.news = append(c.news, news{kind: siteImported})
	}
}

// after is the place after the commit's i-th news.
func (c *commit) after(i int) cursor {
	if i == len(c.news)-1 {
		return cursor{Position: c.Position}
	}
	return cursor{c.previous(), i + 1}
}

func (c *commit) previous() tier.Position { return tier.Position{Seq: c.Seq - 1, Token: c.prev} }

// dropTouched returns the bytes that it frees.
func (c *commit) dropTouched() int64 {
	before := c.size()
	c.touched = nil
	return before - c.size()
}

// size is about its bytes. Names are guessed at.
func (c *commit) size() int64 {
	const nameBytes, openingBytes = 24, 128
	size := int(unsafe.Sizeof(*c)) + cap(c.news)*int(unsafe.Sizeof(news{})) + cap(c.touched)*(int(unsafe.Sizeof(key{}))+nameBytes)
	for _, n := range c.news {
		size += cap(n.moves) * (int(unsafe.Sizeof(move{})) + nameBytes)
		if n.opening != nil {
			size += openingBytes
		}
	}
	return int64(size)
}
