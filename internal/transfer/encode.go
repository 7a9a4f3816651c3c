package transfer

import (
	"cmp"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// encoder writes a record as one line, leaving out what the import takes as the default.
type encoder struct {
	text []byte
	err  error
}

func (e *encoder) record(r *store.Record) {
	e.text = append(append(append(e.text[:0], `{"type":"`...), r.Kind.String()...), '"')
	switch r.Kind {
	case store.KindUser:
		e.string(fieldID, r.User)
		e.profile(r.Profile)
	case store.KindPost:
		e.id(fieldID, r.PostID)
		e.string(fieldAuthor, r.User)
		e.post(r)
	case store.KindComment:
		e.comment(r)
	case store.KindSpace:
		e.space(r.Space, r.Settings)
	case store.KindMember:
		e.string(fieldSpace, r.Space)
		e.string(fieldUser, r.User)
		e.string(fieldRole, r.Role.String())
		e.time(fieldTime, r.Time)
	case store.KindDeletion:
		e.id(fieldPost, r.PostID)
		e.string(fieldAuthor, r.User)
	case store.KindSuspension:
		e.string(fieldUser, r.User)
	case store.KindErasure:
		e.string(fieldUser, r.User)
		e.string(fieldHash, r.Text)
		e.time(fieldTime, r.Time)
		e.flag(fieldReturned, r.Returned)
		e.flag(fieldSuspended, r.Suspended)
	case store.KindImage:
		e.string(fieldKey, r.Upload.Key)
		e.string(fieldUser, r.User)
		e.id(fieldPost, r.PostID)
		e.string(fieldContentType, r.Upload.ContentType)
		e.raw(fieldSize, strconv.FormatInt(r.Upload.Size, 10))
		e.string(fieldSHA256, r.Upload.SHA256)
	case store.KindLike, store.KindFav, store.KindReaction:
		e.about(r, fieldKind)
	case store.KindTakedown:
		e.about(r, fieldReason)
	case store.KindReport:
		e.report(r)
	case store.KindAudit:
		e.act(r)
	case store.KindFollow, store.KindBlock:
		e.relation(r)
	}
	e.text = append(e.text, "}\n"...)
}

// about writes what a user did to a post or a comment. The record's Text is the field text.
func (e *encoder) about(r *store.Record, text field) {
	e.id(fieldPost, r.PostID)
	e.id(fieldComment, r.CommentID)
	e.string(fieldUser, r.User)
	e.string(text, r.Text)
	e.time(fieldTime, r.Time)
}

func (e *encoder) relation(r *store.Record) {
	e.string(fieldUser, r.User)
	e.string(fieldTarget, r.Target)
	if e.time(fieldTime, r.Time); r.Kind == store.KindFollow {
		e.raw(fieldApproved, strconv.FormatBool(r.State == model.Approved))
		e.raw(fieldRequested, strconv.FormatBool(r.State == model.Requested))
	}
}

func (e *encoder) space(id string, s *model.Space) {
	e.string(fieldID, id)
	// Only the default name, which is the id, can lack a visible character.
	if model.HasVisible(s.Name) {
		e.string(fieldName, s.Name)
	}
	e.string(fieldDescription, s.Description)
	e.string(fieldRead, s.Read.Audience())
	e.string(fieldWrite, s.Write.Audience())
	e.raw(fieldCustom, s.Custom)
}

func (e *encoder) comment(r *store.Record) {
	e.id(fieldID, r.CommentID)
	e.id(fieldPost, r.PostID)
	e.string(fieldAuthor, r.User)
	e.string(fieldContent, r.Text)
	if e.id(fieldReplyTo, r.Comment.ReplyTo); r.Comment.State == model.CommentGone {
		e.string(fieldStatus, "deleted")
	}
	e.time(fieldCreateTime, r.Time)
	e.optionalTime(fieldEditTime, r.Comment.EditTime)
	e.list(fieldMentions, r.Mentions, asItIs)
	e.raw(fieldCustom, r.Comment.Custom)
}

func (e *encoder) report(r *store.Record) {
	if e.about(r, fieldReason); r.Report.ID != r.Time {
		e.id(fieldID, r.Report.ID)
	}
	if r.Report.Closed != 0 {
		e.string(fieldStatus, "closed")
		e.time(fieldCloseTime, r.Report.Closed)
	}
	e.string(fieldAuthor, r.Target)
	e.string(fieldSpace, r.Space)
	e.reportCopy(fieldCopy, r.Report.Copy)
	e.reportCopy(fieldLaterCopy, r.Report.LaterCopy)
}

func (e *encoder) reportCopy(f field, text *model.Text) {
	if text != nil {
		encoded, err := json.Marshal((*reportCopy)(text))
		e.raw(f, string(encoded))
		e.err = cmp.Or(e.err, err)
	}
}

func (e *encoder) act(r *store.Record) {
	e.string(fieldAction, string(r.Act.Action))
	e.time(fieldTime, r.Time)
	e.string(fieldActor, r.User)
	e.string(fieldUser, r.Target)
	e.string(fieldHash, r.Act.UserHash)
	e.id(fieldPost, r.PostID)
	e.id(fieldComment, r.CommentID)
	e.string(fieldSpace, r.Space)
	e.string(fieldReason, r.Text)
}

func (e *encoder) profile(p *model.Profile) {
	if p == nil {
		return
	}
	// Even an empty nickname is written, since a missing one would become the id.
	e.name(fieldNickname)
	e.quoted(p.Nickname)
	e.string(fieldAvatar, model.Links{}.Resolve(p.Avatar))
	e.string(fieldBio, p.Bio)
	// A tagJson reads back as it was written, down to its spaces.
	var tags []string
	if json.Unmarshal([]byte(p.TagJSON), &tags) == nil && tagText(tags) == p.TagJSON {
		e.raw(fieldTags, p.TagJSON)
	} else {
		e.string(fieldTagJSON, p.TagJSON)
	}
	e.flag(fieldApproveFollows, p.ApproveFollows)
}

func (e *encoder) post(r *store.Record) {
	p := r.Post
	e.string(fieldTitle, p.Title)
	e.string(fieldDescription, p.Description)
	e.string(fieldContent, r.Text)
	e.list(fieldTags, p.Tags, asItIs)
	// Our own images are written root-relative, which any site takes for its own.
	e.list(fieldImages, p.Images, model.Links{}.Resolve)
	e.string(fieldVisible, p.Visible.String())
	e.flag(fieldPinned, p.Pinned)
	if p.Draft {
		e.string(fieldStatus, "draft")
		e.time(fieldCreateTime, r.Time)
	} else {
		e.time(fieldPublishTime, r.Time)
	}
	e.raw(fieldCustom, p.Custom)
	e.optionalTime(fieldEditTime, p.EditTime)
	// An edit from an old version must still be noticed after a move.
	if p.Revision > 1 {
		e.raw(fieldRevision, strconv.FormatInt(p.Revision, 10))
	}
	e.string(fieldSpace, r.Space)
	if e.flag(fieldLocked, p.Lock != model.Unlocked); p.Lock == model.LockedByModerator {
		e.string(fieldLockedBy, "moderator")
	}
	e.optionalTime(fieldPinTime, p.PinTime)
	e.optionalTime(fieldActivityTime, r.Active)
	e.list(fieldMentions, r.Mentions, asItIs)
}

func (e *encoder) name(f field) {
	e.text = append(append(append(e.text, `,"`...), f.String()...), `":`...)
}

func (e *encoder) quoted(text string) {
	var err error
	if e.text, err = jsontext.AppendQuote(e.text, text); err != nil {
		e.err = err
	}
}

func (e *encoder) string(f field, text string) {
	if text != "" {
		e.name(f)
		e.quoted(text)
	}
}

func (e *encoder) raw(f field, text string) {
	if text != "" {
		e.name(f)
		e.text = append(e.text, text...)
	}
}

func (e *encoder) flag(f field, on bool) {
	if on {
		e.raw(f, "true")
	}
}

func (e *encoder) id(f field, id int64) {
	if id != 0 {
		e.name(f)
		e.text = append(strconv.AppendInt(append(e.text, '"'), id, 10), '"')
	}
}

func (e *encoder) time(f field, micros int64) {
	if micros != store.Untimed {
		e.string(f, model.FormatTime(micros))
	}
}

func (e *encoder) optionalTime(f field, micros int64) {
	if micros != 0 {
		e.time(f, micros)
	}
}

func asItIs(item string) string { return item }

func (e *encoder) list(f field, items []string, show func(string) string) {
	if len(items) == 0 {
		return
	}
	e.name(f)
	separator := byte('[')
	for _, item := range items {
		e.text, separator = append(e.text, separator), ','
		e.quoted(show(item))
	}
	e.text = append(e.text, ']')
}
