package faulttest

import "time"

// A kind of operation reports whether it was carried out. A walk of an empty feed does not count.
type kind struct {
	name   string
	weight int
	do     func(*operation) bool
}

func kinds() []kind { return append(writeKinds(), readKinds()...) }

func writeKinds() []kind {
	writing := func(name string, weight int, write func(*operation) bool) kind {
		return kind{name, weight, func(o *operation) bool { return o.withActor(write) }}
	}
	return []kind{
		writing("create", 30, (*operation).create),
		writing("edit", 16, (*operation).edit),
		writing("visibility", 16, (*operation).setVisibility),
		writing("pin", 10, (*operation).pin),
		writing("publish", 10, (*operation).publish),
		writing("delete", 18, (*operation).remove),
		writing("upload image", 5, (*operation).uploadImage),
		writing("upload body", 4, (*operation).uploadBody),
		writing("like", 50, func(o *operation) bool { return o.react(like) }),
		writing("fav", 36, func(o *operation) bool { return o.react(fav) }),
		writing("like again", 4, (*operation).likeAgain),
		writing("read notifications", 4, (*operation).markRead),
		writing("follow", 24, (*operation).follow),
		writing("approve follows or not", 3, (*operation).switchApproval),
		writing("approve", 5, (*operation).approve),
		writing("remove follower", 4, (*operation).removeFollower),
		writing("comment", 30, (*operation).comment),
		writing("edit comment", 6, (*operation).editComment),
		writing("delete comment", 10, (*operation).removeComment),
		writing("take comment down", 4, (*operation).takeCommentDown),
		writing("close or open space", 3, (*operation).switchSpace),
		writing("join or leave space", 10, (*operation).switchMembership),
		writing("move to space", 3, (*operation).move),
		writing("block", 6, (*operation).block),
		writing("rename", 5, (*operation).rename),
		writing("takedown", 6, (*operation).takeDown),
		writing("suspend", 2, (*operation).suspend),
		writing("erase", 1, (*operation).erase),
	}
}

func readKinds() []kind {
	walking := func(name string, weight int, of func(*operation) feed, viewer func(*operation) *user) kind {
		return kind{name, weight, func(o *operation) bool {
			f, size := of(o), pick(o, []int{2, 5, 5, 20, 50})
			if f.order != byHeat && o.chance(20) {
				return o.readNumbered(f, viewer(o), size, 1+o.rng.IntN(4)) && o.listed > 0
			}
			return o.walk(f, viewer(o), size, pick(o, []int{1, 1, 3, 12})) && o.listed > 0
		}}
	}
	the := func(f feed) func(*operation) feed { return func(*operation) feed { return f } }
	anyone, signedIn := (*operation).someViewer, (*operation).someUser
	return []kind{
		walking("public", 50, the(publicFeed()), anyone),
		walking("tag", 20, func(o *operation) feed { return tagFeed(pick(o, allTags())) }, anyone),
		walking("author", 30, func(o *operation) feed { return authorFeed(o.someUser()) }, anyone),
		walking("space", 20, func(o *operation) feed { return spaceFeed(pick(o, o.spaces)) }, anyone),
		walking("hot", 8, the(hotFeed()), anyone),
		walking("mine", 16, the(mineFeed()), signedIn),
		walking("drafts", 6, the(draftsFeed()), signedIn),
		walking("favourites", 20, the(favoritesFeed()), signedIn),
		walking("following", 24, the(followingFeed()), signedIn),
		{"since", 14, func(o *operation) bool {
			f := pick(o, []feed{publicFeed(), tagFeed(pick(o, allTags())), followingFeed()})
			return o.poll(f, o.someUser(), pick(o, []int{1, 2, 20}), 4)
		}},
		{"detail", 50, (*operation).open},
		{"counts", 16, func(o *operation) bool { return o.readCounts(o.someViewer(), o.somePost(nil)) }},
		{"batch", 16, func(o *operation) bool {
			posts := o.postsWhere(nil)
			o.rng.Shuffle(len(posts), func(i, j int) { posts[i], posts[j] = posts[j], posts[i] })
			return o.readBatch(o.someViewer(), posts[:min(len(posts), 12)])
		}},
		{"relation", 6, func(o *operation) bool {
			u := o.someUser()
			return o.readRelation(u, o.someoneElse(u))
		}},
		{"people", 8, func(o *operation) bool { return o.readPeople(o.someUser(), o.chance(50)) }},
		{"requests", 5, func(o *operation) bool { return o.readRequests(o.someUser()) }},
		{"members", 5, func(o *operation) bool { return o.readMembers(o.someViewer(), pick(o, o.spaces)) }},
		{"thread", 24, func(o *operation) bool {
			c := o.someComment(nil)
			return c != nil && o.readThread(o.someThreadWalk(o.someViewer(), c.post, nil)) && o.listed > 0
		}},
		{"replies", 8, func(o *operation) bool {
			c := o.someComment(func(c *comment) bool { return c.root != nil })
			return c != nil && o.readThread(o.someThreadWalk(o.someViewer(), c.post, c.root)) && o.listed > 0
		}},
		{"one comment", 10, func(o *operation) bool {
			c := o.someComment(nil)
			return c != nil && o.readComment(o.someViewer(), c)
		}},
		{"notifications", 16, func(o *operation) bool {
			got, ok := o.readNotifications(o.someUser())
			return ok && len(got.Items) > 0
		}},
		{"totals", 10, func(o *operation) bool { return o.readTotals(o.someUser()) }},
	}
}

// open reads a post and its files, and at times the files again later, when access may have ended.
func (o *operation) open() bool {
	fetchFiles := o.readDetail(o.someViewer(), o.somePost(nil))
	fetchFiles()
	if o.chance(30) && o.linger(3*time.Second) {
		fetchFiles()
	}
	return true
}
