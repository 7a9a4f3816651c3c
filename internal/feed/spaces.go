package feed

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tierfeed/tierfeed/internal/model"
)

// Space is a space as answers give it.
type Space struct {
	ID          string         `json:"id"`
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Read        string         `json:"read"`
	Write       string         `json:"write"`
	MemberCount int64          `json:"memberCount"`
	PostCount   int64          `json:"postCount"`
	MyRole      Nullable       `json:"myRole"`
	Custom      jsontext.Value `json:"custom"`
}

// ShowSpace gives a space the form of an answer.
func ShowSpace(s model.SpaceView) Space {
	return Space{
		s.ID, s.Name, s.Description, s.Read.Audience(), s.Write.Audience(), s.Members, s.Posts,
		Nullable(s.Role.String()), jsontext.Value(cmp.Or(s.Custom, "{}")),
	}
}

// spaceByID gives a space, which is zero if there is none, and its guard.
func (v *viewpoint) spaceByID(id string) (model.Space, *guard, error) {
	num, _, err := v.reader.spaceNums.Get(v.ctx, strings.Clone(id))
	if err != nil {
		return model.Space{}, nil, err
	}
	space, err := v.reader.space(v.ctx, num)
	return space, guardSpace(space), err
}

// readableSpace gives the number of a space that the reader may read, or refuses.
func (r *Read) readableSpace(id string) (int64, error) {
	view := r.viewpoint()
	space, gate, err := view.spaceByID(id)
	if err != nil {
		return 0, err
	}
	return space.Num, r.pass(gate)
}

// spaceItems gives those of the spaces that the reader may read.
func (r *Read) spaceItems(entries []model.Entry) ([]*Space, error) {
	spaces, _, err := r.reader.spaces.GetEach(&r.ctx, idsOf(entries))
	if err != nil {
		return nil, err
	}
	var readable []int // These are indexes.
	var lists []model.List
	for i, space := range spaces {
		if r.pass(guardSpace(space)) == nil {
			readable, lists = append(readable, i), append(lists, model.MemberList(space.Num), model.FeedList(space.Num))
		}
	}
	sizes, _, err := r.reader.listSizes.GetEach(&r.ctx, lists)
	if err != nil {
		return nil, err
	}
	items := make([]*Space, len(spaces))
	for at, i := range readable {
		items[i] = new(ShowSpace(model.SpaceView{Space: spaces[i], Members: sizes[2*at], Posts: sizes[2*at+1], Role: r.role(spaces[i].Num)}))
	}
	return items, nil
}

// Space answers one space.
func (r *Read) Space(id string) (*Space, error) {
	num, err := r.readableSpace(id)
	if err != nil {
		return nil, err
	}
	items, err := r.spaceItems([]model.Entry{{ID: num}})
	if err != nil || items[0] == nil {
		return nil, cmp.Or(err, model.ErrNoSpace)
	}
	return items[0], nil
}

// Spaces answers those that the reader may read, or only their own.
func (r *Read) Spaces(mine bool, paging Paging) (Page[Space], error) {
	view, list := r.viewpoint(), model.SpaceList
	if mine {
		list = model.JoinedList(r.num())
	}
	return listPage(&view, sourceOf(r.spaceItems), ofList(list, nil), string(list), paging)
}

// Member is a member of a space as answers give them.
type Member struct {
	Profile
	Role string `json:"role"`
}

// Members answers those of a space, latest first.
func (r *Read) Members(id string, paging Paging) (Page[Member], error) {
	num, err := r.readableSpace(id)
	if err != nil {
		return Page[Member]{}, err
	}
	view, list := r.viewpoint(), model.MemberList(num)
	source := peopleSource[Member]{viewpoint: &view, show: func(entry model.Entry, p Profile) Member { return Member{p, model.Role(entry.Mark).String()} }}
	return listPage(&view, source, ofList(list, nil), string(list), paging)
}
