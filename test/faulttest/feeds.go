package faulttest

import "slices"

type order int

const (
	byTime order = iota
	pinnedFirst
	byCreation
	byFav
	// byHeat is an order that the model does not know.
	byHeat
)

// A feed is a list's address and the posts that belong in it.
type feed struct {
	// path ends ready for another parameter.
	path  string
	order order
	// watch names it to a live stream.
	watch  string
	admits func(situation) bool
	// author, if set, is whose posts it holds.
	author *user
	// space, if set, must be readable, or the feed is not found.
	space *space
}

func (f feed) takes(p *post) bool { return f.author == nil || f.author == p.author }

func publicFeed() feed { return feed{path: "knowposts/feed?", watch: "feed", admits: situation.listed} }

func hotFeed() feed {
	return feed{path: "knowposts/feed?sort=hot&", order: byHeat, admits: situation.listed}
}

func tagFeed(tag string) feed {
	admits := func(s situation) bool { return s.listed() && slices.Contains(s.tags, tag) }
	return feed{path: "knowposts/feed?tag=" + tag + "&", watch: "tag:" + tag, admits: admits}
}

func authorFeed(author *user) feed {
	admits := func(s situation) bool { return s.inFeeds() && !s.closed }
	return feed{path: "knowposts/feed?author=" + author.name + "&", watch: "author:" + author.name, order: pinnedFirst, admits: admits, author: author}
}

func spaceFeed(of *space) feed {
	return feed{path: "knowposts/feed?space=" + of.name + "&", watch: "space:" + of.name, space: of, admits: func(s situation) bool {
		s.member = s.member || s.admin
		return s.space == of && (s.member || !s.closed) && s.inFeeds() && s.visible == "public"
	}}
}

func mineFeed() feed {
	return feed{path: "knowposts/mine?", order: pinnedFirst, admits: func(s situation) bool { return s.own && s.seen() && !s.draft }}
}

func draftsFeed() feed {
	return feed{path: "knowposts/mine?status=draft&", order: byCreation, admits: func(s situation) bool { return s.own && s.seen() && s.draft }}
}

func favoritesFeed() feed {
	return feed{path: "knowposts/favorites?", order: byFav, admits: situation.seen}
}

func followingFeed() feed {
	admits := func(s situation) bool { return s.inFeeds() && (s.follows || s.member && s.visible == "public") }
	return feed{path: "knowposts/following?", watch: "following", admits: admits}
}

func allTags() []string { return []string{"go", "sql", "redis"} }
