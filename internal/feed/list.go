package feed

import (
	"context"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
)

// List answers a page of a feed.
func (r *Read) List(query Query) (Answer, error) {
	key := query.key()
	if key.feed == Hot && key.cursor != "" {
		if err := r.reader.checkRanking(key); err != nil {
			return Answer{}, err
		}
	}
	// A viewer with blocks gets the shared page if it shows nobody whom they block. That can't be told
	// of a later page by number, whose start depends on every post before it.
	if !key.feed.personal() && (!r.blocking || key.page <= 1) {
		shared, err := r.guardedPage(key)
		if err != nil {
			return Answer{}, err
		}
		if !r.blocking && shared.followersOf == 0 {
			return r.answer(shared)
		}
		if differs, err := r.differsFrom(shared); err != nil {
			return Answer{}, err
		} else if !differs {
			return r.answer(shared)
		}
	}
	key.audience = audienceOf(r.viewer())
	own, err := r.guardedPage(key)
	if err != nil {
		return Answer{}, err
	}
	return r.answer(own)
}

// differsFrom reports whether the reader's page may differ from the one for everyone.
func (r *Read) differsFrom(shared *page) (bool, error) {
	if slices.ContainsFunc(shared.authors, r.blocked) {
		return true, nil
	} else if shared.followersOf == 0 {
		return false, nil
	}
	view := r.viewpoint()
	follows, err := view.followed()
	follow, _ := follows.Of(shared.followersOf)
	return follow.State != model.Requested || shared.followersOf == r.num(), err
}

func (r *Read) guardedPage(key pageKey) (*page, error) {
	p, err := r.page(key)
	if err == nil && p.guard != nil {
		err = r.pass(p.guard)
	}
	return p, err
}

func (r *Read) page(key pageKey) (*page, error) {
	if cached, ok := r.reader.pages.Cached(&r.ctx, key); ok && r.reader.current(cached.period) {
		return cached, nil
	}
	return r.buildPage(key.detached())
}

func (r *Read) buildPage(key pageKey) (*page, error) {
	return r.reader.pages.Build(&r.ctx, key, func(ctx context.Context) (built *page, err error) {
		laid, ok := r.reader.layouts.Cached(ctx, key)
		if !ok || !r.reader.current(laid.period) {
			if laid, err = r.buildLayout(ctx, key); err != nil {
				return nil, err
			}
		}
		if built, err = r.reader.render(ctx, laid); err == nil {
			r.reader.compressor.keepCopies(built)
		}
		return built, err
	})
}

func (r *Read) buildLayout(ctx context.Context, key pageKey) (*layout, error) {
	return r.reader.layouts.Build(ctx, key, func(ctx context.Context) (*layout, error) {
		as, err := r.reader.sessionOf(ctx, key.audience.member(r.caller))
		if err != nil {
			return nil, err
		}
		view := r.reader.viewpoint(ctx, &as)
		laid, err := view.layOut(key)
		if err != nil {
			return nil, err
		}
		laid.keyText, laid.period, laid.followersOf = key.textBytes(), view.period, view.followersOf
		laid.layoutSerial = r.reader.compressor.serials.Add(1)
		return laid, nil
	})
}

func (v *viewpoint) layOut(key pageKey) (*layout, error) {
	switch key.feed {
	case OldComments, NewComments, TopComments, Replies:
		return v.layOutComments(key)
	case Notifications:
		return v.layOutNotifications(key)
	case Unread:
		return v.layOutUnread()
	default:
		return v.layOutPosts(key)
	}
}
