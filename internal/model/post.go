// Package model holds tierfeed's domain: its records, their limits and who may see what. It does no I/O.
package model

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

// Post is everything about a post but its body and counts. Times are Unix microseconds.
type Post struct {
	ID int64
	// Num is dense, from 1 in order of creation, so that sets of things make small bitmaps.
	Num int64
	Access
	// Revision rises with every change to the post or its body.
	Revision int64
	// AccessRevision is the Revision at which Access last changed.
	AccessRevision int64
	Title          string
	Description    string
	Tags           []string
	// Images are in stored form: see [Links].
	Images []string
	// Custom is a compact JSON object, or empty.
	Custom     string
	Pinned     bool
	CreateTime int64
	Lock       Lock
	// EditTime is when its text, tags or images last changed after it was published, or zero.
	EditTime int64
	// BodySize is in bytes.
	BodySize int64
	Extras
}

// Lock says who has closed a post to comments. The numbers are stored.
type Lock uint8

const (
	Unlocked Lock = iota
	LockedByAuthor
	LockedByModerator
)

// Extras are what few posts and comments have. They share one column, as JSON.
type Extras struct {
	// Mentions are users' numbers.
	Mentions []int64 `json:"mentions,omitzero"`
	// PinTime is when a moderator pinned the post, or zero.
	PinTime int64 `json:"pinTime,omitzero"`
	// Takedown is zero unless the thing is taken down. Earlier releases noted nothing even then.
	Takedown Takedown `json:"takedown,omitzero"`
}

// Takedown says when and why a thing was taken down.
type Takedown struct {
	Time   int64  `json:"time,omitzero"`
	Reason string `json:"reason,omitzero"`
	// Space is that of a comment's post at the time.
	Space int64 `json:"space,omitzero"`
}

// Places returns the post's places, given its [Counts.Active]. Nil has none.
func (p *Post) Places(active int64) []Place {
	if p == nil {
		return nil
	}
	places, entry := make([]Place, 0, 2+len(p.Tags)), Entry{Rank: p.PublishTime, ID: p.ID, Mark: p.Mark()}
	if p.Space != 0 {
		places = append(places, Place{SpacePostList(p.Space), Entry{Rank: p.CreateTime, ID: p.ID}})
	}
	if p.TakenDown {
		places = appendScoped(places, TakedownList, p.Space, Entry{Rank: cmp.Or(p.Takedown.Time, p.CreateTime), ID: p.ID})
	}
	if p.Draft {
		entry.Rank = p.CreateTime
		return append(places, Place{DraftList(p.Author), entry})
	}
	places = append(places, Place{AuthorList(p.Author), entry})
	if p.Pinned {
		places = append(places, Place{PinnedList(p.Author), entry})
	}
	if !p.Listed() {
		return places
	}
	for _, tag := range p.Tags {
		if place := (Place{TagList(tag), entry}); !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	if p.PinTime != 0 {
		places = append(places, Place{FeaturedList(p.Space), Entry{Rank: p.PinTime, ID: p.ID, Mark: entry.Mark}})
	}
	return p.AppendFeedPlaces(places, p.ID, active)
}

// AppendFeedPlaces appends the places of a post that change when it gets a comment. Only a post with
// comments is in an [ActiveList]. Its entry in the [FeedList] then has [MarkCommented], so that a reader
// who sorts by activity can merge the two lists without meeting it twice.
func (a Access) AppendFeedPlaces(places []Place, id, active int64) []Place {
	if !a.Listed() {
		return places
	}
	entry := Entry{Rank: a.PublishTime, ID: id, Mark: a.Mark()}
	if active > a.PublishTime {
		places = appendScoped(places, ActiveList, a.Space, Entry{Rank: active, ID: id, Mark: entry.Mark})
		entry.Mark |= MarkCommented
	}
	return appendScoped(places, FeedList, a.Space, entry)
}

// Body is a post's Markdown. It carries its own Access, so that text is never judged by the
// visibility of an older revision.
type Body struct {
	Access
	Revision int64
	Content  string
}

// ParseID reads the id of a post, a comment or a report. The field is named in the error.
func ParseID(field, text string) (int64, error) {
	id, err := strconv.ParseUint(text, 10, 63)
	if err != nil || id == 0 {
		return 0, Invalid(ReasonInvalid, field, "%s must be an id: a whole number from 1 to 9223372036854775807", field)
	}
	return int64(id), nil
}

// FormatTime writes Unix microseconds as RFC 3339 in UTC.
func FormatTime(micros int64) string {
	return time.UnixMicro(micros).UTC().Format(time.RFC3339Nano)
}
