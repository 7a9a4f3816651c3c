package transfer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tierfeed/tierfeed/internal/blob"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/internal/transfer/jsonl"
)

// parser turns rows into records that are within every limit.
type parser struct {
	links model.Links
	// latest is the last time that is not in the future.
	latest int64
}

func (p parser) record(r *row) (store.Record, error) {
	record := store.Record{Kind: r.kind}
	switch r.kind {
	case store.KindUser:
		p.user(r, &record)
	case store.KindPost:
		p.post(r, &record)
	case store.KindComment:
		p.comment(r, &record)
	case store.KindImage:
		image(r, &record)
	case store.KindSpace:
		space(r, &record)
	case store.KindMember:
		p.member(r, &record)
	case store.KindLike, store.KindFav, store.KindReaction:
		p.reaction(r, &record)
	case store.KindFollow, store.KindBlock:
		p.relation(r, &record)
	case store.KindReport:
		p.report(r, &record)
	case store.KindTakedown:
		thing(r, &record)
		record.Text, record.Time = r.reason(model.MaxReason), r.time(fieldTime, p.latest)
	case store.KindAudit:
		p.act(r, &record)
	case store.KindDeletion:
		record.PostID, record.User = r.id(fieldPost), r.optionalUserID(fieldAuthor)
	case store.KindSuspension:
		record.User = r.userID(fieldUser)
	case store.KindErasure:
		p.erasure(r, &record)
	}
	return record, r.err
}

// thing reads the post or the comment that a record is about.
func thing(r *row, record *store.Record) {
	record.PostID, record.CommentID = r.optionalID(fieldPost), r.optionalID(fieldComment)
	if !r.has(fieldComment) {
		r.require(fieldPost)
	}
}

func (p parser) reaction(r *row, record *store.Record) {
	thing(r, record)
	record.User, record.Time = r.userID(fieldUser), r.time(fieldTime, p.latest)
	if r.kind != store.KindReaction || !r.require(fieldKind) {
		return
	}
	name := r.scalar(fieldKind)
	if word := r.keyword(fieldKind); word == "like" || word == "fav" {
		name = word
	}
	r.check(model.CheckKindName("kind", name))
	record.SetReaction(name)
	if record.Kind == store.KindFav && record.CommentID != 0 {
		r.refuse(fieldKind, "but only a post can be faved")
	}
}

func (p parser) relation(r *row, record *store.Record) {
	record.User, record.Target, record.Time = r.userID(fieldUser), r.userID(fieldTarget), r.time(fieldTime, p.latest)
	switch approved, requested := r.flag(fieldApproved), r.flag(fieldRequested); {
	case record.User == record.Target:
		r.check(fmt.Errorf("a user can't %s themselves", r.kind))
	case approved && requested:
		r.check(errors.New("a follow is approved or requested, not both"))
	case requested:
		record.State = model.Requested
	case !approved && r.has(fieldApproved):
		record.State = model.Unapproved
	}
}

func space(r *row, record *store.Record) {
	r.require(fieldID)
	record.Space = r.textID(fieldID, model.CheckSpaceID)
	fields := model.SpaceFields{Description: new(r.text(fieldDescription)), Custom: r.custom()}
	if r.has(fieldName) {
		fields.Name = new(r.text(fieldName))
	}
	if r.has(fieldRead) {
		fields.Read = new(r.keyword(fieldRead))
	}
	if r.has(fieldWrite) {
		fields.Write = new(r.keyword(fieldWrite))
	}
	r.check(fields.Check())
	if r.err == nil {
		settings, err := fields.New(record.Space)
		record.Settings = &settings
		r.check(err)
	}
}

func (p parser) member(r *row, record *store.Record) {
	r.require(fieldSpace)
	record.Space, record.User, record.Time = r.textID(fieldSpace, model.CheckSpaceID), r.userID(fieldUser), r.time(fieldTime, p.latest)
	record.Role = model.SpaceMember + model.Role(r.choice(fieldRole, model.SpaceMember.String(), model.SpaceModerator.String()))
}

func (p parser) erasure(r *row, record *store.Record) {
	record.Time, record.Returned, record.Suspended = r.time(fieldTime, p.latest), r.flag(fieldReturned), r.flag(fieldSuspended)
	if record.Returned {
		r.require(fieldTime)
	}
	record.Text = erasureHash(r)
	switch {
	case record.Text == "":
		record.User = r.userID(fieldUser)
	case r.has(fieldUser) || record.Returned:
		r.check(errors.New("an erasure with a hash has neither user nor returned"))
	}
}

func erasureHash(r *row) string {
	hash := r.text(fieldHash)
	if hash != "" && model.SaltOf(hash) == "" {
		r.refuse(fieldHash, "but must be as an export wrote it: a salt, a colon and 64 lower-case hex digits")
	}
	return hash
}

func (p parser) user(r *row, record *store.Record) {
	record.User = r.userID(fieldID)
	if !r.has(fieldNickname) && !r.has(fieldAvatar) && !r.has(fieldBio) && !r.has(fieldTags) && !r.has(fieldTagJSON) && !r.has(fieldApproveFollows) {
		return
	}
	nickname, avatar, bio, tagJSON := r.text(fieldNickname), r.text(fieldAvatar), r.text(fieldBio), r.text(fieldTagJSON)
	if !r.has(fieldNickname) {
		nickname = model.Nickname(record.User)
	}
	if r.has(fieldTags) {
		if r.has(fieldTagJSON) {
			r.check(errors.New("a user has tags or tagJson, not both"))
		}
		tags := r.list(fieldTags)
		r.check(model.CheckTags("tags", tags))
		tagJSON = jsonl.TagText(tags)
	}
	fields := model.ProfileFields{Nickname: &nickname, Avatar: &avatar, Bio: &bio, TagJSON: &tagJSON, ApproveFollows: new(r.flag(fieldApproveFollows))}
	r.check(fields.Check())
	record.Profile = &model.Profile{}
	fields.Apply(record.Profile, p.links)
}

func image(r *row, record *store.Record) {
	record.User, record.PostID = r.userID(fieldUser), r.optionalID(fieldPost)
	upload := &model.Upload{Key: r.text(fieldKey), ContentType: r.text(fieldContentType), SHA256: r.text(fieldSHA256)}
	switch {
	case !model.ValidUploadKey(upload.Key):
		r.refuse(fieldKey, "but must be 32 lower-case hex digits")
	case !blob.IsImage(upload.ContentType):
		r.refuse(fieldContentType, "but must be image/png, image/jpeg, image/gif or image/webp")
	case len(upload.SHA256) != 64 || strings.Trim(upload.SHA256, "0123456789abcdef") != "":
		r.refuse(fieldSHA256, "but must be 64 lower-case hex digits")
	}
	upload.Size = r.size(fieldSize)
	record.Upload = upload
}
