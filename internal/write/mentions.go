package write

import (
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// mentionsSize is the text that costs a batch as much as some mentions do.
func mentionsSize(ids *[]string) int {
	if ids == nil {
		return 0
	}
	return len(*ids) << 10
}

// wantMentions wants the users whom a write mentions, or else those whom the thing did, and whether
// they were told of it in one of these ways. num is zero for a new thing.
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
		for _, kind := range pick(num == 0, nil, kinds) {
			s.Notifications.Want(kind.For(user, num))
		}
	}
}

// mentioned gives the numbers of those of the ids that are users'.
func (s *state) mentioned(ids []string) (users []int64) {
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

// mentionInPost appends a notification for each user whom the post mentions and who has not had one.
func (s *state) mentionInPost(events []event, p *model.Post, isNew bool) []event {
	for _, user := range p.Mentions {
		key := model.NotifyMention.For(user, p.Num)
		if s.mayMention(p.Author, user, p.Access) && (isNew || !s.told(key)) {
			events = s.tellOnce(events, model.Notification{NotificationKey: key, Post: p.ID}, p.Author)
		}
	}
	return events
}
