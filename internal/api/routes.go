package api

import (
	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/metrics"
	"github.com/tierfeed/tierfeed/internal/model"
)

const (
	prefix      = "/api/v1/"
	uploadRoute = "PUT " + model.FilesPath + "{key}"
)

const (
	maxJSONBytes = 64 << 10
	// maxPostBytes has room for the largest content with every byte escaped as six.
	maxPostBytes = 7 * model.MaxContentBytes
	// maxCommentBytes has room for the longest comment with every character escaped as twelve.
	maxCommentBytes = 512 << 10
	// maxFormBytes leaves room for a form's boundaries and other fields.
	maxFormBytes = model.MaxImageBytes + 32<<10
)

type handler func(*exchange) error

type route struct {
	// pattern is a method and a path with at most two {wildcard} segments.
	pattern string
	access  access
	handle  handler
}

// endpoint is a route with what the server keeps for it.
type endpoint struct {
	route
	maxBody int64
	// cookieAttributes follow the position in its cookie.
	cookieAttributes string
	meter            *metrics.Route
}

// maxBody is the largest body that a route takes.
func maxBody(pattern string) int64 {
	switch pattern {
	case "POST " + prefix + "knowposts", "PATCH " + prefix + "knowposts/{id}":
		return maxPostBytes
	case "POST " + prefix + "knowposts/{id}/comments", "PATCH " + prefix + "comments/{id}":
		return maxCommentBytes
	case uploadRoute:
		return model.MaxImageBytes
	case "POST " + prefix + "profile/avatar":
		return maxFormBytes
	default:
		return maxJSONBytes
	}
}

// routes lists everything that the server answers but the web page's files. openapi.yaml
// describes the same list.
func (s *Server) routes() []route {
	return []route{
		{"GET " + prefix + "knowposts/feed", anyone, s.list(feed.Public)},
		{"GET " + prefix + "knowposts/mine", reader, s.list(feed.Mine)},
		{"GET " + prefix + "knowposts/favorites", reader, s.list(feed.Favorites)},
		{"GET " + prefix + "knowposts/following", reader, s.list(feed.Following)},
		{"GET " + prefix + "knowposts/batch", anyone, s.batch},
		{"GET " + prefix + "knowposts/detail/{id}", anyone, s.one((*feed.Read).Detail)},
		{"GET " + prefix + "knowposts/{id}/content", holder, s.content},
		{"GET " + prefix + "counter/knowpost/{id}", anyone, s.counts},

		{"POST " + prefix + "knowposts", writer, s.createPost},
		{"POST " + prefix + "knowposts/drafts", writer, s.createDraft},
		{"PATCH " + prefix + "knowposts/{id}", writer, s.onID(s.editPost)},
		{"PATCH " + prefix + "knowposts/{id}/top", writer, s.onID(s.setTop)},
		{"PATCH " + prefix + "knowposts/{id}/visibility", writer, s.onID(s.setVisibility)},
		{"POST " + prefix + "knowposts/{id}/publish", writer, s.onID(s.publishPost)},
		{"DELETE " + prefix + "knowposts/{id}", writer, s.onID(s.deletePost)},
		{"POST " + prefix + "knowposts/{id}/report", writer, s.report(postThing)},

		{"GET " + prefix + "knowposts/{id}/comments", anyone, s.thread(false)},
		{"GET " + prefix + "comments/{id}", anyone, s.one((*feed.Read).Comment)},
		{"GET " + prefix + "comments/{id}/replies", anyone, s.thread(true)},
		{"POST " + prefix + "knowposts/{id}/comments", writer, s.createComment},
		{"PATCH " + prefix + "comments/{id}", writer, s.onID(s.editComment)},
		{"DELETE " + prefix + "comments/{id}", writer, s.onID(s.deleteComment)},
		{"POST " + prefix + "comments/{id}/report", writer, s.report(model.CommentThing)},

		{"POST " + prefix + "action/like", writer, s.react("like", "liked", true)},
		{"POST " + prefix + "action/unlike", writer, s.react("like", "liked", false)},
		{"POST " + prefix + "action/fav", writer, s.react("fav", "faved", true)},
		{"POST " + prefix + "action/unfav", writer, s.react("fav", "faved", false)},
		{"POST " + prefix + "action/react", writer, s.react("", "reacted", true)},
		{"POST " + prefix + "action/unreact", writer, s.react("", "reacted", false)},
		{"GET " + prefix + "reactions", anyone, s.reactionKinds},
		{"GET " + prefix + "knowposts/{id}/likes", reader, paged(s, likers)},

		{"GET " + prefix + "spaces", anyone, paged(s, spaces)},
		{"GET " + prefix + "spaces/{id}", anyone, s.space},
		{"GET " + prefix + "spaces/{id}/members", anyone, paged(s, members)},
		{"PUT " + prefix + "spaces/{id}", admin, s.putSpace},
		{"DELETE " + prefix + "spaces/{id}", admin, done(s.deleteSpace)},
		{"PUT " + prefix + "spaces/{id}/members/{userId}", writer, done(s.putMember)},
		{"DELETE " + prefix + "spaces/{id}/members/{userId}", writer, done(s.removeMember)},

		{"POST " + prefix + "storage/presign", writer, s.presign},
		{uploadRoute, holder, s.upload},
		{"GET " + model.FilesPath + "{key}", holder, s.image},
		{"POST " + prefix + "knowposts/{id}/content/confirm", writer, s.onID(s.confirmContent)},

		{"GET " + prefix + "auth/me", reader, s.me},
		{"GET " + prefix + "users/{userId}", anyone, s.user(false)},
		{"GET " + prefix + "users/{userId}/export", reader, s.exportUser},
		{"PATCH " + prefix + "profile", writer, s.editProfile},
		{"POST " + prefix + "profile/avatar", writer, s.setAvatar},

		{"POST " + prefix + "relation/follow", writer, s.relate(s.Writer.Follow, true)},
		{"POST " + prefix + "relation/unfollow", writer, s.relate(s.Writer.Follow, false)},
		{"POST " + prefix + "relation/block", writer, s.relate(s.Writer.Block, true)},
		{"POST " + prefix + "relation/unblock", writer, s.relate(s.Writer.Block, false)},
		{"POST " + prefix + "relation/approve", writer, s.relate(s.Writer.Approve, true)},
		{"POST " + prefix + "relation/remove", writer, s.relate(s.Writer.Approve, false)},
		{"GET " + prefix + "relation/blocks", reader, pagedRead(s, (*feed.Read).Blocks)},
		{"GET " + prefix + "relation/requests", reader, pagedRead(s, (*feed.Read).Requests)},
		{"GET " + prefix + "relation/status", reader, s.relationStatus},
		{"GET " + prefix + "relation/counter", reader, s.userCounts},
		{"GET " + prefix + "relation/following", reader, s.people(false)},
		{"GET " + prefix + "relation/followers", reader, s.people(true)},

		{"GET " + prefix + "notifications", reader, s.notifications},
		{"GET " + prefix + "notifications/unread", reader, s.unread},
		{"POST " + prefix + "notifications/read", writer, done(s.readNotifications)},
		{"GET " + prefix + "live", open, s.live},

		{"POST " + prefix + "admin/posts/{id}/takedown", writer, s.moderate(postThing, model.ActTakeDown)},
		{"POST " + prefix + "admin/posts/{id}/restore", writer, s.moderate(postThing, model.ActRestore)},
		{"POST " + prefix + "admin/posts/{id}/dismiss", writer, s.moderate(postThing, model.ActDismiss)},
		{"POST " + prefix + "admin/posts/{id}/pin", writer, s.moderate(postThing, model.ActPin)},
		{"POST " + prefix + "admin/posts/{id}/unpin", writer, s.moderate(postThing, model.ActUnpin)},
		{"POST " + prefix + "admin/comments/{id}/takedown", writer, s.moderate(model.CommentThing, model.ActTakeDown)},
		{"POST " + prefix + "admin/comments/{id}/restore", writer, s.moderate(model.CommentThing, model.ActRestore)},
		{"POST " + prefix + "admin/comments/{id}/dismiss", writer, s.moderate(model.CommentThing, model.ActDismiss)},
		{"GET " + prefix + "admin/reports", reader, s.reports},
		{"GET " + prefix + "admin/reports/{id}", reader, s.oneReport},
		{"GET " + prefix + "admin/cases", reader, pagedRead(s, (*feed.Read).Cases)},
		{"GET " + prefix + "admin/takedowns", reader, pagedRead(s, (*feed.Read).Takedowns)},
		{"GET " + prefix + "admin/audit", reader, paged(s, audit)},
		{"GET " + prefix + "admin/users", reader, paged(s, suspendedUsers)},
		{"GET " + prefix + "admin/users/{userId}", reader, s.user(true)},
		{"PUT " + prefix + "admin/users/{userId}", moderator, s.editUser},
		{"DELETE " + prefix + "admin/users/{userId}", admin, done(s.eraseUser)},
		{"GET " + prefix + "admin/stats", admin, s.stats},
		{"GET " + prefix + "events", service, s.events},

		{"GET /metrics", scraper, s.prometheus()},
		{"GET /debug/pprof/", admin, s.pprof},
		{"GET /debug/pprof/{profile}", admin, s.pprof},
		{"GET /healthz", open, s.health},
		{"GET /readyz", open, s.readiness},
		{"GET /openapi.json", open, s.openAPI()},
	}
}
