package promisetest

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

// An author creates posts and likes each, until a write gets no plain answer.
type author struct {
	*client
	created, liked []string
}

func (a *author) create(number int) (*apptest.Response, error) {
	name := fmt.Sprint("post ", number)
	return a.With("Idempotency-Key", name).Try(http.MethodPost, "knowposts", fields{"title": name})
}

func (a *author) writeUntilCutOff(likes *atomic.Int64) {
	for {
		answer, err := a.create(len(a.created))
		if err != nil || answer.Status != http.StatusCreated {
			return
		}
		id := apptest.As[apptest.Detail](answer).ID
		a.created = append(a.created, id)
		if answer, err = a.Try(http.MethodPost, "action/like", apptest.Entity(id)); err != nil || answer.Status != http.StatusOK {
			return
		}
		a.liked = append(a.liked, id)
		likes.Add(1)
	}
}

func TestAcknowledgedWritesSurviveKillingEverything(t *testing.T) {
	sideBySide(t, shapesWith(true), func(t *testing.T, of shape) {
		redis := testenv.NewRedis(t)
		process := serve(t, servers.NewDatabase(t, of.kind), "--redis", redis.URL())
		signIn := func(user string) *client {
			return apptest.NewClient(t, process.URL()).WithToken(apptest.Token(t, user, "")).Unchecked()
		}
		ann := signIn("ann")
		id := ann.Publish("Illustrated").ID
		ticket := ann.Presign("knowpost_image", id, "image/png")

		var (
			writing sync.WaitGroup
			likes   atomic.Int64
		)
		authors := []*author{{client: signIn("bob")}, {client: signIn("cat")}, {client: signIn("dan")}}
		for _, a := range authors {
			writing.Go(func() { a.writeUntilCutOff(&likes) })
		}
		eventually(t, "writes flow", func() bool { return likes.Load() >= 30 })
		ann.Upload(ticket, apptest.PNG()).Want(http.StatusOK)
		must(t, process.Kill())
		writing.Wait()
		if of.kind != testenv.SQLite {
			must(t, servers.Server(t, of.kind).Restart()) // It kills first.
		}
		must(t, redis.Flush())
		must(t, process.Restart())

		equal(t, "the body", ann.Content(id), "Body of Illustrated")
		equal(t, "the image", ann.Get("files/"+ticket.ObjectKey).Want(http.StatusOK).Body, apptest.PNG())
		for _, a := range authors {
			// The last acknowledged create is repeated, and then the one that may have been under way.
			for number := max(len(a.created)-1, 0); number <= len(a.created); number++ {
				answer, err := a.create(number)
				must(t, err)
				answer.Want(http.StatusCreated)
			}
			kept := a.Walk("mine")
			slices.Reverse(kept.Items)
			equal(t, "the number of posts", len(kept.Items), len(a.created)+1)
			equal(t, "the acknowledged posts", kept.IDs()[:len(a.created)], append([]string{}, a.created...))
			for _, item := range kept.Items[:len(a.liked)] {
				if !item.Liked || item.LikeCount != 1 {
					t.Fatalf("the like of %q is lost: %+v", item.Title, item)
				}
			}
		}
	})
}

// A client that got 503 can't know whether its write happened, so it may repeat one that did.
func TestEveryWriteCanBeRepeatedAndThenChangesNothing(t *testing.T) {
	eachSite(t, eachDatabase(), func(t *testing.T, s *site) {
		twice := func(c *client, method, path string, body any) *apptest.Response {
			t.Helper()
			first := c.Do(method, path, body)
			if first.Status >= http.StatusMultipleChoices {
				t.Fatalf("%s %s: %s", method, path, first.Body)
			}
			must(t, s.Writer.CleanUpNow(t.Context()))
			before := string(s.export())
			s.advance(2 * time.Second)
			repeat := c.On(s.far).Do(method, path, body).Want(first.Status)
			equal(t, "the site after a repeat of "+method+" "+path, string(s.export()), before)
			return repeat
		}
		const post, put, patch, remove = http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete
		ann, bob, admin := s.User("ann"), s.User("bob"), s.Admin()
		create := func() string {
			return apptest.As[apptest.Detail](twice(ann.With("Idempotency-Key", "one"), post, "knowposts", fields{"title": "Once"})).ID
		}
		once := create()
		twice(ann, remove, "knowposts/"+once, nil)
		equal(t, "the id of a post that is created again after its deletion", create(), once)
		s.wantList(ann, "mine")

		id := apptest.As[apptest.Detail](twice(ann.With("Idempotency-Key", "two"), post, "knowposts/drafts", nil)).ID
		twice(ann, patch, "knowposts/"+id, fields{"title": "Edited", "isTop": true})
		twice(ann, post, "knowposts/"+id+"/publish", nil)
		twice(ann, patch, "profile", fields{"nickname": "Ann"})
		contentType, avatar := apptest.AvatarForm(apptest.PNG())
		twice(ann.With("Content-Type", contentType), post, "profile/avatar", avatar)

		image, text := ann.Presign("knowpost_image", id, "image/png"), ann.Presign("knowpost_content", id, "text/markdown")
		twice(s.Anonymous().With("Content-Type", "image/png"), put, image.PutURL, apptest.PNG())
		etag := twice(s.Anonymous().With("Content-Type", "text/markdown"), put, text.PutURL, "Body").Header.Get("ETag")
		twice(ann, post, "knowposts/"+id+"/content/confirm",
			fields{"objectKey": text.ObjectKey, "etag": etag, "size": 4, "sha256": fmt.Sprintf("%x", sha256.Sum256([]byte("Body")))})

		for _, action := range []string{"like", "fav", "unlike"} {
			twice(bob, post, "action/"+action, apptest.Entity(id))
		}
		twice(bob, post, "knowposts/"+id+"/report", fields{"reason": "Spam"})
		made := apptest.As[comment](twice(bob.With("Idempotency-Key", "three"), post, "knowposts/"+id+"/comments", fields{"content": "Once"})).ID
		twice(bob, patch, "comments/"+made, fields{"content": "Edited"})
		twice(ann, post, "action/like", apptest.CommentEntity(made))
		twice(ann, post, "comments/"+made+"/report", because("Spam"))
		for _, action := range []string{"dismiss", "takedown", "restore"} {
			twice(admin, post, "admin/comments/"+made+"/"+action, because("Why"))
		}
		twice(bob, remove, "comments/"+made, nil)

		twice(admin, put, "spaces/club", fields{"read": "members"})
		twice(admin, put, "spaces/club/members/bob", fields{"role": "moderator"})
		twice(admin, remove, "spaces/club/members/bob", nil)
		twice(admin, remove, "spaces/club", nil)

		twice(ann, patch, "profile", fields{"approveFollows": true})
		twice(bob, post, "relation/follow?toUserId=ann", nil)
		twice(ann, post, "relation/approve?toUserId=bob", nil)
		twice(ann, post, "relation/remove?toUserId=bob", nil)
		for _, action := range []string{"follow", "unfollow", "block", "unblock"} {
			twice(bob, post, "relation/"+action+"?toUserId=ann", nil)
		}
		twice(admin, post, "admin/posts/"+id+"/takedown", nil)
		twice(admin, post, "admin/posts/"+id+"/restore", nil)
		twice(admin, put, "admin/users/bob", fields{"suspended": true})
		twice(ann, remove, "knowposts/"+id, nil)
		twice(admin, remove, "admin/users/bob", nil)
	})
}

func TestGarbageUnderOurRedisKeysChangesNoAnswer(t *testing.T) {
	eachSite(t, shapesWith(true), func(t *testing.T, s *site) {
		ids, bob := s.seed("ann", 1, 3), s.User("bob")
		bob.React("fav", ids[0])
		answers := func() (bodies []string) {
			for _, path := range []string{"knowposts/feed", "knowposts/favorites", detailOf(ids[0]), detailOf(ids[1])} {
				bodies = append(bodies, string(bob.On(s.far).Get(path).Want(http.StatusOK).Body))
			}
			return bodies
		}
		s.Sync()
		want := answers()
		for name, script := range map[string]string{
			"junk":                `redis.call('SET', key, string.rep('junk', 20))`,
			"another type":        `redis.call('DEL', key) redis.call('LPUSH', key, 'junk')`,
			"another key's value": `redis.call('SET', key, other)`,
			"an altered value":    `redis.call('SET', key, (string.gsub(redis.call('GET', key), 'Seeded', 'Forged')))`,
		} {
			s.chill()
			answers()
			s.awaitShared(ids[0])
			other := s.redisKeys("*:post:" + ids[0])[0]
			s.restart()
			_, err := s.redis.Do("EVAL", `local other = redis.call('GET', KEYS[1])
				for _, key in ipairs(redis.call('KEYS', '*')) do `+script+` end return 1`, 1, other)
			must(t, err)
			equal(t, "the answers over "+name, answers(), want)
		}
	})
}
