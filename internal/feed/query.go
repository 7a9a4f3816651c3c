package feed

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tierfeed/tierfeed/internal/model"
)

const (
	// DefaultSize is the size of a page that names none.
	DefaultSize = 20
	// maxSize is what a larger size is clamped to.
	maxSize = 50
	// MaxDepth bounds page × size, and an offset. Reaching a place by number means walking to it.
	MaxDepth = 10_000
	// MaxBatch is the most ids in a batch.
	MaxBatch = 100
)

// These refuse what only the feed can judge of a query. The caller words them.
var (
	ErrBadCursor     = errors.New("not a cursor of this list")
	ErrCursorExpired = errors.New("the cursor's ranking is no longer kept")
	ErrTooDeep       = errors.New("too far into the list")
)

// Query asks for a page of a feed. Its strings may be views of a request's buffer.
type Query struct {
	Feed Feed
	// Subject is the tag, or the id of the author, space, post or comment.
	Subject string
	// Around is the id of a comment, at whose top-level comment a walk begins.
	Around string
	Paging
}

// Paging says which part of a list is wanted. It must be [Paging.WithinDepth].
type Paging struct {
	Size int
	// At most one of these is set. None asks for the first page.
	Page          int
	Cursor, Since string
}

// WithinDepth reports whether the page ends within [MaxDepth].
func (p Paging) WithinDepth() bool { return p.Page <= MaxDepth && p.Page*clampSize(p.Size) <= MaxDepth }

// normalise clamps the size and numbers the first page.
func (p *Paging) normalise() {
	if p.Size = clampSize(p.Size); p.Cursor == "" && p.Since == "" {
		p.Page = max(p.Page, 1)
	}
}

func clampSize(size int) int { return min(max(size, 1), maxSize) }

// pageKey names a cached page. Queries that mean the same have the same key.
type pageKey struct {
	// subject is a tag's list, or else the query's.
	subject string
	// cursor is a since cursor if since is set, and a comment's id if around is.
	cursor        string
	audience      audience
	page          int32
	size          uint8
	feed          Feed
	since, around bool
}

func (q *Query) key() pageKey {
	q.normalise()
	key := pageKey{feed: q.Feed, subject: q.Subject, size: uint8(q.Size), page: int32(q.Page), cursor: q.Cursor}
	if q.Since != "" {
		key.cursor, key.since = q.Since, true
	}
	if q.Around != "" {
		key.cursor, key.around = q.Around, true
	}
	if q.Feed == Tag {
		key.subject = string(model.TagList(q.Subject))
		key.cursor = renamedCursor(key, q.Subject)
	}
	return key
}

// renamedCursor returns the key's cursor, tied to the tag's list if it was tied to its former one.
func renamedCursor(key pageKey, tag string) string {
	if key.cursor == "" {
		return ""
	}
	if former := string(model.FormerTagList(tag)); former != key.subject {
		if old, ok := decodeCursor(key.cursor, pageKey{feed: Tag, subject: former}.list()); ok {
			return old.encode(key.list())
		}
	}
	return key.cursor
}

// list names the list that the page is of, for its cursors.
func (k pageKey) list() string { return k.feed.String() + k.subject }

func (k pageKey) textBytes() int { return len(k.subject) + len(k.cursor) }

// detached returns the key with strings of its own, fit to be kept.
func (k pageKey) detached() pageKey {
	k.subject, k.cursor = strings.Clone(k.subject), strings.Clone(k.cursor)
	return k
}

// String names the page among the hot keys.
func (k pageKey) String() string {
	name := k.feed.String()
	switch {
	case k.feed == Tag:
		name += "=" + k.subject[1:]
	case k.subject != "":
		name += "=" + k.subject
	}
	name += k.audience.label()
	if k.cursor != "" {
		return fmt.Sprintf("%s size=%d cursor=%.12s…", name, k.size, k.cursor)
	}
	return fmt.Sprintf("%s size=%d page=%d", name, k.size, k.page)
}
