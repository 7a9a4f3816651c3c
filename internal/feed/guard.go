package feed

import "github.com/tierfeed/tierfeed/internal/model"

// A guard says who may have a page that is shared by less than everyone: those who may see a post, or
// read a space. It is a part of the page, so the two never disagree, and it is checked on every hit.
type guard struct {
	access   model.Access
	standing model.Standing
	// hidden is the refusal of everyone else. refusal, if set, is what those who pass get instead of the page.
	hidden, refusal error
}

// guardMissing lets nobody pass.
func guardMissing(hidden error) *guard {
	return &guard{standing: model.Standing{Erased: true}, hidden: hidden}
}

func (g *guard) missing() bool { return g.standing.Erased }

// guardPost lets those pass who may see a post.
func (v *viewpoint) guardPost(id int64, hidden error) (*guard, error) {
	post, found, err := v.reader.cards.Get(v.ctx, id)
	if !found {
		return guardMissing(hidden), err
	}
	standing, err := v.reader.standingOf(v.ctx, post.Access)
	return &guard{access: post.Access, standing: standing, hidden: hidden}, err
}

func guardSpace(space model.Space) *guard {
	if space.ID == "" {
		return guardMissing(model.ErrNoSpace)
	}
	return &guard{access: model.SpaceAccess(space.Num), standing: model.Standing{Closed: space.Closed()}, hidden: model.ErrNoSpace}
}

// pass refuses the reader unless the guard, which may be nil, lets them pass.
func (r *Read) pass(g *guard) error {
	if g == nil {
		return nil
	}
	view := r.viewpoint()
	if visible, err := view.sees(g.access, g.standing); err != nil {
		return err
	} else if !visible {
		return g.hidden
	}
	return g.refusal
}
