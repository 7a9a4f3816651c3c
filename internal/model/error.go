package model

import (
	"errors"
	"fmt"
	"strings"
)

// Code is the kind of an error, as the API names it. Each has one HTTP status.
type Code string

const (
	CodeBadRequest   Code = "BAD_REQUEST"
	CodeUnauthorized Code = "UNAUTHORIZED"
	CodeForbidden    Code = "FORBIDDEN"
	CodeNotFound     Code = "NOT_FOUND"
	CodeConflict     Code = "CONFLICT"
	CodeGone         Code = "GONE"
	CodeTooLarge     Code = "TOO_LARGE"
	CodeRateLimited  Code = "RATE_LIMITED"
	CodeInternal     Code = "INTERNAL"
	CodeUnavailable  Code = "UNAVAILABLE"
)

// Error is a refusal whose message is fit to show to the caller. Any other error is an
// [OutageError] or a fault.
type Error struct {
	Reason
	// Field is the JSON field, parameter or header at fault, if one is.
	Field string
	// Limit is the limit that was passed, if one was.
	Limit   int64
	Message string
}

func (e *Error) Error() string { return e.Message }

// IsRefusal reports whether err is or wraps an [Error].
func IsRefusal(err error) bool {
	_, refused := errors.AsType[*Error](err)
	return refused
}

// Refuse refuses a request as a whole.
func Refuse(reason Reason, format string, args ...any) error {
	return PastLimit(reason, "", 0, format, args...)
}

// Invalid refuses one field, which the message must name too.
func Invalid(reason Reason, field, format string, args ...any) error {
	return PastLimit(reason, field, 0, format, args...)
}

// PastLimit refuses what is past a limit, which the message must give too. The field may be empty,
// or a phrase that ends with its name, such as "a tag in tags".
func PastLimit(reason Reason, field string, limit int64, format string, args ...any) error {
	field = field[strings.LastIndexByte(field, ' ')+1:]
	return &Error{Reason: reason, Field: field, Limit: limit, Message: fmt.Sprintf(format, args...)}
}

// These are the same for what is hidden and what is missing.
var (
	ErrNoPost    = Refuse(ReasonNoPost, "no such post")
	ErrNoComment = Refuse(ReasonNoComment, "no such comment")
	ErrNoSpace   = Refuse(ReasonNoSpace, "no such space")
	ErrNoReport  = Refuse(ReasonNoReport, "no such report")
	ErrNoUser    = Refuse(ReasonNoUser, "no such user")
	ErrNoImage   = Refuse(ReasonNoImage, "no such image")
)

// ErrNotModerator refuses someone who has no moderator's powers over what they ask for.
var ErrNotModerator = Refuse(ReasonRoleRequired, "this is for moderators and admins")

// OutageError is a failure to reach or use another server. Its cause is for the log, not the caller.
type OutageError struct {
	Reason Reason
	Cause  error
}

func (e *OutageError) Error() string { return e.Cause.Error() }
func (e *OutageError) Unwrap() error { return e.Cause }

// Outage marks the error of a call to another server. It leaves nil and refusals as they are.
func Outage(reason Reason, err error) error {
	if err == nil || IsRefusal(err) {
		return err
	}
	return &OutageError{reason, err}
}
