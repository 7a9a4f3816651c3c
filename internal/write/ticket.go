package write

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

// TicketLife is how long a ticket can be used.
const TicketLife = 10 * time.Minute

// Ticket allows one upload, on any node.
type Ticket struct{ Key, Signature string }

// A grant is what a ticket's signature vouches for, besides the key.
type grant struct {
	Owner, Post int64
	// Expires is in Unix seconds.
	Expires int64
	Image   bool
}

// Presign makes a ticket for the body or an image of one of the caller's posts. Nothing is stored
// until it is used.
func (w *Writer) Presign(ctx context.Context, c *model.Caller, postID int64, image bool) (Ticket, tier.Position, error) {
	if image && w.blobs == nil {
		return Ticket{}, tier.Position{}, errNoBlobs
	}
	g, position, err := runReadOnly(ctx, w, c, rule[grant]{
		load: func(s *state, me store.User) {
			s.wantOwnPost(me, postID)
			s.Totals.Want(me.Num)
		},
		decide: func(s *state, me actor) (grant, []event, error) {
			_, err := s.ownPost(me, postID)
			if err == nil {
				err = s.checkQuota(me.Num, 1)
			}
			return grant{me.Num, postID, s.now.Add(TicketLife).Unix(), image}, nil, err
		},
	})
	if err != nil {
		return Ticket{}, position, err
	}
	key := newKey()
	fields, err := binary.Append(nil, binary.BigEndian, g)
	if !image && !c.Moderator {
		fields = append(fields, c.ID...)
	}
	return Ticket{key, w.store.SigningKey().Sign(ticketPurpose(key), fields)}, position, err
}

// Terms are what must be known of a ticket before its upload is read.
type Terms struct {
	// Image is set for an image, which is never held in memory.
	Image bool
	// UserID is whose write limit a body counts against. It is empty for an image, and for a moderator.
	UserID string
}

// TermsOf returns a ticket's terms, or refuses it.
func (w *Writer) TermsOf(ticket Ticket) (Terms, error) {
	g, userID, err := w.readTicket(ticket)
	return Terms{g.Image, userID}, err
}

// readTicket returns what a ticket grants and the [Terms.UserID] that follows it, or refuses.
func (w *Writer) readTicket(ticket Ticket) (g grant, userID string, err error) {
	fields, ok := w.store.SigningKey().Verify(ticketPurpose(ticket.Key), ticket.Signature)
	if !ok {
		return g, "", model.Refuse(model.ReasonBadTicket, "the upload's address has no valid ticket for this key: use the putUrl from storage/presign")
	}
	size, err := binary.Decode(fields, binary.BigEndian, &g)
	if err != nil {
		return g, "", err
	}
	if w.now().Unix() > g.Expires {
		return g, "", model.Refuse(model.ReasonTicketExpired, "the upload's address has expired: ask storage/presign for another")
	}
	return g, string(fields[size:]), nil
}

func ticketPurpose(key string) string { return "upload " + key }

func newKey() string {
	var random [16]byte
	_, _ = rand.Read(random[:]) // It never fails.
	return hex.EncodeToString(random[:])
}
