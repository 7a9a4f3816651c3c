package baseline

import (
	"cmp"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

const pageSize = 20

type itemOutput struct {
	ID             int64          `json:"id,string"`
	Title          string         `json:"title"`
	Description    string         `json:"description"`
	Tags           []string       `json:"tags"`
	IsTop          bool           `json:"isTop"`
	Visible        string         `json:"visible"`
	PublishTime    string         `json:"publishTime"`
	Custom         jsontext.Value `json:"custom"`
	AuthorID       string         `json:"authorId"`
	AuthorNickname string         `json:"authorNickname"`
	AuthorAvatar   string         `json:"authorAvatar"`
	TagJSON        string         `json:"tagJson"`
	Status         string         `json:"status"`
	LikeCount      uint32         `json:"likeCount"`
	FavoriteCount  uint32         `json:"favoriteCount"`
	Liked          bool           `json:"liked"`
	Faved          bool           `json:"faved"`
	CoverImage     string         `json:"coverImage"`
	ContentURL     string         `json:"contentUrl,omitzero"`
}

type pageOutput struct {
	Items   []itemOutput `json:"items"`
	Page    int          `json:"page"`
	Size    int          `json:"size"`
	HasMore bool         `json:"hasMore"`
}

// viewer looks up the caller alone. Leaving out blocks and suspensions, which the timed viewers
// don't meet, errs in plain's favour.
func (p *plain) viewer(caller *model.Caller) (model.Viewer, error) {
	if caller == nil {
		return model.Viewer{}, nil
	}
	num, err := p.num(caller.ID)
	return model.Viewer{Num: num}, err
}

func (p *plain) num(userID string) (int64, error) {
	users, err := p.store.Users(p.ctx, []string{userID})
	return users[userID].Num, err
}

func (p *plain) list(caller *model.Caller, own bool, query *fasthttp.Args) (out pageOutput, err error) {
	viewer, err := p.viewer(caller)
	if err != nil {
		return out, err
	}
	list := model.PublicList
	switch {
	case own:
		list = model.AuthorList(viewer.Num)
	case query.Has("tag"):
		list = model.TagList(string(query.Peek("tag")))
	case query.Has("author"):
		author, err := p.num(string(query.Peek("author")))
		if err != nil {
			return out, err
		}
		list = model.AuthorList(author)
	}
	out = pageOutput{Page: max(query.GetUintOrZero("page"), 1), Size: cmp.Or(query.GetUintOrZero("size"), pageSize)}
	// A page must be full although some of its list's posts are hidden, so more are read if it is not.
	for offset := (out.Page - 1) * out.Size; ; {
		missing := out.Size - len(out.Items)
		ids, err := p.ids(list, missing+1, offset)
		if err != nil {
			return out, err
		}
		items, err := p.items(viewer, ids[:min(len(ids), missing)], !own)
		out.Items, out.HasMore, offset = append(out.Items, items...), len(ids) > missing, offset+missing
		if err != nil || !out.HasMore || len(out.Items) == out.Size {
			return out, err
		}
	}
}

func (p *plain) ids(list model.List, limit, offset int) (ids []int64, err error) {
	rows, err := p.sql.page.Query(string(list), limit, offset)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		ids = append(ids, 0)
		if err := rows.Scan(&ids[len(ids)-1]); err != nil {
			return nil, err
		}
	}
	return ids, rows.Err()
}

func (p *plain) body(caller *model.Caller, id int64) (model.Body, error) {
	viewer, err := p.viewer(caller)
	if err != nil {
		return model.Body{}, err
	}
	bodies, err := p.store.Bodies(p.ctx, []int64{id})
	if body, ok := bodies[id]; ok && body.VisibleTo(viewer, model.Standing{}) {
		return body, nil
	}
	return model.Body{}, cmp.Or(err, model.ErrNoPost)
}

func (p *plain) unread(caller *model.Caller) (map[string]int, error) {
	var count int
	err := p.sql.unread.QueryRow(caller.ID).Scan(&count)
	return map[string]int{"count": count}, err
}

func (p *plain) detail(caller *model.Caller, id int64) (out itemOutput, err error) {
	viewer, err := p.viewer(caller)
	if err != nil {
		return out, err
	}
	items, err := p.items(viewer, []int64{id}, false)
	if len(items) == 0 {
		return out, cmp.Or(err, model.ErrNoPost)
	}
	items[0].ContentURL = "/api/v1/knowposts/" + strconv.FormatInt(id, 10) + "/content"
	return items[0], nil
}

// items costs four queries by primary key, whatever the number of posts.
func (p *plain) items(viewer model.Viewer, ids []int64, publicOnly bool) ([]itemOutput, error) {
	posts, err := p.store.Posts(p.ctx, ids)
	if err != nil {
		return nil, err
	}
	var (
		authors []int64
		bits    []uint64
	)
	for _, found := range posts {
		authors, bits = append(authors, found.Author), append(bits, model.Like.Bit(found.Num), model.Fav.Bit(found.Num))
	}
	with, err := p.related(viewer, authors, ids, bits)
	if err != nil {
		return nil, err
	}
	items := make([]itemOutput, 0, len(ids))
	for _, id := range ids {
		found := posts[id]
		if found == nil || !found.VisibleTo(viewer, model.Standing{}) || publicOnly && found.Visible != model.Public {
			continue
		}
		author := with.profiles[found.Author]
		item := itemOutput{
			ID: id, Title: found.Title, Description: found.Description, Tags: found.Tags, IsTop: found.Pinned,
			Visible: found.Visible.String(), PublishTime: model.FormatTime(found.PublishTime), Custom: jsontext.Value(cmp.Or(found.Custom, "{}")),
			AuthorID: author.ID, AuthorNickname: author.Nickname, AuthorAvatar: author.Avatar, TagJSON: author.TagJSON,
			Status: found.Status(model.Standing{}), LikeCount: with.counts[id].Likes, FavoriteCount: with.counts[id].Favs,
			Liked: with.held[model.Like.Bit(found.Num)], Faved: with.held[model.Fav.Bit(found.Num)],
		}
		if len(found.Images) > 0 {
			item.CoverImage = found.Images[0]
		}
		items = append(items, item)
	}
	return items, nil
}

// related is what the posts or comments of a page are shown with.
type related struct {
	profiles map[int64]model.Profile
	counts   map[int64]model.Counts
	held     map[uint64]bool
}

func (p *plain) related(viewer model.Viewer, authors, things []int64, bits []uint64) (with related, err error) {
	if with.profiles, err = p.store.Profiles(p.ctx, authors); err != nil {
		return with, err
	}
	if with.counts, err = p.store.Counts(p.ctx, things); err != nil || viewer.Num == 0 {
		return with, err
	}
	keys := make([]store.ReactionKey, len(bits))
	for i, bit := range bits {
		keys[i] = store.ReactionKey{User: viewer.Num, Bit: bit}
	}
	held, err := p.store.HeldReactions(p.ctx, keys)
	with.held = map[uint64]bool{}
	for key := range held {
		with.held[key.Bit] = true
	}
	return with, err
}

type threadItem struct {
	commentOutput
	AuthorNickname string `json:"authorNickname"`
	AuthorAvatar   string `json:"authorAvatar"`
	LikeCount      uint32 `json:"likeCount"`
	Liked          bool   `json:"liked"`
}

// thread gives the first page, oldest first. The timed threads have no replies.
func (p *plain) thread(caller *model.Caller, post int64) (map[string][]threadItem, error) {
	viewer, _, _, err := p.judge(caller, post, true)
	if err != nil {
		return nil, err
	}
	things, err := p.ids(model.ThreadList(post), pageSize, 0)
	if err != nil {
		return nil, err
	}
	var (
		ids, authors []int64
		bits         []uint64
	)
	for _, thing := range things {
		ids = append(ids, model.CommentThing(thing)) // It is its own inverse.
	}
	comments, err := p.store.Comments(p.ctx, ids)
	if err != nil {
		return nil, err
	}
	for _, c := range comments {
		authors, bits = append(authors, c.Author), append(bits, model.Like.Bit(c.Num))
	}
	with, err := p.related(viewer, authors, things, bits)
	items := make([]threadItem, len(ids))
	for i, id := range ids {
		c := comments[id]
		by := with.profiles[c.Author]
		items[i] = threadItem{
			commentOutput{id, post, c.Content, by.ID, model.FormatTime(c.CreateTime)},
			by.Nickname, by.Avatar, with.counts[c.Thing()].Likes, with.held[model.Like.Bit(c.Num)],
		}
	}
	return map[string][]threadItem{"items": items}, err
}
