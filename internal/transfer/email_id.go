package transfer

import (
	"context"
	"fmt"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// emailID is the input's first user id that is shaped like an e-mail address, if it has one.
type emailID struct {
	id string
	at place
}

func (e *emailID) note(record *store.Record, at place) {
	// An erased id is shown to nobody.
	if e.id != "" || record.Kind == store.KindErasure {
		return
	}
	for _, ids := range [...][]string{record.Mentions, {record.Target, record.User}} {
		for _, id := range ids {
			if model.HoldsEmail(id) {
				*e = emailID{id, at}
			}
		}
	}
}

// checkEmailID refuses to give a site its first such id.
func (in *input) checkEmailID(ctx context.Context, db *store.Store) error {
	if in.emailID.id == "" {
		return nil
	}
	if exist, err := db.NewEmailIDs().Exist(ctx, in.emailID.id); exist || err != nil {
		return err
	}
	return in.fault(in.emailID.at, fmt.Errorf("the user %s %s", quote(in.emailID.id), model.EmailIDAdvice))
}
