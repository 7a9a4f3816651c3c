package write

import (
	"cmp"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// postEvent is a post that is made (before is nil), changed, or deleted (after is nil). Unless the
// post is new, its counts must have been loaded.
type postEvent struct {
	before, after *model.Post
	body          body
	// oldBody is the text that goes, if its images are to be renewed.
	oldBody string
	// active is the [model.Counts.Active] of a post that is imported.
	active int64
}

func (e postEvent) derive(s *state) {
	p := cmp.Or(e.after, e.before)
	counts := model.Counts{Active: e.active}
	if e.before != nil {
		counts, _ = s.Counts.Get(p.ID)
	} else if e.active != 0 {
		s.setCounts(p.ID, model.Counts{}, counts)
	}
	head, loaded, _ := s.Heads.Peek(p.ID)
	e.saveRows(s, p, counts)
	s.moveEntries(e.before.Places(counts.Active), e.after.Places(counts.Active))
	s.addTotals(p.Author, e.after.Totals(counts).Minus(e.before.Totals(counts)))

	if !s.noImages {
		s.renewImages(p.Author, e.images())
	}

	// A node may have cached even that there is no such post.
	s.Emit(model.PostChanged(p.ID)...)
	if s.actor != nil {
		author := ifElse(loaded, head.By.ID, s.actor.ID)
		s.record(model.Event{Type: e.eventType(), Post: p.ID, Author: author, Space: s.spaceID(p.Space)})
	}
}

// images returns the keys of those that the post names, or has stopped naming.
func (e postEvent) images() []string {
	keys := slices.Clip(e.body.images)
	if e.before != nil {
		keys = append(keys, e.before.UploadKeys(e.oldBody)...)
	}
	if e.after != nil {
		keys = append(keys, e.after.UploadKeys("")...)
	}
	return keys
}

func (e postEvent) saveRows(s *state, p *model.Post, counts model.Counts) {
	if e.after == nil {
		s.Posts.Delete(p.ID)
		s.Bodies.Delete(p.ID)
		s.Heads.Delete(p.ID)
		s.setCounts(p.ID, counts, model.Counts{})
		s.Deleted.Put(p.ID, store.Deletion{Post: p.ID, Author: p.Author})
		s.Purges.Put(p.ID, store.Purge{Post: p.ID, Num: p.Num, Author: p.Author})
		return
	}
	if e.before == nil {
		s.Posts.AssumeAbsent(p.ID)
	} else if head, loaded, _ := s.Heads.Peek(p.ID); loaded {
		head.Access, head.Lock = p.Access, p.Lock
		s.Heads.Put(p.ID, head)
	}
	s.Posts.Put(p.ID, *p)
	switch {
	case e.body.content != "":
		if e.before == nil {
			s.Bodies.AssumeAbsent(p.ID)
		}
		s.Bodies.Put(p.ID, e.body.content)
	case e.body.given && e.before != nil:
		s.Bodies.Delete(p.ID)
	}
}

func (e postEvent) eventType() model.EventType {
	switch {
	case e.after == nil:
		return model.PostDeleted
	case (e.before == nil || e.before.Draft) && !e.after.Draft:
		return model.PostPublished
	case e.before == nil:
		return model.PostCreated
	case e.before.TakenDown != e.after.TakenDown:
		return ifElse(e.after.TakenDown, model.PostTakenDown, model.PostRestored)
	default:
		return model.PostUpdated
	}
}

// removePosts stops at a megabyte of text, which takes as long to delete as many short posts.
func removePosts(entries []model.Entry) *command {
	cmd := forEach(entries, func(s *state, e model.Entry) {
		s.Posts.Want(e.ID)
		s.Counts.Want(e.ID)
	}, nil)
	cmd.decide = func(s *state) (events []event, _ error) {
		var bytes int64
		for _, entry := range entries {
			if p, found := s.Posts.Get(entry.ID); found && bytes < chunkBytes {
				events, bytes = append(events, postEvent{before: &p}), bytes+p.BodySize
			}
		}
		return events, nil
	}
	return cmd
}
