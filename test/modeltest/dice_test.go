package modeltest

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// dice makes random operations that suit the world as it is.
type dice struct {
	*rand.Rand
	*chosen
	world *world
	// padding is the length of a filler in each post's custom field.
	padding int
	// serial numbers posts, uploads and texts.
	serial int
	deck   []string
	// commentPosts has the post of every comment that was made.
	commentPosts map[int]int
}

func pick[T any](d *dice, from ...T) T { return from[d.IntN(len(from))] }

func (d *dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d *dice) next() int {
	d.serial++
	return d.serial
}

// text is never the same twice, and often looks like something else.
func (d *dice) text() string {
	return fmt.Sprint(d.next(), pick(d, "", " plain", ` "liked":false`, " <b>&amp;'\\", " 缓存 🙂", " a\n\tb \u2028"))
}

func (d *dice) newUser() string {
	return fmt.Sprint(pick(d, "user", "User", "用户", "a+b&c "), d.next())
}

// member picks a user who is not erased, and not an admin.
func (d *dice) member() string {
	return pick(d, slices.DeleteFunc(slices.Sorted(maps.Keys(d.world.users)), func(id string) bool {
		return isAdmin(id) || !d.world.known(id)
	})...)
}

// anyone may also be anonymous, erased or an admin.
func (d *dice) anyone() string {
	if d.oneIn(4) {
		return pick(d, append(slices.Sorted(maps.Keys(d.world.users)), anonymous, anonymous, admin, moderator)...)
	}
	return d.member()
}

// usually gives the user, but now and then anyone.
func (d *dice) usually(id string) string {
	if d.oneIn(6) {
		return d.anyone()
	}
	return id
}

// other picks the object of an act, who may be erased or unheard of.
func (d *dice) other() string {
	if id := d.anyone(); id != anonymous {
		return id
	}
	return "nobody"
}

// post mostly picks one that suits, and favours the newest, which are on first pages.
func (d *dice) post(suits func(*post) bool) int {
	numbers := slices.Sorted(maps.Keys(d.world.posts))
	suitable := slices.DeleteFunc(slices.Clone(numbers), func(n int) bool { return !d.world.exists(n) || !suits(d.world.posts[n]) })
	if len(suitable) == 0 || d.oneIn(8) {
		return pick(d, append(numbers, -1)...)
	}
	return suitable[len(suitable)-1-d.IntN(1+d.IntN(len(suitable)))]
}

func anyPost(*post) bool { return true }

// owned picks a post and, usually, its author.
func (d *dice) owned(suits func(*post) bool) (actor string, n int) {
	if n = d.post(suits); d.world.posts[n] == nil {
		return d.anyone(), n
	}
	return d.usually(d.world.posts[n].author), n
}

func (d *dice) visibility() string {
	return pick(d, "public", "public", "public", "unlisted", "followers", "followers", "private")
}

func (d *dice) tag() string { return pick(d, tagSpellings()[d.IntN(1+d.IntN(len(tagSpellings())))]...) }

// some keeps about half of the fields, and makes a few null.
func (d *dice) some(fields object) object {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if d.oneIn(2) {
			delete(fields, name)
		} else if d.oneIn(8) {
			fields[name] = nil
		}
	}
	return fields
}

func (d *dice) postFields() object {
	fields := d.some(object{
		"description": d.text(), "content": d.text(), "visible": d.visibility(), "isTop": d.oneIn(3), "tagId": 7,
		"space":   pick(d, "", "", d.space()),
		"imgUrls": []any{"https://example.com/a.png", "/b.png"}[:d.IntN(3)],
	})
	fields["title"], fields["tags"] = d.text(), []any{d.tag(), "tag" + fmt.Sprint(d.next())}[:pick(d, 0, 1, 1, 2, 2, 2)]
	fields["custom"] = object{"faved": false, d.text(): strings.Repeat("x", d.padding)}
	return fields
}

func (d *dice) profileFields() object {
	return d.some(object{
		"nickname": d.text(), "bio": d.text(), "tagJson": fmt.Sprintf(`["t%d"]`, d.next()),
		"avatar": fmt.Sprintf("https://example.com/%d.png", d.next()), "approveFollows": d.oneIn(2),
	})
}

// someone picks a user for whom something holds, if there is one.
func (d *dice) someone(suits func(id string) bool) string {
	if ids := slices.DeleteFunc(slices.Sorted(maps.Keys(d.world.users)), func(id string) bool { return !suits(id) }); len(ids) > 0 {
		return pick(d, ids...)
	}
	return d.member()
}

func founders() []string {
	return []string{admin, moderator, service, proxied, "ann", "Ann", "bob ", "陈"}
}

func founder(id string) bool { return slices.Contains(founders(), id) }

// spaceIDs has one more than the site begins with.
func spaceIDs() []string { return []string{"go", "Go", "内部 a&b", "new"} }

func (d *dice) space() string { return pick(d, spaceIDs()...) }

// spaceFor picks a space in which a user may post, or none.
func (d *dice) spaceFor(id string) string {
	if open := slices.DeleteFunc(spaceIDs(), func(space string) bool { return d.world.refusesPosting(id, space) != 0 }); len(open) > 0 {
		return pick(d, open...)
	}
	return ""
}

// reader usually picks someone who can see a post.
func (d *dice) reader(n int) string {
	return d.usually(d.someone(func(id string) bool { return d.world.known(id) && d.world.sees(id, n) }))
}

// moderatorOf usually picks someone who moderates a post, and did not write it.
func (d *dice) moderatorOf(n int) string {
	return d.usually(d.someone(func(id string) bool {
		return d.world.moderatesPost(id, n) && (!d.world.exists(n) || d.world.posts[n].author != id)
	}))
}

// comment mostly picks one that suits. Now and then it is one that never was, or went with its post.
func (d *dice) comment(suits func(*comment) bool) target {
	numbers := slices.Sorted(maps.Keys(d.world.comments))
	if suitable := slices.DeleteFunc(slices.Clone(numbers), func(n int) bool { return !suits(d.world.comments[n]) }); len(suitable) > 0 && !d.oneIn(8) {
		numbers = suitable
	} else {
		numbers = append(slices.Sorted(maps.Keys(d.commentPosts)), -1)
	}
	n := pick(d, numbers...)
	return target{cmp.Or(d.commentPosts[n], -1), n}
}

// target picks a post or a live comment.
func (d *dice) target() target {
	if d.oneIn(2) {
		return d.comment((*comment).live)
	}
	return target{post: d.post(anyPost)}
}
