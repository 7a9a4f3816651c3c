package live

import (
	"slices"
	"strings"

	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/model"
)

// maxWatches is the most that one stream watches.
const maxWatches = 100

// Watches are what a stream tells of.
type Watches struct {
	Lists         []feed.Watch
	Posts         []int64
	Notifications bool
}

// ParseWatches reads the values of the parameter watch, and keeps none of their bytes. Repeats are dropped.
func ParseWatches(values [][]byte) (w Watches, err error) {
	switch {
	case len(values) == 0:
		return w, model.Invalid(model.ReasonRequired, "watch", "watch is required, as in watch=feed")
	case len(values) > maxWatches:
		return w, model.PastLimit(model.ReasonTooMany, "watch", maxWatches, "watch is given more than %d times", maxWatches)
	}
	for _, value := range values {
		if err := w.add(string(value)); err != nil {
			return w, err
		}
	}
	return w, nil
}

func (w *Watches) add(text string) (err error) {
	kind, subject, named := strings.Cut(text, ":")
	list := feed.Watch{Subject: subject}
	switch {
	case text == "feed":
		list.Feed = feed.Public
	case text == "following":
		list.Feed = feed.Following
	case named && kind == "tag":
		list.Feed, err = feed.Tag, model.CheckTag("the tag in watch", subject)
	case named && kind == "author":
		list.Feed, err = feed.Author, model.CheckUserID("the author in watch", subject)
	case named && kind == "space":
		list.Feed, err = feed.Public, model.CheckSpaceID("the space in watch", subject)
	case named && kind == "post":
		id, err := model.ParseID("the post in watch", subject)
		w.Posts = appendNew(w.Posts, id)
		return err
	case text == "notifications":
		w.Notifications = true
		return nil
	default:
		err = model.Invalid(model.ReasonInvalid, "watch", "watch must be feed, tag:T, author:U, space:S, post:ID, following or notifications")
	}
	w.Lists = appendNew(w.Lists, list)
	return err
}

func appendNew[T comparable](all []T, one T) []T {
	if slices.Contains(all, one) {
		return all
	}
	return append(all, one)
}

// Personal reports whether the watches need a token.
func (w *Watches) Personal() bool {
	return w.Notifications || slices.Contains(w.Lists, feed.Watch{Feed: feed.Following})
}

func (w *Watches) size() int {
	size := 8 * cap(w.Posts)
	for _, list := range w.Lists {
		size += 48 + len(list.Subject)
	}
	return size
}
