package feed

import "github.com/tierfeed/tierfeed/internal/post"

// Feed is a kind of list.
type Feed uint8

const (
	Public Feed = iota
	Tag
	Author
	Hot
	Mine
	Drafts
	Favorites
	Following
)

func (f Feed) String() string {
	return [...]string{"public", "tag", "author", "hot", "mine", "drafts", "favorites", "following"}[f]
}

// personal reports whether the feed is the caller's own, so that its pages are never shared.
func (f Feed) personal() bool { return f >= Mine }

// source is all that a feed declares. Caching, paging and privacy come from the engine.
type source struct {
	// lists are merged in order.
	lists []post.List
	// pinned, if set, comes first.
	pinned post.List
	// ranked is the hot feed's ranking. Such a list is not newest first.
	ranked int64
	// admits says which of the posts that the viewer may see belong.
	admits func(post.Access, post.Standing) bool
}

func listed(access post.Access, author post.Standing) bool {
	return access.Listed() && !access.Down(author)
}

func forFollowers(access post.Access, author post.Standing) bool {
	return (access.Visible == post.Public || access.Visible == post.Followers) && !access.Draft && !access.Down(author)
}

func published(access post.Access, _ post.Standing) bool { return !access.Draft }
func drafted(access post.Access, _ post.Standing) bool   { return access.Draft }
func anything(post.Access, post.Standing) bool           { return true }

func single(list post.List, admits func(post.Access, post.Standing) bool) source {
	return source{lists: []post.List{list}, admits: admits}
}

// byAuthor checks the author too, because pinned ids come back in cursors.
func byAuthor(user int64, admits func(post.Access, post.Standing) bool) source {
	s := single(post.AuthorList(user), func(access post.Access, author post.Standing) bool {
		return access.Author == user && admits(access, author)
	})
	s.pinned = post.PinnedList(user)
	return s
}

// sourceOf declares each feed. A walk of the hot feed keeps the ranking that it began with.
func (l *lens) sourceOf(feed Feed, subject string, ranked int64) (source, error) {
	switch feed {
	case Tag:
		return single(post.List(subject), listed), nil
	case Author:
		account, _, err := l.reader.accounts.Get(l.ctx, subject)
		return byAuthor(account.Num, listed), err
	case Hot:
		return l.hotSource(ranked)
	case Mine:
		return byAuthor(l.viewer.Num, published), nil
	case Drafts:
		return single(post.DraftList(l.viewer.Num), drafted), nil
	case Favorites:
		return single(post.FavoriteList(l.viewer.Num), anything), nil
	case Following:
		authors, err := l.followed()
		s := source{lists: make([]post.List, len(authors)), admits: forFollowers}
		for i, followed := range authors {
			s.lists[i] = post.AuthorList(followed)
		}
		return s, err
	default:
		return single(post.PublicList, listed), nil
	}
}

func (l *lens) hotSource(ranked int64) (source, error) {
	if ranked == 0 {
		latest, err := l.reader.lists.Page(l.ctx, post.RankingList, "", 1)
		if err != nil || len(latest.IDs) == 0 {
			return source{}, err
		}
		ranked = latest.IDs[0]
	}
	s := single(post.HotList(ranked), listed)
	s.ranked = ranked
	return s, nil
}
