package write

import (
	"context"
	"slices"
	"strings"

	"github.com/tierfeed/tierfeed/internal/post"
	"github.com/tierfeed/tierfeed/internal/store"
)

// An image is in use while a post or the profile of its owner names it. Other people's names don't
// count, or they could keep a user's quota full.

// keysIn returns all that may be an upload's key, however the address before it is spelt or escaped.
func keysIn(texts ...string) (keys []string) {
	notHex := func(r rune) bool { return (r < '0' || r > '9') && (r < 'a' || r > 'f') }
	for _, text := range texts {
		for run := range strings.FieldsFuncSeq(text, notHex) {
			if len(run) >= post.UploadKeyLength {
				keys = append(keys, run[len(run)-post.UploadKeyLength:])
			}
		}
	}
	return keys
}

func keysInPost(p *post.Post, content string) []string {
	return append(keysIn(p.Images...), keysIn(p.Description, p.Custom, content)...)
}

func keysInProfile(p post.Profile) []string { return keysIn(p.Avatar, p.Bio) }

// renew gives a day to the images that a write names or stops naming. That also voids what a sweep
// in progress has concluded about them.
func (u *unit) renew(owner int64, keys ...[]string) error {
	all := slices.Concat(keys...)
	slices.Sort(all)
	return u.tx.SetImagesDue(u.ctx, owner, slices.Compact(all), u.after(uploadGrace))
}

// unnamed returns the keys of those of one owner's images that are not in use.
func (w *Writer) unnamed(ctx context.Context, images []store.Upload) (map[string]bool, error) {
	owner, missing := images[0].Owner, map[string]bool{}
	for _, image := range images {
		missing[image.Key] = true
	}
	found := func(keys []string) {
		for _, key := range keys {
			delete(missing, key)
		}
	}
	search := func(ids []int64) error {
		posts, err := w.store.Posts(ctx, ids)
		if err != nil {
			return err
		}
		bodies, err := w.store.Bodies(ctx, ids)
		for id, p := range posts {
			found(keysInPost(p, bodies[id].Content))
		}
		return err
	}

	// Nearly all are named by what they were uploaded for.
	profiles, err := w.store.Profiles(ctx, []int64{owner})
	if err != nil {
		return nil, err
	}
	found(keysInProfile(profiles[owner]))
	if err := search(distinct(images, func(image store.Upload) int64 { return image.Post })); err != nil {
		return nil, err
	}
	// Drafts come first, since a post only ever moves from there to the other list.
	for _, list := range []post.List{post.DraftList(owner), post.AuthorList(owner)} {
		for next := (store.Range{List: list, Limit: chunkRecords}); len(missing) > 0; {
			pages, err := w.store.Entries(ctx, []store.Range{next})
			if err != nil {
				return nil, err
			}
			page := pages[0]
			if len(page) == 0 {
				break
			}
			if err := search(idsOf(page)); err != nil {
				return nil, err
			}
			next.After = &page[len(page)-1]
		}
	}
	return missing, nil
}
