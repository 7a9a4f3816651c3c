package modeltest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tierfeed/tierfeed/test/apptest"
)

// read is a GET and what the model expects of it.
type read struct {
	kind, viewer, path string
	// expect is the status in one state, given a good token. Nil means 200.
	expect                  func(w *world) int
	signedIn, forModerators bool
	// comments is set for a read of comments, which an erasure hides before it removes them.
	comments bool
	// file is set for a body or an image, which are not JSON.
	file bool
	// fit checks an answer of 200 against the states that give one.
	fit func(got *reply, states []*world) error
}

// reply is what came back.
type reply struct {
	status int
	body   []byte
	json   any
	// content is the answer to a detail's contentUrl.
	content *apptest.Response
	// during has every state that the site may have been in.
	during []*world
	// leadsTo holds reads that this answer made possible: its cursors and its address.
	leadsTo []read
}

func (r read) statusIn(w *world) int {
	if r.forModerators && w.refusesModerator(r.viewer) != 0 {
		return w.refusesModerator(r.viewer)
	}
	if status := w.refusesToken(r.viewer, r.signedIn); status != 0 {
		return status
	}
	if r.expect == nil {
		return http.StatusOK
	}
	return r.expect(w)
}

func (r read) check(got *reply) error {
	states := slices.DeleteFunc(slices.Clone(got.during), func(w *world) bool { return r.statusIn(w) != got.status })
	switch {
	case len(states) == 0:
		return fmt.Errorf("status %d, want one of %v", got.status, each(got.during, r.statusIn))
	case got.status != http.StatusOK:
		return fitRefusal(got.status, got.body)
	}
	return r.fit(got, states)
}

func fitRefusal(status int, body []byte) error {
	want := map[int]string{400: "BAD_REQUEST", 401: "UNAUTHORIZED", 403: "FORBIDDEN", 404: "NOT_FOUND", 409: "CONFLICT"}[status]
	var problem apptest.Problem
	if json.Unmarshal(body, &problem) != nil || problem.Code != want || problem.Message == "" {
		return fmt.Errorf("the refusal lacks a message or the code %s", want)
	}
	return nil
}

func foundIf(found bool) int {
	if found {
		return http.StatusOK
	}
	return http.StatusNotFound
}

func fitsView(view func(*world) object) func(*reply, []*world) error {
	return func(got *reply, states []*world) error { return fitObject(got.json, each(states, view)) }
}

func (c *chosen) readPage(q pageRequest) read {
	kind := strings.TrimSpace(q.sort+" "+q.kind) + " by " + cmp.Or(q.parameter, "page")
	expect := func(w *world) int { return foundIf(q.kind != "space" || w.readsSpace(q.viewer, q.subject)) }
	return read{kind: kind, viewer: q.viewer, path: q.path(), signedIn: q.personal(), expect: expect, fit: func(got *reply, states []*world) error {
		answer, _ := got.json.(object)
		onward, err := q.fit(answer, states, c)
		for _, next := range onward {
			got.leadsTo = append(got.leadsTo, c.readPage(next))
		}
		return err
	}}
}

func (c *chosen) readDetail(viewer string, n int) read {
	return read{
		kind: "detail", viewer: viewer, path: "knowposts/detail/" + c.id(n),
		expect: func(w *world) int { return foundIf(w.sees(viewer, n)) },
		fit: func(got *reply, states []*world) error {
			answer, _ := got.json.(object)
			answer = maps.Clone(answer)
			address, _ := answer["contentUrl"].(string)
			dropUnmodelled(answer)
			versions := each(states, func(w *world) object { return c.detail(w, viewer, n) })
			if err := fitObject(answer, c.withCounts(versions, got.during, viewer, n)); err != nil {
				return err
			}
			var err error
			for _, w := range states {
				body := readBody(w, viewer, n, address)
				if err = body.check(&reply{status: got.content.Status, body: got.content.Body, during: got.during}); err == nil {
					got.leadsTo = []read{body}
					return nil
				}
			}
			return fmt.Errorf("GET %s: %w", address, err)
		},
	}
}

// readBody fetches an address that was handed out in the state issued. It stands for its viewer
// only if not everyone could see the post then.
func readBody(issued *world, viewer string, n int, address string) read {
	if issued.sees(anonymous, n) {
		viewer = anonymous
	}
	return read{
		kind: "body", path: address, file: true,
		expect: func(w *world) int { return foundIf(w.sees(anonymous, n) || w.known(viewer) && w.sees(viewer, n)) },
		fit: func(got *reply, states []*world) error {
			return fitObject(object{"content": string(got.body)}, each(states, func(w *world) object {
				return object{"content": w.posts[n].fields["content"]}
			}))
		},
	}
}

func (c *chosen) readImage(number int) read {
	return read{
		kind: "image", path: c.addresses[upload(number)], file: true,
		expect: func(w *world) int {
			of := w.images[number]
			if of.post == 0 {
				return foundIf(w.known(of.owner) && !w.users[of.owner].suspended && w.users[of.owner].profile["avatar"] == upload(number))
			}
			return foundIf(w.known(of.owner) && w.imagesOpen(of.post))
		},
		fit: func(got *reply, _ []*world) error {
			if !bytes.Equal(got.body, picture(number)) {
				return fmt.Errorf("this is not image %d", number)
			}
			return nil
		},
	}
}

func picture(number int) []byte { return apptest.MarkedPNG(fmt.Sprint(number)) }

func (c *chosen) readCounter(viewer string, n int) read {
	id := c.id(n)
	return read{
		kind: "counter", viewer: viewer, path: "counter/knowpost/" + id + "?metrics=like,fav",
		expect: func(w *world) int { return foundIf(w.sees(viewer, n)) },
		fit: func(got *reply, _ []*world) error {
			answer, _ := got.json.(object)
			if answer["entityType"] != "knowpost" || answer["entityId"] != id {
				return fmt.Errorf("this is not the counter of knowpost %s", id)
			}
			return fitObject(answer["counts"], each(got.during, func(w *world) object {
				return object{"like": w.posts[n].reactions.count("like"), "fav": w.posts[n].reactions.count("fav")}
			}))
		},
	}
}

func (c *chosen) readBatch(viewer string, numbers []int) read {
	var ids []string
	for _, n := range numbers {
		ids = append(ids, c.id(n))
	}
	return read{kind: "batch", viewer: viewer, path: "knowposts/batch?ids=" + strings.Join(ids, ","), fit: func(got *reply, states []*world) error {
		answer, _ := got.json.(object)
		items, isList := answer["items"].([]any)
		if !isList {
			return fmt.Errorf("items is %v", answer["items"])
		}
		lists := each(states, func(w *world) (entries []entry) {
			for i, id := range ids {
				if w.sees(viewer, c.numbers[id]) && !slices.Contains(ids[:i], id) {
					entries = append(entries, entry{id: id})
				}
			}
			return entries
		})
		if err := (window{idsOf(items), 0, len(ids), false}).fit(lists); err != nil {
			return err
		}
		return c.fitPosts(items, states, lists, viewer)
	}}
}

func (c *chosen) readMe(viewer string) read {
	return read{kind: "me", viewer: viewer, path: "auth/me", signedIn: true, fit: fitsView(func(w *world) object {
		return c.profile(w.me(viewer))
	})}
}

func readRelation(viewer, other string) read {
	path := "relation/status?toUserId=" + url.QueryEscape(other)
	return read{kind: "relation", viewer: viewer, path: path, signedIn: true, fit: fitsView(func(w *world) object {
		following, followedBy := w.following(viewer, other), w.following(other, viewer)
		return object{
			"following": following, "followedBy": followedBy, "mutual": following && followedBy,
			"requested": w.requested(viewer, other), "blocking": w.blocking(viewer, other), "approved": w.follows[pair{other, viewer}].approved,
		}
	})}
}

func readUserCounter(viewer, other string) read {
	path := "relation/counter?userId=" + url.QueryEscape(other)
	return read{kind: "user counter", viewer: viewer, path: path, signedIn: true, fit: fitsView(func(w *world) object {
		return w.userCounter(other)
	})}
}

func (c *chosen) readPeople(viewer, kind, other string, limit, offset int) read {
	path := fmt.Sprintf("relation/%s?userId=%s&limit=%d&offset=%d", kind, url.QueryEscape(other), limit, offset)
	return read{kind: "people " + kind, viewer: viewer, path: path, signedIn: true, fit: func(got *reply, states []*world) error {
		items, isList := got.json.([]any)
		if !isList {
			return fmt.Errorf("the list is %v", got.json)
		}
		lists := each(states, func(w *world) []entry { return w.people(kind, other) })
		if err := (window{idsOf(items), offset, limit, nil}).fit(lists); err != nil {
			return err
		}
		return fitItems(items, states, lists, func(holding []*world, id string) []object {
			return each(holding, func(w *world) object { return c.profile(profileOf{id: id, user: w.users[id]}) })
		})
	}}
}

func (c *chosen) readReports(viewer, status string, size, page int) read {
	return read{
		kind: "reports", viewer: viewer, path: fmt.Sprintf("admin/reports?status=%s&size=%d&page=%d", status, size, page), forModerators: true,
		fit: func(got *reply, states []*world) error {
			answer, _ := got.json.(object)
			items, _ := answer["items"].([]any)
			var lines []string
			for _, item := range items {
				fields, _ := item.(object)
				copied, _ := fields["copy"].(object)
				lines = append(lines, fmt.Sprintln(fields["postId"], fields["commentId"], fields["authorId"], fields["userId"], fields["reason"], fields["status"], copied["content"]))
			}
			return window{lines, (page - 1) * size, size, answer["hasMore"] == true}.fit(each(states, func(w *world) (entries []entry) {
				for _, r := range slices.Backward(w.reports) {
					if r.closed == (status == "closed") {
						entries = append(entries, entry{id: fmt.Sprintln(c.ids[r.post], nullIfEmpty(c.ids[r.comment]), r.author, r.user, r.reason, status, r.copy)})
					}
				}
				return entries
			}))
		},
	}
}
