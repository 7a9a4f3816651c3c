package feed

import (
	"cmp"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tierfeed/tierfeed/internal/model"
)

// card is a post's own fields as finished JSON. It holds nothing of any viewer.
type card struct {
	ID, Num, Revision int64
	EditTime          int64
	Access            model.Access
	// AccessRevision rises whenever Access changes.
	AccessRevision int64
	// Members are those that an item and a detail have in common.
	Members string
	// Published is a JSON value.
	Published string
	// Cover and Images are JSON values.
	Cover, Images string
	// Uploads are the offsets in Images at which the addresses of uploads end, and a query may follow.
	Uploads []int
}

func newCard(p *model.Post, links model.Links) *card {
	var cover, published string
	var uploads []int
	images := []byte{'['}
	for i, stored := range p.Images {
		address := links.Resolve(stored)
		if i == 0 {
			cover = address
		} else {
			images = append(images, ',')
		}
		if images = appendText(images, address); model.IsFileAddress(address) {
			uploads = append(uploads, len(images)-len(`"`))
		}
	}
	if !p.Draft {
		published = model.FormatTime(p.PublishTime)
	}
	b := make([]byte, 0, 512)
	b = strconv.AppendInt(append(b, `"id":"`...), p.ID, 10)
	b = appendText(append(b, `","title":`...), p.Title)
	b = appendText(append(b, `,"description":`...), p.Description)
	b = appendTexts(append(b, `,"tags":`...), p.Tags)
	b = strconv.AppendBool(append(b, `,"isTop":`...), p.Pinned)
	b = appendText(append(b, `,"visible":`...), p.Visible.String())
	b = appendTextOrNull(append(b, `,"publishTime":`...), published)
	b = strconv.AppendBool(append(b, `,"locked":`...), p.Lock != model.Unlocked)
	if p.PinTime != 0 {
		b = append(b, `,"pinned":true`...)
	}
	if p.TakenDown { // Then only its author and moderators see the post.
		b = appendText(append(b, `,"takedownReason":`...), p.Takedown.Reason)
	}
	b = append(append(b, `,"custom":`...), cmp.Or(p.Custom, "{}")...)
	return &card{
		ID: p.ID, Num: p.Num, Revision: p.Revision, EditTime: p.EditTime, Access: p.Access,
		AccessRevision: p.AccessRevision,
		Members:        string(b),
		Published:      string(appendTextOrNull(nil, published)),
		Cover:          string(appendTextOrNull(nil, cover)),
		Images:         string(append(images, ']')),
		Uploads:        uploads,
	}
}

// cardText is the text in a fragment's members, for the few answers that show it in another form.
type cardText struct {
	Title          string  `json:"title"`
	Description    string  `json:"description"`
	Content        string  `json:"content"`
	TakedownReason *string `json:"takedownReason"`
}

func textOf(members string) (text cardText) {
	_ = json.Unmarshal([]byte("{"+members+"}"), &text) // We wrote it.
	return text
}

// coverIsUpload reports whether the first address in Images is an upload's.
func (c *card) coverIsUpload() bool { return len(c.Uploads) > 0 && c.Uploads[0] == len(c.Cover) }

// author is a profile, with what posts show of it as finished JSON.
type author struct {
	Profile model.Profile
	Members string
	// Tags is a JSON value.
	Tags string
}

func newAuthor(profile model.Profile, links model.Links) *author {
	b := make([]byte, 0, 256)
	b = appendText(append(b, `"authorId":`...), profile.ID)
	b = appendText(append(b, `,"authorNickname":`...), profile.Nickname)
	b = appendTextOrNull(append(b, `,"authorAvatar":`...), links.Resolve(profile.Avatar))
	return &author{Profile: profile, Members: string(b), Tags: string(appendTextOrNull(nil, profile.TagJSON))}
}

func appendText(dst []byte, text string) []byte {
	// The only error is for invalid UTF-8, which is never stored, and is replaced even then.
	dst, _ = jsontext.AppendQuote(dst, text)
	return dst
}

func appendTextOrNull(dst []byte, text string) []byte {
	if text == "" {
		return append(dst, "null"...)
	}
	return appendText(dst, text)
}

func appendTimeOrNull(dst []byte, micros int64) []byte {
	if micros == 0 {
		return append(dst, "null"...)
	}
	return append(time.UnixMicro(micros).UTC().AppendFormat(append(dst, '"'), time.RFC3339Nano), '"')
}

func appendIDOrNull(dst []byte, id int64) []byte {
	if id == 0 {
		return append(dst, "null"...)
	}
	return append(strconv.AppendInt(append(dst, '"'), id, 10), '"')
}

func appendTexts(dst []byte, texts []string) []byte {
	dst = append(dst, '[')
	for i, text := range texts {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendText(dst, text)
	}
	return append(dst, ']')
}
