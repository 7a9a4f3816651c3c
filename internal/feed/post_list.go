package feed

import (
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

// maxCardBatch bounds one load of cards, when a page lies behind many that have to be looked at.
const maxCardBatch = 1024

// postSource is the [entrySource] of lists of posts. An entry is judged by its mark, a packed
// [model.Access], or without one by its card.
type postSource struct {
	*viewpoint
	definition
	// screened holds the access of the entries that came without a mark. That of a missing post is zero.
	screened map[int64]model.Access
}

func (p *postSource) belongs(access model.Access) (bool, error) {
	standing := p.standingOf(access)
	if !p.admits(access, standing) {
		return false, nil
	}
	if access.Visible == model.Followers {
		p.followersOf = access.Author
	}
	return p.sees(access, standing)
}

func (p *postSource) accessOf(entry model.Entry) (access model.Access, known bool) {
	if entry.Mark != 0 {
		return model.AccessOf(entry), true
	}
	access, known = p.screened[entry.ID]
	return access, known
}

// excludes takes an author or a space that is not yet loaded to hide nothing.
func (p *postSource) excludes(entry model.Entry) (bool, error) {
	access, known := p.accessOf(entry)
	if access.Author == 0 || entry.Mark&p.skips != 0 {
		return known, nil
	}
	belongs, err := p.belongs(access)
	return !belongs, err
}

func (p *postSource) screen(entries []model.Entry) error {
	var unmarked []int64
	for _, entry := range entries {
		if _, known := p.accessOf(entry); !known {
			unmarked = append(unmarked, entry.ID)
		}
	}
	if p.screened == nil {
		p.screened = make(map[int64]model.Access, len(unmarked))
	}
	for ids := range slices.Chunk(unmarked, maxCardBatch) {
		cards := p.reader.cards.Want(ids)
		if err := p.reader.cache.Fetch(p.ctx, cards); err != nil {
			return err
		}
		for i, id := range ids {
			p.screened[id] = model.Access{}
			if found, exists := cards.Value(i); exists {
				p.screened[id] = found.Access
			}
		}
	}
	return p.loadStandings(p.named(entries))
}

// named returns the authors and the spaces that are known of the entries.
func (p *postSource) named(entries []model.Entry) (authors, spaces []int64) {
	authors = make([]int64, 0, len(entries))
	for _, entry := range entries {
		if access, _ := p.accessOf(entry); access.Author != 0 {
			authors, spaces = appendNamed(authors, spaces, access)
		}
	}
	return authors, spaces
}

func appendNamed(authors, spaces []int64, access model.Access) (_, _ []int64) {
	if access.Space != 0 {
		spaces = append(spaces, access.Space)
	}
	return append(authors, access.Author), spaces
}

// load gives the card the last word, as it is what gets shown.
func (p *postSource) load(entries []model.Entry, take func(model.Entry, item) bool) error {
	r, ids := p.reader, idsOf(entries)
	nums, spaces := p.named(entries)
	cards := r.cards.Want(ids)
	// Counts, and the authors whom the marks name, are needed later. Asking now saves them a trip each.
	counts := tier.AdvancedOf(r.cache).Prefetch(r.counts.Want(ids))
	if err := p.loadStandings(nums, spaces, cards, counts, r.authors.Want(nums)); err != nil {
		return err
	}
	items, found := make([]item, 0, len(ids)), make([]model.Entry, 0, len(ids))
	nums, spaces = make([]int64, 0, len(ids)), nil
	for i, entry := range entries {
		if post, exists := cards.Value(i); exists {
			items, found = append(items, item{card: post}), append(found, entry)
			nums, spaces = appendNamed(nums, spaces, post.Access)
		}
	}
	authors := r.authors.Want(nums)
	if err := p.loadStandings(nums, spaces, authors); err != nil {
		return err
	}
	for i, it := range items {
		access := it.card.Access
		belongs, err := p.belongs(access)
		if err != nil {
			return err
		}
		// An author who has just been erased has no profile.
		if it.author, _ = authors.Value(i); !belongs || it.author == nil {
			continue
		}
		standing := p.standingOf(access)
		if it.status, it.space = access.Status(standing), p.spaces[access.Space].ID; it.card.coverIsUpload() {
			it.coverQuery = p.imageQuery(it.card, standing)
		}
		if !take(found[i], it) {
			break
		}
	}
	return nil
}

// layOutPosts finds the page of a feed that a key names.
func (v *viewpoint) layOutPosts(key pageKey) (*layout, error) {
	from, err := parseCursor(key)
	if err != nil {
		return nil, err
	}
	def, err := v.define(key.feed, key.subject, from.ranked)
	if err != nil {
		return nil, err
	}
	size := int(key.size)
	found, err := selectPage(v, &postSource{viewpoint: v, definition: def}, def, from, max(int(key.page)-1, 0)*size, size)
	if err != nil {
		return nil, err
	}
	if key.feed == Hot || key.feed == Active {
		found.head = nil
	}
	if key.feed != Author {
		v.followersOf = 0
	}
	laid := newLayout(key, found)
	laid.guard = def.guard
	return laid, nil
}
