package demo

import (
	"context"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/write"
)

// actor makes one write after another, until one fails.
type actor struct {
	ctx    context.Context
	writer *write.Writer
	err    error
}

func user(id string) *model.Caller { return &model.Caller{ID: id} }

func (a *actor) comment(by string, post, replyTo int64, content string, mentions ...string) int64 {
	var made write.CreatedComment
	if a.err == nil {
		made, _, a.err = a.writer.CreateComment(a.ctx, user(by), post, replyTo, model.CommentFields{Content: &content, Mentions: &mentions}, "")
	}
	return made.ID
}

func (a *actor) react(by string, thing int64, kind string) {
	if a.err == nil {
		_, _, a.err = a.writer.React(a.ctx, user(by), thing, kind, true)
	}
}

func (a *actor) followVisitor(by string) {
	if a.err == nil {
		_, _, a.err = a.writer.Follow(a.ctx, user(by), visitor, true)
	}
}

func (a *actor) askForApproval(by string) {
	if a.err == nil {
		_, _, a.err = a.writer.EditProfile(a.ctx, user(by), model.ProfileFields{ApproveFollows: new(true)})
	}
}

func (a *actor) report(by string, thing int64, reason string) {
	if a.err == nil {
		_, a.err = a.writer.Report(a.ctx, user(by), thing, reason)
	}
}

func (a *actor) moderate(thing int64, action model.Action, reason string) {
	if a.err == nil {
		_, a.err = a.writer.Moderate(a.ctx, &model.Caller{ID: moderator, Moderator: true}, thing, action, reason)
	}
}

// addActivity goes through the node, as users would, since an import notifies nobody and leaves no audit log.
func addActivity(ctx context.Context, writer *write.Writer, s *sample) error {
	a := &actor{ctx: ctx, writer: writer}
	for _, post := range s.pinned {
		a.moderate(post, model.ActPin, "")
	}

	for i, reason := range []string{"This looks like a repeat of an earlier post.", "The tags don't match the subject.", "标题和内容不太相符。"} {
		a.report(readerID(i), int64(firstPostID+11+9*i), reason)
	}
	advert := model.CommentThing(a.comment(readerID(30), firstPostID+3, 0, "Buy followers at a sample price!"))
	a.report(readerID(4), advert, "An advert.")
	a.report(readerID(5), advert, "Spam.")
	removed := model.CommentThing(a.comment(readerID(31), firstPostID+5, 0, "A sample of rudeness."))
	a.report(readerID(6), removed, "Rude.")
	a.moderate(removed, model.ActTakeDown, "Please be kind.")

	a.followVisitor(readerID(0))
	a.followVisitor(readerID(1))
	a.askForApproval(visitor)
	a.followVisitor(readerID(2))
	a.followVisitor(readerID(3))

	question := a.comment(visitor, firstPostID, 0, "How long did this take you?")
	for i := range 5 {
		a.react(readerID(i), model.CommentThing(question), "like")
	}
	a.comment("sample-otter", firstPostID, question, "Less than it took to write about it.")
	a.comment("lorem-lynx", firstPostID+1, 0, "@Demo visitor, this may interest you.", visitor)
	a.comment("mock-marmot", firstPostID+visitorsFirst, 0, "Thank you for writing this down.")
	return a.err
}
