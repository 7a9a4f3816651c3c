package modeltest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
)

// An answer is compared with each state that the site may have been in during the request. With no
// write under way there is one such state, and all the comparisons here are exact.

const filesPath = "/api/v1/files/"

// fragmentOf names the fields that must all come from one state.
func fragmentOf(field string) string {
	switch field {
	case "title", "description", "tags", "visible", "isTop", "custom", "publishTime", "images", "coverImage", "space", "locked":
		return "post"
	case "authorId", "authorNickname", "authorAvatar", "authorTagJson", "tagJson", "nickname", "avatar", "bio", "approveFollows":
		return "profile"
	}
	return field
}

// fitObject checks that each fragment is as in one of the versions, and that each count is within their range.
func fitObject(value any, versions []object) error {
	got, _ := value.(object)
	if len(versions) == 0 {
		return fmt.Errorf("%.300v must not be shown", fmt.Sprint(value))
	}
	if signed, isPost := versions[0]["signed"]; isPost {
		got = splitSignature(got, signed)
	}
	got = spreadReactions(got)
	fragments := map[string][]string{}
	for field := range versions[0] {
		if _, found := got[field]; !found && !slices.Contains(optionalFields(), field) {
			return fmt.Errorf("%s is missing", field)
		}
		fragments[fragmentOf(field)] = append(fragments[fragmentOf(field)], field)
	}
	for _, field := range optionalFields() {
		fragments[field] = []string{field}
	}
	for field, value := range got {
		if !slices.Contains(fragments[fragmentOf(field)], field) || value == nil && slices.Contains(optionalFields(), field) {
			return fmt.Errorf("%s must be absent", field)
		}
	}
	for _, fields := range fragments {
		var differences []error
		for _, version := range versions {
			if i := slices.IndexFunc(fields, func(f string) bool { return !same(got[f], version[f]) }); i >= 0 {
				differences = append(differences, fmt.Errorf("%s of %v is %.200q, want %.200q",
					fields[i], got["id"], fmt.Sprint(got[fields[i]]), fmt.Sprint(version[fields[i]])))
			}
		}
		if len(differences) == len(versions) && !countInRange(got, fields[0], versions) {
			return errors.Join(differences...)
		}
	}
	return nil
}

// optionalFields are absent where they don't apply.
func optionalFields() []string { return []string{"pinned", "takedownReason"} }

// spreadReactions gives each kind's count and flag a field of its own.
func spreadReactions(got object) object {
	counts, found := got["reactions"].(object)
	mine, isList := got["myReactions"].([]any)
	if !found || !isList {
		return got
	}
	got = maps.Clone(got)
	delete(got, "reactions")
	delete(got, "myReactions")
	for kind, count := range counts {
		got["reactions "+kind], got["myReactions "+kind] = count, false
	}
	for _, kind := range mine {
		got[fmt.Sprint("myReactions ", kind)] = true
	}
	return got
}

// splitSignature takes the signature off a post's uploads, and says in the field signed whether there
// was one. An item whose cover is no upload can't tell, and gets the given value.
func splitSignature(post object, signed any) object {
	post = maps.Clone(post)
	if cover, _ := post["coverImage"].(string); strings.HasPrefix(cover, filesPath) {
		post["coverImage"], _, signed = strings.Cut(cover, "?")
	}
	if query, isDetail := post["imageQuery"].(string); isDetail {
		images, _ := post["images"].([]any)
		images = slices.Clone(images)
		for i, image := range images {
			if address, _ := image.(string); strings.HasPrefix(address, filesPath) && query != "" {
				if images[i], signed = strings.CutSuffix(address, "?"+query); signed == false {
					images[i] = "unsigned " + address
				}
			}
		}
		post["images"], signed = images, query != ""
		delete(post, "imageQuery")
	}
	post["signed"] = signed
	return post
}

// countInRange allows for an erasure, which takes reactions away a few at a time.
func countInRange(got object, field string, versions []object) bool {
	count, isCount := got[field].(float64)
	return isCount &&
		slices.ContainsFunc(versions, func(v object) bool { return v[field].(float64) <= count }) &&
		slices.ContainsFunc(versions, func(v object) bool { return v[field].(float64) >= count })
}

func same(got, want any) bool {
	if moment, isTime := want.(time.Time); isTime {
		text, _ := got.(string)
		parsed, err := time.Parse(time.RFC3339, text)
		return err == nil && parsed.Equal(moment) && parsed.Location() == time.UTC
	}
	return reflect.DeepEqual(got, want)
}

// entry is a member of a list and its place there.
type entry struct {
	id string
	// pin is 0 unless the entry is pinned. An author's pins are all 1.
	pin, rank int64
}

// listOrder puts the highest pins first, then the highest ranks.
func listOrder(a, b entry) int { return cmp.Or(cmp.Compare(b.pin, a.pin), cmp.Compare(b.rank, a.rank)) }

func sorted(entries []entry) []entry {
	slices.SortFunc(entries, listOrder)
	return entries
}

// window is a page of a list as it was answered.
type window struct {
	ids          []string
	offset, size int
	// hasMore is nil if the answer doesn't say.
	hasMore any
}

// fit checks a page against the versions of its list. Entries that are the same in all of them must
// come in order with no gap. Each of the others may be anywhere or nowhere.
func (page window) fit(versions [][]entry) error {
	steady, moving := splitSteady(versions)
	run := slices.DeleteFunc(slices.Clone(page.ids), func(id string) bool { return moving[id] })
	unseen := len(moving) - (len(page.ids) - len(run))
	full := len(page.ids) == page.size
	if len(page.ids) > page.size || page.hasMore == true && !full || repeats(page.ids) {
		return fmt.Errorf("a page of size %d with hasMore %v holds %v", page.size, page.hasMore, page.ids)
	}
	// Each moving entry before the page takes the place of a steady one.
	for before := 0; before <= min(len(moving), page.offset); before++ {
		rest := steady[min(page.offset-before, len(steady)):]
		if len(rest) < len(run) || !slices.Equal(rest[:len(run)], run) || len(page.ids) > 0 && page.offset-before > len(steady) {
			continue
		}
		left := len(rest) - len(run)
		ended := !full || page.hasMore == false
		if ended && left == 0 || !ended && (page.hasMore == nil || left+unseen > 0) {
			return nil
		}
	}
	return fmt.Errorf("the page at %d of size %d is %v with hasMore %v\nthe list is %v\nand maybe %v",
		page.offset, page.size, page.ids, page.hasMore, steady, slices.Collect(maps.Keys(moving)))
}

func splitSteady(versions [][]entry) (steady []string, moving map[string]bool) {
	counts, moving := map[entry]int{}, map[string]bool{}
	for _, e := range slices.Concat(versions...) {
		counts[e]++
	}
	for e, count := range counts {
		if count < len(versions) {
			moving[e.id] = true
		}
	}
	for _, e := range versions[0] {
		if !moving[e.id] {
			steady = append(steady, e.id)
		}
	}
	return steady, moving
}

func repeats(ids []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(ids)))) != len(ids)
}

// holding picks the states whose list has an id.
func holding(states []*world, lists [][]entry, id string) (picked []*world) {
	for s, w := range states {
		if slices.ContainsFunc(lists[s], func(e entry) bool { return e.id == id }) {
			picked = append(picked, w)
		}
	}
	return picked
}

// fitItems checks each item against its versions in the states whose list holds it.
func fitItems(items []any, states []*world, lists [][]entry, show func(holding []*world, id string) []object) error {
	for i, id := range idsOf(items) {
		if err := fitObject(items[i], show(holding(states, lists, id), id)); err != nil {
			return err
		}
	}
	return nil
}

func (c *chosen) fitPosts(items []any, states []*world, lists [][]entry, viewer string) error {
	return fitItems(items, states, lists, func(holding []*world, id string) []object {
		n := c.numbers[id]
		return c.withCounts(each(holding, func(w *world) object { return c.item(w, viewer, n) }), states, viewer, n)
	})
}

func idsOf(items []any) []string {
	ids := make([]string, len(items))
	for i, item := range items {
		fields, _ := item.(object)
		ids[i], _ = fields["id"].(string)
	}
	return ids
}

func each[T any](states []*world, view func(*world) T) []T {
	views := make([]T, len(states))
	for i, w := range states {
		views[i] = view(w)
	}
	return views
}
