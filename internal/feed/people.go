package feed

import (
	"slices"
	"strings"

	"github.com/tierfeed/tierfeed/internal/post"
)

// Me answers the caller's profile, or false if they are not yet a user.
func (r *Read) Me() (post.Profile, bool, error) {
	if r.account.Num == 0 {
		return post.Profile{}, false, nil
	}
	me, found, err := r.reader.authors.Get(&r.ctx, r.account.Num)
	if !found {
		return post.Profile{}, false, err
	}
	return me.Profile, true, nil
}

// user returns an id's number. One who has not yet come into being is number zero, who has nothing.
func (r *Read) user(field, id string) (int64, error) {
	if err := post.CheckUserID(field, id); err != nil {
		return 0, err
	}
	account, _, err := r.reader.accounts.Get(&r.ctx, strings.Clone(id))
	return account.Num, err
}

// Relation answers whether the caller follows a user, and the other way round.
func (r *Read) Relation(userID string) (following, followedBy bool, err error) {
	other, err := r.user("toUserId", userID)
	if err != nil || other == 0 || r.account.Num == 0 {
		return false, false, err
	}
	follows := r.reader.follows.Want([]int64{r.account.Num, other})
	if err := r.reader.cache.Fetch(&r.ctx, follows); err != nil {
		return false, false, err
	}
	mine, _ := follows.Value(0)
	theirs, _ := follows.Value(1)
	_, following = slices.BinarySearch(mine, other)
	_, followedBy = slices.BinarySearch(theirs, r.account.Num)
	return following, followedBy, nil
}

// UserCounts answers a user's totals.
func (r *Read) UserCounts(userID string) (post.UserCounts, error) {
	user, err := r.user("userId", userID)
	if err != nil || user == 0 {
		return post.UserCounts{}, err
	}
	view, err := r.viewpoint()
	if err != nil {
		return post.UserCounts{}, err
	}
	counts, _, err := r.reader.userCounts.Get(&r.ctx, user)
	if !view.everyoneSees(post.Access{Author: user, Visible: post.Public}) {
		counts.Posts, counts.Likes, counts.Favs = 0, 0, 0
	}
	return counts, err
}

// People answers some of a user's followers, or of those whom they follow, latest follow first.
func (r *Read) People(userID string, followers bool, limit, offset int) ([]post.Profile, error) {
	if offset < 0 {
		return nil, post.Invalid("offset must not be negative")
	}
	user, err := r.user("userId", userID)
	if err != nil {
		return nil, err
	}
	view, err := r.viewpoint()
	if err != nil {
		return nil, err
	}
	list := post.FollowingList(user)
	if followers {
		list = post.FollowerList(user)
	}
	var nums []int64
	for entry, err := range r.reader.lists.Walk(&r.ctx, nil, list) {
		if err != nil {
			return nil, err
		}
		if view.sanctions.Standing(entry.ID).Erased {
			continue
		}
		if offset--; offset < 0 {
			if nums = append(nums, entry.ID); len(nums) == clampSize(limit) {
				break
			}
		}
	}
	people, err := r.reader.authors.GetMany(&r.ctx, nums)
	profiles := make([]post.Profile, len(people))
	for i, person := range people {
		profiles[i] = person.Profile
	}
	return profiles, err
}
