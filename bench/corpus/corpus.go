// Package corpus makes the benchmark's site. Every record is a function of its number, so an
// answer can be checked without reading the data back.
package corpus

import (
	"math/rand/v2"
	"slices"
	"strconv"
)

// Version is part of the name of cached data. Raise it with any change to the records.
const Version = 2

// Users are numbered by their part. Of each kind, the first [Corpus.Scaled] play it in full.
const (
	// Viewers is the number of timed viewers. They come first, and each follows 200 authors.
	Viewers = 5000
	// FirstBlocker begins as many viewers who block 50 authors, one of them on the first page.
	FirstBlocker = Viewers
	// FirstFan begins the Fans viewers who follow 2,000 authors.
	FirstFan = FirstBlocker + Viewers
	Fans     = 100
	// FirstAddict begins the Addicts users who each like a tenth of all posts.
	FirstAddict = FirstFan + Fans
	Addicts     = 3
	// Prolific wrote a tenth of all posts.
	Prolific = FirstAddict + Addicts
	// FirstAuthor begins the ordinary users.
	FirstAuthor = Prolific + 1
)

const (
	// PageSize is the length of a page, and of the run of newest posts that a fifth of viewers react to.
	PageSize = 20
	// MinPosts is the least that fills every page that is timed.
	MinPosts = 20_000
	// TinyPosts is the least that a corpus can hold. Many of its pages are short or empty.
	TinyPosts = 100
	// FullPosts is the size at which every user plays their part in full.
	FullPosts = 1_000_000
	// RareTag is on 25 posts, spread over the whole site.
	RareTag = "seldom"

	firstID = 1 << 60
	idShift = 22
)

// Each random choice has a stream of its own.
const (
	forText = iota
	forID
	forAuthor
	forPost
	forTags
	forUser
	forReactions
	forFollows
	forBlocks
)

// A Corpus is a site of some size. Posts are numbered from the oldest.
type Corpus struct {
	Posts, Users, Tags int
	// Reacting is the number of users who react to more than the famous post. It starts as all.
	Reacting int
	*vocabulary
}

// New scales everything to the number of posts.
func New(posts int) *Corpus {
	users := max(posts/10, FirstAuthor+3000)
	return &Corpus{Posts: posts, Users: users, Tags: min(posts/100, 10_000), Reacting: users, vocabulary: newVocabulary()}
}

// Scaled says how many of a kind of user play their part in full: all, from a million posts up.
func (c *Corpus) Scaled(users int) int { return min(users, max(users*c.Posts/FullPosts, 1)) }

// UserID names a user.
func UserID(user int) string { return "u" + strconv.Itoa(user) }

// PostID looks like an id that the server would make.
func PostID(post int) int64 {
	return firstID + int64(post)<<idShift + random(forID, post).Int64N(1<<idShift)
}

// Number undoes PostID. It is false for a post from elsewhere.
func (c *Corpus) Number(id int64) (post int, ok bool) {
	post = int((id - firstID) >> idShift)
	return post, post >= 0 && post < c.Posts && PostID(post) == id
}

// Famous is the post that every user likes.
func (c *Corpus) Famous() int { return c.Posts / 20 * 10 }

// Visible hides one post in fifty from the public feed.
func (c *Corpus) Visible(post int) string {
	if post%50 != 7 {
		return "public"
	}
	return [...]string{"followers", "unlisted", "private"}[post/50%3]
}

// Newest returns the first posts of the public feed.
func (c *Corpus) Newest(count int) []int {
	var posts []int
	for post := c.Posts - 1; len(posts) < count; post-- {
		if c.Visible(post) == "public" {
			posts = append(posts, post)
		}
	}
	return posts
}

// Author gives each viewer 25 posts, so that their own pages are full.
func (c *Corpus) Author(post int) int {
	switch {
	case post%10 == 0:
		return Prolific
	case post%8 == 1:
		return post / 8 % c.Scaled(Viewers)
	default:
		return c.someAuthor(random(forAuthor, post))
	}
}

// someAuthor favours the first: they write more, and are followed more.
func (c *Corpus) someAuthor(r *rand.Rand) int {
	x := r.Float64()
	return FirstAuthor + int(x*x*float64(c.Users-FirstAuthor))
}

// Tag names the tag of a rank, the commonest first.
func (c *Corpus) Tag(rank int) string { return c.words[len(c.words)-1-rank] }

func (c *Corpus) tagsOf(post int) []string {
	r := random(forTags, post)
	var tags []string
	for range 1 + r.IntN(3) {
		if tag := c.Tag(Zipf(r, c.Tags)); !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	if post%(c.Posts/25) == 3 {
		tags = append(tags, RareTag)
	}
	return tags
}

// A Reaction is a like or a fav of a post.
type Reaction struct {
	Post int
	Fav  bool
}

// Reactions returns all that a user holds. The site has about five to a post.
func (c *Corpus) Reactions(user int) []Reaction {
	held := []Reaction{{Post: c.Famous()}}
	if user >= c.Reacting {
		return held
	}
	if user >= FirstAddict && user < FirstAddict+Addicts {
		for post := 2 + 2*(user-FirstAddict); post < c.Posts; post += 10 {
			held = append(held, Reaction{Post: post})
		}
		return held
	}
	r := random(forReactions, user)
	add := func(reaction Reaction) {
		if !slices.Contains(held, reaction) {
			held = append(held, reaction)
		}
	}
	count := 47 * c.Posts / 10 / c.Users
	favs := count / 5
	if user < c.Scaled(Viewers) {
		count, favs = 47, 27
	}
	// A large prime scatters the popular posts over all but the first page.
	older := c.Posts - PageSize - 1
	for len(held) < count {
		add(Reaction{Post: (Zipf(r, older) + 1) * 15_485_863 % older, Fav: len(held) <= favs})
	}
	if user < FirstFan && user%5 == 0 {
		page := c.Newest(PageSize)
		for range 1 + r.IntN(5) {
			add(Reaction{Post: page[r.IntN(PageSize)], Fav: r.IntN(5) == 0})
		}
	}
	return held
}

// Follows returns those whom a user follows.
func (c *Corpus) Follows(user int) []int {
	switch {
	case user < c.Scaled(Viewers):
		return c.someAuthors(random(forFollows, user), nil, 200)
	case user >= FirstFan && user < FirstFan+c.Scaled(Fans):
		return c.someAuthors(random(forFollows, user), nil, 2000)
	default:
		return nil
	}
}

// Blocks returns those whom a user blocks.
func (c *Corpus) Blocks(user int) []int {
	if user < FirstBlocker || user >= FirstBlocker+c.Scaled(Viewers) {
		return nil
	}
	r, page := random(forBlocks, user), c.Newest(PageSize)
	for {
		if author := c.Author(page[r.IntN(PageSize)]); author >= FirstAuthor {
			return c.someAuthors(r, []int{author}, 50)
		}
	}
}

func (c *Corpus) someAuthors(r *rand.Rand, authors []int, count int) []int {
	for len(authors) < count {
		if author := c.someAuthor(r); !slices.Contains(authors, author) {
			authors = append(authors, author)
		}
	}
	return authors
}
