package model

// Action is what a moderator did. The names are stored.
type Action string

const (
	ActTakeDown     Action = "takedown"
	ActRestore      Action = "restore"
	ActDismiss      Action = "dismiss"
	ActPin          Action = "pin"
	ActUnpin        Action = "unpin"
	ActEdit         Action = "edit"
	ActSuspend      Action = "suspend"
	ActLift         Action = "lift"
	ActEditUser     Action = "edit_user"
	ActErase        Action = "erase"
	ActPutSpace     Action = "put_space"
	ActDeleteSpace  Action = "delete_space"
	ActPutMember    Action = "put_member"
	ActRemoveMember Action = "remove_member"
)

// Act is an entry of the audit log. It names users by number, so an erasure leaves no id in it.
type Act struct {
	// Time is in Unix microseconds. No other act has it.
	Time   int64
	Action Action
	// User is whom it was about, or whose text.
	Actor, User int64
	// UserHash is the [ErasureHash] of an erased id that it was about.
	UserHash      string
	Post, Comment int64
	// Space is a space's id.
	Space  string
	Reason string
}

// Places returns the act's places.
func (a Act) Places() []Place {
	return appendScoped(nil, AuditList, a.User, Entry{Rank: a.Time, ID: a.Time})
}
