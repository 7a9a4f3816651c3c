//go:build linux

package main

import (
	"cmp"
	"fmt"

	"github.com/tierfeed/tierfeed/bench/corpus"
)

func spaceRows() []row { return []row{{name: "spaces/members", run: membersSpace}} }

func membersSpace(b *bench) error {
	n, err := b.small()
	if err != nil {
		return err
	}
	const space = "club"
	admin, r := b.adminToken(), seeded()
	if err := n.doAll(call{method: "PUT", path: "spaces/" + space, token: admin, body: `{"read":"members"}`}); err != nil {
		return err
	}
	if err := b.doMany(n, corpus.Viewers, func(viewer int) call {
		return call{method: "PUT", path: "spaces/" + space + "/members/" + corpus.UserID(viewer), token: admin, body: "{}", status: 204}
	}); err != nil {
		return err
	}
	posts, err := b.makeMany(n, 5*corpus.PageSize, func(viewer int) call {
		c := n.create(r, 2000)
		c.token, c.body = n.token(viewer), fmt.Sprintf(`{"space":%q,%s`, space, c.body[1:])
		return c
	})
	if err != nil {
		return err
	}
	// As on the hot page, a fifth of the viewers have liked something.
	likes := map[int]int64{}
	if err := b.doMany(n, corpus.Viewers/5, func(i int) call {
		likes[5*i] = posts[len(posts)-1-i%corpus.PageSize]
		return n.react("like", like{5 * i, likes[5*i]})
	}); err != nil {
		return err
	}
	path := "knowposts/feed?space=" + space
	if err := n.doAll(call{path: path, token: n.token(corpus.FirstFan), status: 404}); err != nil {
		return err
	}
	return b.againstHotPage(n, fmt.Sprintf("A space for its %s members, warm (%s)", count(corpus.Viewers), n.label), 0.8, func(viewer int) call {
		return call{path: path, token: n.token(viewer), check: listOf(func(it item) error {
			return cmp.Or(want("space", it.Space, space), want("liked", it.Liked, it.ID == likes[viewer]))
		})}
	})
}
