//go:build linux

package main

import (
	"cmp"
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/internal/store"
)

const (
	// commentSize makes a page of comments about as long as the hot page.
	commentSize = 100
	shortThread = 100
)

func commentRows() []row {
	return []row{
		{name: "comments/warm", run: warmComments, short: true},
		{name: "comments/cold", run: coldComments},
		{name: "comments/delete", run: deleteThread},
		{name: "comments/erase", run: eraseCommenter},
	}
}

// comment is a call that writes one. more are further fields, each after a comma.
func (s *site) comment(author int, post int64, content, more string) call {
	return call{
		method: "POST", path: fmt.Sprintf("knowposts/%d/comments", post), token: s.token(author), status: 201,
		body: fmt.Sprintf(`{"content":%q%s}`, content, more),
	}
}

// commentsOn is a call for the first page of a post's comments.
func (s *site) commentsOn(viewer int, post int64) call {
	return call{path: fmt.Sprintf("knowposts/%d/comments", post), token: s.token(viewer), check: func(body []byte) error {
		var got struct {
			Items []struct {
				Post int64 `json:"postId,string"`
			} `json:"items"`
		}
		err := cmp.Or(into(&got)(body), want("that there is a list", got.Items != nil, true))
		for _, it := range got.Items {
			err = cmp.Or(err, want("a comment's post", it.Post, post))
		}
		return err
	}}
}

func (s *site) likeComment(viewer int, id int64) call {
	return call{method: "POST", path: "action/like", token: s.token(viewer), body: fmt.Sprintf(`{"entityType":"comment","entityId":"%d"}`, id)}
}

// A thread is a post's comments. Every fourth top-level one has a reply and a like.
type thread struct {
	*site
	post int64
	// roots are the top-level comments, oldest first.
	roots []int64
}

// writeThread puts it under a post of the prolific author's, chosen by a number.
func (b *bench) writeThread(n *node, number, size int, author func(i int) int) (t thread, err error) {
	t, r := thread{site: n.site, post: corpus.PostID(10 * number)}, seeded()
	t.roots, err = b.makeMany(n, size/5*4, func(i int) call { return n.comment(author(i), t.post, n.Text(r, commentSize), "") })
	if err != nil {
		return t, err
	}
	return t, b.doMany(n, size/5*2, func(i int) call {
		root := t.roots[i/2*4]
		if i%2 == 0 {
			// These are not the timed viewers, whose likes a row may want to know.
			return n.likeComment(corpus.FirstFan+i/2%corpus.Fans, root)
		}
		return n.comment(author(len(t.roots)+i/2), t.post, n.Text(r, commentSize), fmt.Sprintf(`,"replyTo":"%d"`, root))
	})
}

// viewersFrom has the timed viewers write by turns.
func viewersFrom(first int) func(int) int {
	return func(i int) int { return (first + i) % corpus.Viewers }
}

func (t thread) path(query string) string {
	return fmt.Sprintf("knowposts/%d/comments?%s", t.post, query)
}

// page is a call for comments that all lie in a range of the top-level ones. The viewer likes one comment, or none.
func (t thread) page(viewer int, query string, from, to int, liked int64) call {
	type comment struct {
		ID      int64      `json:"id,string"`
		Status  string     `json:"status"`
		Liked   bool       `json:"liked"`
		Replies []struct{} `json:"replies"`
	}
	return call{path: t.path(query), token: t.token(viewer), check: listOf(func(c comment) error {
		place, found := slices.BinarySearch(t.roots, c.ID)
		if !found || place < from || place >= to {
			return fmt.Errorf("comment %d does not belong on the page", c.ID)
		}
		return cmp.Or(want("status", c.Status, "published"), want("liked", c.Liked, c.ID == liked), want("a reply", len(c.Replies) == 1, place%4 == 0))
	})}
}

func warmComments(b *bench) error {
	n, err := b.small()
	if err != nil {
		return err
	}
	t, err := b.writeThread(n, 1, shortThread, viewersFrom(0))
	if err != nil {
		return err
	}
	// As on the hot page, a fifth of the viewers have liked something.
	likes := map[int]int64{}
	if err := b.doMany(n, corpus.Viewers/5, func(i int) call {
		likes[5*i] = t.roots[i%corpus.PageSize]
		return n.likeComment(5*i, likes[5*i])
	}); err != nil {
		return err
	}
	page := func(viewer int) call { return t.page(viewer, "sort=old", 0, corpus.PageSize, likes[viewer]) }
	got, err := n.do(page(unreacted))
	if err != nil {
		return err
	}
	return b.againstHotPage(n, fmt.Sprintf("Comment page of %.1f kB, warm (%s)", float64(len(got.Body()))/1000, n.label), 0.8, page)
}

func coldComments(b *bench) error {
	n, err := b.small()
	if err != nil {
		return err
	}
	// The third thread is read first, to prepare the node's statements.
	var threads [3]thread
	for i, size := range []int{crowd, shortThread, shortThread} {
		if threads[i], err = b.writeThread(n, 1+i, size, viewersFrom(1000*i)); err != nil {
			return err
		}
	}
	b.note(fmt.Sprintf("A thread of %s comments against one of %d, cold (%s)", count(crowd), shortThread, n.label), "", figures{})
	compare := func(workload string, page func(t thread, viewer int) (call, error)) error {
		var calls [len(threads)]call
		for i, t := range threads {
			if calls[i], err = page(t, corpus.Viewers-1-i); err != nil {
				return err
			}
		}
		return b.compareCold(n, "  "+workload, calls[0], calls[1], 2, calls[2])
	}
	for _, order := range []string{"old", "new", "top"} {
		for _, quarters := range []int{0, 3} {
			if err := compare(fmt.Sprintf("%s, %d%% of the way down", order, 25*quarters), func(t thread, viewer int) (call, error) {
				depth := len(t.roots) / 4 * quarters
				cursor, err := n.walk(t.path("sort="+order), depth)
				from, to := depth, depth+corpus.PageSize
				switch order {
				case "new":
					from, to = len(t.roots)-to, len(t.roots)-from
				case "top":
					from, to = from-corpus.PageSize, len(t.roots)
				}
				return t.page(viewer, "sort="+order+"&cursor="+cursor, from, to, 0), err
			}); err != nil {
				return err
			}
		}
	}
	return compare("around a comment in the middle", func(t thread, viewer int) (call, error) {
		middle := len(t.roots) / 2
		return t.page(viewer, fmt.Sprint("around=", t.roots[middle]), middle, middle+corpus.PageSize, 0), nil
	})
}

func deleteThread(b *bench) error {
	return removeComments(b, "deleting a post with", viewersFrom(0), func(t thread) call { return t.remove(t.post) })
}

func eraseCommenter(b *bench) error {
	const commenter = corpus.FirstFan + corpus.Fans - 1
	return removeComments(b, "erasing a user who wrote", func(int) int { return commenter }, func(thread) call { return b.erasing(commenter) })
}

// removeComments has one round, since writing the comments takes long.
func removeComments(b *bench, what string, author func(int) int, removal func(thread) call) error {
	n, err := b.small()
	if err != nil {
		return err
	}
	t, err := b.writeThread(n, 1, crowd, author)
	if err != nil {
		return err
	}
	// The API hides them at once, so only the tables tell when the work ends.
	db, err := sql.Open("sqlite", "file:"+filepath.Join(n.flags[1], store.FileName)+"?mode=ro&_pragma=busy_timeout(10000)")
	if err != nil {
		return err
	}
	defer db.Close()
	const remains = "SELECT EXISTS (SELECT 1 FROM tf_comments WHERE author > 0) OR EXISTS (SELECT 1 FROM tf_purges) OR EXISTS (SELECT 1 FROM tf_users WHERE id IS NULL)"
	return b.writesDuring(n, fmt.Sprintf("%s %s comments (%s)", what, count(crowd), n.label), 1, func(int) error {
		if err := n.doAll(removal(t)); err != nil {
			return err
		}
		return await(func() (left bool, err error) {
			err = db.QueryRowContext(b.ctx, remains).Scan(&left)
			return !left, err
		})
	})
}
