package feed

import (
	"cmp"
	"iter"
	"strconv"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

const (
	// shownReplies is how many replies a top-level comment brings with it.
	shownReplies = 3
	// maxPageText ends a page of comments or cases early. One user's longest texts could otherwise make one of 36 MB.
	maxPageText = 2 << 20
)

// A comment's access is its post's, so a page of them is judged once, by its guard. A comment whose
// author is blocked or suspended keeps its place without its text, so counts are the same for everyone.

// commentItems gives the items of those of the things that are shown under a post.
func (v *viewpoint) commentItems(post int64, entries []model.Entry) ([]*commentItem, error) {
	r, things := v.reader, idsOf(entries)
	cards := r.comments.Want(keysOf(entries, func(entry model.Entry) int64 { return max(entry.ID, -entry.ID) }))
	if err := r.cache.Fetch(v.ctx, cards, tier.AdvancedOf(r.cache).Prefetch(r.counts.Want(things))); err != nil {
		return nil, err
	}
	items, nums := make([]*commentItem, len(entries)), make([]int64, len(entries))
	for i := range entries {
		card, found := cards.Value(i)
		if found && card.State != model.CommentPublic {
			// Only these depend on their counts, so that a like leaves the layout alone.
			counts, _, err := r.counts.Get(v.ctx, things[i])
			if err != nil {
				return nil, err
			}
			found = counts.Comments > 0
		}
		if found && card.Post == post && things[i] < 0 {
			items[i], nums[i] = &commentItem{card: card}, card.Author
		}
	}
	authors := r.authors.Want(nums)
	if err := v.loadStandings(nums, nil, authors); err != nil {
		return nil, err
	}
	moderating, err := v.moderatesPost(post)
	for i, it := range items {
		if it != nil && !v.hidesComments(nums[i], moderating) {
			it.author, _ = authors.Value(i)
		}
	}
	return items, err
}

// moderatesPost matters only to a viewer with blocks, so it looks the post up for no other.
func (v *viewpoint) moderatesPost(id int64) (bool, error) {
	if !v.session.blocking {
		return false, nil
	}
	post, found, err := v.reader.cards.Get(v.ctx, id)
	return found && v.moderates(post.Access.Space), err
}

// hidesComments takes a user whose standing is loaded. A block hides nothing from one who moderates the thread.
func (v *viewpoint) hidesComments(user int64, moderating bool) bool {
	standing := v.standings[user]
	standing.Blocked = !moderating && v.session.blocked(user)
	return standing.HidesComments()
}

// commentSource is the [entrySource] of the comments under a root, or for zero of the top-level ones.
// It screens nothing, since an entry is there exactly while its comment is shown.
type commentSource struct {
	*viewpoint
	post, root int64
}

func (commentSource) excludes(model.Entry) (bool, error) { return false, nil }
func (commentSource) screen([]model.Entry) error         { return nil }

// load checks each comment's place, because a cursor holds pinned ids and a client can forge one.
func (s commentSource) load(entries []model.Entry, take func(model.Entry, commentItem) bool) error {
	items, err := s.commentItems(s.post, entries)
	for i, it := range items {
		if it != nil && it.card.Root == s.root && !take(entries[i], *it) {
			break
		}
	}
	return err
}

// withReplies puts each top-level comment's first replies after it.
func (v *viewpoint) withReplies(post int64, roots []commentItem) ([]commentItem, error) {
	entries, err := v.heads(keysOf(roots, func(root commentItem) model.List { return model.ReplyList(root.card.ID) }), shownReplies)
	if err != nil {
		return nil, err
	}
	replies, err := v.commentItems(post, entries)
	all := make([]commentItem, 0, len(roots)+len(replies))
	for _, root := range roots {
		at := len(all)
		for all = append(all, root); len(replies) > 0 && (replies[0] == nil || replies[0].card.Root == root.card.ID); replies = replies[1:] {
			if replies[0] != nil {
				all = append(all, *replies[0])
			}
		}
		all[at].replies = len(all) - at - 1
	}
	return all, err
}

// selectPage finds size comments, and their first replies.
func (s commentSource) selectPage(def definition, from cursor, size int) (selection[commentItem], error) {
	found, err := selectPage(s.viewpoint, s, def, from, 0, size)
	if err == nil && s.root == 0 {
		found.items, err = s.withReplies(s.post, found.items)
	}
	return found, err
}

// fittingComments is how many comments, each with its replies, reach maxPageText. It is zero if that leaves none over.
func fittingComments(items []commentItem) int {
	for count, size := 0, 0; len(items) > 0; count++ {
		if size >= maxPageText {
			return count
		}
		end := 1 + items[0].replies
		size, items = size+commentsSize(items[:end]), items[end:]
	}
	return 0
}

// layOutComments finds the page of a thread, or of a comment's replies, that a key names.
func (v *viewpoint) layOutComments(key pageKey) (*layout, error) {
	var from cursor
	id, err := strconv.ParseInt(key.subject, 10, 64)
	if err == nil && !key.around {
		from, err = parseCursor(key)
	}
	if err != nil {
		return nil, err
	}
	source, def, err := v.defineComments(key.feed, id)
	if err == nil && key.around && !def.guard.missing() {
		from, def.guard.refusal, err = v.around(key, id)
	}
	if err != nil || def.guard.missing() || def.guard.refusal != nil {
		return &layout{sharing: sharing{guard: def.guard}}, err
	}
	found, err := source.selectPage(def, from, int(key.size))
	if fitting := fittingComments(found.items); err == nil && fitting > 0 {
		found, err = source.selectPage(def, from, fitting)
	}
	var next string
	if found.next != nil {
		next = found.next.encode(key.list())
	}
	authors := keysOf(found.items, func(it commentItem) int64 { return it.card.Author })
	return &layout{comments: found.items, paging: appendTextOrNull([]byte(`,"nextCursor":`), next), sharing: sharing{guard: def.guard, authors: authors}}, err
}

func (v *viewpoint) defineComments(feed Feed, id int64) (source commentSource, def definition, err error) {
	if feed == Replies {
		root, gate, err := v.guardComment(id)
		if err != nil || root == nil {
			return source, definition{guard: guardMissing(model.ErrNoComment)}, err
		}
		return commentSource{v, root.card.Post, id}, definition{lists: []model.List{model.ReplyList(id)}, guard: gate}, nil
	}
	thread := model.ThreadList(id)
	switch def.lists = []model.List{thread}; feed {
	case TopComments:
		def.pinned = model.LikedList(id)
	case NewComments:
		def.walk = func(after *model.Entry) iter.Seq2[model.Entry, error] {
			return v.reader.lists.WalkUp(v.ctx, *cmp.Or(after, new(belowEverything())), thread)
		}
	}
	def.guard, err = v.guardPost(id, model.ErrNoPost)
	return commentSource{v, id, 0}, def, err
}

// guardComment gives a comment's item, which is nil unless it is shown, and the guard of its post.
func (v *viewpoint) guardComment(id int64) (*commentItem, *guard, error) {
	card, found, err := v.reader.comments.Get(v.ctx, id)
	if !found {
		return nil, guardMissing(model.ErrNoComment), err
	}
	gate, err := v.guardPost(card.Post, model.ErrNoComment)
	if err != nil {
		return nil, nil, err
	}
	items, err := v.commentItems(card.Post, []model.Entry{{ID: model.CommentThing(id)}})
	if err != nil {
		return nil, nil, err
	}
	return items[0], gate, nil
}

// around gives the cursor from which a walk begins at the top-level comment of the one that the key names.
func (v *viewpoint) around(key pageKey, post int64) (from cursor, refusal, err error) {
	id, _ := strconv.ParseInt(key.cursor, 10, 64) // No comment has the id zero.
	card, found, err := v.reader.comments.Get(v.ctx, id)
	if found && card.Root != 0 {
		card, found, err = v.reader.comments.Get(v.ctx, card.Root)
	}
	if !found || card.Post != post {
		return from, model.ErrNoComment, err
	}
	// The place just before its entry, in the direction of the walk.
	before := (&model.Comment{ID: card.ID, CreateTime: card.CreateTime}).Entry()
	if key.feed == NewComments {
		before.ID--
	} else {
		before.ID++
	}
	return cursor{kind: downward, after: before}, nil, nil
}

// Comment answers one comment. Its author and moderators also get one that is taken down, with the reason.
func (r *Read) Comment(id int64) (Answer, error) {
	view := r.viewpoint()
	it, gate, err := view.guardComment(id)
	if err != nil {
		return Answer{}, err
	} else if err := r.pass(gate); err != nil {
		return Answer{}, err
	}
	card, found, err := r.reader.comments.Get(&r.ctx, id)
	explained := found && card.State == model.CommentDown && (card.Author == r.num() || view.moderates(gate.access.Space))
	if explained {
		it = &commentItem{card: card}
	}
	if err != nil || it == nil {
		return Answer{}, cmp.Or(err, model.ErrNoComment)
	}
	items, err := view.withReplies(it.card.Post, []commentItem{*it})
	if err != nil {
		return Answer{}, err
	}
	counts, _, err := r.reader.counts.GetEach(&r.ctx, keysOf(items, func(it commentItem) int64 { return model.CommentThing(it.card.ID) }))
	if err != nil {
		return Answer{}, err
	}
	w := newPageWriter(r.reader.kinds, nil, commentsSize(items))
	if w.comment(items, 0, func(index int) model.Counts { return counts[index] }); explained {
		w.json = appendText(append(w.json, `,"takedownReason":`...), card.TakedownReason)
	}
	return r.answer(w.finish())
}

// NewComment renders a comment that the caller has just made. It loads nothing, so it can't fail.
func (r *Reader) NewComment(c *model.Comment, by model.Profile) []byte {
	items := []commentItem{{card: newCommentCard(*c, r.links), author: newAuthor(by, r.links)}}
	w := newPageWriter(r.kinds, nil, commentsSize(items))
	w.comment(items, 0, func(int) model.Counts { return model.Counts{} })
	return append(w.json, '}')
}
