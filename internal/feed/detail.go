package feed

import (
	"context"
	"slices"
	"strconv"

	"github.com/tierfeed/tierfeed/internal/model"
)

// detail is one post's page. It is cached whoever may see it, and checked on every hit.
type detail struct {
	// page is nil if there is no such post. It ends with the body's address.
	page     *page
	access   model.Access
	standing model.Standing
}

// detailOverhead is room for the members that an item lacks.
const detailOverhead = 80

// addressEnd is what follows the body's address in a detail.
const addressEnd = `"}`

func (d *detail) size() int {
	if d.page == nil {
		return 0
	}
	return d.page.size()
}

// Detail answers one post.
func (r *Read) Detail(id int64) (Answer, error) {
	found, ok := r.reader.details.Cached(&r.ctx, id)
	if !ok || found.page != nil && !r.reader.current(found.page.period) {
		var err error
		if found, err = r.reader.buildDetail(&r.ctx, id); err != nil {
			return Answer{}, err
		}
	}
	if found.page == nil {
		return Answer{}, model.ErrNoPost
	}
	view := r.viewpoint()
	if err := view.require(found.access, found.standing); err != nil {
		return Answer{}, err
	}
	return r.answer(r.reader.pageFor(r.caller, id, found))
}

// pageFor signs the body's address, if that needs it. The signature is the viewer's alone, so it
// is added after the cache.
func (r *Reader) pageFor(caller *model.Caller, id int64, d *detail) *page {
	if d.access.Open(d.standing, r.membersOnly) {
		return d.page
	}
	shared := d.page.json
	signed := slices.Concat(shared[:len(shared)-len(addressEnd)], []byte(r.links.GrantSuffix(r.grant(id, caller))), []byte(addressEnd))
	return &page{json: signed, flags: d.page.flags, probe: d.page.probe, hash: hashOf(signed)}
}

// NewPostDetail renders the detail of a post that the caller has just made. It loads nothing, so it can't fail.
func (r *Reader) NewPostDetail(caller *model.Caller, post *model.Post, by model.Profile, space model.Space) []byte {
	made := r.newDetail(newCard(post, r.links), newAuthor(by, r.links), space, model.Standing{}, model.Counts{})
	return r.pageFor(caller, post.ID, made).json
}

func (r *Reader) buildDetail(ctx context.Context, id int64) (*detail, error) {
	return r.details.Build(ctx, id, func(ctx context.Context) (*detail, error) {
		found, counts, err := r.cardAndCounts(ctx, id)
		if err != nil || found == nil {
			return &detail{}, err
		}
		by, standing, err := r.authorAndStanding(ctx, found.Access.Author)
		if err != nil || by == nil {
			return &detail{}, err
		}
		space, err := r.space(ctx, found.Access.Space)
		if err != nil {
			return nil, err
		}
		built := r.newDetail(found, by, space, standing, counts)
		r.compressor.keepCopies(built.page)
		return built, nil
	})
}

func (r *Reader) newDetail(post *card, by *author, space model.Space, standing model.Standing, counts model.Counts) *detail {
	standing.Closed = space.Closed()
	view, it := viewpoint{reader: r}, item{card: post, author: by, status: post.Access.Status(standing), space: space.ID}
	address, query := r.links.Body(post.ID, post.Revision), view.imageQuery(post, standing)
	w := newPageWriter(r.kinds, []item{it}, detailOverhead+len(post.Images)+len(address)+(len(post.Uploads)+1)*len(query))
	w.post(it, counts)
	w.json = strconv.AppendInt(append(w.json, `,"revision":`...), post.Revision, 10)
	w.json = appendTimeOrNull(append(w.json, `,"editTime":`...), post.EditTime)
	w.write(`,"type":"image_text","images":`)
	w.signed(post.Images, query, post.Uploads...)
	w.write(`,"imageQuery":"`, query, `","authorTagJson":`, by.Tags, `,"contentUrl":`)
	w.json = appendText(w.json, address)
	made := &detail{page: w.finish(), access: post.Access, standing: standing}
	made.page.period = view.period
	return made
}

// cardAndCounts gives a nil card if there is no such post.
func (r *Reader) cardAndCounts(ctx context.Context, id int64) (*card, model.Counts, error) {
	ids := []int64{id}
	cards, counts := r.cards.Want(ids), r.counts.Want(ids)
	if err := r.cache.Fetch(ctx, cards, counts); err != nil {
		return nil, model.Counts{}, err
	}
	found, _ := cards.Value(0)
	held, _ := counts.Value(0)
	return found, held, nil
}

// Counts answers a post's counts.
func (r *Read) Counts(id int64) (model.Counts, error) {
	found, counts, err := r.reader.cardAndCounts(&r.ctx, id)
	if err != nil {
		return model.Counts{}, err
	}
	if found == nil {
		return model.Counts{}, model.ErrNoPost
	}
	standing, err := r.reader.standingOf(&r.ctx, found.Access)
	if err != nil {
		return model.Counts{}, err
	}
	view := r.viewpoint()
	if err := view.require(found.Access, standing); err != nil {
		return model.Counts{}, err
	}
	return counts, nil
}

// Batch answers those of the posts that the viewer may see, in the order asked, each once. It takes
// at most [MaxBatch] ids.
func (r *Read) Batch(ids []int64) (Answer, error) {
	view := r.viewpoint()
	entries := make([]model.Entry, 0, len(ids))
	for i, id := range ids {
		if !slices.Contains(ids[:i], id) {
			entries = append(entries, model.Entry{ID: id})
		}
	}
	found := collector[item]{source: &postSource{viewpoint: &view, definition: definition{admits: anything}}, want: len(entries)}
	if err := found.load(entries); err != nil {
		return Answer{}, err
	}
	rendered, err := r.reader.render(&r.ctx, &layout{items: found.items})
	if err != nil {
		return Answer{}, err
	}
	return r.answer(rendered)
}
