package write

import (
	"crypto/rand"
	"encoding/binary"
	"slices"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// state is what rules work on: the rows that a batch has loaded, with its changes so far.
type state struct {
	*store.Rows
	// now is zero until the lock is held.
	now time.Time
	// firstID is the millisecond of the batch's first new post.
	firstID int64
	// actor is whose events are being derived. Nil is for jobs and imports, whose events are not recorded.
	actor *model.Caller
	// bulk is set for an import. The log then only names the lists and viewers that changed, without
	// each change, which keeps its row short.
	bulk bool
	// noImages is set if the site is known to have none, so that no text is searched for them.
	noImages bool
	// bodies are the posts whose stored bodies are wanted, and bodyBytes their size, by author.
	bodies    map[int64]bool
	bodyBytes textBudget[int64]
	// notified holds each notification that the batch has changed, as it was before.
	notified map[model.NotificationKey]model.Notification
}

func (s *state) begin(now time.Time) { s.now, s.firstID = now, max(s.Site.LastID+1, now.UnixMilli()) }

// nextTime returns the present time in Unix microseconds, raised if need be so that no two calls on
// a site give the same. Whatever is sorted by time takes its time from here.
func (s *state) nextTime() int64 {
	s.Site.LastTime = max(s.Site.LastTime+1, s.now.UnixMicro())
	return s.Site.LastTime
}

func (s *state) nextThingNum() int64 {
	s.Site.LastPost++
	return s.Site.LastPost
}

func (s *state) wantThingID() {
	if !s.now.IsZero() {
		s.TakenIDs.Want(s.firstID)
	}
}

// nextThingID returns an id that no post or comment has or had. Its high bits are a Unix millisecond,
// later than the last id's, and its low bits are random.
func (s *state) nextThingID() int64 {
	// An import may have brought any id.
	taken, _ := s.TakenIDs.Get(s.firstID)
	for {
		s.Site.LastID = max(s.Site.LastID+1, s.firstID)
		var random [4]byte
		_, _ = rand.Read(random[:]) // It never fails.
		if id := s.Site.LastID<<store.IDRandomBits | int64(binary.BigEndian.Uint32(random[:])>>(32-store.IDRandomBits)); !slices.Contains(taken, id) {
			return id
		}
	}
}

// wantBody wants a post's stored body, if the batch has room for it. Else its command is postponed.
func (s *state) wantBody(p model.Post) {
	if p.BodySize == 0 || s.bodies[p.ID] || !s.bodyBytes.take(p.Author, int(p.BodySize)) {
		return
	}
	if s.bodies == nil {
		s.bodies = map[int64]bool{}
	}
	s.bodies[p.ID] = true
	s.Bodies.Want(p.ID)
}

func (s *state) bodyOf(p model.Post) (content string) {
	if p.BodySize > 0 {
		content, _ = s.Bodies.Get(p.ID)
	}
	return content
}

// wantUser wants a user by id, or else that id's erasures. It returns the user, once loaded.
func (s *state) wantUser(id string) store.User {
	user, found := s.Users.Want(id)
	if !found {
		if _, _, known := s.Users.Peek(id); known {
			for _, salt := range s.Site.Salts() {
				s.Erasures.Want(model.ErasureHash(salt, id))
			}
		}
	}
	return user
}

// user gives the user with an id. Num is zero if there is none.
func (s *state) user(id string) store.User {
	user, found := s.Users.Get(id)
	if !found {
		user.ID = id
		for _, salt := range s.Site.Salts() {
			erasure, _ := s.Erasures.Get(model.ErasureHash(salt, id))
			user = user.After(erasure)
		}
	}
	return user
}

// rowOf gives an actor's whole row, which for one who is new comes from their token.
func (s *state) rowOf(me actor) store.UserRow {
	if me.isNew {
		return store.UserRow{User: me.User, Nickname: me.caller.Name, Avatar: me.caller.Avatar}
	}
	row, _ := s.Profiles.Get(me.Num)
	return row
}

// totals gives a user's totals, with the batch's changes so far.
func (s *state) totals(user int64) model.Totals {
	stored, _ := s.Totals.Get(user)
	return stored.Plus(s.Gains[user])
}

// listSize gives the length of a list that is [model.List.Counted], with the batch's changes so far.
func (s *state) listSize(list model.List) int64 {
	stored, _ := s.ListSizes.Get(list)
	return stored + s.Growth[list]
}

// checkQuota refuses a write that adds bytes which a user has no room for.
func (s *state) checkQuota(user, added int64) error {
	if added <= 0 {
		return nil
	}
	if used := s.totals(user); used.TextBytes+used.UploadBytes+added > model.MaxUploadBytes {
		return model.PastLimit(model.ReasonQuota, "", model.MaxUploadBytes,
			"a user can keep at most 1 GiB (%d bytes) of text and uploads, each upload counting as at least 64 KiB", model.MaxUploadBytes)
	}
	return nil
}
