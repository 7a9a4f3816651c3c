//go:build linux

package main

import (
	"fmt"

	"github.com/tierfeed/tierfeed/bench/corpus"
)

const (
	// crowd is the size of whatever is oddly large: a thread, the open reports, a spammer's posts, a star's followers.
	crowd     = 100_000
	maxOffset = 10_000
)

func lopsided(b *bench) error {
	var odd []byte
	for i := range crowd {
		// Posts without a time are the newest.
		odd = fmt.Appendf(odd, `{"type":"post","id":"%d","author":"spammer","title":"Spam"}`+"\n", i+1)
		odd = fmt.Appendf(odd, `{"type":"follow","user":"fan%d","target":"star"}`+"\n", i)
	}
	s, err := b.smallSite(odd)
	if err != nil {
		return err
	}
	n, err := b.serve(s)
	if err != nil {
		return err
	}
	if err := n.doAll(b.suspending("spammer", true)); err != nil {
		return err
	}
	return b.timeSteps(n, "Lopsided shapes", []step{
		{"Public feed under " + count(crowd) + " posts of a suspended author", func(i int) call {
			return n.publicPage(anonymous, fmt.Sprint("page=", i+1))
		}},
		{count(crowd) + " followers, at the highest offsets", func(i int) call {
			return call{path: fmt.Sprint("relation/followers?userId=star&offset=", maxOffset-corpus.PageSize*i), token: n.token(i)}
		}},
	})
}
