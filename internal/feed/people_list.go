package feed

import (
	"cmp"
	"context"
	"iter"
	"math"
	"strconv"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
)

// PeopleQuery asks for some of a user's followers, or of those whom they follow.
type PeopleQuery struct {
	UserID    string
	Followers bool
	// Offset counts from Cursor, or without one from the latest follow.
	Cursor        string
	Offset, Limit int
}

// People answers profiles, latest follow first, and the cursor of the rest. That is empty at the end.
// It refuses an offset past [MaxDepth] only if the list is that long, since a shorter one is cheap to
// walk to its end.
func (r *Read) People(query PeopleQuery) (profiles []Profile, next string, err error) {
	user, err := r.user(query.UserID)
	if err != nil {
		return nil, "", err
	}
	list := model.FollowingList(user)
	if query.Followers {
		list = model.FollowerList(user)
	}
	from, err := parseCursorOf(query.Cursor, string(list))
	if err != nil {
		return nil, "", err
	}
	view := r.viewpoint()
	found, err := selectPage(&view, profilesFor(&view), ofList(list, nil), from, min(query.Offset, MaxDepth), clampSize(query.Limit))
	switch {
	case err != nil:
		return nil, "", err
	case query.Offset > MaxDepth && len(found.items) > 0:
		return nil, "", ErrTooDeep
	case found.next != nil:
		next = (&cursor{kind: downward, after: found.next.after}).encode(string(list))
	}
	return found.items, next, nil
}

// Blocks answers those whom the caller blocks.
func (r *Read) Blocks(paging Paging) (Page[Profile], error) {
	return r.profiles(model.BlockList(r.num()), paging)
}

// Requests answers those who wait to follow the caller, latest first.
func (r *Read) Requests(paging Paging) (Page[Profile], error) {
	return r.profiles(model.RequestList(r.num()), paging)
}

func (r *Read) profiles(list model.List, paging Paging) (Page[Profile], error) {
	view := r.viewpoint()
	return listPage(&view, profilesFor(&view), ofList(list, nil), string(list), paging)
}

// Likers answers a post's author or a moderator who liked it, latest first.
func (r *Read) Likers(id int64, paging Paging) (Page[Profile], error) {
	view := r.viewpoint()
	gate, err := view.guardPost(id, model.ErrNoPost)
	if err != nil {
		return Page[Profile]{}, err
	}
	if gate.access.Author != r.num() && !view.moderates(gate.access.Space) {
		gate.refusal = model.Refuse(model.ReasonNotOwner, "only its author and moderators can see who liked a post")
	}
	post, found, err := r.reader.cards.Get(&r.ctx, id)
	if err = cmp.Or(err, r.pass(gate)); err != nil || !found {
		return Page[Profile]{}, cmp.Or(err, model.ErrNoPost)
	}
	return listPage(&view, profilesFor(&view), definition{walk: view.holders(model.Like.Bit(post.Num))}, "likes"+strconv.FormatInt(id, 10), paging)
}

// holders walks those who hold a reaction, straight from the database.
func (v *viewpoint) holders(bit uint64) func(*model.Entry) iter.Seq2[model.Entry, error] {
	return func(from *model.Entry) iter.Seq2[model.Entry, error] {
		return func(yield func(model.Entry, error) bool) {
			for after := *cmp.Or(from, &model.Entry{Rank: math.MaxInt64}); ; {
				ctx, cancel := context.WithTimeout(v.ctx, holdersTimeout)
				some, err := v.reader.holders(ctx, bit, after, maxUnscreened)
				if cancel(); err != nil {
					yield(model.Entry{}, model.Outage(model.ReasonDatabaseUnavailable, err))
					return
				}
				for _, after = range some {
					if !yield(after, nil) {
						return
					}
				}
				if len(some) < maxUnscreened {
					return
				}
			}
		}
	}
}

// holdersTimeout is as long as the cache waits for a load.
const holdersTimeout = 3 * time.Second

// peopleSource is the [entrySource] of lists whose entries name users by number.
type peopleSource[T any] struct {
	*viewpoint
	// suspended keeps those who are.
	suspended bool
	show      func(model.Entry, Profile) T
}

func profilesFor(v *viewpoint) peopleSource[Profile] {
	return peopleSource[Profile]{viewpoint: v, show: func(_ model.Entry, p Profile) Profile { return p }}
}

func (p peopleSource[T]) excludes(entry model.Entry) (bool, error) {
	standing := p.standings[entry.ID]
	return standing.Erased || standing.Suspended && !p.suspended, nil
}

func (p peopleSource[T]) screen(entries []model.Entry) error {
	return p.loadStandings(idsOf(entries), nil)
}

func (p peopleSource[T]) load(entries []model.Entry, take func(model.Entry, T) bool) error {
	users := idsOf(entries)
	authors := p.reader.authors.Want(users)
	if err := p.loadStandings(users, nil, authors); err != nil {
		return err
	}
	for i, entry := range entries {
		// An erased user has no profile.
		found, exists := authors.Value(i)
		if excluded, _ := p.excludes(entry); exists && !excluded && !take(entry, p.show(entry, p.reader.ShowProfile(found.Profile))) {
			break
		}
	}
	return nil
}
