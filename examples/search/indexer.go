package main

import (
	"context"
	"errors"
	"log"
	"strings"
	"time"
)

// indexer follows the events. An event says only what to look at again, and the site, asked with no
// token, says what anyone may see now. So a repeated event does no harm, and no access rule is copied.
type indexer struct {
	site  *site
	index *index
}

func (x *indexer) run(ctx context.Context) {
	for ctx.Err() == nil {
		if err := x.step(ctx); err != nil && ctx.Err() == nil {
			log.Print(err)
			select {
			case <-time.After(time.Second):
			case <-ctx.Done():
			}
		}
	}
}

// step applies one page of events. The cursor is saved last, so a crash only repeats work.
func (x *indexer) step(ctx context.Context) error {
	cursor, err := x.index.cursor()
	if err != nil {
		return err
	}
	if cursor == "" {
		return x.rebuild(ctx)
	}
	page, err := x.site.events(ctx, cursor, 30)
	if errors.Is(err, errGone) {
		return x.rebuild(ctx)
	} else if err != nil {
		return err
	}
	for _, e := range page.Items {
		if err := x.apply(ctx, e); err != nil {
			return err
		}
	}
	return x.index.setCursor(page.NextCursor)
}

func (x *indexer) apply(ctx context.Context, e event) error {
	switch {
	case strings.HasPrefix(e.Type, "post."):
		return x.refresh(ctx, e.PostID)
	case e.Type == "user.taken_down", e.Type == "user.restored", e.Type == "user.deleted":
		return x.refreshAll(ctx, "author", e.UserID)
	case e.Type == "space.updated":
		return x.refreshAll(ctx, "space", e.SpaceID)
	case e.Type == "site.imported":
		return x.refreshAll(ctx, "", "")
	}
	return nil
}

// rebuild finds the end of the events before it reads the site, so that nothing falls between them.
func (x *indexer) rebuild(ctx context.Context) error {
	for cursor := ""; ; {
		page, err := x.site.events(ctx, cursor, 0)
		if err != nil {
			return err
		}
		if cursor = page.NextCursor; len(page.Items) < pageSize {
			if err := x.refreshAll(ctx, "", ""); err != nil {
				return err
			}
			return x.index.setCursor(cursor)
		}
	}
}

// refreshAll looks again at an author's or a space's posts, or with no field at all posts: those
// that the index has, and those that the site lists.
func (x *indexer) refreshAll(ctx context.Context, field, value string) error {
	ids, err := x.index.ids(field, value)
	if err != nil {
		return err
	}
	if err := x.site.feed(ctx, field, value, ids); err != nil {
		return err
	}
	for id := range ids {
		if err := x.refresh(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

func (x *indexer) refresh(ctx context.Context, id string) error {
	post, err := x.site.publicPost(ctx, id)
	if errors.Is(err, errNotFound) {
		return x.index.Delete(id)
	} else if err != nil {
		return err
	}
	return x.index.put(id, post)
}
