package modeltest

import (
	"maps"
	"time"
)

// chosen holds what the site chooses, and the model can only learn from its answers.
type chosen struct {
	// ids and published are of posts and comments, which may have the same ids.
	ids                     map[int]string
	numbers, commentNumbers map[string]int
	published               map[int]time.Time
	addresses               map[upload]string
}

// profileOf is a profile that can be shown once its avatar's address is known.
type profileOf struct {
	id   string
	user *user
	// extra has the fields that some routes add.
	extra object
}

func (c *chosen) id(n int) string {
	if id, found := c.ids[n]; found {
		return id
	}
	return missingID
}

func (c *chosen) address(image any) any {
	if number, ours := image.(upload); ours {
		return c.addresses[number]
	}
	return image
}

func (c *chosen) profile(of profileOf) object {
	shown := maps.Clone(of.user.profile)
	shown["id"], shown["avatar"] = of.id, c.address(shown["avatar"])
	maps.Copy(shown, of.extra)
	return shown
}

func nullIfEmpty(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// showReactions has a field for each kind's count and flag, as [spreadReactions] makes of an answer.
func (w *world) showReactions(held reactions, viewer string) object {
	shown := object{"likeCount": held.count("like"), "liked": held.has(viewer, "like")}
	for _, kind := range w.kinds {
		shown["reactions "+kind], shown["myReactions "+kind] = held.count(kind), held.has(viewer, kind)
	}
	return shown
}

// counts shows what others add to a post.
func (c *chosen) counts(w *world, viewer string, n int) object {
	p := w.posts[n]
	shown := w.showReactions(p.reactions, viewer)
	comments := 0.0
	for m := range p.commented {
		if w.comments[m].live() {
			comments++
		}
	}
	shown["favoriteCount"], shown["faved"] = p.reactions.count("fav"), p.reactions.has(viewer, "fav")
	if shown["commentCount"], shown["activityTime"] = comments, nil; !p.draft {
		shown["activityTime"] = c.activity(p, n)
	}
	return shown
}

func (c *chosen) activity(p *post, n int) time.Time {
	latest := c.published[n]
	for m := range p.commented {
		if c.published[m].After(latest) {
			latest = c.published[m]
		}
	}
	return latest
}

// withCounts adds to the versions of a post its counts in each of the states. They are fragments
// of their own, so one that is being unfaved may still be among the favourites, yet not be faved.
func (c *chosen) withCounts(versions []object, states []*world, viewer string, n int) []object {
	for _, w := range states {
		if len(versions) > 0 && len(states) > 1 && w.posts[n] != nil {
			version := maps.Clone(versions[0])
			maps.Copy(version, c.counts(w, viewer, n))
			versions = append(versions, version)
		}
	}
	return versions
}

// post shows what an item and a detail have in common. For signed, see [splitSignature].
func (c *chosen) post(w *world, viewer string, n int) object {
	p := w.posts[n]
	author := w.users[p.author].profile
	shown := object{
		"id": c.ids[n], "status": "draft", "publishTime": nil, "signed": !w.imagesOpen(n), "space": nullIfEmpty(p.space()),
		"authorId": p.author, "authorNickname": author["nickname"], "authorAvatar": c.address(author["avatar"]),
	}
	maps.Copy(shown, c.counts(w, viewer, n))
	for _, name := range []string{"title", "description", "tags", "visible", "isTop", "custom", "locked"} {
		shown[name] = p.fields[name]
	}
	if !p.draft {
		shown["status"], shown["publishTime"] = "published", c.published[n]
	}
	if w.down(p) {
		shown["status"] = "taken_down"
	}
	if p.takedown != nil {
		shown["takedownReason"] = p.takedown
	}
	if p.featured != 0 {
		shown["pinned"] = true
	}
	return shown
}

func (c *chosen) item(w *world, viewer string, n int) object {
	p, shown := w.posts[n], c.post(w, viewer, n)
	shown["tagJson"], shown["coverImage"] = w.users[p.author].profile["tagJson"], nil
	if images := p.fields["imgUrls"].([]any); len(images) > 0 {
		shown["coverImage"] = c.address(images[0])
	}
	return shown
}

// dropUnmodelled removes from a detail what the model does not predict. contentUrl is checked by fetching it.
func dropUnmodelled(detail object) {
	for _, name := range []string{"contentUrl", "revision", "editTime"} {
		delete(detail, name)
	}
}

func (c *chosen) detail(w *world, viewer string, n int) object {
	p, shown := w.posts[n], c.post(w, viewer, n)
	images := []any{}
	for _, image := range p.fields["imgUrls"].([]any) {
		images = append(images, c.address(image))
	}
	shown["images"], shown["type"], shown["authorTagJson"] = images, "image_text", w.users[p.author].profile["tagJson"]
	return shown
}

func (w *world) userCounter(id string) object {
	var followings, followers, posts, likes, favs float64
	for link := range w.follows {
		if link.from == id {
			followings++
		}
		if link.to == id {
			followers++
		}
	}
	for n, p := range w.posts {
		if p.author == id && w.public(n) {
			posts, likes, favs = posts+1, likes+p.reactions.count("like"), favs+p.reactions.count("fav")
		}
	}
	return object{"followings": followings, "followers": followers, "posts": posts, "likedPosts": likes, "favedPosts": favs}
}
