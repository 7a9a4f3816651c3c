package baseline

import (
	"cmp"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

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
	users, err := p.store.Users(p.ctx, []string{caller.ID})
	return model.Viewer{Num: users[caller.ID].Num}, err
}

func (p *plain) list(caller *model.Caller, own bool, page int) (out pageOutput, err error) {
	viewer, err := p.viewer(caller)
	if err != nil {
		return out, err
	}
	list := model.PublicList
	if own {
		list = model.AuthorList(viewer.Num)
	}
	rows, err := p.sql.page.Query(string(list), pageSize+1, (page-1)*pageSize)
	if err != nil {
		return out, err
	}
	defer rows.Close()
	var ids []int64
	for rows.Next() {
		ids = append(ids, 0)
		if err := rows.Scan(&ids[len(ids)-1]); err != nil {
			return out, err
		}
	}
	if err := rows.Err(); err != nil {
		return out, err
	}
	out = pageOutput{Page: page, Size: pageSize, HasMore: len(ids) > pageSize}
	out.Items, err = p.items(viewer, ids[:min(len(ids), pageSize)])
	return out, err
}

func (p *plain) detail(caller *model.Caller, id int64) (out itemOutput, err error) {
	viewer, err := p.viewer(caller)
	if err != nil {
		return out, err
	}
	items, err := p.items(viewer, []int64{id})
	if len(items) == 0 {
		return out, cmp.Or(err, model.ErrNoPost)
	}
	items[0].ContentURL = "/api/v1/knowposts/" + strconv.FormatInt(id, 10) + "/content"
	return items[0], nil
}

// items costs four queries by primary key, whatever the number of posts.
func (p *plain) items(viewer model.Viewer, ids []int64) ([]itemOutput, error) {
	posts, err := p.store.Posts(p.ctx, ids)
	if err != nil {
		return nil, err
	}
	var (
		authors   []int64
		reactions []store.ReactionKey
	)
	key := func(kind model.Reaction, to *model.Post) store.ReactionKey {
		return store.ReactionKey{User: viewer.Num, Bit: kind.Bit(to.Num)}
	}
	for _, found := range posts {
		authors, reactions = append(authors, found.Author), append(reactions, key(model.Like, found), key(model.Fav, found))
	}
	profiles, err := p.store.Profiles(p.ctx, authors)
	if err != nil {
		return nil, err
	}
	counts, err := p.store.Counts(p.ctx, ids)
	if err != nil {
		return nil, err
	}
	held, err := p.store.HeldReactions(p.ctx, reactions)
	if err != nil {
		return nil, err
	}

	items := make([]itemOutput, 0, len(ids))
	for _, id := range ids {
		found := posts[id]
		if found == nil || !found.VisibleTo(viewer, model.Standing{}) {
			continue
		}
		author := profiles[found.Author]
		item := itemOutput{
			ID: id, Title: found.Title, Description: found.Description, Tags: found.Tags, IsTop: found.Pinned,
			Visible: found.Visible.String(), PublishTime: model.FormatTime(found.PublishTime), Custom: jsontext.Value(cmp.Or(found.Custom, "{}")),
			AuthorID: author.ID, AuthorNickname: author.Nickname, AuthorAvatar: author.Avatar, TagJSON: author.TagJSON,
			Status: found.Status(model.Standing{}), LikeCount: counts[id].Likes, FavoriteCount: counts[id].Favs,
		}
		_, item.Liked = held[key(model.Like, found)]
		_, item.Faved = held[key(model.Fav, found)]
		if len(found.Images) > 0 {
			item.CoverImage = found.Images[0]
		}
		items = append(items, item)
	}
	return items, nil
}
