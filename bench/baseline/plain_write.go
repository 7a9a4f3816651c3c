package baseline

import (
	"database/sql"
	"errors"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/tierfeed/tierfeed/internal/model"
)

// A step is a statement with its arguments.
type step struct {
	statement *sql.Stmt
	args      []any
}

func with(statement *sql.Stmt, args ...any) step { return step{statement, args} }

// commit runs the steps in one transaction, unless the first changes nothing.
func (p *plain) commit(steps ...step) (changed bool, err error) {
	if len(steps) == 1 {
		return changes(steps[0].statement.Exec(steps[0].args...))
	}
	tx, err := p.sql.db.Begin()
	if err != nil {
		return false, err
	}
	defer tx.Rollback()
	for i, next := range steps {
		//nolint:sqlclosecheck // The transaction closes it, and the statement itself stays prepared.
		if changed, err := changes(tx.Stmt(next.statement).Exec(next.args...)); err != nil || i == 0 && !changed {
			return false, err
		}
	}
	return true, tx.Commit()
}

func changes(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

func appendTotals(args []any, user int64, gain model.Totals) []any {
	args = append(args, user)
	for _, number := range gain.Numbers() {
		args = append(args, *number)
	}
	return args
}

// judge looks up the caller and a post, which they may have to be able to see.
func (p *plain) judge(caller *model.Caller, id int64, mustSee bool) (viewer model.Viewer, num int64, access model.Access, err error) {
	var standing model.Standing
	err = p.sql.judge.QueryRow(caller.ID, id).
		Scan(&viewer.Num, &num, &access.Author, &access.Visible, &access.Draft, &access.TakenDown, &access.PublishTime, &standing.Blocked)
	if err == nil && mustSee && !access.VisibleTo(viewer, standing) {
		err = model.ErrNoPost
	}
	return viewer, num, access, err
}

func (p *plain) notify(key model.NotificationKey, post, actor int64, gain int) step {
	return with(p.sql.notify, key.User, key.ID, post, actor, time.Now().UnixMicro(), gain)
}

// next gives an id and a number from a range that tierfeed never reaches, and so needs no shared counter.
func (p *plain) next() (id, num int64) {
	id = p.lastPost.Add(1)
	return id, 1<<38 | id&(1<<38-1)
}

type likeOutput struct {
	Changed bool `json:"changed"`
	Liked   bool `json:"liked"`
}

func (p *plain) like(caller *model.Caller, body []byte, held bool) (out likeOutput, err error) {
	var in struct {
		ID int64 `json:"entityId,string"`
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return out, err
	}
	viewer, num, access, err := p.judge(caller, in.ID, held)
	if err != nil {
		return out, err
	}
	slot := int64(model.Like.Bit(num))
	reaction, gain := with(p.sql.addLike, viewer.Num, slot, in.ID, time.Now().UnixMicro()), 1
	if out.Liked = held; !held {
		reaction, gain = with(p.sql.removeLike, viewer.Num, slot), -1
	}
	out.Changed, err = p.commit(reaction, with(p.sql.addToCount, in.ID, gain), with(p.sql.addToLikesReceived, gain, access.Author),
		p.notify(model.NotifyReaction.For(access.Author, num), in.ID, viewer.Num, gain))
	return out, err
}

func (p *plain) edit(caller *model.Caller, id int64, body []byte) error {
	var in struct {
		Description string `json:"description"`
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return err
	}
	if err := model.CheckText("description", in.Description, model.MaxDescription); err != nil {
		return err
	}
	var author, oldSize int64
	if err := p.sql.ownPost.QueryRow(id, caller.ID).Scan(&author, &oldSize); err != nil {
		return err
	}
	steps := []step{with(p.sql.edit, in.Description, time.Now().UnixMicro(), id)}
	if gain := int64(len(in.Description)) - oldSize; gain != 0 {
		steps = append(steps, step{p.sql.addTotals[1], appendTotals(nil, author, model.Totals{TextBytes: gain})})
	}
	_, err := p.commit(steps...)
	return err
}

func (p *plain) create(caller *model.Caller, body []byte) (out itemOutput, err error) {
	var in struct {
		Title       string   `json:"title"`
		Description string   `json:"description"`
		Content     string   `json:"content"`
		Tags        []string `json:"tags"`
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return out, err
	}
	if err := (model.Fields{Title: &in.Title, Description: &in.Description, Content: &in.Content, Tags: &in.Tags}).Check(); err != nil {
		return out, err
	}
	id, num := p.next()
	now := time.Now().UnixMicro()
	post := &model.Post{
		ID: id, Num: num, Access: model.Access{Visible: model.Public, PublishTime: now}, CreateTime: now,
		Title: in.Title, Description: in.Description, Tags: in.Tags, BodySize: int64(len(in.Content)),
	}
	var nickname string
	if err := p.sql.user.QueryRow(caller.ID).Scan(&post.Author, &nickname); err != nil {
		return out, err
	}
	places := post.Places(0)
	if len(places) >= len(p.sql.addEntries) {
		return out, errors.New("plain takes fewer tags")
	}
	var entries []any
	for _, place := range places {
		entries = append(entries, string(place.List), place.Rank, post.ID, int64(place.Mark))
	}
	tags, err := json.Marshal(in.Tags)
	if err != nil {
		return out, err
	}
	_, err = p.commit(
		with(p.sql.addPost, post.ID, post.Num, post.Author, int64(post.Visible), now, now, post.BodySize, in.Title, in.Description, tags),
		with(p.sql.addBody, post.ID, []byte(in.Content)),
		step{p.sql.addEntries[len(places)], entries},
		step{p.sql.addTotals[1], appendTotals(nil, post.Author, post.Totals(model.Counts{}))})
	return itemOutput{
		ID: post.ID, Title: in.Title, Description: in.Description, Tags: in.Tags, Visible: post.Visible.String(), PublishTime: model.FormatTime(now),
		Custom: []byte("{}"), AuthorID: caller.ID, AuthorNickname: nickname, Status: post.Status(model.Standing{}),
		ContentURL: "/api/v1/knowposts/" + strconv.FormatInt(post.ID, 10) + "/content",
	}, err
}

type commentOutput struct {
	ID         int64  `json:"id,string"`
	PostID     int64  `json:"postId,string"`
	Content    string `json:"content"`
	AuthorID   string `json:"authorId"`
	CreateTime string `json:"createTime"`
}

// comment writes a top-level one.
func (p *plain) comment(caller *model.Caller, post int64, body []byte) (out commentOutput, err error) {
	if err := json.Unmarshal(body, &out); err != nil {
		return out, err
	}
	if err := (model.CommentFields{Content: &out.Content}).Check(); err != nil {
		return out, err
	}
	viewer, _, access, err := p.judge(caller, post, true)
	if err != nil {
		return out, err
	}
	var lastActive int64
	if err := p.sql.activity.QueryRow(post).Scan(&lastActive); err != nil {
		return out, err
	}
	c := model.Comment{CreateTime: time.Now().UnixMicro(), Size: int64(len(out.Content))}
	c.ID, c.Num = p.next()
	entry, active := c.Entry(), string(model.ActiveList(0))
	steps := []step{
		with(p.sql.addComment, c.ID, c.Num, post, viewer.Num, c.CreateTime, c.Size, out.Content),
		with(p.sql.countComment, post, post, c.CreateTime),
		with(p.sql.addEntries[2], string(model.ThreadList(post)), entry.Rank, entry.ID, 0, active, c.CreateTime, post, int64(access.Mark())),
		{p.sql.addTotals[1], appendTotals(nil, viewer.Num, model.Totals{TextBytes: c.Size})},
		p.notify(model.NotifyComment.For(access.Author, c.Num), post, viewer.Num, 1),
	}
	if lastActive == 0 {
		steps = append(steps, with(p.sql.markEntry, int64(access.Mark()|model.MarkCommented), string(model.PublicList), access.PublishTime, post))
	} else {
		steps = append(steps, with(p.sql.removeEntry, active, lastActive, post))
	}
	_, err = p.commit(steps...)
	return commentOutput{c.ID, post, out.Content, caller.ID, model.FormatTime(c.CreateTime)}, err
}

func (p *plain) follow(caller *model.Caller, userID string) (changed bool, err error) {
	var actor, target int64
	var blocked bool
	if err := p.sql.pair.QueryRow(caller.ID, userID).Scan(&actor, &target, &blocked); err != nil {
		return false, err
	}
	if blocked {
		return false, errors.New("a block stands between the two")
	}
	// Taking the users' rows in one order rules out a deadlock.
	gains := map[int64]model.UserCounts{actor: {Followings: 1}, target: {Followers: 1}}
	var totals []any
	for _, user := range []int64{min(actor, target), max(actor, target)} {
		totals = appendTotals(totals, user, model.Totals{UserCounts: gains[user]})
	}
	now := time.Now().UnixMicro()
	return p.commit(
		with(p.sql.addFollow, actor, target, now),
		with(p.sql.addEntries[2], string(model.FollowingList(actor)), now, target, 0, string(model.FollowerList(target)), now, actor, 0),
		step{p.sql.addTotals[2], totals},
		p.notify(model.NotifyFollow.For(target, now/(24*time.Hour).Microseconds()), 0, actor, 1))
}
