package write

import (
	"cmp"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

func (c *importChunk) mayBeTaken(id int64) bool { return c.firstTaken != 0 && id >= c.firstTaken }

func (c *importChunk) wantPost(r *store.Record, author, _ store.User) {
	if c.mayBeTaken(r.PostID) {
		c.Heads.Want(r.PostID)
		c.Deleted.Want(r.PostID)
	}
	if r.Post == nil {
		return
	}
	if r.Post.Pinned {
		c.Totals.Want(author.Num)
	}
	if space := c.wantSpaceOf(r); r.Post.PinTime != 0 {
		c.ListSizes.Want(model.FeaturedList(space))
	}
	c.wantMentioned(r)
}

// skipTaken skips a post id that is in use, or was.
func (c *importChunk) skipTaken(id int64) Outcome {
	if !c.mayBeTaken(id) {
		return Added
	}
	_, deleted := c.Deleted.Get(id)
	_, present := c.Heads.Get(id)
	return cmp.Or(outcomeIf(deleted, SkippedDeleted), outcomeIf(present, SkippedPresent))
}

// addPost takes posts with distinct ids. The quota doesn't apply, so that any site's export fits.
func (c *importChunk) addPost(r *store.Record) Outcome {
	author, p := c.user(r.User), r.Post
	space, noSpace := c.spaceOf(r)
	outcome := cmp.Or(c.skipErased(author), c.skipTaken(r.PostID), noSpace)
	if outcome != Added {
		return outcome
	}
	p.ID, p.Num, p.Author, p.CreateTime = r.PostID, c.nextThingNum(), c.ensureUser(author).Num, r.Time
	p.Revision, p.BodySize, p.Mentions = max(p.Revision, 1), int64(len(r.Text)), c.mentionsOf(r)
	p.Space, p.Uncounted = space.Num, space.Closed()
	if r.Time == store.Untimed {
		p.CreateTime = c.nextTime()
	}
	if !p.Draft {
		p.PublishTime = p.CreateTime
		if p.Pinned && c.atPinLimit(p.Author) {
			p.Pinned, outcome = false, AddedUnpinned
		}
	}
	if p.TakenDown {
		p.PinTime = 0
		c.tally[store.KindTakedown][Added]++
	}
	if p.PinTime != 0 && c.listSize(model.FeaturedList(p.Space)) >= model.MaxPinned {
		p.PinTime, outcome = 0, AddedUnfeatured
	}
	text := body{given: true, content: r.Text}
	if !c.noImages {
		text = newBody(&r.Text)
	}
	postEvent{after: p, body: text, active: r.Active}.derive(c.state)
	return outcome
}

func (c *importChunk) wantMentioned(r *store.Record) {
	for _, id := range r.Mentions {
		c.want(id)
	}
}

func (c *importChunk) mentionsOf(r *store.Record) []int64 {
	return c.userNums(slices.DeleteFunc(r.Mentions, func(id string) bool { return c.ensureUserUnlessErased(id) == 0 }))
}

func (c *importChunk) addDeletion(r *store.Record) Outcome {
	if _, repeated, _ := c.Deleted.Peek(r.PostID); repeated || c.skipTaken(r.PostID) != Added {
		return SkippedPresent
	}
	c.Deleted.Put(r.PostID, store.Deletion{Post: r.PostID, Author: c.ensureUserUnlessErased(r.User)})
	return Added
}

func (c *importChunk) wantImage(r *store.Record, owner, _ store.User) {
	c.Heads.Want(r.PostID)
	c.Uploads.Want(r.Upload.Key)
	c.Totals.Want(owner.Num)
}

func (c *importChunk) addImage(r *store.Record) Outcome {
	owner, upload := c.user(r.User), store.Upload{Upload: *r.Upload, State: store.UploadImage}
	_, present := c.Uploads.Get(upload.Key)
	_, noPost := c.head(r.PostID)
	outcome := cmp.Or(c.skipErased(owner), outcomeIf(r.PostID != 0 && noPost != nil, SkippedDeleted), outcomeIf(present, SkippedPresent),
		outcomeIf(c.totals(owner.Num).UploadBytes+upload.Size > model.MaxUploadBytes, SkippedLimit))
	if outcome == Added {
		upload.Owner, upload.Post = c.ensureUser(owner).Num, r.PostID
		c.newUpload(upload, "").derive(c.state)
	}
	return outcome
}
