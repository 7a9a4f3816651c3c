//go:build linux

package main

import (
	"bytes"
	"strconv"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/bench/load"
)

type like struct {
	viewer int
	id     int64
}

// A liker alternates a new like with taking back its oldest. It leaves the corpus's likes alone.
type liker struct {
	site *site
	// target gives the id of the post to like next.
	target func() int64
	// keep is the number of likes that are left standing.
	keep int

	viewer   int
	unliking bool
	// standing are acknowledged, oldest first. unsettled also holds those in flight or shed.
	standing  []like
	unsettled map[like]bool
}

func (s *site) newLiker(keep int, target func() int64) *liker {
	return &liker{site: s, target: target, keep: keep, unsettled: map[like]bool{}}
}

// spreadLiker likes posts all over the site.
func (s *site) spreadLiker() *liker {
	step := 0
	return s.newLiker(0, func() int64 {
		step++
		return corpus.PostID(s.somePost(step))
	})
}

func (s *site) react(action string, l like) call {
	body := `{"entityType":"knowpost","entityId":"` + strconv.FormatInt(l.id, 10) + `"}`
	return call{method: "POST", path: "action/" + action, token: s.token(l.viewer), body: body}
}

func (k *liker) next() *load.Request {
	if k.unliking = !k.unliking; k.unliking && len(k.standing) > k.keep {
		oldest := k.standing[0]
		k.standing = k.standing[1:]
		return k.request("unlike", oldest, func() { delete(k.unsettled, oldest) })
	}
	fresh := k.choose()
	k.unsettled[fresh], k.site.touched[fresh] = true, true
	return k.request("like", fresh, func() { k.standing = append(k.standing, fresh) })
}

func (k *liker) choose() like {
	for {
		k.viewer = (k.viewer + 1) % corpus.Viewers
		chosen := like{k.viewer, k.target()}
		post, known := k.site.Number(chosen.id)
		if !k.unsettled[chosen] && (!known || !k.site.holds(chosen.viewer, corpus.Reaction{Post: post})) {
			return chosen
		}
	}
}

// request counts only if it changed something.
func (k *liker) request(action string, l like, acknowledged func()) *load.Request {
	request := k.site.react(action, l).request()
	request.Then = func(body []byte) bool {
		acknowledged()
		return bytes.Contains(body, []byte(`"changed":true`))
	}
	return request
}

// undo gives the requests that take back every like that may stand.
func (k *liker) undo() (unlikes []*load.Request) {
	for l := range k.unsettled {
		unlikes = append(unlikes, k.site.react("unlike", l).request())
	}
	clear(k.unsettled)
	k.standing = nil
	return unlikes
}
