package write

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// An importRule is a [rule] for one kind of record. decide derives its events itself.
type importRule struct {
	load   func(r *store.Record, user, target store.User)
	decide func(r *store.Record) Outcome
}

func (c *importChunk) ruleFor(kind store.Kind) importRule {
	wantRow := func(_ *store.Record, user, _ store.User) { c.Profiles.Want(user.Num) }
	return [store.Kinds]importRule{
		store.KindErasure:    {c.wantErasure, c.addErasure},
		store.KindUser:       {wantRow, c.addUser},
		store.KindSuspension: {wantRow, c.addSuspension},
		store.KindDeletion:   {c.wantPost, c.addDeletion},
		store.KindPost:       {c.wantPost, c.addPost},
		store.KindImage:      {c.wantImage, c.addImage},
		store.KindLike:       {c.wantReaction, c.addReaction},
		store.KindFav:        {c.wantReaction, c.addReaction},
		store.KindReport:     {c.wantReport, c.addReport},
		store.KindBlock:      {func(_ *store.Record, user, target store.User) { c.wantToBlock(user, target) }, c.addBlock},
		store.KindFollow:     {func(_ *store.Record, user, target store.User) { c.wantToFollow(user, target) }, c.addFollow},
	}[kind]
}

// want is wantUser for an id that may be empty, and that holds on to its whole record.
func (c *importChunk) want(id string) store.User {
	if id == "" {
		return store.User{}
	}
	user, found, known := c.Users.Peek(id)
	if found {
		return user
	} else if !known {
		id = strings.Clone(id)
	}
	return c.wantUser(id)
}

// erased skips what names an id that was ever erased, so that an old file can't undo an erasure.
// The exception is an export from after the user came back, whose erasure record says so.
func (c *importChunk) erased(user store.User) Outcome {
	return when(user.ErasedAt != 0 && user.ErasedAt != c.returned[user.ID], SkippedErased)
}

// mention makes a user of one who is only named.
func (c *importChunk) mention(user store.User) store.User {
	if user.Num != 0 {
		return user
	}
	c.tally[store.KindUser][Added]++
	return c.create(user, nil)
}

func (c *importChunk) create(user store.User, profile *model.Profile) store.User {
	user.ID, user.Num, user.Placeholder = strings.Clone(user.ID), c.Site.LastUser+1, profile == nil
	row := store.UserRow{User: user, Nickname: model.Nickname(user.ID)}
	if profile != nil {
		row = row.With(*profile)
	}
	userEvent{after: row}.derive(c.state)
	return user
}

func (c *importChunk) addUser(r *store.Record) Outcome {
	user := c.user(r.User)
	if outcome := cmp.Or(c.erased(user), when(user.Num != 0 && (r.Profile == nil || !user.Placeholder), SkippedPresent)); outcome != Added {
		return outcome
	}
	if user.Num == 0 {
		c.create(user, r.Profile)
		return Added
	}
	before, _ := c.Profiles.Get(user.Num)
	after := before.With(*r.Profile)
	after.Placeholder = false
	userEvent{before, after}.derive(c.state)
	return Added
}

func (c *importChunk) addSuspension(r *store.Record) Outcome {
	user := c.user(r.User)
	if outcome := cmp.Or(c.erased(user), when(user.Num != 0 && user.State == store.Suspended, SkippedPresent)); outcome != Added {
		return outcome
	}
	before, _ := c.Profiles.Get(c.mention(user).Num)
	after := before
	after.State = store.Suspended
	userEvent{before, after}.derive(c.state)
	return Added
}

// addSalts comes before any erasure is loaded, since the salts say which to look for.
func (c *importChunk) addSalts() error {
	if c.records[0].Kind != store.KindErasure {
		return nil
	}
	for i := range c.records {
		if salt := model.SaltOf(c.records[i].Text); salt != "" {
			if c.Site.AddSalt(salt); len(c.Site.Salts()) > model.MaxSalts {
				return fmt.Errorf("a site can hold the erasures of at most %d sites, each with its own salt", model.MaxSalts)
			}
		}
	}
	c.ownSalt()
	return nil
}

func (c *importChunk) wantErasure(r *store.Record, _, _ store.User) {
	if r.User == "" {
		c.Erasures.Want(r.Text)
	}
}

func (c *importChunk) addErasure(r *store.Record) Outcome {
	second := max(time.UnixMicro(r.Time).Unix(), 1)
	if r.User == "" {
		if _, present := c.Erasures.Get(r.Text); present {
			return SkippedPresent
		}
		c.Erasures.Put(r.Text, model.Erasure{Hash: r.Text, At: second, Suspended: r.Suspended})
		return Added
	}
	user := c.user(r.User)
	if r.Returned {
		c.returned[strings.Clone(user.ID)] = second
	}
	if user.Num != 0 || user.ErasedAt != 0 {
		return SkippedPresent
	}
	user.ErasedAt, user.State = second, pick(r.Suspended, store.Suspended, store.Active)
	erasureEvent{user}.derive(c.state)
	return Added
}

func (c *importChunk) mayBeTaken(id int64) bool { return c.firstTaken != 0 && id >= c.firstTaken }

func (c *importChunk) wantPost(r *store.Record, author, _ store.User) {
	if c.mayBeTaken(r.PostID) {
		c.Heads.Want(r.PostID)
		c.Deleted.Want(r.PostID)
	}
	if r.Post != nil && r.Post.Pinned {
		c.Totals.Want(author.Num)
	}
}

// taken skips a post id that is in use, or was.
func (c *importChunk) taken(id int64) Outcome {
	if !c.mayBeTaken(id) {
		return Added
	}
	_, deleted := c.Deleted.Get(id)
	_, present := c.Heads.Get(id)
	return cmp.Or(when(deleted, SkippedDeleted), when(present, SkippedPresent))
}

// addPost takes posts with distinct ids. The quota doesn't apply, so that any site's export fits.
func (c *importChunk) addPost(r *store.Record) Outcome {
	author, p := c.user(r.User), r.Post
	outcome := cmp.Or(c.erased(author), c.taken(r.PostID))
	if outcome != Added {
		return outcome
	}
	p.ID, p.Num, p.Author, p.CreateTime = r.PostID, c.nextPostNum(), c.mention(author).Num, r.Time
	p.Revision, p.BodySize = max(p.Revision, 1), int64(len(r.Text))
	if r.Time == store.Untimed {
		p.CreateTime = c.nextTime()
	}
	if !p.Draft {
		if p.PublishTime = p.CreateTime; p.Pinned && c.noRoomToPin(p.Author) {
			p.Pinned, outcome = false, AddedUnpinned
		}
	}
	if p.TakenDown {
		c.tally[store.KindTakedown][Added]++
	}
	text := body{given: true, content: r.Text}
	if !c.noImages {
		text = newBody(&r.Text)
	}
	postEvent{after: p, body: text}.derive(c.state)
	return outcome
}

func (c *importChunk) addDeletion(r *store.Record) Outcome {
	if _, repeated, _ := c.Deleted.Peek(r.PostID); repeated || c.taken(r.PostID) != Added {
		return SkippedPresent
	}
	deletion := store.Deletion{Post: r.PostID}
	if r.User != "" {
		if author := c.user(r.User); c.erased(author) == Added {
			deletion.Author = c.mention(author).Num
		}
	}
	c.Deleted.Put(r.PostID, deletion)
	return Added
}

func (c *importChunk) wantImage(r *store.Record, owner, _ store.User) {
	c.Heads.Want(r.PostID)
	c.Uploads.Want(r.Upload.Key)
	c.Totals.Want(owner.Num)
}

func (c *importChunk) addImage(r *store.Record) Outcome {
	owner, upload := c.user(r.User), store.Upload{Upload: *r.Upload, State: store.UploadImage}
	_, present := c.Uploads.Get(upload.Key)
	_, noPost := c.head(r.PostID)
	outcome := cmp.Or(c.erased(owner), when(r.PostID != 0 && noPost != nil, SkippedDeleted), when(present, SkippedPresent),
		when(c.totals(owner.Num).UploadBytes+upload.Size > model.MaxUploadBytes, SkippedLimit))
	if outcome == Added {
		upload.Owner, upload.Post = c.mention(owner).Num, r.PostID
		c.newUpload(upload, "").derive(c.state)
	}
	return outcome
}

// judge says whether a user may react to a post, or report it. It does not ask who may see the post
// now: a reaction outlasts a change of visibility.
func (c *importChunk) judge(user store.User, id int64) (store.Head, Outcome) {
	head, noPost := c.head(id)
	return head, cmp.Or(c.erased(user), when(noPost != nil, SkippedDeleted), when(noPost == nil && user.Num != head.Author && c.blocked(user, head.By), SkippedBlocked))
}

func reactionOf(r *store.Record) model.Reaction {
	return pick(r.Kind == store.KindFav, model.Fav, model.Like)
}

func (c *importChunk) wantReaction(r *store.Record, user, _ store.User) {
	kind := reactionOf(r)
	// Nobody holds a reaction whose count is zero.
	if head, loaded, _ := c.Heads.Peek(r.PostID); loaded {
		if counts, _ := c.Counts.Get(r.PostID); counts.Of(kind) == 0 {
			c.Reactions.AssumeAbsent(store.ReactionKey{User: user.Num, Bit: kind.Bit(head.Num)})
		}
	}
	c.Counts.Want(r.PostID)
	if t, found := c.wantTarget(user, r.PostID); found {
		c.Reactions.Want(store.ReactionKey{User: user.Num, Bit: kind.Bit(t.num)})
	}
}

func (c *importChunk) addReaction(r *store.Record) Outcome {
	user := c.user(r.User)
	head, outcome := c.judge(user, r.PostID)
	if outcome != Added {
		return outcome
	}
	key := store.ReactionKey{User: c.mention(user).Num, Bit: reactionOf(r).Bit(head.Num)}
	if _, present := c.Reactions.Get(key); present {
		return SkippedPresent
	}
	reactionEvent{store.Reaction{ReactionKey: key, Thing: r.PostID, Time: r.Time}, true}.derive(c.state)
	return Added
}

// wantReport takes reports in the order of their times. A report's time is its key, so one that
// shares a time moves on by a microsecond.
func (c *importChunk) wantReport(r *store.Record, user, _ store.User) {
	c.wantToReport(user, r.PostID)
	if _, present, _ := c.Reports.Peek(store.ReportKey{Thing: r.PostID, Reporter: user.Num}); present {
		return
	}
	c.nextReport = max(c.nextReport, r.Time-1)
	for taken := true; taken; {
		c.nextReport++
		_, taken = c.ReportsAt.Want(c.nextReport)
	}
	c.reportTimes[r] = c.nextReport
}

func (c *importChunk) addReport(r *store.Record) Outcome {
	user := c.user(r.User)
	head, outcome := c.judge(user, r.PostID)
	if _, present := c.Reports.Get(store.ReportKey{Thing: r.PostID, Reporter: user.Num}); outcome != Added || present {
		return cmp.Or(outcome, SkippedPresent)
	}
	r.Time, c.lastReport = c.reportTimes[r], c.reportTimes[r]
	about := model.Subject{Thing: r.PostID, Post: r.PostID, Author: head.Author, Space: head.Space}
	reportEvent{after: &model.Report{ID: r.Time, Time: r.Time, Subject: about, Reporter: c.mention(user).Num, Reason: r.Text}}.derive(c.state)
	return Added
}

func (c *importChunk) addFollow(r *store.Record) Outcome {
	user, target := c.user(r.User), c.user(r.Target)
	_, present := c.Follows.Get(pairOf(user, target))
	outcome := cmp.Or(c.erased(user), c.erased(target), when(present, SkippedPresent), skipFor(c.checkFollow(user, target)))
	if outcome == Added {
		followEvent{after: store.Follow{Pair: pairOf(c.mention(user), c.mention(target)), Time: r.Time}}.derive(c.state)
	}
	return outcome
}

func (c *importChunk) addBlock(r *store.Record) Outcome {
	user, target := c.user(r.User), c.user(r.Target)
	_, present := c.Blocks.Get(pairOf(user, target))
	endsFollow := len(c.endFollow(c.endFollow(nil, user, target), target, user)) > 0
	outcome := cmp.Or(c.erased(user), c.erased(target), when(present, SkippedPresent), skipFor(c.checkBlock(user)), when(endsFollow, SkippedFollowing))
	if outcome == Added {
		blockEvent{c.mention(user), c.mention(target), true}.derive(c.state)
	}
	return outcome
}
