package events

import (
	"github.com/tierfeed/tierfeed/internal/model"
)

// Output is an event as the API and webhooks give it.
type Output struct {
	// ID is also the cursor after the event.
	ID        string          `json:"id"`
	Type      model.EventType `json:"type"`
	Time      string          `json:"time"`
	ActorID   *string         `json:"actorId"`
	PostID    int64           `json:"postId,omitzero,string"`
	CommentID int64           `json:"commentId,omitzero,string"`
	AuthorID  string          `json:"authorId,omitzero"`
	UserID    string          `json:"userId,omitzero"`
	SpaceID   string          `json:"spaceId,omitzero"`
	Kind      string          `json:"kind,omitzero"`
}

// Outputs makes events ready for encoding.
func Outputs(events []Event) []Output {
	outputs := make([]Output, len(events))
	for i := range events {
		e := &events[i]
		outputs[i] = Output{
			ID: e.Cursor.String(), Type: e.Type,
			PostID: e.Post, CommentID: e.Comment, AuthorID: e.Author, UserID: e.User, SpaceID: e.Space, Kind: e.Kind,
		}
		if e.Actor != "" {
			outputs[i].ActorID = &e.Actor
		}
		if i > 0 && e.Time == events[i-1].Time {
			outputs[i].Time = outputs[i-1].Time
		} else {
			outputs[i].Time = model.FormatTime(e.Time)
		}
	}
	return outputs
}
