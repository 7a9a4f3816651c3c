// Package jsonl writes records as the JSON Lines that an import reads.
package jsonl

import (
	"cmp"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// Encoder writes a record as one line, leaving out what the import takes as the default.
type Encoder struct {
	text []byte
	err  error
}

// Line gives a record's line, which is valid until the next call.
func (e *Encoder) Line(r *store.Record) ([]byte, error) {
	e.text = append(append(append(e.text[:0], `{"type":"`...), r.Kind.String()...), '"')
	switch r.Kind {
	case store.KindUser:
		e.string("id", r.User)
		e.profile(r.Profile)
	case store.KindPost:
		e.id("id", r.PostID)
		e.string("author", r.User)
		e.post(r)
	case store.KindComment:
		e.comment(r)
	case store.KindSpace:
		e.space(r.Space, r.Settings)
	case store.KindMember:
		e.string("space", r.Space)
		e.string("user", r.User)
		e.string("role", r.Role.String())
		e.time("time", r.Time)
	case store.KindDeletion:
		e.id("post", r.PostID)
		e.string("author", r.User)
	case store.KindSuspension:
		e.string("user", r.User)
	case store.KindErasure:
		e.string("user", r.User)
		e.string("hash", r.Text)
		e.time("time", r.Time)
		e.flag("returned", r.Returned)
		e.flag("suspended", r.Suspended)
	case store.KindImage:
		e.string("key", r.Upload.Key)
		e.string("user", r.User)
		e.id("post", r.PostID)
		e.string("contentType", r.Upload.ContentType)
		e.raw("size", strconv.FormatInt(r.Upload.Size, 10))
		e.string("sha256", r.Upload.SHA256)
	case store.KindLike, store.KindFav, store.KindReaction:
		e.about(r, "kind")
	case store.KindTakedown:
		e.about(r, "reason")
	case store.KindReport:
		e.report(r)
	case store.KindAudit:
		e.act(r)
	case store.KindFollow, store.KindBlock:
		e.relation(r)
	}
	e.text = append(e.text, "}\n"...)
	return e.text, e.err
}

// Copy is a report's copy of a text. It converts to and from [model.Text].
type Copy struct {
	Title       string `json:"title,omitzero"`
	Description string `json:"description,omitzero"`
	Content     string `json:"content,omitzero"`
}

// TagText is the tagJson of a user with these tags.
func TagText(tags []string) string {
	text, _ := json.Marshal(tags) // Only invalid UTF-8 fails, and the caller refuses that.
	return string(text)
}

// about writes what a user did to a post or a comment. textName is the field of the record's Text.
func (e *Encoder) about(r *store.Record, textName string) {
	e.id("post", r.PostID)
	e.id("comment", r.CommentID)
	e.string("user", r.User)
	e.string(textName, r.Text)
	e.time("time", r.Time)
}

func (e *Encoder) relation(r *store.Record) {
	e.string("user", r.User)
	e.string("target", r.Target)
	e.time("time", r.Time)
	if r.Kind == store.KindFollow {
		e.raw("approved", strconv.FormatBool(r.State == model.Approved))
		e.raw("requested", strconv.FormatBool(r.State == model.Requested))
	}
}

func (e *Encoder) space(id string, s *model.Space) {
	e.string("id", id)
	// Only the default name, which is the id, can lack a visible character.
	if model.HasVisible(s.Name) {
		e.string("name", s.Name)
	}
	e.string("description", s.Description)
	e.string("read", s.Read.Audience())
	e.string("write", s.Write.Audience())
	e.raw("custom", s.Custom)
}

func (e *Encoder) comment(r *store.Record) {
	e.id("id", r.CommentID)
	e.id("post", r.PostID)
	e.string("author", r.User)
	e.string("content", r.Text)
	e.id("replyTo", r.Comment.ReplyTo)
	if r.Comment.State == model.CommentGone {
		e.string("status", "deleted")
	}
	e.time("createTime", r.Time)
	e.optionalTime("editTime", r.Comment.EditTime)
	e.list("mentions", r.Mentions, asItIs)
	e.raw("custom", r.Comment.Custom)
}

func (e *Encoder) report(r *store.Record) {
	e.about(r, "reason")
	if r.Report.ID != r.Time {
		e.id("id", r.Report.ID)
	}
	if r.Report.Closed != 0 {
		e.string("status", "closed")
		e.time("closeTime", r.Report.Closed)
	}
	e.string("author", r.Target)
	e.string("space", r.Space)
	e.reportCopy("copy", r.Report.Copy)
	e.reportCopy("laterCopy", r.Report.LaterCopy)
}

func (e *Encoder) reportCopy(name string, text *model.Text) {
	if text != nil {
		encoded, err := json.Marshal((*Copy)(text))
		e.raw(name, string(encoded))
		e.err = cmp.Or(e.err, err)
	}
}

func (e *Encoder) act(r *store.Record) {
	e.string("action", string(r.Act.Action))
	e.time("time", r.Time)
	e.string("actor", r.User)
	e.string("user", r.Target)
	e.string("hash", r.Act.UserHash)
	e.id("post", r.PostID)
	e.id("comment", r.CommentID)
	e.string("space", r.Space)
	e.string("reason", r.Text)
}

func (e *Encoder) profile(p *model.Profile) {
	if p == nil {
		return
	}
	// Even an empty nickname is written, since a missing one would become the id.
	e.key("nickname")
	e.quoted(p.Nickname)
	e.string("avatar", model.Links{}.Resolve(p.Avatar))
	e.string("bio", p.Bio)
	// A tagJson reads back as it was written, down to its spaces.
	var tags []string
	if json.Unmarshal([]byte(p.TagJSON), &tags) == nil && TagText(tags) == p.TagJSON {
		e.raw("tags", p.TagJSON)
	} else {
		e.string("tagJson", p.TagJSON)
	}
	e.flag("approveFollows", p.ApproveFollows)
}

func (e *Encoder) post(r *store.Record) {
	p := r.Post
	e.string("title", p.Title)
	e.string("description", p.Description)
	e.string("content", r.Text)
	e.list("tags", p.Tags, asItIs)
	// Our own images are written root-relative, which any site takes for its own.
	e.list("imgUrls", p.Images, model.Links{}.Resolve)
	e.string("visible", p.Visible.String())
	e.flag("isTop", p.Pinned)
	if p.Draft {
		e.string("status", "draft")
		e.time("createTime", r.Time)
	} else {
		e.time("publishTime", r.Time)
	}
	e.raw("custom", p.Custom)
	e.optionalTime("editTime", p.EditTime)
	// An edit from an old version must still be noticed after a move.
	if p.Revision > 1 {
		e.raw("revision", strconv.FormatInt(p.Revision, 10))
	}
	e.string("space", r.Space)
	e.flag("locked", p.Lock != model.Unlocked)
	if p.Lock == model.LockedByModerator {
		e.string("lockedBy", "moderator")
	}
	e.optionalTime("pinTime", p.PinTime)
	e.optionalTime("activityTime", r.Active)
	e.list("mentions", r.Mentions, asItIs)
}

func (e *Encoder) key(name string) {
	e.text = append(append(append(e.text, `,"`...), name...), `":`...)
}

func (e *Encoder) quoted(text string) {
	var err error
	if e.text, err = jsontext.AppendQuote(e.text, text); err != nil {
		e.err = err
	}
}

func (e *Encoder) string(name, text string) {
	if text != "" {
		e.key(name)
		e.quoted(text)
	}
}

func (e *Encoder) raw(name, text string) {
	if text != "" {
		e.key(name)
		e.text = append(e.text, text...)
	}
}

func (e *Encoder) flag(name string, on bool) {
	if on {
		e.raw(name, "true")
	}
}

func (e *Encoder) id(name string, id int64) {
	if id != 0 {
		e.key(name)
		e.text = append(strconv.AppendInt(append(e.text, '"'), id, 10), '"')
	}
}

func (e *Encoder) time(name string, micros int64) {
	if micros != store.Untimed {
		e.string(name, model.FormatTime(micros))
	}
}

func (e *Encoder) optionalTime(name string, micros int64) {
	if micros != 0 {
		e.time(name, micros)
	}
}

func asItIs(item string) string { return item }

func (e *Encoder) list(name string, items []string, show func(string) string) {
	if len(items) == 0 {
		return
	}
	e.key(name)
	separator := byte('[')
	for _, item := range items {
		e.text, separator = append(e.text, separator), ','
		e.quoted(show(item))
	}
	e.text = append(e.text, ']')
}
