package feed

import (
	"cmp"
	"context"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// noticeSource is the [entrySource] of a user's notifications. A list may hold 100,000 about one hidden
// post, or from one blocked user, so it rules those out without loading their rows.
type noticeSource struct {
	*viewpoint
	*loadedSource[notice]
	// posts holds those that the entries have named so far. One that the viewer can't see is nil.
	posts map[int64]*card
	// senders holds the blocks that screening has loaded.
	senders map[int64][]sender
}

func newNoticeSource(v *viewpoint) *noticeSource {
	s := &noticeSource{viewpoint: v}
	s.loadedSource = sourceOf(s.notices)
	return s
}

func (s *noticeSource) excludes(entry model.Entry) (bool, error) {
	if post, judged := s.posts[int64(entry.Mark)]; judged && post == nil {
		return true, nil
	}
	if user := s.senderOf(entry); user != 0 && s.hidesComments(user, false) {
		return true, nil
	}
	return s.loadedSource.excludes(entry)
}

// screen goes from the cheapest test to the dearest, each for the entries that the last has left.
func (s *noticeSource) screen(entries []model.Entry) error {
	entries = slices.Clone(entries)
	for _, test := range []func([]model.Entry) error{s.judgePosts, s.judgeSenders, s.loadedSource.screen} {
		if err := test(entries); err != nil {
			return err
		}
		entries = slices.DeleteFunc(entries, func(entry model.Entry) bool {
			excluded, _ := s.excludes(entry) // It looks nothing up.
			return excluded
		})
	}
	return nil
}

// judgePosts adds the posts that the entries are about to s.posts.
func (s *noticeSource) judgePosts(entries []model.Entry) error {
	ids := unknown(&s.posts, keysOf(entries, func(e model.Entry) int64 { return int64(e.Mark) }))
	for ids := range slices.Chunk(ids, maxCardBatch) {
		posts, err := s.reader.cards.GetMany(s.ctx, ids)
		if err != nil {
			return err
		}
		var users, spaces []int64
		for _, post := range posts {
			users, spaces = appendNamed(users, spaces, post.Access)
		}
		if err := s.loadStandings(users, spaces); err != nil {
			return err
		}
		for _, post := range posts {
			if visible, err := s.sees(post.Access, s.standingOf(post.Access)); err != nil {
				return err
			} else if visible {
				s.posts[post.ID] = post
			}
		}
	}
	return nil
}

// judgeSenders loads who sent the entries, and how those stand.
func (s *noticeSource) judgeSenders(entries []model.Entry) error {
	var blocks []int64
	for _, entry := range entries {
		if (model.NotificationKey{ID: entry.ID}).Kind().HasSender() {
			blocks = append(blocks, blockOf(entry.ID))
		}
	}
	blocks = unknown(&s.senders, blocks)
	keyOf := func(block int64) model.PackedPair {
		return model.NotificationKey{User: s.session.num(), ID: block}.Packed()
	}
	loaded, _, err := s.reader.senders.GetEach(s.ctx, keysOf(blocks, keyOf))
	if err != nil {
		return err
	}
	for i, block := range blocks {
		s.senders[block] = loaded[i]
	}
	return s.loadStandings(keysOf(entries, s.senderOf), nil)
}

// senderOf is zero if the sender is not known.
func (s *noticeSource) senderOf(entry model.Entry) int64 {
	block := s.senders[blockOf(entry.ID)]
	if at, found := slices.BinarySearchFunc(block, entry.ID, func(s sender, id int64) int { return cmp.Compare(s.ID, id) }); found {
		return block[at].User
	}
	return 0
}

// A sender is the user who caused a notification. They are cached in blocks of neighbouring ids.
// No write updates a block: a sender never changes, and a notification that it lacks is judged by its row.
type sender struct{ ID, User int64 }

// senderBlock is the ids that a block spans, which are those of 65,536 posts and comments.
const senderBlock = 1 << 20

// blockOf names a notification's block by the last id in it.
func blockOf(id int64) int64 { return id | (senderBlock - 1) }

// loadSenders reads from a user's first block to their last in one query. Ids rise with time, so little lies between.
func loadSenders(db *store.Store) loader[model.NotificationKey, []sender] {
	return func(ctx context.Context, keys []model.NotificationKey) (map[model.NotificationKey][]sender, error) {
		blocks, wanted := map[model.NotificationKey][]sender{}, map[int64][]int64{}
		for _, key := range keys {
			blocks[key], wanted[key.User] = nil, append(wanted[key.User], key.ID)
		}
		for user, ends := range wanted {
			err := db.Senders(ctx, user, slices.Min(ends)-senderBlock+1, slices.Max(ends), func(id, actor int64) {
				key := model.NotificationKey{User: user, ID: blockOf(id)}
				if block, isWanted := blocks[key]; isWanted {
					blocks[key] = append(block, sender{id, actor})
				}
			})
			if err != nil {
				return nil, err
			}
		}
		return blocks, nil
	}
}
