package faulttest

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tierfeed/tierfeed/tier"
)

// A route is where a read goes, and the position that it carries, if any.
type route struct {
	node    int
	carried tier.Position
}

// read makes a GET and has check judge its 200 or, if it may be missing, its 404. It reports
// whether that happened and all was well.
func (o *operation) read(viewer *user, path string, mayBeMissing bool, check func(window, answer) error) bool {
	via := o.route()
	req := request{method: http.MethodGet, path: path, as: viewer, header: map[string]string{}}
	if o.chance(50) {
		req.header["Accept-Encoding"] = "identity"
	}
	switch {
	case via.carried.Seq == 0:
	case o.chance(50):
		req.header["Cookie"] = "tierfeed_position=" + via.carried.String()
	default:
		req.header["Tierfeed-Position"] = via.carried.String()
	}
	w := o.readWindow(via.node, via.carried.Seq, time.Now())
	got := o.send(via.node, req)
	for o.insistent && got.unavailable() && o.pause(retryPause) {
		got = o.send(via.node, req)
	}
	if got.unavailable() {
		return false
	}
	checked, err := w.checkStatus(viewer, got, mayBeMissing)
	if checked {
		err = check(w, got)
	}
	if o.probing {
		return checked && err == nil
	}
	o.countRead(got, err)
	if err != nil {
		o.violation(fmt.Errorf("%w\nbound to show position %d, and %d in others' counts; carried %d; answered from %s",
			err, w.floor, w.countFloor, via.carried.Seq, got.header.Get("Tierfeed-Source")), req, got)
	}
	return checked && err == nil
}

// checkStatus reports whether the answer has content to check. That of a viewer who is being erased has not.
func (w window) checkStatus(viewer *user, got answer, mayBeMissing bool) (bool, error) {
	erased := w.erased(viewer)
	switch {
	case got.status == http.StatusUnauthorized && erased.yes:
		return false, nil
	case erased.certain(), got.status != http.StatusOK && (got.status != http.StatusNotFound || !mayBeMissing):
		return false, fmt.Errorf("wrong status: %d %.200s", got.status, got.body)
	case got.ok() && viewer != nil && !strings.Contains(got.header.Get("Cache-Control"), "private"):
		return false, errors.New("wrong header: a shared cache may keep a viewer's answer")
	default:
		return !erased.yes, nil
	}
}

// readJSON is a read that must be found.
func readJSON[T any](o *operation, viewer *user, path string, check func(window, T) error) bool {
	return o.read(viewer, path, false, func(w window, got answer) error {
		var value T
		if err := got.decode(&value); err != nil {
			return err
		}
		return check(w, value)
	})
}

// readPost is a read of one post.
func readPost[T any](o *operation, viewer *user, p *post, path string, check func(window, T) error) bool {
	return readIf(o, viewer, path+p.id, func(w window, found bool) error { return w.checkFound(viewer, p, found) }, check)
}

// readIf is a read of something that may be hidden.
func readIf[T any](o *operation, viewer *user, path string, checkFound func(window, bool) error, check func(window, T) error) bool {
	return o.read(viewer, path, true, func(w window, got answer) error {
		var value T
		if err := checkFound(w, got.ok()); err != nil || !got.ok() {
			return err
		}
		if err := got.decode(&value); err != nil {
			return err
		}
		return check(w, value)
	})
}

// readDetail returns a function that fetches the body and image that the detail names.
func (o *operation) readDetail(viewer *user, p *post) (fetchFiles func()) {
	var shown sighting
	var address string
	ok := readPost(o, viewer, p, "knowposts/detail/", func(w window, it item) (err error) {
		if shown, err = w.checkItem(viewer, it); err == nil && shown.post != p {
			return fmt.Errorf("stray post: %s is shown for %s", shown.name, p.name)
		}
		if address = it.ContentURL; err == nil && !signed(address) && !w.judge(p, nil, situation.seen).yes {
			return fmt.Errorf("wrong address: that of the body of %s is not signed", p.name)
		}
		return err
	})
	return func() {
		if !ok || shown.post == nil {
			return
		}
		var holder *user
		if signed(address) {
			holder = viewer
		}
		o.read(nil, address, true, func(w window, got answer) error {
			return w.checkBody(holder, shown, got.ok(), string(got.body))
		})
		if shown.as.image != "" {
			o.read(nil, strings.TrimSuffix(shown.as.image+"?"+shown.imageQuery, "?"), true, func(w window, got answer) error {
				return w.checkImage(shown, got.ok(), string(got.body))
			})
		}
	}
}

func signed(address string) bool { return strings.Contains(address, "grant=") }

func (o *operation) readCounts(viewer *user, p *post) bool {
	type counter struct {
		Counts map[string]int `json:"counts"`
	}
	return readPost(o, viewer, p, "counter/knowpost/", func(w window, got counter) error {
		return w.checkCounts(viewer, p, got.Counts["like"], got.Counts["fav"])
	})
}

func (o *operation) readBatch(viewer *user, posts []*post) bool {
	ids := make([]string, len(posts))
	for i, p := range posts {
		ids[i] = p.id
	}
	return readJSON(o, viewer, "knowposts/batch?ids="+strings.Join(ids, ","), func(w window, got page) error {
		return w.checkBatch(viewer, posts, got.Items)
	})
}

func (o *operation) readPage(k *walk, paging string) (got page, ok bool) {
	checkFound := func(w window, found bool) error { return w.checkSpaceFound(k.viewer, k.space, found) }
	ok = readIf(o, k.viewer, fmt.Sprintf("%ssize=%d%s", k.path, k.size, paging), checkFound, func(w window, p page) error {
		got, o.listed = p, o.listed+len(p.Items)
		return k.check(w, p)
	})
	return got, ok
}

// walk follows cursors for at most this many pages, with time for writes in between.
func (o *operation) walk(f feed, viewer *user, size, pages int) bool {
	k := newWalk(f, viewer, size)
	got, ok := o.readPage(k, "")
	for read := 1; ok && got.HasMore && read < pages && (o.insistent || o.linger(150*time.Millisecond)); read++ {
		got, ok = o.readPage(k, "&cursor="+got.NextCursor)
	}
	return ok
}

func (o *operation) readNumbered(f feed, viewer *user, size, number int) bool {
	k := newWalk(f, viewer, size)
	k.offset = (number - 1) * size
	_, ok := o.readPage(k, fmt.Sprint("&page=", number))
	return ok
}

func (o *operation) poll(f feed, viewer *user, size, polls int) bool {
	k := newWalk(f, viewer, size)
	got, ok := o.readPage(k, "")
	k.turnUpward(got)
	for ; ok && polls > 0 && o.linger(time.Second); polls-- {
		got, ok = o.readPage(k, "&since="+got.HeadCursor)
	}
	return ok
}

func (o *operation) readRelation(viewer, other *user) bool {
	return readJSON(o, viewer, "relation/status?toUserId="+other.name, func(w window, got relationStatus) error {
		return w.checkRelation(viewer, other, got)
	})
}

func (o *operation) readPeople(u *user, followers bool) bool {
	path, belongs := "relation/following", followedBy(u)
	if followers {
		path, belongs = "relation/followers", followersOf(u)
	}
	return readJSON(o, o.admin, path+"?limit=50&userId="+u.name, func(w window, got []profile) error {
		if w.erased(u).yes {
			return nil
		}
		return w.checkPeople(belongs, got)
	})
}

func (o *operation) readRequests(u *user) bool {
	return readJSON(o, u, "relation/requests?size=50", func(w window, got list[profile]) error { return w.checkPeople(requestsTo(u), got.Items) })
}

func (o *operation) readMembers(viewer *user, s *space) bool {
	return readIf(o, viewer, "spaces/"+s.name+"/members?size=50",
		func(w window, found bool) error { return w.checkSpaceFound(viewer, s, found) },
		func(w window, got list[profile]) error { return w.checkPeople(membersOf(s), got.Items) })
}

// readThread follows cursors to the end, or until the thread is hidden.
func (o *operation) readThread(k *threadWalk) bool {
	for cursor := ""; ; {
		path := fmt.Sprintf("%ssize=%d&cursor=%s", k.path(), k.size, cursor)
		cursor = ""
		ok := readIf(o, k.viewer, path, k.checkFound, func(w window, got list[shownComment]) error {
			cursor, o.listed = got.NextCursor, o.listed+len(got.Items)
			return k.check(w, got)
		})
		if !ok || cursor == "" || !o.insistent && !o.linger(150*time.Millisecond) {
			return ok
		}
	}
}

func (o *operation) readComment(viewer *user, c *comment) bool {
	return readIf(o, viewer, "comments/"+c.id,
		func(w window, found bool) error { return w.checkCommentFound(viewer, c, found) },
		func(w window, got shownComment) error { return w.checkLoneComment(viewer, c, got) })
}

func (o *operation) readTotals(u *user) bool {
	return readJSON(o, o.admin, "relation/counter?userId="+u.name, func(w window, got totals) error { return w.checkTotals(u, got) })
}

func (o *operation) readMe(u *user) bool {
	return readJSON(o, u, "auth/me", func(w window, got profile) error { return w.checkNickname(u, got.Nickname) })
}
