package store

import (
	"context"

	"github.com/tierfeed/tierfeed/internal/model"
)

// Future holds rows that are dated after some time, earliest first.
type Future struct {
	Posts         []model.Post
	Reactions     []Reaction
	Follows       []Follow
	Reports       []model.Report
	Comments      []model.Comment
	Acts          []model.Act
	Notifications []model.Notification
	Erasures      []model.Erasure
	// Returned are the numbers of users who came back after such an erasure.
	Returned []int64
}

// FutureRows returns at most limit of each sort of row that is dated after a time. It reads whole
// tables, which only the aftermath of a wrong clock is worth.
func (r reader) FutureRows(ctx context.Context, after int64, limit int) (f Future, err error) {
	args, seconds := []any{after, limit}, []any{after / 1e6, limit}
	const latest = "CASE draft WHEN 1 THEN create_time ELSE publish_time END"
	err = r.send(ctx,
		statement{"SELECT id, " + postColumns + " FROM tf_posts WHERE " + latest + " > ? OR edit_time > ? OR id IN (SELECT thing FROM tf_reaction_counts WHERE kind = ? AND total > ?)" +
			" ORDER BY " + latest + " LIMIT ?", []any{after, after, int64(CountActive), after, limit}, appendTo(&f.Posts, postFields)},
		statement{selectReactions + "made > ? ORDER BY made LIMIT ?", args, appendTo(&f.Reactions, reactionFields)},
		statement{selectFollows + "made > ? ORDER BY made LIMIT ?", args, appendTo(&f.Follows, followFields)},
		statement{selectReports + " updated > ? ORDER BY updated LIMIT ?", args, appendTo(&f.Reports, reportFields)},
		statement{selectCommentHeads + "create_time > ? OR edit_time > ? ORDER BY create_time LIMIT ?", []any{after, after, limit}, appendTo(&f.Comments, commentHeadFields)},
		statement{"SELECT made, " + actColumns + " FROM tf_audit WHERE made > ? ORDER BY made LIMIT ?", args, appendTo(&f.Acts, actFields)},
		statement{selectNotifications + "made > ? ORDER BY made LIMIT ?", args, appendTo(&f.Notifications, notificationFields)},
		statement{selectErasures + " WHERE erased_at > ? LIMIT ?", seconds, appendTo(&f.Erasures, erasureFields)},
		statement{"SELECT num FROM tf_users WHERE erased_at > ? LIMIT ?", seconds, appendTo(&f.Returned, single[int64])},
	)
	return f, err
}
