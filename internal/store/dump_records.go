package store

import (
	"cmp"

	"github.com/tierfeed/tierfeed/internal/model"
)

const selectAllMembers = "SELECT holder, space, role, made FROM tf_members"

// recorder turns rows into records, for the dump of a site and that of a user. It leaves out what
// goes with an erased user or a deleted space, whose ids are empty.
type recorder struct {
	userID   func(num int64) string
	spaceIDs map[int64]string
	// kinds are the names of the reactions.
	kinds []string
	visit func(*Record) error
	// current spares each record an allocation.
	current Record
}

func (d *recorder) record(r Record) error {
	d.current = r
	return d.visit(&d.current)
}

func (d *recorder) user(u UserRow) (err error) {
	r := Record{Kind: KindUser, User: u.ID}
	if !u.Placeholder {
		r.Profile = new(u.Profile())
	}
	if u.ErasedAt != 0 {
		err = d.record(Record{Kind: KindErasure, User: u.ID, Time: u.ErasedAt * 1e6, Returned: true})
	}
	if err == nil {
		err = d.record(r)
	}
	if err != nil || u.State != Suspended {
		return err
	}
	return d.record(Record{Kind: KindSuspension, User: u.ID})
}

func (d *recorder) member(m Member) error {
	r := Record{Kind: KindMember, User: d.userID(m.Actor), Space: d.spaceIDs[m.Target], Role: m.Role, Time: m.Time}
	if r.User == "" || r.Space == "" {
		return nil
	}
	return d.record(r)
}

// post takes the post's [model.Counts.Active].
func (d *recorder) post(p *model.Post, content string, active int64) error {
	r := Record{
		Kind: KindPost, PostID: p.ID, Post: p, User: d.userID(p.Author), Space: d.spaceIDs[p.Space],
		Text: content, Time: p.PublishTime, Mentions: d.mentioned(p.Mentions),
	}
	if r.User == "" {
		return d.record(Record{Kind: KindDeletion, PostID: p.ID})
	}
	if p.Draft {
		r.Time = p.CreateTime
	}
	if active > r.Time {
		r.Active = active
	}
	if err := d.record(r); err != nil || !p.TakenDown {
		return err
	}
	return d.takedown(p.ID, p.Takedown, p.CreateTime)
}

func (d *recorder) comment(c *model.Comment) error {
	author := d.userID(c.Author)
	if author == "" {
		c = c.Deleted()
	}
	err := d.record(Record{
		Kind: KindComment, CommentID: c.ID, PostID: c.Post, Comment: c, User: author, Text: c.Content, Time: c.CreateTime, Mentions: d.mentioned(c.Mentions),
	})
	if err != nil || c.State != model.CommentDown {
		return err
	}
	return d.takedown(c.Thing(), c.Takedown, c.CreateTime)
}

func (d *recorder) mentioned(nums []int64) (ids []string) {
	for _, num := range nums {
		if id := d.userID(num); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// takedown takes the time at which the thing was made, by which one without a time of its own is listed.
func (d *recorder) takedown(thing int64, t model.Takedown, made int64) error {
	r := Record{Kind: KindTakedown, Text: t.Reason, Time: cmp.Or(t.Time, made)}
	r.SetThing(thing)
	return d.record(r)
}

func (d *recorder) image(u *Upload) error {
	r := Record{Kind: KindImage, Upload: &u.Upload, User: d.userID(u.Owner), PostID: u.Post}
	if r.User == "" || u.State != UploadImage {
		return nil
	}
	return d.record(r)
}

func (d *recorder) reaction(held Reaction) error {
	r := Record{User: d.userID(held.User), Time: held.Time}
	if r.User == "" {
		return nil
	}
	r.SetThing(held.Thing)
	r.SetReaction(d.kinds[held.Kind()])
	return d.record(r)
}

// filed gives the part of a report's record that its reporter wrote.
func (d *recorder) filed(r model.Report) Record {
	return Record{
		Kind: KindReport, PostID: r.Post, CommentID: r.Comment(), User: d.userID(r.Reporter), Text: r.Reason, Time: r.Time, Report: &ReportRecord{ID: r.ID},
	}
}

// relation is for a follow or a block.
func (d *recorder) relation(kind Kind, f Follow) error {
	r := Record{Kind: kind, User: d.userID(f.Actor), Target: d.userID(f.Target), Time: f.Time, State: f.State}
	if r.User == "" || r.Target == "" {
		return nil
	}
	return d.record(r)
}
