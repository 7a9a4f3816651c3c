package auth

import (
	"hash/maphash"
	"strings"

	"github.com/tierfeed/tierfeed/internal/model"
)

// Delegate returns the user for whom a service acts. They have no role.
func (v *Verifier) Delegate(service *model.Caller, field, userID string) (*model.Caller, error) {
	if err := v.CheckNewID(field, userID); err != nil {
		return nil, err
	}
	userID = strings.Clone(userID)
	return &model.Caller{
		ID: userID, Name: model.Nickname(userID), Delegated: true,
		IssuedAt: service.IssuedAt, Expires: service.Expires,
		Token: v.DelegatedFingerprint(service.Token, userID), TrustedUntil: service.TrustedUntil,
	}, nil
}

// DelegatedFingerprint is the key of a token together with the user for whom it acts.
func (v *Verifier) DelegatedFingerprint(token model.Fingerprint, userID string) model.Fingerprint {
	token.Sum ^= maphash.String(v.seed, userID)
	return token
}

// CheckNewID refuses an id that no token could make a user of.
func (v *Verifier) CheckNewID(field, id string) error {
	if err := model.CheckUserID(field, id); err != nil || !model.HoldsEmail(id) {
		return err
	}
	if allowed, err := v.emailIDAllowed(id); allowed || err != nil {
		return err
	}
	return model.Invalid(model.ReasonInvalid, field, "%s %s", field, model.EmailIDAdvice)
}
