package feed

import (
	"iter"
	"slices"

	"github.com/tierfeed/tierfeed/internal/change"
	"github.com/tierfeed/tierfeed/internal/post"
)

// maxCardBatch bounds one load of cards, when a page lies behind many that have to be looked at.
const maxCardBatch = 1024

// picker turns a list's entries into the items that a viewer gets.
type picker struct {
	*lens
	admits     func(post.Access, post.Standing) bool
	skip, want int

	items []item
	// first is the first entry that belongs, whether skipped or not.
	first *change.Entry
	// refused counts the cards that were loaded in vain. Batches grow with it.
	refused int
}

func (p *picker) belongs(access post.Access) (bool, error) {
	if !p.admits(access, p.sanctions.Standing(access.Author)) {
		return false, nil
	}
	return p.sees(access)
}

// admitted leaves out the entries whose marks rule them out. Those without a mark need their card.
func (p *picker) admitted(entries iter.Seq2[change.Entry, error]) iter.Seq2[change.Entry, error] {
	return func(yield func(change.Entry, error) bool) {
		for entry, err := range entries {
			belongs := true
			if err == nil && entry.Mark != 0 {
				belongs, err = p.belongs(post.AccessOf(entry.Mark))
			}
			if (belongs || err != nil) && !yield(entry, err) {
				return
			}
		}
	}
}

// pick takes entries until it has enough items or they end.
func (p *picker) pick(entries iter.Seq2[change.Entry, error]) error {
	pending := make([]change.Entry, 0, p.want)
	for entry, err := range p.admitted(entries) {
		if err != nil {
			return err
		}
		if entry.Mark != 0 && p.skip > 0 {
			// Pinned posts come before it without marks, and have to be counted first.
			if err := p.resolve(pending); err != nil {
				return err
			}
			if pending = pending[:0]; p.skip > 0 {
				p.count(entry)
				continue
			}
		}
		if pending = append(pending, entry); len(pending) >= min(p.skip+p.want-len(p.items)+p.refused, maxCardBatch) {
			if err := p.resolve(pending); err != nil || len(p.items) == p.want {
				return err
			}
			pending = pending[:0]
		}
	}
	return p.resolve(pending)
}

// count notes an entry that belongs, and reports whether it is past those to be skipped.
func (p *picker) count(entry change.Entry) (wanted bool) {
	if p.first == nil {
		p.first = new(entry)
	}
	if p.skip > 0 {
		p.skip--
		return false
	}
	return true
}

// resolve loads the entries' cards and adds those that belong. The card has the last word, as it
// is what gets shown.
func (p *picker) resolve(entries []change.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	ids := make([]int64, len(entries))
	// Marks name the authors, so all three kinds of fragment can come in one trip.
	var authors, counted []int64
	for i, entry := range entries {
		if ids[i] = entry.ID; entry.Mark != 0 {
			authors = append(authors, post.AccessOf(entry.Mark).Author)
		}
	}
	if p.skip == 0 {
		counted = ids
	}
	r := p.reader
	cards := r.cards.Want(ids)
	if err := r.cache.Fetch(p.ctx, cards, r.counts.Want(counted).Ahead(), r.authors.Want(authors)); err != nil {
		return err
	}
	kept := make([]item, 0, min(len(entries), p.want))
	for i, entry := range entries {
		if len(p.items)+len(kept) == p.want {
			break
		}
		found, belongs := cards.Value(i)
		if belongs {
			var err error
			if belongs, err = p.belongs(found.Access); err != nil {
				return err
			}
		}
		if !belongs {
			p.refused++
		} else if entry.Mark = 0; p.count(entry) && !p.repeats(entry) {
			kept = append(kept, item{entry: entry, card: found})
		}
	}
	kept, err := p.complete(kept)
	p.items = append(p.items, kept...)
	return err
}

// repeats reports a post that the page has already: one that moved in its list during the build.
func (p *picker) repeats(entry change.Entry) bool {
	return slices.ContainsFunc(p.items, func(it item) bool { return it.entry.ID == entry.ID })
}

// complete gives items their authors and status. It drops those whose author has just been erased.
func (l *lens) complete(items []item) ([]item, error) {
	nums := authorsOf(items)
	authors := l.reader.authors.Want(nums)
	if err := l.reader.cache.Fetch(l.ctx, authors); err != nil {
		return nil, err
	}
	for i := range items {
		items[i].author, _ = authors.Value(i)
		items[i].status = items[i].card.Access.Status(l.sanctions.Standing(nums[i]))
	}
	return slices.DeleteFunc(items, func(it item) bool { return it.author == nil }), nil
}

func (p *picker) firstOr(fallback change.Entry) change.Entry {
	if p.first == nil {
		return fallback
	}
	return *p.first
}

func authorsOf(items []item) []int64 {
	authors := make([]int64, len(items))
	for i, it := range items {
		authors[i] = it.card.Access.Author
	}
	return authors
}
