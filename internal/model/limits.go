package model

import (
	"net/url"
	"strings"
	"time"
	"unicode/utf8"
)

// Lengths are in code points unless their name says bytes.
const (
	MaxTitle        = 256
	MaxDescription  = 500
	MaxNickname     = 64
	MaxBio          = 512
	MaxReason       = 500
	MaxComment      = 30_000
	MaxMentions     = 20
	MaxSpaceName    = 64
	MaxTags         = 20
	MaxTag          = 64
	MaxImages       = 20
	MaxURL          = 2048
	MaxUserIDBytes  = 128
	MaxContentBytes = 1 << 20
	MaxCustomBytes  = 8 << 10
	MaxCustomDepth  = 16
	MaxImageBytes   = 10 << 20
)

// MaxImagePixels bounds the memory that a viewer needs for an image, which its bytes don't.
const MaxImagePixels = 150_000_000

// Limits for each user.
const (
	MaxPinned      = 20
	MaxFollows     = 2000
	MaxBlocks      = 2000
	MaxJoined      = 2000
	MaxOpenReports = 50
	MaxUploadBytes = 1 << 30
	// MinUploadCharge is what a smaller upload counts as, so that their number is bounded too.
	MinUploadCharge = 64 << 10
)

// RankingLife is how long a ranking of the hot feed can be walked after it was made: the minute
// in which it hands out cursors, and their hour.
const RankingLife = 61 * time.Minute

// CheckText refuses text that is too long, or that some database could not store.
func CheckText(field, text string, limit int) error {
	if len(text) > limit && utf8.RuneCountInString(text) > limit {
		return PastLimit(ReasonTooLong, field, int64(limit), "%s is longer than %d characters", field, limit)
	}
	return checkEncoding(field, text)
}

func checkEncoding(field, text string) error {
	switch {
	case !utf8.ValidString(text):
		return Invalid(ReasonBadText, field, "%s is not valid UTF-8", field)
	case strings.IndexByte(text, 0) >= 0:
		return Invalid(ReasonBadText, field, "%s holds a NUL character", field)
	}
	return nil
}

// CheckUserID refuses what can't be a user's id.
func CheckUserID(field, id string) error {
	if id == "" || len(id) > MaxUserIDBytes {
		return Invalid(ReasonInvalid, field, "%s must be a user id of 1 to %d bytes", field, MaxUserIDBytes)
	}
	return checkEncoding(field, id)
}

// CheckContent refuses what can't be a post's body.
func CheckContent(content string) error {
	if len(content) > MaxContentBytes {
		return PastLimit(ReasonTooManyBytes, "content", MaxContentBytes, "content is larger than 1 MiB (%d bytes)", MaxContentBytes)
	}
	return checkEncoding("content", content)
}

// CheckTag refuses what can't be one tag.
func CheckTag(field, tag string) error {
	if tag == "" {
		return Invalid(ReasonRequired, field, "%s must not be empty", field)
	}
	return CheckText(field, tag, MaxTag)
}

// CheckTags refuses what can't be a post's or a user's tags.
func CheckTags(field string, tags []string) error {
	if len(tags) > MaxTags {
		return PastLimit(ReasonTooMany, field, MaxTags, "%s holds more than %d tags", field, MaxTags)
	}
	for _, tag := range tags {
		if err := CheckTag("a tag in "+field, tag); err != nil {
			return err
		}
	}
	return nil
}

// IsWebURL reports whether an address is an http or https one with a host.
func IsWebURL(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
}

// checkURL refuses what can't be an image's address.
func checkURL(field, address string) error {
	if err := CheckText(field, address, MaxURL); err != nil {
		return err
	}
	if parsed, err := url.Parse(address); err == nil {
		// Browsers read both // and /\ as the start of another host.
		rooted := strings.HasPrefix(address, "/") && !strings.HasPrefix(address, "//") && !strings.HasPrefix(address, `/\`)
		if IsWebURL(parsed) || rooted {
			return nil
		}
	}
	return Invalid(ReasonInvalid, field, "%s must be an http(s) or root-relative URL", field)
}
