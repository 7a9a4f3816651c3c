package feed

import (
	"strconv"

	"github.com/tierfeed/tierfeed/internal/model"
)

// audience is who a cached page is for: all of them get the same items. It packs a kind and a
// number into one word, since every hit hashes it.
type audience int64

// The kinds of audience. The number is a user's for all but the first.
const (
	everyone audience = iota
	oneUser
	oneModerator
	oneService

	audienceKindBits = 2
)

// audienceOf is the audience of one viewer. Someone who is not yet a user sees what everyone does.
func audienceOf(viewer model.Viewer) audience {
	switch {
	case viewer.Num == 0:
		return everyone
	case viewer.Service:
		return audience(viewer.Num)<<audienceKindBits | oneService
	case viewer.Moderator:
		return audience(viewer.Num)<<audienceKindBits | oneModerator
	default:
		return audience(viewer.Num)<<audienceKindBits | oneUser
	}
}

// member returns the caller as whom the audience's page is built, given one who asks for it. The
// page for everyone is built for an anonymous reader, whoever asked first. Where only some may
// have it, as in a members' space or under a post, its [guard] says who.
func (a audience) member(asker *model.Caller) *model.Caller {
	if a == everyone {
		return nil
	}
	return asker
}

// label is empty for everyone.
func (a audience) label() string {
	if a == everyone {
		return ""
	}
	return " viewer=" + strconv.FormatInt(int64(a>>audienceKindBits), 10)
}
