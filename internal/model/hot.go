package model

import "strconv"

// SpaceHotList is a [HotList] of one space.
func SpaceHotList(space, ranked int64) List {
	return numbered("h", space) + "." + List(strconv.FormatInt(ranked, 10))
}

// SpaceRankingPrefix begins each [SpaceRankingList].
const SpaceRankingPrefix = "hs"

// SpaceRankingList holds an entry for a space's present SpaceHotList, with its Unix second as rank
// and id, and the space as its mark.
func SpaceRankingList(space int64) List { return numbered(SpaceRankingPrefix, space) }

// ReplacedRankingList holds an entry for each SpaceHotList that is kept only for its cursors. Its
// rank is the Unix second at which it was replaced, its id the space, and its mark its own second.
const ReplacedRankingList List = "hr"

// RankedEventsList holds one entry, whose rank is the Seq of the last commit that spaces' rankings show.
const RankedEventsList List = "he"
