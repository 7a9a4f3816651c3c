package feed

import (
	"fmt"
	"strings"

	"github.com/tierfeed/tierfeed/internal/post"
)

const (
	// DefaultSize is the size of a page that names none.
	DefaultSize = 20
	// MaxSize is what a larger size is clamped to.
	MaxSize = 50
	// MaxDepth bounds page × size.
	MaxDepth = 10_000
	// MaxBatch is the most ids in a batch.
	MaxBatch = 100
)

// Query asks for a page of a feed. Its strings may be views of a request's buffer.
type Query struct {
	Feed Feed
	// Subject is the tag or the author's id.
	Subject string
	Size    int
	// At most one of these is set. None asks for the first page.
	Page          int
	Cursor, Since string
}

// pageKey is a query in its one spelling, and whose page it is.
type pageKey struct {
	// subject is a tag's list, or an author's id.
	subject string
	// cursor is a since cursor if since is set.
	cursor string
	// viewer is zero for a page that all share.
	viewer int64
	page   int32
	size   uint8
	feed   Feed
	since  bool
	admin  bool
}

func (q *Query) key() (pageKey, error) {
	key := pageKey{subject: q.Subject, cursor: q.Cursor, size: uint8(ClampSize(q.Size)), feed: q.Feed}
	switch {
	case q.Page != 0 && (q.Cursor != "" || q.Since != ""), q.Cursor != "" && q.Since != "":
		return key, post.Invalid("give only one of page, cursor and since")
	case q.Since != "" && q.Feed == Hot:
		return key, post.Invalid("since works only on lists that are newest first, and sort=hot is not")
	case q.Since != "":
		key.cursor, key.since = q.Since, true
	case q.Page < 0:
		return key, post.Invalid("page counts from 1")
	case q.Page > MaxDepth || q.Page*int(key.size) > MaxDepth:
		return key, post.Invalid("page × size must not pass %d: go deeper with cursor, from an answer's nextCursor", MaxDepth)
	case q.Cursor == "":
		key.page = int32(max(q.Page, 1))
	}
	switch q.Feed {
	case Tag:
		if err := post.CheckTag("tag", q.Subject); err != nil {
			return key, err
		}
		key.subject = string(post.TagList(q.Subject))
	case Author:
		return key, post.CheckUserID("author", q.Subject)
	default:
	}
	return key, nil
}

// ClampSize brings a page's size within its limits.
func ClampSize(size int) int { return min(max(size, 1), MaxSize) }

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
	if k.viewer != 0 {
		name += fmt.Sprintf(" viewer=%d", k.viewer)
	}
	if k.cursor != "" {
		return fmt.Sprintf("%s size=%d cursor=%.12s…", name, k.size, k.cursor)
	}
	return fmt.Sprintf("%s size=%d page=%d", name, k.size, k.page)
}
