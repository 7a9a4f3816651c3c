package write

import (
	"cmp"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
)

// One author holds at most authorPlaces of any windowPlaces in a row, while others have posts to rank.
const authorPlaces, windowPlaces = 3, 20

// candidate is a post that may be ranked. Its entry is that of a list by publish time.
type candidate struct {
	model.Entry
	heat float64
}

func authorOf(entry model.Entry) int64 { return model.AccessOf(entry).Author }

// hotter puts NaN below every number, and the newer of two equals first.
func hotter(a, b candidate) int { return cmp.Or(cmp.Compare(b.heat, a.heat), a.Compare(b.Entry)) }

// arrange returns the ids for a ranking's places. Each goes to the hottest post left whose author has
// room in the window that ends there. If none has, it goes to an author with the fewest.
func arrange(posts []candidate, places int) []int64 {
	slices.SortFunc(posts, hotter)
	// queues holds each author's posts, and is in the order of their first ones.
	var queues [][]candidate
	queueOf := map[int64]int{}
	for _, post := range posts {
		at, found := queueOf[authorOf(post.Entry)]
		if !found {
			at, queues = len(queues), append(queues, nil)
			queueOf[authorOf(post.Entry)] = at
		}
		queues[at] = append(queues[at], post)
	}

	var ids, authors []int64
	held := map[int64]int{}
	for len(ids) < places && len(queues) > 0 {
		load := func(at int) int { return held[authorOf(queues[at][0].Entry)] }
		best := 0
		for at := 1; at < len(queues) && load(best) >= authorPlaces; at++ {
			if load(at) < load(best) {
				best = at
			}
		}
		post, rest := queues[best][0], queues[best][1:]
		queues = slices.Delete(queues, best, best+1)
		if len(rest) > 0 {
			at, _ := slices.BinarySearchFunc(queues, rest, func(a, b []candidate) int { return hotter(a[0], b[0]) })
			queues = slices.Insert(queues, at, rest)
		}
		ids, authors = append(ids, post.ID), append(authors, authorOf(post.Entry))
		held[authorOf(post.Entry)]++
		if len(authors) >= windowPlaces {
			held[authors[len(authors)-windowPlaces]]--
		}
	}
	return ids
}
