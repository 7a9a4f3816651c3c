//go:build linux

package main

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/test/apptest"
)

// readSteps are the reads of what the corpus holds. Those that can't differ between samples are
// cold only in the first, which the p99 shows.
func readSteps(n *node) []step {
	var steps []step
	for _, f := range feeds() {
		steps = append(steps, step{f.title, func(i int) call {
			if f.pages != nil {
				i %= f.pages(n.site)
			}
			return f.cold(n.site, i)
		}})
	}
	get := func(i int, format string, args ...any) call {
		return call{path: fmt.Sprintf(format, args...), token: n.token(i)}
	}
	id := func(i int) int64 { return corpus.PostID(n.somePost(i)) }
	author := func(i int) string { return corpus.UserID(corpus.FirstAuthor + i) }
	fixed := func(path, token string) step {
		return step{path, func(int) call { return call{path: path, token: token} }}
	}
	admin := n.lab.adminToken()
	return append(steps, []step{
		{"Public feed", func(i int) call { return n.publicPage(i, fmt.Sprint("page=", i+1)) }},
		{"Public feed, gzip", func(i int) call { return gzipped(n.publicPage(i, fmt.Sprint("page=", i+1))) }},
		{"Public feed, 50 items", func(i int) call { return n.publicPage(i, fmt.Sprint("size=50&page=", i+1)) }},
		{"Public feed, page 500 and those before", func(i int) call { return n.publicPage(i, fmt.Sprint("page=", 500-i)) }},
		{"Tag, page 500", func(i int) call { return n.tagPage(i, n.Tag(i), "&page=500") }},
		{"Author of a tenth of all posts", func(i int) call { return n.authorPage(i, corpus.Prolific, fmt.Sprint("&page=", i+1)) }},
		{"The same, page 500 and those before", func(i int) call { return n.authorPage(i, corpus.Prolific, fmt.Sprint("&page=", 500-i)) }},
		{"My posts, for that author", func(i int) call { return get(corpus.Prolific, "knowposts/mine?page=%d", i+1) }},
		{"Following, 50 items", func(i int) call { return get(i, "knowposts/following?size=50") }},
		{"Following, page 50", func(i int) call { return get(i, "knowposts/following?page=50") }},
		{"Public feed, for a user who likes a tenth of all posts", func(i int) call {
			return get(corpus.FirstAddict, "knowposts/feed?page=%d", i+1)
		}},
		{"Drafts", func(i int) call { return get(i, "knowposts/mine?status=draft") }},
		{"Batch of 100", func(i int) call {
			var ids []string
			for j := range 100 {
				ids = append(ids, fmt.Sprint(id(100*i+j)))
			}
			return get(i, "knowposts/batch?ids=%s", strings.Join(ids, ","))
		}},
		{"Body", func(i int) call { return get(anonymous, "knowposts/%d/content", id(i)) }},
		{"counter/knowpost", func(i int) call { return get(i, "counter/knowpost/%d", id(i)) }},
		{"auth/me", func(i int) call { return get(i, "auth/me") }},
		{"relation/status", func(i int) call { return get(i, "relation/status?toUserId=%s", author(i)) }},
		{"relation/counter", func(i int) call { return get(i, "relation/counter?userId=%s", author(i)) }},
		{"relation/following", func(i int) call { return get(i, "relation/following?userId=%s", corpus.UserID(i)) }},
		{"relation/followers", func(i int) call { return get(i, "relation/followers?userId=%s", author(i)) }},
		fixed("admin/stats", admin), fixed("/metrics", admin), fixed("/debug/pprof/", admin),
		fixed("/healthz", ""), fixed("/readyz", ""), fixed("/openapi.json", ""), fixed("/", ""),
	}...)
}

// sampleState is what one sample's earlier steps were told.
type sampleState struct {
	post, large, draft item
	newest             page
	ticket             struct {
		Key string `json:"objectKey"`
		URL string `json:"putUrl"`
	}
}

// writeSteps are a life of posts and users, with the reads that need it. It leaves nothing visible.
func writeSteps(n *node) []step {
	var made [wideSamples]sampleState
	r, admin, author := seeded(), n.lab.adminToken(), n.token(corpus.Prolific)
	// A site that is kept remembers whom an earlier run erased.
	run := time.Now().Unix()
	userID := func(i int) string { return fmt.Sprint("newcomer", run, "-", i) }
	user := func(i int) string { return n.lab.mint(userID(i), "") }
	keeping := func(c call, value any) call {
		c.check = into(value)
		return c
	}
	// done is a write that answers 204.
	done := func(token, method, body string, path ...any) call {
		return call{method: method, path: fmt.Sprint(path...), token: token, body: body, status: 204}
	}
	onPost := func(method, suffix, body string) func(int) call {
		return func(i int) call { return done(author, method, body, "knowposts/", made[i].post.ID, suffix) }
	}
	react := func(action string) step {
		return step{"action/" + action, func(i int) call { return n.react(action, like{i, made[i].post.ID}) }}
	}
	relate := func(action string) step {
		return step{"relation/" + action, func(i int) call {
			return call{method: "POST", path: "relation/" + action + "?toUserId=" + corpus.UserID(corpus.Prolific), token: user(i)}
		}}
	}
	moderate := func(action string) step {
		return step{"admin/posts/" + action, func(i int) call { return done(admin, "POST", "", "admin/posts/", made[i].post.ID, "/", action) }}
	}
	presign := func(scene, contentType string) step {
		return step{"storage/presign, " + scene, func(i int) call {
			body := fmt.Sprintf(`{"scene":%q,"postId":"%d","contentType":%q}`, scene, made[i].post.ID, contentType)
			return keeping(call{method: "POST", path: "storage/presign", token: author, body: body}, &made[i].ticket)
		}}
	}
	put := func(contentType, body string) func(int) call {
		return func(i int) call {
			return call{method: "PUT", path: made[i].ticket.URL, body: body, contentType: contentType}
		}
	}
	large := n.Text(r, 2*model.MaxContentBytes+100)[:model.MaxContentBytes]
	largeSum := fmt.Sprintf("%x", sha256.Sum256([]byte(large)))
	image := string(apptest.LargePNG(1 << 20))
	form := "--edge\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.png\"\r\n\r\n" + string(apptest.LargePNG(100_000)) + "\r\n--edge--\r\n"

	return []step{
		{"Hot page", func(i int) call { return keeping(n.hotPage(i), &made[i].newest) }},
		{"Create a post", func(i int) call { return keeping(n.create(r, 2000), &made[i].post) }},
		{"Public feed, since", func(i int) call {
			return call{path: fmt.Sprintf("knowposts/feed?size=%d&since=%s", i+1, made[i].newest.HeadCursor)}
		}},
		{"Create a post with a 1 MiB body", func(i int) call {
			c := n.create(r, 1)
			c.body = fmt.Sprintf(`{"title":"Large","content":%q}`, large)
			return keeping(c, &made[i].large)
		}},
		{"Body of 1 MiB", func(i int) call { return call{path: fmt.Sprintf("knowposts/%d/content", made[i].large.ID)} }},
		{"Body of 1 MiB, gzip", func(i int) call { return call{path: fmt.Sprintf("knowposts/%d/content", made[i].large.ID), gzip: true} }},
		{"Edit the title of a post with a 1 MiB body", func(i int) call { return done(author, "PATCH", `{"title":"Larger"}`, "knowposts/", made[i].large.ID) }},
		{"Create a draft", func(i int) call {
			return keeping(call{method: "POST", path: "knowposts/drafts", token: author}, &made[i].draft)
		}},
		{"Edit a draft", func(i int) call { return done(author, "PATCH", `{"title":"Ready"}`, "knowposts/", made[i].draft.ID) }},
		{"Publish", func(i int) call { return done(author, "POST", "", "knowposts/", made[i].draft.ID, "/publish") }},
		{"Edit a post's tags", onPost("PATCH", "", `{"tags":["one","two","three"]}`)},
		{"Pin", onPost("PATCH", "/top", `{"isTop":true}`)},
		react("like"), react("fav"), react("unlike"), react("unfav"),
		presign("knowpost_content", "text/markdown"),
		{"Upload a 1 MiB body", put("text/markdown", large)},
		{"Confirm it", func(i int) call {
			body := fmt.Sprintf(`{"objectKey":%q,"etag":%q,"size":%d,"sha256":%[2]q}`, made[i].ticket.Key, largeSum, len(large))
			return onPost("POST", "/content/confirm", body)(i)
		}},
		presign("knowpost_image", "image/png"),
		{"Upload a 1 MiB image", put("image/png", image)},
		{"Image of 1 MiB", func(i int) call { return call{path: model.FilesPath + made[i].ticket.Key} }},
		{"Edit a profile", func(i int) call {
			return call{method: "PATCH", path: "profile", token: user(i), body: `{"bio":"New here"}`}
		}},
		{"Set an avatar", func(i int) call {
			return call{method: "POST", path: "profile/avatar", token: user(i), body: form, contentType: "multipart/form-data; boundary=edge"}
		}},
		relate("follow"), relate("unfollow"), relate("block"), relate("unblock"),
		{"Comment", func(i int) call { return n.comment(i, made[i].post.ID, "Agreed", "") }},
		{"Comments", func(i int) call { return call{path: fmt.Sprint("knowposts/", made[i].post.ID, "/comments")} }},
		{"Notifications", func(i int) call { return call{path: fmt.Sprint("notifications?size=", i+1), token: author} }},
		{"Report", func(i int) call {
			return done(user(i), "POST", `{"reason":"Spam"}`, "knowposts/", made[i].post.ID, "/report")
		}},
		{"admin/reports", func(int) call { return call{path: "admin/reports", token: admin} }},
		{"admin/cases", func(int) call { return call{path: "admin/cases", token: admin} }},
		moderate("takedown"), moderate("restore"),
		{"Suspend a user", func(i int) call { return n.lab.suspending(userID(i), true) }},
		{"Erase a user", func(i int) call { return done(admin, "DELETE", "", "admin/users/", userID(i)) }},
		{"Change visibility", onPost("PATCH", "/visibility", `{"visible":"private"}`)},
		{"Delete a post", onPost("DELETE", "", "")},
		{"Delete a post with a 1 MiB body", func(i int) call { return n.remove(made[i].large.ID) }},
		{"Delete a post without a body", func(i int) call { return n.remove(made[i].draft.ID) }},
	}
}
