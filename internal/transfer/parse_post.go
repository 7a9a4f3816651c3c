package transfer

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

func (p parser) post(r *row, record *store.Record) {
	record.PostID, record.User, record.Text = r.id(fieldID), r.userID(fieldAuthor), r.text(fieldContent)
	record.Space, record.Mentions, record.Active = r.spaceID(fieldSpace), r.userIDs(fieldMentions), r.optionalTime(fieldActivityTime, p.latest)
	title, description := r.text(fieldTitle), r.text(fieldDescription)
	tags, images, pinned, visible := r.list(fieldTags), r.list(fieldImages), r.flag(fieldPinned), model.Public
	fields := model.Fields{
		Title: &title, Description: &description, Content: &record.Text, Tags: &tags, Images: &images, Pinned: &pinned, Visible: &visible,
		Custom: r.custom(), Mentions: &record.Mentions,
	}
	if r.has(fieldVisible) {
		var err error
		if visible, err = model.ParseVisibility(r.keyword(fieldVisible)); err != nil {
			r.check(fmt.Errorf("%w, not %s", err, quote(r.values[fieldVisible].text)))
		}
	}
	r.check(fields.Check())
	if r.err != nil {
		return
	}
	record.Post = &model.Post{}
	fields.Apply(record.Post, p.links)
	// A post that was stored with untrimmed or repeated tags must move between databases unchanged.
	record.Post.Tags = tags
	p.postState(r, record.Post)

	// Either time stands in for the other.
	wanted, other := r.time(fieldPublishTime, p.latest), r.time(fieldCreateTime, p.latest)
	if record.Post.Draft {
		wanted, other = other, wanted
	}
	record.Time = wanted
	if wanted == store.Untimed {
		record.Time = other
	}
}

// postState reads the parts of a post that are not among [model.Fields].
func (p parser) postState(r *row, post *model.Post) {
	const draft, takenDown = 1, 2
	status := r.choice(fieldStatus, "published", "draft", "taken_down")
	post.Draft, post.TakenDown = status == draft, status == takenDown
	r.check(post.CheckTitled())

	post.EditTime, post.PinTime = r.optionalTime(fieldEditTime, p.latest), r.optionalTime(fieldPinTime, p.latest)
	if post.PinTime != 0 && (post.Draft || post.Visible != model.Public) {
		r.refuse(fieldPinTime, "but a moderator can pin only a published, public post")
	}
	if r.has(fieldRevision) {
		revision, err := strconv.ParseUint(r.values[fieldRevision].text, 10, 52)
		post.Revision = int64(revision)
		if err != nil {
			r.refuse(fieldRevision, "but must be a whole number")
		}
	}
	if r.flag(fieldLocked) {
		post.Lock = model.LockedByAuthor + model.Lock(r.choice(fieldLockedBy, "author", "moderator"))
	} else if r.has(fieldLockedBy) {
		r.refuse(fieldLockedBy, "but locked is not true")
	}
}

func (p parser) comment(r *row, record *store.Record) {
	record.CommentID, record.PostID, record.Time = r.id(fieldID), r.id(fieldPost), r.time(fieldCreateTime, p.latest)
	// The choices are in the order of their states.
	comment := &model.Comment{ReplyTo: r.optionalID(fieldReplyTo), State: model.CommentState(r.choice(fieldStatus, "published", "taken_down", "deleted"))}
	record.Comment = comment
	if comment.State == model.CommentGone {
		record.User = r.optionalUserID(fieldAuthor)
		return
	}
	record.User, record.Text, record.Mentions = r.userID(fieldAuthor), r.text(fieldContent), r.userIDs(fieldMentions)
	if !model.HasVisible(record.Text) {
		r.check(errors.New("content is required for a comment that is not deleted, and needs a visible character"))
	}
	fields := model.CommentFields{Content: &record.Text, Custom: r.custom(), Mentions: &record.Mentions}
	r.check(fields.Check())
	if r.err == nil {
		fields.Apply(comment)
	}
	comment.EditTime = r.optionalTime(fieldEditTime, p.latest)
}
