package feed

import (
	"cmp"
	"strconv"

	"github.com/tierfeed/tierfeed/internal/model"
)

const (
	// noText stands for the text and author of a comment that is hidden or deleted.
	noText = `"content":"","editTime":null,"custom":{},"authorId":null,"authorNickname":null,"authorAvatar":null`
	// commentOverhead is room for what a comment holds beside its fragments.
	commentOverhead = 110
)

// commentCard is a comment's own fields as finished JSON. It holds nothing of any viewer.
type commentCard struct {
	ID, Num, Post, Root, Author, CreateTime int64
	State                                   model.CommentState
	TakedownReason                          string
	// Members are those that every comment shows, and Text those that only a published one does.
	Members, Text string
}

func newCommentCard(c model.Comment, _ model.Links) *commentCard {
	b := appendIDOrNull([]byte(`"id":`), c.ID)
	b = appendIDOrNull(append(b, `,"postId":`...), c.Post)
	b = appendIDOrNull(append(b, `,"rootId":`...), c.Root)
	b = appendIDOrNull(append(b, `,"replyTo":`...), c.ReplyTo)
	b = appendText(append(b, `,"createTime":`...), model.FormatTime(c.CreateTime))
	text := appendText(append(make([]byte, 0, len(c.Content)+len(c.Custom)+80), `"content":`...), c.Content)
	text = appendTimeOrNull(append(text, `,"editTime":`...), c.EditTime)
	text = append(append(text, `,"custom":`...), cmp.Or(c.Custom, "{}")...)
	return &commentCard{c.ID, c.Num, c.Post, c.Root, c.Author, c.CreateTime, c.State, c.Takedown.Reason, string(b), string(text)}
}

// commentItem is the fragments of one comment on a page. A page's are in the order in which they are
// written: each is followed by the replies that it shows.
type commentItem struct {
	card *commentCard
	// author is nil unless the comment is shown with its text.
	author  *author
	replies int
}

func commentsSize(items []commentItem) (size int) {
	for _, it := range items {
		if size += commentOverhead + len(it.card.Members); it.author != nil {
			size += len(it.card.Text) + len(it.author.Members)
		} else {
			size += len(noText)
		}
	}
	return size
}

// comments writes the elements of an array of comments, whose counts have the same indexes.
func (w *pageWriter) comments(items []commentItem, counts func(index int) model.Counts) {
	for i := 0; i < len(items); i += 1 + items[i].replies {
		if i > 0 {
			w.write(",")
		}
		w.comment(items, i, counts)
		w.write("}")
	}
}

// comment opens a comment's object, and writes its members and its replies.
func (w *pageWriter) comment(items []commentItem, index int, countsOf func(index int) model.Counts) {
	it, counts := items[index], countsOf(index)
	num := it.card.Num
	switch w.write("{", it.card.Members, ","); {
	case it.card.State != model.CommentPublic:
		num, counts = 0, model.Counts{Comments: counts.Comments}
		w.write(noText, `,"status":"deleted"`)
	case it.author == nil:
		w.write(noText, `,"status":"hidden"`)
	default:
		w.write(it.card.Text, ",", it.author.Members, `,"status":"published"`)
	}
	w.write(`,"likeCount":`)
	likes := len(w.json)
	w.json = strconv.AppendUint(w.json, uint64(counts.Likes), 10)
	w.flag(`,"liked":`, model.Like.Bit(num))
	w.changesFrom(likes)
	w.reactions(num, counts)
	w.json = strconv.AppendUint(append(w.json, `,"replyCount":`...), uint64(counts.Comments), 10)
	w.write(`,"replies":[`)
	w.comments(items[index+1:][:it.replies], func(reply int) model.Counts { return countsOf(index + 1 + reply) })
	w.write("]")
}
