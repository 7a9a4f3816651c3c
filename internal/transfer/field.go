package transfer

import "github.com/tierfeed/tierfeed/internal/store"

// field is a name that a line of the import format may hold.
type field uint8

const (
	fieldType field = iota
	fieldID
	fieldAuthor
	fieldTitle
	fieldDescription
	fieldContent
	fieldTags
	fieldImages
	fieldVisible
	fieldPinned
	fieldStatus
	fieldPublishTime
	fieldCreateTime
	fieldCustom
	fieldPost
	fieldUser
	fieldTarget
	fieldTime
	fieldNickname
	fieldAvatar
	fieldBio
	fieldTagJSON
	fieldReason
	fieldReturned
	fieldKey
	fieldContentType
	fieldSize
	fieldSHA256
	fieldEditTime
	fieldRevision
	fieldHash
	fieldSuspended
	fieldApproveFollows
	fieldApproved
	fieldRequested
	fieldSpace
	fieldLocked
	fieldLockedBy
	fieldPinTime
	fieldActivityTime
	fieldMentions
	fieldComment
	fieldReplyTo
	fieldKind
	fieldName
	fieldRead
	fieldWrite
	fieldRole
	fieldCloseTime
	fieldCopy
	fieldLaterCopy
	fieldAction
	fieldActor
	fieldCount
	// ignored stands for a name that --ignore drops.
	ignored
)

func (f field) String() string {
	return [fieldCount]string{
		"type", "id", "author", "title", "description", "content", "tags", "imgUrls", "visible", "isTop", "status",
		"publishTime", "createTime", "custom", "post", "user", "target", "time", "nickname", "avatar", "bio", "tagJson",
		"reason", "returned", "key", "contentType", "size", "sha256", "editTime", "revision", "hash", "suspended",
		"approveFollows", "approved", "requested", "space", "locked", "lockedBy", "pinTime", "activityTime", "mentions",
		"comment", "replyTo", "kind", "name", "read", "write", "role", "closeTime", "copy", "laterCopy", "action", "actor",
	}[f]
}

// fieldsOf returns the fields that a kind of record has, besides type.
func fieldsOf(kind store.Kind) []field {
	return [store.Kinds][]field{
		store.KindUser: {fieldID, fieldNickname, fieldAvatar, fieldBio, fieldTags, fieldTagJSON, fieldApproveFollows},
		store.KindPost: {
			fieldID, fieldAuthor, fieldTitle, fieldDescription, fieldContent, fieldTags, fieldImages,
			fieldVisible, fieldPinned, fieldStatus, fieldPublishTime, fieldCreateTime, fieldCustom, fieldEditTime, fieldRevision,
			fieldSpace, fieldLocked, fieldLockedBy, fieldPinTime, fieldActivityTime, fieldMentions,
		},
		store.KindComment: {
			fieldID, fieldPost, fieldAuthor, fieldContent, fieldReplyTo, fieldStatus, fieldCreateTime, fieldEditTime, fieldMentions, fieldCustom,
		},
		store.KindReport: {
			fieldPost, fieldUser, fieldComment, fieldReason, fieldTime,
			fieldID, fieldStatus, fieldCloseTime, fieldAuthor, fieldSpace, fieldCopy, fieldLaterCopy,
		},
		store.KindSpace:      {fieldID, fieldRead, fieldWrite, fieldName, fieldDescription, fieldCustom},
		store.KindMember:     {fieldSpace, fieldUser, fieldRole, fieldTime},
		store.KindLike:       {fieldPost, fieldUser, fieldComment, fieldTime},
		store.KindFav:        {fieldPost, fieldUser, fieldTime},
		store.KindReaction:   {fieldPost, fieldUser, fieldKind, fieldComment, fieldTime},
		store.KindFollow:     {fieldUser, fieldTarget, fieldTime, fieldApproved, fieldRequested},
		store.KindBlock:      {fieldUser, fieldTarget, fieldTime},
		store.KindTakedown:   {fieldPost, fieldComment, fieldReason, fieldTime},
		store.KindAudit:      {fieldAction, fieldTime, fieldActor, fieldUser, fieldHash, fieldPost, fieldComment, fieldSpace, fieldReason},
		store.KindDeletion:   {fieldPost, fieldAuthor},
		store.KindSuspension: {fieldUser},
		store.KindErasure:    {fieldUser, fieldTime, fieldReturned, fieldHash, fieldSuspended},
		store.KindImage:      {fieldKey, fieldUser, fieldPost, fieldContentType, fieldSize, fieldSHA256},
	}[kind]
}

// keyFields returns the fields by which a table's header is found. Each record of the kind needs them.
func keyFields(kind store.Kind) []field {
	switch kind {
	case store.KindUser, store.KindSpace, store.KindTakedown, store.KindDeletion, store.KindSuspension, store.KindErasure:
		return fieldsOf(kind)[:1]
	default:
		return fieldsOf(kind)[:2]
	}
}

// standsFor returns the key field that a record need not have if it has this one, or else this one.
func (f field) standsFor(kind store.Kind) field {
	switch {
	case f == fieldHash && kind == store.KindErasure:
		return fieldUser
	case f == fieldComment:
		return fieldPost
	default:
		return f
	}
}

// holdsText reports whether any word, such as NULL, is a possible value of the field.
func (f field) holdsText(kind store.Kind) bool {
	switch f {
	case fieldAuthor, fieldTitle, fieldDescription, fieldContent, fieldTags, fieldUser, fieldTarget, fieldNickname, fieldBio, fieldReason,
		fieldSpace, fieldMentions, fieldKind, fieldName, fieldActor:
		return true
	default:
		return f == fieldID && (kind == store.KindUser || kind == store.KindSpace)
	}
}

func fieldNames(fields []field) (names []string) {
	for _, f := range fields {
		names = append(names, f.String())
	}
	return names
}
