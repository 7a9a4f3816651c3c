package model

import "time"

// ReportLife is how long a report and its copies are kept after it is closed.
const ReportLife = 90 * 24 * time.Hour

// MaxReasons bounds all the reasons of one report together, in code points.
const MaxReasons = 10 * MaxReason

// Subject is the post or comment that a report or a moderator's act is about. It is stored with those,
// and so outlives the thing.
type Subject struct {
	Thing int64
	// Post is the thing, or the post that it is under.
	Post int64
	// Author and Space are numbers.
	Author, Space int64
}

// Comment is the id of the comment that it is, or zero.
func (s Subject) Comment() int64 { return max(CommentThing(s.Thing), 0) }

// Report is one user's complaint about a thing. Times are Unix microseconds.
type Report struct {
	// ID is the time at which it was first filed, and Time that of its latest reason.
	ID, Time int64
	Subject
	Reporter int64
	Reason   string
	// Closed is when it was closed, or zero.
	Closed int64
	// Version names the copy of the text that was first reported, and LaterVersion that of the last.
	Version, LaterVersion int64
}

// Copies returns the keys of the report's copies, which may be the same.
func (r *Report) Copies() [2]CopyKey {
	return [...]CopyKey{{r.Thing, r.Version}, {r.Thing, r.LaterVersion}}
}

// Places returns the report's places. Nil has none.
func (r *Report) Places() []Place {
	if r == nil {
		return nil
	}
	entry, open := Entry{Rank: r.Time, ID: r.ID}, r.Closed == 0
	places := appendScoped(nil, func(space int64) List { return ReportList(space, open) }, r.Space, entry)
	if open {
		places = append(places, Place{CaseReportList(r.Thing), entry}, Place{FiledList(r.Reporter), entry})
	}
	return places
}

// CopyKey names a reported text, which all its reports share. Version is the thing's
// EditTime or a draft's Revision, and negative for a text that was imported with its report.
type CopyKey struct{ Thing, Version int64 }

// Packed is its key in the cache.
func (k CopyKey) Packed() PackedPair { return packPair(k.Thing, k.Version) }

// Unpack undoes Packed.
func (CopyKey) Unpack(packed PackedPair) (k CopyKey) {
	k.Thing, k.Version = unpackPair(packed)
	return k
}

// Text is what a post or a comment says.
type Text struct{ Title, Description, Content string }

// Case is a thing's open reports, counted.
type Case struct {
	Subject
	Open int64
	// Closing is when the case was closed with more reports than one write can close, until a job has
	// closed the rest. Else it is zero.
	Closing int64
}

// Holds reports whether a report, which may be nil, counts among the case's open ones.
func (c Case) Holds(r *Report) bool { return r != nil && r.Closed == 0 && r.Time > c.Closing }

// Places returns the case's places.
func (c Case) Places() []Place {
	if c.Open == 0 {
		return nil
	}
	return appendScoped(nil, CaseList, c.Space, Entry{Rank: c.Open, ID: c.Thing, Mark: uint64(c.Author)})
}
