package feed

import (
	"errors"
	"iter"

	"github.com/tierfeed/tierfeed/internal/model"
)

// Feed is a kind of list whose pages are cached.
type Feed uint8

const (
	// Public, Hot and Active are of the whole site, or with a subject of that space.
	Public Feed = iota
	Hot
	Active
	Tag
	Author
	// These are a post's comments, and those that answer a comment. The subject is its id.
	OldComments
	NewComments
	TopComments
	Replies
	// The feeds from here on are personal.
	Mine
	Drafts
	Favorites
	Following
	Notifications
	Unread
)

func (f Feed) String() string {
	return [...]string{
		"public", "hot", "active", "tag", "author", "old-comments", "new-comments", "top-comments", "replies",
		"mine", "drafts", "favorites", "following", "notifications", "unread",
	}[f]
}

// personal reports whether the feed is the caller's own, so that its pages are never shared.
func (f Feed) personal() bool { return f >= Mine }

// definition is what sets one list apart. Caching, paging and privacy are the same for all.
type definition struct {
	// lists are merged in order.
	lists []model.List
	// walk, if set, yields the entries after a place instead.
	walk func(after *model.Entry) iter.Seq2[model.Entry, error]
	// pinned, if set, comes first.
	pinned model.List
	// ranked is set for the hot feed: the Unix second at which its ranking was made.
	ranked int64
	// admits, on a list of posts, says which of those that the viewer may see belong.
	admits func(model.Access, model.Standing) bool
	// skips are the marks of entries that stand elsewhere in the lists too.
	skips uint64
	// guard is set if not everyone may read the list.
	guard *guard
}

func listed(access model.Access, standing model.Standing) bool {
	return access.Listed() && !access.Down(standing) && !standing.Closed
}

func forFollowers(access model.Access, standing model.Standing) bool {
	return (access.Visible == model.Public || access.Visible == model.Followers) && !access.Draft && !access.Down(standing)
}

func onProfile(access model.Access, standing model.Standing) bool {
	return forFollowers(access, standing) && !standing.Closed
}

func published(access model.Access, _ model.Standing) bool { return !access.Draft }
func drafted(access model.Access, _ model.Standing) bool   { return access.Draft }
func anything(model.Access, model.Standing) bool           { return true }

func ofList(list model.List, admits func(model.Access, model.Standing) bool) definition {
	return definition{lists: []model.List{list}, admits: admits}
}

// byAuthor checks each post's author, because a cursor holds pinned ids and a client can forge one.
func byAuthor(user int64, admits func(model.Access, model.Standing) bool) definition {
	def := ofList(model.AuthorList(user), func(access model.Access, standing model.Standing) bool {
		return access.Author == user && admits(access, standing)
	})
	def.pinned = model.PinnedList(user)
	return def
}

// define returns the definition of a feed of posts, and readies the viewpoint to judge its entries.
// Ranked is the ranking that a walk of the hot feed began with, or zero for the latest.
func (v *viewpoint) define(feed Feed, subject string, ranked int64) (definition, error) {
	// Favourites are posts that were picked by id, as a moderator may.
	v.withoutPowers = feed != Favorites
	switch feed {
	case Tag:
		return ofList(model.List(subject), listed), nil
	case Author:
		account, _, err := v.reader.accounts.Get(v.ctx, subject)
		return byAuthor(account.Num, onProfile), err
	case Mine:
		return byAuthor(v.session.num(), published), nil
	case Drafts:
		return ofList(model.DraftList(v.session.num()), drafted), nil
	case Favorites:
		return ofList(model.FavoriteList(v.session.num()), anything), nil
	case Following:
		return v.defineFollowing()
	}
	if subject == "" {
		return v.defineOrder(feed, 0, ranked, listed)
	}
	space, gate, err := v.spaceByID(subject)
	if err != nil || space.Num == 0 {
		return definition{admits: listed, guard: gate}, err
	}
	v.memberOf = space.Num
	def, err := v.defineOrder(feed, space.Num, ranked, func(access model.Access, standing model.Standing) bool {
		return access.Space == space.Num && access.Listed() && !access.Down(standing)
	})
	if errors.Is(err, ErrCursorExpired) {
		// Only those who may read the space learn even this.
		gate.refusal, err = err, nil
	}
	def.guard = gate
	return def, err
}

// defineOrder defines the posts of a space, or for zero of the site, in one of their three orders.
func (v *viewpoint) defineOrder(feed Feed, space, ranked int64, admits func(model.Access, model.Standing) bool) (def definition, err error) {
	switch feed {
	case Hot:
		def, err = v.defineHot(space, ranked)
	case Active:
		def = definition{lists: []model.List{model.ActiveList(space), model.FeedList(space)}, skips: model.MarkCommented}
	default:
		def = definition{lists: []model.List{model.FeedList(space)}, pinned: model.FeaturedList(space)}
	}
	def.admits = admits
	return def, err
}

func (v *viewpoint) defineFollowing() (definition, error) {
	follows, err := v.followed()
	def := definition{lists: make([]model.List, 0, len(follows)), admits: forFollowers}
	for _, follow := range follows {
		if follow.State != model.Requested {
			def.lists = append(def.lists, model.AuthorList(follow.Target))
		}
	}
	for _, membership := range v.session.memberships() {
		def.lists = append(def.lists, model.FeedList(membership.Space))
	}
	return def, err
}
