package faulttest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// item is a post as a list, a batch or a detail shows it.
type item struct {
	ID             string    `json:"id"`
	Title          string    `json:"title"`
	Tags           []string  `json:"tags"`
	Visible        string    `json:"visible"`
	Status         string    `json:"status"`
	IsTop          bool      `json:"isTop"`
	PublishTime    time.Time `json:"publishTime"`
	AuthorID       string    `json:"authorId"`
	AuthorNickname string    `json:"authorNickname"`
	LikeCount      int       `json:"likeCount"`
	FavoriteCount  int       `json:"favoriteCount"`
	CommentCount   int       `json:"commentCount"`
	Space          string    `json:"space"`
	Liked          bool      `json:"liked"`
	Faved          bool      `json:"faved"`
	CoverImage     string    `json:"coverImage"`
	Images         []string  `json:"images"`
	ContentURL     string    `json:"contentUrl"`
}

// image is the address of the post's one image, and the signature that came with it.
func (it item) image() (plain, query string) {
	plain, query, _ = strings.Cut(it.CoverImage+strings.Join(it.Images, " "), "?")
	return plain, query
}

func (r reaction) String() string { return [...]string{"like", "fav"}[r] }

// identify goes by the title, because a post can be seen before its creator has learnt its id.
func (m *model) identify(it item) (*post, error) {
	name, _, _ := strings.Cut(it.Title, " ")
	index := slices.IndexFunc(m.posts, func(p *post) bool { return p.name == name })
	if index < 0 {
		return nil, fmt.Errorf("unknown post: %q was removed long ago, or never made", it.Title)
	}
	p := m.posts[index]
	if p.id == "" {
		p.id = it.ID
	}
	if p.id != it.ID {
		return nil, fmt.Errorf("duplicate create: %s has the ids %s and %s", p.name, p.id, it.ID)
	}
	if it.PublishTime.IsZero() {
		return p, nil
	}
	published := it.PublishTime.UnixMicro()
	if p.published == 0 {
		p.published, m.newestPublished = published, max(m.newestPublished, published)
	}
	if published != p.published || published <= p.publishedAfter {
		return nil, fmt.Errorf("wrong publish time: %s has %d, first had %d, and came after %d", p.name, published, p.published, p.publishedAfter)
	}
	return p, nil
}

// A sighting is a post in an answer, with the oldest state that explains it.
type sighting struct {
	*post
	as postState
	// imageQuery is empty if its image was shown at the plain address.
	imageQuery string
	status     string
}

func (w window) checkItem(viewer *user, it item) (sighting, error) {
	p, err := w.identify(it)
	if err != nil {
		return sighting{}, err
	}
	image, query := it.image()
	shown := sighting{post: p, imageQuery: query, status: it.Status}
	if !w.judge(p, viewer, situation.seen).yes {
		return shown, fmt.Errorf("hidden post: %s is shown", p.name)
	}
	explained := w.judge(p, viewer, func(s situation) bool {
		same := s.seen() && it.Title == p.title(s.postState) && slices.Equal(it.Tags, s.tags) && it.Visible == s.visible &&
			it.IsTop == s.pinned && it.PublishTime.IsZero() == s.draft && image == s.image && it.Space == s.space.String()
		if same {
			shown.as = s.postState
		}
		return same
	})
	if !explained.yes || !w.judge(p, viewer, func(s situation) bool { return s.status() == it.Status }).yes {
		return shown, fmt.Errorf("stale post: %s is shown as %+v, but can only be %+v", p.name, it, p.state.possible(w.floor))
	}
	for kind, flag := range []bool{like: it.Liked, fav: it.Faved} {
		if !w.holds(p, reaction(kind), viewer).allows(flag) {
			return shown, fmt.Errorf("wrong flag: %v of %s is %t", reaction(kind), p.name, flag)
		}
	}
	if it.AuthorID != p.author.name {
		return shown, fmt.Errorf("wrong author: %s is by %s, not %s", p.name, p.author, it.AuthorID)
	}
	return shown, errors.Join(w.checkNickname(p.author, it.AuthorNickname),
		w.checkCounts(viewer, p, it.LikeCount, it.FavoriteCount), w.checkCommentCount(p.name, p.comments, it.CommentCount))
}

func (w window) checkCounts(viewer *user, p *post, likes, favs int) error {
	for kind, count := range []int{like: likes, fav: favs} {
		if want := w.reactionCount(p, reaction(kind), viewer); !want.allows(count) {
			return fmt.Errorf("wrong count: %s has %d of %v, but must have %d to %d", p.name, count, reaction(kind), want.least, want.most)
		}
	}
	return nil
}

// checkFound checks whether a post that was asked for by id was there.
func (w window) checkFound(viewer *user, p *post, found bool) error {
	switch {
	case w.judge(p, viewer, situation.seen).allows(found):
		return nil
	case found:
		return fmt.Errorf("hidden post: %s is shown", p.name)
	default:
		return fmt.Errorf("lost post: %s is not found", p.name)
	}
}

func (w window) checkBatch(viewer *user, asked []*post, items []item) error {
	for _, p := range asked {
		found := len(items) > 0 && items[0].ID == p.id
		if err := w.checkFound(viewer, p, found); err != nil {
			return err
		}
		if found {
			if _, err := w.checkItem(viewer, items[0]); err != nil {
				return err
			}
			items = items[1:]
		}
	}
	if len(items) > 0 {
		return fmt.Errorf("wrong order: %q is out of place, or was not asked for", items[0].Title)
	}
	return nil
}

// checkBody checks a fetch of the address in a detail, which may show nothing older than the detail
// did. Holder is whom the address was signed for, if anyone.
func (w window) checkBody(holder *user, shown sighting, found bool, content string) error {
	if !found {
		refusable := w.judge(shown.post, holder, func(s situation) bool { return s.revision >= shown.as.revision && !s.seen() })
		if !refusable.yes && !w.erased(holder).yes {
			return fmt.Errorf("lost body: that of %s is not found", shown.name)
		}
		return nil
	}
	served := func(s situation) bool {
		return s.seen() && s.body >= shown.as.body && content == shown.content(s.postState)
	}
	if w.judge(shown.post, nil, served).yes || w.erased(holder).no && w.judge(shown.post, holder, served).yes {
		return nil
	}
	return fmt.Errorf("stale or hidden body: %q is served to %v after a detail of revision %d", content, holder, shown.as.revision)
}

// checkImage checks a fetch of an image at the address in a detail. A signature must work until the
// post or its author changes, and never for other access than the detail showed.
func (w window) checkImage(shown sighting, found bool, content string) error {
	signed := shown.imageQuery != ""
	explained := w.judge(shown.post, nil, func(s situation) bool {
		if found {
			return s.imagesOpen() || signed && s.exists() && s.visible == shown.as.visible && s.space == shown.as.space && s.status() == shown.status
		}
		// The status of a post that is taken down doesn't tell whether its author was suspended too.
		unchanged := s.revision == shown.as.revision && s.status() == shown.status && !s.takenDown()
		return s.revision >= shown.as.revision && !s.imagesOpen() && (!signed || !s.exists() || !unchanged)
	})
	if !explained.yes || found && content != imageBytes(shown.as.image) {
		return fmt.Errorf("wrong image: that of %s has found=%t and the bytes %q", shown.name, found, content)
	}
	return nil
}
