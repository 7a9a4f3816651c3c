package write

import (
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// mentionsSize counts each mention as 1 KiB of a batch's text, for the rows that it loads and writes.
func mentionsSize(ids *[]string) int {
	if ids == nil {
		return 0
	}
	return len(*ids) << 10
}

// wantMentions wants the mentioned users, any blocks between them and me, and their notifications of
// these kinds about the thing. ids is nil if the write keeps the stored mentions, and num is zero for
// a new thing.
func (s *state) wantMentions(me store.User, ids *[]string, stored []int64, num int64, kinds ...model.NotificationKind) {
	if ids != nil {
		stored = nil
		for _, id := range *ids {
			user, _ := s.Users.Want(id)
			stored = append(stored, user.Num)
		}
	}
	for _, user := range stored {
		s.Profiles.Want(user)
		s.Blocks.Want(store.Pair{Actor: me.Num, Target: user})
		s.Blocks.Want(store.Pair{Actor: user, Target: me.Num})
		for _, kind := range ifElse(num == 0, nil, kinds) {
			s.Notifications.Want(kind.For(user, num))
		}
	}
}

// userNums returns the numbers of the users with these ids, without unknown ids and repeats.
func (s *state) userNums(ids []string) (users []int64) {
	for _, id := range ids {
		if user, found := s.Users.Get(id); found && !slices.Contains(users, user.Num) {
			users = append(users, user.Num)
		}
	}
	return users
}

// mayMention leaves out a user who is erased, or across a block. Whether they can see the post is judged when they read.
func (s *state) mayMention(author, user int64, post model.Access) bool {
	_, blocks := s.Blocks.Get(store.Pair{Actor: author, Target: user})
	_, blocked := s.Blocks.Get(store.Pair{Actor: user, Target: author})
	row, exists := s.Profiles.Get(user)
	return exists && row.State != store.Erased && !blocks && !blocked && !post.Draft && post.Visible != model.Private
}

// notifyMentioned appends a notification for each user whom the post mentions and who has not had one.
func (s *state) notifyMentioned(events []event, p *model.Post, isNew bool) []event {
	for _, user := range p.Mentions {
		key := model.NotifyMention.For(user, p.Num)
		if s.mayMention(p.Author, user, p.Access) && (isNew || !s.hasNotification(key)) {
			events = s.notifyNew(events, model.Notification{NotificationKey: key, Post: p.ID}, p.Author)
		}
	}
	return events
}
