package faulttest

import (
	"fmt"
	"slices"
)

type profile struct {
	ID       string `json:"id"`
	Nickname string `json:"nickname"`
}

type relationStatus struct {
	Following  bool `json:"following"`
	FollowedBy bool `json:"followedBy"`
	Requested  bool `json:"requested"`
	Approved   bool `json:"approved"`
	Blocking   bool `json:"blocking"`
}

type totals struct {
	Followings int `json:"followings"`
	Followers  int `json:"followers"`
	Posts      int `json:"posts"`
	Likes      int `json:"likedPosts"`
	Favs       int `json:"favedPosts"`
}

func (w window) checkNickname(u *user, nickname string) error {
	if !u.state.judge(w.floor, func(s userState) bool { return u.nickname(s) == nickname }).yes {
		return fmt.Errorf("stale profile: %s is called %q", u, nickname)
	}
	return nil
}

func (w window) checkRelation(viewer, other *user, got relationStatus) error {
	blocking := w.related(viewer, other, func(r relation, side int) bool { return r.blocks[side] })
	want := []verdict{w.follows(viewer, other), w.follows(other, viewer), w.followIs(requested, viewer, other), w.followIs(approved, other, viewer), blocking}
	if !slices.EqualFunc(want, []bool{got.Following, got.FollowedBy, got.Requested, got.Approved, got.Blocking}, verdict.allows) {
		return fmt.Errorf("wrong relation: %s and %s are %+v", viewer, other, got)
	}
	return nil
}

// A peopleList says whether a user belongs in one list of people.
type peopleList func(window, *user) verdict

func followersOf(u *user) peopleList {
	return func(w window, other *user) verdict { return w.follows(other, u) }
}

func followedBy(u *user) peopleList {
	return func(w window, other *user) verdict { return w.follows(u, other) }
}

func requestsTo(u *user) peopleList {
	return func(w window, other *user) verdict { return w.followIs(requested, other, u) }
}

func membersOf(s *space) peopleList {
	return func(w window, u *user) verdict { return w.member(s, u) }
}

// checkPeople checks a whole list.
func (w window) checkPeople(belongs peopleList, got []profile) error {
	known := 0
	for _, other := range w.users {
		index := slices.IndexFunc(got, func(p profile) bool { return p.ID == other.name })
		if !belongs(w, other).and(w.inGoodStanding(other)).allows(index >= 0) {
			return fmt.Errorf("wrong people: that %s is in the list is shown as %t", other, index >= 0)
		}
		if index >= 0 {
			known++
			if err := w.checkNickname(other, got[index].Nickname); err != nil {
				return err
			}
		}
	}
	if known != len(got) {
		return fmt.Errorf("wrong people: someone in %v is repeated or long erased", got)
	}
	return nil
}

// counted is whether a post is in its author's totals, which follow its space in the background.
func (w window) counted(p *post) verdict {
	v := w.judge(p, nil, situation.listed)
	if !w.settled {
		inSpace := w.judge(p, nil, func(s situation) bool {
			s.closed = false
			return s.space != nil && s.listed()
		})
		v.yes, v.no = v.yes || inSpace.yes, v.no || inSpace.yes
	}
	return v
}

func (w window) checkTotals(u *user, got totals) error {
	if w = w.lagging(); w.erased(u).yes {
		return nil
	}
	var followings, followers, posts, likes, favs tally
	for _, other := range w.users {
		followings.count(w.follows(u, other))
		followers.count(w.follows(other, u))
	}
	for _, p := range w.posts {
		if p.author == u {
			listed := w.counted(p)
			posts.count(listed)
			likes.add(listed, w.reactionCount(p, like, nil))
			favs.add(listed, w.reactionCount(p, fav, nil))
		}
	}
	want := []tally{followings, followers, posts, likes, favs}
	if !slices.EqualFunc(want, []int{got.Followings, got.Followers, got.Posts, got.Likes, got.Favs}, tally.allows) {
		return fmt.Errorf("wrong totals: %s has %+v, but must be within %v", u, got, want)
	}
	return nil
}
