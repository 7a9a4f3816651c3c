package modeltest

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net/http"
	"reflect"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/test/apptest"
)

// driver sends operations to a site and checks the answers.
type driver struct {
	t    *testing.T
	site *apptest.Site
	*dice
	// routing picks nodes and encodings. It is apart from the dice, so that a seed fixes the writes.
	routing *rand.Rand
	round   *round

	clients    map[string]*apptest.Client
	validators validators
	clock      atomic.Int64
	// settled is a position that shows all earlier rounds.
	settled string
	// newest is the latest publishTime of earlier rounds.
	newest time.Time
	// tally counts the answers that were checked, by kind.
	tally map[string]int
}

func (d *driver) client(user string, node int) *apptest.Client {
	return d.clients[user].On(d.site.Nodes[node])
}

// signIn keeps one token for each user, so that an erased user's is from before the erasure.
func (d *driver) signIn(user string) {
	switch {
	case d.clients[user] != nil:
	case user == anonymous:
		d.clients[user] = d.site.Anonymous().Unchecked()
	case user == admin:
		d.clients[user] = d.site.Admin().Unchecked()
	case user == moderator:
		d.clients[user] = d.site.Moderator().Unchecked()
	case user == service:
		d.clients[user] = d.site.Service().Unchecked()
	case user == proxied:
		d.clients[user] = d.site.Service().ActingAs(user).Unchecked()
	default:
		d.clients[user] = d.site.User(user).Unchecked()
	}
}

func (d *driver) anyNode() int { return d.routing.IntN(len(d.site.Nodes)) }

func (d *driver) newCall(r read) *call {
	d.signIn(r.viewer)
	return &call{read: r, node: d.anyNode(), gzip: d.routing.IntN(3) == 0, conditional: d.routing.IntN(2) == 0}
}

func (d *driver) sendRead(c *call) {
	position := d.settled
	if c.carried != nil {
		position = c.carried.position
	}
	c.began = d.clock.Add(1)
	if c.err = d.validators.fetch(d.client(c.viewer, c.node).At(position), c); c.err == nil {
		c.err = d.fetchContent(c)
	}
	c.ended = d.clock.Add(1)
}

// fetchContent follows a detail's address at once, on the next node, with no token or position.
func (d *driver) fetchContent(c *call) (err error) {
	answer, _ := c.json.(object)
	if address, isDetail := answer["contentUrl"].(string); isDetail {
		c.content, err = d.client(anonymous, (c.node+1)%len(d.site.Nodes)).Try("GET", address, nil)
	}
	return err
}

// position makes a write that changes nothing, to learn where the site is.
func (d *driver) position(node int) (string, error) {
	answer, err := d.client(admin, node).Try("POST", "action/unlike", apptest.Entity(missingID))
	if err != nil {
		return "", err
	}
	if answer.Position() == "" {
		return "", errors.New("a write gave no position: " + string(answer.Body))
	}
	return answer.Position(), nil
}

func (d *driver) sendWrite(op *write) {
	client := d.client(op.actor, op.node)
	if op.byRole {
		// The node refuses others by itself, and must know whether they were erased.
		client = client.At(d.settled)
	}
	op.began = d.clock.Add(1)
	if op.answer, op.err = op.send(client); op.err == nil {
		op.position = op.answer.Position()
		if op.answer.Status < http.StatusBadRequest && op.position == "" && op.kind != "join" {
			op.err = errors.New("it gave no position")
		}
	}
	if op.err == nil && (op.kind == "erase" || op.kind == "put space") {
		// In the model these end when all that follows from them has been done too.
		if op.err = d.site.Nodes[op.node].Writer.CleanUpNow(d.t.Context()); op.err == nil {
			op.position, op.err = d.position(op.node)
		}
	}
	op.ended = d.clock.Add(1)
}

// race runs the round's writes at once. Each has a reader beside it that starts with the write and
// goes on after it is acknowledged, then with its position.
func (d *driver) race(reads [][]read) {
	d.t.Helper()
	calls := make([][]*call, len(d.round.writes))
	for i, op := range d.round.writes {
		d.signIn(op.actor)
		op.node = d.anyNode()
		for j := 0; i < len(reads) && j < 2*len(reads[i]); j++ {
			r := reads[i][j%len(reads[i])]
			if d.round.subset(func(op *write) bool { return op.kind == "erase" && (op.user == r.viewer || r.comments) }) == 0 {
				calls[i] = append(calls[i], d.newCall(r))
			}
		}
	}
	began := time.Now()
	var running sync.WaitGroup
	for i, op := range d.round.writes {
		half := len(calls[i]) / 2
		running.Go(func() {
			for _, c := range calls[i][:half] {
				d.sendRead(c)
			}
		})
		running.Go(func() {
			d.sendWrite(op)
			for _, c := range calls[i][half:] {
				if op.position != "" {
					c.carried = op
				}
				d.sendRead(c)
			}
		})
	}
	running.Wait()

	d.checkWrites(began)
	for _, group := range calls {
		for _, c := range group {
			d.checkRead(c, d.round.window(c))
		}
	}
	d.world = d.round.states[d.round.all()]
}

func (d *driver) checkWrites(began time.Time) {
	d.t.Helper()
	for _, op := range d.round.writes {
		if op.err != nil {
			d.fail("%s: %v", op.kind, op.err)
		}
		d.addresses[op.upload] = op.address
		d.tally[op.kind]++
		if op.answer.Status >= http.StatusBadRequest {
			d.tally["write refused with "+strconv.Itoa(op.answer.Status)]++
		}
	}
	if !d.round.explains(0, d.chosen) {
		d.fail("no order of the writes gives their answers")
	}
	var err error
	if d.settled, err = d.position(d.anyNode()); err != nil {
		d.fail("%v", err)
	}
	newest := d.newest
	for _, op := range d.round.writes {
		if op.comment != 0 {
			d.learnComment(op, began)
			continue
		}
		d.learnID(op)
		if published := d.learnTime(op.post, began); published.After(newest) {
			newest = published
		}
	}
	d.newest = newest
	for _, op := range d.round.writes {
		if op.answer.Status == http.StatusCreated {
			d.checkCreated(op)
		}
	}
}

// learnID takes a new post's id from its answer. A repeated create must give the same one.
func (d *driver) learnID(op *write) {
	var made struct{ ID string }
	if op.post == 0 || json.Unmarshal(op.answer.Body, &made) != nil || made.ID == "" {
		return
	}
	if d.ids[op.post] == "" && d.numbers[made.ID] == 0 {
		d.ids[op.post], d.numbers[made.ID] = made.ID, op.post
	}
	if d.ids[op.post] != made.ID {
		d.fail("%s gave the id %s, want %q or a new one", op.kind, made.ID, d.ids[op.post])
	}
}

// learnComment takes a new comment's id and time from its answer.
func (d *driver) learnComment(op *write, began time.Time) {
	if op.answer.Status != http.StatusCreated {
		return
	}
	made := apptest.As[apptest.Comment](op.answer)
	if d.commentNumbers[made.ID] != 0 || made.CreateTime.Before(began.Add(-time.Second)) || time.Until(made.CreateTime) > time.Second {
		d.fail("a new comment has the id %s and the time %v, in a round begun at %v", made.ID, made.CreateTime, began)
	}
	d.ids[op.comment], d.commentNumbers[made.ID], d.published[op.comment] = made.ID, op.comment, made.CreateTime
	d.commentPosts[op.comment] = op.post
}

// learnTime asks for the time of a post that this round published.
func (d *driver) learnTime(n int, began time.Time) time.Time {
	end := d.round.states[d.round.all()]
	if !end.exists(n) || end.posts[n].draft || !d.published[n].IsZero() {
		return time.Time{}
	}
	published := d.client(end.posts[n].author, 0).At(d.settled).Detail(d.ids[n]).PublishTime
	if !published.After(d.newest) || published.Before(began.Add(-time.Second)) || time.Until(published) > time.Second {
		d.fail("post %s has the time %v, in a round begun at %v after a post at %v", d.ids[n], published, began, d.newest)
	}
	d.published[n] = published
	return published
}

// checkCreated checks the detail or comment that a create answers with. A repeat after the post's deletion gets its id alone.
func (d *driver) checkCreated(op *write) {
	var got object
	if err := json.Unmarshal(op.answer.Body, &got); err != nil {
		d.fail("%s: %v", op.kind, err)
	}
	states := d.round.between(0, d.round.subset(func(other *write) bool { return other.began < op.ended }))
	if op.comment != 0 {
		if err := d.fitComment(got, d.commentVersions(states, op.actor, op.comment), states, op.actor); err != nil {
			d.fail("the answer to %s: %v", op.kind, err)
		}
		return
	}
	dropUnmodelled(got)
	var versions []object
	deleted := false
	for _, w := range states {
		if w.exists(op.post) {
			versions = append(versions, d.detail(w, op.actor, op.post))
		} else {
			deleted = deleted || w.posts[op.post] != nil
		}
	}
	if deleted && reflect.DeepEqual(got, object{"id": d.ids[op.post]}) {
		d.tally["create repeated after its deletion"]++
		return
	}
	if err := fitObject(got, versions); err != nil {
		d.fail("the answer to %s: %v", op.kind, err)
	}
}

func (d *driver) checkRead(c *call, states []*world) {
	d.t.Helper()
	if c.during = states; c.err == nil {
		c.err = c.check(&c.reply)
	}
	if c.err != nil {
		d.fail("%s: GET %s by %q on node %d at [%d, %d], against %d states:\n%v\nanswer: %d %.600s",
			c.kind, c.path, c.viewer, c.node, c.began, c.ended, len(states), c.err, c.status, c.body)
	}
	d.tally[c.kind]++
	if len(states) > 1 {
		d.tally["reads that raced a write"]++
	}
}

// compare sends reads at once while nothing is written, so each must match the model exactly.
func (d *driver) compare(reads ...read) []*call {
	d.t.Helper()
	calls := make([]*call, len(reads))
	for i, r := range reads {
		calls[i] = d.newCall(r)
	}
	var running sync.WaitGroup
	for _, c := range calls {
		running.Go(func() { d.sendRead(c) })
	}
	running.Wait()
	for _, c := range calls {
		d.checkRead(c, []*world{d.world})
	}
	return calls
}

func (d *driver) fail(format string, arguments ...any) {
	d.t.Helper()
	d.t.Fatalf(format+"\nthe last round:%s", append(arguments, d.round.describe(d.chosen))...)
}
