package faulttest

import (
	"fmt"
	"math"
	"slices"
	"time"
)

const (
	largestPage  = 50
	largestBatch = 100
)

// audit runs when all is healed and every write has its answer. The model then has one value for
// each fact, and every node must show it to every viewer.
func (o *operation) audit() {
	o.pause(allowedLag + 10*time.Millisecond)
	o.awaitJobs()
	for node := range o.cluster.size {
		o.fixed = &route{node: node}
		o.auditNode()
	}
	var output string
	var err error
	o.unlocked(func() { output, err = o.cluster.check() })
	if err != nil {
		o.record(fmt.Sprintf("tierfeed check fails: %v\n%s", err, output))
	}
	o.auditStreams()
	o.auditEvents()
}

// awaitJobs gives erasure and the recount of spaces, which go on in the background, time to end.
func (o *operation) awaitJobs() {
	o.settled, o.probing = true, true
	defer func() { o.probing = false }()
	limit := patience
	if o.NoStamps {
		// Its caches may never come right.
		limit = 3 * time.Second
	}
	deadline := time.Now().Add(limit)
	for _, u := range o.users {
		for !u.gone() && !o.auditOwn(u) && time.Now().Before(deadline) {
			if !o.pause(retryPause) {
				return
			}
		}
	}
	// The node that was asked may have been the first to know.
	o.pause(allowedLag)
}

func (o *operation) auditOwn(u *user) bool {
	return o.readTotals(u) && o.walk(mineFeed(), u, largestPage, math.MaxInt) && o.walk(draftsFeed(), u, largestPage, math.MaxInt)
}

func (o *operation) auditNode() {
	walk := func(f feed, viewer *user) { o.walk(f, viewer, largestPage, math.MaxInt) }
	walk(hotFeed(), nil)
	for _, tag := range allTags() {
		walk(tagFeed(tag), nil)
	}
	for _, viewer := range append([]*user{nil, o.admin}, o.users...) {
		walk(publicFeed(), viewer)
		for posts := range slices.Chunk(o.postsWhere(nil), largestBatch) {
			o.readBatch(viewer, posts)
		}
		walk(spaceFeed(pick(o, o.spaces)), viewer)
	}
	for _, u := range o.users {
		o.auditOwn(u)
		walk(authorFeed(u), o.someViewer())
		o.readRequests(u)
		o.auditNotifications(u)
		walk(favoritesFeed(), u)
		walk(followingFeed(), u)
		o.readPeople(u, true)
		o.readPeople(u, false)
	}
	for _, p := range o.postsWhere(nil) {
		o.readDetail(p.author, p)()
		if len(p.comments) > 0 {
			o.auditThread(p)
		}
	}
	for _, s := range o.spaces {
		o.readMembers(o.admin, s)
	}
}

func (o *operation) auditThread(p *post) {
	for _, viewer := range []*user{p.author, o.someViewer()} {
		o.readThread(newThreadWalk(viewer, p, nil, largestPage))
	}
	for _, c := range p.comments {
		if len(c.replies()) > shownReplies {
			o.readThread(newThreadWalk(p.author, p, c, largestPage))
		}
	}
}
