package write

import (
	"context"
	"slices"

	"github.com/tierfeed/tierfeed/internal/post"
	"github.com/tierfeed/tierfeed/internal/store"
)

// renew gives a day to the images that a write names or stops naming. That also voids what a sweep
// in progress has concluded about them.
func (u *unit) renew(owner int64, keys ...[]string) error {
	all := slices.Concat(keys...)
	slices.Sort(all)
	return u.tx.SetImagesDue(u.ctx, owner, slices.Compact(all), u.after(post.UploadGrace))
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
			found(p.UploadKeys(bodies[id].Content))
		}
		return err
	}

	// Nearly all are named by what they were uploaded for.
	profiles, err := w.store.Profiles(ctx, []int64{owner})
	if err != nil {
		return nil, err
	}
	found(profiles[owner].UploadKeys())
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
