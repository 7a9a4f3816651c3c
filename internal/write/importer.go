package write

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

const (
	// aloneAfter is how long after another's write an import takes itself to be alone.
	aloneAfter = 3 * time.Minute
	// maxKnownUsers bounds the users remembered from one chunk to the next.
	maxKnownUsers = 1 << 20
	// postBatch posts are held in memory at a time. Records of the other kinds are small, and are
	// quicker to write if the whole chunk is sorted at once.
	postBatch = 4096
	// reportCost is how many posts a report counts as if it must copy its text, whose size the chunk doesn't know.
	reportCost = 64
	// yieldTime leaves the lock free for long enough that a writer in another process gets its turn.
	yieldTime = 3 * time.Millisecond
)

// Importer adds records to a site a chunk at a time, beside any running nodes. It takes the same
// path as a batch of commands, but skips a record where a command would be refused. It never changes
// what is there, so a chunk that is given again adds nothing. After an error it can't be used.
type Importer struct {
	// Tally counts the records of the chunks that were committed. Mentioned users count as users.
	Tally Tally
	// SitePosts is about how many posts the site has.
	SitePosts int64

	store *store.Store
	// restore ends the settings for an import that is alone.
	restore func() error
	// While the log's head is lastCommit, the previous chunk's users are still right.
	lastCommit tier.Position
	// othersSeen is when a node or another import was last seen.
	othersSeen time.Time
	// returned holds the erasures, by user and second, that the input knows its user came back from.
	returned   map[string]int64
	lastReport int64
	// previous is the last chunk, whose memory the next one uses.
	previous *store.Rows
}

// NewImporter starts an import. The caller closes it.
func NewImporter(ctx context.Context, db *store.Store) (*Importer, error) {
	im := &Importer{store: db, previous: store.NewRows(), returned: map[string]int64{}, restore: func() error { return nil }}
	var status store.Status
	var err error
	if im.lastCommit, err = db.Log().Snapshot(ctx, func(ctx context.Context) (err error) {
		status, err = db.Status(ctx)
		return err
	}); err != nil {
		return nil, err
	}
	// A node that has only just stopped is likely to be back.
	if status.LeaseLeft > -aloneAfter {
		im.othersSeen = time.Now()
	} else {
		im.restore, err = db.DeferCheckpoints(ctx)
	}
	return im, err
}

// Close stores one site.imported event, if this import added anything or an earlier one was killed
// before it stored its own. It leaves the store's settings as it found them.
func (im *Importer) Close(ctx context.Context) (err error) {
	if im.Tally != (Tally{}) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		_, err = im.store.Update(ctx, func(tx *store.Tx) error {
			pending, err := tx.Reader().Top(ctx, model.PendingImportList, 1)
			if len(pending) > 0 || im.Tally.addedAny() {
				tx.Entries.Remove(model.PendingImportList, model.Entry{})
				tx.Events = append(tx.Events, model.Event{Type: model.SiteImported})
			}
			return err
		})
	}
	return errors.Join(err, im.restore())
}

// Alone reports that there is no sign of a running node or another import, which long chunks
// would hold up.
func (im *Importer) Alone() bool { return time.Since(im.othersSeen) > aloneAfter }

// Add commits a chunk of checked records in one transaction. They are all of one kind, except that
// reactions may be mixed. A takedown is given as part of its post or comment, and a reply comes after
// the comment that it answers.
func (im *Importer) Add(ctx context.Context, records iter.Seq[store.Record]) error {
	defer time.Sleep(yieldTime)
	tx, err := im.store.Begin(ctx, func(*store.Tx) {})
	if err != nil {
		return err
	}
	defer tx.Close()
	if tx.Head != im.lastCommit {
		im.othersSeen = time.Now()
	} else if im.previous.Users.Len() <= maxKnownUsers {
		tx.Users.Inherit(&im.previous.Users)
	}
	tx.Entries.Reuse(&im.previous.Entries)
	clear(im.previous.Changes)
	clear(im.previous.Gains)
	tx.Changes, tx.Gains, im.previous = im.previous.Changes[:0], im.previous.Gains, tx.Rows
	c := &importChunk{state: &state{Rows: tx.Rows, now: tx.Now, bulk: true}, Importer: im, tally: im.Tally}
	// A site that is being filled has none yet.
	hasImages, err := tx.Reader().HasImages(ctx)
	c.noImages = !hasImages
	if err != nil {
		return err
	}
	held := 0
	for record := range records {
		c.records = append(c.records, record)
		if record.Kind == store.KindPost {
			held++
		} else if record.Report != nil && record.Report.Copy == nil {
			held += reportCost
		}
		if held >= postBatch {
			if err := c.flush(ctx, tx); err != nil {
				return err
			}
			held = 0
		}
	}
	if err := c.add(ctx, tx); err != nil {
		return err
	}
	c.finish()
	if c.tally.addedAny() && !im.Tally.addedAny() {
		// Another import may have left the entry.
		tx.Entries.Remove(model.PendingImportList, model.Entry{})
		tx.Entries.Add(model.PendingImportList, model.Entry{})
	}
	commit, err := tx.Commit(ctx)
	if err != nil {
		return err
	}
	im.lastCommit, im.Tally, im.SitePosts = commit.Position, c.tally, tx.Site.LastPost
	if im.Alone() {
		return nil
	}
	restore := im.restore
	im.restore = func() error { return nil }
	return restore()
}

// importChunk is one transaction of an import.
type importChunk struct {
	*state
	*Importer
	tally   Tally
	records []store.Record
	// firstTaken is the lowest id among the records' or above them that a post has or had, or zero.
	firstTaken int64
	// reportIDs are those that the records of reports are to have, of which nextReport is the last.
	reportIDs  map[*store.Record]int64
	nextReport int64
	// kinds holds the reactions that the records name.
	kinds map[string]model.Reaction
}

// flush saves the posts or reports in hand, and frees their texts. Their entries and totals wait for the commit.
func (c *importChunk) flush(ctx context.Context, tx *store.Tx) error {
	if err := c.add(ctx, tx); err != nil {
		return err
	}
	// What is saved no longer counts as changed when the chunk finishes.
	c.emitCounts()
	if err := tx.Save(ctx); err != nil {
		return err
	}
	tx.Posts.Forget()
	tx.Bodies.Forget()
	tx.Heads.Forget()
	tx.Deleted.Forget()
	tx.Profiles.Forget()
	tx.Comments.Forget()
	tx.Copies.Forget()
	return nil
}

// add loads, decides and derives the records in hand.
func (c *importChunk) add(ctx context.Context, tx *store.Tx) (err error) {
	if len(c.records) == 0 {
		return nil
	}
	kind := c.records[0].Kind
	if kind == store.KindPost || kind == store.KindDeletion {
		// Most ids of a first import lie where there are no others, which one look shows.
		lowest := c.records[0].PostID
		for i := range c.records {
			lowest = min(lowest, c.records[i].PostID)
		}
		if c.firstTaken, err = tx.Reader().FirstPostFrom(ctx, lowest); err != nil {
			return err
		}
	}
	if err := errors.Join(c.addSalts(), c.addKinds()); err != nil {
		return err
	}
	rule := c.ruleFor(kind)
	if err := loadAll(ctx, tx, func() {
		c.reportIDs, c.nextReport = map[*store.Record]int64{}, c.lastReport
		for i := range c.records {
			r := &c.records[i]
			rule.load(r, c.want(r.User), c.want(r.Target))
		}
	}); err != nil {
		return err
	}
	for i := range c.records {
		r := &c.records[i]
		outcome := rule.decide(r)
		c.tally[r.Kind][outcome]++
		if outcome < SkippedPresent && r.Time != store.Untimed {
			// A later post must come after these, or `since` would miss it.
			c.Site.LastTime = max(c.Site.LastTime, r.Time)
		}
		c.derive()
	}
	clear(c.records)
	c.records = c.records[:0]
	return nil
}
