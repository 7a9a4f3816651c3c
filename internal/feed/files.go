package feed

import (
	"cmp"
	"errors"
	"strings"

	"github.com/tierfeed/tierfeed/internal/model"
)

// The address of a body or an image must work on every node at once, yet it is fetched with no
// position. So before this node refuses one, or serves an older revision than the address names, it
// polls the log and looks again. All who wait share that poll, and only one runs at a time.

// Body answers a post's Markdown at a revision or a later one, given the grant of its address if
// that has one. Restricted is set unless everyone may see it.
func (r *Read) Body(id, revision int64, grant string) (content string, restricted bool, err error) {
	caller := r.reader.granted(id, grant)
	body, restricted, err := r.body(id, caller)
	if errors.Is(err, model.ErrNoPost) || err == nil && body.Revision < revision {
		if err = r.reader.cache.Sync(&r.ctx); err == nil {
			body, restricted, err = r.body(id, caller)
		}
	}
	if err != nil {
		return "", false, err
	}
	return body.Content, restricted, nil
}

func (r *Read) body(id int64, caller *model.Caller) (body model.Body, restricted bool, err error) {
	body, found, err := r.reader.bodies.Get(&r.ctx, id)
	if err != nil || !found {
		return body, false, cmp.Or(err, model.ErrNoPost)
	}
	// The grant of a user who was erased since counts as none.
	as, err := r.reader.sessionOf(&r.ctx, caller)
	if _, refused := errors.AsType[*model.Error](err); err != nil && !refused {
		return body, false, err
	}
	view := r.reader.viewpoint(&r.ctx, &as)
	standing, err := r.reader.standingOf(&r.ctx, body.Access)
	switch {
	case err != nil:
		return body, false, err
	case r.reader.membersOnly && as.caller == nil:
		return body, false, model.ErrNoPost
	case body.Open(standing, r.reader.membersOnly):
		return body, false, nil
	default:
		return body, true, view.require(body.Access, standing)
	}
}

// Image answers what is known of an image that may be served, given the signature of its address if that has one.
// Restricted is set unless everyone may see it.
func (r *Read) Image(key, signature string) (image model.Upload, restricted bool, err error) {
	if !model.ValidUploadKey(key) {
		return image, false, model.ErrNoImage
	}
	key = strings.Clone(key)
	claims := r.reader.imageClaims(signature)

	image, restricted, err = r.image(key, claims)
	if errors.Is(err, model.ErrNoImage) {
		if err = r.reader.cache.Sync(&r.ctx); err == nil {
			return r.image(key, claims)
		}
	}
	return image, restricted, err
}

func (r *Read) image(key string, claims imageClaims) (image model.Upload, restricted bool, err error) {
	image, served, err := r.reader.uploads.Get(&r.ctx, key)
	if err != nil || !served {
		return image, false, cmp.Or(err, model.ErrNoImage)
	}
	owner, err := r.reader.standing(&r.ctx, image.Owner)
	switch {
	case err != nil || owner.Erased:
		served = false
	case image.Post == 0:
		var user *author
		user, served, err = r.reader.authors.Get(&r.ctx, image.Owner)
		served = served && !owner.Suspended && strings.Contains(user.Profile.Avatar, key)
		restricted = r.reader.membersOnly
	default:
		var of *card
		if of, served, err = r.reader.cards.Get(&r.ctx, image.Post); served {
			var space model.Space
			space, err = r.reader.space(&r.ctx, of.Access.Space)
			owner.Closed = space.Closed()
			served, restricted = r.reader.servesImages(of, owner, claims), !of.Access.Open(owner, r.reader.membersOnly)
		}
	}
	if err == nil && !served {
		err = model.ErrNoImage
	}
	return image, restricted, err
}
