package apptest

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"
)

// Response is a whole answer.
type Response struct {
	Status int
	Header http.Header
	// Body is decompressed.
	Body []byte

	t       testing.TB
	request string
}

// Want ends the test unless the answer has this status.
func (r *Response) Want(status int) *Response {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%s: status %d, want %d: %.500s", r.request, r.Status, status, r.Body)
	}
	return r
}

// WantError ends the test unless the answer is an error whose message has each of the words.
func (r *Response) WantError(status int, words ...string) *Response {
	r.t.Helper()
	problem := As[Problem](r.Want(status))
	for _, word := range words {
		if !strings.Contains(problem.Message, word) {
			r.t.Fatalf("%s: the message %q lacks %q", r.request, problem.Message, word)
		}
	}
	return r
}

// WantReason ends the test unless the answer is an error with this reason.
func (r *Response) WantReason(status int, reason string) Problem {
	r.t.Helper()
	problem := As[Problem](r.Want(status))
	if problem.Reason != reason {
		r.t.Fatalf("%s: the reason is not %s: %.500s", r.request, reason, r.Body)
	}
	return problem
}

// Position is a write's position, for [Client.At].
func (r *Response) Position() string { return r.Header.Get("Tierfeed-Position") }

// Source is memory, redis or sql.
func (r *Response) Source() string { return r.Header.Get("Tierfeed-Source") }

// As decodes the answer's JSON, or ends the test.
func As[T any](r *Response) (value T) {
	r.t.Helper()
	if err := json.Unmarshal(r.Body, &value); err != nil {
		r.t.Fatalf("%s: %v: %.500s", r.request, err, r.Body)
	}
	return value
}

// Fields is a JSON object to send.
type Fields = map[string]any

// Post holds what an [Item] and a [Detail] share. A null is a zero value.
type Post struct {
	ID, Title, Description, Visible, Status string
	AuthorID, AuthorNickname, AuthorAvatar  string
	Tags                                    []string
	LikeCount, FavoriteCount                int
	Liked, Faved, IsTop                     bool
	PublishTime, ActivityTime               time.Time
	Custom                                  json.RawMessage
	Space, TakedownReason                   string
	CommentCount                            int
	Locked, Pinned                          bool
	Reactions                               map[string]int
	MyReactions                             []string
}

type Item struct {
	Post
	CoverImage, TagJSON string
}

type Detail struct {
	Post
	ContentURL, AuthorTagJSON, Type string
	Images                          []string
	ImageQuery                      string
	Revision                        int64
	EditTime                        time.Time
}

// Page is a page of a list, or a batch.
type Page struct {
	Items                  []Item
	Page, Size             int
	HasMore                bool
	NextCursor, HeadCursor string
}

// IDs returns the items' ids in order.
func (p Page) IDs() []string {
	ids := make([]string, len(p.Items))
	for i, item := range p.Items {
		ids[i] = item.ID
	}
	return ids
}

// Listing is a page of anything but posts.
type Listing[T any] struct {
	Items                  []T
	NextCursor, HeadCursor string
}

type Comment struct {
	ID, PostID, RootID, ReplyTo            string
	Content, Status, TakedownReason        string
	AuthorID, AuthorNickname, AuthorAvatar string
	LikeCount, ReplyCount                  int
	Liked                                  bool
	Replies                                []Comment
	CreateTime, EditTime                   time.Time
	Custom                                 json.RawMessage
	Reactions                              map[string]int
	MyReactions                            []string
}

type Space struct {
	ID, Name, Description, Read, Write, MyRole string
	MemberCount, PostCount                     int
	Custom                                     json.RawMessage
}

type Notification struct {
	ID, Kind, PostID, CommentID, Title, Excerpt string
	Actors                                      []Profile
	ActorCount                                  int
	Time                                        time.Time
	Unread                                      bool
}

// Text is a report's copy of a post or comment.
type Text struct {
	Title, Description, Content string
	Truncated                   bool
}

type Report struct {
	ID, PostID, CommentID, AuthorID, UserID, Reason, Status string
	Time                                                    time.Time
	Copy, LaterCopy                                         Text
}

// Case is an entry of admin/cases or admin/takedowns.
type Case struct {
	PostID, CommentID, Space, Status, TakedownReason string
	Author                                           Profile
	AuthorSuspended                                  bool
	Current                                          Text
	OpenCount                                        int
	Reports                                          []Report
}

type AuditEntry struct{ ID, ActorID, Action, UserID, UserHash, PostID, CommentID, Space, Reason string }

type Profile struct {
	ID, Nickname, Avatar, Bio, TagJSON string
	ApproveFollows                     bool
}

type Reaction struct{ Changed, Liked, Faved, Reacted bool }

type Counts struct{ Like, Fav int }

type UserCounts struct{ Followings, Followers, Posts, LikedPosts, FavedPosts int }

type Relation struct{ Following, FollowedBy, Mutual, Requested, Blocking, Approved bool }

type Ticket struct {
	ObjectKey, PutURL string
	Headers           map[string]string
	ExpiresIn         int
}

type Problem struct {
	Code, Reason, Field, Message string
	Limit                        int64
}
