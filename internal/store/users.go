package store

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
)

// UserState says how a user stands with the site. The numbers are stored.
type UserState uint8

const (
	Active UserState = iota
	Suspended
	Erased
)

// Standing is the part of an author's standing that holds for every viewer.
func (s UserState) Standing() model.Standing {
	return model.Standing{Suspended: s == Suspended, Erased: s == Erased}
}

// User is what a writer needs to know about a user id.
type User struct {
	// ID is empty once the user is erased.
	ID string
	// Num is zero for an id that is nobody's now.
	Num   int64
	State UserState
	// ErasedAt is the Unix second at which the id was last erased, or zero.
	ErasedAt int64
	// Placeholder marks a user whom an import only mentioned.
	Placeholder bool
	// HasBlocked is set by the user's first block, and stays. It spares writers the search for blocks by anyone else.
	HasBlocked bool
	// ApproveFollows is part of the profile.
	ApproveFollows bool
}

// After returns what an id that is nobody's now inherits from an erasure, if that is its latest.
func (u User) After(erasure model.Erasure) User {
	if erasure.At > u.ErasedAt {
		if u.ErasedAt, u.State = erasure.At, Active; erasure.Suspended {
			u.State = Suspended
		}
	}
	return u
}

// UserRow is a user's whole row.
type UserRow struct {
	User
	Nickname, Avatar, Bio, TagJSON string
}

// Profile is how the user appears to others.
func (u UserRow) Profile() model.Profile {
	return model.Profile{Num: u.Num, ID: u.ID, Nickname: u.Nickname, Avatar: u.Avatar, Bio: u.Bio, TagJSON: u.TagJSON, ApproveFollows: u.ApproveFollows}
}

// With returns the row with another profile.
func (u UserRow) With(p model.Profile) UserRow {
	u.ApproveFollows = p.ApproveFollows
	return UserRow{User: u.User, Nickname: p.Nickname, Avatar: p.Avatar, Bio: p.Bio, TagJSON: p.TagJSON}
}

const (
	userColumns    = "u.num, u.id, u.state, u.erased_at, u.placeholder, u.has_blocked, u.approve_follows"
	selectErasures = "SELECT hash, erased_at, suspended FROM tf_erased"
)

// userID scans a user's id, which is empty once they are erased, or likewise a space's.
type userID string

func (id *userID) Scan(column any) error {
	var text sql.NullString
	err := text.Scan(column)
	*id = userID(text.String)
	return err
}

func nullIfEmpty(id string) any {
	if id == "" {
		return nil
	}
	return id
}

func userFields(u *User) []any {
	return []any{&u.Num, (*userID)(&u.ID), &u.State, &u.ErasedAt, &u.Placeholder, &u.HasBlocked, &u.ApproveFollows}
}

func userRowFields(u *UserRow) []any {
	return append(userFields(&u.User), &u.Nickname, &u.Avatar, &u.Bio, &u.TagJSON)
}

func userSchema() schema[string, User] {
	return schema[string, User]{
		query: in("SELECT " + userColumns + " FROM tf_users u WHERE u.id"), keyArgs: appendValue[string], compare: cmp.Compare[string],
		fields: userFields, keyOf: func(u User) string { return u.ID },
	}
}

func profileSchema() schema[int64, UserRow] {
	return schema[int64, UserRow]{
		name: "tf_users", key: "num", columns: "id, state, erased_at, placeholder, has_blocked, approve_follows, nickname, avatar, bio, tags",
		keyArgs: appendValue[int64], compare: cmp.Compare[int64],
		args: func(args []any, u UserRow) []any {
			return append(args, nullIfEmpty(u.ID), int64(u.State), u.ErasedAt, u.Placeholder, u.HasBlocked, u.ApproveFollows, u.Nickname, u.Avatar, u.Bio, u.TagJSON)
		},
		fields: userRowFields, keyOf: func(u UserRow) int64 { return u.Num },
	}
}

func erasureFields(e *model.Erasure) []any { return []any{&e.Hash, &e.At, &e.Suspended} }

func erasureSchema() schema[string, model.Erasure] {
	return schema[string, model.Erasure]{
		name: "tf_erased", key: "hash", columns: "erased_at, suspended", keyArgs: appendValue[string], compare: cmp.Compare[string],
		args:   func(args []any, e model.Erasure) []any { return append(args, e.At, e.Suspended) },
		fields: erasureFields, keyOf: func(e model.Erasure) string { return e.Hash },
	}
}

// Users loads the ids that are in use or were erased.
func (r reader) Users(ctx context.Context, ids []string) (map[string]User, error) {
	users, err := fetch(ctx, r, userSchema(), ids)
	if err != nil || len(users) == len(ids) {
		return users, err
	}
	site, err := r.Site(ctx)
	if err != nil {
		return nil, err
	}
	hashed := map[string]string{}
	for _, id := range ids {
		if _, found := users[id]; !found {
			for _, salt := range site.Salts() {
				hashed[model.ErasureHash(salt, id)] = id
			}
		}
	}
	erasures, err := fetch(ctx, r, erasureSchema(), slices.Collect(maps.Keys(hashed)))
	for hash, erasure := range erasures {
		user := users[hashed[hash]].After(erasure)
		user.ID = hashed[hash]
		users[user.ID] = user
	}
	return users, err
}

// Accounts loads the ids that are in use or were erased, with their blocks and memberships.
func (r reader) Accounts(ctx context.Context, ids []string) (map[string]model.Account, error) {
	users, err := r.Users(ctx, ids)
	if err != nil {
		return nil, err
	}
	var nums []int64
	for _, user := range users {
		nums = append(nums, user.Num)
	}
	blocks, err := r.groups(ctx, nums, "SELECT actor, target FROM tf_blocks WHERE actor", "SELECT target, actor FROM tf_blocks WHERE target")
	if err != nil {
		return nil, err
	}
	memberships, err := r.memberships(ctx, nums)
	accounts := make(map[string]model.Account, len(users))
	for id, user := range users {
		accounts[id] = model.Account{Num: user.Num, ErasedAt: user.ErasedAt, Blocks: blocks[user.Num], Memberships: memberships[user.Num]}
	}
	return accounts, err
}

// Profiles loads the users who are not erased.
func (r reader) Profiles(ctx context.Context, nums []int64) (map[int64]model.Profile, error) {
	profiles := make(map[int64]model.Profile, len(nums))
	return profiles, r.queryEach(ctx, in("SELECT num, id, nickname, avatar, bio, tags, approve_follows FROM tf_users WHERE id IS NOT NULL AND num"), anys(nums),
		scanEach(func(p *model.Profile) []any {
			return []any{&p.Num, &p.ID, &p.Nickname, &p.Avatar, &p.Bio, &p.TagJSON, &p.ApproveFollows}
		},
			func(p model.Profile) { profiles[p.Num] = p }))
}

// Sanctions loads the users who are suspended or being erased.
func (r reader) Sanctions(ctx context.Context) (sanctions model.Sanctions, err error) {
	err = r.query(ctx, "SELECT num, state FROM tf_users WHERE state IN (?, ?)", []any{Suspended, Erased},
		scanEach(func(u *User) []any { return []any{&u.Num, &u.State} }, func(u User) {
			if u.State == Erased {
				sanctions.Erased = append(sanctions.Erased, u.Num)
			} else {
				sanctions.Suspended = append(sanctions.Suspended, u.Num)
			}
		}))
	slices.Sort(sanctions.Suspended)
	slices.Sort(sanctions.Erased)
	return sanctions, err
}

// BeingErased returns the erased users who still have records.
func (r reader) BeingErased(ctx context.Context) ([]int64, error) {
	return collect(ctx, r, "SELECT num FROM tf_users WHERE state = ?", []any{Erased}, single[int64])
}

// UserNums returns the highest numbers up to and including from, descending.
func (r reader) UserNums(ctx context.Context, from int64, limit int) ([]int64, error) {
	return collect(ctx, r, "SELECT num FROM tf_users WHERE num <= ? ORDER BY num DESC LIMIT ?", []any{from, limit}, single[int64])
}
